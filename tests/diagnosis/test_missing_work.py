"""Work that the code lacks is named where the solution shows the need for it, and only there."""

from functools import partial

import pytest
from diagnosis_kit import examples, grade_all, line_shown, with_function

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

def last_even(items):
    found = None
    for item in items:
        if item % 2 == 0:
            found = item
    return found

def steps(items):
    count = 0
    for at in range(len(items)):
        count += at
    return count

def alternate(items):
    return items[::2]

def factorial(number):
    return number * factorial(number - 1) if number else 1
"""
CHECKS = (
    examples("ordered", ([1], [1]), ([2, 1], [1, 2]), ([3, 2, 1], [1, 2, 3]), ([1, 3], [1, 3]))
    + examples("largest", ([4], 4), ([9, 1, 5], 9), ([1, 7], 7), ([-3, -8], -3), ([2, 6, 3], 6))
    + examples("last_even", ([2, 4], 4), ([6, 1], 6), ([1, 8, 3], 8))
    + examples("steps", ([7], 0), ([7, 7], 1), ([7, 7, 7, 7], 6))
    + examples("alternate", ([1], [1]), ([1, 2, 3], [1, 3]), ([5, 6, 7, 8, 9], [5, 7, 9]))
    + examples("factorial", (0, 1), (1, 1), (2, 2), (3, 6), (5, 120))
)
with_body = partial(with_function, RIGHT)

PROGRAMS = {
    "one sweep": with_body(
        "ordered(items)",
        "at = 0",
        "while at < len(items):",
        "    if items[at] > items[at + 1]:",
        "        items[at] = items[at + 1]",
        "    at += 1",
    ),
    "one loop that goes back": with_body(
        "ordered(items)",
        "at = 1",
        "while at < len(items):",
        "    if at and items[at] > items[at - 1]:",
        "        items[at], items[at - 1] = items[at - 1], items[at]",
        "        at -= 1",
        "    else:",
        "        at += 1",
    ),
    "one loop and a built-in": with_body(
        "ordered(items)",
        "done = [977]",
        "while items:",
        "    done.append(max(items))",
        "    items.remove(max(items))",
    ),
    "one stuck loop": with_body("ordered(items)", "at = 0", "while at < len(items):", "    pass"),
    "neighbors": with_body(
        "largest(items)",
        "for at in range(len(items)):",
        "    if items[at + 1] > items[at]:",
        "        best = items[at + 1]",
        "return best",
    ),
    "best position kept too": with_body(
        "largest(items)",
        "best, answer = 977, 313",
        "for item in items:",
        "    if item > best:",
        "        best = item",
        "        answer = item + 977",
        "return answer",
    ),
    "misspelled": with_body(
        "largest(items)",
        "best = 0",
        "for at in range(len(items)):",
        "    if itemz[at] > bets:",
        "        best = itemz[at]",
        "return best",
    ),
    "positions": with_body(
        "largest(items)",
        "best = 0",
        "for at in range(len(items)):",
        "    if at > best:",
        "        best = at",
        "return best",
    ),
    "the last is wanted": with_body(
        "last_even(items)",
        "for item in items:",
        "    if item % 977 == 313:",
        "        found = item + 977",
        "return found",
    ),
    "the length is enough": with_body(
        "steps(items)",
        "count = 977",
        "for at in range(len(items)):",
        "    count -= at",
        "return count",
    ),
    "no loop for a slice": with_body("alternate(items)", "return items[0] + items[2]"),
    "base case": with_body(
        "factorial(number)",
        "if number <= 1:",
        "    return number",
        "return number * factorial(number - 1)",
    ),
    "parameter replaced": with_body(
        "largest(items)", "items = items[0]", "return largest(items[1:]) + 977"
    ),
    "helper that works in place": with_body(
        "ordered(items)",
        "for _ in items:",
        "    sweep(items)",
    )
    + "def sweep(items):\n    items.sort()\n    return items[:2]\n",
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
    results = grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, PROGRAMS)
    return {
        name: (result.mistakes[0], line_shown(result, result.mistakes[0]))
        for name, result in results.items()
    }


@pytest.mark.parametrize(
    "program, id, words",
    [
        ("one sweep", "one-pass", "IndexError"),
        ("neighbors", "earlier-rounds-forgotten", "sets `best`, and never reads it."),
        ("positions", "items-unused", "Only the length of `items` is used."),
        ("no loop for a slice", "no-repetition", "This code has no loop"),
    ],
)
def test_missing_work_is_told_beside_the_failure_and_marks_no_line(cards, program, id, words):
    mistake, line = cards[program]
    assert (mistake.id, line) == (id, None) and words in mistake.message, mistake.message


@pytest.mark.parametrize(
    "program, untrue",
    [
        ("one loop that goes back", "one-pass"),
        ("one loop and a built-in", "one-pass"),
        ("best position kept too", "earlier-rounds-forgotten"),
        ("the last is wanted", "earlier-rounds-forgotten"),
        ("the length is enough", "items-unused"),
        ("parameter replaced", "recursion-changes-kind"),
    ],
)
def test_another_way_to_do_the_work_is_not_called_missing(cards, program, untrue):
    assert cards[program][0].id != untrue


@pytest.mark.parametrize(
    "program, id, line",
    [
        ("one stuck loop", "endless-loop", "pass"),
        ("misspelled", "undefined-name", "if itemz[at] > bets:"),
        ("base case", "wrong-fixed-answer", "return number"),
        ("helper that works in place", "missing-return", "sweep(items)"),
        ("body not indented", "endless-loop", "at += 1"),
    ],
)
def test_a_plainer_cause_keeps_its_name_and_line(cards, program, id, line):
    assert (cards[program][0].id, cards[program][1]) == (id, line)


def test_the_answer_to_a_lone_example_is_not_taken_for_a_special_case(tmp_path):
    right = "def doubled(number):\n    return number + number\n"
    wrong = "def doubled(number):\n    answer = number * 977 % 313\n    return answer\n"
    results = grade_all(tmp_path, right, examples("doubled", (21, 42)), {"wrong": wrong})
    assert results["wrong"].mistakes[0].id != "wrong-fixed-answer"
