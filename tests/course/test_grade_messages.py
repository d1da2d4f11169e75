"""What the instructor is told in the terminal: refusals, warnings and progress."""

import io
from dataclasses import replace

import pytest
from course_kit import laid_out, spec_with
from kit import FILE, GOOD, contents, write

from grader.cli import main
from grader.course import batch, plan
from grader.course.batch import Progress
from grader.course.pool import run_pool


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
    laid_out(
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


def test_an_older_python_and_gaps_in_confinement_are_told(tmp_path, monkeypatch, capsys):
    def run_with_a_gap(job, items, jobs, on_gaps=None):
        if on_gaps:
            on_gaps(["no network"])
        return run_pool(job, items, jobs)

    newer = replace(plan.load_assignment("library"), python=(3, 99))
    monkeypatch.setattr(plan, "load_assignment", lambda name: newer)
    monkeypatch.setattr(batch, "run_pool", run_with_a_gap)
    assert main(["grade", str(write(tmp_path / "a.py", GOOD)), "--out", str(tmp_path / "out")]) == 0
    told = capsys.readouterr().err
    assert "promises Python 3.99" in told and "Not enforced on this machine: no network." in told


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_progress_bar_shows_only_on_a_terminal(is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    assert list(Progress(2, stream).following("ab")) == ["a", "b"]
    assert ("#] 2/2" in stream.getvalue()) if is_terminal else (stream.getvalue() == "")
