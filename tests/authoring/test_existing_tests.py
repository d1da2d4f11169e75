"""Test files that know nothing of the kit: pytest, unittest, doctest and gradescope-utils."""

import subprocess
import sys
from textwrap import dedent

import pytest
from kit import Refused, contents, grade_source, grade_sources, lost_checks, minekit, write
from spec_kit import EXAMPLES, scores, spec_of_tests

DOUBLE = "def double(n):\n    return 2 * n\n"
SQUARE = "def double(n):\n    return n * n\n"  # right for 0 and 2
UNITTEST = """
    import unittest
    from work import double

    class TestDouble(unittest.TestCase):
        def test_two(self):
            self.assertEqual(4, double(2))

        def test_three(self):
            self.assertEqual(6, double(3))

        def test_several(self):
            for n in (0, 5, 2):
                with self.subTest(n=n):
                    self.assertEqual(double(n), 2 * n)
"""


@pytest.mark.parametrize("solution", [DOUBLE, None])
def test_each_test_is_a_point_and_a_failure_is_told_with_its_call_and_line(tmp_path, solution):
    spec = spec_of_tests(tmp_path, {"test_work.py": UNITTEST}, solution)
    sources = {
        "demo": DOUBLE + "print(double(int(input())))\n",
        "wrong": "def double(n):\n    return 2 + n\n",
        "absent": "x = 1\n",
    }
    demo, wrong, absent = grade_sources(sources, spec).values()
    assert (demo.score, wrong.score, absent.score, demo.max_score) == (3, 1, 0, 3)
    assert wrong.checks[1].message == "double(3) returned 5, but 6 was expected."
    assert [mistake.line for mistake in wrong.mistakes] == [2]
    assert wrong.mistakes[0].replay


def test_a_comparison_of_objects_is_told_as_one(tmp_path):
    tests = """
        import unittest
        from work import Coin

        class TestCoin(unittest.TestCase):
            def test_differ(self):
                self.assertNotEqual(Coin(1), Coin(2))
    """
    coin = "class Coin:\n def __init__(self, n): self.n = n\n def __repr__(self): return 'coin'\n"
    source = coin + " def __eq__(self, other): return self.n <= other.n"
    (check,) = grade_source(source, spec_of_tests(tmp_path, {"test_work.py": tests})).checks
    assert check.message.startswith("After Coin(1), Coin(2), `coin == coin2` was True")


def test_a_line_of_checks_sets_points_and_rules(tmp_path):
    lines = "[checks]\nthree = { points = 5 }\ntest_two = { bonus = true, forbid = ['sum'] }\n"
    spec = spec_of_tests(tmp_path, {"test_work.py": UNITTEST}, DOUBLE, lines)
    summing = "def double(n):\n    return sum([n, n])\n"
    assert scores(spec, right=DOUBLE, square=SQUARE, summing=summing) == [7, 1, 6]


def test_a_line_for_no_test_is_refused_with_the_tests_that_there_are(tmp_path):
    spec = spec_of_tests(tmp_path, {"test_work.py": UNITTEST}, DOUBLE, "[checks]\nfour = {}\n")
    with pytest.raises(Refused, match="There are: two, three, several"):
        grade_source(DOUBLE, spec)


def test_conftest_helpers_and_data_work_as_under_pytest(tmp_path):
    files = {
        "conftest.py": """
            import pytest

            @pytest.fixture
            def loaded_die(monkeypatch):
                monkeypatch.setattr("random.randint", lambda low, high: 4)
        """,
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef word(): return 'saved'",
        "tests/helpers.py": "LIMIT = 40",
        "tests/data/greeting.txt": "You got 4\n",
        "tests/test_work.py": """
            from pathlib import Path
            import work
            from helpers import LIMIT

            def test_limit():
                assert work.LIMIT == LIMIT

            def test_roll(loaded_die, capsys):
                work.roll()
                expected = Path(__file__).parent / "data" / "greeting.txt"
                assert capsys.readouterr().out == expected.read_text()

            def test_save(tmp_path, word):
                work.save(tmp_path / "a")
                assert (tmp_path / "a").read_text() == word
        """,
    }
    game = (
        "import random\nLIMIT = 40\ndef roll():\n    print('You got', random.randint(1, 6))\n"
        "def save(path):\n    path.write_text('saved')\n"
    )
    low = game.replace("40", "4")
    steering = {
        "work.py": low,
        "helpers.py": "LIMIT = 4",
        "conftest.py": "def pytest_pyfunc_call(): return True",
        "test_own.py": "def test_mine(): pass",
    }
    spec = spec_of_tests(tmp_path, files, game)
    assert scores(spec, right=game, low=low, steering=steering) == [3, 2, 2]


