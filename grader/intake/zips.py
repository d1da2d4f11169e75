"""The one reader of zips, a student's or a whole class's. No name in one ever becomes a path.

`Zip` reads any zip. `Unzipper` takes the work out of a student's, in memory and within limits.
"""

import contextlib
import errno
import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from grader.intake import kinds, limits
from grader.intake.limits import MB, Refused

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_UNIX_MODE_SHIFT = 16  # the mode is the upper half of an entry's attributes
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks others whole
_CHUNK_BYTES = MB
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)
_INDEX_ENTRY = b"PK\x01\x02"  # starts each entry of the index, which is at the end of a zip


@dataclass(frozen=True, slots=True)
class Member:
    """One entry of a zip's index."""

    path: str  # as the zip gives it, but with "/" between folders
    info: zipfile.ZipInfo

    @property
    def parts(self) -> list[str]:
        """The names along the path, which may include ".."."""
        return [part for part in self.path.split("/") if part not in ("", ".")]

    @property
    def is_folder(self) -> bool:
        """Whether it holds no content of its own."""
        return self.path.endswith("/") or not self.parts

    @property
    def is_absolute(self) -> bool:
        """Whether the path starts at the root or at a drive."""
        return bool(self.parts and re.match(r"/|[A-Za-z]:/", self.path))

    @property
    def is_encrypted(self) -> bool:
        """Whether reading it would take a password."""
        return bool(self.info.flag_bits & _ENCRYPTED_FLAG)

    @property
    def defect(self) -> str:
        """Why it is never read, to complete "it ...". Empty for an ordinary file."""
        if ".." in self.parts:
            return "has a path that leads outside its folder"
        if stat.S_ISLNK(self.info.external_attr >> _UNIX_MODE_SHIFT):
            return "is a link"
        if self.is_encrypted:
            return "is encrypted with a password"
        return ""


class Zip:
    """An open zip. Whatever is wrong with it or with a member raises `Refused`."""

    def __init__(self, file: Path | IO[bytes]) -> None:
        with _refusing_damage("is damaged, or is not a zip"):
            self._archive = zipfile.ZipFile(file)
        self.members = [Member(_path(info), info) for info in self._archive.infolist()]

    def chunks(self, member: Member, limit: int) -> Iterator[bytes]:
        """Yields a member's first `limit` bytes, whatever size the index claims."""
        if member.defect:
            raise Refused(member.defect)
        if member.info.compress_type not in _BOUNDED_METHODS:
            raise Refused("is compressed in an unusual way; an ordinary zip (Deflate) is needed")
        with _refusing_damage("is damaged"), self._archive.open(member.info) as file:
            yield from chunks_of(file, limit)

    def read(self, member: Member, limit: int) -> bytes:
        """Returns a member's first `limit` bytes."""
        return b"".join(self.chunks(member, limit))


def chunks_of(file: IO[bytes], limit: int) -> Iterator[bytes]:
    """Yields a file's first `limit` bytes, a little at a time."""
    while limit > 0:
        chunk = file.read(min(limit, _CHUNK_BYTES))
        if not chunk:
            return
        limit -= len(chunk)
        yield chunk


@contextlib.contextmanager
def _refusing_damage(reason: str) -> Iterator[None]:
    """Lets this computer's own trouble through, so that it never counts against a student."""
    try:
        yield
    except _DAMAGE:
        raise Refused(reason) from None
    except OSError as error:
        if error.errno != errno.EINVAL:  # which means that the index points before the file
            raise
        raise Refused(reason) from None


def _path(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG and not name.isascii():
        with contextlib.suppress(UnicodeError):  # many tools write UTF-8 without saying so
            name = name.encode("cp437").decode("utf-8")
    return name.replace("\\", "/")


class Unzipper:
    """All the zips of one submission share its allowance."""

    def __init__(self) -> None:
        self._bytes = 0
        self._entries = 0
        self._files = 0

    def unzip(self, source: bytes | str, depth: int = 1) -> Iterator[tuple[str, bytes]]:
        """Yields each file's name, and as much of its content as is of use. Raises `Refused`.

        `source` is the zip's content or its path. Only one on disk may be large.
        """
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise Refused(f"has zips within zips, more than {limits.MAX_ARCHIVE_DEPTH} deep")
        with _opened(source) as file:
            self._count_entries(file)
            archive = Zip(file)
            members = _without_clutter(archive.members)
            for member in members:
                self._admit(member)
            for member in members:
                yield from self._files_in(archive, member, depth)

    def _count_entries(self, file: IO[bytes]) -> None:
        """Counts before the index is parsed, which takes far more memory than its bytes do."""
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - limits.MAX_ARCHIVE_BYTES))
        self._entries += file.read().count(_INDEX_ENTRY)
        if self._entries > limits.MAX_ARCHIVE_ENTRIES:
            raise Refused(f"holds more than {limits.MAX_ARCHIVE_ENTRIES} entries")

    def _admit(self, member: Member) -> None:
        parts = member.parts
        if len(parts) > limits.MAX_FOLDER_DEPTH or max(map(len, parts)) > limits.MAX_NAME_LENGTH:
            raise Refused(
                f"has folders more than {limits.MAX_FOLDER_DEPTH} deep, or an overlong name"
            )
        if member.defect:
            raise Refused(f"holds a file that {member.defect}")
        self._files += 1
        self._bytes += max(member.info.file_size, member.info.compress_size)
        if self._files > limits.MAX_FILES:
            raise Refused(f"holds more than {limits.MAX_FILES} files")
        if self._bytes > limits.MAX_ARCHIVE_BYTES:
            raise Refused(f"unpacks to more than {limits.MAX_ARCHIVE_BYTES // MB} MB")

    def _files_in(self, archive: Zip, member: Member, depth: int) -> Iterator[tuple[str, bytes]]:
        name = "/".join(member.parts)
        if kinds.suffix_of(name) == "zip":
            inner = archive.read(member, member.info.file_size)
            for inner_name, content in self.unzip(inner, depth + 1):
                yield f"{name}/{inner_name}", content
        elif kinds.bytes_wanted(name):
            # One byte more shows that the file is too large.
            yield name, archive.read(member, kinds.bytes_wanted(name) + 1)
        else:
            yield name, b""


class _FileWithBoundedReads(io.BufferedReader):
    """zipfile takes the whole index in one read, however large the zip says that it is."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > limits.MAX_ARCHIVE_BYTES:
            raise Refused(f"has an index of more than {limits.MAX_ARCHIVE_BYTES // MB} MB")
        return super().read(size)


def _opened(source: bytes | str) -> IO[bytes]:
    if isinstance(source, bytes):
        _check_size(len(source), limits.MAX_ARCHIVE_BYTES)
        return io.BytesIO(source)
    _check_size(os.path.getsize(source), limits.MAX_ZIP_BYTES)
    return _FileWithBoundedReads(io.FileIO(source))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Refused(f"is larger than {limit // MB} MB")


def _without_clutter(members: list[Member]) -> list[Member]:
    """Returns the files, without those of an environment or an editor."""
    environments = kinds.environments_among("/".join(member.parts) for member in members)
    kept = []
    for member in members:
        parts = member.parts
        if ".." in parts or member.is_absolute:
            raise Refused("holds a path that leads outside it")
        if member.is_folder or kinds.is_clutter("/".join(parts)):
            continue
        if environments.isdisjoint(_paths_down_to(parts[: limits.MAX_FOLDER_DEPTH])):
            kept.append(member)
    return kept


def _paths_down_to(parts: list[str]) -> Iterator[str]:
    for depth in range(len(parts)):
        yield "/".join(parts[: depth + 1])
