"""Writes output files whole or not at all, and never over a file that the kit did not write."""

import contextlib
import errno
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from grader.errors import UsageError

_UNFINISHED = ".part"
_TRIES, _SECONDS_BETWEEN_TRIES = 20, 0.05
_ADVICE = {
    errno.ENOSPC: "The disk is full, or has no room for more files (inodes).",
    errno.EMFILE: "Raise the limit with `ulimit -n`.",
    errno.EACCES: "Is it read-only, or open in another program?",
}


class Ledger(NamedTuple):
    """The files that one command wrote in `out`. It leaves other commands' files alone.

    Names start from `out` and use "/".
    """

    out: Path
    command: str

    @property
    def path(self) -> Path:
        """The hidden file that holds the list."""
        return self.out / f".minekit-{self.command}.json"

    def refuse_others(self, names: Iterable[str]) -> None:
        """Raises UsageError if somebody else's file has one of these names."""
        ours = self._read()
        if ours is None:
            return  # the list is damaged, but it shows that this command wrote the folder
        for name in sorted(set(names) - ours):
            if os.path.lexists(self.out / name):
                raise UsageError(
                    f"{self.out / name} exists, and the kit did not write it. "
                    "Move it, or choose another --out."
                )

    def claim(self, names: Iterable[str]) -> None:
        """Adds the names to the list. Call it before writing any of the files."""
        wanted = set(names)
        self.refuse_others(wanted)
        self._record(self.claimed() | wanted)

    def claimed(self) -> set[str]:
        """Returns the names on the list."""
        return self._read() or set()

    def remove_stale(self, current: Iterable[str]) -> None:
        """Removes the other claimed files, and the folders that this leaves empty."""
        ours = self.claimed()
        stale = ours - set(current)
        for name in stale:
            with contextlib.suppress(OSError):
                self._remove(name)
        if stale:
            self._record(ours - stale)

    def _remove(self, name: str) -> None:
        remove(self.out / name)
        for folder in Path(name).parents[:-1]:
            (self.out / folder).rmdir()

    def _read(self) -> set[str] | None:
        """Returns None for a list that is there but cannot be understood."""
        try:
            names = json.loads(self.path.read_bytes())
            return set(filter(_stays_inside, names))
        except OSError:
            return set()
        except (ValueError, TypeError):
            return None

    def _record(self, names: set[str]) -> None:
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps(sorted(names), indent=0))
        except OSError as error:
            raise cannot_write(self.out, error) from None


def _stays_inside(name: str) -> bool:
    path = Path(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def cannot_write(path: Path, error: OSError) -> UsageError:
    """Returns the one line that says why a file or folder could not be written."""
    advice = _ADVICE.get(error.errno or 0, "")
    return UsageError(f"Cannot write {path}: {error.strerror}. {advice}".rstrip())


def encoded(content: str | bytes) -> bytes:
    """Returns the bytes that are written for this content."""
    if isinstance(content, bytes):
        return content
    return content.encode("utf-8", "backslashreplace")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Writes the file whole, or leaves it as it was."""
    with writing_atomically(path) as file:
        file.write(encoded(content))


@contextlib.contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """Opens a hidden file, which takes the place of `path` if the block ends without an error."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}{_UNFINISHED}")
    try:
        with unfinished.open("wb") as file:
            yield file
        patiently(os.replace, unfinished, path)
    except BaseException:
        with contextlib.suppress(OSError):
            unfinished.unlink()
        raise


def remove(path: Path) -> None:
    """Removes a file, if it is there."""
    with contextlib.suppress(FileNotFoundError):
        patiently(os.unlink, path)


def patiently(change: Callable[..., object], *paths: Path) -> None:
    """Tries for about a second: on Windows, a virus scanner or OneDrive may be holding a file."""
    for _ in range(_TRIES):
        try:
            change(*paths)
            return
        except PermissionError:
            time.sleep(_SECONDS_BETWEEN_TRIES)
    change(*paths)


def remove_unfinished(folder: Path) -> None:
    """Removes what `writing_atomically` left in a folder when its process was killed."""
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            process_id = name.removesuffix(_UNFINISHED).rpartition(".")[2]
            if name.startswith(".") and name.endswith(_UNFINISHED) and process_id.isdecimal():
                (folder / name).unlink()
