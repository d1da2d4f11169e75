"""Mistakes in counting neighbors: the boards to try, and how the explanations are put together.

`sizes` examines which shapes of board work. `written` examines the counts on boards of one shape.
"""

import random
from dataclasses import replace
from itertools import product

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments
from grader.feedback.finding import UNRECOGNIZED, Finding
from grader.minesweeper import boards
from grader.minesweeper.boards import Board, Shape, Square
from grader.minesweeper.counting import Counting
from grader.minesweeper.mistakes.sizes import Sizes
from grader.minesweeper.mistakes.written import Written
from grader.minesweeper.mistakes.written_sizes import built_in_limit, one_size_only

# A size that is written into the code causes these too, so they are not told beside it.
_ALSO_FROM_A_WRONG_SIZE = (UNRECOGNIZED, "stops-early", "border-case-wrong")
_USUAL_SHAPE = (5, 5)  # the smallest with an inner square whose neighbors are all inner too
_CORNER_REACH = 3  # a corner, an edge and an inner square, which on 5 by 5 is every square
_DENSITY = 0.3


def explain(experiments: Experiments[Counting]) -> list[Finding]:
    """Names the mistakes of a function that counts neighbors."""
    task = experiments.task

    def trial(function: StudentFunction, shape: Shape) -> Failure | None:
        scattered, *lattices = _crowded_boards(shape)
        return task.first_failure(function, [scattered]) or task.first_failure(function, lattices)

    sizes = Sizes(experiments, trial)
    fixed_size = one_size_only(sizes)
    if fixed_size:
        hardcoded, working_shape = fixed_size
        others = _count_mistakes(experiments, working_shape)
        return [hardcoded, *(found for found in others if found.id not in _ALSO_FROM_A_WRONG_SIZE)]
    about_counts = _count_mistakes(experiments, _USUAL_SHAPE)
    about_sizes = sizes.mistakes() or built_in_limit(sizes)
    mixes_sizes = about_sizes and about_sizes[0].id == "rows-cols-mixed"
    if about_counts and mixes_sizes and _is_mirrored(experiments):  # then one swap explains both
        seen = "On square boards it does not crash, but its counts can be wrong there too."
        return [replace(about_sizes[0], seen=seen, checks=None)]
    return about_counts + about_sizes


def _count_mistakes(experiments: Experiments[Counting], shape: Shape) -> list[Finding]:
    task = experiments.task
    cases = _sparse_boards(shape) + _crowded_boards(shape)
    answers = list(map(task.read, cases, task.outcomes(experiments.function, cases)))
    if any(answer.got is None for answer in answers):
        return []
    return Written(experiments, task, answers).mistakes()


def _is_mirrored(experiments: Experiments[Counting]) -> bool:
    """Swapped indexes are right on just those boards that are their own mirror image."""
    cases = _sparse_boards(_USUAL_SHAPE) + _crowded_boards(_USUAL_SHAPE)
    symmetric = [case for case in cases if boards.as_lists(case) == boards.transposed(case)]
    return not experiments.failure_on(symmetric)


def _sparse_boards(shape: Shape) -> list[Board]:
    """An empty board, lone mines, and then patterns of mines that keep off the border."""
    squares = boards.squares(shape)
    layouts: list[list[Square]] = [[]]
    for row, col in squares:
        from_corner = max(min(row, shape[0] - 1 - row), min(col, shape[1] - 1 - col))
        if from_corner < _CORNER_REACH:
            layouts.append([(row, col)])
    inside = [square for square in squares if not boards.sides(square, shape)]
    layouts += [inside[::2], inside[1::2], inside[::3]]
    return [boards.with_mines(shape, mines) for mines in layouts]


def _crowded_boards(shape: Shape) -> list[Board]:
    """A random board, and four lattices in which each square is once safe amid mines."""
    crowded = [boards.scattered(shape, _DENSITY, random.Random(0))]
    for safe in product((0, 1), repeat=2):
        mines = [(row, col) for row, col in boards.squares(shape) if (row % 2, col % 2) != safe]
        crowded.append(boards.with_mines(shape, mines))
    return crowded
