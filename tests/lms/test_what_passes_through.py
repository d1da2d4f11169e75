"""Environments, notebooks and data files, in every shape of download."""

import json
import stat
import zipfile

import pytest
from kit import FILE, GOOD, write, zipped
from lms_kit import LIBRARY

from grader.course.download import read_download
from grader.course.entries import Unpacker
from grader.intake import limits
from grader.intake.limits import Refused
from grader.intake.zips import Unzipper

CODE = GOOD + '\nSETTINGS = "settings.json"\n'
NOTEBOOK = json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": [CODE]}]})
FOLDERS = {
    "plain": "env/",
    "moodle": "Sam Lee_1_assignsubmission_file/",
    "brightspace": "1-2 - Sam Lee- Mar 6, 2026 905 PM/",
    "class of one, wrapped": "submissions/venv/",
}
ZIPS = {
    "plain": "venv.zip",
    "canvas": "leesam_401_901_hw.zip",
    "blackboard": "Lab_slee_attempt_2026-03-06-21-05-33_hw.zip",
    "moodle": "Sam Lee_1_assignsubmission_file/hw.zip",
}


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def project(prefix, environment, work):
    files = {f"{prefix}{environment}lib/module{n}.py": "x = 1" for n in range(30)}
    files |= {
        f"{prefix}{environment}pyvenv.cfg": "",
        link(f"{prefix}{environment}bin/python"): "/x",
    }
    return files | {prefix + name: text for name, text in (work | {"settings.json": "{}"}).items()}


def submissions(source, tmp_path):
    unpacker = Unpacker(LIBRARY, tmp_path)
    students = read_download(source, unpacker, []).students
    return {student.id: unpacker.read(student.attempts[0].files) for student in students}


@pytest.mark.parametrize("work", [{FILE: CODE}, {"lab.ipynb": NOTEBOOK}], ids=["py", "notebook"])
@pytest.mark.parametrize("environment", ["tools/", ""], ids=["beside", "around"])
def test_the_work_and_its_data_arrive_without_the_environment(
    tmp_path, monkeypatch, environment, work
):
    monkeypatch.setattr(limits, "MAX_FILES", 20)
    downloads = [project(folder, environment, work) for folder in FOLDERS.values()]
    packed = zipped(project("hw/", environment, work))
    downloads += [{name: packed} for name in ZIPS.values()]
    downloads.append({"nested.zip": zipped({"inner.zip": packed})})
    for number, files in enumerate(downloads):
        for name, content in files.items():
            write(tmp_path / f"class{number}" / getattr(name, "filename", name), content)
        as_zip = write(tmp_path / f"class{number}.zip", zipped(files))
        for source in (as_zip, tmp_path / f"class{number}"):
            (submission,) = submissions(source, tmp_path).values()
            assert "def calculate_clues" in submission.sources[LIBRARY.module][1]
            assert (submission.data_files, submission.flags) == ({"settings.json": b"{}"}, ())


def test_the_instructors_own_environment_is_no_student(tmp_path):
    files = {"a.ipynb": NOTEBOOK, f"env/{FILE}": GOOD, "py/pyvenv.cfg": "", "py/bin/tool.py": ""}
    assert set(submissions(write(tmp_path / "class.zip", zipped(files)), tmp_path)) == {"a", "env"}


def test_a_zip_on_disk_may_be_larger_than_what_is_read_of_it(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 50_000)
    large = {zipfile.ZipInfo("env/lib/large.so"): bytes(100_000), "env/pyvenv.cfg": "", FILE: GOOD}
    path = write(tmp_path / "hw.zip", zipped(large))
    assert dict(Unzipper().unzip(str(path))) == {FILE: GOOD.encode()}
    write(path, zipped({f"{n:0200}": "" for n in range(300)}))
    with pytest.raises(Refused, match="index"):
        dict(Unzipper().unzip(str(path)))


def test_a_full_disk_is_not_the_students_fault(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    source = write(tmp_path / "class.zip", zipped({"a.py": GOOD, "b.py": GOOD}))
    monkeypatch.setattr(type(source), "open", full)
    submission = submissions(source, tmp_path)["a"]
    assert submission.unreadable and "No space" in submission.problem
