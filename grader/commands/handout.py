"""`minekit handout`: the folder, or zip, that students get."""

import argparse
from pathlib import Path

from grader.bundles.checker import show_warnings
from grader.bundles.handout_files import make_handout
from grader.bundles.packing import within, write_folder, write_zip
from grader.errors import UsageError
from grader.grading import load_assignment


def run(options: argparse.Namespace) -> int:
    """Writes the handout, unless that would lose somebody's work."""
    assignment = load_assignment(options.assignment)
    out: Path = options.out
    if out.resolve().is_relative_to(assignment.starter):
        raise UsageError(
            f"{out} is inside the starter, so every later handout would hold it. "
            "Choose another --out."
        )
    files, giveaways = make_handout(assignment)
    if out.suffix.lower() == ".zip":
        write_zip(out, within(out.stem, files))
    else:
        write_folder(out, files)
    print(
        f"Wrote {out}. Students edit {assignment.file}, then run `make check` or `python check.py`."
    )
    show_warnings(assignment, giveaways)
    return 0
