"""Finds the line that lets a negative index reach the opposite edge of the board."""

import ast
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments, place_of
from grader.feedback.finding import Place
from grader.feedback.source import called_name
from grader.minesweeper.mistakes import landmarks, repairs

# Stands for an argument, and crashes with an error of its own if that is a negative number.
_REFUSING_NEGATIVES = "(lambda value: 1 // 0 if type(value) is int and value < 0 else value)"


def line_that_wraps(experiments: Experiments[Any], failure: Failure) -> Place | None:
    """Finds the guard that lets a negative index by, or else the line that has no guard.

    That is the first line to use such an index, or to hand one to a helper that trusts its callers.
    """
    case = failure.case
    indexes = experiments.negative_indexes(case)
    if not indexes:
        return None
    guard = repairs.guard_that_mends(experiments, failure)
    if guard:
        return guard
    place = place_of(indexes[0])
    helper = landmarks.trusting_helper(experiments.source, place)
    if helper:
        return _caller_with_a_negative(experiments, case, helper.name) or place
    return place


def _caller_with_a_negative(experiments: Experiments[Any], case: Any, helper: str) -> Place | None:
    refusing = ast.parse(_REFUSING_NEGATIVES, mode="eval").body
    for place, call in experiments.source.find(ast.Call):
        if called_name(call) != helper:
            continue
        changes = [repairs.Change(place, arg, ast.Call(refusing, [arg], [])) for arg in call.args]
        function = repairs.edited(experiments, changes)
        if function:
            fault = experiments.task.attempt(function, case).fault
            if fault and fault.type == "ZeroDivisionError":
                return place
    return None
