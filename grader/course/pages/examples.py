"""Chooses the example of a mistake that is best to show to a class.

A student is shown the smallest input that fails, which is often a single square. A lecture needs a
board with room for corners, edges and neighbors, so the failed checks' own boards compete too.
"""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from grader.result import Evidence, Grid, Mistake, Result

_SHORTEST_GOOD_SIDE = 2
_FEWEST_GOOD_SQUARES = 6  # 2×3 is the smallest board that has both a corner and an edge
_LONGEST_GOOD_SIDE = 7  # larger boards are drawn with smaller squares, which a room cannot read


class _Picture(IntEnum):
    """What an example has to show, best first."""

    GOOD_BOARD = 0
    SMALL_BOARD = 1
    LARGE_BOARD = 2
    NO_BOARD = 3
    SINGLE_SQUARE = 4


class Rank(NamedTuple):
    """How well an example teaches. The lowest is the best."""

    picture: int
    size: int


class Example(NamedTuple):
    """One failure that a mistake caused."""

    rank: Rank
    message: str
    evidence: Evidence


def best_example(result: Result, mistake: Mistake) -> Example:
    """Returns the mistake's own failure, unless a check that it fails has a better board."""
    best = _example(mistake.message, mistake.evidence)
    if not mistake.evidence.grids:
        return best
    for check in result.checks:
        if check.id in mistake.checks and check.evidence.grids:
            other = _example(check.message, check.evidence)
            if other.rank.picture < best.rank.picture:
                best = other
    return best


def for_the_class(evidence: Evidence) -> Evidence:
    """Returns the evidence without single squares, and with captions that do not say "your"."""
    grids = []
    for grid in evidence.grids:
        if _squares(grid) > 1:
            grids.append(replace(grid, title=_third_person(grid.title)))
    return replace(evidence, grids=tuple(grids))


def _third_person(caption: str) -> str:
    """Rewords a caption that speaks to the student, such as "Yours" or "Your mines"."""
    if caption.startswith("Yours"):
        return caption.replace("Yours", "The student's", 1)
    return caption.replace("Your ", "The student's ").replace(" your ", " the student's ")


def _example(message: str, evidence: Evidence) -> Example:
    if not evidence.grids:
        return Example(Rank(_Picture.NO_BOARD, len(message)), message, evidence)
    grid = max(evidence.grids, key=_squares)
    return Example(Rank(_picture(grid), _squares(grid)), message, evidence)


def _picture(grid: Grid) -> _Picture:
    squares = _squares(grid)
    if squares <= 1:
        return _Picture.SINGLE_SQUARE
    sides = (len(grid.rows), max(map(len, grid.rows)))
    if max(sides) > _LONGEST_GOOD_SIDE:
        return _Picture.LARGE_BOARD
    if min(sides) < _SHORTEST_GOOD_SIDE or squares < _FEWEST_GOOD_SQUARES:
        return _Picture.SMALL_BOARD
    return _Picture.GOOD_BOARD


def _squares(grid: Grid) -> int:
    return sum(map(len, grid.rows))
