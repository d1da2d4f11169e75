"""What a run keeps about each student, so that the next need not do the same work again.

It lies in the output folder, which student code cannot read. Losing it costs only time.
"""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from grader import locations
from grader.course.copies.fingerprint import Fingerprint
from grader.course.output import digest, digest_of_file, is_output, load_record, save_record
from grader.course.pages.summary import Summary
from grader.errors import UsageError
from grader.spec.assignment import Assignment

STORE = ".minekit-store"

_INSTALLED = (".dist-info", ".egg-info")  # these folders have a package's version in their names
_OUR_HIDDEN_FILES = ".minekit-"  # reading the lock file would release the lock
# What tools leave in a spec folder, and what marks a folder as a cache or an environment.
_LEFT_BY_TOOLS = (
    "__pycache__", ".pytest_cache", ".hypothesis", ".ipynb_checkpoints", ".coverage", ".DS_Store",
    ".git", ".hg", ".svn", ".idea", ".vscode",
)  # fmt: skip
_MARKS_OF_A_TOOL = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Outcome:
    """What the main process needs to know of one student's result."""

    summary: Summary
    fingerprint: Fingerprint
    work: str  # a digest of the code that was graded
    is_an_attempt: bool  # at this assignment, however poor


@dataclass(frozen=True)
class Written:
    """What was written for one student. It is the part of an entry that is quick to load."""

    files: dict[str, str]  # the digest of each file, by name
    sheet: str  # their part of the paper page
    text: str  # their report as plain text, if the LMS wants that


@dataclass(frozen=True)
class Stored(Written):
    """One student's entry. New terms cost rendering again, and only new work costs grading."""

    # Results before any policy, as JSON, by a digest of the conditions and the work.
    graded: dict[str, str]
    # A digest of the conditions, the work and the terms that the rest was made from.
    inputs: str
    outcome: Outcome


@dataclass(frozen=True)
class Store:
    """The entries in one output folder, by the name of the student's folder."""

    out: Path

    def load(self, folder: str) -> Stored | None:
        """Returns an entry, unless it is absent or damaged."""
        return load_record(Stored, self.out / STORE / folder)

    def written(self, folder: str) -> Written | None:
        """Returns the quick part of an entry."""
        return load_record(Written, self.out / STORE / folder)

    def save(self, folder: str, stored: Stored) -> None:
        """Writes an entry, if that can be done."""
        with contextlib.suppress(UsageError):
            save_record(self.out / STORE / folder, stored)

    def keep_only(self, folders: Iterable[str]) -> None:
        """Removes all other entries."""
        with contextlib.suppress(OSError):
            for name in set(os.listdir(self.out / STORE)) - set(folders):
                os.unlink(self.out / STORE / name)

    def is_intact(self, written: Written) -> bool:
        """Returns whether the student's files are as the entry has them."""
        found = {name: digest_of_file(self.out / name) for name in written.files}
        return found == written.files


def conditions(assignment: Assignment, seed: int, run_files: Collection[Path]) -> str:
    """Returns a digest of all that a result depends on, other than the student's work.

    `run_files` are the submissions, the tables and the output, which may lie in the spec's folder.
    """
    facts = [
        repr(replace(assignment, folder=Path())),  # it says whether checks are revealed, too
        repr((seed, sys.version, sys.platform)),
        *_installed_packages(),
    ]
    skipped = {path.resolve() for path in run_files}
    skipped.add(locations.PACKAGE / "bundled")  # the other assignments, in an installed kit
    # A spec's parts count even where they are also the folder that is being graded.
    spec = [assignment.starter, assignment.solution, assignment.folder / "mistakes"]
    for folder in (*spec, assignment.folder, locations.PACKAGE):
        facts += _files_in(folder.resolve(), "", skipped)
    for package in assignment.packages:
        facts.append(_first_file_of(package))
    return digest(repr(facts))


def _files_in(folder: Path, prefix: str, skipped: set[Path]) -> Iterator[str]:
    """Yields the name and digest of each file. Each folder joins `skipped`, so no link loops."""
    skipped.add(folder)
    yield f"{prefix}/"
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        return
    for path in paths:
        name = f"{prefix}/{path.name}"
        if path in skipped or _is_left_by_a_tool(path):
            continue
        if os.path.isfile(path):
            yield f"{name} {digest_of_file(path)}"
        elif os.path.isdir(path) and path.resolve() not in skipped:
            yield from _files_in(path.resolve(), name, skipped)


def _is_left_by_a_tool(path: Path) -> bool:
    if path.name in _LEFT_BY_TOOLS or path.name.startswith(_OUR_HIDDEN_FILES):
        return True
    if not os.path.isdir(path):
        return False
    return is_output(path) or any(os.path.exists(path / mark) for mark in _MARKS_OF_A_TOOL)


def _installed_packages() -> list[str]:
    """All of them, since the listed ones, pytest and Jinja each depend on others."""
    names = []
    for folder in filter(os.path.isdir, sys.path):
        try:
            names += [name for name in os.listdir(folder) if name.endswith(_INSTALLED)]
        except OSError:
            continue
    return sorted(names)


def _first_file_of(package: str) -> str:
    """A course's own module on PYTHONPATH has no version to go by."""
    try:
        found = importlib.util.find_spec(package.partition(".")[0])
    except (ImportError, ValueError):
        return "absent"
    if found is None or found.origin is None:
        return "absent"
    return digest_of_file(Path(found.origin))
