"""Finds the lines of a student's `uncover` that play a part in the spread."""

import ast
from typing import Any

from grader.feedback.experiments import Experiments
from grader.feedback.finding import Place
from grader.feedback.source import Source, called_name
from grader.minesweeper import digs
from grader.minesweeper.boards import Square
from grader.minesweeper.digs import Dig
from grader.minesweeper.mistakes import effects, landmarks
from grader.minesweeper.mistakes.spreads import Rule
from grader.sandbox.scopes import names_in

_COUNTS, _MARKED, _UNCOVERED = range(3)  # their positions among the arguments
_ADDING = ("append", "appendleft", "extend", "add", "insert", "put")


def line_for(experiments: Experiments[Any], rule: Rule, dig: Dig, wrong: Square) -> Place | None:
    """Finds the line that carries out a wrong rule, given a dig and a square on which it shows."""
    source = experiments.source
    if not rule.steps:
        return _unmet_test(experiments, dig)
    if rule.mistake in ("flood-four-directions", "neighbor-missed"):
        return landmarks.list_of_directions(source) or _first_of_several(spreading_lines(source))
    if rule.missed_edges:
        return landmarks.only_bounds_test(source)
    if not rule.opens_numbers:
        return max(_tests_of(source, _COUNTS), default=None)
    if rule.passes_numbers:
        return _line_that_passes_numbers(source, rule)
    if rule.passes_marks:
        guards = _tests_of(source, _MARKED) or _tests_of(source, _UNCOVERED)
        return landmarks.only(guards) or line_that_flips(experiments, dig, wrong)
    if not rule.goes_on:
        return _line_that_opens_neighbors(experiments, dig)
    return line_that_flips(experiments, dig, wrong)


def spreading_lines(source: Source) -> list[Place]:
    """Finds where a square is handed on: to a recursive call, or to the list that a loop takes."""
    lines = []
    for start, function in source.find(ast.FunctionDef):
        lines += _calls_in(start, function, function.name)
    for start, node in source.find(ast.stmt):
        if isinstance(node, ast.While):
            lines += _additions_in(start, node, names_in(node.test))
        elif isinstance(node, ast.For) and isinstance(node.iter, ast.Name):
            lines += _additions_in(start, node, {node.iter.id})
    if not lines and source.function:  # two functions may call each other
        lines = source.calls(source.function.name)
    return sorted(set(lines))


def line_that_flips(experiments: Experiments[Any], dig: Dig, square: Square) -> Place | None:
    """Finds the line that uncovers this square, or covers it again."""
    row, col = square
    position = col * dig.shape[0] + row
    was_open = square in digs.open_before(dig)

    def has_flipped(arguments: list[Any]) -> bool:
        return effects.cells(arguments[_UNCOVERED])[position : position + 1] != [was_open]

    return experiments.line_that_changes(dig, has_flipped)


def _line_that_opens_neighbors(experiments: Experiments[Any], dig: Dig) -> Place | None:
    if spreading_lines(experiments.source):
        return None  # it means to go on, so something else holds it back
    neighbors = digs.open_after(dig) - {dig.start}
    for row, col in sorted(neighbors):
        if abs(row - dig.start[0]) <= 1 and abs(col - dig.start[1]) <= 1:
            return line_that_flips(experiments, dig, (row, col))
    return None


def _line_that_passes_numbers(source: Source, rule: Rule) -> Place | None:
    """A test of the count that lets numbers by, or else the line that goes on without one."""
    tests = _tests_of(source, _COUNTS)
    if rule.needs_a_zero:  # a test before the loop is right, as far as it goes
        tests = [place for place in tests if source.loops_around(place)]
    if tests:
        return landmarks.only(tests)
    return next(iter(spreading_lines(source)), None)


def _unmet_test(experiments: Experiments[Any], dig: Dig) -> Place | None:
    """The last `if` that ran, and whose body would have handed a square on."""
    source = experiments.source
    run, spreading = experiments.lines_run(dig), spreading_lines(source)
    if any(line in run for line in spreading):
        return None
    guards = []
    for place, branch in source.find(ast.If):
        body = range(branch.body[0].lineno, (branch.body[-1].end_lineno or 0) + 1)
        is_entered = Place(place.file, body[0]) in run
        if place in run and not is_entered and any(line.line in body for line in spreading):
            guards.append(place)
    return landmarks.only(guards)


def _tests_of(source: Source, argument: int) -> list[Place]:
    """The `if`s that look at a square of one of the grids."""
    start = "".join(f"{name}[" for name in source.parameters[argument : argument + 1])

    def looks_at_it(branch: ast.If) -> bool:
        squares = [node for node in ast.walk(branch.test) if landmarks.is_square(node)]
        return any(ast.unparse(square).startswith(start) for square in squares)

    return source.places(ast.If, looks_at_it)


def _first_of_several(lines: list[Place]) -> Place | None:
    """With one line for each direction, they are the list of directions."""
    if len(lines) > 1:
        return lines[0]
    return None


def _calls_in(start: Place, tree: ast.stmt, name: str) -> list[Place]:
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return [Place(start.file, call.lineno) for call in calls if called_name(call) == name]


def _additions_in(start: Place, loop: ast.stmt, lists: set[str]) -> list[Place]:
    lines = []
    for node in ast.walk(loop):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr=method)):
                if name in lists and method in _ADDING:
                    lines.append(Place(start.file, node.lineno))
            case ast.AugAssign(target=ast.Name(id=name)) if name in lists:
                lines.append(Place(start.file, node.lineno))
    return lines
