"""Proves which line is to blame, by changing it in a copy and running that.

The core searches for small edits by itself. These are the ones that take knowing what a board is.
"""

import ast
import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Place
from grader.feedback.source import Source, called_name
from grader.minesweeper.mistakes import landmarks

Test = Callable[[StudentFunction], bool]

_MOST_REPAIRS = 60  # of one kind: every single size and every pair, in all but very long code
_ROW_WORDS = re.compile(r"row|height|tall|^y$", re.IGNORECASE)
_COLUMN_WORDS = re.compile(r"col|width|wide|^x$", re.IGNORECASE)


class Change(NamedTuple):
    """Puts one expression in the place of another."""

    place: Place
    old: ast.expr
    new: ast.expr


def edited(experiments: Experiments[Any], changes: list[Change]) -> StudentFunction | None:
    """Gives a copy of the function with all these changes, if that compiles."""
    return experiments.edited(_Replacer(changes).change)


def mends_all(experiments: Experiments[Any], failure: Failure) -> Test:
    """Gives the test that a copy of the function is right on this case, and on all others."""

    def is_right(function: StudentFunction) -> bool:
        return bool(experiments.task.is_right(function, failure))

    return is_right


def passes(experiments: Experiments[Any], changes: list[Change], test: Test) -> bool:
    """Says whether a copy of the function with all these changes passes the test."""
    function = edited(experiments, changes)
    return function is not None and test(function)


def line_with_the_wrong_size(experiments: Experiments[Any], test: Test) -> Place | None:
    """Finds where using the board's other size, or else a swap, passes the test."""
    sizes = _other_sizes(experiments.source, experiments.task.board_look.column_first)
    repairs = [*combinations(sizes, 1), *combinations(sizes, 2)][:_MOST_REPAIRS]
    return _first_that_passes(experiments, repairs, test) or line_with_a_swap(experiments, test)


def line_with_a_swap(experiments: Experiments[Any], test: Test) -> Place | None:
    """Finds where swapping a row and a column passes the test: in one place, or in every index."""
    indexes = _swapped_indexes(experiments.source)
    singles = list(combinations(indexes + _swapped_pairs(experiments.source), 1))
    return _first_that_passes(experiments, [*singles[:_MOST_REPAIRS], tuple(indexes)], test)


def guard_that_mends(experiments: Experiments[Any], failure: Failure) -> Place | None:
    """Finds a test, or a `max`, that one edit mends. The line that it guards is then innocent."""
    source = experiments.source
    guards = source.places(ast.Compare) + source.calls("max")
    if not guards:
        return None
    return landmarks.only(experiments.lines_that_fix(failure, guards))


def renumbered(numbers: list[tuple[Place, ast.Constant]], value: int) -> list[Change]:
    """Gives the changes that turn these written numbers into `value`."""
    return [Change(place, number, ast.Constant(value)) for place, number in numbers]


def line_that_leaves_too_soon(experiments: Experiments[Any], test: Test) -> Place | None:
    """Finds a `break` or `return` in a loop, without which the function passes the test."""
    for place in landmarks.exits_from_loops(experiments.source):
        function = experiments.edited(_Stayer(place.line).change)
        if function and test(function):
            return place
    return None


class _Editor(ast.NodeTransformer):
    def change(self, tree: ast.stmt) -> None:
        """Edits a copy of one top-level statement in place."""
        self.visit(tree)


class _Stayer(_Editor):
    """Makes the `break` or `return` on one line go on with the loop instead."""

    def __init__(self, line: int) -> None:
        self._line = line

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.Break | ast.Return) or node.lineno != self._line:
            return self.generic_visit(node)
        value = getattr(node, "value", None) or ast.Constant(None)
        return [ast.copy_location(new, node) for new in (ast.Expr(value), ast.Continue())]


class _Replacer(_Editor):
    """Works on copies of the code, so it knows a node by where it stands and what it says."""

    def __init__(self, changes: list[Change]) -> None:
        self._new = {_span(change.old): change for change in changes}

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.expr):
            change = self._new.get(_span(node))
            if change and ast.dump(change.old) == ast.dump(node):
                return ast.copy_location(copy.deepcopy(change.new), node)
        return self.generic_visit(node)


