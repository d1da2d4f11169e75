"""A cause that the evidence supports or the instructor has named, its wording, and simple facts."""

import re
from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.checks.calls import Call
from grader.checks.failure import Failure, is_runaway
from grader.checks.student import StudentFunction
from grader.feedback.replay.steps import RecordedStep
from grader.result import Evidence, Mistake, Replay
from grader.sandbox.replies import RUNAWAY, Event, Fault
from grader.spec.settings import read_settings

UNRECOGNIZED = "unrecognized"
# These say at most where the fault is, so an instructor's own words for it can do better.
UNEXPLAINED = (UNRECOGNIZED, "wrong-calculation", "missing-case", "missing-step")
_WORDING = Path(__file__).with_name("wording")
_RULE_SYMPTOMS = ("forbidden-name", "required-missing")
_KINDS: dict[type, str] = {
    list: "a list", tuple: "a tuple", set: "a set", dict: "a dictionary", str: "text",
    int: "a number", float: "a number", bool: "True or False", range: "a range",
}  # fmt: skip
_UNTITLED = "instructor-named"  # the id of a title that has no letter or digit


class Entry(NamedTuple):
    """The words for one mistake. The explanation gives the idea and the hint asks, with no fix."""

    title: str
    explanation: str
    hint: str
    priority: int = 0  # which name is kept when one slip shows as several mistakes
    clue: str = ""  # a plain fact about the code, with {line} and {code} to fill in
    told_as: str = ""  # the id in results, where this is other words for an older mistake


@cache
def catalogue(own: Path | None = None) -> dict[str, Entry]:
    """The core's entries by id, with those of an assignment's `own` file laid over them."""
    entries: dict[str, Entry] = {}
    for file in filter(None, [*sorted(_WORDING.glob("*.toml")), own]):
        tables = read_settings(file, lambda top: top.values)
        entries |= {id: Entry(**table) for id, table in tables.items()}
    return entries


class Place(NamedTuple):
    """One line of one of the student's files."""

    file: str
    line: int


@dataclass(frozen=True)
class Finding:
    """One mistake, with what shows it.

    "Look here" needs proof. So an explainer sets `place` only for an event that it saw on that
    line. Lines that it merely thinks likely are `suspects`, which an edit must bear out.
    """

    id: str
    failure: Failure | None = None  # one that shows it; by default the first that the checks saw
    seen: str = ""  # a pattern or a detail, told after the failure
    place: Place | None = None
    is_smallest: bool = False  # set where a smaller case would show something else
    suspects: tuple[Place, ...] = ()
    checks: tuple[str, ...] | None = None  # the ids of the checks that it fails; None for all
    # For code with several mistakes: whether an edited copy is rid of this one, and no worse.
    is_mended: Callable[[StudentFunction], bool] | None = None
    keeps_name: bool = False  # whichever edit mends it
    is_settled: bool = False  # its line is wrong whatever else is, so no edit is sought
    change: str = ""  # a sentence on where an edit works, and on what it achieves
    inputs: str = ""  # a sentence on the kind of input that goes wrong
    turn: int = 0  # which run of its line first went wrong, from 1; 0 if that is not known
    wording: Entry | None = None  # the instructor's, in place of the catalogue's
    replay: Replay | None = None

    def also_seen(self, sentence: str) -> "Finding":
        """The same finding, with one more sentence after the others."""
        if sentence in self.seen:
            return self
        opening = re.match(r"On line \d+, ", sentence)
        if opening and self.seen.rpartition(". ")[2].startswith(opening[0]):
            sentence = "On that line, " + sentence.removeprefix(opening[0])
        return replace(self, seen=f"{self.seen.strip()} {sentence.strip()}".strip())

    def worded(self, function: str | None, checks: tuple[str, ...]) -> Mistake:
        """The finding as the student reads it."""
        task = self.failure and self.failure.task
        entry = self.wording or catalogue(task and task.catalogue_file)[self.id]
        mistake = Mistake(
            id=entry.told_as or self.id,
            function=function,
            title=entry.title,
            message=" ".join(filter(None, [self.seen.strip(), self.inputs, self.change])),
            explanation=entry.explanation,
            hint=entry.hint,
            checks=checks,
            replay=self.replay,
        )
        if self.place:
            mistake = replace(mistake, file=self.place.file, line=self.place.line)
        if self.failure:
            mistake = _showing(mistake, self.failure)
        return mistake


