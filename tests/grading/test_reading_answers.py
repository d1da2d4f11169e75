"""Whatever a student leaves or prints, judging it costs no more than in proportion to its size."""

import sys
import tracemalloc

import pytest
from grading_kit import copied_spec, correct
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import grade_source

from grader.minesweeper import checks
from grader.sandbox.replies import Outcome

TASKS = [
    checks.ShowBoard(),
    checks.ShowStats(),
    checks.Placing(),
    checks.CluesInPlace(),
    checks.CountsByColumn(),
    checks.Uncovering(),
    checks.Dealing((10, 10), mines=10),
    checks.Clicking(setup="form_load"),
]
SMALL, LARGE = 300, 3000  # repeats of the junk
PIECES = ["0", "9", " ", "\n", "\r", ",", "-", ".", "a", "[", "\x1b[", ";", "0 tiles = 1", ", "]

items = st.sampled_from([[], [[]], 9, "9", None, (1, 2), 10**1000])
containers = st.sampled_from([list, tuple, str])
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


def answer_with(task, case, junk, printed):
    """The junk stands in a square of every grid, and in every call on the window."""
    arguments = task.arguments(case)
    for position, argument in enumerate(arguments):
        if isinstance(argument, list):
            argument[0][0] = junk
        elif not isinstance(argument, int):
            arguments[position] = [["set_text", *case.clicks[-1], junk], ["show_message", junk]]
    return Outcome(arguments, printed=printed)


def cost_of_judging(task, case, outcome):
    """The calls that it makes, which unlike seconds are repeatable, and the most bytes it holds."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    tracemalloc.start()
    sys.setprofile(count)
    try:
        failure = task.judge("f", case, outcome)
    finally:
        sys.setprofile(None)
        _, memory = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert failure is None or len(failure.message) < 10_000
    return calls, memory


@pytest.mark.parametrize("task", TASKS, ids=lambda task: type(task).__name__)
@settings(max_examples=12, deadline=None, derandomize=True)
@given(items, containers, texts)
def test_ten_times_the_reply_costs_little_over_ten_times_as_much(task, item, container, text):
    case = task.cases(1)[-1]
    costs = []
    for repeats in (SMALL, SMALL, LARGE):  # the first run fills the caches
        outcome = answer_with(task, case, container([item] * repeats), text * repeats)
        costs.append(cost_of_judging(task, case, outcome))
    (calls, memory), (more_calls, more_memory) = costs[1:]
    assert more_calls <= 15 * calls
    assert more_memory <= 15 * memory


def test_junk_in_a_square_ends_the_dealing_after_a_few_boards(tmp_path):
    junk = """
deal = form_load
def form_load(board):
    deal(board)
    board[0][0] = [[] for _ in range(30_000)]
"""
    spec = copied_spec("buttons", tmp_path / "buttons", hidden=".*")
    tracemalloc.start()
    result = grade_source(correct("buttons") + junk, spec)
    _, memory = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (result.status, result.score) == ("graded", 3)
    assert memory < 40_000_000  # one such board takes 2 MB, and the checks deal 200
