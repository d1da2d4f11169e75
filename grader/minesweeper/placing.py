"""The exercise that places mines at random: its checks, and its mistakes.

docs/grading.md works out, from the numbers here, each check's chance of a false failure.
"""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.feedback.source import Source, is_number
from grader.minesweeper import boards, deals, mistakes, showing
from grader.minesweeper.boards import LONGEST_SIDE, MINE, Shape
from grader.minesweeper.deals import COUNT_SHAPES, Deal, Placed, Placer, fullest
from grader.minesweeper.mistakes import Sizes, claiming, place_of
from grader.minesweeper.showing import shape_words
from grader.minesweeper.task import Draw, applying
from grader.result import Evidence

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments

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

_SQUARES = [(3, 3), (4, 4), (5, 5), (7, 7), (10, 10)]
_BOARDS = 40  # of each shape: on 10 by 10, mines that may coincide then all but surely do
_AMPLE_BOARDS = 200  # an even placer misses a square of 100 on so many once in 10 million
_ALSO_WITH_A_LIMIT = ("duplicate-mines", "count-wrong", "squares-never-mined")
_HARMLESS_ON_THIN_BOARDS = ("duplicate-mines", "wrong-mine-value")
_CHANCE = ("randint", "randrange", "random", "choice", "uniform", "randbelow")
_FAR_TOO_MANY = 3  # times the right number
# Mines that coincide lose a known number on average. A loss beyond twice that, and this margin for
# the noise in a few dozen boards, has another cause.
_NOISE = 0.4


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
    unlucky_deal = Deal((10, 10), seed=0, is_stuck=True)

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
        """Checks the number of mines on so many boards of each shape, and on one unlucky deal."""
        with applying("exact"):
            for shape, size in sizes.items():
                self._demand_totals(function, shape, size, self.count(shape))
            placed = self.deal_with_bad_luck(function)
            if placed.strays or placed.total != self.count(self.unlucky_deal.shape):
                failure = self.failure(function.name, self.unlucky_deal, placed)
                if deals.follows_the_seed(function):
                    raise failure
                raise failure.replaced(evidence=Evidence(failure.evidence.grids))

    def check_variety(self, function: StudentFunction, shape: Shape) -> None:
        """Checks that the boards of this shape are not all the same."""
        with applying("variety"):
            self._demand_variety(function, shape)

    def check_reach(self, function: StudentFunction) -> None:
        """Checks that every square has at least a tenth of its fair chance of a mine."""
        if len(self.reach_shapes) > 1:
            deals.deal_ahead(self, function, self.reach_shapes)
        with applying("reach"):
            for shape in self.reach_shapes:
                self._demand_reach(function, shape)
            for shape in self.large_shapes:
                deals.check_edges(self, function, shape, LARGE_BOARDS)

    def deal_with_bad_luck(self, function: StudentFunction) -> Placed:
        """Deals a board on which code that gives up at a taken square is a mine short."""
        return self.read(self.unlucky_deal.shape, self.attempt(function, self.unlucky_deal))

    def mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Examines many boards of a few square shapes, and then which other shapes work."""
        placements = Placements(experiments)
        division = _true_division(experiments.source)
        for failure in experiments.failures:
            # A number of mines such as 2.5 is refused by `range`, and never reached by counting.
            fault = failure.fault
            if division and fault and (fault.kind == "cpu" or "float" in fault.text):
                return [Finding("count-float-division", failure, suspects=(division,))]
        fault = placements.series(_SQUARES[-1])[-1].outcome.fault
        if fault and fault.kind == "cpu":
            return []  # it hangs even with room to spare, and every further shape would hang too
        sizes = Sizes(experiments, placements.trial)
        if any(failure.fault or failure.symptom == "reach" for failure in experiments.failures):
            made_for = sizes.one_size_only()
            if made_for:
                hardcoded, shape = made_for
                return [hardcoded, *placements.mistakes([shape])]
        found = placements.mistakes(_SQUARES)
        shaped = sizes.mistakes()
        if any(finding.id not in _HARMLESS_ON_THIN_BOARDS for finding in found):
            shaped = [finding for finding in shaped if finding.id != "thin-boards"]
        if shaped or any(finding.id not in _ALSO_WITH_A_LIMIT for finding in found):
            return found + shaped
        limit = sizes.built_in_limit()
        if limit:
            return limit + [finding for finding in found if finding.id == "duplicate-mines"]
        return found

    def _deal_for_counting(self, function: StudentFunction) -> dict[Shape, int]:
        """Deals all that a right placer needs here, and in the same batch the first for reach.

        Gives the numbers of small boards that are to be counted.
        """
        sizes = dict.fromkeys(deals.count_shapes(Draw.of(function)), _FEW_BOARDS)
        sizes[_CROWDED] = CROWDED_BOARDS
        large = dict.fromkeys(self.large_shapes, LARGE_BOARDS)
        self.gather(function, sizes | large, deals.first_batches(self, self.reach_shapes))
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
        grids = (showing.draw("First call", board), showing.draw("Second call", board))
        evidence = Evidence(grids, reproduce=showing.pasteable(2 * deals.one_deal(name, shape)))
        message = (
            f"{size} calls of {name} on a board of {shape_words(shape)} all gave the same mines."
        )
        raise Failure(message, evidence, symptom="same", task=self, case=Deal(shape))

    def _demand_reach(self, function: StudentFunction, shape: Shape) -> None:
        try:
            deals.check_squares(self, function, shape)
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


class Placements:
    """Names the mistakes in what is stored and where it can land. `_Totals` names how many."""

    def __init__(self, experiments: Experiments[Placing]) -> None:
        self._experiments = experiments
        self._task = experiments.task

    def series(self, shape: Shape) -> list[Placed]:
        """Deals enough boards of one shape to judge by."""
        return self._task.series(self._experiments.function, shape, _BOARDS)

    def trial(self, function: StudentFunction, shape: Shape) -> Failure | None:
        """Judges a function on one shape. Mines that coincide are forgiven."""
        series = self._task.series(function, shape, _BOARDS)
        telling = series[-1]
        if telling.is_board:
            telling = fullest(series)
        failure = self._task.judge(self._experiments.name, Deal(shape), telling.outcome)
        if failure or shape[0] == shape[1] or min(shape) == 1 or self._misses_squares():
            return failure
        return self._unreached_on(function, shape)

    def _misses_squares(self) -> bool:
        """Squares that are missed on a square board are no sign of mixed-up sizes."""
        return self._unreached_on(self._experiments.function, _SQUARES[0]) is not None

    def mistakes(self, shapes: list[Shape]) -> list[Finding]:
        """Judges by the last of `shapes`, and by those others that the function gets through."""
        usable = {shape: self.series(shape) for shape in shapes if self.series(shape)[-1].is_board}
        home = shapes[-1]
        if home not in usable or len(usable) < len(shapes) - 1:
            return []
        first = usable[home][0]
        failure = self._task.failure(self._experiments.name, Deal(home), first)
        if first.strays:
            return self._stray_values(failure, first)
        if not fullest(usable[home]).total:
            copy = mistakes.work_in_a_copy(self._experiments, failure, 0)
            return list(filter(None, [copy]))
        found = _Totals(self._experiments, usable, home).mistakes()
        if len({placed.mask for placed in usable[home]}) == 1:
            return [*found, self._not_random(home)]
        return found + self._unreached(usable)

    def _stray_values(self, failure: Failure, placed: Placed) -> list[Finding]:
        cells = mistakes.cells(placed.outcome.args[0])
        strays = [cells[position] for position in placed.strays]
        if any(type(value) in (str, float) and value in ("9", 9.0, "0", 0.0) for value in strays):
            return [mistakes.wrong_type(self._experiments, failure, 0)]
        store = mistakes.first_store(self._experiments, failure.case)
        if not placed.total:
            return [Finding("wrong-mine-value", failure, place=store)]
        if 2 * MINE in strays:
            return [Finding("duplicate-mines", failure, place=store)]
        return []

    def _not_random(self, home: Shape) -> Finding:
        def varies(function: StudentFunction) -> bool:
            series = self._task.series(function, home, _BOARDS)
            totals = {placed.total for placed in series}
            return len({placed.mask for placed in series}) > 1 and min(totals) > 0

        failure = self._experiments.failure_by("same")
        finding = Finding("not-random", failure, is_smallest=True, is_mended=varies)
        return claiming(self._experiments, finding, "variety", "reach")

    def _unreached(self, usable: dict[Shape, list[Placed]]) -> list[Finding]:
        failure = self._experiments.failure_by("reach")
        if not failure or failure.case.shape[0] != failure.case.shape[1]:
            failure = self._unreached_behind_a_crash(usable)
        if not failure:
            return []
        home = list(usable)[-1]
        starved = self._starved(self._experiments.function, home)

        def reaches_more(function: StudentFunction) -> bool:
            series = self._task.series(function, home, _BOARDS)
            if not series[-1].is_board or fullest(series).total != fullest(usable[home]).total:
                return False
            return self._starved(function, home) < starved

        draws = tuple(self._experiments.source.calls(*_CHANCE))
        finding = Finding(
            "squares-never-mined", failure, is_smallest=True, suspects=draws, is_mended=reaches_more
        )
        return [claiming(self._experiments, finding, "reach")]

    def _starved(self, function: StudentFunction, shape: Shape) -> set[int]:
        """The positions that get no mine on so many boards that an even placer misses none."""
        series = self._task.series(function, shape, _AMPLE_BOARDS)
        if not series[-1].is_board:
            return set(range(boards.area(shape)))
        hits = deals.hits_by_position(series)
        return {position for position, count in enumerate(hits) if not count}

    def _unreached_behind_a_crash(self, usable: dict[Shape, list[Placed]]) -> Failure | None:
        """A crash on a tiny board ends the check before it can see which squares are missed."""
        if not any(failure.fault for failure in self._experiments.failures):
            return None
        mined = [shape for shape, series in usable.items() if fullest(series).total]
        return self._unreached_on(self._experiments.function, mined[0])

    def _unreached_on(self, function: StudentFunction, shape: Shape) -> Failure | None:
        try:
            deals.check_squares(self._task, function, shape)
        except Failure as failure:
            if failure.symptom == "reach":
                return failure
        return None


class _Totals:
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
        if varies or any(failure.case.is_stuck for failure in self._experiments.failures):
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
        most, totals = self._most[self._home], self._totals[self._home]
        lost_by_coinciding = math.comb(most, 2) / boards.area(self._home)
        return most - sum(totals) / len(totals) > 2 * lost_by_coinciding + _NOISE

    def _by_chance(self) -> Finding:
        """Its line is one that was seen to draw a random number for most of the squares."""
        least, most = min(self._totals[self._home]), self._most[self._home]
        seen = f"On boards of {shape_words(self._home)} it left from {least} to {most} mines."
        runs = Counter(map(place_of, self._experiments.events(Deal(self._home), "line")))
        for place in self._source.calls(*_CHANCE):
            if runs[place] >= boards.area(self._home):
                return Finding("count-varies", self._failure, seen, place)
        return Finding("count-varies", self._failure, seen)

    def _coinciding(self) -> Finding:
        home, totals = self._home, self._totals[self._home]
        failure = self._failure
        least, most = min(totals), max(totals)
        seen = f"On boards of {shape_words(home)} it left from {least} to {most} mines."
        if most == self._task.count(home):
            seen = "Other calls leave the right number."
        if least < most == self._task.count(home):
            shortest = self._dealt[home][totals.index(least)]
            failure = self._task.failure(self._experiments.name, Deal(home), shortest)

        def never_gives_up(function: StudentFunction) -> bool:
            if self._task.deal_with_bad_luck(function).total != most:
                return False
            series = self._task.series(function, home, _BOARDS)
            return {placed.total for placed in series} == {most}

        store = self._line_that_mines_a_mine(most)
        return Finding("duplicate-mines", failure, seen, store, is_mended=never_gives_up)

    def _line_that_mines_a_mine(self, aim: int) -> Place | None:
        """The line that stores a mine, if it ran for every mine on a deal that ends short."""
        deal = self._task.unlucky_deal._replace(shape=self._home)
        store = mistakes.first_store(self._experiments, deal)
        lines = list(map(place_of, self._experiments.events(deal, "line")))
        if store and lines.count(store) >= aim:
            return store
        return None

    def _wrong_formula(self) -> Finding:
        areas = list(map(boards.area, self._most))
        aims = list(self._most.values())
        if set(aims) == {1}:
            exit = mistakes.exit_that_cuts_short(self._experiments, self._has_the_right_aim)
            if exit:
                seen = "It placed 1 mine on every board that was tried."
                return Finding("stops-early", self._failure, seen, exit)
        finding = Finding("count-wrong", self._failure, is_mended=self._has_the_right_aim)
        if len(aims) == 1:
            return finding
        tenths = [area // 10 for area in areas]
        adds_one = self._source.first(ast.BinOp, _adds_one)
        if not adds_one and aims in (tenths, [max(1, count) for count in tenths]):
            return replace(finding, id="count-missing-plus-one")
        if _true_division(self._source) and aims == [math.ceil(1 + area / 10) for area in areas]:
            return replace(finding, id="count-float-division")
        if len(set(aims)) == 1:
            seen = f"It placed at most {aims[0]} on boards of every size that was tried."
            return replace(finding, seen=seen)
        return finding

    def _has_the_right_aim(self, function: StudentFunction) -> bool:
        for shape in self._dealt:
            series = self._task.series(function, shape, _BOARDS)
            if not series[-1].is_board or fullest(series).total != self._task.count(shape):
                return False
        return True


def _true_division(source: Source) -> Place | None:
    """Finds a `/ 10` whose result is not rounded on the same line."""
    rounded = source.calls("int", "floor", "round", "ceil")
    for place, node in source.find(ast.BinOp):
        if isinstance(node.op, ast.Div) and is_number(node.right, 10) and place not in rounded:
            return place
    return None


def _adds_one(node: ast.BinOp) -> bool:
    """As in `1 + rows * cols // 10`."""
    sides = (node.left, node.right)
    has_a_division = any("/" in ast.unparse(side) for side in sides)
    return isinstance(node.op, ast.Add) and has_a_division and any(is_number(s, 1) for s in sides)