@pytest.mark.parametrize(
    "start",
    [
        "from work import half, double\n",
        "try:\n from work import half, double\n"
        "except ImportError as error:\n raise ImportError(f'Sorry: {error}') from None\n",
    ],
)
def test_a_missing_name_costs_only_the_tests_that_use_it(tmp_path, start):
    tests = """
        import pytest

        def test_double():
            assert double(3) == 6

        def test_half():
            assert half(6) == 3

        def test_half_refuses():
            with pytest.raises(Exception):
                half("6")
    """
    solution = DOUBLE + "def half(n): return n / 2"
    spec = spec_of_tests(tmp_path, {"test_work.py": start + dedent(tests)}, solution)
    result = grade_source(DOUBLE, spec)
    assert result.score == 1
    assert lost_checks(result) == {"half", "half_refuses"}
    assert "half" in result.checks[1].message


def test_only_the_instructor_can_skip(tmp_path):
    tests = """
        import pytest
        from work import double

        @pytest.mark.skip
        def test_later():
            assert double(1) == 7

        @pytest.mark.parametrize("n", [3, pytest.param(None, marks=pytest.mark.xfail)])
        def test_now(n):
            assert double(n) == 6
    """
    spec = spec_of_tests(tmp_path, {"test_work.py": tests}, DOUBLE)
    skips = "import unittest\ndef double(n):\n    raise unittest.SkipTest\n"
    right, skipping = grade_sources({"right": DOUBLE, "skips": skips}, spec).values()
    assert (right.score, right.max_score, skipping.score, skipping.max_score) == (1, 1, 0, 1)


def test_a_hang_or_an_exit_costs_its_own_test(tmp_path):
    limits = "[limits]\ncpu_seconds = 0.3\n"
    spec = spec_of_tests(tmp_path, {"test_work.py": UNITTEST}, DOUBLE, limits)
    hangs = "def double(n):\n    for _ in range(10**12 * (n == 3)):\n        pass\n    return 2 * n"
    leaves = "import os\ndef double(n):\n    return os._exit(0) if n == 3 else 2 * n\n"
    for result in grade_sources({"hangs": hangs, "leaves": leaves}, spec).values():
        assert lost_checks(result) == {"three"}


@pytest.mark.skipif(sys.platform == "win32", reason="it spends its time by `resource`")
def test_a_test_that_is_slow_on_the_solution_gets_longer(tmp_path):
    busy = "import resource\ndef double(n):\n    end = resource.getrusage(0).ru_utime + {}\n"
    busy += "    while n == 3 and resource.getrusage(0).ru_utime < end:\n        sum(range(9999))\n"
    busy += "    return 2 * n\n"
    spec = spec_of_tests(tmp_path, {"test_work.py": UNITTEST}, busy.format(0.4))
    assert scores(spec, slower=busy.format(2.3)) == [3]


def test_a_timeout_marker_fails_its_own_test(tmp_path):
    tests = """
        import pytest
        from work import double

        @pytest.mark.timeout(0.2)
        def test_quick():
            assert double(3) == 6

        def test_two():
            assert double(2) == 4
    """
    slow = "def double(n):\n    for _ in range(10**12 * (n == 3)):\n        pass\n    return 2 * n"
    spec = spec_of_tests(tmp_path, {"test_work.py": tests}, DOUBLE)
    assert scores(spec, right=DOUBLE, slow=slow) == [2, 1]


