"""The right answers, worked out in ways that are of no use to paste into an assignment.

This file travels in handouts. So clues come from multiplying two long numbers, and a spread from
sets of complex numbers.
"""

import string
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import product, starmap
from operator import add

from grader.minesweeper import boards
from grader.minesweeper.boards import CACHED_BOARDS, MINE, Board, Shape, Square
from grader.sandbox.replies import PackedGrid

# The eight steps to a neighbor. The real part goes down, and the imaginary part to the right.
RING = frozenset({1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j})
_ONE_FOR_A_MINE = bytes(value == MINE for value in range(256))
_AS_DIGITS = bytes.maketrans(bytes(range(10)), string.digits.encode())
_STATS_TEMPLATE = " tiles = %d, ".join(string.digits) + " tiles = %d\n"


def mine_count(shape: Shape) -> int:
    """Gives the number of mines that a board of this shape gets."""
    return len(range(0, boards.area(shape) + 1, 10))


def mine_mask(grid: PackedGrid) -> bytes:
    """Gives one byte for each square: 1 for a mine and 0 for anything else."""
    return grid.cells.translate(_ONE_FOR_A_MINE)


def packed_counts(grid: PackedGrid) -> PackedGrid:
    """Counts the mines that touch each square, mine squares too.

    The mask is read as one number in base 256, with a spare digit after each row. Shifting that
    number moves every mine by one step, and the sum of the eight shifts has the counts as digits.
    """
    mask, width = mine_mask(grid), grid.width
    stride = width + 1
    spaced = b"\0".join(mask[start : start + width] for start in range(0, len(mask), width))
    margin = stride + 1  # the longest step, added to each so that no shift is negative
    shifts = sum(256 ** (margin + int(step.real) * stride + int(step.imag)) for step in RING)
    total = int.from_bytes(spaced, "little") * shifts
    digits = bytearray(total.to_bytes(len(spaced) + 2 * margin, "little")[margin:-margin])
    del digits[width::stride]
    return PackedGrid(width, bytes(digits))


def packed_clues(grid: PackedGrid) -> PackedGrid:
    """Gives the finished board that has the same mines as this one."""
    nines = mine_mask(grid).replace(b"\1", bytes([MINE]))
    return PackedGrid(grid.width, bytes(map(max, nines, packed_counts(grid).cells)))


@lru_cache(maxsize=CACHED_BOARDS)
def counts(board: Board) -> Board:
    """Gives how many mines touch each square, mine squares too."""
    return boards.frozen(packed_counts(boards.packed(board)).as_lists())


@lru_cache(maxsize=CACHED_BOARDS)
def clued(board: Board) -> Board:
    """Gives the board with a clue on each safe square."""
    return boards.frozen(packed_clues(boards.packed(board)).as_lists())


@lru_cache(maxsize=CACHED_BOARDS)
def tallies(board: Board) -> tuple[int, ...]:
    """Gives how often each value occurs."""
    return tuple(map(boards.packed(board).cells.count, range(MINE + 1)))


@lru_cache(maxsize=CACHED_BOARDS)
def board_text(board: Board) -> str:
    """Gives the board as it is printed."""
    return b"\n".join(map(bytes, board)).translate(_AS_DIGITS).decode() + "\n"


@lru_cache(maxsize=CACHED_BOARDS)
def stats_text(board: Board) -> str:
    """Gives the board's statistics as they are printed, on one line."""
    return _STATS_TEMPLATE % tallies(board)


def spread(
    start: Square, shape: Shape, sources: Collection[Square], blocked: Collection[Square]
) -> set[Square]:
    """Gives the smallest set that holds `start`, and all that is a step from any of its `sources`.

    Blocked squares are never in it, unless it starts on one.
    """
    free = _points(boards.squares(shape)) - _points(blocked)
    source_points = _points(sources)
    reached: set[complex] = set()
    fresh = _points([start])
    while fresh:
        reached |= fresh
        beside = set(starmap(add, product(fresh & source_points, RING)))
        fresh = (beside & free) - reached
    return {(int(point.real), int(point.imag)) for point in reached}


def _points(squares: Iterable[Square]) -> set[complex]:
    return {complex(*square) for square in squares}
