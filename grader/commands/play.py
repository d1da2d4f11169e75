"""`minekit play`: the assignment's provided program, on the student's file or on the solution."""

import argparse
import subprocess
import sys

from grader.errors import UsageError
from grader.grading import load_assignment

# Runs the program that is its first argument. Imports are looked for in the folders after that.
_RUN_WITH_FOLDERS = """
import runpy, sys
program, *folders = sys.argv[1:]
sys.path[:1] = folders
sys.argv[:] = [program]
runpy.run_path(program, run_name="__main__")
"""


def run(options: argparse.Namespace) -> int:
    """Runs the program, and gives its exit status."""
    assignment = load_assignment(options.assignment)
    if not assignment.play:
        raise UsageError(
            f"{assignment.name} has no program to run. "
            'Name one in assignment.toml: play = "game.py"'
        )
    program = assignment.starter / assignment.play
    if options.solution:
        code = assignment.solution / assignment.file
        arguments = ["-c", _RUN_WITH_FOLDERS, str(program), str(code.parent), str(program.parent)]
    else:
        code = assignment.starter / assignment.file
        arguments = [str(program)]
    for needed in (program, code):
        if not needed.is_file():
            raise UsageError(f"{needed} does not exist.")
    try:
        return subprocess.call([sys.executable, "-B", *arguments])
    except KeyboardInterrupt:
        return 130
