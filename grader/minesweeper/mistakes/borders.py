"""Counting mistakes that depend on where a square is: at the border, or late in the loop."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from grader.diagnosis.finding import UNRECOGNIZED, Finding, Place
from grader.diagnosis.lab import Lab, place_of
from grader.diagnosis.source import called_name, is_number
from grader.minesweeper import boards
from grader.minesweeper.boards import Board, Square
from grader.minesweeper.counting import Counting
from grader.minesweeper.mistakes.survey import Reading, Survey
from grader.sandbox.failure import Failure


def border_mistakes(lab: Lab[Any], survey: Survey, failure_on: Callable[[Board], Failure]) -> Iterator[Finding]:
    errors = survey.errors()
    high = [(reading, excess) for reading, excess in errors if excess > 0]
    low = [reading for reading, excess in errors if excess < 0]
    is_core_right = not survey.errors(survey.core())
    borders = _Borders(lab, survey, failure_on)
    wraps = bool(high) and all(excess <= survey.across_the_edge(reading) for reading, excess in high)
    if wraps:
        yield borders.wrap([reading for reading, _ in high])
    elif high:
        yield borders.special_case([reading for reading, _ in errors], is_core_right)
        return
    if low:
        yield borders.too_low(low, is_core_right)


class _Borders:
    def __init__(self, lab: Lab[Any], survey: Survey, failure_on: Callable[[Board], Failure]) -> None:
        self._lab, self._survey, self._failure_on = lab, survey, failure_on
        self._source = lab.source

    def _case(self, board: Board) -> Any:
        """A function that places its own mines is given only a shape."""
        return board if isinstance(self._lab.task, Counting) else self._survey.shape

    def _pattern(self, readings: list[Reading]) -> str:
        if where := self._survey.where({reading.square for reading in readings}):
            return f"On larger boards the wrong squares are all {where}."
        where = self._survey.where({mine for reading in readings if len(reading.mines) == 1 for mine in reading.mines})
        return f"It goes wrong for mines {where}." if where else ""

    def wrap(self, readings: list[Reading]) -> Finding:
        clearest = min(readings, key=lambda reading: (len(reading.mines), self._survey.predicted(reading)))
        events = self._lab.negative_indexes(self._case(readings[-1].board))
        place = next((place_of(event) for event in events), None)
        guess = self._source.first(ast.BinOp, lambda node: isinstance(node.op, ast.Mod))
        return Finding("negative-index-wrap", self._failure_on(clearest.board), self._pattern(readings), place, guess)

    def special_case(self, readings: list[Reading], is_core_right: bool) -> Finding:
        failure, pattern = self._failure_on(readings[0].board), self._pattern(readings)
        if not is_core_right or not pattern:
            return Finding(UNRECOGNIZED, failure, pattern)
        return Finding("border-case-wrong", failure, pattern, guess=self._branch_for({r.square for r in readings}))

    def too_low(self, readings: list[Reading], is_core_right: bool) -> Finding:
        survey, board = self._survey, readings[-1].board
        failure, pattern = self._failure_on(readings[0].board), self._pattern(readings)
        unwritten, unnoticed = survey.never_written(), survey.never_noticed()
        squares = boards.squares(survey.shape)
        border = {square for square in squares if survey.on_border(square)}
        if is_core_right:
            if slices := [e for e in self._lab.negative_indexes(self._case(board)) if e.kind == "negative-slice"]:
                return Finding("negative-slice-start", failure, pattern, place_of(slices[0]))
            if border in (unwritten, unnoticed):
                return Finding("border-skipped", failure, pattern, self._starts_at_one())
        events = self._lab.watch(self._case(board)).events
        caught = next((place_of(event) for event in events if event.kind == "raised"), None)
        run = {place_of(event) for event in events}
        exits = self._source.places(ast.stmt, lambda node: isinstance(node, ast.Break | ast.Return))
        left = next((place for place in exits if place in run and self._source.loops_around(place)), None)
        if is_core_right and caught:
            return Finding("gives-up-at-edge", failure, pattern, self._source.first(ast.Try) or caught)
        if is_core_right and left:
            return Finding("gives-up-at-edge", failure, pattern, guess=left)
        last_lines = [{square for square in squares if square[axis] == survey.shape[axis] - 1} for axis in (0, 1)]
        is_unfinished = any(line <= unwritten for line in last_lines) and ((0, 0) not in unwritten or left)
        if not is_unfinished and any(line <= unnoticed for line in last_lines):
            # Either the loop over the mines ends too soon, or the test for being on the board is too strict.
            fixes = self._lab.lines_that_fix(failure) or self._source.places(ast.For, lambda n: _ends_short(n.iter))
            is_unfinished = any(self._source.loops_around(fix)[-1:] == [fix] for fix in fixes if self._depth(fix) < 3)
        if is_unfinished or left:
            guess = left or self._source.first(ast.For, lambda node: _ends_short(node.iter))
            return Finding("stops-early", failure, pattern or "Later squares are left undone.", guess=guess)
        return self.special_case(readings, is_core_right)

    def _depth(self, place: Place) -> int:
        return len(self._source.loops_around(place))

    def _starts_at_one(self) -> Place | None:
        def starts_at_one(call: ast.Call) -> bool:
            return called_name(call) == "range" and len(call.args) > 1 and is_number(call.args[0], 1)

        return self._source.first(ast.Call, starts_at_one)

    def _branch_for(self, wrong: set[Square]) -> Place | None:
        """A line that runs when a wrong square is the only safe one, and for no right square."""
        if not isinstance(self._lab.task, Counting):
            return None
        rows, cols = shape = self._survey.shape
        kinds = [(row, col) for row in (0, rows // 2, rows - 1) for col in (0, cols // 2, cols - 1)]
        run = {
            safe: self._lab.lines_run(boards.with_mines(shape, set(boards.squares(shape)) - {safe})) for safe in kinds
        }
        innocent = {line for square, lines in run.items() if square not in wrong for line in lines}
        suspects = [line for square, lines in run.items() if square in wrong for line in lines if line not in innocent]
        tests = self._source.places(ast.If, lambda node: node.orelse or len(node.body) > 1)
        return next((line for line in suspects if line not in tests), None) if len(wrong) <= max(shape) else None


def _ends_short(iterable: ast.expr) -> bool:
    last = iterable.args[-1] if isinstance(iterable, ast.Call) and iterable.args else None
    return isinstance(last, ast.BinOp) and isinstance(last.op, ast.Sub) and is_number(last.right, 1)
