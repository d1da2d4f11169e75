"""What the instructor is told in the terminal: refusals, warnings and progress."""

import os
import subprocess
import sys

import pytest
from course_kit import BROKEN, run, spec_with
from kit import FILE, GOOD, contents, write_all

from grader.cli import main


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "does not exist"),
        (["empty"], "holds no submissions"),
        (["class", "--out", "class"], "among the submissions"),
        (["class", "--out", "class/a"], "among the submissions"),
        (["class", "--out", "mine"], "the kit did not write it"),
        (["class", "--out", "mine/grades.csv"], "Cannot write"),
        (["class", "--due", "2026-03-06T23:59"], "no time zone"),
        (["class", "--gradebook", "absent.csv"], "Cannot read absent.csv"),
        (["class", "--column", "Lab"], "--gradebook"),
        (["class", "--scale"], "--gradebook"),
        (["class", "--no-scale"], "--gradebook"),
        (["class", "--zero-missing"], "--gradebook"),
        (["class", "--replace-grades"], "--gradebook"),
        (["class", "--out", "mine", "--adjustments", "mine/grades.csv"], "where the kit writes"),
        (["class", "--adjustments", "absent.csv"], "Cannot read absent.csv"),
    ],
)
def test_a_wrong_call_gets_one_message_and_changes_nothing(
    tmp_path, monkeypatch, capsys, arguments, cause
):
    write_all(
        tmp_path,
        {f"class/a/{FILE}": GOOD, "mine/grades.csv": "student,score\na,1\n", "empty/.DS_Store": ""},
    )
    monkeypatch.chdir(tmp_path)
    before = contents(tmp_path)
    assert main(["grade", *arguments]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message and contents(tmp_path) == before


@pytest.mark.parametrize("due", ["2026-03-06 23:59", "0001-01-01T00:00+05:00"])
@pytest.mark.parametrize("command", ["handout --out out", "gradescope --out out.zip", "verify"])
def test_a_doubtful_deadline_is_questioned_before_it_is_handed_out(
    tmp_path, monkeypatch, capsys, command, due
):
    spec = spec_with(tmp_path / "spec", f'\n[late]\ndue = "{due}"\n')
    monkeypatch.chdir(tmp_path)
    assert main([*command.split(), "--assignment", str(spec)]) == 2
    assert "`late.due`" in capsys.readouterr().err and list(tmp_path.iterdir()) == [spec]


def test_an_older_python_and_gaps_in_confinement_are_told(tmp_path, monkeypatch):
    spec = spec_with(tmp_path / "spec", "")
    monkeypatch.setattr(sys, "version_info", (3, 9, 0))
    told = run(tmp_path, {"a.py": GOOD}, None, "--assignment", spec, gaps=["no network"]).told
    assert "but this is 3.9" in told and "Not enforced on this machine: no network." in told


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(tmp_path):
    write_all(tmp_path, {"class/a.py": BROKEN, "class/b.py": BROKEN})
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "grader", "grade", "class", "--jobs", "1"]
    environment = os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run(command, cwd=tmp_path, stderr=terminal, env=environment, timeout=120, check=True)
    os.close(terminal)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    assert "Grading" in shown and "/2" in shown
