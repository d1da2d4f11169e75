"""The folder that `grade` writes. It holds nothing stale, and loses nothing that a person typed.

A ledger has a digest of each file as the kit wrote it. Only a file that still has that digest is
ever replaced or removed. Any other that is in the way is moved to `edited/` first.
"""

import contextlib
import errno
import hashlib
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

from grader.errors import UsageError
from grader.json_records import plain, rebuilt
from grader.reports.writing import (
    cannot_write,
    encoded,
    not_ours,
    patiently,
    remove,
    remove_unfinished,
    write_atomically,
    writing_atomically,
)
from grader.result import Result

STUDENTS, CODE, COPIES, STORE = "students", "code", "copies", ".minekit-store"
REPLACED = "replaced-adjustments"
RESULT, REPORT = "result.json", "report.html"
LIST_OF_NAMES = ".minekit-grade.json"  # what an earlier release has in place of the ledger

_LEDGER, _LOCK = ".minekit-ledger", ".minekit-lock"
_CHUNK_BYTES = 1 << 20

Record = TypeVar("Record")


def is_output(folder: Path) -> bool:
    """Returns whether `grade` has written in this folder."""
    return os.path.isfile(folder / _LEDGER) or os.path.isfile(folder / LIST_OF_NAMES)


class Output:
    """The output folder. Names start from it and use "/".

    Nothing in it changes before `claim`, so a call that is refused leaves no trace.
    """

    def __init__(self, path: Path, assignment: str) -> None:
        self.path = path
        self.label = "".join(filter(str.isalnum, assignment))  # for the names of files
        self.ledger: dict[str, set[str]] = {}  # two digests, if a run was stopped between them
        self.moved: list[str] = []  # the edited files, where this run has put them
        self._lock: BinaryIO | None = None
        if os.path.isfile(path / _LOCK):
            self._take_lock()
        with contextlib.suppress(OSError):
            for line in (path / _LEDGER).read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):  # its file then counts as edited
                    self.record(*json.loads(line))

    def record(self, name: str, written: str) -> None:
        """Takes a file with this name and digest for the kit's own."""
        path = Path(name)
        if path.parts and not path.anchor and ".." not in path.parts:
            self.ledger.setdefault(name, set()).add(written)

    def claim(self, names: Iterable[str]) -> None:
        """Makes the folder, or raises UsageError if somebody else's files or run are in the way."""
        for path in map(self.path.joinpath, names):
            if os.path.lexists(path) and not is_output(self.path):
                raise not_ours(path)
        if not self._lock:
            self._take_lock()
        # The ledger would not do, since it knows of a folder only once a file there is finished.
        for folders in (".", f"{STUDENTS}/*", f"{CODE}/**", COPIES, REPLACED):
            remove_unfinished(self.path, folders)
        self.save_ledger()

    def close(self) -> None:
        """Lets other runs in. The lock's file stays, or two of them could each lock their own."""
        if self._lock:
            self._lock.close()

    def save_ledger(self) -> None:
        """Writes it anew, without the lines that no longer hold."""
        lines = []
        for name, digests in sorted(self.ledger.items()):
            lines += [json.dumps([name, each]) + "\n" for each in sorted(digests)]
        write_atomically(self.path / _LEDGER, "".join(lines))

    def is_untouched(self, name: str) -> bool:
        """Returns whether the file is there, just as the kit wrote it."""
        return digest_of_file(self.path / name) in self.ledger.get(name, set()) - {""}

    def write(self, name: str, content: str | bytes) -> None:
        """Writes a file whole, or raises UsageError with the cause."""
        with self.writing(name) as file:
            file.write(encoded(content))

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """Opens a file that is too large to hold in memory."""
        with writing_atomically(self.path / name) as file:
            yield file
            file.flush()
            written = digest_of_file(Path(file.name))
            with (self.path / _LEDGER).open("a", encoding="ascii") as ledger:
                print(json.dumps([name, written]), file=ledger)
            self._move_if_edited(name)
        self.ledger[name] = {written}

    def remove(self, names: Iterable[str]) -> None:
        """Removes files that are out of date, and the folders that this leaves empty."""
        for name in list(names):
            with contextlib.suppress(OSError):  # if it is held open, the next run tries again
                self._move_if_edited(name)
                remove(self.path / name)
                self.ledger.pop(name, None)
                for folder in Path(name).parents[:-1]:
                    (self.path / folder).rmdir()

    def result(self, folder: str) -> Result:
        """Reads one student's result back."""
        return Result.from_json((self.path / STUDENTS / folder / RESULT).read_text("utf-8"))

    def _move_if_edited(self, name: str) -> None:
        if os.path.lexists(self.path / name) and not self.is_untouched(name):
            place = free_path(self.path / "edited" / name)
            place.parent.mkdir(parents=True, exist_ok=True)
            patiently(os.rename, self.path / name, place)
            self.moved.append(place.relative_to(self.path).as_posix())

    def _take_lock(self) -> None:
        """The lock is the operating system's, so it ends with its process, however that ends."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = (self.path / _LOCK).open("ab")
        except OSError as error:
            raise cannot_write(self.path, error) from None
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(self._lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                # Unlike with flock, the grading processes that we fork do not share this lock.
                fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EAGAIN):  # otherwise the drive has no locks
                advice = "Wait for it to finish, or choose another --out."
                raise UsageError(f"Another run is writing in {self.path}. {advice}") from None


def free_path(path: Path) -> Path:
    """Returns the path if nothing is there, or else the first free of name-2.csv, name-3.csv..."""
    free, numbers = path, itertools.count(2)
    while os.path.lexists(free):
        free = path.with_stem(f"{path.stem}-{next(numbers)}")
    return free


def digest(content: str | bytes) -> str:
    """Returns a short text that only equal contents share."""
    return hashlib.sha256(encoded(content)).hexdigest()


def digest_of_file(path: Path) -> str:
    """Returns the `digest` of a file's content, or "" if it cannot be read."""
    total = hashlib.sha256()
    with contextlib.suppress(OSError), path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            total.update(chunk)
        return total.hexdigest()
    return ""


def save_record(path: Path, record: object) -> None:
    """Writes a dataclass as JSON, below a digest by which damage will be noticed."""
    text = json.dumps(record, default=plain)
    write_atomically(path, f"{digest(text)}\n{text}")


def load_record(kind: type[Record], path: Path) -> Record | None:
    """Returns what `save_record` wrote, or None if it is absent, damaged or of another form."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        expected, _, text = path.read_bytes().partition(b"\n")
        if digest(text).encode() == expected:
            return rebuilt(kind, json.loads(text))
    return None
