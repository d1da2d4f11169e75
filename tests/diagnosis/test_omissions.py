"""What a program leaves out is named if the solution fails alike without it, and only then."""

from functools import partial

import pytest
from diagnosis_kit import examples, first_card, first_cards, grade_all, varied, with_function

from grader.feedback.finding import catalogue

RIGHT = """
def top_two(ages):
    distinct = sorted(set(ages))
    return distinct[-2], distinct[-1]

def is_mirror(phrase):
    letters = phrase.lower().replace(" ", "")
    return letters == letters[::-1]

def label(text, room):
    if len(text) <= room:
        return text
    return text[:room] + "..."

def between(first, second):
    return list(range(min(first, second), max(first, second)))

def workdays(days):
    return days // 7 * 5 + min(days % 7, 5)

def each_gets(sweets, children):
    if children == 0:
        return 0
    return sweets // children

def count_to(last):
    count = 0
    while count < last:
        count += 1
    return count
"""
CHECKS = (
    examples(
        "top_two",
        ([1, 2], (1, 2)), ([9, 1, 4], (4, 9)), ([1, 5, 5, 2], (2, 5)), ([7, 3, 7, 8], (7, 8)),
    )
    + examples(
        "is_mirror",
        ("noon", True), ("taco cat", True), ("mine", False), ("Level", True), ("a b", False),
    )
    + examples("label", ("abcd", 2, "ab..."), ("hello", 4, "hell..."), ("yo", 9, "yo"))
    + examples("between", (1, 3, [1, 2]), (5, 2, [2, 3, 4]), (4, 4, []), (0, 2, [0, 1]))
    + examples("workdays", (3, 3), (6, 5), (7, 5), (9, 7), (13, 10), (30, 22))
    + examples("each_gets", (9, 2, 4), (5, 0, 0), (20, 5, 4), (3, 7, 0))
    + examples("count_to", (0, 0), (3, 3), (20, 20))
)  # fmt: skip
with_body = partial(with_function, RIGHT)

# None is built as the solution is. Each has a sentence that it must get, or "".
OMITTED = {
    "missing-step": (
        with_body("top_two(ages)", "ages.sort()", "oldest = ages.pop()", "return ages[-1], oldest"),
        "What is missing has to do with repeats.",
    ),
    "missing-step, in a text": (
        with_body("is_mirror(phrase)", "small = [*phrase.lower()]", "return small[::-1] == small"),
        "has to do with unwanted characters.",
    ),
    "missing-step, and the one before it": (
        with_body("is_mirror(phrase)", "return list(phrase) == list(reversed(phrase))"),
        "has to do with capitals and unwanted characters.",
    ),
    "missing-case": (with_body("label(text, room)", 'return f"{text[:room]}..."'), ""),
    "missing-case, that a limit stands for": (
        with_body("workdays(days)", "for _ in range(days // 7):", "    days -= 2", "return days"),
        "",
    ),
    "missing-case, that ends in a crash": (
        with_body("each_gets(sweets, children)", "return divmod(sweets, children)[0]"),
        "ZeroDivisionError",
    ),
    "missing-case, the other way round": (
        with_body("between(first, second)", "return [*range(first, second)]"),
        "",
    ),
}
UNLIKE = {
    "alike on the examples only": with_body(
        "top_two(ages)",
        "for _ in ages:",
        "    ages = sorted(ages)",
        "return (0, 0) if ages[0] == 2 else tuple(ages[-2:])",
    ),
    "never answers": with_body("each_gets(sweets, children)", "return [sweets][children + 977]"),
    "a wrong idea": with_body("count_to(last)", "return len([at for at in (last,) if at is None])"),
    "crashes unless empty": with_body("count_to(last)", "return last and [0][977 * last]"),
    "omissions that hang": with_body("count_to(last)", "return sum([977] * last) % 313"),
}


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    programs = {name: program for name, (program, _) in OMITTED.items()} | UNLIKE
    return first_cards(grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, programs))


@pytest.mark.parametrize("name", OMITTED)
def test_it_is_named_and_marks_no_line(cards, name):
    mistake, line = cards[name]
    assert mistake.title == catalogue()[name.partition(",")[0]].title, mistake.message
    assert OMITTED[name][1] in mistake.message and line is None


@pytest.mark.parametrize("name", UNLIKE)
def test_it_is_not_named_unless_every_answer_agrees(cards, name):
    assert not cards[name][0].id.startswith("missing-"), cards[name][0].message


def test_no_card_quotes_the_solution(cards):
    for mistake, _ in cards.values():
        assert not any(code in mistake.message for code in ("set(", "replace(", "min(", "distinct"))


def test_no_card_gives_away_the_solutions_own_data(tmp_path):
    right = "def is_staff(name):\n    return name in 'Root Sysop Ann Bo'.lower().split()\n"
    right = varied(right, "'Root Sysop Ann Bo'", "STAFF") + "STAFF = 'Root Sysop ann bo'\n"
    names = [("root", True), ("ann", True), ("bo", True), ("eve", False), ("al", False)]
    wrong = "def is_staff(name):\n    return [name].count('ann') + [name].count('bo') > 0\n"
    mistake, _ = first_card(tmp_path, right, examples("is_staff", *names), wrong)
    assert "sysop" not in mistake.message.lower()


def test_a_step_that_stands_under_a_test_is_not_told_as_that_test(tmp_path):
    right = """
def without(rows, name):
    rows = [list(row) for row in rows[1:]]
    for row in rows:
        if name in row:
            row.remove(name)
    return rows
"""
    checks = examples(
        "without",
        ([[1], [2]], 3, [[2]]), ([[1], [2, 3]], 3, [[2]]), ([[4], [5], [6]], 1, [[5], [6]]),
    )  # fmt: skip
    wrong = "def without(rows, name):\n    del rows[name * 0]\n    return rows\n"
    assert first_card(tmp_path, right, checks, wrong)[0].id == "missing-step"
