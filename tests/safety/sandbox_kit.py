"""What the sandbox tests share: small limits, and ways to look at results and processes."""

import os
import re
import shutil
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from kit import FILE, ROOT, write

from grader.checks.student import StudentCode
from grader.grading import load_assignment
from grader.result import Result
from grader.sandbox.launcher import Launcher
from grader.sandbox.program import compile_program
from grader.sandbox.runner import Batch, Runner

SMALL = {
    "cpu_seconds": 0.3,
    "load_seconds": 0.3,
    "wait_seconds": 0.5,
    "memory_mb": 64,
    "disk_mb": 1,
}
SPIN = "turns = 0\nwhile True: turns += 1"  # never in the same state, so only the limits end it
LIBRARY = load_assignment("library")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def quick(**limits):
    return replace(LIBRARY, limits=replace(LIBRARY.limits, **SMALL | limits))


def quick_spec(folder, **limits):
    """A copy of the library spec with small limits, for the command line."""
    shutil.copytree(
        ROOT / "specs/library", folder, ignore=shutil.ignore_patterns("samples", "sample-class")
    )
    text = (folder / "assignment.toml").read_text(encoding="utf-8")
    table = "".join(f"{key} = {value}\n" for key, value in (SMALL | limits).items())
    write(
        folder / "assignment.toml",
        re.sub(r"(?ms)^\[limits\].*?(?=^\[|\Z)", f"[limits]\n{table}", text),
    )
    return folder


def without_diagnosis():
    """Diagnosis never changes a score, and on a runaway it takes longer than the checks do."""
    return mock.patch("grader.feedback.diagnose.diagnose", return_value=((), ()))


def write_class(folder, sources):
    for student, source in sources.items():
        write(folder / student / FILE, source)
    return folder


def read_results(out):
    return {
        path.parent.name: Result.from_json(path.read_text("utf-8"))
        for path in out.glob("students/*/result.json")
    }


@contextmanager
def runner_for(source, launcher):
    runner = Runner(launcher, compile_program("work", {"work": ("work.py", source)}), 1)
    try:
        yield runner
    finally:
        runner.close()


@contextmanager
def code_for(launcher, source, *names, helpers=None, data=None):
    """The student's code as a check meets it."""
    sources = {"work": ("work.py", source)}
    for file, text in (helpers or {}).items():
        sources[file.removesuffix(".py")] = (file, text)
    program = compile_program("work", sources, data)
    runner = Runner(launcher, program, 1)
    try:
        yield StudentCode(runner, program, {name: name for name in names}, 1)
    finally:
        runner.close()


def attempt(launcher, body, times=1, cpu_seconds=2):
    """The last outcome of calling a function with this body."""
    source = "import os, sys\ndef attempt():\n" + "".join(
        f"    {line}\n" for line in body.splitlines()
    )
    with runner_for(source, launcher) as runner:
        return runner.call(Batch("attempt", [((), times)], 1, cpu_seconds))[-1]


def skip_unless_confined():
    with Launcher(LIBRARY) as launcher:
        if gaps := launcher.gaps():
            pytest.skip(f"this machine cannot prevent {'; '.join(gaps)}")


def processes_in(folder):
    """The ids of the live processes that work in `folder` or below it."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(entry / "cwd").startswith(str(folder)):
                found.append(int(entry.name))
    return found


def scratch_folders(folder):
    return [path.name for path in folder.glob("minekit-*") if path.is_dir()]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (answer := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return answer
