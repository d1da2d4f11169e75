"""Deals boards with a function that places mines, and judges one board, or where mines can land.

docs/grading.md works out, from the numbers here, the chance of a false failure.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, product
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.minesweeper import boards, expected, showing
from grader.minesweeper.boards import LONGEST_SIDE, MINE, Shape, Square
from grader.minesweeper.showing import cell_text, plural, shape_words, square_words
from grader.minesweeper.task import Draw, GameTask, Shared
from grader.result import Evidence
from grader.sandbox.replies import Outcome, PackedGrid

# Their areas lie on both sides of several multiples of ten, where wrong formulas show.
COUNT_SHAPES = [
    (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3), (2, 5), (10, 1), (4, 3), (3, 5),
    (4, 4), (1, 19), (4, 5), (5, 5), (2, 14), (6, 5), (5, 8), (7, 7), (9, 11), (10, 10), (11, 12),
]  # fmt: skip
_DRAWN_SHAPES = 2
_DRAWN_SIDES = (6, 11)  # large enough for several mines, and no larger than the last fixed shape

_TRIES_PER_CASE = 48  # a fault that shows on one board in ten is then seen 99 times in 100
_FIRST_LOOK = 4  # boards, on which most wrong code shows itself
_AMPLE_HITS = 8  # a square that expects this many mines gets none about once in 3,000
_ATTEMPTS_IN_A_SNIPPET = 20
_STUCK_DRAWS = 36  # 18 tries at one square; a safety limit of 50 or 100 tries is never reached
_COLLECTIONS = (list, tuple, dict, set, frozenset)

LEAST_SHARE = 0.1  # of a fair chance, which the handout demands for every square
UNLIKELY = 1e-14  # so few hits that a placer within the rule has at most this chance of them
MOST_EXPECTED_HITS = 64  # by when a square that is still in doubt gets the benefit of it
SLOW_GROWTH = 1.3  # of the number of boards, while an even placer is about to pass
_FAST_GROWTH = 2
_EVEN_PLACERS_PASS_BY = 1.5  # hits that are demanded of each square
_FIRST_MARGIN = 0.8  # an even placer hits every square in the first batch about 2 times in 3
_SPARE_BOARDS = 16  # dealing these takes about as long as asking a worker for more
_MOST_EMPTY_BOARDS = 64
_CLEARLY_STARVED = 0.25  # of the least share; squares under that are marked in the chart

# Code that mentions one of these may not take its chance from `random.seed`.
_OWN_CHANCE = r"\b(seed|Random|SystemRandom|secrets|urandom|uuid|numpy|time|datetime)\b"


class Deal(NamedTuple):
    """One call on an empty board. With a seed, `random.seed(seed)` comes just before it."""

    shape: Shape
    seed: int | None = None
    is_stuck: bool = False  # chance gives the same square again and again, at first


class Placed(NamedTuple):
    """One call's board. Positions count the squares in reading order."""

    outcome: Outcome
    mask: bytes = b""  # 1 for each mine; empty if the call failed or the board lost its shape
    total: int = 0  # of mines
    strays: tuple[int, ...] = ()  # positions that hold neither a mine nor a value for a safe square

    @property
    def is_board(self) -> bool:
        """Whether the call ended well, and left a board of the right shape."""
        return bool(self.mask)


def read_placed(shape: Shape, outcome: Outcome, allowed: bytes) -> Placed:
    """Finds the mines, and the squares that hold none of the `allowed` values."""
    if outcome.fault:
        return Placed(outcome)
    grid = packed_board(shape, outcome)
    if grid and not grid.cells.translate(None, allowed):  # by far the commonest, and the quickest
        mask = expected.mine_mask(grid)
        return Placed(outcome, mask, mask.count(1))
    if not boards.has_shape(outcome.args[0], shape):
        return Placed(outcome)
    mines, strays = bytearray(boards.area(shape)), []
    values = set(allowed)
    for position, value in enumerate(chain(*outcome.args[0])):
        if type(value) in _COLLECTIONS and len(value) > LONGEST_SIDE:
            return Placed(outcome)  # that is no square, and more such boards are not worth reading
        if type(value) is not int or value not in values:
            strays.append(position)
        elif value == MINE:
            mines[position] = 1
    return Placed(outcome, bytes(mines), mines.count(1), tuple(strays))


def packed_board(shape: Shape, outcome: Outcome) -> PackedGrid | None:
    """Gives the board afterwards, if it has kept its shape and holds only small ints."""
    grid = outcome.packed_args[0]
    if type(grid) is not PackedGrid:
        return None
    if grid.width != shape[1] or len(grid.cells) != boards.area(shape):
        return None
    return grid


def fullest(series: list[Placed]) -> Placed:
    """Gives the first of the boards that have the most mines."""
    totals = [placed.total for placed in series]
    return series[totals.index(max(totals))]


