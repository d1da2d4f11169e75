"""The little that a class's outputs need of each result, so that thousands fit in memory.

It also says which flags need the instructor's attention, and under which heading.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.course.pages.examples import Rank, best_example
from grader.feedback.finding import UNRECOGNIZED
from grader.reports.text import prose
from grader.result import Flag, Mark, Result, Status

# In characters. Longer texts are cut here, and the student's own report has them whole.
_LONGEST_TITLE = 200
_LONGEST_REMARK = 400

WORK_GONE = "work-gone"
_ABSENT = ("no-submission", WORK_GONE)  # the flags of someone who is not in the download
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

ResultOf = Callable[[str], Result]  # reads a student's whole result, given their folder


class MistakeSummary(NamedTuple):
    """One student's mistake, without its evidence."""

    id: str
    function: str | None
    title: str
    answers: str  # equal for students whose function gave identical wrong answers
    example_rank: Rank  # the class page draws the example with the lowest

    @property
    def is_named(self) -> bool:
        """Whether the kit or the instructor has a name for it."""
        return self.id != UNRECOGNIZED

    @property
    def kind(self) -> str:
        """Equal for the same mistake. Without a name, that means identical wrong answers."""
        if self.is_named:
            return f"{self.id} {self.title}"  # one id may have several, as for forbidden names
        return f"{self.id} {self.function} {self.answers}"


class PairLink(NamedTuple):
    """The page that shows what a flag is about: this work beside someone else's."""

    flag: Flag
    page: str


@dataclass(frozen=True, slots=True)
class Summary:
    """One student's row in the class page, grades.csv and the gradebook."""

    student: str
    name: str
    folder: str  # under students/
    status: Status
    score: float | None
    max_score: float
    by_hand: bool = False
    submitted: str | None = None
    due: str | None = None
    own_deadline: bool = False
    section: str = ""  # as the LMS writes it
    sections: tuple[str, ...] = ()  # each one that it names
    logins: tuple[str, ...] = ()
    comment: str = ""
    marks: tuple[Mark, ...] = ()
    revealed: bool = False
    passed: frozenset[str] | None = None  # the ids of checks, or None if the code never ran
    earned: tuple[float, ...] = ()  # the points of each check, in the assignment's order
    mistakes: tuple[MistakeSummary, ...] = ()
    flags: tuple[Flag, ...] = ()
    has_code: bool = False
    has_helpers: bool = False
    pair_links: tuple[PairLink, ...] = ()

    @property
    def label(self) -> str:
        """The name with the id, which tells namesakes apart."""
        if self.name in ("", self.student):
            return self.student
        return f"{self.name} ({self.student})"

    @property
    def standing(self) -> str:
        """The result's status, or for work that is not owed, the id of the flag that says why."""
        reasons = [flag.id for flag in self.flags if flag.id in _NOT_OWED]
        if self.status == "missing" and reasons:
            return reasons[0]
        return self.status

    @property
    def is_unmarked(self) -> bool:
        """Whether the score is not final, because staff have yet to give a mark."""
        if self.status != "graded" or self.by_hand:
            return False
        return any(mark.points is None for mark in self.marks)

    def has_flag(self, id: str) -> bool:
        """Tells whether the student has such a remark for the instructor."""
        return any(flag.id == id for flag in self.flags)

    def page_about(self, flag: Flag) -> str:
        """Returns the side-by-side page for one of the flags, or nothing if it has none."""
        return dict(self.pair_links).get(flag, "")


class Notice(NamedTuple):
    """Something about the whole run, and whom or what it concerns."""

    text: str
    items: tuple[str, ...] = ()


def summarise(result: Result, folder: str) -> Summary:
    """Returns the summary of a final result, whose report is in `students/<folder>`."""
    return Summary(
        student=result.student,
        name=result.name,
        folder=folder,
        status=result.status,
        score=result.score,
        max_score=result.max_score,
        by_hand=result.by_hand,
        submitted=result.submitted,
        due=result.due,
        own_deadline=result.own_deadline,
        section=result.section,
        comment=prose(result.comment, _LONGEST_REMARK),
        marks=result.marks,
        revealed=result.revealed,
        passed=_passed_checks(result),
        earned=tuple(check.points for check in result.checks),
        mistakes=_mistakes(result),
        flags=_open_flags(result),
        has_code=bool(result.listings),
        has_helpers=len(result.listings) > 1,
    )


def marks_of(summaries: Sequence[Summary]) -> tuple[Mark, ...]:
    """Returns one student's marks. Everyone's have the same ids and maximums, in the same order."""
    for summary in summaries:
        if summary.marks:
            return summary.marks
    return ()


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


def _passed_checks(result: Result) -> frozenset[str] | None:
    if all(check.status == "skipped" for check in result.checks):
        return None
    return frozenset(check.id for check in result.checks if check.status == "passed")


def _mistakes(result: Result) -> tuple[MistakeSummary, ...]:
    summaries = []
    for mistake in result.mistakes:
        title = prose(mistake.title, _LONGEST_TITLE)
        rank = best_example(result, mistake).rank
        summaries.append(MistakeSummary(mistake.id, mistake.function, title, mistake.answers, rank))
    return tuple(summaries)


def _open_flags(result: Result) -> tuple[Flag, ...]:
    """Returns the flags that still tell the instructor something."""
    settled: set[str] = set()
    if result.by_hand:
        settled |= {"missing", "grader-error", "tampering", *_ABSENT}
    if any(flag.id in _ABSENT for flag in result.flags):
        settled.add("missing")  # it would say the same again
    flags = []
    for flag in result.flags:
        if flag.id not in settled:
            flags.append(Flag(flag.id, prose(flag.message, _LONGEST_REMARK)))
    return tuple(flags)
