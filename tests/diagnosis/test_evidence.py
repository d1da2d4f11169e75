"""A card says only what was shown: no lucky edit, the real values, and no guess at the unknown."""

import os
import subprocess
import sys

import pytest
from diagnosis_kit import examples, grade_all, line_shown, redefined, varied

RIGHT = """
def is_open(hour):
    return 9 <= hour <= 17 and hour != 13

def any_negative(numbers):
    found = 0
    for number in numbers:
        if number < 0:
            found += 1
    return found > 0

def sum_to(last):
    total = 0
    number = 1
    while number <= last:
        total += number
        number += 1
    return total

def kind(name):
    if name[-3:] == ".py":
        return "code"
    elif name[-4:] == ".txt":
        return "text"
    return "other"

def count_of(wanted, names):
    return sum(name == wanted for name in names)

def has_items(items):
    count = len(items)
    return count > 0

def is_held(number):
    return 0 < number < 350 and number != 316

def band(score):
    if score >= 90:
        return "A"
    if score >= 50:
        return "B"
    return "F"
"""
CHECKS = (
    examples("is_open", (15, True), (25, False), (13, False), (2, False))
    + examples(
        "any_negative",
        ([1, 2], False), ([-1, 2], True), ([-1, -2], True), ([0], False), ([3, -4, -5], True),
    )
    + examples("sum_to", (1, 1), (3, 6), (4, 10), (10, 55), (200_000, 20_000_100_000))
    + examples("kind", ("a.py", "code"), ("b.txt", "text"), ("notes.txt", "text"))
    + examples("count_of", ("a", ["a", "b"], 1), ("c", ["a"], 0))
    + examples("has_items", ([], False), ([7], True), ([3], True), (["a"], True), ([0], True))
    + examples("is_held", (0, False), (1, True), (200, True), (349, True), (350, False))
    + examples("band", (95, "A"), (90, "A"), (70, "B"), (50, "B"), (10, "F"))
)  # fmt: skip
PROGRAMS = {
    "lucky": redefined(
        RIGHT,
        """
        def is_open(hour):
            if hour == 13 or hour > 17:
                return False
            return True
        """,
    ),
    "compensated": varied(RIGHT, "found > 0", "found == 1"),
    "large case": varied(RIGHT, "number <= last", "number < last"),
    "later round": varied(RIGHT, "number < 0", "number<-1"),
    "elif": varied(RIGHT, 'elif name[-4:] == ".txt":', 'elif (name[-3:] == ".txt"):  # text'),
    "spacing": varied(RIGHT, 'elif name[-4:] == ".txt"', "elif name[-4:]!='.txt'"),
    "near name": varied(RIGHT, "name == wanted for name in", "each == name for each in"),
    "switched off": varied(RIGHT, "    return total", "    return 5 if last == 3 else total"),
    "redirected": varied(RIGHT, "0 < number < 350", "number < 350"),
    "twice": RIGHT.replace("score >=", "score >"),
    "one for true": varied(RIGHT, "count > 0", "count > 70"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, PROGRAMS)


def test_an_edit_that_the_solution_refutes_on_other_inputs_is_not_told(results):
    (mistake,) = results["lucky"].mistakes
    assert mistake.id == "says-yes-too-often" and "small change" not in mistake.message
    assert "`hour` was `2`, so `hour == 13 or hour > 17` was False" in mistake.message


def test_a_right_line_is_not_blamed_for_being_able_to_make_up_for_a_wrong_one(results):
    (mistake,) = results["compensated"].mistakes
    assert line_shown(results["compensated"], mistake) == "return found == 1"
    assert "`found` was `2`" in mistake.message


def test_a_right_number_is_not_blamed_for_being_absent_from_the_examples(results):
    (mistake,) = results["redirected"].mistakes
    assert "small change" not in mistake.message


def test_a_slip_that_is_made_twice_gets_one_card_with_both_lines(results):
    (mistake,) = results["twice"].mistakes
    assert mistake.id == "boundary-comparison"
    assert f"change to lines {mistake.line} and {mistake.line + 2} is enough" in mistake.message


def test_a_large_case_is_no_sign_of_a_second_fault(results):
    (mistake,) = results["large case"].mistakes
    assert mistake.id == "boundary-comparison"
    assert mistake.message.endswith("is enough to pass the checks.")


def test_the_values_are_those_of_the_round_that_went_wrong(results):
    (mistake,) = results["later round"].mistakes
    assert "The first time, `number` was `-1`, so `number<-1` was False" in mistake.message


def test_a_comparison_that_cannot_be_true_is_not_called_reversed(results):
    (mistake,) = results["elif"].mistakes
    assert mistake.id == "never-equal" and "`name[-3:]` has at most 3" in mistake.message


def test_code_is_quoted_as_it_was_written(results):
    assert "`name[-4:]!='.txt'`" in results["spacing"].mistakes[0].message


def test_an_unused_parameter_is_pointed_out_before_a_like_name(results):
    (mistake,) = results["near name"].mistakes
    assert "the parameter `wanted`." in mistake.message and "`names`" not in mistake.message


def test_an_edit_that_returns_1_for_true_is_refused(results):
    assert results["one for true"].mistakes[0].id != "wrong-variable"


def test_a_number_is_not_called_text_because_quotes_would_switch_its_test_off(results):
    assert results["switched off"].mistakes[0].id != "never-equal"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to share one core")
def test_feedback_is_the_same_on_a_busy_machine(results, tmp_path):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spin = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
    rivals = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(3)]
    try:
        again = grade_all(tmp_path, RIGHT, CHECKS, {"lucky": PROGRAMS["lucky"]})
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert again["lucky"].mistakes == results["lucky"].mistakes
