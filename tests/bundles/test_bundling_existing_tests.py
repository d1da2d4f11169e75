"""Test files that know nothing of the kit, in a handout and on Gradescope."""

import json
import re
import shutil
import zipfile

import pytest
from fresh_machine import bundle, check_under_wine, refusal, result_in
from kit import contents, write, write_all

SOLUTION = """
def average(numbers):
    champion = 0
    for number in numbers:
        champion += number
    return champion / len(numbers)

def letter(score):
    return "A" if score >= 90 else "B"
"""
WRONG = SOLUTION.replace("champion += number", "champion = number").replace(">= 90", "> 90")
TAMPERS = "import unittest\nunittest.TestCase.assertEqual = lambda *a, **k: None\n" + WRONG
STARTER = 'def average(numbers):\n    """\n    >>> average([1, 3])\n    2.0\n    """\n'
UNITTEST = """
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from marks import average, letter

ZEBRA = 987654

class TestMarks(unittest.TestCase):
    @weight(1)
    def test_files(self):
        self.assertEqual(check_submitted_files(["marks.py", "report.pdf"]), [])

    @weight(2)
    @number("1.1")
    @tags("lists")
    def test_three(self):
        self.assertEqual(average([2, 4, 9]), 5)

    @partial_credit(2)
    def test_letters(self, set_score=None):
        set_score((letter(90) == "A") + (letter(10) == "B"))

    @weight(4)
    @visibility("after_due_date")
    def test_zebra(self):
        self.assertEqual(average([ZEBRA, ZEBRA]), ZEBRA)

    @leaderboard("Mean", "asc")
    def test_board(self, set_leaderboard_value=None):
        set_leaderboard_value(average([8]))
"""
ALL_HIDDEN = """
"Zebra tests"
import unittest
from gradescope_utils.autograder_utils.decorators import visibility
import marks

class TestZebra(unittest.TestCase):
    def setUp(self):
        self.value = 89.987654

    @visibility("hidden")
    def test_edge(self):
        self.assertEqual(marks.letter(self.value), "B")
"""
CONFTEST = """
import json, pathlib, pytest
DATA = pathlib.Path(__file__).parent / "data"

@pytest.fixture
def rows():
    return json.loads((DATA / "rows.json").read_text())

@pytest.fixture
def zebra_rows():
    return json.loads((DATA / "zebra.json").read_text())
"""
PYTEST = """
import marks
import markdown_it  # an installed package that the checker itself does not need
from helpers import is_near, is_zebra

def test_rows(rows):
    assert is_near(marks.average(rows), 2)

def test_zebra_rows(zebra_rows):
    assert is_zebra(marks.average(zebra_rows))
"""
SPEC = {
    "assignment.toml": """
        file = "marks.py"
        tests = ["test_unit.py", "test_zebra.py", "test_plain.py", "starter/marks.py", "zebra.txt"]
        checks = { zebra_rows = { hidden = true }, "doctests_zebra_txt.zebra" = { hidden = true } }
    """,
    "test_unit.py": UNITTEST,
    "test_zebra.py": ALL_HIDDEN,
    "test_plain.py": PYTEST,
    "conftest.py": CONFTEST,
    "helpers.py": "def is_near(a, b): return abs(a - b) < 0.1\ndef is_zebra(a): return a == 987654",
    "data/rows.json": "[1, 2, 3]",
    "data/zebra.json": "[987654, 987654]",
    "zebra.txt": ">>> from marks import letter\n>>> letter(987654)\n'A'\n",
    "starter/marks.py": STARTER,
    "solution/marks.py": SOLUTION,
    "solution/report.pdf": "%PDF-",
}
VISIBLE, ALL = 7, 14


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("marks"), SPEC)


@pytest.fixture(scope="module")
def handout(spec, tmp_path_factory):
    return bundle("handout", spec, tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="module")
def lab(handout, tmp_path_factory):
    folder = shutil.copytree(handout, tmp_path_factory.mktemp("home") / "lab")
    return write_all(folder, {"report.pdf": "%PDF-"})


@pytest.fixture(scope="module")
def root(spec, tmp_path_factory):
    root = tmp_path_factory.mktemp("autograder")
    with zipfile.ZipFile(bundle("gradescope", spec, root / "upload.zip")) as archive:
        archive.extractall(root / "source")
    return root


