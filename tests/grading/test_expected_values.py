"""The expected values, against the worked example and a plain second implementation."""

from itertools import pairwise, product
from math import comb, log

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import GOOD

from grader.minesweeper import boards, expected, placing
from grader.minesweeper.placing import COUNT_SHAPES

MINED = boards.parse("00009000 99000000 00000000 00000900 09000000")
CLUED = boards.parse("22119100 99111100 22101110 11101910 19101110")
STATS = (
    "0 tiles = 10, 1 tiles = 21, 2 tiles = 4, 3 tiles = 0, 4 tiles = 0, 5 tiles = 0, "
    "6 tiles = 0, 7 tiles = 0, 8 tiles = 0, 9 tiles = 5\n"
)
SOLUTION = {}
exec(GOOD, SOLUTION)

any_board = st.integers(1, 6).flatmap(
    lambda cols: st.lists(st.tuples(*[st.sampled_from([0, 9])] * cols), min_size=1, max_size=6).map(
        tuple
    )
)


def test_the_worked_example(capsys):
    board = boards.as_lists(MINED)
    SOLUTION["calculate_clues"](board)
    SOLUTION["show_stats"](board)
    assert board == boards.as_lists(CLUED) == boards.as_lists(expected.clued(MINED))
    assert capsys.readouterr().out == STATS == expected.stats_text(CLUED)
    assert expected.mine_count((5, 8)) == 5


@given(any_board)
def test_the_solution_and_the_expected_clues_agree(board):
    solved = boards.as_lists(board)
    SOLUTION["calculate_clues"](solved)
    assert solved == boards.as_lists(expected.clued(board))


@given(st.integers(1, 60), st.integers(1, 60))
def test_the_mine_count_is_the_handouts_formula(rows, cols):
    assert expected.mine_count((rows, cols)) == 1 + rows * cols // 10


@given(any_board)
def test_shrinking_always_makes_progress(board):
    assert all(
        boards.size_of(smaller) < boards.size_of(board) for smaller in boards.smaller_boards(board)
    )


def at_least(successes, trials, chance):
    return sum(
        comb(trials, n) * chance**n * (1 - chance) ** (trials - n)
        for n in range(successes, trials + 1)
    )


def chance_of_losing(shape, lost, unevenness):
    """The chance that this many draws, or more, land on an earlier one."""
    by_distinct = {0: 1.0}
    for _ in range(expected.mine_count(shape)):
        following = dict.fromkeys(range(len(by_distinct) + 1), 0.0)
        for distinct, chance in by_distinct.items():
            taken = unevenness * distinct / (shape[0] * shape[1])
            following[distinct] += chance * taken
            following[distinct + 1] += chance * (1 - taken)
        by_distinct = following
    return sum(
        chance
        for distinct, chance in by_distinct.items()
        if expected.mine_count(shape) - distinct >= lost
    )


@pytest.mark.parametrize(("unevenness", "bound"), [(1, 1e-18), (1.7, 1e-10)])
def test_the_count_check_all_but_never_fails_mines_that_merely_coincide(unevenness, bound):
    shapes = product(range(1, 12), range(1, 13))  # all that any seed can add
    never_full = sum(
        chance_of_losing(shape, 1, unevenness) ** placing.TRIES_FOR_FULL_COUNT
        for shape in {*COUNT_SHAPES, *shapes}
    )
    too_short = always_as_short = 0
    for shape in placing.LARGE_SHAPES:
        losing = [chance_of_losing(shape, lost, unevenness) for lost in range(1, 38)]
        too_short += placing.TRIES_FOR_SAME_TOTAL * losing[placing.MOST_LOST_ON_LARGE]
        for at_least_so_many, more in pairwise(losing):
            always_as_short += (at_least_so_many - more) ** placing.TRIES_FOR_SAME_TOTAL
    too_often = sum(
        at_least(
            rarity.limit, rarity.boards, chance_of_losing(rarity.shape, rarity.short, unevenness)
        )
        for rarity in placing.RARITIES
    )
    assert never_full + too_short + always_as_short + too_often < bound


def test_the_variety_and_reach_checks_all_but_never_fail_a_placer_within_the_rule():
    assert 0.91 ** (placing.TRIES_FOR_VARIETY - 1) < 1e-10
    looks = log(2 * placing.MOST_EXPECTED_HITS / 0.1) / log(placing.GROWTH)
    squares = sum(map(boards.area, placing.REACH_SHAPES))
    edges = 4 * len(placing.LARGE_SHAPES)
    assert (squares + edges) * looks * placing.UNLIKELY < 1e-9


def test_chernoffs_bound_is_a_bound():
    assert all(
        1 - at_least(hits + 1, 400, 0.05) <= placing.chance_of_so_few(hits, 20)
        for hits in range(20)
    )


def test_coinciding_mines_all_but_never_earn_the_bonus():
    chance = (1 - chance_of_losing(COUNT_SHAPES[-1], 1, 1)) ** placing.CROWDED_BOARDS
    for shape in placing.LARGE_SHAPES:
        chance *= (1 - chance_of_losing(shape, 1, 1)) ** placing.LARGE_BOARDS
    assert chance < 1e-18