def hits_by_position(series: list[Placed]) -> list[int]:
    """Counts how often each square got a mine."""
    masks = b"".join(placed.mask for placed in series)
    area = len(series[0].mask)
    return [masks[position::area].count(1) for position in range(area)]


@cache
def count_shapes(draw: Draw) -> list[Shape]:
    """Gives the shapes on which mines are counted. A table of known answers cannot hold all."""
    chance = draw.chance("shapes")
    most_rows, most_cols = COUNT_SHAPES[-1]
    if draw.is_hidden:  # two for each number of rows, and two for each number of columns
        shapes = [(1, 1)]
        for _ in range(2):
            shapes += [(rows, chance.randint(1, most_cols)) for rows in range(1, most_rows + 1)]
            shapes += [(chance.randint(1, most_rows), cols) for cols in range(1, most_cols + 1)]
        return sorted(dict.fromkeys(shapes), key=boards.area)
    least, most = _DRAWN_SIDES
    sides = range(least, most + 1)
    others = [shape for shape in product(sides, sides) if shape not in COUNT_SHAPES]
    return sorted(COUNT_SHAPES + chance.sample(others, _DRAWN_SHAPES), key=boards.area)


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
        self._dealt: Shared[dict[Shape, list[Placed]]] = Shared(dict)

    def count(self, shape: Shape) -> int:
        """Gives the number of mines that a board should get."""
        return expected.mine_count(shape)

    def arguments(self, case: Deal) -> list[Any]:
        """Gives an empty board."""
        return [boards.blank(case.shape)]

    def cases(self, seed: int) -> list[Deal]:
        """Gives the shapes on which the number of mines is checked."""
        return list(map(Deal, count_shapes(Draw(seed))))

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
        if case.is_stuck:
            options["stuck_draws"] = _STUCK_DRAWS
        return super().attempt(function, case, seed=case.seed, **options)

    def first_failure(self, function: StudentFunction, cases: Sequence[Deal]) -> Failure | None:
        """Tries a case that has no seed many times, since a fault may show only by chance."""
        for case in cases:
            failure = None
            if case.seed is None:
                failure = super().first_failure(function, [case] * _FIRST_LOOK)
                failure = failure or super().first_failure(function, [case] * _TRIES_PER_CASE)
            elif case.is_stuck or follows_the_seed(function):
                failure = self.judge(function.name, case, self.attempt(function, case))
            if failure:
                return failure
        return None

    def lines_to_try(self, name: str, case: Deal) -> list[str]:
        """Writes the lines that deal this very board or, for want of a seed, many like it."""
        lines = one_deal(name, case.shape)
        if case.seed is None:
            return [f"for attempt in range({_ATTEMPTS_IN_A_SNIPPET}):", *showing.indented(lines)]
        chance = ["import random", f"random.seed({case.seed})"]
        if case.is_stuck:
            chance += [
                f"# This makes the next {_STUCK_DRAWS} random numbers as low as they can be.",
                f"table = (0,) * {_STUCK_DRAWS} + random.getstate()[1][{_STUCK_DRAWS}:-1]",
                "random.setstate((3, table + (0,), None))",
            ]
        return chance + lines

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
        return self._dealt.of(function).setdefault(shape, [])

    def gather(self, function: StudentFunction, *aims: Mapping[Shape, int]) -> None:
        """Deals, in one batch, until each shape in turn has that many boards or a call has failed.

        One aim is met before the next is begun.
        """
        calls, salt = [], []
        planned: dict[Shape, int] = {}
        places: list[tuple[Shape, list[Placed]]] = []  # where each call's board belongs
        for shape, size in chain(*(aim.items() for aim in aims)):
            kept = self.dealt(function, shape)
            if kept and not kept[-1].is_board:
                break
            so_far = planned.get(shape, len(kept))
            if so_far < size:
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
            grid = showing.draw("Yours", placed.outcome.args[0], strays)
        else:
            grid = showing.draw("Given", boards.blank(shape))
        symptom, what = self._objection(shape, placed)
        message = f"On an empty board of {shape_words(shape)}, {name} {what}."
        if symptom in ("few", "many"):
            message += more
        if case.is_stuck:
            message += " Chance had given the same square many times in a row, as it may."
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
    return not any(re.search(_OWN_CHANCE, module.text) for module in modules)


def one_deal(name: str, shape: Shape) -> list[str]:
    """Writes the lines that deal a board and print it."""
    board = f"board = {showing.blank_grid(shape)}"
    return [board, f"{name}(board)", *showing.print_rows("board"), "print()"]


# The statistical test that every square can get a mine


def _first_batch(task: Placer, shape: Shape) -> int:
    """Gives the number of boards in which an even placer is likely to mine every square."""
    area = boards.area(shape)
    return math.ceil((math.log(area) + _FIRST_MARGIN) * area / task.count(shape))


