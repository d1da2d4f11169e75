"""A bundle is a dict of files. This reads them from disk, and writes them as a folder or a zip."""

import io
import shlex
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import jinja2

from grader.errors import UsageError
from grader.reports.writing import Ledger, write_atomically
from grader.spec.assignment import Assignment

Files = dict[str, bytes]  # by name, with "/" between folders

_TEMPLATES = Path(__file__).parent / "templates"
_NEVER_COPIED = ("__pycache__", "venv")
_OUR_ZIP = b"Written by minekit"
_MADE_ON_UNIX = 3  # the zip format's code; without it, unzip ignores permissions
_PROGRAM_MODE = 0o100755
_FILE_MODE = 0o100644


def read_folder(folder: Path, leaving_out: Iterable[str] = ()) -> Files:
    """Reads every file in a folder, other than hidden files and caches.

    `leaving_out` names more files and folders to skip, from the top of this one.
    """
    unwanted = {folder / name for name in leaving_out}
    files = {}
    try:
        for path in _files_in(folder, unwanted):
            files[path.relative_to(folder).as_posix()] = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return files


def _files_in(folder: Path, unwanted: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path in unwanted or path.name.startswith(".") or path.name in _NEVER_COPIED:
            continue
        if path.is_dir():
            yield from _files_in(path, unwanted)
        else:
            yield path


def within(folder: str, files: Files) -> Files:
    """Gives the same files, moved into a folder."""
    return {f"{folder}/{name}": data for name, data in files.items()}


def from_template(name: str, assignment: Assignment, **values: object) -> bytes:
    """Fills in templates/NAME.jinja for an assignment."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    major, minor = assignment.python
    text = templates.get_template(f"{name}.jinja").render(
        assignment=assignment,
        python=f"{major}.{minor}",
        packages=shlex.join(assignment.packages),
        **values,
    )
    return text.encode()


def write_folder(out: Path, files: Files) -> None:
    """Writes the files, and removes those of an earlier handout that are no longer wanted."""
    ledger = Ledger(out, "handout")
    ledger.claim(files)
    try:
        for name, data in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(out / name, data)
    except OSError as error:
        raise UsageError(f"Cannot write in {out}: {error.strerror}.") from None
    ledger.remove_stale(files)


def write_zip(out: Path, files: Files) -> None:
    """Writes a zip, but never over one that the kit did not write."""
    if out.exists() and not _is_our_zip(out):
        raise UsageError(
            f"{out} exists, and the kit did not write it. Move it, or choose another --out."
        )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, _zipped(files))
    except OSError as error:
        raise UsageError(f"Cannot write {out}: {error.strerror}.") from None


def _zipped(files: Files) -> bytes:
    """The same files always give the same bytes, since no entry holds the time."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = _OUR_ZIP
        for name, data in sorted(files.items()):
            mode = _FILE_MODE
            if data.startswith(b"#!"):
                mode = _PROGRAM_MODE
            entry = zipfile.ZipInfo(name)
            entry.create_system = _MADE_ON_UNIX
            entry.external_attr = mode << 16  # the upper half holds Unix permissions
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _is_our_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _OUR_ZIP
    except (OSError, zipfile.BadZipFile):
        return False
