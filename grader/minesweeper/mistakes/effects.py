"""Mistakes in what a function does to the lists that it is given."""

import ast
from collections.abc import Collection
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments, place_of
from grader.feedback.finding import Finding, Place
from grader.minesweeper.boards import MINE, is_unchanged
from grader.sandbox.scopes import names_in


def cells(grid: Any) -> list[Any]:
    """Lists what a grid holds, whatever student code has made of it."""
    if type(grid) not in (list, tuple):
        return []
    found: list[Any] = []
    for row in grid:
        if type(row) in (list, tuple):
            found += row
        else:
            found.append(row)
    return found


def changed_input(experiments: Experiments[Any], failure: Failure, read_only: int) -> Finding:
    """Finds the line that changes one of the first `read_only` arguments."""
    given = experiments.task.arguments(failure.case)[:read_only]

    def is_changed(arguments: list[Any]) -> bool:
        return not all(map(is_unchanged, arguments, given))

    place = experiments.line_that_changes(failure.case, is_changed)
    return Finding("changes-input", failure, place=place)


def wrong_type(experiments: Experiments[Any], failure: Failure, position: int) -> Finding:
    """Finds the line that stores something other than an int in the argument at `position`."""

    def holds_other_types(arguments: list[Any]) -> bool:
        return any(type(cell) is not int for cell in cells(arguments[position]))

    place = experiments.line_that_changes(failure.case, holds_other_types)
    return Finding("wrong-cell-type", failure, place=place)


def first_store(experiments: Experiments[Any], case: Any) -> Place | None:
    """Finds the line that first writes into an empty board."""

    def is_written(arguments: list[Any]) -> bool:
        return any(cell != 0 for cell in cells(arguments[0]))

    return experiments.line_that_changes(case, is_written)


def line_that_loses_a_mine(experiments: Experiments[Any], case: Any) -> Place | None:
    """Finds the line that writes over a mine, whether that was given or placed."""
    so_far = _mine_positions(experiments.task.arguments(case)[0])

    def has_lost_one(arguments: list[Any]) -> bool:
        now = _mine_positions(arguments[0])
        so_far.update(now)
        return now != so_far

    return experiments.line_that_changes(case, has_lost_one)


def work_in_a_copy(
    experiments: Experiments[Any], failure: Failure, position: int
) -> Finding | None:
    """For a function that left its argument alone: finds another grid with the result in it."""
    given = experiments.task.arguments(failure.case)
    outcome = experiments.watch(failure.case)
    ends = [event for event in outcome.events if event.kind == "returned"]
    if not ends or outcome.fault or outcome.args[position] != given[position]:
        return None
    variables = ends[-1].detail
    results = [name for name in variables if _is_result(variables[name], given, position)]
    parameter = experiments.source.parameters[position : position + 1]
    place = _assignment_to(experiments, parameter)
    if _is_result(outcome.returned, given, position):
        place = place or place_of(ends[-1])
    elif results:
        place = place or _assignment_to(experiments, results)
    else:
        place = _assignment_to(experiments, _loop_variables_with_lists(experiments, variables))
        if not place:
            return None
    return Finding("returns-new-board", failure, place=place)


def _mine_positions(grid: Any) -> set[int]:
    return {position for position, cell in enumerate(cells(grid)) if cell == MINE}


def _is_result(value: Any, given: list[Any], position: int) -> bool:
    """A grid that is at least as large as the argument, and has something new in it."""
    target = given[position]
    if type(value) is not list or len(value) < len(target):
        return False
    if type(value[0]) is not list or len(value[0]) < len(target[0]):
        return False
    return value not in given and any(cell != 0 for cell in cells(value))


def _loop_variables_with_lists(
    experiments: Experiments[Any], variables: dict[str, Any]
) -> list[str]:
    names: set[str] = set()
    for _, loop in experiments.source.find(ast.For):
        names |= names_in(loop.target)
    return [name for name in names if type(variables.get(name)) is list]


def _assignment_to(experiments: Experiments[Any], names: Collection[str]) -> Place | None:
    for place, assignment in experiments.source.find(ast.Assign):
        target = assignment.targets[0]
        if isinstance(target, ast.Name) and target.id in names:
            return place
    return None
