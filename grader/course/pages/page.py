"""index.html: the instructor's page about the whole class."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader import locations
from grader.course.pages.rendering import template
from grader.course.pages.reteach import idle_hints, what_to_reteach
from grader.course.pages.summary import (
    Notice,
    ResultOf,
    Summary,
    by_heading,
    heading_of,
    marks_of,
    needs_attention,
)
from grader.reports.text import points
from grader.result import CheckResult
from grader.spec.assignment import Assignment

_MOST_BARS = 24  # as many as fit on a phone, and one for each point of a 22-point assignment
_DECIMALS = 2
# Pass rates in percent from which a bar is green, or amber. They choose a colour and nothing else.
_GOOD_RATE = 85
_FAIR_RATE = 60


class Links(NamedTuple):
    """The other files of the output folder. A name is empty if that file was not written."""

    gradebook: str = ""
    gradebook_system: str = ""
    feedback: str = ""
    feedback_system: str = ""  # empty for a plain folder's zip of reports
    marking: str = ""
    paper: str = ""
    code: str = ""
    where_to_import: str = ""  # the LMS's own menus, such as "Grades, Import"
    where_to_upload: str = ""


class Bar(NamedTuple):
    """One bar of the histogram."""

    low: int
    label: str
    students: int


class Scores(NamedTuple):
    """The scores of those who handed in something to grade."""

    values: list[float]
    out_of: float
    are_final: bool  # otherwise they are the points from the checks alone

    @property
    def median(self) -> float:
        """The middle score, rounded for show."""
        return round(statistics.median(self.values), _DECIMALS)

    @property
    def mean(self) -> float:
        """The average score, rounded for show."""
        return round(statistics.fmean(self.values), _DECIMALS)

    @property
    def with_full_marks(self) -> int:
        """How many students have the maximum, or more."""
        return sum(value >= self.out_of for value in self.values)

    def bars(self) -> list[Bar]:
        """Returns bars of equal width from 0 to the highest score, with the empty ones."""
        top = max([self.out_of, *self.values])
        width = max(1, math.ceil(top / _MOST_BARS))
        counts = Counter(int(max(0, value) // width) * width for value in self.values)
        is_one_score_each = width == 1 and all(value == int(value) for value in self.values)
        bars = []
        for low in range(0, int(top) + 1, width):
            label = points(low)
            if not is_one_score_each:
                label += f" to under {points(low + width)}"
            bars.append(Bar(low, label, counts[low]))
        return bars


class PassRate(NamedTuple):
    """How many of the students whose code ran passed a check."""

    check: CheckResult
    passed: int
    of: int

    @property
    def percent(self) -> int:
        """The nearest whole percentage, except that 100 means everyone and 0 means nobody."""
        nearest = math.floor(100 * self.passed / self.of + 0.5)
        if 0 < self.passed < self.of:
            return min(max(nearest, 1), 99)
        return nearest

    @property
    def tone(self) -> str:
        """The CSS class that colours the bar."""
        if self.percent >= _GOOD_RATE:
            return "good"
        if self.percent >= _FAIR_RATE:
            return "warn"
        return "bad"


def render_class_page(
    assignment: Assignment,
    summaries: Sequence[Summary],
    notices: Sequence[Notice],
    result_of: ResultOf,
    links: Links,
) -> str:
    """Returns the page. It reads about a dozen whole results, however large the class."""
    spec_folder, own_copy = assignment.folder.resolve(), ""
    if spec_folder.is_relative_to(locations.PACKAGE):  # an upgrade would erase what is saved there
        own_copy = f"my-{assignment.name}"
        spec_folder = Path(own_copy)
    return template("class.html").render(
        assignment=assignment,
        summaries=summaries,
        notices=[*idle_hints(assignment, summaries), *notices],
        links=links,
        out_of=_out_of(assignment, summaries),
        scores=scores_of(assignment, summaries),
        rates=_pass_rates(summaries, result_of),
        reteach=what_to_reteach(summaries, result_of),
        own_copy=own_copy,
        mistakes_folder=spec_folder / "mistakes",
        marks=marks_of(summaries),
        sections=sorted({section for summary in summaries for section in summary.sections}),
        names=_short_names(summaries),
        flagged=by_heading(summaries),
        to_look_at=sum(any(map(needs_attention, summary.flags)) for summary in summaries),
        heading_of=heading_of,
        needs_attention=needs_attention,
    )


def scores_of(assignment: Assignment, summaries: Sequence[Summary]) -> Scores:
    """Returns the final scores, or the points from the checks while anyone is unmarked.

    A blank mark is not a 0, and missing work says nothing about what was learned, so neither may
    pull the figures down.
    """
    graded = [summary for summary in summaries if summary.status == "graded"]
    if any(summary.is_unmarked for summary in graded):
        checked = [round(sum(summary.earned), 6) for summary in graded if summary.has_code]
        return Scores(checked, assignment.max_score, are_final=False)
    final = [summary.score for summary in graded if summary.score is not None]
    return Scores(final, _out_of(assignment, summaries), are_final=True)


def _out_of(assignment: Assignment, summaries: Sequence[Summary]) -> float:
    """Returns the maximum of a final score, which includes the marks that staff give."""
    return max((summary.max_score for summary in summaries), default=assignment.max_score)


def _pass_rates(summaries: Sequence[Summary], result_of: ResultOf) -> list[PassRate]:
    """Returns a rate for each check, or none at all if nobody's code ran."""
    ran = [summary for summary in summaries if summary.passed is not None]
    if not ran:
        return []
    passes: Counter[str] = Counter()
    for summary in ran:
        passes.update(summary.passed)
    checks = result_of(ran[0].folder).checks  # only a result has their labels
    return [PassRate(check, passes[check.id], len(ran)) for check in checks]


def _short_names(summaries: Sequence[Summary]) -> dict[str, str]:
    """Returns what to call each student in a list: their name, with their id if it is needed."""
    bearers = Counter(summary.name.casefold() for summary in summaries)
    names = {}
    for summary in summaries:
        if summary.name and bearers[summary.name.casefold()] == 1:
            names[summary.student] = summary.name
        else:
            names[summary.student] = summary.label
    return names
