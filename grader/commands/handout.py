"""`minekit handout`: the folder, or zip, that students get."""

import argparse
import json
import zlib
from pathlib import Path

from grader.bundles.checker import CHECKSUMS, show_warnings
from grader.bundles.handout import CHECKER_FOLDER, make_handout
from grader.bundles.packing import within, write_folder, write_zip
from grader.course.lateness import deadline
from grader.errors import UsageError
from grader.grading import load_assignment


def run(options: argparse.Namespace) -> int:
    """Writes the handout, unless that would lose somebody's work."""
    assignment = load_assignment(options.assignment)
    deadline(assignment.late)  # a doubtful one is questioned now, before students see it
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
        _refuse_if_edited(out)
        write_folder(out, files)
    print(
        f"Wrote {out}. Students edit {assignment.file}, then run `make check` or `python check.py`."
    )
    show_warnings(assignment, giveaways)
    return 0


def _refuse_if_edited(out: Path) -> None:
    try:
        checksums = dict(json.loads((out / CHECKER_FOLDER / CHECKSUMS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return
    for name, checksum in checksums.items():
        if _is_edited(out / name, checksum):
            raise UsageError(
                f"{out / name} has been edited, and that work would be lost. "
                "Move it, or choose another --out."
            )


def _is_edited(path: Path, checksum: int) -> bool:
    """A file that is gone holds no work, and line endings that git has changed are no edit."""
    try:
        data = path.read_bytes()
    except OSError:
        return False
    return checksum not in (zlib.crc32(data), zlib.crc32(data.replace(b"\r\n", b"\n")))
