"""Programs in which a plausible name or line is not the true one."""

from functools import partial

import pytest
from diagnosis_kit import examples, first_cards, grade_all, script_checks, with_function

RIGHT = """
def reverse(items):
    return items[::-1]

def least(items):
    return min(items)

def power(m, n):
    return m**n

def evens_up_to(last):
    return sum(range(0, last + 1, 2))

def is_level(items):
    return len(set(items)) < 2

def even_total(items):
    total = 0
    for item in items:
        if item % 2 == 0:
            total += item
    return total
"""
CHECKS = (
    examples("reverse", ([1], [1]), ([1, 2], [2, 1]), ([3, 1, 2], [2, 1, 3]), ([], []))
    + examples("least", ([5], 5), ([3, 2, 1], 1), ([4, 9], 4), ([-3, 8], -3), ([7, 6, 9], 6))
    + examples("power", (2, 0, 1), (2, 1, 2), (2, 3, 8), (3, 2, 9), (5, 3, 125))
    + examples("evens_up_to", (1, 0), (3, 2), (4, 6), (7, 12), (10, 30))
    + examples("is_level", ([1, 1], True), ([1, 2], False), ([4, 4, 5], False), ([7], True))
    + examples("even_total", ([2], 2), ([1], 0), ([4, 5, 6], 10), ([3, 8], 8))
)
with_body = partial(with_function, RIGHT)

# Each has the id and the line that its first card must give.
PROGRAMS = {
    "named like a method": (
        with_body("reverse(items)", "return items.reverse()"),
        ("kept-none", "return items.reverse()"),
    ),
    "compared, and so never set": (
        with_body("reverse(items)", "turned == items[::-1]", "return turned"),
        ("compare-instead-of-assign", "turned == items[::-1]"),
    ),
    "a start that is converted": (
        with_body(
            "least(items)",
            "low = 0",
            "for item in items:",
            "    if item < int(low):",
            "        low = item",
            "return low",
        ),
        ("unbeaten-start", "low = 0"),
    ),
    "a start for the item that is skipped": (
        with_body(
            "least(items)",
            "low = 0",
            "for item in items[1:]:",
            "    if item < low:",
            "        low = item",
            "return low",
        ),
        ("unbeaten-start", "low = 0"),
    ),
    "letters the other way round": (
        with_body("power(n, m)", "if m == 0:", "    return 1", "return n + power(n, m - 1)"),
        ("wrong-operator", "return n + power(n, m - 1)"),
    ),
    "a right base test": (
        with_body("power(m, n)", "if n == 0:", "    return m", "return power(m**n, n - 1)"),
        ("unrecognized", None),
    ),
    "a range from 1": (
        with_body(
            "evens_up_to(last)",
            "return sum(each for each in range(1, last + 1, 2) if each % 2 == 0)",
        ),
        ("off-by-one", "return sum(each for each in range(1, last + 1, 2) if each % 2 == 0)"),
    ),
    "a step that is skipped": (
        with_body(
            "is_level(items)",
            "at = 0",
            "while at < len(items):",
            "    if items[at] != items[0]:",
            "        at += 1",
            "return 977",
        ),
        ("endless-loop", "at += 1"),
    ),
    "a flag, and no step": (
        with_body(
            "is_level(items)",
            "at, level = 0, True",
            "while at < len(items) and level:",
            "    if items[at] != items[0]:",
            "        level = False",
            "return level",
        ),
        ("endless-loop", "level = False"),
    ),
    "a right count, and no step": (
        with_body(
            "is_level(items)",
            "at = count = 0",
            "while at < len(items):",
            "    count += 1",
            "return count == 977",
        ),
        ("endless-loop", None),
    ),
    "a step of the outer loop": (
        with_body(
            "is_level(items)",
            "at = 0",
            "while at < len(items):",
            "    while at < len(items):",
            "        last = items[at]",
            "    at += 1",
            "return 977",
        ),
        ("endless-loop", "last = items[at]"),
    ),
    "slow lines that take turns": (
        with_body(
            "power(m, n)",
            "if n < 3 or m == m**n:",
            "    return m**n",
            "return power(7 * m**n + 977, n)",  # a power of 2 is so quick that memory may end first
        ),
        ("endless-loop", None),
    ),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    programs = {name: program for name, (program, _) in PROGRAMS.items()}
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, programs))


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_true_cause_or_none_is_told(cards, name):
    mistake, line = cards[name]
    assert (mistake.id, line) == PROGRAMS[name][1], mistake.message


def test_a_marked_step_says_why_it_does_not_end_its_loop(cards):
    assert "would, but these rounds skip it." in cards["a step that is skipped"][0].message


SCRIPT = """
price = int(input())
if price > 9:
    print(price - 1)
else:
    doubled = price * 2
    print(doubled)
"""
SCRIPT_CHECKS = script_checks(("1", "2"), ("4", "8"), ("10", "9"), ("25", "24"), ("40", "39"))


def test_a_right_number_in_a_wrong_form_is_not_laid_on_its_formula(tmp_path):
    wrong = SCRIPT.replace("print(doubled)", "print((round, doubled))")
    _, line = first_cards(grade_all(tmp_path, SCRIPT, SCRIPT_CHECKS, {"a": wrong}))["a"]
    assert line != "doubled = price * 2"


def test_a_number_that_only_lacks_rounding_is_not_laid_on_its_formula(tmp_path):
    right = "third = int(input()) / 3\nprint(round(third, 2))\n"
    wrong = right.replace("round(third, 2)", "'It is ' + str(third) + 'kg'")
    checks = script_checks(("1", "0.33"), ("2", "0.67"), ("7", "2.33"))
    mistake, _ = first_cards(grade_all(tmp_path, right, checks, {"a": wrong}))["a"]
    assert mistake.id != "wrong-calculation", mistake.message


def test_a_call_of_a_helper_is_not_taken_for_the_inner_call_of_a_recursion(tmp_path):
    right = "def size(text):\n    return len(text) + 1\n"
    wrong = """
def length(text):
    return text.__len__().real

def size(text):
    if text is None:
        return size("")
    return length(text)
"""
    checks = examples("size", ("", 1), ("a", 2), ("ab", 3), ("word", 5), ("seven", 6))
    mistake, line = first_cards(grade_all(tmp_path, right, checks, {"a": wrong}))["a"]
    assert (mistake.id, line) == ("off-by-one", "return length(text)"), mistake.message
