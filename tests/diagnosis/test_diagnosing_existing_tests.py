"""Tests that know nothing of the kit get the same feedback, whatever their subject is."""

import pytest
from diagnosis_kit import line_shown, varied
from kit import grade_sources, write

RIGHT = """
LIMIT = 3

def double(number):
    return number * 2

def halve(number):
    return number // 2

def is_long(word):
    return len(word) > LIMIT

class Tally:
    def __init__(self):
        self.count = 0

    def add(self, amount):
        self.count += amount
"""
TESTS = """
import unittest
from work import Tally, double, halve, is_long

class Tests(unittest.TestCase):
    def test_there_and_back(self):
        for number in (1, 4, 7, 10, 15):
            self.assertEqual(halve(double(number)), number)
            self.assertEqual(halve(2 * number + 1), number)

    def test_long(self):
        for word in ("a", "ab", "abc"):
            self.assertIs(is_long(word), False)
        for word in ("abcd", "abcdefg"):
            self.assertIs(is_long(word), True)

    def test_tally(self):
        tally = Tally()
        for amount, total in ((2, 2), (5, 7), (1, 8), (3, 11)):
            tally.add(amount)
            self.assertEqual(tally.count, total)
"""
# Each is a piece of the right program, what stands in its place, and the line to look at.
SLIPS = {
    "wrong-division": ("number // 2", "number / 2", "return number / 2"),
    "condition-reversed": ("> LIMIT", "<= LIMIT", "return len(word) <= LIMIT"),
    "overwrites-total": ("+= amount", "= amount", "self.count = amount"),
    "wrong-parameters": ("is_long(word)", "is_long(word, limit)", "def is_long(word, limit):"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    spec = tmp_path_factory.mktemp("spec")
    write(spec / "assignment.toml", 'file = "work.py"\ntests = ["test_work.py"]\n')
    write(spec / "test_work.py", TESTS)
    write(spec / "solution/work.py", RIGHT)
    programs = {name: varied(RIGHT, old, new) for name, (old, new, _) in SLIPS.items()}
    return grade_sources(programs, spec)


@pytest.mark.parametrize("name", SLIPS)
def test_a_function_a_class_and_a_whole_file_are_diagnosed(results, name):
    (mistake,) = results[name].mistakes
    assert (mistake.id, line_shown(results[name], mistake)) == (name, SLIPS[name][2])
