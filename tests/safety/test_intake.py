import os
from dataclasses import replace

import pytest
from kit import FILE, GOOD, ROOT, write, zipped

from grader.grading import load_assignment, with_grader
from grader.intake import limits
from grader.intake.files import Upload
from grader.intake.submission import read_submission

LIBRARY = load_assignment("library")
MODULE = "minesweeper_library"
STARTER = (ROOT / "starter/library" / FILE).read_text(encoding="utf-8")
ACCENTED = "# Name: José Müller\n" + GOOD
WINDOW = '"""The window."""\n\n\ndef show(size):\n    """Shows it."""\n    return size * 2\n'
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and pipes")


@pytest.fixture
def read(tmp_path):
    def read_folder(files, assignment=LIBRARY):
        folder = tmp_path / "José [late] (2)"
        folder.mkdir(exist_ok=True)
        for name, content in files.items():
            write(folder / name, content)
        return read_submission([Upload(folder.name, folder)], assignment)

    return read_folder


@pytest.fixture
def guarded(tmp_path):
    """An assignment with one protected program and one that is merely provided."""
    write(tmp_path / "spec/starter/window.py", WINDOW)
    write(tmp_path / "spec/starter/play.py", "SIZE = 1\n")
    return replace(LIBRARY, folder=tmp_path / "spec", protected=("window.py",))


