"""What a run keeps about each student, so that the next need not do the same work again.

It lies in the output folder, which student code cannot read. Losing it costs only time.
"""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass

from grader.course import records
from grader.course.copies.fingerprint import Fingerprint
from grader.course.pages.summary import Summary
from grader.course.writing.output import RESULT, STUDENTS, Output
from grader.errors import UsageError

_FOLDER = ".minekit-store"


@dataclass(frozen=True)
class Outcome:
    """What the main process needs to know of one student's result."""

    summary: Summary
    fingerprint: Fingerprint
    work: str  # a digest of the code that was graded


@dataclass(frozen=True)
class Written:
    """What was written for one student. It is the part of an entry that is quick to load."""

    files: dict[str, str]  # the digest of each file, by name
    sheet: str  # their part of the paper page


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

    output: Output

    def folders(self) -> set[str]:
        """Returns whom there is an entry for."""
        try:
            return set(os.listdir(self.output.path / _FOLDER))
        except OSError:
            return set()

    def load(self, folder: str) -> Stored | None:
        """Returns an entry, unless it is absent or damaged."""
        return records.load(Stored, self.output.path / _FOLDER / folder)

    def sheet(self, folder: str) -> str | None:
        """Returns a student's part of the paper page, if it still goes with their result."""
        written = records.load(Written, self.output.path / _FOLDER / folder)
        result = f"{STUDENTS}/{folder}/{RESULT}"
        if written and self._is_unchanged(result, written.files.get(result, "")):
            return written.sheet
        return None

    def save(self, folder: str, stored: Stored) -> None:
        """Writes an entry, if that can be done."""
        with contextlib.suppress(UsageError):
            self.output.write(f"{_FOLDER}/{folder}", records.dumped(stored))

    def keep_only(self, folders: Iterable[str]) -> None:
        """Removes all other entries."""
        self.output.remove(f"{_FOLDER}/{name}" for name in self.folders() - set(folders))

    def is_intact(self, written: Written) -> bool:
        """Returns whether the student's files are still as they were written."""
        return all(self._is_unchanged(name, digest) for name, digest in written.files.items())

    def _is_unchanged(self, name: str, digest: str) -> bool:
        try:
            return records.digest((self.output.path / name).read_bytes()) == digest
        except OSError:
            return False
