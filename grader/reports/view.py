"""A result in the words that its student reads. Every report only lays out a `View`.

To add a report format, write a module beside `screen.py` with a function that takes a `Result`,
makes its `View` and lays that out, and add it to `commands/check.py`. Texts that a student or a
program wrote are still raw, so pass them through `text.prose` and the format's own escaping.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from grader.result import CheckResult, Evidence, Listing, Mark, Mistake, Result
from grader.texts import counted, points

Tone = Literal["good", "bad", "warn", "calm"]
State = Literal["passed", "partial", "failed", "skipped", "open"]  # "open" is work still to come
Line = tuple[str, str]  # one line of the account of a total: its label and its value

_NOT_WRITTEN = "not-implemented"  # the id of the mistake that is only work still to do
_ROUNDING = 1e-6  # sums of partial credit are not exact
_MANY_CHECKS = 20  # past this, the passed ones are counted and not listed
_FAILED = "The grader itself failed, so there is no score. This is not your mistake."
_FAILED_IN_PART = (
    "This score is not final. The grader failed on a check, which counts as 0 for now; the other "
    "checks keep their points. This is not your mistake: please tell your instructor."
)
_SHOW_THE_MESSAGE = "Check again, and if it fails again, show this to your instructor:"
_REVEALS = "This report reveals hidden checks and their inputs. Take care whom you show it to."
# "Line 19:", "Lines 19-21:" or "tools.py, line 3:", at the start of a line or a sentence.
_ABOUT_A_LINE = re.compile(
    r"(?:^[-*• \t]*|(?<=[.;!?])\s+)(?:(?P<file>[\w/-]+\.py),?\s)?lines?\s*(?P<line>\d{1,6})"
    r"(?:\s?(?:-|–|to)\s?\d+)?\s?:",
    re.IGNORECASE | re.MULTILINE,
)


class Place(NamedTuple):
    """A line of the student's code that a mistake points at."""

    listing: Listing
    line: int
    text: str
    where: str  # "line 5", or in a helper file "tools.py, line 5"
    column: int | None = None
    is_blamed: bool = False  # it is the line to look at
    is_stop: bool = False  # a crash stopped there

    @property
    def label(self) -> str:
        """Why the line is shown, as a caption."""
        if not self.is_blamed:
            return "It stopped here"
        return "Look here, where it stopped" if self.is_stop else "Look here"

    @property
    def phrase(self) -> str:
        """Why the line is shown and which it is, as part of a sentence."""
        return f"look at {self.where}" if self.is_blamed else f"it stopped on {self.where}"


class MistakeView:
    """One mistake, as it is told."""

    def __init__(self, result: Result, mistake: Mistake, number: int) -> None:
        checks = [check for check in result.checks if check.id in mistake.checks]
        lost = [check for check in checks if check.status != "passed"]
        others = [other for other in result.mistakes if other is not mistake]
        self.record = mistake
        self.number = number  # from 1
        self.heading = _call_to_action(result, lost) if number == 1 else "After that"
        self.tone = _tone({_state(result, check) for check in lost})
        self.cost = _cost(lost, others)  # what mending it would earn, such as "2 points"
        self.places = _places(result, mistake)
        self.is_unwritten = mistake.id == _NOT_WRITTEN
        self.evidence = mistake.evidence
        if self.is_unwritten:  # a picture of nothing happening teaches nothing
            self.evidence = Evidence(reproduce=mistake.evidence.reproduce)
        is_withheld = lost and all(_is_withheld(result, check) for check in lost)
        self.replay = None if is_withheld else mistake.replay  # never one of a hidden check


class CheckView:
    """One check, as it is told."""

    def __init__(self, result: Result, check: CheckResult, mistakes: list[MistakeView]) -> None:
        self.record = check
        self.label = check.label.strip() or check.id
        self.tagged_label = self.label  # for a format that has no badge
        if check.bonus and "bonus" not in self.label.lower():
            self.tagged_label += " (bonus)"
        self.state = _state(result, check)
        self.earned = _out_of(check.points, check.max_points)  # such as "1.5 / 2"
        self.share = ""  # a sentence on partial credit
        if self.state == "partial":
            self.share = f"Partly right: {points(check.points)} of {points(check.max_points)}."
        self.cause: MistakeView | None = None  # None too if the check is hidden
        if self.state != "passed" and not _is_withheld(result, check):
            self.cause = next((each for each in mistakes if check.id in each.record.checks), None)


class Group(NamedTuple):
    """The checks of one function."""

    name: str  # empty if the assignment has only checks of the whole file
    checks: list[CheckView]
    worth: str  # the points that are still to be had


@dataclass
class MarkedFile:
    """One of the student's files, with what stands beside its lines."""

    listing: Listing
    blamed: set[int] = field(default_factory=set)
    stopped: set[int] = field(default_factory=set)
    comments: dict[int, list[str]] = field(default_factory=dict)  # the instructor's


