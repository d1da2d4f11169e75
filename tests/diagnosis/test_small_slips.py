"""Slips that one edit mends, each with its name and its line."""

import pytest
from diagnosis_kit import (
    examples,
    first_card,
    first_cards,
    grade_all,
    script_checks,
    varied,
)

from grader.feedback.finding import catalogue

RIGHT = """
def may_ride(age, height, is_escorted):
    return height > 120 and (age > 11 or is_escorted)

def tiles(hand):
    return sum(hand.values())

def winner(scores):
    return max(scores, key=scores.get)

def without(items, at):
    items.pop(at)
    return items

def halves(word):
    return [word[: -(-len(word) // 2)], word[-(-len(word) // 2) :]]

def mean(items):
    return round(sum(items) / len(items))

def is_greeting(line):
    return line.startswith("hi")

def pairs(total):
    found = 0
    for one in range(1, 7):
        for other in range(1, 7):
            found += one + other == total
    return found
"""
CHECKS = (
    examples(
        "may_ride",
        (12, 130, False, True), (9, 130, True, True), (9, 110, True, False),
        (9, 130, False, False), (15, 100, False, False),
    )
    + examples("tiles", ({"a": 1}, 1), ({"a": 2, "b": 3}, 5), ({}, 0), ({"z": 4}, 4), ({"q": 7}, 7))
    + examples(
        "winner",
        ({"a": 1}, "a"), ({"a": 3, "b": 2}, "a"), ({"c": 1, "d": 5}, "d"), ({"x": 9, "z": 0}, "x"),
        ({"k": 2, "b": 8}, "b"),
    )
    + examples("without", ([1, 2], 0, [2]), ([5, 6, 5, 7], 2, [5, 6, 7]), ([4, 4, 9], 2, [4, 4]))
    + examples("halves", ("ab", ["a", "b"]), ("abc", ["ab", "c"]), ("mines", ["min", "es"]))
    + examples("mean", ([4], 4), ([1, 2, 2], 2), ([1, 1, 2], 1), ([9, 9, 8, 9], 9))
    + examples("is_greeting", ("hi", True), ("hi you", True), ("oh hi", False), ("no", False))
    + examples("pairs", (2, 1), (4, 3), (7, 6), (9, 4), (12, 1))
)  # fmt: skip
# Each has the right code, what stands in its place, and a part of the line to look at.
SLIPS = {
    "and-before-or": ("(age > 11 or is_escorted)", "age > 11 or is_escorted", "height >"),
    "keys-for-values, counted": ("sum(hand.values())", "len(hand)", "len(hand)"),
    "keys-for-values, ranked": ("scores, key=scores.get", "scores", "max(scores)"),
    "first-of-equal-items": ("items.pop(at)", "items.remove(items[at])", "remove"),
    "wrong-rounding, twice": (
        "-(-len(word) // 2)], word[-(-len(word) // 2)",
        "len(word) // 2], word[len(word) // 2",
        "return [word",
    ),
    "wrong-rounding": ("round(sum(items) / len(items))", "sum(items) // len(items)", "sum(items)"),
    "wrong-comparison": ('line.startswith("hi")', 'line == "hi"', "line =="),
    "off-by-one, twice": (
        "7):\n        for other in range(1, 7",
        "6):\n        for other in range(1, 6",
        "in range(1, 6)",
    ),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    programs = {name: varied(RIGHT, old, new) for name, (old, new, _) in SLIPS.items()}
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, programs))


@pytest.mark.parametrize("name", SLIPS)
def test_it_is_named_and_located(cards, name):
    mistake, line = cards[name]
    assert mistake.title == catalogue()[name.partition(",")[0]].title, mistake.message
    assert SLIPS[name][2] in line


def test_the_format_of_a_sought_number_is_told_though_the_question_has_numbers_too(tmp_path):
    right = "bill = int(input('Bill, from 1 to 99? '))\nprint(f'Each pays {bill / 2:.2f}')\n"
    checks = script_checks(("5", "2.50"), ("8", "4.00"), demand="answer in printed")
    mistake, _ = first_card(tmp_path, right, checks, varied(right, ":.2f", ""))
    assert mistake.id == "number-format"


def test_a_print_is_not_blamed_for_the_order_of_the_one_list_that_it_shows(tmp_path):
    right = "numbers = sorted(input().split(), key=int)\nprint(' '.join(numbers))\n"
    checks = script_checks(("9 10", "9 10"), ("25 3 100", "3 25 100"), ("2 1", "1 2"))
    assert first_card(tmp_path, right, checks, varied(right, ", key=int", ""))[1] is None
