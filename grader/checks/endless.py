"""Stops a check that goes on until the student's code says stop, when that code never does."""

import sys

from grader.checks.calls import Call, MadeCall, snippet
from grader.checks.failure import Failure
from grader.result import Evidence

# Each is far beyond what a first course's check needs, and is reached in seconds.
_MOST_CALLS = 250_000
_MOST_CALLS_WITH_OBJECTS = 25_000
_FRAMES_FOR_A_CALL = 250  # room for the kit, so that Python does not stop it in the middle of one
_CALLS_SHOWN = 12  # enough to see the check start going round


def is_endless(calls: list[MadeCall], has_objects: bool) -> bool:
    """Whether the running check has looped too often, or has called itself too deeply."""
    most = _MOST_CALLS_WITH_OBJECTS if has_objects else _MOST_CALLS
    if len(calls) >= most:
        return True
    try:
        sys._getframe(sys.getrecursionlimit() - _FRAMES_FOR_A_CALL)
    except ValueError:  # the stack is not that deep
        return False
    return True


def stopped(calls: list[MadeCall], next_call: Call) -> Failure:
    """The failure for such a check. Only the first of its calls are left in the list."""
    count = len(calls)
    del calls[_CALLS_SHOWN:]
    return Failure(
        f"The check used your code {count:,} times, and still had not come to the end."
        f" Its next step was {next_call.text.rstrip(',')}.",
        Evidence(reproduce=snippet(calls)),
        title="The check never comes to the end",
        hint="The check goes on until your code says that it is done. When does it say so?",
    )
