import errno
import os
from functools import partial

import pytest
from course_kit import code_in, run, spec_with, taken_in
from kit import (
    FILE,
    GOOD,
    ROOT,
    checked,
    grade_source,
    write,
    write_all,
    zipped,
)

MODULE = "minesweeper_library"
STARTER = (ROOT / "starter/library" / FILE).read_text(encoding="utf-8")
ACCENTED = "# Name: José Müller\n" + GOOD
WINDOW = '"""The window."""\n\n\ndef show(size):\n    """Shows it."""\n    return size * 2\n'
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and pipes")


@pytest.fixture
def read(tmp_path):
    return partial(taken_in, tmp_path)


@pytest.fixture
def guarded(tmp_path):
    """The options for an assignment with one protected program and one that is merely provided."""
    spec = spec_with(tmp_path / "spec", "", 'protected = ["window.py"]')
    write_all(spec / "starter", {FILE: STARTER, "window.py": WINDOW, "play.py": "SIZE = 1\n"})
    return "--assignment", spec


def remarks(result):
    """The notes, but for those that every made-up result and every unsigned file has."""
    return [note for note in result.notes[1:] if "# Name:" not in note]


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
    result = read({FILE: SAVED[way]})
    assert code_in(result) == {FILE: ACCENTED}
    assert (result.name, result.notes[1:], result.flags) == ("José Müller", (), ())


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
    result = read({name: GOOD, "scratch.py": "print(1)", "notes.txt": "def is hard"})
    assert code_in(result) == {name: GOOD}
    assert name in remarks(result)[0] and FILE in remarks(result)[0]
    assert not result.flags and not result.deductions


def test_a_zip_with_a_nested_folder_and_clutter(read):
    files = {
        f"hw/src/{FILE}": GOOD,
        f"__MACOSX/hw/src/._{FILE}": "\0\5\0",
        f"hw/env/lib/{FILE}": "",
        "hw/env/pyvenv.cfg": "x",
        "hw/": "",
    }
    result = read({"outer.zip": zipped({"HW.ZIP": zipped(files)})})
    assert (code_in(result), result.flags) == ({FILE: GOOD}, ())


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
        (FILE, GOOD + "#" * 256 * 1024, "256 KB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_missing_says_what_was_found(read, name, content, said):
    result = read({name: content})
    assert result.status == "missing"
    assert name in result.message and said in result.message


def test_an_empty_folder_is_missing(read):
    assert "empty" in read({".DS_Store": "x"}).message


def test_a_file_that_this_computer_cannot_read_is_named_and_is_no_zero(monkeypatch):
    real_open = open

    def failing(path, mode="r", *arguments, **options):
        if str(path).endswith(os.path.join("student", FILE)) and mode == "rb":
            raise OSError(errno.EIO, "Input/output error")
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr("builtins.open", failing)
    result = grade_source(GOOD)
    assert (result.status, result.score) == ("error", None)
    assert FILE in result.message and "cannot be read" in result.message


@posix_only
def test_links_and_pipes_are_not_opened(tmp_path):
    classmate = write(tmp_path / "classmate" / FILE, GOOD)
    own = tmp_path / "own"
    own.mkdir()
    (own / FILE).symlink_to(classmate)
    (own / "folder").symlink_to(classmate.parent)
    os.mkfifo(own / "pipe.py")
    problem = checked(own).message
    assert f"{FILE} (it is a link)" in problem
    assert "pipe.py (it is not an ordinary file)" in problem
    loose = run(tmp_path, own).each("message")
    assert "it is a link" in loose[MODULE] and "it is not an ordinary file" in loose["pipe"]
    assert checked(own / FILE).listings


def test_a_bad_zip_beside_the_work_does_not_cost_it(read):
    result = read({FILE: GOOD, "backup.zip": "PK"})
    assert result.listings and [flag.id for flag in result.flags] == ["file-not-opened"]


def test_folders_are_bounded(read):
    assert "20 folders deep" in read({"d/" * 21 + FILE: GOOD}).message
    assert "2 MB of Python" in read({f"{n}.py": "#" * 250_000 for n in range(9)}).message
    assert "more than 2000 files" in read({f"{n}.txt": "" for n in range(2001)}).message.replace(
        ",", ""
    )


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
    result = read(files)
    assert result.listings[0].text == graded
    assert [flag.id for flag in result.flags] == ["several-files"] * flagged


def test_helpers_and_packages_are_those_that_are_imported(read):
    main = "from tools import (\n  grid)\nimport os, \\\n  extra\n" + GOOD
    files = {
        "tools/__init__.py": "",
        "tools/grid.py": "import deep",
        "extra (1).py": "",
        "lib/deep.py": "",
    }
    result = read(
        {f"hw/{name}": text for name, text in (files | {FILE: main, "conftest.py": ""}).items()}
    )
    assert set(code_in(result)) == {
        FILE,
        "tools/__init__.py",
        "tools/grid.py",
        "extra (1).py",
        "deep.py",
    }


def test_siblings_of_a_lone_file_are_read_by_check_and_never_in_a_class(tmp_path):
    files = {"tools.py": "from parts import a", "parts/a.py": "", "other.py": ""}
    folder = write_all(tmp_path / "work", files | {FILE: "import tools\n" + GOOD})
    alone = code_in(checked(folder / FILE))
    assert {"tools.py", "parts/a.py"} < alone.keys() and "other.py" not in alone
    in_a_class = run(tmp_path, {"a.py": "import tools\n" + GOOD, "tools.py": GOOD}, packed=False)
    assert [listing["file"] for listing in in_a_class.students["a"]["listings"]] == ["a.py"]


def test_a_provided_program_is_never_graded(read, guarded):
    assert "Play (1).py (a provided program)" in read({"Play (1).py": GOOD}, *guarded).message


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
    result = read(
        {FILE: "import window, play\n" + GOOD, "window.py": copy, "play.py": "SIZE = 2"}, *guarded
    )
    assert [(each.id, each.points) for each in result.deductions] == [
        ("provided-code-changed", 1)
    ] * changed
    assert (code_in(result)["window.py"], code_in(result)["play.py"]) == (WINDOW, "SIZE = 2")


def test_provided_programs_can_be_imported_without_being_handed_in(read, guarded):
    result = read({FILE: "import window, play\n" + GOOD}, *guarded)
    assert set(code_in(result)) == {FILE, "window.py", "play.py"}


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
