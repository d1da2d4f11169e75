"""Specs beyond plain functions: their rules stand in the handout, and their answers stay out."""

import json
import shutil
import zipfile

import pytest
from fresh_machine import bundle, result_in
from kit import ROOT, contents, write, write_all

SETTINGS = """
file = "words.py"
data = ["words.txt"]
functions = { longest = ["words"] }
marks = { style = { label = "Names | comments", points = 3 } }
deductions = { no-name = 0.5, wrong-file-name = 2 }

[checks]
drawn = { function = "longest", points = 2, forbid = ["max", "while"], require = ["for"] }
cases = { function = "longest", points = 2, partial = true }
secret = { function = "longest", points = 1, hidden = true, forbid = ["sorted"] }
whole = { points = 4 }
"""
CHECKS = '''
import pytest
from grader.checks import *

def lists(random):
    return (["x" * random.randint(0, 99) for _ in range(random.randint(1, 4))],)

def test_drawn(student):
    """Any list"""
    like_solution(student.longest, lists, count=20)

@pytest.mark.parametrize("words", [["abc"], ["a", "abc"]])
def test_cases(student, words):
    """Short lists"""
    assert student.longest(words) == "abc"

def test_secret(student):
    """Hidden"""
    like_solution(student.longest, lambda random: (["zebra" * random.randint(1, 3)],), count=3)

def test_whole(program):
    """Reads the file"""
    assert "bananas" in program.run().printed
'''
LONGEST = """
def longest(words):
    champion = words[0]
    for word in words:
        if len(word) > len(champion):
            champion = word
    return champion
"""
SOLUTION = f"""# Name: Mira
{LONGEST}
if __name__ == "__main__":
    print(longest(open("words.txt").read().split()))
"""
FIRST_ONLY = SOLUTION.replace("return champion", "return words[0]")


def words_spec(folder):
    files = {
        "assignment.toml": SETTINGS,
        "checks.py": CHECKS,
        "solution/words.py": SOLUTION,
        "starter/words.py": "# Name:\n\ndef longest(words):\n    pass\n",
        "starter/words.txt": "fig\nbananas\npear\n",
        "mistakes/first.py": f'"""Only the first word\n\nLook at them all.\n"""\n{FIRST_ONLY}',
    }
    return write_all(folder, files)


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    return words_spec(tmp_path_factory.mktemp("words"))


@pytest.fixture(scope="module")
def handout(spec, tmp_path_factory):
    return bundle("handout", spec, tmp_path_factory.mktemp("lab"))


def test_every_rule_that_costs_a_point_is_in_the_rubric(handout):
    rubric = (handout / "handout.md").read_text(encoding="utf-8")
    for told in (
        "| Short lists *(partial credit)* | 2 |",
        "| `words.py` | Reads the file | 4 |",
        r"| Marked by staff | Names \| comments | 3 |",
        "| **Total** | | **12** |",
        "`longest` must not use `max` or a `while` loop, or it loses 2 points",
        "`longest` must use a `for` loop",
        "`longest` must not use `sorted`, or it loses 1 point",
        "Leaving it out costs 0.5 points",
        "other than `words.py` costs 2 points",
        "finds `words.txt` in its working folder",
    ):
        assert told in rubric


def test_a_handout_checks_by_recorded_answers(machine, handout, tmp_path):
    folder = shutil.copytree(handout, tmp_path / "lab")
    for name, data in contents(folder).items():
        if "/site-packages/" not in name:
            assert b"champion" not in data and b"zebra" not in data, name

    write(folder / "words.py", SOLUTION)
    done = machine.run(folder, "python", "check.py")
    result = result_in(folder)
    assert (done.returncode, result["score"], result["max_score"]) == (0, 8, 8), done.stdout
    assert (result["staff_points"], result["hidden_points"]) == (3, 1)

    write(folder / "words.py", FIRST_ONLY)
    machine.run(folder, "python", "check.py")
    result = result_in(folder)
    assert result["score"] == 1 and "first" in [mistake["id"] for mistake in result["mistakes"]]


def test_gradescope_checks_by_recorded_answers(machine, spec, tmp_path, capsys):
    with zipfile.ZipFile(bundle("gradescope", spec, tmp_path / "upload.zip")) as archive:
        archive.extractall(tmp_path / "source")
    assert "manually graded question worth 3 points" in capsys.readouterr().out
    assert not any(
        b"champion" in data for data in contents(tmp_path / "source/kit/assignment").values()
    )

    def submit(source):
        write(tmp_path / "submission/words.py", source)
        machine.run(tmp_path, "bash", "source/run_autograder", AUTOGRADER_ROOT=str(tmp_path))
        return json.loads((tmp_path / "results/results.json").read_text())

    right = submit(SOLUTION)
    assert right["score"] == sum(test["max_score"] for test in right["tests"]) == 9
    assert right["tests"][-1]["name"] == "words.py: Reads the file"
    assert [test["score"] for test in submit(FIRST_ONLY)["tests"]] == [0, 1, 1, 0]


def test_whatever_gives_the_answer_away_is_named(tmp_path, capsys):
    spec = words_spec(tmp_path / "spec")
    write(
        spec / "assignment.toml",
        SETTINGS.replace('forbid = ["max", "while"], require = ["for"]', "bonus = false"),
    )
    renamed = LONGEST.replace("longest", "reference").replace("champion", "best")
    files = {
        "checks.py": CHECKS + renamed + "\nbrief = lambda words: max(words, key=len)\n",
        "starter/old.txt": "print('bananas')\n",
        "starter/words.py": "def draft(words):\n    return max(words, key=len)\n",
        "starter/tools.py": "def first(words):\n    return words[0]\n",
        "handout.md": f"# Words\n\n```python{LONGEST}```\n",
    }
    bundle("handout", write_all(spec, files), tmp_path / "lab")
    warnings = capsys.readouterr().err.replace(", and students can read it.", "").splitlines()
    assert sorted(warnings) == [
        "Warning: `brief` in checks.py passes the checks if it is handed in as `longest`",
        "Warning: `draft` in words.py passes the checks if it is handed in as `longest`",
        "Warning: `longest` in handout.md passes the checks if it is handed in as `longest`",
        "Warning: `reference` in checks.py passes the checks if it is handed in as `longest`",
        "Warning: old.txt passes the checks if it is handed in",
    ]


def test_a_copied_minesweeper_spec_can_hide_checks(machine, tmp_path, capsys):
    spec = shutil.copytree(ROOT / "specs/library", tmp_path / "spec")
    settings = (spec / "assignment.toml").read_text()
    write(
        spec / "assignment.toml", settings.replace('"show_stats",', '"show_stats", hidden = true,')
    )
    folder = bundle("handout", spec, tmp_path / "lab")
    assert "Warning" not in capsys.readouterr().err
    shutil.copy(ROOT / "solution/library/minesweeper_library.py", folder)
    done = machine.run(folder, "python", "check.py")
    assert (done.returncode, result_in(folder)["max_score"]) == (0, 16), done.stdout
