"""Each mechanical mutant of correct code loses points if it behaves differently, and only then."""

import contextlib
import copy
import io
import random
import sys
from itertools import product
from unittest.mock import Mock

import pytest
from grading_kit import ASSIGNMENTS, correct, graded, mutants
from kit import lost_checks

from grader.minesweeper.checks import CluesInPlace

SHAPES = [(1, 1), (1, 3), (3, 1), (2, 2), (2, 5), (3, 3), (4, 3), (5, 8), (9, 11)]
MOST_STEPS = 30_000
VISIBLE_STRIDE = 10  # programs that fail a visible check are diagnosed too, which takes longer


def call(function, *arguments):
    """The arguments afterwards, and the lines printed. A hang raises."""
    arguments, steps = copy.deepcopy(arguments), iter(range(MOST_STEPS))

    def count_a_step(*_):
        next(steps)
        return count_a_step

    with contextlib.redirect_stdout(io.StringIO()) as out:
        previous = sys.gettrace()
        sys.settrace(count_a_step)
        try:
            function(*arguments)
        finally:
            sys.settrace(previous)
    return arguments, out.getvalue().split("\n")


def grid(rows, cols, chance, values, weights=None):
    return [chance.choices(values, weights, k=cols) for _ in range(rows)]


def library_behavior(module, chance):
    for (rows, cols), mines in product(SHAPES[:-1], (3, 8)):
        mined = grid(rows, cols, chance, [0, 9], [10 - mines, mines])
        digits = grid(rows, cols, chance, range(10))
        yield repr(call(module["calculate_clues"], mined)[0])
        yield call(module["show_mines"], digits)
        yield call(module["show_stats"], digits)
    for rows, cols in SHAPES:
        empty = grid(rows, cols, chance, [0])
        placed = [repr(call(module["place_mines"], empty)[0]) for _ in range(50)]
        yield {"".join(sorted(board)) for board in placed}
        if rows * cols < 5:
            yield len(set(placed))


def neighbors_behavior(module, chance):
    for (rows, cols), _ in product(SHAPES[:-1], range(4)):
        mines = grid(cols, rows, chance, [False, True])
        yield repr(call(module["count_neighbors"], mines, grid(cols, rows, chance, [77]))[0])
        counts = grid(cols, rows, chance, [0, 1], [4, 1])
        marked = grid(cols, rows, chance, [False, True], [6, 1])
        col, row = chance.randrange(cols), chance.randrange(rows)
        marked[col][row] = False
        covered = grid(cols, rows, chance, [False])
        yield call(module["uncover"], counts, marked, covered, col, row)[0]


def buttons_behavior(module, chance):
    squares = list(product(range(10), range(10)))
    ever_mined = set()
    for _ in range(120):
        [board], _ = call(module["form_load"], grid(10, 10, chance, [0]))
        mines = {(row, col) for row, col in squares if board[row][col] == 9}
        ever_mined |= mines
        yield len(mines)
        for row, col in set(squares) - mines:
            touching = [1 for r, c in mines if abs(r - row) < 2 and abs(c - col) < 2]
            assert repr(board[row][col]) == repr(len(touching))
    yield ever_mined
    board = grid(10, 10, chance, range(10))
    for row, col in squares:
        window = Mock()
        module["grid_click"](board, row, col, window)
        yield window.mock_calls


BEHAVIORS = {
    "library": library_behavior,
    "neighbors": neighbors_behavior,
    "buttons": buttons_behavior,
}


def behavior(name, source):
    """All that the handout specifies, observed without the grader."""
    module = {}
    random.seed(5)
    try:
        exec(source, module)
        return list(BEHAVIORS[name](module, random.Random(5)))
    except Exception:
        return None


