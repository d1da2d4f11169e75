"""Checks of a function that places mines at random.

docs/grading.md works out, from the numbers here, each check's chance of a false failure.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.minesweeper import drawing, reach, snippets
from grader.minesweeper.boards import LONGEST_SIDE, Shape
from grader.minesweeper.deals import Deal, Placed, fullest
from grader.minesweeper.placer import COUNT_SHAPES, Placer, count_shapes, one_deal
from grader.minesweeper.task import applying
from grader.minesweeper.words import shape_words
from grader.result import Evidence

REACH_SHAPES = [(2, 2), (2, 3), (3, 2), (1, 3), (3, 1), (11, 12)]
LARGE_SHAPES = [(10, LONGEST_SIDE), (LONGEST_SIDE, 10)]  # each gets more than 100 mines
LARGE_BOARDS = 3  # of each shape
MOST_LOST_ON_LARGE = 35  # mines; those that merely coincide lose about 5
TRIES_FOR_FULL_COUNT = 256
TRIES_FOR_VARIETY = 256
TRIES_FOR_SAME_TOTAL = 32

_FEW_BOARDS = 2  # of each shape, which is all that a right placer needs
_CROWDED = COUNT_SHAPES[-1]  # more often than not, two of its mines would coincide
CROWDED_BOARDS = 48


class Rarity(NamedTuple):
    """Of `boards` boards, fewer than `limit` may be `short` or more mines short.

    Mines that coincide stay well under the limit. Mining by chance, up to a cap, does not.
    """

    shape: Shape
    boards: int
    short: int
    limit: int


RARITIES = [Rarity((2, 5), 400, 1, 130), Rarity((10, 10), 200, 4, 24)]


class Placing(Placer):
    """`f(board)`: all zeros in, and a tenth of the squares plus one mined."""

    reach_shapes: Sequence[Shape] = REACH_SHAPES
    large_shapes: Sequence[Shape] = LARGE_SHAPES

    def check_count(self, function: StudentFunction) -> None:
        """Checks the formula for the number of mines. Mines that coincide are forgiven."""
        sizes = self._deal_for_counting(function)
        with applying("count"):
            for shape, size in sizes.items():
                self._demand_a_full_board(function, shape, size)
            for shape in self.large_shapes:
                self._demand_a_full_large_board(function, shape)
            if any(self._is_ever_short(function, shape) for shape in sizes):
                for rarity in RARITIES:
                    self._demand_rarely_short(function, rarity)

    def check_no_coincidence(self, function: StudentFunction) -> None:
        """Checks that every board ends with exactly the right number of mines."""
        sizes = self._deal_for_counting(function)
        self.check_exact(function, sizes | dict.fromkeys(self.large_shapes, LARGE_BOARDS))

    def check_exact(self, function: StudentFunction, sizes: Mapping[Shape, int]) -> None:
        """Checks that so many boards of each shape all have the right number of mines."""
        with applying("exact"):
            for shape, size in sizes.items():
                self._demand_totals(function, shape, size, self.count(shape))

    def check_variety(self, function: StudentFunction, shape: Shape) -> None:
        """Checks that the boards of this shape are not all the same."""
        with applying("variety"):
            self._demand_variety(function, shape)

    def check_reach(self, function: StudentFunction) -> None:
        """Checks that every square has at least a tenth of its fair chance of a mine."""
        if len(self.reach_shapes) > 1:
            reach.deal_ahead(self, function, self.reach_shapes)
        with applying("reach"):
            for shape in self.reach_shapes:
                self._demand_reach(function, shape)
            for shape in self.large_shapes:
                reach.check_edges(self, function, shape, LARGE_BOARDS)

    def _deal_for_counting(self, function: StudentFunction) -> dict[Shape, int]:
        """Deals all that a right placer needs here, and in the same batch the first for reach.

        Gives the numbers of small boards that are to be counted.
        """
        sizes = dict.fromkeys(count_shapes(function.seed), _FEW_BOARDS)
        sizes[_CROWDED] = CROWDED_BOARDS
        large = dict.fromkeys(self.large_shapes, LARGE_BOARDS)
        self.gather(function, sizes | large, reach.first_batches(self, self.reach_shapes))
        return sizes

    def _demand_variety(self, function: StudentFunction, shape: Shape) -> None:
        for size in (_FEW_BOARDS, 16, TRIES_FOR_VARIETY):
            found = self.sample(function, shape, size)
            if len({placed.mask for placed in found}) > 1:
                return
        name = function.name
        if not found[0].total:
            raise self.failure(name, Deal(shape), found[0])
        board = found[0].outcome.args[0]
        grids = (drawing.draw("First call", board), drawing.draw("Second call", board))
        evidence = Evidence(grids, reproduce=snippets.pasteable(2 * one_deal(name, shape)))
        message = (
            f"{size} calls of {name} on a board of {shape_words(shape)} all gave the same mines."
        )
        raise Failure(message, evidence, symptom="same", task=self, case=Deal(shape))

    def _demand_reach(self, function: StudentFunction, shape: Shape) -> None:
        try:
            reach.check_squares(self, function, shape)
        except Failure as failure:
            if shape == self.reach_shapes[-1] or not _is_about_the_count(failure, shape):
                raise

    def _demand_totals(
        self, function: StudentFunction, shape: Shape, size: int, least: int
    ) -> list[Placed]:
        """Each of `size` boards has at least `least` mines, none too many, and nothing else."""
        found, most = self.sample(function, shape, size), self.count(shape)
        for placed in found:
            if placed.strays or not least <= placed.total <= most:
                raise self.failure(function.name, Deal(shape), placed)
        return found

    def _demand_a_full_board(self, function: StudentFunction, shape: Shape, size: int) -> None:
        """Deals more and more boards, until one has all of its mines."""
        while True:
            best = fullest(self._demand_totals(function, shape, size, least=1))
            if best.total == self.count(shape):
                return
            if size >= TRIES_FOR_FULL_COUNT:
                more = f" That was the most in {size} tries."
                raise self.failure(function.name, Deal(shape), best, more)
            size = min(4 * size, TRIES_FOR_FULL_COUNT)

    def _demand_a_full_large_board(self, function: StudentFunction, shape: Shape) -> None:
        """Mines that coincide seldom fill a large board, but they fall short by varying numbers."""
        least = self.count(shape) - MOST_LOST_ON_LARGE
        for size in (LARGE_BOARDS, TRIES_FOR_SAME_TOTAL):
            found = self._demand_totals(function, shape, size, least)
            totals = {placed.total for placed in found}
            if len(totals) > 1 or self.count(shape) in totals:
                return
        raise self.failure(function.name, Deal(shape), found[0], f" So did all {size} tries.")

    def _is_ever_short(self, function: StudentFunction, shape: Shape) -> bool:
        count, dealt = self.count(shape), self.dealt(function, shape)
        return any(placed.is_board and placed.total < count for placed in dealt)

    def _demand_rarely_short(self, function: StudentFunction, rarity: Rarity) -> None:
        found = self._demand_totals(function, rarity.shape, rarity.boards, least=1)
        most = self.count(rarity.shape) - rarity.short
        short = [placed for placed in found if placed.total <= most]
        if len(short) >= rarity.limit:
            more = f" {len(short)} of {rarity.boards} boards were as short."
            raise self.failure(function.name, Deal(rarity.shape), short[0], more)


def _is_about_the_count(failure: Failure, shape: Shape) -> bool:
    """A small board left empty, or a crash on a thin one, is the count check's business."""
    if failure.fault:
        return min(shape) == 1
    return failure.symptom == "few"
