"""Trouble with the computer gets one line that names the cause, and leaves no false grades."""

import errno
import io
import os
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import pytest
from staff_kit import RIGHT, WRONG, Course

from grader.cli import main
from grader.course.pool import Job, run_pool
from grader.errors import GraderError
from grader.spec.assignment_file import read_assignment

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and resource limits")


def test_a_second_run_into_one_folder_is_refused(tmp_path, monkeypatch):
    course = Course(tmp_path, {"a.py": RIGHT})
    rename, refusals = os.replace, []

    def with_a_second_run(source, target):
        if target.name == "grades.csv":
            refusals.append(course.grade(status=2))
        rename(source, target)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "replace", with_a_second_run)
    assert main(course.command()) == 0
    (message,) = refusals[0].splitlines()
    assert "Another run is writing in out" in message
    course.grade()


@linux_only
def test_too_few_handles_for_the_jobs_is_said_and_is_nobodys_zero(tmp_path):
    import resource

    course = Course(tmp_path, {f"s{number}.py": RIGHT for number in range(12)})
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (30, 30))
    told = course.grade("--jobs", 12, status=3, preexec_fn=limit)
    assert "lower --jobs" in told and "Traceback" not in told
    course.grade()
    assert set(course.column("score").values()) == {"10"}


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EDQUOT, errno.EACCES])
def test_a_failed_write_stops_the_run_and_leaves_no_older_grades_standing(
    tmp_path, monkeypatch, capfd, number
):
    course = Course(tmp_path, {"a.py": WRONG, "b.py": WRONG})
    course.grade()
    course.write("class/a.py", RIGHT)
    course.write("class/b.py", RIGHT)
    rename = os.replace

    def fail_for_b(source, target):
        if target.parent.name == "b":
            raise OSError(number, os.strerror(number))
        rename(source, target)

    with monkeypatch.context() as patched:
        patched.chdir(tmp_path)
        patched.setattr(os, "replace", fail_for_b)
        assert main(course.command()) == 2
    message = capfd.readouterr().err.splitlines()[-1]
    assert message.startswith(
        f"minekit: Cannot write {Path('out/students/b/report.html')}: {os.strerror(number)}"
    )
    assert not (course.out / "grades.csv").exists()
    assert not list(course.out.rglob("*.part"))
    assert "a 0 -> 10; b 0 -> 10" in course.grade()


def test_no_room_for_a_scratch_folder(tmp_path, monkeypatch, capsys):
    def no_inodes(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    course = Course(tmp_path, {"a.py": RIGHT})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "mkdtemp", no_inodes)
    assert main(course.command()) == 3
    (message,) = capsys.readouterr().err.splitlines()
    assert "inodes" in message


def test_a_download_that_was_damaged_on_the_way_is_nobodys_zero(tmp_path):
    course = Course(tmp_path, {})
    download = io.BytesIO()
    with zipfile.ZipFile(download, "w") as archive:
        archive.writestr("one_401_901_double.py", RIGHT)
        archive.writestr("two_402_902_double.py", f"{RIGHT}# intact")
    course.write("class", download.getvalue().replace(b"intact", b"broken"))
    course.write("export.csv", "Student,ID,Section,Lab (1)\nOne,401,A,\nTwo,402,A,\n")
    assert "could not be opened: Two (402)" in course.grade("--gradebook", "export.csv")
    assert course.column("Lab (1)", "gradebook.csv", key="ID") == {"401": "10"}


def die_on_request(folder, grader, item):
    tries = folder / item
    tries.write_text(tries.read_text() + "x" if tries.exists() else "x")
    if item == "always" or (item == "once" and tries.read_text() == "x"):
        os._exit(1)
    return item.upper()


def test_a_grading_process_that_dies_is_replaced(tmp_path):
    Course(tmp_path, {})
    items = ["never", "always", "once", *map(str, range(10))]
    job = Job(read_assignment(str(tmp_path / "spec")), 1, [], partial(die_on_request, tmp_path))
    answered = list(run_pool(job, items, 2))
    answers = dict(answered)
    assert len(answered) == len(items)
    assert isinstance(answers.pop("always"), GraderError)
    assert answers == {item: item.upper() for item in items if item != "always"}