class View:
    """All that a report may tell. It has no flags, which are for the instructor."""

    def __init__(self, result: Result) -> None:
        self.title = result.title
        self.who = result.name or result.student
        self.score = "no score" if result.score is None else _out_of(result.score, result.max_score)
        self.tone, self.headline = _headline(result)  # the one sentence under the score
        self.provisos = _provisos(result)  # what a reader must know, such as points still to come
        self.warning = _REVEALS if result.revealed else ""
        self.message = result.message
        self.has_failed = result.status == "error"  # the grader itself
        self.advice = _SHOW_THE_MESSAGE if self.has_failed else ""
        self.comment = result.comment
        self.notes = result.notes

        self.steps = _steps(result)  # none if the total is just the checks and the bonus
        self.times = _times(result)
        self.marks = [(mark.label, _mark_words(mark)) for mark in result.marks]
        self.deductions: list[Line] = []  # "1 point off", and why
        for each in result.deductions:
            cost = counted(each.points, "point")
            self.deductions.append((f"{cost} off", each.message or each.id))

        self.is_untouched = _is_untouched(result)  # not having begun is no reason to show red
        told = result.mistakes
        if self.is_untouched:  # the others would only say the same of each function
            told = told[:1]
        self.mistakes = [MistakeView(result, each, number) for number, each in enumerate(told, 1)]
        self.files = _marked_files(result, self.mistakes)

        self.checks = [CheckView(result, check, self.mistakes) for check in result.checks]
        if _is_not_owed(result):  # the headline has said why, and nothing is lost
            self.checks, self.marks, self.message = [], [], ""
        self.groups = _groups(self.checks)
        self.has_many_checks = len(self.checks) > _MANY_CHECKS  # a list would bury the failed ones
        # Where one cause kept every check from running, they would all say the same.
        never_ran = all(check.status == "skipped" for check in result.checks)
        self.is_stopped = never_ran and bool(result.mistakes or result.status != "graded")


# The score.


def _headline(result: Result) -> tuple[Tone, str]:
    """It says "Full marks" only if no points are still to be decided."""
    if result.status == "error":
        return "warn", _FAILED if result.score is None else _FAILED_IN_PART
    if _is_not_owed(result):
        return "calm", result.message
    if result.status == "missing":
        return "warn", "There was nothing to check."
    if result.by_hand:
        return "calm", "Your instructor set this score."
    if _is_untouched(result):
        return "calm", f"Nothing is written yet, so start with {result.mistakes[0].function}."

    required = [check for check in result.checks if not check.bonus]
    if required and all(check.status == "skipped" for check in required):
        return "bad", "The checks could not run yet."
    if any(check.status != "passed" for check in required):
        return "bad", _count_of_passes(result, required)
    not_given = sum(mark.max_points - (mark.points or 0) for mark in result.marks)
    if result.deductions or (result.score or 0) < result.max_score - not_given - _ROUNDING:
        return "warn", "Every required check passed, but points were taken off."
    return "good", _praise(result)


def _is_not_owed(result: Result) -> bool:
    """Whether the lack of work is no 0, as when the student is excused or still has time."""
    return result.status == "missing" and result.score is None


def _is_untouched(result: Result) -> bool:
    if result.score or any(check.points for check in result.checks):
        return False
    return {mistake.id for mistake in result.mistakes} == {_NOT_WRITTEN}


def _count_of_passes(result: Result, required: list[CheckResult]) -> str:
    passed = sum(check.status == "passed" for check in required)
    text = f"{passed} of {counted(len(required), 'required check')} passed"
    bonus = sum(check.points for check in result.checks if check.bonus)
    if bonus:
        text += f", and you earned a bonus of {counted(bonus, 'point')}"
    return text + "."


def _praise(result: Result) -> str:
    has_every_mark = all(mark.points == mark.max_points for mark in result.marks)
    if result.hidden_points:
        opening = "Every required check that you can see passed"
    elif result.staff_points or not has_every_mark:
        opening = "Every required check passed"
    else:
        opening = "Full marks"

    bonus = [check for check in result.checks if check.bonus]
    still_open = sum(check.max_points - check.points for check in bonus)
    if still_open:
        return f"{opening}. There is still a bonus of {counted(still_open, 'point')} to try for."
    if bonus:
        return f"{opening}, and the bonus too. Well done!"
    return f"{opening}. Well done!"


def _provisos(result: Result) -> list[str]:
    said = []
    if result.hidden_points:
        worth = counted(result.hidden_points, "more point")
        said.append(f"Hidden checks, worth {worth}, are run when your work is graded.")
    if result.staff_points:
        worth = counted(result.staff_points, "more point")
        said.append(f"Staff give up to {worth} when they read your code.")
    unmarked = sum(mark.max_points for mark in result.marks if mark.points is None)
    if unmarked and result.status == "graded" and not result.by_hand:
        said.append(f"This score is not final: staff have {counted(unmarked, 'point')} to mark.")
    return said


def _steps(result: Result) -> list[Line]:
    has_bonus = any(check.bonus and check.points for check in result.checks)
    plain_steps = 2 if has_bonus else 1  # one adds up the checks
    if len(result.steps) <= plain_steps and not result.by_hand:
        return []
    return [(step.label, points(step.score)) for step in result.steps]


