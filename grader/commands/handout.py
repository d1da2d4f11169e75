"""`minekit handout`: the folder, or zip, that students get."""

import argparse
from pathlib import Path

from grader.assignment_file import load_assignment
from grader.bundles.files import read_folder, within, write_folder, write_zip
from grader.bundles.handout import MACHINERY, handout_files
from grader.errors import UsageError


def run(options: argparse.Namespace) -> int:
    assignment = load_assignment(options.assignment)
    out: Path = options.out
    if out.resolve().is_relative_to(assignment.starter):
        raise UsageError(f"{out} is inside the starter, so every later handout would hold it. Choose another --out.")
    files = handout_files(assignment)
    if out.suffix.lower() == ".zip":
        write_zip(out, within(out.stem, files))
    else:
        _refuse_if_worked_in(out)
        write_folder(out, files)
    print(f"Wrote {out}. Students edit {assignment.file}, then run `make check` or `python check.py`.")
    return 0


def _refuse_if_worked_in(out: Path) -> None:
    pristine = out / MACHINERY / "assignment" / "starter"
    for name, data in read_folder(pristine).items() if pristine.is_dir() else ():
        if (out / name).is_file() and (out / name).read_bytes() != data:
            raise UsageError(
                f"{out / name} has been edited, and that work would be lost. Move it, or choose another --out."
            )