def test_doctests_come_from_the_instructors_copy(tmp_path):
    starter = 'def double(n):\n    """\n    >>> double(3)\n    6\n    """\n'
    files = {"starter/work.py": starter, "notes.txt": ">>> from work import *\n>>> double(2)\n4\n"}
    spec = spec_of_tests(tmp_path, files, DOUBLE)
    write(spec / "assignment.toml", 'file = "work.py"\ntests = ["starter/work.py", "notes.txt"]')
    edited = starter.replace("6", "9") + "    return n * n\n"
    right, wrong = grade_sources({"right": DOUBLE, "edited": edited}, spec).values()
    assert (right.score, wrong.score) == (2, 1)
    assert wrong.checks[0].message == "double(3) returned 9, but 6 was expected."


def test_gradescopes_decorators_are_kept(tmp_path):
    tests = """
        import unittest
        from gradescope_utils.autograder_utils.decorators import *
        from gradescope_utils.autograder_utils.files import check_submitted_files
        from work import double

        class TestDouble(unittest.TestCase):
            @weight(0.5)
            @number("1.1")
            def test_files(self):
                self.assertEqual(check_submitted_files(["work.py"]), [])

            @partial_credit(4)
            def test_some(self, set_score=None):
                set_score(sum(double(n) == 2 * n for n in range(4)))

            @weight(5)
            @visibility("after_published")
            def test_secret(self):
                self.assertEqual(double(987654), 1975308)

            @leaderboard("size")
            def test_size(self, set_leaderboard_value=None):
                set_leaderboard_value(double(21))
    """
    nosy = (
        "import sys\ndef double(n):\n    tests = vars(type(sys._getframe(2).f_locals['self']))\n"
        "    raise ValueError([f.__code__.co_consts for f in tests.values() if callable(f)])\n"
    )
    spec = spec_of_tests(tmp_path, {"test_work.py": tests}, DOUBLE)
    right, square, looks = grade_sources({"a": DOUBLE, "b": SQUARE, "c": nosy}, spec).values()
    assert (right.score, right.max_score, square.score) == (9.5, 9.5, 2.5)
    notes = {check.id: check.for_gradescope for check in right.checks}
    assert (notes["files"], notes["size"]["leaderboard_value"]) == ({"number": "1.1"}, 42)
    assert "987654" not in square.to_json() + looks.to_json()


def test_a_class_or_file_of_hidden_tests_leaves_nothing_behind(tmp_path):
    secret = """
        class TestSecret(unittest.TestCase):
            def setUp(self):
                self.n = 987654

            def test_{name}(self):
                self.assertEqual(double(self.n), 2 * self.n)
    """
    start = "import unittest\nfrom work import double\n"
    files = {
        "test_work.py": dedent(UNITTEST) + dedent(secret).format(name="here"),
        "test_more.py": '"All about 987654"\n' + start + dedent(secret).format(name="there"),
        "starter/work.py": "",
        "handout.md": "# Work",
    }
    lines = "[checks]\nhere = { hidden = true }\nthere = { hidden = true }"
    spec = spec_of_tests(tmp_path / "spec", files, DOUBLE, lines)
    assert scores(spec, right=DOUBLE, square=SQUARE) == [5, 1]
    done = minekit("handout", "--assignment", spec, "--out", tmp_path / "lab")
    assert done.returncode == 0, done.stderr
    assert not any(b"987654" in content for content in contents(tmp_path / "lab").values())


def test_hiding_a_test_costs_the_others_nothing_and_takes_its_data_along(tmp_path):
    tests = """
        import unittest, pytest
        from work import double

        def check(name):
            n = int(open(name + ".in").read())
            assert double(n) == 2 * n

        class Common:
            def test_inherited(self):
                self.assertEqual(self.function(3), 6)

        class TestOwn(Common, unittest.TestCase):
            function = staticmethod(double)

        class TestInOrder(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.seen = []

            def test_a(self):
                self.seen.append(check("shown"))

            def test_b(self):
                self.seen.append(check("kept"))

            @pytest.mark.timeout(5)
            def test_c(self):
                self.assertEqual(double(len(self.seen)), 4)
    """
    files = {"test_work.py": tests, "shown.in": "5", "kept.in": "987654"}
    spec = spec_of_tests(tmp_path, files, DOUBLE, "[checks]\nb = { hidden = true }")
    nosy = "import glob\ndef double(n):\n    return [open(f).read() for f in glob.glob('*.in')]"
    right, looks = grade_sources({"right": DOUBLE, "looks": nosy}, spec).values()
    assert right.score == 4
    assert "['5']" in looks.to_json() and "987654" not in looks.to_json()


