"""What the tests of the provided programs share."""

import os
import shutil
import subprocess
import sys

from kit import ROOT, settings_of, write


def solution_of(name):
    return (ROOT / "solution" / name / settings_of(name)["file"]).read_text(encoding="utf-8")


def sample_of(name, case):
    return (ROOT / "specs" / name / "samples" / f"{case}.py").read_text(encoding="utf-8")


def student_folder(tmp_path, name, source=None):
    """Copies the starter, with `source` as the student's file. Gives the provided program."""
    settings = settings_of(name)
    folder = shutil.copytree(
        ROOT / "starter" / name, tmp_path / "my work", ignore=shutil.ignore_patterns("__pycache__")
    )
    if source is not None:
        write(folder / settings["file"], source)
    return folder / settings["play"]


def type_into(program, *lines, options=("--text",), **environment):
    """Runs a provided program with no display. It must end cleanly, also when the typing does."""
    environment = {
        key: value for key, value in os.environ.items() if key != "DISPLAY"
    } | environment
    done = subprocess.run(
        [sys.executable, "-B", program, *options],
        input="".join(f"{line}\n" for line in lines),
        capture_output=True,
        text=True,
        timeout=60,
        env=environment,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def squares_showing(board, *symbols):
    return [
        (row, col)
        for row, line in enumerate(board)
        for col, symbol in enumerate(line)
        if symbol in symbols
    ]