def _span(node: ast.expr) -> tuple[int | None, ...]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _first_that_passes(
    experiments: Experiments[Any], repairs: Sequence[tuple[Change, ...]], test: Test
) -> Place | None:
    for changes in repairs:
        if changes and passes(experiments, list(changes), test):
            return changes[0].place
    return None


def _swapped_pairs(source: Source) -> list[Change]:
    """As in `for row, col in ...`, over squares that come column first."""
    changes = []
    for place, pair in source.find(ast.Tuple):
        if len(pair.elts) == 2 and isinstance(pair.ctx, ast.Store):
            changes.append(Change(place, pair, ast.Tuple(pair.elts[::-1], pair.ctx)))
    return changes


def _swapped_indexes(source: Source) -> list[Change]:
    changes = []
    for place, node in source.find(ast.Subscript):
        if isinstance(node.value, ast.Subscript):
            first = ast.Subscript(node.value.value, node.slice, ast.Load())
            changes.append(Change(place, node, ast.Subscript(first, node.value.slice, node.ctx)))
    return changes


def _other_sizes(source: Source, column_first: bool) -> list[Change]:
    """Every place that uses a size of the board, with the other size for it.

    A line such as `width = len(board)` comes first if its name says that it is wrong, and is left
    alone if its name says that it is right.
    """
    sizes = {name: value for name, value in _assignments(source) if _is_a_size(value)}
    misnamed, well_named = [], []
    for name, value in _assignments(source):
        uses = [node for node in ast.walk(value) if _size_in(node, sizes)]
        says_rows, says_columns = _ROW_WORDS.search(name), _COLUMN_WORDS.search(name)
        if len(uses) == 1 and bool(says_rows) != bool(says_columns):
            length = _lengths_in(_size_in(uses[0], sizes) or value)[0]
            is_rows = _is_outer(length) != column_first
            if is_rows == bool(says_rows):
                well_named += uses
            else:
                misnamed += uses
    first, rest = [], []
    for place, node in source.find(ast.expr):
        size = _size_in(node, sizes)
        if size and node in misnamed:
            first.append(Change(place, node, _other_size(size)))
        elif size and node not in well_named:
            rest.append(Change(place, node, _other_size(size)))
    return first + rest


def _assignments(source: Source) -> Iterator[tuple[str, ast.expr]]:
    """Each variable that is given a value, with that expression."""
    for _, assignment in source.find(ast.Assign):
        targets, values = [assignment.targets[0]], [assignment.value]
        if isinstance(targets[0], ast.Tuple) and isinstance(values[0], ast.Tuple):
            targets, values = targets[0].elts, values[0].elts
        for target, value in zip(targets, values, strict=False):
            if isinstance(target, ast.Name):
                yield target.id, value


def _is_a_size(value: ast.expr) -> bool:
    """One length, or a length with a number added or taken away."""
    match value:
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=ast.Constant()):
            return _is_length(left)
    return _is_length(value)


def _size_in(node: ast.AST, sizes: Mapping[str, ast.expr]) -> ast.expr | None:
    """The expression for the size that a node stands for, if it stands for one."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return sizes.get(node.id)
    if isinstance(node, ast.expr) and _is_length(node):
        return node
    return None


def _other_size(size: ast.expr) -> ast.expr:
    other = copy.deepcopy(size)
    length = _lengths_in(other)[0]
    measured = length.args[0]
    if isinstance(measured, ast.Subscript):
        length.args = [measured.value]
    else:
        length.args = [ast.Subscript(measured, ast.Constant(0), ast.Load())]
    return other


def _lengths_in(tree: ast.expr) -> list[ast.Call]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call) and _is_length(node)]


def _is_length(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and called_name(node) == "len" and len(node.args) == 1


def _is_outer(length: ast.Call) -> bool:
    return not isinstance(length.args[0], ast.Subscript)