@pytest.mark.parametrize("hidden", [".*", ""], ids=["hidden", "visible"])
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_mutant_loses_points_exactly_when_it_behaves_differently(name, hidden):
    sources = mutants(correct(name))
    assert len(sources) > 50
    if not hidden:
        sources = sources[::VISIBLE_STRIDE]
    results = graded(dict(enumerate(sources)), name, hidden=hidden)
    right = behavior(name, correct(name))
    assert right
    misjudged = []
    for source, result in zip(sources, results.values(), strict=True):
        is_right = behavior(name, source) == right
        if result.status != "graded" or is_right == bool(lost_checks(result)):
            misjudged.append(source)
    assert misjudged == []


def limited(name, function, too_large):
    """Correct code, in which one function gives up on a large board."""
    return f"""{correct(name)}
unlimited = {function}
def {function}(grid, *others):
    if not ({too_large}):
        unlimited(grid, *others)
"""


LIMITS = ["len(grid) > 12", "len(grid) > 99", "len(grid[0]) > 99", "len(grid) * len(grid[0]) > 144"]
FUNCTIONS = {
    "library": ["show_mines", "place_mines", "calculate_clues", "show_stats"],
    "neighbors": ["count_neighbors", "uncover"],
}


@pytest.mark.parametrize(("seed", "hidden"), [(1, ""), (7, ".*")])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_built_in_limit_costs_points(name, seed, hidden):
    source = correct(name)
    sources = {}
    for function, limit in product(FUNCTIONS[name], LIMITS):
        sources[f"{function}: {limit}"] = limited(name, function, limit)
    for number, line in enumerate(source.split("\n")):
        for size in ("board", "board[0]", "grid", "grid[0]", "mines", "mines[0]"):
            if f"len({size})" in line:
                capped = line.replace(f"len({size})", f"min(len({size}), 99)")
                sources[f"line {number}: {size}"] = source.replace(line, capped, 1)
    if name == "library":
        formula = "= 1 + rows * cols // 10"
        sources["99 mines"] = source.replace(formula, "= min(99, 1 + rows * cols // 10)")
        sources["99 to count"] = limited(name, "calculate_clues", "str(grid).count('9') > 99")
        sources["a tally in a byte"] = source.replace("= {count}", "= {count % 256}")
    if not hidden:
        sources = dict(list(sources.items())[1::VISIBLE_STRIDE])
    results = graded(sources, name, hidden=hidden, seed=seed)
    assert [limit for limit, result in results.items() if not lost_checks(result)] == []


def test_a_wrong_answer_to_any_one_clue_or_square_costs_points():
    source = correct("buttons")
    sources = {}
    for clue in range(9):
        slip = f"board[row][col] + (board[row][col] == {clue}))"
        sources[clue] = source.replace("col, board[row][col])", f"col, {slip}")
    squares = random.Random(7).sample(list(product(range(10), range(10))), 8)
    for square in (*product((0, 9), (0, 9)), *squares):
        test = f"if board[row][col] == MINE and (row, col) != {square}:"
        sources["mine", square] = source.replace("if board[row][col] == MINE:", test)
        slip = f"board[row][col] + ((row, col) == {square}))"
        sources["safe", square] = source.replace("col, board[row][col])", f"col, {slip}")
    results = graded(sources, "buttons", hidden=".*", seed=7)
    assert [slip for slip, result in results.items() if not lost_checks(result)] == []


@pytest.mark.parametrize("seed", [1, 7])
def test_every_pattern_of_neighbors_is_tried_at_every_kind_of_square(seed):
    seen = set()
    for board in CluesInPlace().cases(seed):
        rows, cols = len(board), len(board[0])
        padded = [[None] * (cols + 2), *([None, *row, None] for row in board), [None] * (cols + 2)]
        for row, col in product(range(rows), range(cols)):
            if min(rows, cols) > 1 and board[row][col] == 0:
                seen.add(str([line[col : col + 3] for line in padded[row : row + 3]]))
    assert len(seen) == 2**8 + 4 * 2**5 + 4 * 2**3
