"""When the grader's own processes are killed or stopped, no point is lost and nothing is left."""

import contextlib
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from kit import FULL, GOOD, minekit, replacing
from sandbox_kit import (
    linux_only,
    processes_in,
    quick_spec,
    read_results,
    scratch_folders,
    small_spec,
    wait_until,
    write_class,
)

# It waits for as long as the test wants, and says so in its scratch folder.
WAITS = replacing(
    "show_stats", "import threading\nopen('waiting', 'w')\nthreading.Event().wait(100)"
)


# The second test needs what the first has left, and waits until it is told to go on.
TWO_TESTS = "def test_a(student):\n    student.a()\ndef test_b(student):\n    assert student.b()"
PAUSES = """
import os, select
done = []
def a(): done.append(1)
def b():
    open(f"waiting-{os.getpid()}", "w").close()
    while not os.path.exists("go"): select.select([], [], [], 0.01)
    return done
"""


@linux_only
@pytest.mark.parametrize(
    ("victims", "spawn", "outcome"),
    [
        (["worker"], "", ("graded", 2)),
        (["worker"], "1", ("graded", 2)),
        (["template"], "", ("graded", 2)),
        (["worker", "worker"], "", ("error", None)),
    ],
)
def test_a_killed_worker_is_never_a_zero(tmp_path, victims, spawn, outcome):
    solution = "def a(): pass\ndef b(): return [1]"
    small_spec(tmp_path / "spec", TWO_TESTS, {"a": "a", "b": "b"}, solution, wait_seconds=100)
    write_class(tmp_path / "class", {"a": PAUSES}, "work.py")
    words = ["grade", "class", "--assignment", "spec", "--out", "out", "--jobs", "1"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "MINEKIT_SPAWN": spawn}
    killed = set()
    with subprocess.Popen(
        [sys.executable, "-m", "grader", *words], cwd=tmp_path, env=environment
    ) as run:

        def let_workers_go_on():
            with contextlib.suppress(FileNotFoundError):  # a scratch folder went as we looked
                kill_or_release()
            return run.poll() is not None

        def kill_or_release():
            for sign in set(tmp_path.glob("minekit-*/waiting-*")) - killed:
                if len(killed) == len(victims):
                    sign.with_name("go").touch()
                    continue
                pid = int(sign.name.partition("-")[2])
                if victims[len(killed)] == "template":
                    pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
                killed.add(sign)
                os.kill(pid, signal.SIGKILL)

        try:
            assert wait_until(let_workers_go_on)
        finally:
            run.kill()
    result = read_results(tmp_path / "out")["a"]
    assert (len(killed), result.status, result.score) == (len(victims), *outcome)


@linux_only
@pytest.mark.parametrize(
    ("ending", "kill"),
    [
        ("SIGINT", "killpg"),
        ("SIGTERM", "kill"),
        ("SIGKILL", "kill"),
    ],
)
def test_an_interrupted_run_leaves_nothing_behind_and_can_be_completed(tmp_path, ending, kill):
    work, out = tmp_path / "work", tmp_path / "out"
    work.mkdir()
    folder = write_class(tmp_path / "class", {"a": GOOD, "b": WAITS, "c": GOOD})
    options = [
        "--assignment",
        quick_spec(tmp_path / "spec", wait_seconds=100),
        "--out",
        out,
        "--jobs",
        "1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "grader", "grade", folder, *options],
        cwd=work,
        env=os.environ | {"TMPDIR": str(work)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C.
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            assert wait_until(lambda: list(work.glob("*/waiting")))
            getattr(os, kill)(run.pid, getattr(signal, ending))
            assert wait_until(lambda: not processes_in(work), 20)
        finally:
            for pid in processes_in(work):
                os.kill(pid, signal.SIGKILL)
        assert b"Traceback" not in run.stderr.read()
    if ending == "SIGKILL":
        assert run.returncode == -signal.SIGKILL
        # Only the killed process could have removed the folder that downloads are unpacked into.
        assert wait_until(lambda: all("-class-" in name for name in scratch_folders(work)), 20)
    else:
        assert run.returncode == 130
        assert wait_until(lambda: not scratch_folders(work), 20)
    assert {student: result.score for student, result in read_results(out).items()} == {"a": FULL}

    write_class(folder, {"b": GOOD})
    assert minekit("grade", folder, *options).returncode == 0
    assert [result.score for result in read_results(out).values()] == [FULL] * 3
