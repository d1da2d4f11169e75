"""A bundle is a dict of files. This reads them from disk, and writes them as a folder or a zip."""

import contextlib
import io
import json
import os
import shlex
import time
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path

import jinja2

from grader.errors import UsageError
from grader.reports.writing import not_ours, remove, write_atomically
from grader.spec.assignment import Assignment

Files = dict[str, bytes]  # by name, with "/" between folders

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_NEVER_COPIED = ("__pycache__", "venv")
_CHECKSUMS = ".minekit/checksums.json"  # of the files as they were written in a folder
_OUR_ZIP = b"Written by minekit"
_MADE_ON_UNIX = 3  # the zip format's code; without it, unzip ignores permissions
_PROGRAM_MODE, _FILE_MODE = 0o100755, 0o100644
_YEAR_2000, _A_YEAR = 946_684_800, 365 * 86_400  # in seconds


def read_folder(folder: Path, leaving_out: Collection[str] = ()) -> Files:
    """Reads every file, but hidden ones, caches, and what `leaving_out` names at the top."""
    files: Files = {}
    try:
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            if path.name.startswith(".") or path.name in (*_NEVER_COPIED, *leaving_out):
                continue
            if path.is_dir():
                files |= within(path.name, read_folder(path))
            else:
                files[path.name] = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return files


def within(folder: str, files: Files) -> Files:
    """Gives the same files, moved into a folder."""
    return {f"{folder}/{name}": data for name, data in files.items()}


def from_template(name: str, assignment: Assignment, **values: object) -> bytes:
    """Fills in templates/NAME.jinja for an assignment."""
    values.update(python=f"3.{assignment.python[1]}", packages=shlex.join(assignment.packages))
    return _TEMPLATES.get_template(f"{name}.jinja").render(assignment=assignment, **values).encode()


def write_folder(out: Path, files: Files) -> None:
    """Replaces an earlier handout, but never a file that was edited or that is somebody else's."""
    earlier: dict[str, int] = {}
    with contextlib.suppress(OSError, ValueError, TypeError):
        earlier = dict(json.loads((out / _CHECKSUMS).read_bytes()))
    names = [name for name in earlier | files if (out / name).is_file()]
    for name in names:
        found = (out / name).read_bytes()
        as_written = [found, found.replace(b"\r\n", b"\n")]  # git may change line endings
        if files.get(name) in as_written or earlier.get(name, -1) in map(zlib.crc32, as_written):
            continue
        if name not in earlier:
            raise not_ours(out / name)
        raise UsageError(
            f"{out / name} has been edited, and that work would be lost. "
            "Move it, or choose another --out."
        )
    for name, data in files.items():
        write_atomically(out / name, data)
    for stale in (out / name for name in names if name not in files):
        if out.resolve() in stale.resolve().parents:
            with contextlib.suppress(OSError):
                remove(stale)
                os.removedirs(stale.parent)  # as far as they are empty
    checksums = {name: zlib.crc32(data) for name, data in sorted(files.items())}
    write_atomically(out / _CHECKSUMS, json.dumps(checksums, indent=0))


def write_zip(out: Path, files: Files) -> None:
    """Writes a zip, but never over one that the kit did not write."""
    if out.exists() and not _is_our_zip(out):
        raise not_ours(out)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = _OUR_ZIP
        for name, data in sorted(files.items()):
            # Python trusts its bytecode while a file's time and size stay, so the time follows
            # the content. The same files still give the same zip.
            entry = zipfile.ZipInfo(name, time.gmtime(_YEAR_2000 + zlib.crc32(data) % _A_YEAR)[:6])
            entry.create_system = _MADE_ON_UNIX
            mode = _PROGRAM_MODE if data.startswith(b"#!") else _FILE_MODE
            entry.external_attr = mode << 16  # the upper half holds Unix permissions
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(out, packed.getvalue())


def _is_our_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _OUR_ZIP
    except (OSError, zipfile.BadZipFile):
        return False
