"""Lists the files of one submission, looking inside folders and zips."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.decoding import decode
from grader.intake import code, kinds, limits, notebooks
from grader.intake.limits import Refused
from grader.intake.zips import Unzipper


class Upload(NamedTuple):
    """A file or folder on disk, and the name that the student gave it before an LMS changed it."""

    name: str
    path: Path


class File(NamedTuple):
    """One file of a submission, read as far as is of use."""

    name: str  # within the submission, with "/" between folders
    text: str | None = None  # if it may be Python
    remark: str = ""  # otherwise, what it is
    refused: bool = False  # it might hold the work, but was not opened
    unreadable: bool = False  # the reason lies with this computer, not with the student
    data: bytes | None = None  # its content, if the student's code might read it
    notebook: notebooks.Notebook | None = None  # from which the text was taken

    @property
    def base_name(self) -> str:
        """The name without its folders."""
        return kinds.base_name(self.name)

    @property
    def folder(self) -> str:
        """The rest of the name. It ends in "/" or is empty."""
        return self.name.removesuffix(self.base_name)


def list_files(uploads: Sequence[Upload]) -> list[File]:
    """Every file in the uploads. Raises `Refused` if the whole is over a limit.

    One bad file or zip only gets a remark.
    """
    lister = _Lister()
    for name, path in uploads:
        # A link to a whole folder is the instructor's arrangement. No other link is followed.
        lister.add(name, os.fspath(path), may_be_link=os.path.isdir(path))
    return lister.files


class _Lister:
    def __init__(self) -> None:
        self.files: list[File] = []
        self._seen = 0
        self._code_bytes = 0
        self._data_bytes = 0
        self._unzipper = Unzipper()

    def add(self, name: str, path: str, may_be_link: bool = False) -> None:
        self._seen += 1
        if self._seen > limits.MAX_FILES:
            raise Refused(f"holds more than {limits.MAX_FILES} files")
        try:
            mode = stat.S_IFDIR if may_be_link else os.lstat(path).st_mode
            if stat.S_ISDIR(mode):
                self._add_folder(name, path)
            elif stat.S_ISLNK(mode):
                self._refuse(name, "is a link")
            elif not stat.S_ISREG(mode):
                self._refuse(name, "is not an ordinary file")
            elif kinds.suffix_of(name) == "zip":
                self._add_zip(name, path)
            else:
                self._add_file(name, _read(path, kinds.bytes_wanted(name)))
        except OSError as error:
            remark = f"it cannot be read: {error.strerror}"
            self.files.append(File(name, remark=remark, refused=True, unreadable=True))

    def _add_folder(self, name: str, path: str) -> None:
        if name.count("/") >= limits.MAX_FOLDER_DEPTH:
            self._refuse(name, f"is more than {limits.MAX_FOLDER_DEPTH} folders deep")
            return
        children = set(os.listdir(path))
        for child in sorted(children - kinds.environment_parts(children)):
            if not kinds.is_clutter(child):
                self.add(f"{name}/{child}", os.path.join(path, child))

    def _add_zip(self, name: str, path: str) -> None:
        try:
            members = list(self._unzipper.unzip(path))
        except Refused as refusal:
            self._refuse(name, str(refusal))
            return
        for inner, content in members:
            self._add_file(f"{name}/{inner}", content)
        if not members:
            self.files.append(File(name, remark="an empty zip"))

    def _add_file(self, name: str, content: bytes) -> None:
        file = File(name, remark=kinds.kind_by_name(name))
        if kinds.may_be_python(name):
            file = _as_code(name, content)
        if file.text is not None:
            self._code_bytes += len(file.text.encode(errors="replace"))
        if self._code_bytes > limits.MAX_CODE_BYTES:
            raise Refused(f"holds more than {limits.MAX_CODE_BYTES // limits.MB} MB of Python")
        if kinds.may_be_data(name) and self._has_room_for(content):
            self._data_bytes += len(content)
            file = file._replace(data=content)
        self.files.append(file)

    def _has_room_for(self, data: bytes) -> bool:
        """Data has the same allowance as code, for one file and for all."""
        total = self._data_bytes + len(data)
        return len(data) <= limits.MAX_SOURCE_BYTES and total <= limits.MAX_CODE_BYTES

    def _refuse(self, name: str, reason: str) -> None:
        self.files.append(File(name, remark=f"it {reason}", refused=True))


def _as_code(name: str, content: bytes) -> File:
    """The file with its text if that is Python, or else with a remark on what it is."""
    is_meant_as_code = kinds.is_named_python(name)
    text = decode(content)
    kind = kinds.kind_by_content(text)
    if kind:
        return File(name, remark=kind)
    if len(content) > kinds.bytes_wanted(name):
        return _too_large(name, kinds.bytes_wanted(name), is_meant_as_code)
    if notebooks.is_notebook(text) or kinds.suffix_of(name) == "ipynb":
        notebook = notebooks.read(text, limits.MAX_SOURCE_BYTES)
        if notebook:
            return File(name, notebook.code, notebook=notebook)
        if not code.compiles(text) or text.lstrip().startswith("{"):
            remark = "a Jupyter notebook that is damaged or too long"
            return File(name, remark=remark, refused=True)
    if len(content) > limits.MAX_SOURCE_BYTES:
        return _too_large(name, limits.MAX_SOURCE_BYTES, is_meant_as_code)
    if is_meant_as_code or "def " in text:
        return File(name, text)
    return File(name)


def _too_large(name: str, limit: int, is_meant_as_code: bool) -> File:
    return File(name, remark=f"it is larger than {limit // 1024} KB", refused=is_meant_as_code)


def _read(path: str, limit: int) -> bytes:
    """One byte more than the limit shows that it was passed."""
    if not limit:
        return b""
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)
