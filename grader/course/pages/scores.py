"""What the class's scores add up to: the middle, the spread, and each check's pass rate."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grader.course.pages.summary import ResultOf, Summary
from grader.reports.text import points
from grader.result import CheckResult
from grader.spec.assignment import Assignment

_MOST_BARS = 24  # as many as fit on a phone, and one for each point of a 22-point assignment
_DECIMALS = 2
# Pass rates in percent from which a bar is green, or amber. They choose a colour and nothing else.
_GOOD_RATE = 85
_FAIR_RATE = 60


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
    return Scores(final, out_of(assignment, summaries), are_final=True)


def out_of(assignment: Assignment, summaries: Sequence[Summary]) -> float:
    """Returns the maximum of a final score, which includes the marks that staff give."""
    return max((summary.max_score for summary in summaries), default=assignment.max_score)


def pass_rates(summaries: Sequence[Summary], result_of: ResultOf) -> list[PassRate]:
    """Returns a rate for each check, or none at all if nobody's code ran."""
    ran = [summary for summary in summaries if summary.passed is not None]
    if not ran:
        return []
    passes: Counter[str] = Counter()
    for summary in ran:
        passes.update(summary.passed)
    checks = result_of(ran[0].folder).checks  # only a result has their labels
    return [PassRate(check, passes[check.id], len(ran)) for check in checks]
