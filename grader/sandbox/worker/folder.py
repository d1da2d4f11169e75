"""The working folder: measuring it, putting it back, and telling what a call changed in it."""

import contextlib
import os
from io import FileIO
from json import dumps
from os import chdir, scandir

from grader.sandbox.worker.output import DIRECT_FILE

TEMPORARY = ".tmp"  # holds pytest's `tmp_path`, so it is neither reported nor put back
_MOST_CHARACTERS = 2_000_000  # of all the files that are reported after one call
_MOST_ENTRIES = 10_000

Files = dict[str, bytes]  # by the path within the folder, with "/" between its parts


class WorkingFolder:
    """The judge fills the folder with the student's code and data before the first request."""

    def __init__(self, path: str, limit_mb: float) -> None:
        self.path = path
        self._limit_mb = limit_mb
        self._given: Files | None = None
        self._spellings = _spellings(path)

    @property
    def given(self) -> Files:
        """The files as the judge put them there."""
        if self._given is None:
            self._given, _ = self._survey()
        return self._given

    def is_full(self) -> bool:
        """Whether student code has written more than it may."""
        given_mb = sum(map(len, self.given.values())) / 2**20
        return is_full(self.path, self._limit_mb + given_mb)

    def restore(self) -> None:
        """Puts back the given files and removes all others, as far as student code has let it."""
        if self._given is None:
            self._given, _ = self._survey()
            return
        chdir(self.path)
        found, folders = self._survey()
        for name in found.keys() - self._given.keys():
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self.path, name))
        for folder in reversed(folders):
            with contextlib.suppress(OSError):  # it holds given files
                os.rmdir(folder)
        for name, content in self._given.items():
            if found.get(name) != content:
                self.write(name, content)

    def write(self, name: str, content: bytes) -> None:
        """Writes one file, unless student code has put something in its way."""
        path = os.path.join(self.path, name)
        with contextlib.suppress(PermissionError, IsADirectoryError, FileExistsError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with FileIO(path, "w") as file:
                file.write(content)

    def changes(self, added: Files) -> list[tuple[str, str | None]]:
        """Each file that differs from the given and `added` ones: its text, or None if gone."""
        before = self.given | added
        found, _ = self._survey()
        changes: list[tuple[str, str | None]] = []
        for name in sorted(before.keys() - found.keys()):
            changes.append((name, None))
        room = _MOST_CHARACTERS
        for name, content in sorted(found.items()):
            if before.get(name) != content:
                text = as_text(content[:room])
                room -= len(text)
                changes.append((name, text))
        return changes

    def without_path(self, reply: str) -> str:
        """Leaves the folder's name out of a reply. It is random, and results must be repeatable."""
        for spelling, replacement in self._spellings:
            reply = reply.replace(spelling, replacement)
        return reply

    def _survey(self) -> tuple[Files, list[str]]:
        """All files that can be read, and all folders, the outer before the inner."""
        files: Files = {}
        folders = [(self.path, "")]
        for folder, prefix in folders:  # the list grows as folders are found
            with contextlib.suppress(OSError), scandir(folder) as entries:
                for entry in entries:
                    if prefix + entry.name == TEMPORARY:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, f"{prefix}{entry.name}/"))
                    elif entry.name != DIRECT_FILE:
                        with contextlib.suppress(OSError), FileIO(entry.path) as file:
                            files[prefix + entry.name] = file.readall()
        return files, [folder for folder, _ in folders[1:]]


def is_full(folder: str, limit_mb: float, thorough: bool = True) -> bool:
    """Whether the folder holds too much, or cannot be measured.

    The judge asks in order to enforce the limit, and the worker to tell which statement broke it.
    Unless `thorough`, it opens nothing inside, which on Windows would block deleting that thing.
    """
    size = entries = 0
    folders = [folder]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                for entry in listing:
                    entries += 1
                    if thorough and entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        size += _size_of(entry, thorough)
                    if size >= limit_mb * 2**20 or entries > _MOST_ENTRIES:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue  # it was removed as we looked
        except OSError:
            if os.name == "posix":
                return True  # locked, or too deep to measure
    return False


def _size_of(entry: "os.DirEntry[str]", thorough: bool) -> int:
    if thorough:  # on Windows, the size in a listing is stale while the file is open
        return os.lstat(entry.path).st_size
    return entry.stat(follow_symlinks=False).st_size


def as_text(content: bytes) -> str:
    """A file as `open(name).read()` would give it."""
    return content.decode("utf-8", "replace").replace("\r\n", "\n")


def _spellings(path: str) -> list[tuple[str, str]]:
    """The path as it stands in JSON, each with what replaces it."""
    inside = path + os.sep
    spellings = {}
    for _ in range(3):  # in a text, in a `repr` in a text, and in JSON within JSON
        inside, path = dumps(inside)[1:-1], dumps(path)[1:-1]
        spellings[inside] = ""
        spellings[path] = "."
    return list(spellings.items())
