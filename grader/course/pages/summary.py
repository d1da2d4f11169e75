"""The little that a class's outputs need of each result, so that thousands fit in memory.

It also has what the instructor's pages share: the headings of the flags, the choice of an example,
and the templates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import jinja2

from grader.course.students import Student
from grader.feedback.finding import UNEXPLAINED
from grader.reports.listings import Code, render_listings
from grader.reports.templating import environment
from grader.reports.view import MarkedFile
from grader.result import CheckResult, Flag, Mark, Mistake, Result, Status
from grader.texts import prose

# In characters. Longer texts are cut here, and the student's own report has them whole.
_LONGEST_TITLE, _LONGEST_REMARK = 200, 400
_MOST_BYTES = 60_000  # of a listing's HTML, which is about 300 lines

WORK_GONE = "work-gone"
_NOT_OWED = ("excused", "not-yet-due")
_FOR_INFORMATION = ("group", *_NOT_OWED)  # the roster shows these, but there is nothing to do
# The most urgent come first. Any other flag follows these, under its id written as words.
_HEADINGS = {
    "grader-error": "Grader error",
    "tampering": "Tampering",
    "not-in-gradebook": "Not in the gradebook",
    "work-gone": "Gone from the download",
    "no-submission": "Handed in nothing",
    "missing": "Missing",
    "does-not-compile": "Does not compile",
    "late": "Late",
    "unsure-time": "Hand-in time in doubt",
    "unidentified": "Unidentified",
    "work-changed": "Changed after marking",
    "same-code": "Same code",
    "other-name": "Name line in doubt",
}


class MistakeSummary(NamedTuple):
    """One student's mistake, without its evidence."""

    id: str
    function: str | None
    title: str
    answers: str  # equal for students whose function gave identical wrong answers
    example_rank: tuple[int, int]  # the class page draws the example with the lowest

    @property
    def is_named(self) -> bool:
        """Whether the kit or the instructor has a name for it."""
        return self.id not in UNEXPLAINED

    @property
    def kind(self) -> str:
        """Equal for the same mistake. Without a name, that means identical wrong answers."""
        if self.is_named:
            return f"{self.id} {self.title}"  # one id may have several, as for forbidden names
        return f"{self.id} {self.function} {self.answers}"


@dataclass(frozen=True, slots=True)
class Summary:
    """One student's row in the class page, grades.csv and the gradebook."""

    student: str
    name: str
    folder: str  # under students/
    status: Status
    score: float | None
    max_score: float
    by_hand: bool
    submitted: str | None
    due: str | None
    own_deadline: bool
    section: str  # as the LMS writes it
    logins: tuple[str, ...]
    comment: str
    marks: tuple[Mark, ...]
    passed: frozenset[str] | None  # the ids of checks, or None if the code never ran
    earned: tuple[float, ...]  # the points of each check, in the assignment's order
    mistakes: tuple[MistakeSummary, ...]
    flags: tuple[Flag, ...]
    has_code: bool
    has_helpers: bool
    holds_work: bool  # on this assignment, however poor
    work: str  # a digest of the code that a marker reads, or "" if this run has not graded it
    page_about: dict[Flag, str] = field(default_factory=dict)  # the side-by-side page of a flag

    @property
    def label(self) -> str:
        """The name with the id, which tells namesakes apart."""
        return self.student if self.name in ("", self.student) else f"{self.name} ({self.student})"

    @property
    def standing(self) -> str:
        """The result's status, or for work that is not owed, the id of the flag that says why."""
        reasons = [flag.id for flag in self.flags if flag.id in _NOT_OWED]
        return reasons[0] if self.status == "missing" and reasons else self.status

    @property
    def is_unmarked(self) -> bool:
        """Whether the score is not final, because staff have yet to give a mark."""
        is_blank = any(mark.points is None for mark in self.marks)
        return is_blank and self.status == "graded" and not self.by_hand