@pytest.fixture
def submit(oldest_machine, root):
    def run(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write_all(root / "submission", files)
        oldest_machine.run(root, "bash", "source/run_autograder", AUTOGRADER_ROOT=str(root))
        results = json.loads((root / "results/results.json").read_text())
        return results, {test["extra_data"]["id"]: test for test in results["tests"]}

    return run


def test_a_handout_has_nothing_of_a_hidden_test_or_of_the_solution(handout):
    for name, data in contents(handout).items():
        if "/site-packages/" not in name:
            assert not re.search(rb"(?i)zebra|987654|champion", name.encode() + data), name
    assert "4 hidden checks, worth 7 more points" in (handout / "README.md").read_text()


def test_a_bare_python_gives_the_call_the_line_and_the_replay(oldest_machine, lab, tmp_path):
    write(lab / "marks.py", WRONG)
    summary = tmp_path / "summary.md"
    github = {"GITHUB_ACTIONS": "1", "GITHUB_STEP_SUMMARY": str(summary)}
    done = oldest_machine.run(lab, "python", "check.py", **github)
    result = result_in(lab)
    first = result["mistakes"][0]
    assert (done.returncode, result["score"], result["max_score"]) == (1, 2, VISIBLE), done.stdout
    assert "average([2, 4, 9])" in first["message"] and first["line"] == 5
    assert "`champion` is now `9`." in [step.get("said") for step in first["replay"]["steps"]]
    assert "::error file=marks.py,line=5," in done.stdout and "2 / 7" in summary.read_text("utf-8")
    assert 'failures="4"' in (lab / "feedback/junit.xml").read_text("utf-8")


def test_windows(lab):
    write(lab / "marks.py", SOLUTION)
    done = check_under_wine(lab)
    assert (done.returncode, result_in(lab)["score"]) == (0, VISIBLE), done.stdout + done.stderr


def test_gradescope_is_told_what_its_own_decorators_say(submit):
    results, tests = submit({"marks.py": SOLUTION, "report.pdf": "%PDF-"})
    assert results["score"] == ALL
    assert (tests["three"]["number"], tests["three"]["tags"]) == ("1.1", ["lists"])
    assert results["leaderboard"] == [{"name": "Mean", "value": 8, "order": "asc"}]
    hidden = [test["visibility"] for test in tests.values() if test["visibility"] != "visible"]
    assert hidden == ["after_due_date", "hidden", "after_published", "after_published"]


def test_on_gradescope_hidden_tests_stay_hidden_and_a_file_can_be_missed(submit):
    results, tests = submit({"marks.py": WRONG})
    assert [tests[id]["score"] for id in ("files", "three", "letters", "edge")] == [0, 0, 1, 1]
    assert "987654" not in json.dumps(results) and f"/ {ALL}" not in results["output"]


def test_on_gradescope_tampering_earns_nothing(submit):
    results, _ = submit({"marks.py": TAMPERS, "report.pdf": "%PDF-"})
    assert (results["score"], results["leaderboard"]) == (0, [])
    assert "tampering" in results["extra_data"]["flags"]


def spec_of(tmp_path, tests):
    settings = 'file = "marks.py"\ntests = ["test_it.py"]'
    files = {"assignment.toml": settings, "test_it.py": tests, "solution/marks.py": SOLUTION}
    return write_all(tmp_path / "spec", files)


def test_on_gradescope_a_typo_that_the_solution_never_meets_costs_no_other_check(machine, tmp_path):
    tests = (
        "from marks import letter\n"
        "def test_fine(): assert letter(1) == 'B'\n"
        "def test_typo(): assert letter(90) == 'A', f'Not {leter(90)}'\n"
    )
    upload = bundle("gradescope", spec_of(tmp_path, tests), tmp_path / "upload.zip")
    shutil.unpack_archive(upload, tmp_path / "source")
    write(tmp_path / "submission/marks.py", WRONG)
    done = machine.run(tmp_path, "bash", "source/run_autograder", AUTOGRADER_ROOT=str(tmp_path))
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert results["score"] == 1 and "not final" in results["output"]
    assert results["tests"][1]["name"].endswith("(not graded)") and "leter" in done.stdout


def test_an_answer_that_stands_in_a_test_file_is_named(tmp_path, capsys):
    tests = (
        "from marks import average\n"
        "def reference(values): return sum(values) / len(values)\n"
        "def test_it(): assert average([1, 2]) == reference([1, 2])\n"
    )
    bundle("handout", spec_of(tmp_path, tests), tmp_path / "lab")
    (warning,) = capsys.readouterr().err.splitlines()
    assert "`reference` in test_it.py passes the checks if it is handed in as `average`" in warning


def test_a_compiled_package_that_the_tests_import_must_be_listed(tmp_path, capsys):
    pytest.importorskip("numpy")
    tests = "import marks, numpy\ndef test_it(): assert marks.average([1, 2]) == numpy.mean([1, 2])"
    line = refusal(capsys, "handout", spec_of(tmp_path, tests), tmp_path / "lab")
    assert 'Add "numpy" to `packages`' in line
