"""The statistical test that every square can get a mine.

docs/grading.md works out, from the numbers here, its chance of a false failure.
"""

import math
from collections.abc import Sequence

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.minesweeper import boards, drawing, snippets
from grader.minesweeper.boards import MINE, Shape, Square
from grader.minesweeper.deals import Deal, Placed, fullest, hits_by_position
from grader.minesweeper.placer import Placer
from grader.minesweeper.words import plural, shape_words, square_words
from grader.result import Evidence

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


def first_batch(task: Placer, shape: Shape) -> int:
    """Gives the number of boards in which an even placer is likely to mine every square."""
    area = boards.area(shape)
    return math.ceil((math.log(area) + _FIRST_MARGIN) * area / task.count(shape))


def first_batches(task: Placer, shapes: Sequence[Shape]) -> dict[Shape, int]:
    """Gives the first batch of each shape."""
    return {shape: first_batch(task, shape) for shape in shapes}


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
    size = first_batch(task, shape)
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
    chart = drawing.draw_tally(f"Mines on each square in {len(found)} calls", shape, hits, starved)
    what = "never got a mine"
    if hits[starved[0]]:
        what = f"got a mine only {plural(hits[starved[0]], 'time')}"
    where = square_words(starved[0], shape)
    message = f"In {len(found)} calls on a board of {shape_words(shape)}, {where} {what}."
    evidence = Evidence((chart,), reproduce=_tally_snippet(name, shape, len(found)))
    return Failure(message, evidence, symptom="reach", task=task, case=Deal(shape))


def _tally_snippet(name: str, shape: Shape, calls: int) -> str:
    return snippets.pasteable(
        [
            f"hits = {snippets.blank_grid(shape)}",
            f"for attempt in range({calls}):",
            f"    board = {snippets.blank_grid(shape)}",
            f"    {name}(board)",
            f"    for row in range({shape[0]}):",
            f"        for col in range({shape[1]}):",
            f"            if board[row][col] == {MINE}:",
            "                hits[row][col] += 1",
            *snippets.print_rows("hits"),
        ]
    )