def summarise(result: Result, student: Student, work: str, holds_work: bool) -> Summary:
    """Returns the summary of a student's final result."""
    mistakes = []
    for mistake in result.mistakes:
        title, rank = prose(mistake.title, _LONGEST_TITLE), _rank(best_example(result, mistake))
        mistakes.append(MistakeSummary(mistake.id, mistake.function, title, mistake.answers, rank))
    settled = ("grader-error", "tampering") if result.by_hand else ()
    flags = [flag for flag in result.flags if flag.id not in settled]
    has_run = any(check.status != "skipped" for check in result.checks)
    passed = frozenset(check.id for check in result.checks if check.status == "passed")
    return Summary(
        student=student.id,
        name=result.name,
        folder=student.folder,
        status=result.status,
        score=result.score,
        max_score=result.max_score,
        by_hand=result.by_hand,
        submitted=result.submitted,
        due=result.due,
        own_deadline=result.own_deadline,
        section=result.section,
        logins=student.logins,
        comment=prose(result.comment, _LONGEST_REMARK),
        marks=result.marks,
        passed=passed if has_run else None,
        earned=tuple(check.points for check in result.checks),
        mistakes=tuple(mistakes),
        flags=tuple(Flag(flag.id, prose(flag.message, _LONGEST_REMARK)) for flag in flags),
        has_code=bool(result.listings),
        has_helpers=len(result.listings) > 1,
        holds_work=holds_work,
        work=work,
    )


def best_example(result: Result, mistake: Mistake) -> Mistake | CheckResult:
    """Returns the mistake itself, unless a check that it fails has a better board for a lecture.

    A student is shown the smallest input that fails, which is often a single square.
    """
    examples: list[Mistake | CheckResult] = [mistake]
    if mistake.evidence.grids:
        examples += [
            each for each in result.checks if each.id in mistake.checks and each.evidence.grids
        ]
    return min(examples, key=lambda example: _rank(example)[0])


def _rank(example: Mistake | CheckResult) -> tuple[int, int]:
    """Returns the kind of picture and its size. The lowest teaches best."""
    good_board, small_board, large_board, no_board, single_square = range(5)
    shapes = [
        (len(grid.rows), max(map(len, grid.rows), default=0)) for grid in example.evidence.grids
    ]
    if not shapes:
        return no_board, len(example.message)
    squares, short, long = max((high * wide, *sorted([high, wide])) for high, wide in shapes)
    if squares <= 1:
        return single_square, squares
    if long > 7:  # its squares are drawn too small for a room to read
        return large_board, squares
    has_corner_and_edge = short >= 2 and long >= 3
    return good_board if has_corner_and_edge else small_board, squares


def heading_of(flag_id: str) -> str:
    """Returns the few words under which a flag is shown."""
    return _HEADINGS.get(flag_id, flag_id.replace("-", " ").capitalize())


def needs_attention(flag: Flag) -> bool:
    """Whether the instructor may have to do something about it."""
    return flag.id not in _FOR_INFORMATION


def by_heading(summaries: Sequence[Summary]) -> dict[str, list[tuple[Summary, Flag]]]:
    """Returns the students who need attention and why, under each heading that has any."""
    groups: dict[str, list[tuple[Summary, Flag]]] = {heading: [] for heading in _HEADINGS.values()}
    for summary in summaries:
        for flag in filter(needs_attention, summary.flags):
            groups.setdefault(heading_of(flag.id), []).append((summary, flag))
    return {heading: flagged for heading, flagged in groups.items() if flagged}


def template(name: str) -> jinja2.Template:
    """Returns one of the instructor's pages. It may use the templates of a student's report."""
    return environment(Path(__file__).parent / "templates").get_template(name)


def highlighted_files(result: Result) -> list[Code]:
    """Returns the files without marked lines, whose anchors would repeat among students."""
    return render_listings([MarkedFile(listing) for listing in result.listings], _MOST_BYTES)
