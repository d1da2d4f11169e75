"""A class at a glance: index.html with its commonest mistakes, and the last lines of `grade`."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from grader import locations
from grader.course.lms.interface import Lms
from grader.course.output import STUDENTS, Output
from grader.course.pages.summary import (
    MistakeSummary,
    Summary,
    best_example,
    by_heading,
    heading_of,
    highlighted_files,
    needs_attention,
    template,
)
from grader.course.run import Run
from grader.reports.console import Console
from grader.reports.view import lines_of
from grader.result import CheckResult
from grader.spec.assignment import Assignment
from grader.spec.taught_mistakes import group_id, is_for_a_group, wrong_programs
from grader.texts import counted, points

CLASS_PAGE, GRADES = "index.html", "grades.csv"

_MOST_BARS = 24  # as many as fit on a phone, and one for each point of a 22-point assignment
_GOOD_RATE, _FAIR_RATE = 85, 60  # percent, from which a bar is green or amber
_MOST_NAMED = 12  # in a line of the terminal; the class page has them all
_BETWEEN_SECTIONS = re.compile(r",? and |[,;] *")
_MOST_ILLUSTRATED = 6  # of the named, and again of the unnamed: about one lecture's worth


@dataclass
class Links:
    """The files that differ from run to run. A name is empty if that file was not written."""

    marking: str = ""
    gradebook: str = ""
    gradebook_system: Lms | None = None
    feedback: str = "reports.zip"
    feedback_system: Lms | None = None


class Bar(NamedTuple):
    """One bar of the histogram."""

    low: int
    label: str
    students: int


class Scores:
    """The final scores, or the points from the checks alone while anyone is unmarked.

    Only those who handed in something to grade count. A blank mark is not a 0, and missing work
    says nothing about what was learned, so neither may pull the figures down.
    """

    def __init__(self, assignment: Assignment, summaries: Sequence[Summary]) -> None:
        graded = [summary for summary in summaries if summary.status == "graded"]
        self.are_final = not any(summary.is_unmarked for summary in graded)
        if self.are_final:
            self.values = [summary.score or 0 for summary in graded]
            self.out_of = summaries[0].max_score
        else:
            self.values = [round(sum(summary.earned), 6) for summary in graded if summary.has_code]
            self.out_of = assignment.max_score

    @property
    def median(self) -> float:
        """The middle score, rounded for show."""
        return round(statistics.median(self.values), 2)

    @property
    def mean(self) -> float:
        """The average score, rounded for show."""
        return round(statistics.fmean(self.values), 2)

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
            label = f"{low}" if is_one_score_each else f"{low} to under {low + width}"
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
        return "warn" if self.percent >= _FAIR_RATE else "bad"


def render_class_page(run: Run, summaries: Sequence[Summary], links: Links) -> str:
    """Returns the page. It reads about a dozen whole results, however large the class."""
    assignment = run.assignment
    spec_folder, own_copy = assignment.folder.resolve(), ""
    if spec_folder.is_relative_to(locations.PACKAGE):  # an upgrade would erase what is saved there
        own_copy = f"my-{assignment.name}"
        spec_folder = Path(own_copy)
    given = {mistake.id for summary in summaries for mistake in summary.mistakes}
    hints = [program for program in wrong_programs(assignment) if is_for_a_group(program.id)]
    run.tell(
        "Nobody gives the answers of these, so nobody got their hint. "
        "A program that imports a helper file must be a folder, with that file in it",
        (f"mistakes/{program.path.name}" for program in hints if program.id not in given),
    )

    ran = [summary for summary in summaries if summary.passed is not None]
    passes = Counter(id for summary in ran for id in summary.passed or ())
    checks = run.output.result(ran[0].folder).checks if ran else ()  # only these have the labels
    sections = _sections_in({summary.section for summary in summaries})
    bearers = Counter(summary.name.casefold() for summary in summaries)
    unique = {name for name, count in bearers.items() if name and count == 1}
    return template("class.html").render(
        assignment=assignment,
        summaries=summaries,
        notices=run.notices,
        links=links,
        scores=Scores(assignment, summaries),
        rates=[PassRate(check, passes[check.id], len(ran)) for check in checks],
        reteach=Reteach(summaries, run.output),
        own_copy=own_copy,
        mistakes_folder=spec_folder / "mistakes",
        sections_in=sections,
        sections=sorted(set().union(*sections.values())),
        names={
            each.student: each.name if each.name.casefold() in unique else each.label
            for each in summaries
        },
        flagged=by_heading(summaries),
        to_look_at=sum(any(map(needs_attention, summary.flags)) for summary in summaries),
        heading_of=heading_of,
        needs_attention=needs_attention,
    )


def _sections_in(cells: set[str]) -> dict[str, list[str]]:
    """Returns the sections that each cell lists, as in "Lecture and Lab B".

    A cell is one section's name, such as "Arts and Sciences", unless another shares a part of it.
    """
    parts = {cell: list(filter(None, _BETWEEN_SECTIONS.split(cell))) for cell in cells}
    uses = Counter(part for listed in parts.values() for part in listed)
    for cell, listed in parts.items():
        if listed and all(uses[part] == 1 for part in listed):
            parts[cell] = [cell]
    return parts


def render_class_text(
    run: Run, summaries: Sequence[Summary], links: Links, console: Console
) -> str:
    """Returns the summary: the median, who needs attention, the notices, and the files written."""
    heading = f"{run.assignment.title}: {counted(len(summaries), 'student')}"
    scores = Scores(run.assignment, summaries)
    if scores.values:
        heading += f", median {points(scores.median)} / {points(scores.out_of)}"
        heading += "" if scores.are_final else " from the checks alone"
    lines = [console.paint(console.safe(heading), "strong")]
    if run.assignment.is_revealed:
        advice = "Grade again without it before you hand them to the class."
        warning = f"--reveal: these reports hold the inputs of hidden checks. {advice}"
        lines.append(_line(warning, [], console, "warn"))
    for title, flagged in by_heading(summaries).items():
        labels = dict.fromkeys(summary.label for summary, _ in flagged)
        lines.append(_line(title, list(labels), console, "warn"))
        if flagged[0][1].id == "grader-error":
            lines += console.wrapped(f"The grader failed with: {flagged[0][1].message}")
    if unmarked := [summary.label for summary in summaries if summary.is_unmarked]:
        lines.append(_line("Unmarked", unmarked, console, "warn"))
    lines += [_line(text, items, console) for text, items in run.notices.items()]

    files = {"Class page": CLASS_PAGE, "Grades": GRADES, "Marking sheet": links.marking}
    if links.gradebook_system:
        files[f"To import into {links.gradebook_system.name}"] = links.gradebook
    system = links.feedback_system
    files[f"To upload to {system.name}" if system else "To hand back"] = links.feedback
    files["Reports"] = STUDENTS
    lines.append("")
    width = max(map(len, files))
    for label in filter(files.get, files):
        lines.append(f"{label:<{width}}  {console.safe(str(run.output.path / files[label]))}")
    return console.finished("\n".join(lines) + "\n")


def _line(text: str, items: list[str], console: Console, *styles: str) -> str:
    """Returns one line, however long, so that a search of the output finds a whole name."""
    named = ": " + "; ".join(items[:_MOST_NAMED]) if items else ""
    if items[_MOST_NAMED:]:
        named += f"; and {len(items) - _MOST_NAMED} more on the class page"
    line = "  " + console.paint(console.safe(text), *styles) + console.safe(named)
    return line.replace("\n", " ")


class Illustration:
    """The case that the page shows in full."""

    def __init__(self, summary: Summary, made: MistakeSummary, output: Output) -> None:
        result = output.result(summary.folder)
        mistake = result.mistakes[summary.mistakes.index(made)]
        example = best_example(result, mistake)
        self.summary = summary
        self.explanation = mistake.explanation
        self.message = example.message

        grids = []
        for grid in example.evidence.grids:  # no single squares, and no caption that says "your"
            if sum(map(len, grid.rows)) > 1:
                title = re.sub(r"\bYours?\b", "The student's", grid.title)
                grids.append(replace(grid, title=title.replace(" your ", " the student's ")))
        self.evidence = replace(example.evidence, grids=tuple(grids))

        # For a mistake with no name, the code is all there is to go on. `line` is where to start.
        self.files = [] if made.is_named else highlighted_files(result)
        headings = (f"def {mistake.function}(", f"class {mistake.function}")
        lines = enumerate(lines_of(result.listings[0]) if self.files else [], 1)
        self.line = max((number for number, text in lines if text.startswith(headings)), default=1)


@dataclass
class SharedMistake:
    """One mistake, and everyone who made it."""

    cases: list[tuple[Summary, MistakeSummary]] = field(default_factory=list)
    illustration: Illustration | None = None

    @property
    def first(self) -> MistakeSummary:
        """One student's record of it. The title and the answers are the same in all."""
        return self.cases[0][1]

    @property
    def students(self) -> list[Summary]:
        """Each student once, even one who made it in several functions."""
        return list({summary.student: summary for summary, _ in self.cases}.values())

    @property
    def functions(self) -> list[str]:
        """The functions in which it was made."""
        return sorted({mistake.function for _, mistake in self.cases if mistake.function})

    @property
    def suggested_id(self) -> str:
        """A name for its file in `mistakes/`, which no other group is offered."""
        return group_id(self.first.function or "", self.first.answers)