def _times(result: Result) -> list[Line]:
    times = []
    if result.submitted:
        times.append(("Handed in", _time_in_words(result.submitted)))
    if result.due and not _is_not_owed(result):
        whose = " (your own deadline)" if result.own_deadline else ""
        times.append(("Due", _time_in_words(result.due) + whose))
    return times


def _time_in_words(moment: str) -> str:
    """Such as "Fri 6 Mar 2026, 17:00 UTC-05:00"."""
    try:
        time = datetime.fromisoformat(moment)
    except ValueError:
        return moment
    clock = f"{time:%H:%M:%S}".removesuffix(":00")
    return f"{time:%a} {time.day} {time:%b %Y}, {clock} {time:%Z}".strip()


def _mark_words(mark: Mark) -> str:
    if mark.points is None:  # which is not a 0
        return f"not marked yet (up to {points(mark.max_points)})"
    return _out_of(mark.points, mark.max_points)


def _out_of(earned: float, most: float) -> str:
    return f"{points(earned)} / {points(most)}"


# The checks.


def _state(result: Result, check: CheckResult) -> State:
    if check.status == "passed":
        return "passed"
    if check.points:
        return "partial"
    causes = [mistake.id for mistake in result.mistakes if check.id in mistake.checks]
    if check.bonus or causes[:1] == [_NOT_WRITTEN]:
        return "open"
    return check.status


def _groups(checks: list[CheckView]) -> list[Group]:
    by_function: dict[str, list[CheckView]] = {}
    for check in checks:
        by_function.setdefault(check.record.function, []).append(check)
    groups = []
    for name, own in by_function.items():
        if name.endswith(".py") and len(by_function) == 1:
            name = ""
        groups.append(Group(name, own, _worth([check.record for check in own])))
    return groups


def _is_withheld(result: Result, check: CheckResult) -> bool:
    """Whether the report must not tell why the check failed."""
    return check.hidden and not result.revealed


def _worth(checks: Sequence[CheckResult]) -> str:
    required = sum(check.max_points - check.points for check in checks if not check.bonus)
    bonus = sum(check.max_points - check.points for check in checks if check.bonus)
    parts = [(required, "point"), (bonus, "bonus point")]
    return " and ".join(counted(count, noun) for count, noun in parts if count)


# The mistakes.


def _call_to_action(result: Result, lost: list[CheckResult]) -> str:
    if _is_untouched(result):
        return "Start here"
    if lost and all(check.bonus for check in lost):
        return "For the bonus"
    return "Write this next" if result.mistakes[0].id == _NOT_WRITTEN else "Fix this first"


def _tone(states: set[State]) -> Tone:
    """Red is kept for a mistake that costs required points."""
    if not states:
        return "warn"
    return "calm" if states == {"open"} else "bad"


def _cost(lost: list[CheckResult], others: list[Mistake]) -> str:
    """A check that another mistake fails too is told apart."""
    claimed_by_others = {id for other in others for id in other.checks}
    own = _worth([check for check in lost if check.id not in claimed_by_others])
    shared = _worth([check for check in lost if check.id in claimed_by_others])
    parts = [own, shared and f"{shared} together with another mistake"]
    return ", and ".join(filter(None, parts))


# The student's lines.


def _places(result: Result, mistake: Mistake) -> list[Place]:
    """The line to look at, then the line where it stopped if that is another."""
    blamed = _place(result, mistake.file, mistake.line)
    stop = _place(result, mistake.stopped_file, mistake.stopped_line)
    places = []
    if blamed:
        places.append(
            blamed._replace(column=mistake.column, is_blamed=True, is_stop=stop == blamed)
        )
    if stop and stop != blamed:
        places.append(stop._replace(is_stop=True))
    return places


def _place(result: Result, file: str | None, line: int | None) -> Place | None:
    listing = listing_named(result, file)
    if listing is None or line is None or not 0 < line <= len(lines_of(listing)):
        return None
    where = f"line {line}" if listing is result.listings[0] else f"{listing.file}, line {line}"
    return Place(listing, line, lines_of(listing)[line - 1], where)


def _marked_files(result: Result, mistakes: list[MistakeView]) -> list[MarkedFile]:
    files = {listing: MarkedFile(listing) for listing in result.listings}
    for mistake in mistakes:
        for place in mistake.places:
            if place.is_blamed:
                files[place.listing].blamed.add(place.line)
            if place.is_stop:
                files[place.listing].stopped.add(place.line)

    _, *parts = _ABOUT_A_LINE.split(result.comment)
    for file, line, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        commented = _place(result, file, int(line))
        text = rest.strip().partition("\n")[0].strip()  # the next line may be another marker's
        if commented and text:
            files[commented.listing].comments.setdefault(commented.line, []).append(text)
    return list(files.values())


def listing_named(result: Result, file: str | None) -> Listing | None:
    """A place that names no file is in the graded one, which comes first."""
    return next((each for each in result.listings if file in (None, each.file)), None)


def lines_of(listing: Listing) -> list[str]:
    """Splits as Python numbers lines: a form feed, for one, ends no line."""
    return [line.removesuffix("\n") for line in io.StringIO(listing.text, newline=None)]
