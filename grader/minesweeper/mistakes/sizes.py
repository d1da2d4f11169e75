"""Mistakes that show in which shapes of board a function can handle."""

import ast
from collections.abc import Callable
from typing import Any

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments
from grader.feedback.failures import place_of_fault
from grader.feedback.finding import Finding, Place
from grader.feedback.source import called_name
from grader.minesweeper import boards
from grader.minesweeper.boards import Shape
from grader.minesweeper.mistakes import landmarks, repairs

Trial = Callable[[StudentFunction, Shape], Failure | None]

SQUARE = [(3, 3), (4, 4), (7, 7)]
_WIDE = [(3, 4), (3, 7)]
_TALL = [(4, 3), (7, 3)]
_THIN = [(1, 1), (1, 4), (4, 1)]
_NEARLY_THIN = [(2, 2), (2, 4), (4, 2)]


class Sizes:
    """Tries a function on boards of many shapes, each with a `trial` that suits its kind."""

    def __init__(self, experiments: Experiments[Any], trial: Trial) -> None:
        self.experiments = experiments
        self.trial = trial
        self._failures: dict[Shape, Failure | None] = {}

    def failure_at(self, shape: Shape) -> Failure | None:
        """Gives the student's own function's failure on boards of this shape, if it has one."""
        if shape not in self._failures:
            self._failures[shape] = self.trial(self.experiments.function, shape)
        return self._failures[shape]

    def failures_at(self, shapes: list[Shape]) -> list[Failure]:
        """Gives its failures on any of these shapes."""
        return list(filter(None, map(self.failure_at, shapes)))

    def mistakes(self) -> list[Finding]:
        """Names a mistake that shows on oblong or thin boards.

        If square boards are wrong as well, only a new crash tells of the shape.
        """
        square = self.failures_at(SQUARE)
        square += [failure for failure in self.experiments.failures if _is_squarely_wrong(failure)]
        if any(failure.fault for failure in square):
            return []
        wide, tall = self.failures_at(_WIDE), self.failures_at(_TALL)
        thin = self.failures_at(_THIN)
        if square:
            wide, tall, thin = _overruns(wide), _overruns(tall), _overruns(thin)
        if wide or tall:
            return [self._mixed(wide, tall, are_squares_right=not square)]
        nearly_thin = self.failures_at(_NEARLY_THIN)
        if square:
            nearly_thin = _overruns(nearly_thin)
        if thin and not nearly_thin:
            return [self._thin(thin[0])]
        return []

    def _mixed(self, wide: list[Failure], tall: list[Failure], are_squares_right: bool) -> Finding:
        crashes = [failure for failure in wide + tall if failure.fault]
        failure = (crashes + wide + tall)[0]

        def is_mended(function: StudentFunction) -> bool:
            for shape in (shape_of_case(failure.case), *_WIDE, *_TALL):
                remaining = self.trial(function, shape)
                if remaining and (are_squares_right or remaining.fault):
                    return False
            return True

        place = None
        # Ending a crash is weak proof, which an edit that makes everything right outweighs.
        if are_squares_right or not self.experiments.lines_that_fix(failure):
            place = repairs.line_with_the_wrong_size(self.experiments, is_mended)
        checks = []
        for id, failed in self.experiments.failed.items():
            rows, cols = shape_of_case(failed.case)
            if rows != cols or failed.rule == "thin":
                checks.append(id)
        seen = "It crashes like this on none of the square boards that were tried."
        if are_squares_right:
            seen = self._which_oblongs(bool(wide), bool(tall))
        guess = only_length(self.experiments)
        return Finding("rows-cols-mixed", failure, seen, place, guess, checks=tuple(checks))

    def _which_oblongs(self, fails_wide: bool, fails_tall: bool) -> str:
        """The checks tried other boards than the trials did, and their failures count too."""
        for failure in self.experiments.failures:
            rows, cols = shape_of_case(failure.case)
            if rows == cols:
                return ""
            fails_wide = fails_wide or cols > rows
            fails_tall = fails_tall or rows > cols
        which = "not square"
        if not fails_tall:
            which = "wider than it is tall"
        if not fails_wide:
            which = "taller than it is wide"
        return f"On the boards that were tried, it goes wrong only when the board is {which}."

    def _thin(self, failure: Failure) -> Finding:
        checks = []
        for id, failed in self.experiments.failed.items():
            if min(shape_of_case(failed.case)) == 1:
                checks.append(id)
        seen = "On the boards that were tried, this happens only with one row or one column."
        place = landmarks.outside_helpers(self.experiments.source, place_of_fault(failure.fault))
        return Finding("thin-boards", failure, seen, place, checks=tuple(checks))


def shape_of_case(case: Any) -> Shape:
    """Gives the shape of a board, a deal or a dig."""
    shape: Shape = getattr(case, "shape", None) or boards.shape_of(case)
    return shape


def only_length(experiments: Experiments[Any]) -> Place | None:
    """Finds the line of code that measures the board just once, and so knows just one size."""
    calls = experiments.source.find(ast.Call)
    return landmarks.only([place for place, call in calls if called_name(call) == "len"])


def overruns(failure: Failure | None) -> bool:
    """Says whether a failure is an index out of range."""
    return bool(failure and failure.fault and failure.fault.type == "IndexError")


def _overruns(failures: list[Failure]) -> list[Failure]:
    return list(filter(overruns, failures))


def _is_squarely_wrong(failure: Failure) -> bool:
    """A placer's failures come by chance, so they say nothing about the shape."""
    rows, cols = shape_of_case(failure.case)
    return rows == cols > 2 and failure.rule not in ("count", "exact", "variety", "reach")