SAVED = {
    "bom": ACCENTED.encode("utf-8-sig"),
    "utf-16": ACCENTED.encode("utf-16"),
    "utf-16-le": ACCENTED.encode("utf-16-le"),
    "utf-16-be": ACCENTED.encode("utf-16-be"),
    "cp1252": ACCENTED.encode("cp1252"),
    "crlf": ACCENTED.replace("\n", "\r\n"),
    "cr": ACCENTED.replace("\n", "\r"),
    "ctrl-z": ACCENTED + "\x1a",
    "padded": ACCENTED + "\0" * 9,
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_text(read, way):
    submission = read({FILE: SAVED[way]})
    assert submission.sources == {MODULE: (FILE, ACCENTED)}
    assert (submission.name, submission.notes, submission.flags) == ("José Müller", (), ())


@pytest.mark.parametrize(
    "name",
    [
        f"{MODULE} (1).py",
        f"{FILE}.txt",
        f"{FILE}.py",
        FILE.upper(),
        f"{MODULE}.txt",
        MODULE,
        "José [1].py",
    ],
)
def test_a_wrong_file_name_gets_a_note_and_nothing_worse(read, name):
    submission = read({name: GOOD, "scratch.py": "print(1)", "notes.txt": "def is hard"})
    assert submission.sources == {MODULE: (name, GOOD)}
    assert name in submission.notes[0] and FILE in submission.notes[0]
    assert not submission.flags and not submission.deductions


def test_a_zip_with_a_nested_folder_and_clutter(read):
    files = {
        f"hw/src/{FILE}": GOOD,
        f"__MACOSX/hw/src/._{FILE}": "\0\5\0",
        f"hw/env/lib/{FILE}": "",
        "hw/env/pyvenv.cfg": "x",
        "hw/": "",
    }
    submission = read({"outer.zip": zipped({"HW.ZIP": zipped(files)})})
    assert (submission.sources, submission.flags) == ({MODULE: (FILE, GOOD)}, ())


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("homework.docx", zipped({"word/document.xml": ""}), "Word"),
        ("homework.pdf", "%PDF-1.4", "PDF"),
        ("homework.ipynb", "{}", "notebook"),
        ("Mines.java", "class Mines {}", "Java"),
        ("work.rar", "Rar!", "not a zip"),
        ("work.zip", zipped({}), "empty zip"),
        (FILE, zipped({"word/document.xml": ""}), "Word"),
        (FILE, "{\\rtf1\\ansi def show_mines(board):\\par}", "RTF"),
        (FILE, '{\n "cells": [{"cell_type": "code"}]}', "notebook"),
        (FILE, "\n\n<!DOCTYPE html>\n<html>", "web page"),
        (FILE, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + b">", "not plain text"),
        (FILE, GOOD + "#" * limits.MAX_SOURCE_BYTES, "256 KB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_missing_says_what_was_found(read, name, content, said):
    submission = read({name: content})
    assert not submission.sources
    assert name in submission.problem and said in submission.problem


def test_an_empty_folder_is_missing(read):
    assert "empty" in read({".DS_Store": "x"}).problem


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    assert (
        "cannot be read" in read_submission([Upload(FILE, tmp_path / "gone.py")], LIBRARY).problem
    )


@posix_only
def test_links_and_pipes_are_not_opened(tmp_path):
    classmate = write(tmp_path / "classmate" / FILE, GOOD)
    own = tmp_path / "own"
    own.mkdir()
    (own / FILE).symlink_to(classmate)
    (own / "folder").symlink_to(classmate.parent)
    os.mkfifo(own / "pipe.py")
    for uploads in ([Upload("own", own)], [Upload(path.name, path) for path in own.glob("*.py")]):
        problem = read_submission(uploads, LIBRARY).problem
        assert (
            f"{FILE} (it is a link)" in problem
            and "pipe.py (it is not an ordinary file)" in problem
        )
    assert read_submission([Upload(FILE, own / FILE)], LIBRARY, siblings=True).sources


def test_a_bad_zip_beside_the_work_does_not_cost_it(read):
    submission = read({FILE: GOOD, "backup.zip": "PK"})
    assert submission.sources and [flag.id for flag in submission.flags] == ["file-not-opened"]


def test_folders_are_bounded(read, monkeypatch):
    assert "20 folders deep" in read({"d/" * 21 + FILE: GOOD}).problem
    assert "2 MB of Python" in read({f"{n}.py": "#" * 250_000 for n in range(9)}).problem
    monkeypatch.setattr(limits, "MAX_FILES", 5)
    assert "more than 5 files" in read({}).problem


@pytest.mark.parametrize(
    ("files", "graded", "flagged"),
    [
        ({FILE: GOOD, "old.py": GOOD + "# longer"}, GOOD, False),
        ({FILE: STARTER, "mine.py": GOOD}, STARTER, True),
        ({FILE: GOOD, f"old/{FILE}": GOOD + "# older"}, GOOD, True),
        ({FILE: GOOD, f"copy/{FILE}": GOOD}, GOOD, False),
        ({FILE: "{\\rtf1 }", "mine.py": GOOD}, GOOD, False),
        (
            {"a.py": "def main(): pass\n" * 200, "b.py": "def showMines(b): print(b)"},
            "def showMines(b): print(b)",
            False,
        ),
        (
            {"a.py": "x = 1\n" * 20, "b.py": "def calc_clues(b)\n  b"},
            "def calc_clues(b)\n  b",
            False,
        ),
        ({f"{MODULE} (1).py": STARTER, "mine.py": GOOD}, GOOD, True),
        ({f"{MODULE} (2).py": GOOD + "# older", f"{MODULE} (10).py": GOOD}, GOOD, True),
        ({"hw.py": "print(1)"}, "print(1)", False),
    ],
    ids=range(10),
)
def test_which_file_is_graded(read, files, graded, flagged):
    submission = read(files)
    assert submission.sources[MODULE][1] == graded
    assert [flag.id for flag in submission.flags] == ["several-files"] * flagged


def test_helpers_and_packages_are_those_that_are_imported(read):
    main = "from tools import (\n  grid)\nimport os, \\\n  extra\n" + GOOD
    files = {
        "tools/__init__.py": "",
        "tools/grid.py": "import deep",
        "extra (1).py": "",
        "lib/deep.py": "",
    }
    submission = read(
        {f"hw/{name}": text for name, text in (files | {FILE: main, "conftest.py": ""}).items()}
    )
    assert {module: file for module, (file, _) in submission.sources.items()} == {
        MODULE: FILE,
        "tools": "tools/__init__.py",
        "tools.grid": "tools/grid.py",
        "extra": "extra (1).py",
        "deep": "deep.py",
    }


def test_siblings_of_a_lone_file_are_read_only_on_request(tmp_path):
    main = write(tmp_path / FILE, "import tools\n" + GOOD)
    for name, text in {"tools.py": "from parts import a", "parts/a.py": "", "other.py": ""}.items():
        write(tmp_path / name, text)
    assert set(read_submission([Upload(FILE, main)], LIBRARY).sources) == {MODULE}
    with_siblings = read_submission([Upload(FILE, main)], LIBRARY, siblings=True).sources
    assert {"tools", "parts.a"} < set(with_siblings) and "other" not in with_siblings


def test_a_provided_program_is_never_graded(read, guarded):
    assert "Play (1).py (a provided program)" in read({"Play (1).py": GOOD}, guarded).problem


@pytest.mark.parametrize(
    ("copy", "changed"),
    [
        (WINDOW.encode("utf-16"), False),
        ("# mine\ndef show( size ):\r\n\treturn size*2  # double\r\n", False),
        (WINDOW.replace("2", "3"), True),
        (WINDOW + "oops(", True),
    ],
    ids=range(4),
)
def test_a_protected_program_must_keep_its_code_and_never_runs(read, guarded, copy, changed):
    submission = read(
        {FILE: "import window, play\n" + GOOD, "window.py": copy, "play.py": "SIZE = 2"}, guarded
    )
    assert [(each.id, each.points) for each in submission.deductions] == [
        ("provided-code-changed", 1)
    ] * changed
    assert (submission.sources["window"][1], submission.sources["play"][1]) == (WINDOW, "SIZE = 2")


def test_provided_programs_can_be_imported_without_being_handed_in(read, guarded):
    assert set(read({FILE: "import window, play\n" + GOOD}, guarded).sources) == {
        MODULE,
        "window",
        "play",
    }


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("# Name:", ""),
        ("#name :  Ana \t Ruiz ", "Ana Ruiz"),
        ("# Name: ____", ""),
        ("# NAME: <your name>", ""),
    ],
)
def test_the_name_line(read, line, name):
    assert read({FILE: f"{line}\nx = 1\n"}).name == name


def test_a_file_that_this_computer_cannot_read_is_an_error_and_not_a_zero(tmp_path):
    library = load_assignment("library")
    submission = read_submission([Upload(FILE, tmp_path / "gone.py")], library)
    result = with_grader(library, 1, [], lambda grader: grader.grade(submission, "student"))
    assert (result.status, result.score) == ("error", None)
