"""A small course for the tests of marking and grading again: one function, and two checks."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

from kit import contents, write

DUE = "2026-03-06 23:59 Europe/Berlin"
RIGHT = "def double(n):\n    return 2 * n\n"  # 10 points
NEARLY = "def double(n):\n    return 2 * n if n < 1000 else 0\n"  # 6: it fails the hidden check
WRONG = "def double(n):\n    return n\n"
MARKS = '[marks]\nstyle = { label = "Names and comments", points = 4 }\n'
LATE = f'[late]\ndue = "{DUE}"\npercent_per_day = 10\n'
HIDDEN_INPUT = "987654"

_SETTINGS = """file = "double.py"
[functions]
double = ["n"]
[checks]
small = { function = "double", points = 6 }
large = { function = "double", points = 4, hidden = true }
"""
_CHECKS = '''def test_small(student):
    """Doubles a small number"""
    assert student.double(2) == 4


def test_large(student):
    """Doubles a large number"""
    assert student.double(987654) == 2 * 987654
'''


class Course:
    """A folder that holds `spec`, `class` and `out`. Commands run in it."""

    def __init__(self, root, work, settings=""):
        self.root = root
        self.out = root / "out"
        self.write("spec/assignment.toml", _SETTINGS + settings)
        self.write("spec/checks.py", _CHECKS)
        self.write("spec/solution/double.py", RIGHT)
        self.write("spec/starter/double.py", "def double(n):\n    pass\n")
        for name, source in work.items():
            self.write(f"class/{name}", source)

    def write(self, name, content):
        return write(self.root / name, content)

    def command(self, *options):
        return ["grade", "class", "--assignment", "spec", "--out", "out", "--jobs", "1", *options]

    def grade(self, *options, status=0, **how):
        """Returns all that the command printed, and sets `graded` to how many it checked."""
        log = self.write("graded.log", "")
        script = Path(__file__).with_name("counting_minekit.py")
        command = [sys.executable, script, *map(str, self.command(*options))]
        how |= {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 120}
        run = subprocess.run(command, cwd=self.root, **how)
        assert run.returncode == status, run.stdout + run.stderr
        self.graded = len(log.read_bytes())
        return run.stdout + run.stderr

    def result(self, student):
        return json.loads((self.out / "students" / student / "result.json").read_bytes())

    def report(self, student):
        return (self.out / "students" / student / "report.html").read_text("utf-8")

    def table(self, name):
        text = (self.out / name).read_text("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def column(self, title, table="grades.csv", key="student"):
        return {row[key]: row[title] for row in self.table(table)}

    def flagged(self, flag):
        return [id for id, flags in self.column("flags").items() if flag in flags.split()]

    def visible_files(self):
        return {name: data for name, data in contents(self.out).items() if name[0] != "."}
