"""`minekit new`: a small, proved assignment for an instructor to change into their own."""

import argparse
import shlex
from pathlib import Path

from grader import locations
from grader.errors import UsageError
from grader.grading import load_assignment
from grader.reports.writing import write_atomically
from grader.spec.assignment_file import bundled_names

_TEMPLATE = locations.SPECS / "examples" / "scores"


def run(options: argparse.Namespace) -> int:
    """Writes the spec folder, and says what to do with it."""
    folder: Path = options.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already. Name a new or an empty folder.")
    template = load_assignment(options.like).folder if options.like else _TEMPLATE
    for source in sorted(template.rglob("*")):
        if source.is_file() and "__pycache__" not in source.parts:
            write_atomically(folder / source.relative_to(template), source.read_bytes())
    path = str(folder)
    if path in bundled_names():
        path = f"./{path}"  # the bare name means the bundled assignment
    if options.like:
        print(f"Wrote {folder}. Grade with: --assignment {shlex.quote(path)}")
        return 0
    print(f"Wrote {folder}. Change assignment.toml, checks.py, solution/, starter/ and handout.md,")
    print(f"and prove the result with: minekit verify --assignment {shlex.quote(path)}")
    return 0
