"""Simple facts about a failure."""

import re

from grader.checks.calls import Call
from grader.checks.failure import Failure
from grader.feedback.finding import Place
from grader.sandbox.replies import RUNAWAY, Fault


def place_of_fault(fault: Fault | None) -> Place | None:
    """The line of the student's on which a call stopped, if that is known."""
    if fault and fault.file and fault.line:
        return Place(fault.file, fault.line)
    return None


def is_runaway(failure: Failure) -> bool:
    """Whether the call had to be stopped, for the time, memory or disk that it took."""
    return failure.fault is not None and failure.fault.kind in RUNAWAY


def call_of(failure: Failure) -> Call | None:
    """The call that went wrong, where the failure records it."""
    if failure.mismatch:
        return failure.mismatch.made.call
    if failure.calls:
        return failure.calls[-1].call
    return None


def empty_arguments(failure: Failure) -> list[int]:
    """The positions of the call's arguments that are an empty collection or empty text."""
    call = call_of(failure)
    positions = []
    if call:
        for position, value in enumerate(call.args):
            if isinstance(value, list | tuple | str | dict | set) and not value:
                positions.append(position)
    return positions


def manner_of(failure: Failure) -> object:
    """Failures of one manner are taken to have one cause, so that either may stand for the other.

    An empty input is a manner of its own, since it often fails for a reason of its own.
    """
    answer_type = None
    if failure.mismatch:
        answer_type = type(failure.mismatch.actual)
    stopped_at = None
    if not is_runaway(failure):
        stopped_at = place_of_fault(failure.fault)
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
    if match:
        return match[1]
    return ""
