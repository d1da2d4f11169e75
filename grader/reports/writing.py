"""Writes output files whole or not at all, and says plainly why when that cannot be done."""

import contextlib
import errno
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from grader.errors import UsageError

_UNFINISHED = ".part"
_TRIES, _SECONDS_BETWEEN_TRIES = 20, 0.05
_ADVICE = {
    errno.ENOSPC: "The disk is full, or has no room for more files (inodes).",
    errno.EMFILE: "Raise the limit with `ulimit -n`.",
    errno.EACCES: "Is it read-only, or open in another program?",
}


def not_ours(path: Path) -> UsageError:
    """Returns the refusal to write over somebody else's file."""
    return UsageError(
        f"{path} exists, and the kit did not write it. Move it, or choose another --out."
    )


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
    """Writes the file whole, with its folder if need be, or raises UsageError with the cause."""
    with writing_atomically(path) as file:
        file.write(encoded(content))


@contextlib.contextmanager
def writing_atomically(path: Path) -> Iterator[BinaryIO]:
    """Opens a hidden file, which takes the place of `path` if the block ends without an error."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}{_UNFINISHED}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("wb") as file:
            yield file
        patiently(os.replace, unfinished, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            unfinished.unlink()
        if isinstance(error, OSError):
            raise cannot_write(path, error) from None
        raise


def remove(path: Path) -> None:
    """Removes a file, if it is there."""
    with contextlib.suppress(FileNotFoundError):
        patiently(os.unlink, path)


def patiently(change: Callable[..., None], *paths: Path) -> None:
    """Tries for about a second: on Windows, a virus scanner or OneDrive may be holding a file."""
    for _ in range(_TRIES):
        with contextlib.suppress(PermissionError):
            return change(*paths)
        time.sleep(_SECONDS_BETWEEN_TRIES)
    change(*paths)


def remove_unfinished(root: Path, folders: str) -> None:
    """Removes what a killed `writing_atomically` left in the folders that match a glob pattern."""
    for path in list(root.glob(f"{folders}/.*{_UNFINISHED}")):
        if path.stem.rpartition(".")[2].isdecimal():  # the id of its process
            with contextlib.suppress(OSError):
                path.unlink()
