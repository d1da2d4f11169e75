"""A computer with Python that has never seen the kit, and an instructor's own spec to bundle."""

import json
import os
import shutil
import subprocess

import pytest
from kit import write_all

from grader.cli import main

SCORES = {"library": 22, "neighbors": 6, "buttons": 10}


class Machine:
    def __init__(self, folder, python):
        if os.name == "nt" or not shutil.which("make"):
            pytest.skip("a bundle is tried with make and a POSIX shell")
        (folder / "python").symlink_to(python)
        (folder / "python3").symlink_to(python)
        (folder / "make").symlink_to(shutil.which("make"))
        self.environment = {
            "PATH": f"{folder}{os.pathsep}{os.defpath}",
            "HOME": str(folder),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "PYTHONUTF8": "1",
            "PIP_NO_INDEX": "1",
        }

    def run(self, folder, *command, typed="", **variables):
        """The error output is part of `stdout`."""
        return subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env=self.environment | variables,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=240,
        )


def check_under_wine(handout):
    python = os.environ.get("MINEKIT_WINDOWS_PYTHON")
    if not python or not shutil.which("wine"):
        pytest.skip("Windows is tried with wine on PATH, and MINEKIT_WINDOWS_PYTHON")
    return subprocess.run(
        ["wine", python, "check.py"],
        cwd=handout,
        env=os.environ | {"WINEDEBUG": "-all"},
        input="",
        capture_output=True,
        errors="replace",
        timeout=240,
    )


def bundle(command, assignment, out, *options):
    assert main([command, "--assignment", str(assignment), "--out", str(out), *options]) == 0
    return out


def refusal(capsys, command, assignment, out):
    """The one line with which the command refuses."""
    capsys.readouterr()
    assert main([command, "--assignment", str(assignment), "--out", str(out)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


def result_in(handout):
    return json.loads((handout / "feedback/result.json").read_text())


SETTINGS = """
name = "doubling"
title = "Twice <b>over"
file = "twice.py"
functions = { double = ["number"] }
late = { due = "2026-03-05 23:59 America/Los_Angeles", percent_per_day = 10, grace_minutes = 5 }

[checks]
small = { function = "double", points = 2 }
zebra = { function = "double", points = 3, hidden = true }  # zebra numbers
"""
CHECKS = '''
import json
from pathlib import Path

DATA = Path(__file__).parent / "data"
SMALL, ZEBRA = json.loads((DATA / "small.json").read_text()), 987654321


def test_small(student):
    """Small numbers | with *stars*"""
    for number in SMALL:
        assert student.double(number) == 2 * number


# The zebra check catches answers written for the small numbers alone.
def test_zebra(student):
    """Zebra numbers"""
    for number in [ZEBRA, *json.loads((DATA / "zebra.json").read_text())]:
        assert student.double(number) == 2 * number
'''
ANSWER = "def double(number):\n    return number + number  # the answer key\n"


def hidden_spec(folder):
    files = {
        "assignment.toml": SETTINGS,
        "checks.py": CHECKS,
        "solution/twice.py": ANSWER,
        "samples/ok.py": ANSWER,
    }
    files |= {"data/small.json": "[1, 2]", "data/zebra.json": "[123456789]", "notes.txt": ANSWER}
    return write_all(folder, files)
