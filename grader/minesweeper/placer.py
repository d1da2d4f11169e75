"""Deals boards with a function that places mines, and says what is wrong with a single one."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.minesweeper import boards, drawing, expected, snippets
from grader.minesweeper.boards import MINE, Shape
from grader.minesweeper.deals import Deal, Placed, fullest, hits_by_position, read_placed
from grader.minesweeper.task import GameTask
from grader.minesweeper.words import cell_text, plural, shape_words, square_words
from grader.result import Evidence
from grader.sandbox.replies import Outcome

# Their areas lie on both sides of several multiples of ten, where wrong formulas show.
COUNT_SHAPES = [
    (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3), (2, 5), (10, 1), (4, 3), (3, 5),
    (4, 4), (1, 19), (4, 5), (5, 5), (2, 14), (6, 5), (5, 8), (7, 7), (9, 11), (10, 10), (11, 12),
]  # fmt: skip

_TRIES_PER_CASE = 48  # a fault that shows on one board in ten is then seen 99 times in 100
_FIRST_LOOK = 4  # boards, on which most wrong code shows itself
_AMPLE_HITS = 8  # a square that expects this many mines gets none about once in 3,000
_DRAWN_SHAPES = 2
_DRAWN_SIDES = (6, 11)  # large enough for several mines, and no larger than the last fixed shape
_ATTEMPTS_IN_A_SNIPPET = 20

# Code that mentions one of these may not take its chance from `random.seed`.
_OWN_CHANCE = re.compile(r"\b(seed|Random|SystemRandom|secrets|urandom|uuid|numpy|time|datetime)\b")


@cache
def count_shapes(seed: int) -> list[Shape]:
    """Gives the fixed shapes, and some that a table of known answers cannot hold."""
    least, most = _DRAWN_SIDES
    sides = range(least, most + 1)
    others = [shape for shape in product(sides, sides) if shape not in COUNT_SHAPES]
    drawn = random.Random(f"shapes {seed}").sample(others, _DRAWN_SHAPES)
    return sorted(COUNT_SHAPES + drawn, key=boards.area)


class Placer(GameTask[Deal]):
    """`f(board)`: all zeros in, and some of the squares mined."""

    forgiven: tuple[str, ...] = ("duplicate-mines",)
    allowed_values = bytes([0, MINE])
    quick_samples: Sequence[tuple[Shape, int]] = [  # how many boards of each shape judge an edit
        ((2, 3), 48),
        ((3, 2), 48),
        ((1, 1), 2),
        ((5, 8), 8),
        ((9, 11), 16),
    ]

    def __init__(self) -> None:
        self._dealt: WeakKeyDictionary[StudentFunction, dict[Shape, list[Placed]]]
        self._dealt = WeakKeyDictionary()

    def count(self, shape: Shape) -> int:
        """Gives the number of mines that a board should get."""
        return expected.mine_count(shape)

    def arguments(self, case: Deal) -> list[Any]:
        """Gives an empty board."""
        return [boards.blank(case.shape)]

    def cases(self, seed: int) -> list[Deal]:
        """Gives the shapes on which the number of mines is checked."""
        return list(map(Deal, count_shapes(seed)))

    def simpler(self, case: Deal) -> Iterator[Deal]:
        """Gives the shapes that have fewer squares, and then single deals that can be repeated."""
        if case.seed is None:
            for shape in COUNT_SHAPES:
                if boards.area(shape) < boards.area(case.shape):
                    yield Deal(shape)
            yield from seeded_deals(case.shape)

    def judge(self, name: str, case: Deal, outcome: Outcome) -> Failure | None:
        """Holds one board to the exact number of mines."""
        placed = self.read(case.shape, outcome)
        if not placed.is_board or placed.strays or placed.total != self.count(case.shape):
            return self.failure(name, case, placed)
        return None

    def attempt(self, function: StudentFunction, case: Deal, **options: Any) -> Outcome:
        """Deals one board."""
        return super().attempt(function, case, seed=case.seed, **options)

    def first_failure(self, function: StudentFunction, cases: Sequence[Deal]) -> Failure | None:
        """Tries a case that has no seed many times, since a fault may show only by chance."""
        for case in cases:
            failure = None
            if case.seed is None:
                failure = super().first_failure(function, [case] * _FIRST_LOOK)
                failure = failure or super().first_failure(function, [case] * _TRIES_PER_CASE)
            elif follows_the_seed(function):
                failure = self.judge(function.name, case, self.attempt(function, case))
            if failure:
                return failure
        return None

    def lines_to_try(self, name: str, case: Deal) -> list[str]:
        """Writes the lines that deal this very board or, for want of a seed, many like it."""
        lines = one_deal(name, case.shape)
        if case.seed is not None:
            return ["import random", f"random.seed({case.seed})", *lines]
        return [f"for attempt in range({_ATTEMPTS_IN_A_SNIPPET}):", *snippets.indented(lines)]

    def is_right(self, function: StudentFunction, earlier: Failure) -> bool:
        """A quicker and rougher form of the checks. Mines that coincide are forgiven."""
        for shape, size in ((earlier.case.shape, _FIRST_LOOK), *self.quick_samples):
            series = self.series(function, shape, size)
            if any(not placed.is_board or placed.strays for placed in series):
                return False
            if fullest(series).total != self.count(shape):
                return False
            is_ample = size * self.count(shape) >= _AMPLE_HITS * boards.area(shape)
            if is_ample and 0 in hits_by_position(series):
                return False
        return True

    def read(self, shape: Shape, outcome: Outcome) -> Placed:
        """Takes the board out of a call's outcome."""
        return read_placed(shape, outcome, self.allowed_values)

    def dealt(self, function: StudentFunction, shape: Shape) -> list[Placed]:
        """Gives the boards of this shape that the function has dealt so far. Checks share them."""
        return self._dealt.setdefault(function, {}).setdefault(shape, [])

    def gather(self, function: StudentFunction, *aims: Mapping[Shape, int]) -> None:
        """Deals, in one batch, until each shape has that many boards or a call has failed.

        One aim is met before the next is begun.
        """
        calls, salt = [], []
        planned: dict[Shape, int] = {}
        places: list[tuple[Shape, list[Placed]]] = []  # where each call's board belongs
        for aim in aims:
            for shape, size in aim.items():
                kept = self.dealt(function, shape)
                has_failed = kept and not kept[-1].is_board
                so_far = planned.get(shape, len(kept))
                if so_far < size and not has_failed:
                    calls.append(([boards.blank(shape)], size - so_far))
                    places += [(shape, kept)] * (size - so_far)
                    salt.append((shape, so_far))
                    planned[shape] = size
        if calls:
            outcomes = self.call(function, calls, salt=salt)
            for (shape, kept), outcome in zip(places, outcomes, strict=False):
                kept.append(self.read(shape, outcome))

    def series(self, function: StudentFunction, shape: Shape, size: int) -> list[Placed]:
        """Gives at least `size` boards, unless the last of them is a call that failed."""
        kept = self.dealt(function, shape)
        if len(kept) < size:
            if size > _TRIES_PER_CASE:  # hundreds are dealt only once the first few were boards
                self.gather(function, {shape: _FIRST_LOOK})
            self.gather(function, {shape: size})
        return list(kept)

    def sample(self, function: StudentFunction, shape: Shape, size: int) -> list[Placed]:
        """Gives exactly `size` boards, and fails the check if a call gave none."""
        found = self.series(function, shape, size)[:size]
        for placed in found:
            if not placed.is_board:
                raise self.failure(function.name, Deal(shape), placed)
        return found

    def failure(self, name: str, case: Deal, placed: Placed, more: str = "") -> Failure:
        """Says what is wrong with one board. `more` is told after a wrong number of mines."""
        shape, fault = case.shape, placed.outcome.fault
        strays = [divmod(position, shape[1]) for position in placed.strays]
        if placed.is_board:
            grid = drawing.draw("Yours", placed.outcome.args[0], strays)
        else:
            grid = drawing.draw("Given", boards.blank(shape))
        symptom, what = self._objection(shape, placed)
        message = f"On an empty board of {shape_words(shape)}, {name} {what}."
        if symptom in ("few", "many"):
            message += more
        evidence = Evidence((grid,), reproduce=self.snippet(name, [case]))
        return Failure(message, evidence, symptom=symptom, task=self, case=case, fault=fault)

    def _objection(self, shape: Shape, placed: Placed) -> tuple[str, str]:
        """The symptom of a wrong board, and words that follow the function's name."""
        if placed.outcome.fault:
            return "shape", placed.outcome.fault.summary
        if not placed.is_board:
            return "shape", "left something that is not a board of that size"
        if placed.strays:
            row, col = divmod(placed.strays[0], shape[1])
            value = cell_text(placed.outcome.args[0][row][col])
            where = square_words((row, col), shape)
            return "stray", f"put {value} in {where}. A mine is the int {MINE}"
        what = f"left {plural(placed.total, 'mine')}, but there should be {self.count(shape)}"
        if placed.total < self.count(shape):
            return "few", what
        return "many", what


def seeded_deals(shape: Shape) -> list[Deal]:
    """Gives enough repeatable deals that a fault which shows by chance is among them."""
    return [Deal(shape, seed) for seed in range(_TRIES_PER_CASE)]


def follows_the_seed(function: StudentFunction) -> bool:
    """Says whether `random.seed` would settle this code's boards on the student's computer too."""
    modules = function.code.program.modules.values()
    return not any(_OWN_CHANCE.search(module.text) for module in modules)


def one_deal(name: str, shape: Shape) -> list[str]:
    """Writes the lines that deal a board and print it."""
    board = f"board = {snippets.blank_grid(shape)}"
    return [board, f"{name}(board)", *snippets.print_rows("board"), "print()"]
