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
            elif kinds.bytes_wanted(name):
                with open(path, "rb") as file:  # one byte more shows that it is too large
                    self._add_file(name, file.read(kinds.bytes_wanted(name) + 1))
            else:
                self._add_file(name, b"")
        except OSError as error:
            remark = f"it cannot be read: {error.strerror}"
            self.files.append(File(name, remark=remark, refused=True, unreadable=True))

    def _add_folder(self, name: str, path: str) -> None:
        if name.count("/") >= limits.MAX_FOLDER_DEPTH:
            self._refuse(name, f"is more than {limits.MAX_FOLDER_DEPTH} folders deep")
            return
        for child in kinds.worth_opening(os.listdir(path)):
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
        file = File(name, remark=kinds.kind_of(name))
        if kinds.may_be_python(name):
            file = _as_code(name, content)
        self._code_bytes += len((file.text or "").encode(errors="replace"))
        if self._code_bytes > limits.MAX_CODE_BYTES:
            raise Refused(f"holds more than {limits.MAX_CODE_BYTES // limits.MB} MB of Python")
        # Data has the same allowance as code, for one file and for all.
        room = min(limits.MAX_SOURCE_BYTES, limits.MAX_CODE_BYTES - self._data_bytes)
        if kinds.may_be_data(name) and len(content) <= room:
            self._data_bytes += len(content)
            file = file._replace(data=content)
        self.files.append(file)

    def _refuse(self, name: str, reason: str) -> None:
        self.files.append(File(name, remark=f"it {reason}", refused=True))


def _as_code(name: str, content: bytes) -> File:
    """The file with its text if that is Python, or else with a remark on what it is."""
    is_meant_as_code = kinds.is_named_python(name)
    text = decode(content)
    kind = kinds.kind_of(name, text)
    if kind:
        return File(name, remark=kind)
    is_notebook = notebooks.is_notebook(text) or kinds.suffix_of(name) == "ipynb"
    limit = kinds.bytes_wanted(name) if is_notebook else limits.MAX_SOURCE_BYTES
    if len(content) > limit:
        return File(name, remark=f"it is larger than {limit // 1024} KB", refused=is_meant_as_code)
    if is_notebook:
        notebook = notebooks.read(text)
        if notebook:
            return File(name, notebook.code, notebook=notebook)
        is_too_long = len(content) > limits.MAX_SOURCE_BYTES
        if is_too_long or text.lstrip().startswith("{") or not code.compiles(text):
            return File(name, remark="a Jupyter notebook that is damaged or too long", refused=True)
    return File(name, text) if is_meant_as_code or "def " in text else File(name)