class Reteach:
    """The class's mistakes, commonest first. A few whole results are read to illustrate them."""

    def __init__(self, summaries: Sequence[Summary], output: Output) -> None:
        by_kind: dict[str, SharedMistake] = defaultdict(SharedMistake)
        for summary in summaries:
            for mistake in summary.mistakes:
                by_kind[mistake.kind].cases.append((summary, mistake))
        self.named: list[SharedMistake] = []
        self.unnamed: list[SharedMistake] = []  # each is a group whose wrong answers are identical
        ungrouped: dict[str, Summary] = {}
        for shared in sorted(by_kind.values(), key=_commonest_then_clearest):
            is_worth_a_card = len(shared.students) > 1 or len(self.unnamed) < _MOST_ILLUSTRATED
            if shared.first.is_named:
                self.named.append(shared)
            elif shared.first.answers and is_worth_a_card:
                self.unnamed.append(shared)
            else:
                ungrouped |= {summary.student: summary for summary in shared.students}
        self.ungrouped = list(ungrouped.values())  # the other students with an unnamed fault
        for shared in self.named[:_MOST_ILLUSTRATED] + self.unnamed[:_MOST_ILLUSTRATED]:
            shared.illustration = Illustration(*min(shared.cases, key=_best_to_show), output)


def _commonest_then_clearest(shared: SharedMistake) -> tuple[int, tuple[int, int]]:
    return -len(shared.students), min(mistake.example_rank for _, mistake in shared.cases)


def _best_to_show(case: tuple[Summary, MistakeSummary]) -> tuple[int, ...]:
    """Unnamed, it is for saving in `mistakes/`, where one file with one fault is the easiest."""
    summary, mistake = case
    if mistake.is_named:
        return mistake.example_rank
    return summary.has_helpers, len(summary.mistakes), *mistake.example_rank