def _showing(mistake: Mistake, failure: Failure) -> Mistake:
    message = f"{failure.message} {mistake.message}".strip()
    evidence: Evidence = failure.evidence
    fault = failure.fault
    if fault and fault.kind in RUNAWAY:
        evidence = replace(evidence, hangs=bool(evidence.reproduce))
    elif fault and fault.file and fault.line:
        mistake = replace(mistake, stopped_file=fault.file, stopped_line=fault.line)
    return replace(mistake, message=message, evidence=evidence)


class Taught(NamedTuple):
    """A wrong program in the spec's `mistakes` folder, that answers as a student's does."""

    id: str
    title: str
    hint: str


def is_broken_rule(failure: Failure) -> bool:
    """Whether a check's `forbid` or `require` failed it, and not the function's behavior."""
    return failure.symptom in _RULE_SYMPTOMS


def instructors_findings(failed: dict[str, Failure], taught: Taught | None) -> list[Finding]:
    """One finding for each title among the failures. `taught` claims those without a title."""
    groups: dict[tuple[Taught, object], list[str]] = {}
    for check, failure in failed.items():
        name = _name_of(failure, taught)
        if name:
            groups.setdefault((name, failure.place), []).append(check)
    findings = []
    for (name, _), checks in groups.items():
        failure = failed[checks[0]]
        place = Place(*failure.place) if failure.place else None
        finding = Finding(name.id, failure, place=place, checks=tuple(checks))
        findings.append(replace(finding, wording=Entry(name.title, "", name.hint)))
    return findings


def _name_of(failure: Failure, taught: Taught | None) -> Taught | None:
    if is_broken_rule(failure):
        return Taught(failure.symptom, failure.title, failure.hint)
    if failure.title:
        slug = "-".join(re.findall(r"[^\W_]+", failure.title.lower()))
        return Taught(slug or _UNTITLED, failure.title, failure.hint)
    return taught


def place_of(event: Event | RecordedStep) -> Place:
    """The line of a watched event, or of a recorded step."""
    return Place(event.file, event.line)


def place_of_fault(fault: Fault | None) -> Place | None:
    """The line of the student's on which a call stopped, if that is known."""
    if fault and fault.file and fault.line:
        return Place(fault.file, fault.line)
    return None


def call_of(failure: Failure) -> Call | None:
    """The call that went wrong, where the failure records it."""
    if failure.mismatch:
        return failure.mismatch.made.call
    if failure.calls:
        return failure.calls[-1].call
    return None


def texts_given(failure: Failure) -> list[str]:
    """The call's arguments that are text, and the lines that were typed."""
    call = call_of(failure)
    return [each for each in (*call.args, *(call.typed or ())) if type(each) is str] if call else []


def empty_arguments(failure: Failure) -> list[int]:
    """The positions of the call's arguments that are an empty collection or empty text."""
    call = call_of(failure)
    given = enumerate(call.args if call else ())
    return [at for at, value in given if isinstance(value, Sized) and len(value) == 0]


def kind_of(value: object) -> str:
    """Such as "a list", or "" for a kind of value that a beginner has no word for."""
    return next((_KINDS[each] for each in type(value).__mro__ if each in _KINDS), "")


def manner_of(failure: Failure) -> object:
    """Failures of one manner are taken to have one cause, so that either may stand for the other.

    An empty input is a manner of its own, since it often fails for a reason of its own.
    """
    answer_type = type(failure.mismatch.actual) if failure.mismatch else None
    stopped_at = None if is_runaway(failure) else place_of_fault(failure.fault)
    return failure.symptom, failure.title, stopped_at, answer_type, bool(empty_arguments(failure))


def crash_alike(one: Failure, other: Failure | None) -> bool:
    """Whether two calls were stopped by the same thing."""
    first, second = _fault_behind(one), _fault_behind(other)
    if first is None or second is None or (first.kind, first.type) != (second.kind, second.type):
        return False
    if first.type in ("NameError", "UnboundLocalError"):
        return name_in(first) == name_in(second)
    return first.kind in RUNAWAY or place_of_fault(first) == place_of_fault(second)


def _fault_behind(failure: Failure | None) -> Fault | None:
    """A check that waits for one exception, and meets another, has that only among its calls."""
    if failure is None:
        return None
    if failure.calls and not failure.fault:
        return failure.calls[-1].outcome.fault
    return failure.fault


def name_in(fault: Fault) -> str:
    """The first name that Python's message quotes."""
    match = re.search(r"'(\w+)'", fault.text)
    return match[1] if match else ""
