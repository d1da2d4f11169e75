"""Mistakes in how many mines are placed."""

import ast
import math
from statistics import fmean

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.feedback.source import Source, is_number
from grader.minesweeper import boards
from grader.minesweeper.boards import Shape
from grader.minesweeper.deals import Deal, Placed, fullest
from grader.minesweeper.mistakes import effects, landmarks
from grader.minesweeper.mistakes.claims import claiming
from grader.minesweeper.placing import Placing
from grader.minesweeper.words import shape_words

CHANCE = [
    "randint",
    "randrange",
    "random",
    "choice",
    "choices",
    "sample",
    "shuffle",
    "uniform",
    "randbelow",
]

_FAR_TOO_MANY = 3  # times the right number
# Mines that coincide lose a known number on average. A loss beyond twice that, and this margin for
# the noise in a few dozen boards, has another cause.
_NOISE = 0.4


class Totals:
    """Examines the numbers of mines on boards of several shapes, of which `home` is the largest."""

    def __init__(
        self, experiments: Experiments[Placing], dealt: dict[Shape, list[Placed]], home: Shape
    ) -> None:
        self._experiments = experiments
        self._task = experiments.task
        self._source = experiments.source
        self._home = home
        self._dealt = dealt
        self._totals: dict[Shape, list[int]] = {}
        for shape, series in dealt.items():
            self._totals[shape] = [placed.total for placed in series]
        self._most = {shape: max(totals) for shape, totals in self._totals.items()}
        self._failure = self._example()

    def mistakes(self) -> list[Finding]:
        """Names a wrong aim, mines that coincide, or both."""
        found = []
        varies = min(self._totals[self._home]) < self._most[self._home]
        if varies and self._fills_whole_columns():
            return [Finding(UNRECOGNIZED, self._failure, "Far too many squares hold a mine.")]
        if varies and self._varies_more_than_by_coinciding():
            return [claiming(self._experiments, self._by_chance(), "count", "exact")]
        if any(most != self._task.count(shape) for shape, most in self._most.items()):
            found.append(claiming(self._experiments, self._wrong_formula(), "count", "exact"))
        if varies:
            found.append(claiming(self._experiments, self._coinciding(), "exact"))
        return found

    def _example(self) -> Failure | None:
        """A board with the wrong number of mines. The checks may have met only a crash or hang."""
        for shape, series in self._dealt.items():
            if self._most[shape] != self._task.count(shape):
                return self._task.failure(self._experiments.name, Deal(shape), fullest(series))
        return self._experiments.failure_by("few", "many")

    def _fills_whole_columns(self) -> bool:
        """As when all the rows are one list."""
        is_far_too_many = self._most[self._home] > _FAR_TOO_MANY * self._task.count(self._home)
        return is_far_too_many and min(self._totals[self._home]) % self._home[0] == 0

    def _varies_more_than_by_coinciding(self) -> bool:
        for totals in self._totals.values():
            if 0 in totals and any(totals):
                return True  # the first mine has nothing to coincide with
        most = self._most[self._home]
        lost_by_coinciding = math.comb(most, 2) / boards.area(self._home)
        return most - fmean(self._totals[self._home]) > 2 * lost_by_coinciding + _NOISE

    def _by_chance(self) -> Finding:
        least, most = min(self._totals[self._home]), self._most[self._home]
        seen = f"On boards of {shape_words(self._home)} it left from {least} to {most} mines."
        draws = self._source.calls(*CHANCE)
        if self._source.calls("sample", "shuffle"):
            draws = []  # these choose a fixed number of squares, so the slip comes after them
        return Finding("count-varies", self._failure, seen, guess=next(iter(draws), None))

    def _coinciding(self) -> Finding:
        home, totals = self._home, self._totals[self._home]
        failure = self._failure
        seen = (
            f"On boards of {shape_words(home)} it left from {min(totals)} to {max(totals)} mines."
        )
        if max(totals) == self._task.count(home):
            shortest = self._dealt[home][totals.index(min(totals))]
            failure = self._task.failure(self._experiments.name, Deal(home), shortest)
            seen = "Other calls leave the right number."
        place = effects.first_store(self._experiments, Deal(home))
        return Finding("duplicate-mines", failure, seen, place)

    def _wrong_formula(self) -> Finding:
        failure = self._failure
        if len(self._most) == 1:
            return self._always_one() or Finding(
                "count-wrong", failure, guess=self._written_total()
            )
        tenth = self._source.first(ast.BinOp, _takes_a_tenth)
        adds_one = tenth in self._source.places(ast.BinOp, _adds_one)
        areas = list(map(boards.area, self._most))
        aims = list(self._most.values())
        tenths = [area // 10 for area in areas]
        if not adds_one and aims in (tenths, [max(1, count) for count in tenths]):
            return Finding("count-missing-plus-one", failure, place=tenth)
        division = true_division(self._source)
        if division and aims == [math.ceil(1 + area / 10) for area in areas]:
            return Finding("count-float-division", failure, place=division)
        if len(set(aims)) == 1:
            return self._always_one() or self._fixed_number(aims[0])
        if self._has_the_handouts_formula():
            return Finding("count-wrong", failure)
        return Finding("count-wrong", failure, guess=tenth)

    def _has_the_handouts_formula(self) -> bool:
        """A product that is divided by 10, with 1 added: then the slip lies elsewhere."""
        for _, node in self._source.find(ast.BinOp, _adds_one):
            for part in (node.left, node.right):
                match part:
                    case ast.BinOp(ast.BinOp(op=ast.Mult()) | ast.Name(), ast.FloorDiv(), divisor):
                        return is_number(divisor, 10)
        return False

    def _always_one(self) -> Finding | None:
        if set(self._most.values()) == {1}:
            for place in self._source.places(ast.Return):
                if self._source.loops_around(place):
                    seen = "It placed 1 mine on every board that was tried."
                    return Finding("stops-early", self._failure, seen, guess=place)
        return None

    def _fixed_number(self, total: int) -> Finding:
        seen = f"It placed at most {total} on boards of every size that was tried."
        return Finding("count-wrong", self._failure, seen, guess=self._written_total())

    def _written_total(self) -> Place | None:
        """The one line with the number that it places, in code that has no formula for that."""
        if self._source.first(ast.BinOp, _takes_a_tenth):
            return None
        total = self._most[self._home]
        numbers = self._source.find(ast.Constant)
        return landmarks.only([place for place, node in numbers if is_number(node, total)])


def true_division(source: Source) -> Place | None:
    """Finds a `/ 10` whose result is not rounded on the same line."""
    rounded = source.calls("int", "floor", "round", "ceil")
    for place, node in source.find(ast.BinOp):
        if isinstance(node.op, ast.Div) and is_number(node.right, 10) and place not in rounded:
            return place
    return None


def _takes_a_tenth(node: ast.BinOp) -> bool:
    return is_number(node.right, 10, 0.1) or is_number(node.left, 0.1)


def _adds_one(node: ast.BinOp) -> bool:
    return isinstance(node.op, ast.Add) and (is_number(node.left, 1) or is_number(node.right, 1))
