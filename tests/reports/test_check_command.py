import errno
import json
import os
import shutil
import sys
from collections import Counter

import pytest
import records
from kit import FILE, GOOD, ROOT, minekit, read_result, replacing, write

from grader.cli import main

OUTPUTS = {"report.html", "result.json", "junit.xml"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(folder):
    return json.loads((folder / "result.json").read_text(encoding="utf-8"))


def test_with_no_path_it_checks_the_file_here_and_the_modules_that_it_imports(tmp_path):
    write(tmp_path / "aid.py", GOOD)
    write(tmp_path / "other_homework.py", "secret = 1")
    write(
        tmp_path / FILE,
        "from aid import *\n" + replacing("show_mines", "aid.show_mines(board)", base="import aid"),
    )
    done = minekit("check")
    assert (done.returncode, done.stderr) == (0, "")
    assert "22 / 20" in done.stdout and "\x1b" not in done.stdout
    assert {path.name for path in (tmp_path / "feedback").iterdir()} >= OUTPUTS
    assert [listing["file"] for listing in saved(tmp_path / "feedback")["listings"]] == [
        FILE,
        "aid.py",
    ]


def test_in_a_checkout_it_checks_the_starter_and_says_where_to_begin(tmp_path):
    done = minekit("check", "--out", tmp_path, cwd=ROOT)
    assert done.returncode == 1
    assert "0 / 20" in done.stdout and "start with show_mines" in done.stdout


def test_emoji_survive_an_ascii_console_and_the_submission_is_untouched(tmp_path):
    source = replacing("show_mines", r"print('💣\x1b[2J')")
    file = write(tmp_path / "mira" / FILE, source)
    done = minekit("check", "mira", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (1, "")
    assert r"\U0001f4a3\x1b[2J" in done.stdout and "FAIL" in done.stdout
    assert saved(tmp_path / "feedback")["student"] == "mira"
    assert list(file.parent.iterdir()) == [file] and file.read_text(encoding="utf-8") == source


def test_a_missed_bonus_alone_is_a_success(tmp_path):
    body = """
        for _ in range(1 + len(board) * len(board[0]) // 10):
            random.choice(board)[random.randrange(len(board[0]))] = 9
    """
    done = minekit("check", write(tmp_path / FILE, replacing("place_mines", body)), "--out", ".")
    assert done.returncode == 0
    assert "20 / 20" in done.stdout and "For the bonus" in done.stdout


def test_a_folder_without_python_is_missing(tmp_path):
    write(tmp_path / "mira" / "essay.docx", "words")
    done = minekit("check", "mira")
    assert done.returncode == 1 and "essay.docx" in done.stdout
    assert saved(tmp_path / "feedback")["status"] == "missing"


def test_on_github_it_also_annotates_and_adds_to_the_summary(tmp_path):
    write(tmp_path / FILE, "def show_mines(board)\n")
    summary = write(tmp_path / "summary.md", "earlier\n")
    github = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tmp_path)}
    done = minekit("check", env=github | {"GITHUB_STEP_SUMMARY": "summary.md"})
    assert f"::error file={FILE},line=1" in done.stdout
    result = read_result(tmp_path / "feedback/result.json")
    assert summary.read_bytes().decode() == "earlier\n" + records.summary(result)

    unwritable = minekit("check", env=github | {"GITHUB_STEP_SUMMARY": "."})
    assert unwritable.returncode == 1 and "was not written" in unwritable.stderr


@pytest.mark.skipif(
    sys.version_info < (3, 11), reason="needs a Python newer than the one that grades"
)
def test_newer_syntax_is_a_note_that_costs_nothing(tmp_path):
    done = minekit(
        "check", write(tmp_path / FILE, GOOD + "\ntry: pass\nexcept* ValueError: pass\n")
    )
    assert done.returncode == 0 and "Python 3.10" in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["empty"], "empty is an empty folder"),
        ([], f"There is no {FILE} in this folder"),
        (["a.py", "--assignment", "chess"], "There is no assignment 'chess'"),
        (["a.py", "--out", "a.py"], "written over a.py"),
        (["mine/report.html", "--out", "mine"], "written over"),
        (["a.py", "--out", "mine"], "the kit did not write it"),
        (["a.py", "--out", "a.py/inside"], "Cannot write"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(tmp_path, capsys, arguments, said):
    (tmp_path / "empty").mkdir()
    write(tmp_path / "a.py", GOOD)
    write(tmp_path / "mine" / "report.html", "my own")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert main(["check", *arguments]) == 2
    out, error = capsys.readouterr()
    assert out == "" and said in error and error.count("\n") == 1
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


@pytest.fixture
def broken_grader(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.EIO, "No worker")

    monkeypatch.setattr("subprocess.Popen", fail)
    shutil.copy(ROOT / "solution" / "library" / FILE, tmp_path)


def test_the_graders_own_fault_is_no_score(tmp_path, capsys, broken_grader):
    assert main(["check"]) == 3
    assert "No worker" in capsys.readouterr().out
    result = saved(tmp_path / "feedback")
    assert (result["status"], result["score"]) == ("error", None)


def test_a_full_disk_is_named(monkeypatch, capsys):
    replace = os.replace

    def fill_up(source, target):
        if os.fspath(target).endswith("result.json"):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fill_up)
    assert main(["check", str(ROOT / "solution" / "library")]) == 2
    assert "result.json: No space left on device." in capsys.readouterr().err


def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    tries = Counter()

    def held(change):
        def on_the_third_try(*paths, **options):
            if os.fspath(paths[-1]).endswith("report.html"):
                tries[change] += 1
                if tries[change] < 3:
                    raise PermissionError(errno.EACCES, "It is being used by another process")
            change(*paths, **options)

        return on_the_third_try

    monkeypatch.setattr(os, "replace", held(os.replace))
    monkeypatch.setattr(os, "unlink", held(os.unlink))
    assert main(["check", str(ROOT / "solution" / "library")]) == 0
    assert list(tries.values()) == [3, 3] and (tmp_path / "feedback/report.html").is_file()
