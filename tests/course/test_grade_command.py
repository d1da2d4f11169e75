"""`minekit grade` from a download to the reports and uploads."""

import io
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest
from course_kit import BROKEN, DUE, NO_STATS, blackboard_attempt, flags_of, results_in, spec_with
from kit import FILE, FULL, GOOD, minekit, write, write_all, zipped

from grader.cli import main


def feedback_in(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def late_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("late")
    attempts = {
        "last": [(5, GOOD), (6, NO_STATS)],
        "earlier": [(4, GOOD), (5, NO_STATS), (8, GOOD)],
        "improved": [(5, BROKEN), (8, GOOD)],
        "emptied": [(5, GOOD), (6, None)],
        "script": [(5, GOOD), (6, "print('my own test')")],
        "extended": [(8, GOOD)],
        "timed": [(8, GOOD)],
        "scored": [(8, GOOD)],
        "absent": [(6, None)],
    }
    files = {}
    for user, handed_in in attempts.items():
        for day, source in handed_in:
            files |= blackboard_attempt(f"Name of {user}", user, day, source)
    adjustments = (
        "student,due,submitted,score,comment\n"
        "extended,2026-03-09T23:59-04:00,,,\ntimed,,2026-03-06T12:00Z,,\n"
        "scored,,,19,Agreed <b>in person</b>\nabsent,,,7,\nnobody,,,1,\n"
    )
    spec = spec_with(
        root / "spec", f'\n[late]\ndue = "{DUE}"\ntiers = [{{ days = 14, cap = 12 }}]\n'
    )
    run = minekit(
        "grade", write(root / "class.zip", zipped(files)), "--assignment", spec,
        "--out", root / "out", "--adjustments", write(root / "adjustments.csv", adjustments),
    )  # fmt: skip
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(run=run, out=root / "out", results=results_in(root / "out"))


def test_the_last_attempt_counts_unless_lateness_makes_an_earlier_one_worth_more(late_class):
    scores = {
        id: late_class.results[id]["score"]
        for id in ("last", "earlier", "improved", "emptied", "script")
    }
    assert scores == {"last": 18, "earlier": 18, "improved": 12, "emptied": FULL, "script": FULL}
    assert "Attempt 2 of 3 counts" in late_class.results["earlier"]["notes"][-1]
    assert flags_of(late_class.results["improved"]) == ["late"]
    assert flags_of(late_class.results["emptied"]) == ["earlier-attempt"]


def test_adjustments_apply_last_and_the_report_shows_how(late_class):
    scores = {
        id: late_class.results[id]["score"] for id in ("extended", "timed", "scored", "absent")
    }
    assert scores == {"extended": FULL, "timed": FULL, "scored": 19, "absent": 7}
    assert [step["score"] for step in late_class.results["scored"]["steps"]] == [20, 22, 12, 19]
    report = (late_class.out / "students" / "scored" / "report.html").read_text(encoding="utf-8")
    assert (
        "capped at 12" in report
        and "Set by your instructor" in report
        and "Agreed &lt;b&gt;" in report
    )
    assert "Your instructor set this score." in report and "points were taken off" not in report
    assert "'nobody' matches nobody" in late_class.run.stdout


def test_a_report_shows_nobody_else(late_class):
    for report in late_class.out.glob("students/*/report.html"):
        text = report.read_text(encoding="utf-8")
        assert [id for id in late_class.results if f"Name of {id}" in text] == [report.parent.name]
        assert "index.html" not in text


def test_canvas_from_download_to_uploads(tmp_path):
    files = {
        "okaformira_LATE_4021_88310_lab.py": GOOD,
        "nunezjose_4022_88311_lab.zip": zipped({FILE: NO_STATS}),
    }
    book = (
        "Student,ID,SIS Login ID,Section,Lab (1)\n"
        '"Okafor, Mira",4021,mo,A,{}\nJosé,4022,jn,A,{}\nSam,4023,sl,A,{}\n'
    )
    adjustments = "student,score,comment\nsl,5,\nmo,,Well done\n"
    run = minekit(
        "grade", write(tmp_path / "class.zip", zipped(files)), "--due", DUE,
        "--gradebook", write(tmp_path / "export.csv", book.format("", "", "")),
        "--adjustments", write(tmp_path / "adjust.csv", adjustments), cwd=tmp_path,
    )  # fmt: skip
    out = tmp_path / "graded"
    assert (out / "gradebook.csv").read_text(encoding="utf-8") == book.format(22, 18, 5)
    assert (
        flags_of(results_in(out)["4021"]) == ["late"] and "Late: Okafor, Mira (4021)" in run.stdout
    )
    feedback = feedback_in(out / "feedback-canvas.zip")
    assert set(feedback) == {
        "okaformira_4021_88310_feedback.txt",
        "nunezjose_4022_88311_feedback.zip",
    }
    assert b"22 / 20" in feedback["okaformira_4021_88310_feedback.txt"]
    assert b"Well done" in feedback["okaformira_4021_88310_feedback.txt"].splitlines()[-1]
    assert list(feedback_in(io.BytesIO(feedback["nunezjose_4022_88311_feedback.zip"]))) == [
        "report.html"
    ]


def test_moodle_takes_its_times_from_the_worksheet(tmp_path):
    folder = write_all(tmp_path / "class", {f"Mira Okafor_731_assignsubmission_file/{FILE}": GOOD})
    sheet = (
        "Identifier,Full name,Grade,Maximum grade,"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 731,Mira Okafor,,20.00,"Saturday, 7 March 2026, 9:05 PM",-\n'
    )
    out = tmp_path / "out"
    run = minekit(
        "grade",
        folder,
        "--due",
        DUE,
        "--gradebook",
        write(folder / "sheet.csv", sheet),
        "--out",
        out,
    )
    assert results_in(out)["731"]["submitted"] == "2026-03-07T21:05:00-05:00"
    assert "America/New_York" in run.stdout and "Capped" in run.stdout
    report = (out / "students" / "731" / "report.html").read_bytes()
    assert feedback_in(out / "feedback-moodle.zip") == {
        "Mira Okafor_731_assignsubmission_file_/feedback.html": report
    }


def test_adjustments_find_names_in_any_order_and_never_a_namesake(tmp_path, capsys):
    folder = write_all(
        tmp_path / "class",
        {"a_401_501_lab.py": GOOD, "b_402_502_lab.docx": "x", "cy_409_9_a.pdf": ""},
    )
    book = 'Student,ID,Section,Lab (1)\n"Roy, Ada",401,A,{}\nSam Lee,402,A,{}\n"Wu, Kim",404,A,{}\n'
    adjustments = "student,score,comment\nAda Roy,175,\nSam Lee,9,\nKim Wu,5,\n405,,Hello\n"
    export = write(tmp_path / "export.csv", book.format("", "", "") + "Sam Lee,403,A,\nBo,405,A,\n")
    options = ["--gradebook", export, "--adjustments", write(tmp_path / "adjust.csv", adjustments)]
    assert (
        main(["grade", *map(str, [folder, *options, "--out", tmp_path / "out", "--jobs", 1])]) == 0
    )
    assert (tmp_path / "out" / "gradebook.csv").read_text(encoding="utf-8") == book.format(
        175, 0, 5
    )
    told = capsys.readouterr().out
    assert "could be 402 or 403" in told
    assert "can be earned: 401" in told
    results = results_in(tmp_path / "out")
    assert (results["405"]["status"], results["405"]["comment"]) == ("missing", "Hello")
    assert (results["404"]["status"], flags_of(results["404"])) == ("graded", [])
    assert "not-in-gradebook" in flags_of(results["409"])


def test_the_main_process_does_not_import_pytest():
    code = "import sys, grader.commands.grade; sys.exit('pytest' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0
