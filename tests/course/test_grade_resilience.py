"""A class gets graded despite an error, a stop or parallel work."""

import csv
import io
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from course_kit import BROKEN, results_in, signed, spec_with
from kit import FILE, FULL, GOOD, minekit, write, write_all, zipped


def test_a_grader_that_cannot_start_gives_no_zero(tmp_path):
    spec = spec_with(tmp_path / "spec", "", before='packages = ["not_installed_here"]')
    needy = "import not_installed_here\n" + GOOD
    folder = write_all(
        tmp_path / "class", {"failed.py": needy, "scored.py": needy, "essay.docx": "x"}
    )
    adjustments = write(tmp_path / "adjust.csv", "student,score\nscored,15\n")
    run = minekit(
        "grade",
        folder,
        "--assignment",
        spec,
        "--adjustments",
        adjustments,
        "--out",
        tmp_path / "out",
    )
    assert run.returncode == 3 and "not_installed_here" in run.stdout
    assert {check["status"] for check in results_in(tmp_path / "out")["scored"]["checks"]} == {
        "skipped"
    }
    rows = csv.DictReader(
        io.StringIO((tmp_path / "out" / "grades.csv").read_text(encoding="utf-8-sig"))
    )
    assert [(row["student"], row["status"], row["score"]) for row in rows] == [
        ("essay", "error", ""), ("failed", "error", ""), ("scored", "graded", "15"),
    ]  # fmt: skip


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_running_again_completes_a_stopped_class(tmp_path, stop):
    slow = signed("Slow", GOOD + "\nwhile True:\n    pass\n")
    folder, out = (
        write_all(tmp_path / "class", {"a.py": GOOD, "b.py": slow, "c.py": GOOD}),
        tmp_path / "out",
    )
    command = [sys.executable, "-m", "grader", "grade", folder, "--out", out, "--jobs", "1"]
    with subprocess.Popen(
        command,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        # A job in the background would pass on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        deadline = time.monotonic() + 60
        while not results_in(out) and time.monotonic() < deadline:
            time.sleep(0.02)
        process.send_signal(getattr(signal, stop))
    assert process.returncode != 0 and results_in(out)["a"]["score"] == FULL
    write(folder / "b.py", GOOD)
    assert minekit("grade", folder, "--out", out).returncode == 0
    assert [result["score"] for result in results_in(out).values()] == [FULL] * 3
    assert not list(out.rglob("*.part"))


def test_a_stop_within_the_first_file_of_a_folder_leaves_nothing_behind(tmp_path):
    folder, out = write_all(tmp_path / "class", {"a.py": GOOD}), tmp_path / "out"
    minekit("grade", folder, "--out", out)
    for name in (".", "students/b", "code/b", "code/b/tools", "copies", "replaced-adjustments"):
        write(out / name / ".first.123.part", "half")
    mine = [write(out / name, "mine") for name in (".notes.part", "mine/.first.123.part")]
    stuck = write(out / "students/a/.held.123.part/file", "cannot be unlinked").parent
    assert minekit("grade", folder, "--out", out).returncode == 0
    assert sorted(out.rglob("*.part")) == [*mine, stuck]


def test_grading_processes_do_not_disturb_each_others_reading_of_a_zip(tmp_path):
    padding = {number: random.Random(number).randbytes(20_000).hex() for number in range(60)}
    files = {f"s{number}/{FILE}": f"{BROKEN}\n# {text}\n" for number, text in padding.items()}
    minekit(
        "grade",
        write(tmp_path / "class.zip", zipped(files)),
        "--out",
        tmp_path / "out",
        "--jobs",
        4,
    )
    assert [result["status"] for result in results_in(tmp_path / "out").values()] == ["graded"] * 60
