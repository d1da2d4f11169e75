"""What is cut from a test file with a hidden test."""

import ast
import re

import pytest

from grader.checks.hiding import Statements
from grader.errors import UsageError

SHOWN = "import pytest\nSHARED = [1]\ndef test_shown(student):\n    assert SHARED\n"


def without_tests(source, hidden):
    statements = Statements({"checks.py": ast.parse(source)})
    shown = set(re.findall(r"def (test\w+)", source)) - hidden
    statements.take_out(*([f"checks.py::{name}" for name in names] for names in (hidden, shown)))
    return ast.unparse(statements.trees["checks.py"])


@pytest.mark.parametrize(
    "rest",
    [
        "@pytest.mark.parametrize('n', ['secret'])\ndef test_hidden(student, n): pass",
        "A = 'secret'\nB = [A]\ndef helper(): return B\ndef test_hidden(student): helper(SHARED)",
        "A = []\nA.append('secret')\nA += ['secret']\nA[0] = 'secret'\ndef test_hidden(student): A",
        "A = {}\nfor key in ('secret',):\n    A[key] = 1\nassert A['secret']\n"
        "def test_hidden(student): A",
        "@pytest.fixture\ndef cases(): return 'secret'\ndef test_hidden(student, cases): pass",
        "@pytest.fixture\ndef cases(): return 'secret'\n"
        "@pytest.mark.usefixtures('cases')\ndef test_hidden(): pass",
        "import secret\nfrom secret import A\ndef test_hidden(student): secret.f(A)",
        "class TestMore:\n    def test_hidden(self, student): 'secret'",
        "A = 'secret'\nclass TestMore:\n    def test_hidden(self): A\n"
        "    def test_other(self): SHARED",
        "if SHARED:\n    def test_hidden(student): 'secret'",
        "# a secret\ndef test_hidden(student): pass  # another secret",
        "A = ['secret']\ndef test_hidden(student): A\n"
        "def test_other(student):\n    A = 1\n    assert A",
    ],
)
def test_what_only_a_hidden_check_uses_goes_with_it(rest):
    left = without_tests(SHOWN + rest, {"test_hidden"})
    assert "secret" not in left and "hidden" not in left
    names = {}
    exec(left, names)
    names["test_shown"](None)


def test_what_pytest_and_the_grader_use_stays():
    rest = (
        "task = object()\nSHARED.append(2)\nSEEN = []\n"
        "@pytest.fixture(autouse=True)\ndef each(): SEEN.clear()\n"
        "def test_hidden(): task, SHARED, SEEN"
    )
    names = {}
    exec(without_tests(SHOWN + rest, {"test_hidden"}), names)
    assert names["SHARED"] == [1, 2] and {"each", "SEEN"} <= names.keys()


def test_a_visible_check_may_not_call_a_hidden_one():
    with pytest.raises(UsageError, match="hidden test_hidden is used elsewhere"):
        without_tests(
            "def test_hidden(student): pass\ndef test_shown(student): test_hidden(student)",
            {"test_hidden"},
        )


def test_a_fixture_is_followed_under_the_name_it_is_given():
    source = SHOWN + "@fixture(name='big')\ndef make(): return 31337\ndef test_secret(big): pass"
    assert "31337" not in without_tests(source, {"test_secret"})
    assert "31337" in without_tests(source + "\ndef test_other(big): pass", {"test_secret"})
