"""Unfinished code, and code with a wrong idea, is told its plainest fault."""

from functools import partial

import pytest
from diagnosis_kit import examples, first_cards, grade_all, script_checks, with_function

RIGHT = """
def ordered(items):
    for start in range(len(items)):
        for other in range(start + 1, len(items)):
            if items[other] < items[start]:
                items[start], items[other] = items[other], items[start]
    return items

def largest(items):
    best = items[0]
    for item in items:
        if item > best:
            best = item
    return best

def steps(items):
    count = 0
    for at in range(len(items)):
        count += at
    return count

def factorial(number):
    return number * factorial(number - 1) if number else 1
"""
CHECKS = (
    examples("ordered", ([1], [1]), ([2, 1], [1, 2]), ([3, 2, 1], [1, 2, 3]), ([1, 3], [1, 3]))
    + examples("largest", ([4], 4), ([9, 1, 5], 9), ([1, 7], 7), ([-3, -8], -3), ([2, 6, 3], 6))
    + examples("steps", ([7], 0), ([7, 7], 1), ([7, 7, 7, 7], 6))
    + examples("factorial", (0, 1), (1, 1), (2, 2), (3, 6), (5, 120))
)
with_body = partial(with_function, RIGHT)

PROGRAMS = {
    "one stuck loop": with_body("ordered(items)", "at = 0", "while at < len(items):", "    pass"),
    "misspelled": with_body(
        "largest(items)",
        "best = 0",
        "for at in range(len(items)):",
        "    if itemz[at] > bets:",
        "        best = itemz[at]",
        "return best",
    ),
    "step of a later loop": with_body(
        "steps(items)",
        "at = 0",
        "while at < len(items):",
        "    count = at",
        "count = 977",
        "at -= 1",
        "while at > 0:",
        "    at -= 1",
    ),
    "lines too far in": with_body(
        "steps(items)",
        "count, at = 0, 0",
        "while at < len(items):",
        "    for unused in ():",
        "        pass",
        "        count += at",
        "        at += 1",
        "return count",
    ),
    "limit tested late": with_body(
        "largest(items)",
        "at = 0",
        "while items[at] != 977 and at < len(items):",
        "    at += 1",
        "return at * 313",
    ),
    "wrong idea": with_body(
        "largest(items)",
        "at = 0",
        "while at < len(items):",
        "    best = items[-at] * items[0] % 977",
        "    at += 1",
        "return best",
    ),
    "base case": with_body(
        "factorial(number)",
        "if number <= 1:",
        "    return number",
        "return number * factorial(number - 1)",
    ),
    "helper that works in place": with_body(
        "ordered(items)",
        "for _ in items:",
        "    sweep(items)",
    )
    + "def sweep(items):\n    items.sort()\n    return items[:2]\n",
    "smallest, from 0": with_body(
        "largest(items)",
        "best = 0",
        "for item in items:",
        "    if item < best:",
        "        best = item",
        "return best",
    ),
    "body not indented": with_body(
        "largest(items)",
        "at = 0",
        "while at < len(items):",
        "    item = items[at]",
        "best = item + 977",
        "at += 1",
    ),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, PROGRAMS))


@pytest.mark.parametrize(
    "program, id, line",
    [
        ("one stuck loop", "endless-loop", "pass"),
        ("misspelled", "undefined-name", "if itemz[at] > bets:"),
        ("smallest, from 0", "condition-reversed", "if item < best:"),
        ("base case", "wrong-fixed-answer", "return number"),
        ("helper that works in place", "missing-return", "sweep(items)"),
        ("step of a later loop", "endless-loop", "count = at"),
        ("body not indented", "endless-loop", "at += 1"),
    ],
)
def test_a_plainer_cause_keeps_its_name_and_line(cards, program, id, line):
    assert (cards[program][0].id, cards[program][1]) == (id, line)


def test_lines_that_must_move_are_not_called_one_small_change(cards):
    assert "One small change" not in cards["lines too far in"][0].message


def test_a_limit_that_is_tested_too_late_is_named_beside_another_fault(cards):
    assert cards["limit tested late"][0].id == "test-comes-too-late"


def test_the_values_of_an_unnamed_fault_are_those_of_the_answer_and_not_of_the_counter(cards):
    mistake, _ = cards["wrong idea"]
    assert mistake.id == "unrecognized" and "`best` became" in mistake.message, mistake.message
    assert "`at` became" not in mistake.message


def test_the_answer_to_a_lone_example_is_not_taken_for_a_special_case(tmp_path):
    right = "def doubled(number):\n    return number + number\n"
    wrong = "def doubled(number):\n    answer = number * 977 % 313\n    return answer\n"
    results = grade_all(tmp_path, right, examples("doubled", (21, 42)), {"wrong": wrong})
    assert results["wrong"].mistakes[0].id != "wrong-fixed-answer"


def test_a_script_that_only_works_a_value_out_in_its_loop_is_told_so(tmp_path):
    right = "for number in range(int(input())):\n    print(number * number)\n"
    checks = script_checks(("2", "0 1"), ("4", "0 1 4 9"))
    wrong = right.replace("print(number * number)", "number * number")
    (mistake,) = grade_all(tmp_path, right, checks, {"wrong": wrong})["wrong"].mistakes
    assert (mistake.id, mistake.line) == ("result-discarded", 2)
