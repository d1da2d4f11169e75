"""Starts workers: forked from a clean template where that is possible, otherwise spawned."""

import json
import os
import site
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader import locations
from grader.assignment import Assignment
from grader.errors import GraderError
from grader.sandbox.processes import ForkedWorker, SpawnedWorker, WorkerProcess
from grader.sandbox.scratch import Scratch

_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; import json;"
    "from grader.sandbox.worker.main import main; main(json.loads(sys.argv[1]))"
)
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")  # Python may not start without them


class Launcher:
    """Runs one worker at a time. `private` names more folders that student code must not read."""

    def __init__(self, assignment: Assignment, private: Sequence[Path] = ()) -> None:
        self.limits = assignment.limits
        self.scratch = Scratch()
        self._forks = hasattr(os, "fork") and not os.environ.get("MINEKIT_SPAWN")
        self._settings = _settings(assignment, private) | {"fork": self._forks}
        self._template: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._gaps: list[str] | None = None
        if self._forks:
            self._start_template()  # it gets ready while the caller imports pytest

    def gaps(self) -> list[str]:
        """What this machine cannot keep student code from doing."""
        if self._gaps is None:
            self.start().stop()
        return self._gaps or []

    def start(self) -> WorkerProcess:
        if not self.scratch.empty():
            self.close()
            self.scratch = Scratch()
        try:
            return self._start()
        except (OSError, ValueError):
            self._stop_template()  # something ended it; a new one may do
        try:
            return self._start()
        except (OSError, ValueError) as error:
            self._stop_template()
            raise GraderError(f"A process for the student's code could not be started: {error}") from error

    def close(self) -> None:
        self._stop_template()
        self.scratch.remove()

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self) -> WorkerProcess:
        if not self._forks:
            worker = SpawnedWorker(self._run(subprocess.PIPE), self.limits)
            try:
                self._greet(worker.first_line())
            except BaseException:
                worker.stop()
                raise
            return worker
        control = (self._template or self._start_template())[1]
        if self._gaps is None:
            with control.makefile("rb") as lines:
                self._greet(lines.readline())
        return ForkedWorker(control)

    def _greet(self, line: bytes) -> None:
        greeting = json.loads(line)
        if greeting["problem"]:
            self._stop_template()
            raise GraderError(greeting["problem"])
        self._gaps = greeting["gaps"]

    def _start_template(self) -> tuple["subprocess.Popen[bytes]", socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            self._template, self._gaps = (self._run(theirs.fileno()), ours), None
        return self._template

    def _stop_template(self) -> None:
        if self._template:
            process, control = self._template
            self._template = None
            control.close()  # it ends its worker, then itself
            process.wait()

    def _run(self, channel: int) -> "subprocess.Popen[bytes]":
        folder = str(self.scratch.path)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), folder)
        environment |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}
        # A Windows virtual environment's python.exe only starts the real one, whose usage we need to see.
        python = getattr(sys, "_base_executable", sys.executable) if sys.platform == "win32" else sys.executable
        path = [*_standard_path(), str(locations.PACKAGE.parent), *_package_path()]
        return subprocess.Popen(
            [python, "-S", "-B", "-c", _BOOT, json.dumps(self._settings), *path],
            stdin=channel,
            stdout=channel,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )


def _settings(assignment: Assignment, private: Sequence[Path]) -> dict[str, Any]:
    packages = _package_path() if assignment.packages else []
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    installed = {*_package_path(), *site.getsitepackages([sys.base_prefix]), sysconfig.get_path("purelib", vars=base)}
    secrets = [locations.PACKAGE, locations.SPECS, locations.SOLUTIONS, assignment.folder, *private]
    secrets += [Path(folder, "grader") if folder in packages else Path(folder) for folder in installed]
    return {
        "limits": vars(assignment.limits),
        "packages": assignment.packages,
        "student_path": [*_standard_path(), *packages],
        "readable": [*_standard_path(), os.path.join(sys.base_prefix, "lib"), *packages],
        "private": [os.path.abspath(path) for path in secrets],
    }


def _standard_path() -> list[str]:
    library = os.path.dirname(os.__file__)
    return [library, *(path for path in sys.path if os.path.basename(path) in ("lib-dynload", "DLLs"))]


def _package_path() -> list[str]:
    """Where other packages are, leaving out the current folder and the kit's checkout."""
    named = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    folders = [path for path in sys.path if path and (path.endswith("-packages") or path in named)]
    return [os.path.abspath(path) for path in folders]