def first_batches(task: Placer, shapes: Sequence[Shape]) -> dict[Shape, int]:
    """Gives the first batch of each shape."""
    return {shape: _first_batch(task, shape) for shape in shapes}


def deal_ahead(task: Placer, function: StudentFunction, shapes: Sequence[Shape]) -> None:
    """Deals what `check_squares` is likely to need. A batch for all is quicker than one each."""
    firsts = first_batches(task, shapes)
    task.gather(function, firsts)
    unlucky = {}
    for shape, size in firsts.items():
        dealt = task.dealt(function, shape)
        if dealt and dealt[-1].is_board and 0 in hits_by_position(dealt):
            unlucky[shape] = max(math.ceil(size * SLOW_GROWTH), size + _SPARE_BOARDS)
    task.gather(function, unlucky)


def check_squares(task: Placer, function: StudentFunction, shape: Shape) -> None:
    """Deals boards until every square has had its least share, or one has provably had less."""
    area = boards.area(shape)
    fair = task.count(shape) / area
    size = _first_batch(task, shape)
    while True:
        found = task.sample(function, shape, size)
        hits = hits_by_position(found)
        if any(hits):  # too few mines cost the count, and not the reach too
            fair = min(fair, fullest(found).total / area)
        elif size > _MOST_EMPTY_BOARDS:
            raise task.failure(function.name, Deal(shape), found[0])
        least = LEAST_SHARE * fair * size
        if min(hits) < least and chance_of_so_few(min(hits), least) < UNLIKELY:
            limit = max(min(hits), least * _CLEARLY_STARVED)
            starved = [divmod(place, shape[1]) for place in range(area) if hits[place] <= limit]
            raise _unreached(task, function.name, shape, found, starved)
        if min(hits) > least or least >= MOST_EXPECTED_HITS:
            return
        size = math.ceil(size * _growth(min(hits), least))


def check_edges(task: Placer, function: StudentFunction, shape: Shape, size: int) -> None:
    """Deals `size` large boards or more, until each edge has had a mine or one provably cannot.

    This shows a built-in limit, with a small part of the boards that every square would take.
    """
    while True:
        found = task.sample(function, shape, size)
        missed = _unmined_edge(found, shape)
        mines = fullest(found).total
        if not missed or mines < task.count(shape) / 2:  # far too few mines cost the count
            return
        least = LEAST_SHARE * size * mines * len(missed) / boards.area(shape)
        if chance_of_so_few(0, least) < UNLIKELY:
            raise _unreached(task, function.name, shape, found, missed)
        size = math.ceil(size * _growth(0, least))


def chance_of_so_few(hits: int, mean: float) -> float:
    """Gives Chernoff's bound on a binomial count being at most `hits`, which is below its mean."""
    if hits == 0:
        return math.exp(-mean)
    return math.exp(hits - mean + hits * math.log(mean / hits))


def _growth(fewest_hits: int, least: float) -> float:
    growth: float = _FAST_GROWTH
    if least < _EVEN_PLACERS_PASS_BY:
        growth = SLOW_GROWTH
    if fewest_hits == 0:  # no more boards than it takes to be sure
        enough = 0.1 - math.log(UNLIKELY)
        growth = min(growth, enough / least)
    return growth


def _unmined_edge(found: list[Placed], shape: Shape) -> list[Square]:
    """The squares of an edge that has no mine on any of these boards."""
    rows, cols = shape
    edges = [slice(0, cols), slice(-cols, None), slice(0, None, cols), slice(cols - 1, None, cols)]
    for edge in edges:
        if not any(1 in placed.mask[edge] for placed in found):
            return [divmod(position, cols) for position in range(rows * cols)[edge]]
    return []


def _unreached(
    task: Placer, name: str, shape: Shape, found: list[Placed], starved: list[Square]
) -> Failure:
    hits = dict(zip(boards.squares(shape), hits_by_position(found), strict=True))
    chart = showing.draw_tally(f"Mines on each square in {len(found)} calls", shape, hits, starved)
    what = "never got a mine"
    if hits[starved[0]]:
        what = f"got a mine only {plural(hits[starved[0]], 'time')}"
    where = square_words(starved[0], shape)
    message = f"In {len(found)} calls on a board of {shape_words(shape)}, {where} {what}."
    evidence = Evidence((chart,), reproduce=_tally_snippet(name, shape, len(found)))
    return Failure(message, evidence, symptom="reach", task=task, case=Deal(shape))


def _tally_snippet(name: str, shape: Shape, calls: int) -> str:
    return showing.pasteable(
        [
            f"hits = {showing.blank_grid(shape)}",
            f"for attempt in range({calls}):",
            f"    board = {showing.blank_grid(shape)}",
            f"    {name}(board)",
            f"    for row in range({shape[0]}):",
            f"        for col in range({shape[1]}):",
            f"            if board[row][col] == {MINE}:",
            "                hits[row][col] += 1",
            *showing.print_rows("hits"),
        ]
    )
