"""Counting mistakes that depend on where a square is: at the border, or late in the loop."""

import ast
from collections.abc import Callable
from itertools import product
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments, place_of
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.minesweeper import boards
from grader.minesweeper.boards import Square
from grader.minesweeper.counting import Counting
from grader.minesweeper.mistakes import landmarks
from grader.minesweeper.mistakes.claims import claiming
from grader.minesweeper.mistakes.partial_repairs import line_that_mends
from grader.minesweeper.mistakes.survey import Reading, Survey, along
from grader.minesweeper.mistakes.wrapping import line_that_wraps
from grader.minesweeper.words import shape_words


class Borders:
    """Explains the readings that the survey's model leaves unexplained."""

    def __init__(
        self, experiments: Experiments[Any], survey: Survey, showing: Callable[[Reading], Failure]
    ) -> None:
        self._experiments = experiments
        self._source = experiments.source
        self._survey = survey
        self._showing = showing
        self._is_core_right = not survey.core().errors()

    def mistakes(self) -> list[Finding]:
        """Names one mistake for the counts that are too high, and one for those too low."""
        survey, errors = self._survey, self._survey.errors()
        high = [reading for reading in errors if survey.excess(reading) > 0]
        low = [reading for reading in errors if survey.excess(reading) < 0]
        if any(survey.excess(reading) > survey.across_the_edge(reading) for reading in high):
            return [self._claiming(self._special_case(errors), errors)]
        found = []
        if high:
            found.append(self.wrap(high))
        if low:
            found.append(self._claiming(self._too_low(low), low))
        return found

    def wrap(self, readings: list[Reading]) -> Finding:
        """Explains counts that include mines from the opposite edge."""
        failure, pattern = self._clearest(readings), self._pattern(readings)
        place = line_that_wraps(self._experiments, failure)
        if place:
            finding = Finding("negative-index-wrap", failure, pattern, place)
            return self._claiming(finding, readings)
        remainder = self._source.first(ast.BinOp, _is_remainder)
        if not remainder:
            return self._claiming(self._special_case(readings), readings)
        seen = f"{pattern} With `%`, a step off any edge lands on the far side."
        finding = Finding("negative-index-wrap", failure, seen, guess=remainder)
        return self._claiming(finding, readings)

    def _claiming(self, finding: Finding, readings: list[Reading]) -> Finding:
        regions = {boards.region(reading.square, self._survey.shape) for reading in readings}
        return claiming(self._experiments, finding, *regions)

    def _clearest(self, readings: list[Reading]) -> Failure:
        def clutter(reading: Reading) -> tuple[int, int]:
            return len(reading.mines), self._survey.predicted(reading)

        return self._showing(min(readings, key=clutter))

    def _pattern(self, readings: list[Reading]) -> str:
        survey = self._survey
        start = f"On boards of {shape_words(survey.shape)},"
        where = survey.where({reading.square for reading in readings})
        if where:
            return f"{start} this mistake shows only {where}."
        edges = survey.edges_with_uncounted_mines(readings)
        if edges:
            return f"{start} mines {along(edges)} are not counted."
        return ""

    def _special_case(self, readings: list[Reading]) -> Finding:
        failure, pattern = self._clearest(readings), self._pattern(readings)
        is_from_afar = any(not reading.near_mines(reach=2) for reading in readings)
        if not self._is_core_right or is_from_afar:
            return Finding(UNRECOGNIZED, failure, pattern)
        branch = self._branch_for({reading.square for reading in readings})
        if len(branch) > 1:
            branch = self._experiments.lines_that_fix(failure, branch) or branch
        guess = next(iter(branch), None)
        if self._survey.edges_with_uncounted_mines(readings):
            guess = landmarks.only_bounds_test(self._source)
        elif branch:  # it runs only for the wrong squares, so no other line need be tried
            return Finding("border-case-wrong", failure, pattern, place=guess)
        if not self._experiments.lines_that_fix(failure):
            guess = line_that_mends(self._experiments, self._survey, readings) or guess
        return Finding("border-case-wrong", failure, pattern, guess=guess)

    def _too_low(self, readings: list[Reading]) -> Finding:
        failure, pattern = self._clearest(readings), self._pattern(readings)
        case = self._showing(readings[-1]).case
        if self._is_core_right:
            for event in self._experiments.negative_indexes(case):
                if event.kind == "negative-slice":
                    return Finding("negative-slice-start", failure, pattern, place_of(event))
            if self._skips_the_border():
                guess = landmarks.range_from_one(self._source)
                return Finding("border-skipped", failure, pattern, guess=guess)
        events = self._experiments.watch(case).events
        run = set(map(place_of, events))
        exits = [place for place in landmarks.exits_from_loops(self._source) if place in run]
        if self._is_core_right:
            if any(event.kind == "raised" for event in events):
                exits = list(filter(None, [landmarks.wide_try(self._source), *exits]))
            if exits:
                return Finding("gives-up-at-edge", failure, pattern, guess=exits[0])
        unwritten = self._survey.never_written() | self._survey.never_noticed()
        if (exits and unwritten) or self._is_unfinished(failure):
            guess = next(iter(exits + landmarks.loops_that_end_short(self._source)), None)
            return Finding("stops-early", failure, pattern, guess=guess)
        return self._special_case(readings)

    def _skips_the_border(self) -> bool:
        survey = self._survey
        border = set(filter(survey.on_border, boards.squares(survey.shape)))
        return border in (survey.never_written(), survey.never_noticed())

    def _is_unfinished(self, failure: Failure) -> bool:
        """Whether a loop over the squares ends before the last row or the last column."""
        unwritten = self._survey.never_written()
        is_undone = self._holds_a_last_line(unwritten) and (0, 0) not in unwritten
        if not is_undone and not self._holds_a_last_line(self._survey.never_noticed()):
            return False
        # Either a loop ends too soon, or the test of the bounds is too strict.
        lines = self._experiments.lines_that_fix(failure)
        for line in lines or landmarks.loops_that_end_short(self._source):
            loops = self._source.loops_around(line)
            if line in loops[-1:] and len(loops) <= landmarks.LOOPS_OVER_SQUARES:
                return True
        return is_undone and not lines

    def _holds_a_last_line(self, squares: set[Square]) -> bool:
        rows, cols = self._survey.shape
        last_row = {(rows - 1, col) for col in range(cols)}
        last_column = {(row, cols - 1) for row in range(rows)}
        return last_row <= squares or last_column <= squares

    def _branch_for(self, wrong: set[Square]) -> list[Place]:
        """The lines that run for a wrong square and for no right one."""
        rows, cols = self._survey.shape
        if not isinstance(self._experiments.task, Counting) or len(wrong) > max(rows, cols):
            return []
        suspects: list[Place] = []
        innocent = set(self._source.places(ast.If, _has_else))
        for square in product((0, rows // 2, rows - 1), (0, cols // 2, cols - 1)):
            if square in wrong:
                suspects += self._lines_for(square)
            else:
                innocent.update(self._lines_for(square))
        return [line for line in dict.fromkeys(suspects) if line not in innocent]

    def _lines_for(self, square: Square) -> list[Place]:
        """One turn of the loop over all squares, on a board where only this square is safe."""
        rows, cols = shape = self._survey.shape
        board = boards.with_mines(shape, set(boards.squares(shape)) - {square})
        lines = list(map(place_of, self._experiments.events(board, "line")))
        turns_in_a_row = cols + 1  # the inner loop's heading runs once more, to end it
        for loop in self._source.places(ast.For):
            starts = [position for position, line in enumerate(lines) if line == loop]
            if len(starts) == rows * turns_in_a_row:
                turn = square[0] * turns_in_a_row + square[1]
                return lines[starts[turn] : starts[turn + 1]]
        return lines


def _has_else(branch: ast.If) -> bool:
    return bool(branch.orelse)


def _is_remainder(operation: ast.BinOp) -> bool:
    return isinstance(operation.op, ast.Mod)
