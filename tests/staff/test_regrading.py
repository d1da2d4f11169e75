"""A result is reused only where grading again would give the very same files."""

import hashlib
import json
import os
import shutil
import sys
from unittest.mock import ANY

import pytest
from course_kit import result, run, spec_with, work
from kit import ROOT, contents, minekit, write
from staff_kit import LATE, MARKS, NEARLY, RIGHT, WRONG, Course

from grader import locations

CLASS = {"a.py": RIGHT, "b.py": NEARLY, "c.py": RIGHT}


def test_reused_and_fresh_output_are_the_same_bytes(tmp_path):
    sample = ROOT / "specs/library/sample-class"
    for number in (1, 4, 7, 9, 12, 15, 23):
        shutil.copytree(sample / f"sample{number:02}", tmp_path / f"class/sample{number:02}")
    comments = "student,extra,comment\nsample07,1,Rendered again.\nsample12,1,This too.\n"
    write(tmp_path / "comments.csv", comments)

    def grade(*options):
        ran = minekit("grade", "class", "--jobs", 1, *options, cwd=tmp_path)
        assert ran.returncode == 0, ran.stderr
        return contents(tmp_path / "graded")

    grade()
    grade("--adjustments", "comments.csv")
    reused = grade()
    fresh = grade("--afresh")
    assert [name for name in fresh | reused if fresh.get(name) != reused.get(name)] == []


def test_only_changed_work_is_graded_and_only_changed_reports_are_written(tmp_path):
    course = Course(tmp_path, CLASS, MARKS + LATE)
    course.grade()
    assert course.graded == 3
    untouched = course.out / "students/a/report.html"
    os.utime(untouched, (0, 0))
    course.write("class/b.py", RIGHT)
    course.write("marks.csv", "student,style\nc,2\n")
    course.grade("--adjustments", "marks.csv")
    assert (course.graded, untouched.stat().st_mtime) == (1, 0)
    assert course.column("score") == {"a": "10", "b": "10", "c": "12"}

    for options in (["--afresh"], ["--seed", 5], ["--seed", 5, "--reveal"]):
        course.grade(*options)
        assert course.graded == 3, options


def test_a_helper_counts_as_work_and_leaves_no_stale_copy(tmp_path):
    work = {"a/double.py": "from helper import double\n", "a/helper.py": WRONG}
    course = Course(tmp_path, work)
    course.grade()
    course.write("class/a/helper.py", RIGHT)
    course.grade()
    assert course.result("a")["score"] == 10
    course.write("class/a/double.py", RIGHT)
    course.grade()
    assert list(contents(course.out / "code")) == ["a/double.py"]


def test_an_error_is_never_reused_even_under_a_score_set_by_hand(tmp_path):
    files = {"a.py": work(10), "b.py": work(10)}
    errors = [result(id, status="error", score=None, checks=()) for id in "ab"]
    failed = run(tmp_path, files, made_up=errors, tables=["student,score\nb,7\n"])
    assert failed.each("score") == {"a": None, "b": 7}
    again = run(tmp_path, files, out=failed.out)
    assert again.each("score") == {"a": 10, "b": 7}
    assert {check["status"] for check in again.students["b"]["checks"]} == {"passed"}


def test_damage_to_the_store_or_to_a_report_is_mended(tmp_path):
    course = Course(tmp_path, CLASS | {"d.py": RIGHT, "e.py": RIGHT})
    course.grade()
    course.grade()
    before = course.visible_files()
    store = course.out / ".minekit-store"
    write(store / "a", (store / "a").read_bytes().replace(b"10.0", b"11.0"))
    write(store / "b", b"\x00\xff")
    write(store / "c", f"{hashlib.sha256(b'{}').hexdigest()}\n{{}}")
    write(course.out / "students/d/result.json", "{}")
    (course.out / "students/e/report.html").unlink()
    ledger = course.out / ".minekit-ledger"
    ledger.write_bytes(ledger.read_bytes() + b'["cut sh')
    course.grade()
    assert course.graded == 3
    assert course.visible_files() == before | {
        "edited/students/d/result.json": b"{}",
        "index.html": ANY,  # which tells of that
    }


def test_student_code_cannot_read_the_store(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT})
    if "Not enforced" in course.grade():
        pytest.skip("this machine cannot confine student code")
    entry = course.out / ".minekit-store/a"
    assert entry.is_file()
    course.write(
        "class/b.py", f"def double(n):\n    open({str(entry)!r}).read()\n    return 2 * n\n"
    )
    course.grade()
    assert course.result("b")["score"] == 0


@pytest.mark.parametrize(
    "changed",
    [
        "spec/checks.py",
        "spec/solution/more.py",
        "spec/starter/words.txt",
        "spec/mistakes/halves.py",
        "spec/.data/cases.json",
        "spec/.settings",
        "spec/tests/deep/conftest.py",
        "kit/checks/scoring.py",
        "kit/reports/templates/report.html",
        "site/numpy-9.0.dist-info/METADATA",
        "site/course_tools.py",
    ],
)
def test_work_is_graded_again_after_a_change_to(tmp_path, monkeypatch, changed):
    write(tmp_path / "site/course_tools.py", "")
    write(tmp_path / "kit/checks/scoring.py", "")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(locations, "PACKAGE", tmp_path / "kit")
    assert is_graded_again(tmp_path, lambda: write(tmp_path / changed, '"Edited"'))


def test_work_is_graded_again_by_another_python(tmp_path, monkeypatch):
    assert is_graded_again(tmp_path, lambda: monkeypatch.setattr(sys, "version", "3.99.0"))


def test_the_runs_own_files_and_those_of_tools_are_no_change(tmp_path):
    def litter():
        own = ["class/b.py", "graded/.minekit-grade.json", "out/notes.txt"]
        for name in (*own, "__pycache__/a.pyc", ".git/HEAD", ".ruff_cache/CACHEDIR.TAG"):
            write(tmp_path / "spec" / name, "")

    assert not is_graded_again(tmp_path, litter)


def is_graded_again(tmp_path, change):
    """The class and the output lie in the spec's folder, as they may."""
    spec = spec_with(tmp_path / "spec", "", before='packages = ["course_tools"]')
    write(spec / "class/a.py", work(1))
    run(tmp_path, spec / "class", None, "--assignment", spec, out=spec / "out")
    change()
    how = {"out": spec / "out", "made_up": [result("a", score=2)]}
    return run(tmp_path, spec / "class", None, "--assignment", spec, **how).each("score")["a"] == 2


def test_a_folder_of_the_first_release_is_taken_over(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT})
    written = {
        ".minekit-scores.json": '{"spec": {"a": 7.0, "gone": null}}',
        "kept-adjustments-spec.csv": "student,score\na,7\n",
        "grades.csv": "old",
        "index.html": "old",
        "students/a/result.json": "old",
        "students/gone/result.json": "old",
    }
    for name, content in written.items():
        write(course.out / name, content)
    write(course.out / ".minekit-grade.json", json.dumps(sorted(written)))
    for _ in range(2):
        course.grade()
        assert course.column("score") == {"a": "7"}
    assert os.listdir(course.out / "students") == ["a"]
