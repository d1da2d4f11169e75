"""Finds a run that fails like the reported one, and makes a replay of it."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from grader.checks.calls import MadeCall
from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.checks.task import CallTask
from grader.feedback.replay.building import build_replay
from grader.feedback.replay.events import read_run
from grader.feedback.replay.indexing import noting_indexes
from grader.feedback.replay.look import BoardLook
from grader.result import Replay
from grader.sandbox.program import Program
from grader.sandbox.replies import Fault, Garbled, Outcome

# Lines that a recorded call may run. The worker records the first tenth in detail, and counting
# the clues of a 10 by 10 board takes up to 8,000.
_MOST_LINES = 80_000
_MOST_LINES_OF_A_RUNAWAY = 15_000
_MOST_TRIES = 60  # finds a failure that comes one time in ten, 998 times in 1,000
_MOST_RECORDINGS = 3
_REPEATABLE_FAULTS = ("exception", "exit", "input", "cpu", "memory")  # at little cost


class _Found(NamedTuple):
    """A recorded run that fails like the reported one."""

    outcomes: list[Outcome]  # of each call to replay
    failure: Failure
    note: str = ""


def replay_of(
    failure: Failure, program: Program, function_in: Callable[[Program], StudentFunction]
) -> Replay | None:
    """Replays the failure's case. Gives None unless the recorded run fails in the same way.

    `function_in` gives the failing function as it is in a changed copy of `program`.
    """
    if failure.task is None or failure.case is None:
        return None
    if failure.fault and failure.fault.kind not in _REPEATABLE_FAULTS:
        return None
    function = function_in(noting_indexes(program))
    if isinstance(failure.task, CallTask):
        found = _seek_failing_call(function, failure)
    else:
        found = _record_check(function, failure)
    if found is None:
        return None

    try:
        run = read_run([outcome.events for outcome in found.outcomes], _line_counts(program))
    except Garbled:
        return None
    is_finished = not _never_ends(failure.fault)
    if not run.steps or (run.is_cut and is_finished):
        return None
    look = getattr(failure.task, "board_look", BoardLook())
    return build_replay(run, found.failure, look, is_finished, found.note)


def _seek_failing_call(function: StudentFunction, failure: Failure) -> _Found | None:
    """Code that uses chance may pass on the same input, so other random numbers are tried."""
    task, case = failure.task, failure.case
    recordings = 0
    for salt in range(_MOST_TRIES):
        options: dict[str, Any] = {"salt": salt, "steps": _most_lines(failure)}
        if salt:  # a call that is not recorded is much quicker
            trial = task.attempt(function, case, **options)
            if not _is_alike(task.judge(function.name, case, trial), failure):
                continue
        outcome = task.attempt(function, case, watch="recording", **options)
        again = task.judge(function.name, case, outcome)
        if _is_alike(again, failure):
            if _is_same_run(again, failure):
                return _Found([outcome], failure)
            note = f"This is another run on the same input, and it fails too. {again.message}"
            return _Found([outcome], again, note)
        recordings += 1
        is_too_long = outcome.fault is not None and outcome.fault.kind == "cpu"
        if is_too_long or recordings == _MOST_RECORDINGS:
            break
    return None


def _is_alike(again: Failure | None, reported: Failure) -> bool:
    if again is None:
        return False
    if again.fault or reported.fault:
        return _stops_alike(again.fault, reported.fault)
    return again.symptom == reported.symptom or _has_the_same_wrong_grid(again, reported)


def _has_the_same_wrong_grid(again: Failure, reported: Failure) -> bool:
    """Then it is the same run, though the two may tell of different squares."""
    is_marked = any(grid.wrong for grid in reported.evidence.grids)
    return is_marked and _pictures(again) == _pictures(reported)


def _pictures(failure: Failure) -> list[object]:
    return [grid.rows for grid in failure.evidence.grids]


def _is_same_run(again: Failure, reported: Failure) -> bool:
    """Whether all that the mistake says and draws is true of the recorded run too."""
    if _never_ends(reported.fault) or _has_the_same_wrong_grid(again, reported):
        return True
    return (
        reported.message.startswith(again.message)
        and _pictures(again) == _pictures(reported)
        and again.evidence.actual_text == reported.evidence.actual_text
    )


def _record_check(function: StudentFunction, failure: Failure) -> _Found | None:
    """A check's calls get the same random numbers each time, so they must give the same answers."""
    outcome = failure.task.attempt(
        function, failure.case, watch="recording", steps=_most_lines(failure)
    )
    if failure.fault:
        is_same = _stops_alike(outcome.fault, failure.fault)
    elif failure.mismatch:
        is_same = _answer(outcome) == _answer(failure.mismatch.made.outcome)
    elif failure.calls:
        is_same = _answer(outcome) == _answer(failure.calls[-1].outcome)
    else:
        is_same = False
    if not is_same:
        return None
    return _Found(_leading_up_to(outcome, function.code.calls), failure)


def _leading_up_to(last: Outcome, calls: Sequence[MadeCall]) -> list[Outcome]:
    """What an object does depends on all that was done to it, so those calls are replayed too."""
    outcomes = []
    has_object = False
    for made in calls:
        outcomes.append(made.outcome)
        has_object = has_object or made.call.target is not None
        if made.outcome is last and has_object:
            return outcomes
    return [last]


def _answer(outcome: Outcome) -> str:
    """As text, since a value that is not plain data equals nothing."""
    return repr((outcome.args, outcome.returned, outcome.printed, outcome.fault))


def _stops_alike(again: Fault | None, reported: Fault | None) -> bool:
    if again is None or reported is None:
        return False
    if _never_ends(reported):
        return _never_ends(again)
    is_same_place = (again.file, again.line) == (reported.file, reported.line)
    return is_same_place and (again.kind, again.type) == (reported.kind, reported.type)


def _never_ends(fault: Fault | None) -> bool:
    """Whether the call went on until a limit stopped it. Which limit came first is no matter."""
    if fault is None:
        return False
    return fault.kind in ("cpu", "memory") or fault.type == "RecursionError"


def _most_lines(failure: Failure) -> int:
    if _never_ends(failure.fault):
        return _MOST_LINES_OF_A_RUNAWAY
    return _MOST_LINES


def _line_counts(program: Program) -> dict[str, int]:
    counts = {}
    for module in program.modules.values():
        counts[module.file] = len(re.split(r"\r\n|\r|\n", module.text))
    return counts
