"""Lists the files of one submission, looking inside folders and zips."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

MAX_SOURCE_BYTES = 256 * 1024


class Refused(Exception):
    """This submission cannot be opened. The message is for its student."""


class Upload(NamedTuple):
    """A file or folder on disk, and the name that the student gave it (an LMS may have changed that)."""

    name: str
    path: Path


class File(NamedTuple):
    name: str  # within the submission, with "/" between folders
    data: bytes


def is_clutter(name: str) -> bool:
    return any(part.startswith(".") or part in ("__MACOSX", "__pycache__", "venv") for part in name.split("/"))


def list_files(uploads: Sequence[Upload]) -> list[File]:
    return [file for upload in uploads for file in _files(upload.name, upload.path) if not is_clutter(file.name)]


def _files(name: str, path: Path) -> Iterator[File]:
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if not child.is_symlink() and not is_clutter(child.name):
                yield from _files(f"{name}/{child.name}", child)
    elif name.lower().endswith(".zip"):
        try:
            with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
                for entry in archive.infolist():
                    if not entry.is_dir():
                        yield File(f"{name}/{entry.filename}", archive.open(entry).read(MAX_SOURCE_BYTES))
        except zipfile.BadZipFile as error:
            raise Refused(f"{name} cannot be opened: {error}") from None
    else:
        with path.open("rb") as file:
            yield File(name, file.read(MAX_SOURCE_BYTES))