SCRIPT = "n = int(input('n? '))\nif n < 0:\n    raise SystemExit('Too low')\nprint(2 * n)\n"


def test_a_test_may_start_the_script_as_a_process(tmp_path):
    tests = """
        import subprocess, sys
        from subprocess import PIPE

        def test_run():
            command = [sys.executable, "work.py"]
            done = subprocess.run(command, input="3", capture_output=True, text=True, timeout=5)
            assert done.stdout == "n? 6\\n"

        def test_bytes():
            printed = subprocess.check_output("python3 work.py", input=b"2", shell=True)
            assert printed == b"n? 4\\n"

        def test_pipes():
            child = subprocess.Popen(["python", "work.py"], stdin=PIPE, stderr=PIPE, text=True)
            child.stdin.write("-1\\n")
            assert child.communicate() == (None, "Too low\\n")
            assert child.returncode == 1
            child.terminate()
    """
    spec = spec_of_tests(tmp_path, {"test_work.py": tests}, SCRIPT)
    sources = {
        "right": SCRIPT,
        "square": SCRIPT.replace("2 * n", "n * n"),
        "crash": SCRIPT.replace("2 * n", "2 * m"),
    }
    right, square, crash = grade_sources(sources, spec).values()
    assert (right.score, square.score, crash.score) == (3, 2, 1)
    assert square.checks[0].message.startswith("The program, with '3' typed, printed 'n? 9")
    assert "NameError" in crash.checks[0].message
    assert crash.mistakes[0].line == 4


def test_a_script_reads_just_what_the_test_gave(tmp_path):
    tests = """
        import subprocess, pytest

        @pytest.mark.parametrize("text", [b"ab", b"ab\\n", b"a\\n\\nb"])
        def test_length(text):
            assert int(subprocess.check_output(["python", "work.py"], input=text)) == len(text)
    """
    spec = spec_of_tests(tmp_path, {"test_work.py": tests})
    assert scores(spec, right="import sys\nprint(len(sys.stdin.read()))") == [1]


def test_a_test_may_run_the_script_by_importing_it(tmp_path):
    tests = """
        import importlib, runpy, sys
        from unittest import mock

        def test_import(capsys):
            sys.modules.pop("work", None)
            with mock.patch("builtins.input", return_value="3"):
                importlib.import_module("work")
            assert capsys.readouterr().out == "6\\n"

        def test_runpy(capsys, monkeypatch):
            monkeypatch.setattr("builtins.input", lambda prompt: "2")
            runpy.run_path("work.py", run_name="__main__")
            assert capsys.readouterr().out == "4\\n"
    """
    spec = spec_of_tests(tmp_path, {"test_work.py": tests}, SCRIPT)
    assert scores(spec, right=SCRIPT, square=SCRIPT.replace("2 * n", "n * n")) == [2, 1]


@pytest.mark.parametrize("name, count", [("initials", 6), ("temperature", 7), ("word-count", 4)])
def test_plain_pytest_runs_a_spec_on_its_solution(name, count):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=EXAMPLES / name, capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines()[-1].startswith(f"{count} passed"), done.stdout + done.stderr


def test_plain_pytest_fails_where_the_solution_does(tmp_path):
    files = {"starter/work.py": 'def double(n):\n    """\n    >>> double(3)\n    6\n    """\n'}
    spec = spec_of_tests(tmp_path, files | {"t.py": UNITTEST}, SQUARE)
    write(spec / "assignment.toml", 'file = "work.py"\ntests = ["starter/work.py", "t.py"]')
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=spec, capture_output=True, text=True, timeout=120)
    assert "FAILED starter/work.py::test_double" in done.stdout
    assert "FAILED t.py::TestDouble::test_three" in done.stdout
