"""Turns failed checks into mistakes: one for each cause."""

from typing import Any, NamedTuple

from grader.assignment import Assignment, Check
from grader.result import Flag, Mistake
from grader.sandbox.failure import Failure
from grader.sandbox.program import Program
from grader.sandbox.proxy import StudentFunction
from grader.sandbox.runner import Loaded, Runner


class Failed(NamedTuple):
    check: Check
    function: StudentFunction
    failure: Failure


def diagnose(
    assignment: Assignment,
    program: Program,
    runner: Runner,
    loaded: Loaded,
    failed: list[Failed],
    tasks: dict[str, Any],
) -> tuple[tuple[Mistake, ...], tuple[Flag, ...]]:
    from grader.diagnosis.source import is_stub

    mistakes = []
    for name in assignment.functions:
        if own := [each for each in failed if each.check.function == name]:
            id = "not-implemented" if is_stub(program, name) else "unrecognized"
            checks = tuple(each.check.id for each in own)
            first = own[0].failure
            mistakes.append(Mistake(id, name, "Wrong result", first.message, checks=checks, evidence=first.evidence))
    return tuple(mistakes), ()
