"""When the grader's own processes are killed or stopped, no point is lost and nothing is left."""

import os
import signal
import subprocess
import sys
from functools import partial

import pytest
from grader.sandbox.processes import ForkedWorker, Template
from kit import FULL, GOOD, grade_sources, minekit, replacing
from sandbox_kit import (
    linux_only,
    processes_in,
    quick_spec,
    read_results,
    scratch_folders,
    wait_until,
    write_class,
)

# It waits for as long as the test wants, and says so in its scratch folder.
WAITS = replacing(
    "show_stats", "import threading\nopen('waiting', 'w')\nthreading.Event().wait(100)"
)


@linux_only
@pytest.mark.parametrize("victim", ["template", "worker"])
@pytest.mark.parametrize("at_read", [1, 2, 3, 12])
def test_a_killed_sandbox_process_costs_the_student_nothing(monkeypatch, victim, at_read):
    receive, reads = ForkedWorker.receive, []

    def kill_then_receive(worker):
        reads.append(worker)
        if len(reads) == at_read:
            os.kill(
                worker.pid if victim == "worker" else worker._template._process.pid, signal.SIGKILL
            )
        return receive(worker)

    monkeypatch.setattr(ForkedWorker, "receive", kill_then_receive)
    results = grade_sources({"first": GOOD, "next": GOOD})
    assert len(reads) > at_read and [result.score for result in results.values()] == [FULL, FULL]


@linux_only
def test_an_exchange_with_the_template_that_is_cut_short_harms_nobody_else(monkeypatch):
    fork = Template.fork

    def fail_once(template, channel):
        monkeypatch.undo()
        fork(template, channel)
        raise RuntimeError("cut short")

    monkeypatch.setattr(Template, "fork", fail_once)
    results = grade_sources({"first": GOOD, "next": GOOD})
    assert [(result.status, result.score) for result in results.values()] == [
        ("error", None),
        ("graded", FULL),
    ]


@pytest.mark.parametrize(
    "method", ["signal", "thread"] if hasattr(signal, "SIGALRM") else ["thread"]
)
def test_a_fired_backstop_is_an_error_for_that_student_alone(tmp_path, method):
    spec = quick_spec(tmp_path / "spec", wait_seconds=100, backstop_seconds=1)
    with (spec / "checks.py").open("a") as checks:  # "thread" is the only method on Windows
        checks.write(f"\nimport pytest\npytestmark = pytest.mark.timeout(method={method!r})\n")
    folder = write_class(tmp_path / "class", {"a": GOOD})
    command = ["grade", folder, "--assignment", spec, "--out", tmp_path / "out", "--jobs", 1]
    minekit(*command)
    older_report = (tmp_path / "out/students/a/report.html").read_bytes()

    write_class(folder, {"a": WAITS, "b": GOOD})
    assert minekit(*command).returncode == 3
    results = read_results(tmp_path / "out")
    assert (results["a"].status, results["a"].score, results["b"].score) == ("error", None, FULL)
    assert (tmp_path / "out/students/a/report.html").read_bytes() != older_report


@linux_only
@pytest.mark.parametrize(
    ("ending", "kill"),
    [
        ("SIGINT", "killpg"),
        ("SIGTERM", "kill"),
        ("SIGTERM", "killpg"),
        ("SIGKILL", "kill"),
        ("SIGKILL", "killpg"),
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
