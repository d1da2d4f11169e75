"""A card says what the wrong inputs have in common, if that sets them apart from the right ones."""

from functools import partial

import pytest
from diagnosis_kit import examples, first_card, first_cards, grade_all, script_checks, with_function

from grader.feedback.finding import catalogue

RIGHT = """
def runs(word):
    return sum(word[at] != word[at - 1 : at] for at in range(len(word)))

def shifted(text):
    moved = {"a": "b", "b": "c", "c": "a"}
    return text.translate(str.maketrans(moved))

def turned(items, steps):
    return [items[(at + steps) % len(items)] for at in range(len(items))]

def digit_sum(number):
    return sum(map(int, f"{number:+}"[1:]))
"""
CHECKS = (
    examples("runs", ("a", 1), ("abc", 3), ("cab", 3), ("aab", 2), ("abca", 4), ("dcba", 4))
    + examples("shifted", ("a", "b"), ("abc", "bca"), ("cab", "abc"), ("b!ac", "c!ba"))
    + examples(
        "turned",
        ([1, 2, 3], 1, [2, 3, 1]), ([4, 5], 5, [5, 4]), ([7, 8, 9, 6], 0, [7, 8, 9, 6]),
    )
    + examples("digit_sum", (5, 5), (12, 3), (-31, 4), (90, 9), (-70, 7))
)  # fmt: skip
with_body = partial(with_function, RIGHT)

# No small edit mends these, and no part of the solution is just what they lack.
KINDS = {
    "kind-of-input": (
        with_body(
            "runs(word)", "seen = {}", "for x in word:", "    seen[x] = x", "return len(seen)"
        ),
        "`word` has the same character twice",
    ),
    "kind-of-input, in a text": (
        with_body("shifted(text)", "return ''.join('bca'['abc'.find(x)] for x in text)"),
        "`text` has a sign or a punctuation mark",
    ),
    "kind-of-input, by two values": (
        with_body("turned(items, steps)", "return items[steps:] + items[:steps]"),
        "`steps` is more than the length of `items`",
    ),
    "text-is-no-number": (
        with_body("digit_sum(number)", "return sum([int(x) for x in repr(number)])"),
        "`number` is a negative number",
    ),
}
SCATTERED = {
    "always wrong": with_body("runs(word)", "return len([word] * 977) // 313 + 977"),
    "wrong now and then": with_body("turned(items, steps)", "return [*{*items}]"),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    programs = {name: program for name, (program, _) in KINDS.items()} | SCATTERED
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, programs))


@pytest.mark.parametrize("name", KINDS)
def test_the_kind_is_told_and_no_line_is_marked(cards, name):
    mistake, line = cards[name]
    assert mistake.title == catalogue()[name.partition(",")[0]].title, mistake.message
    assert f"it goes wrong only where {KINDS[name][1]}" in mistake.message and line is None


@pytest.mark.parametrize("name", SCATTERED)
def test_no_kind_is_told_if_the_wrong_inputs_share_none(cards, name):
    assert "only where" not in cards[name][0].message


def test_a_tie_among_typed_numbers_is_told(tmp_path):
    right = "print(sorted(map(int, input().split()))[1])\n"
    cases = [("1 2 3", "2"), ("9 4 6", "6"), ("5 8 1", "5"), ("7 7 2", "7"), ("3 9 3", "3")]
    wrong = (
        "numbers = {*map(int, input().split())}\nprint(sum(numbers) - min(numbers) - max(numbers))"
    )
    mistake, _ = first_card(tmp_path, right, script_checks(*cases), wrong)
    assert "only where the input has the same value twice" in mistake.message


def test_the_same_answer_to_two_questions_is_no_tie(tmp_path):
    right = "answers = [input(), input(), input()]\nprint(answers.count('yes'))\n"
    cases = [("yes|no|maybe", "1"), ("no|maybe|yes", "1"), ("yes|yes|no", "2")]
    wrong = "print(len({input(), input(), input()} & {'yes'}))\n"
    mistake, _ = first_card(tmp_path, right, script_checks(*cases), wrong)
    assert "the same value twice" not in mistake.message


def test_two_numbers_that_have_nothing_to_do_with_each_other_are_not_compared(tmp_path):
    right = "def pay(hours, rate):\n    return hours * rate + max(hours - 40, 0) * rate // 2\n"
    cases = (10, 20, 200), (45, 10, 475), (30, 35, 1050), (50, 20, 1100), (20, 30, 600), (5, 15, 75)
    wrong = "def pay(hours, rate):\n    if hours > 40:\n        return hours * rate * 3 // 2\n"
    wrong += "    return hours * rate\n"
    mistake, _ = first_card(tmp_path, right, examples("pay", *cases), wrong)
    assert "more than `rate`" not in mistake.message
