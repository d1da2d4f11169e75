"""Wrong values are shown at the place that differs."""

from collections import Counter

import pytest
from grader.checks.pytest_internals import without_approx

from grader.checks.calls import Call, MadeCall, Mismatch
from grader.checks.digests import digest
from grader.checks.mismatches import wrong_answer
from grader.sandbox.replies import Outcome

LONG = list(range(100))
TABLE = dict.fromkeys(LONG, 0)


def failure_for(actual, expected, *args):
    made = MadeCall(Call("f", args), Outcome(list(args), actual))
    mismatch = Mismatch(made, "returned", actual, without_approx(expected))
    return wrong_answer(mismatch, [made], "returned")


@pytest.mark.parametrize(
    "actual, expected, ending",
    [
        ([*LONG[:70], 0, *LONG[71:]], LONG, "Its item [70] is 0, but 70 was expected."),
        (LONG[:99], LONG, "It has 99 items, but should have 100. The first that is missing is 99."),
        ([*LONG, "x"], LONG, "The first that is extra is 'x'."),
        (tuple(LONG), LONG, "It is a tuple of 100 items, but a list of 100 items was expected."),
        (TABLE | {77: [1]}, TABLE | {77: [2]}, "Its item [77][0] is 1, but 2 was expected."),
        (TABLE, TABLE | {"a": 0}, "It lacks the key 'a'."),
        (Counter(TABLE), TABLE | {7: 1}, "Its item [7] is 0, but 1 was expected."),
        (frozenset(LONG), {*LONG, 500}, "It lacks 500."),
        (set(LONG), {*LONG, 500}, "It lacks 500."),
        (2, pytest.approx(1.5), "f() returned 2, but 1.5 was expected."),
        ([2], [pytest.approx(1.5)], "f() returned [2], but [1.5] was expected."),
        ([0.1 + 0.2] * 40 + [2], pytest.approx([0.3] * 41), "[40] is 2, but 0.3 was expected."),
    ],
)
def test_the_sentence_ends_at_the_difference(actual, expected, ending):
    assert failure_for(actual, expected).message.endswith(ending)


def test_a_long_text_is_shown_on_its_line():
    failure = failure_for("line\n" * 50 + "lime\n", "line\n" * 51)
    assert "first differs on line 51" in failure.message
    assert failure.evidence.actual_text.endswith("lime\n")


def test_nested_lists_are_drawn_with_the_wrong_squares_marked():
    given, expected, yours = failure_for(
        [[9, 2], [3, 5, 6]], [[9, 2], [3, 4]], [[0]]
    ).evidence.grids
    assert (given.rows, expected.wrong) == ((("0",),), ())
    assert (yours.wrong, yours.mine) == (((1, 1), (1, 2)), None)


def test_digests_ignore_order_only_where_python_does():
    assert digest({"a": {1, 9}, "b": 0.1 + 0.2}) == digest({"b": 0.3, "a": {9, 1}})
    assert len({digest(value) for value in ([1, 2], [2, 1], (1, 2), ["1", 2], [[1], 2])}) == 5
