"""The working folder, which is the only place where a worker may write.

The judge makes, fills and empties it as `Scratch`. The worker knows it as `WorkingFolder`.
"""

import contextlib
import errno
import gc
import os
import shutil
import tempfile
from collections.abc import Container, Iterator
from io import BufferedWriter, FileIO
from json import dumps
from os import chdir, lstat, scandir
from pathlib import Path
from stat import S_ISDIR

from grader.sandbox.worker.world.terminal import KEYBOARD_FILE, SCREEN_FILE

# These are neither reported nor put back. The first is for `tmp_path`, the second for `tempfile`.
_THE_KITS_OWN = (".tmp", ".temp", SCREEN_FILE, KEYBOARD_FILE)
# A student's file may have a name that this system refuses. These errors are the machine's.
_MACHINE_ERRORS = (errno.ENOSPC, errno.EMFILE, errno.ENFILE, errno.EROFS, errno.EDQUOT, errno.EIO)
_SMALL_FILE_BYTES = 65536
_MOST_CHARACTERS = 2_000_000  # of all the files that are reported after one call
_MOST_ENTRIES = 10_000

Files = dict[str, bytes]  # by the path within the folder, with "/" between its parts


class WorkingFolder:
    """Puts the folder back as the judge filled it, and tells what a call has changed."""

    def __init__(self, path: str, limit_mb: float) -> None:
        self.path = path
        self._limit_mb = limit_mb
        self.given: Files = {}
        self._spellings: dict[str, str] = {}  # of the path in JSON, each with what replaces it
        inside = path + os.sep
        for _ in range(3):  # in a text, in a `repr` in a text, and in JSON within JSON
            inside, path = dumps(inside)[1:-1], dumps(path)[1:-1]
            self._spellings |= {inside: "", path: "."}

    def is_full(self, thorough: bool = True) -> bool:
        """Whether student code has added more than it may, or the folder cannot be measured.

        Unless `thorough`, it opens nothing inside, which on Windows would block deleting that.
        """
        room = self._limit_mb * 2**20 + sum(map(len, self.given.values()))
        try:
            for count, (_, entry) in enumerate(_entries(self.path, thorough)):
                with contextlib.suppress(FileNotFoundError):  # it was removed as we looked
                    # On Windows, a listing has a stale size for a file that is open.
                    status = lstat(entry.path) if thorough else entry.stat(follow_symlinks=False)
                    room -= 0 if S_ISDIR(status.st_mode) else status.st_size
                if room <= 0 or count >= _MOST_ENTRIES:
                    return True
        except OSError:
            return os.name == "posix"  # it is locked, or too deep to measure
        return False

    def for_temporary_files(self) -> str:
        """A folder that `restore` leaves alone, since a test may keep a run's input there."""
        os.makedirs(path := os.path.join(self.path, ".temp"), exist_ok=True)
        return tempfile.tempdir or path

    def restore(self) -> None:
        """Puts back the given files and removes all others. The first time, it only takes note."""
        found, folders = self._survey()
        self.given = self.given or found
        chdir(self.path)
        if os.name == "nt" and found != self.given:
            gc.collect()  # Windows cannot remove a file that forgotten code has left open
        for name in found.keys() - self.given.keys():
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self.path, name))
        for folder in reversed(folders):
            with contextlib.suppress(OSError):  # it holds given files
                os.rmdir(folder)
        for name, content in self.given.items():
            if found.get(name) != content:
                self.write(name, content)

    def write(self, name: str, content: bytes) -> None:
        """Writes one file, unless student code has put something in its way."""
        path = os.path.join(self.path, name)
        with contextlib.suppress(PermissionError, IsADirectoryError, FileExistsError):
            if "/" in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with BufferedWriter(FileIO(path, "w")) as file:  # a test may have replaced `open`
                file.write(content)

    def changes(self, added: Files) -> list[tuple[str, str | None]]:
        """Each file that differs from the given and `added` ones: its text, or None if gone."""
        before = self.given | added
        found, _ = self._survey()
        gone = sorted(before.keys() - found.keys())
        changes: list[tuple[str, str | None]] = [(name, None) for name in gone]
        room = _MOST_CHARACTERS
        for name, content in sorted(found.items()):
            if before.get(name) != content:
                text = as_text(content[:room])
                room -= len(text)
                changes.append((name, text))
        return changes

    def without_path(self, reply: str) -> str:
        """Leaves the folder's name out of a reply. It is random, and results must be repeatable."""
        for spelling, replacement in self._spellings.items():
            reply = reply.replace(spelling, replacement)
        return reply

    def _survey(self) -> tuple[Files, list[str]]:
        """All files that can be read, and all folders, the outer before the inner."""
        files: Files = {}
        folders = []
        with contextlib.suppress(OSError):
            for name, entry in _entries(self.path, skipped=_THE_KITS_OWN):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    with contextlib.suppress(OSError), FileIO(entry.path) as file:
                        files[name] = file.readall()
        return files, folders


class Scratch(WorkingFolder):
    """A temporary folder. `owner` is the user and group of a worker that does not run as we do."""

    def __init__(self, limit_mb: float, owner: tuple[int, int] | None) -> None:
        super().__init__(os.path.realpath(tempfile.mkdtemp(prefix="minekit-")), limit_mb)
        self._owner = owner
        self._hand_over()

    def fill(self, files: Files) -> None:
        """Writes the student's code and data, before any of that code runs."""
        self.given = files
        for name, content in files.items():
            parts = name.replace("\\", "/").split("/")
            if "" in parts or ".." in parts or os.path.splitdrive(name)[0]:
                continue  # it leads out of the folder
            try:
                self.write(name, content)
            except (OSError, ValueError) as error:
                if getattr(error, "errno", None) in _MACHINE_ERRORS:
                    raise
        self._hand_over()

    def is_disk_full(self) -> bool:
        """Whether the disk itself has no room, or no inodes, for one small file."""
        try:
            with tempfile.TemporaryFile(dir=Path(self.path).parent, buffering=0) as trial:
                trial.write(bytes(_SMALL_FILE_BYTES))
        except OSError as error:
            return error.errno in (errno.ENOSPC, errno.EDQUOT)
        return False

    def empty(self) -> bool:
        """Removes all that is in the folder, and says whether that worked."""
        try:
            for entry in list(scandir(self.path)):
                remove = shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink
                remove(entry.path)
        except (OSError, RecursionError):
            return False
        return True

    def remove(self) -> None:
        """Removes the folder itself, as far as that is possible."""
        with contextlib.suppress(RecursionError):
            shutil.rmtree(self.path, ignore_errors=True)

    def _hand_over(self) -> None:
        if self._owner:
            with contextlib.suppress(PermissionError):  # the worker then stays as we are
                for path in (Path(self.path), *Path(self.path).rglob("*")):
                    shutil.chown(path, *self._owner)


def _entries(
    folder: str, is_deep: bool = True, skipped: Container[str] = ()
) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    folders = [(folder, "")]
    for path, prefix in folders:  # the list grows as folders are found
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), scandir(path) as listing:
            for entry in listing:
                if prefix + entry.name not in skipped:
                    yield prefix + entry.name, entry
                    if is_deep and entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, f"{prefix}{entry.name}/"))


def as_text(content: bytes) -> str:
    """A file as `open(name).read()` would give it."""
    return content.decode("utf-8", "replace").replace("\r\n", "\n")
