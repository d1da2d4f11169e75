"""Starts workers: forked from a clean template where that is possible, otherwise spawned."""

import errno
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.errors import GraderError
from grader.sandbox import worker_settings
from grader.sandbox.processes import ForkedWorker, SpawnedWorker, Template, WorkerProcess
from grader.sandbox.scratch import Scratch
from grader.spec.assignment import Assignment

_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; import json;"
    "from grader.sandbox.worker.main import main; main(json.loads(sys.argv[1]))"
)
_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_NAMES_OF_HOME = ("HOME", "USERPROFILE", "TMPDIR", "TEMP")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # each thread would otherwise reserve memory of its own
    "OPENBLAS_NUM_THREADS": "1",
    "LOGNAME": "student",
    "USERNAME": "student",
}
_PYTHON_ITSELF_MB = 96  # with pytest
_CAUSES: dict[int | None, str] = {
    errno.ENOSPC: "the disk with the temporary folder is full, or has no room for more files",
    errno.EDQUOT: "the quota of the disk with the temporary folder is used up",
    errno.EMFILE: "too many files are open (raise `ulimit -n`, or use fewer --jobs)",
    errno.ENFILE: "too many files are open on this computer",
    errno.EAGAIN: "too many processes are running (use fewer --jobs)",
    errno.ENOMEM: "this computer is out of memory (use fewer --jobs)",
}


def cannot_start(error: Exception) -> GraderError:
    """One line on why this machine cannot run a worker."""
    cause = _CAUSES.get(getattr(error, "errno", None), str(error))
    if "No usable temporary directory" in cause:
        cause = "no temporary folder can be written to (is the disk full?)"
    return GraderError(f"A process for the student's code could not be started: {cause}.")


class Launcher:
    """Runs one worker at a time. `private` names more folders that student code must not read.

    Its workers can run tests if it is told which modules the tests import.
    """

    def __init__(
        self,
        assignment: Assignment,
        private: Sequence[Path] = (),
        imported_by_tests: Sequence[str] | None = None,
    ) -> None:
        self.limits = assignment.limits
        self.most_memory = int((self.limits.memory_mb + _PYTHON_ITSELF_MB) * 2**20)
        # On macOS a package may load system frameworks, and those do not survive a fork.
        fork_is_safe = not (sys.platform == "darwin" and assignment.packages)
        self._forks = hasattr(os, "fork") and fork_is_safe and not os.environ.get("MINEKIT_SPAWN")
        self._user = worker_settings.other_user()
        self._settings = worker_settings.settings_for(assignment, private, imported_by_tests)
        self._settings.update(fork=self._forks, user=self._user)
        try:
            self._open()
        except OSError as error:
            raise cannot_start(error) from error

    def gaps(self) -> list[str]:
        """What this machine cannot keep student code from doing."""
        if self._gaps is None:
            self.start().stop()
        return self._gaps or []

    def start(self) -> WorkerProcess:
        """A new worker, in an empty scratch folder."""
        is_template_lost = self._template is not None and self._template.busy
        if not is_template_lost and self.scratch.empty():
            try:
                return self._start()
            except (OSError, ValueError):
                pass  # something ended the template; a new one may do
        try:
            self.close()
            self._open()
            return self._start()
        except (OSError, ValueError) as error:
            raise cannot_start(error) from error

    def close(self) -> None:
        """Ends the template and removes the scratch folder."""
        if self._template:
            self._template.close()
        self.scratch.remove()

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> None:
        self._gaps: list[str] | None = None
        self._problem = ""
        self._template: Template | None = None
        self.scratch = Scratch(self._user)
        try:
            if self._forks:
                self._template = Template(self._run)  # it gets ready while the judge does
        except OSError:
            self.scratch.remove()
            raise

    def _start(self) -> WorkerProcess:
        if self._template is None:
            return self._spawn()
        if self._gaps is None:
            self._read_greeting(self._template.first_line())
        if self._problem:
            raise GraderError(self._problem)
        return ForkedWorker(self._template)

    def _spawn(self) -> WorkerProcess:
        worker = SpawnedWorker(self._run(subprocess.PIPE))
        try:
            self._read_greeting(worker.first_line())
            if self._problem:
                raise GraderError(self._problem)
            if not worker.confine(self.most_memory):
                self._gaps = [*self.gaps(), "starting other programs"]
        except BaseException:
            worker.stop()
            raise
        return worker

    def _read_greeting(self, line: bytes) -> None:
        if not line:
            raise OSError("it ended at once")
        greeting = json.loads(line)
        if "errno" in greeting:
            raise OSError(greeting["errno"], os.strerror(greeting["errno"]))
        self._gaps = greeting["gaps"]
        self._problem = greeting["problem"]

    def _run(self, channel: int) -> "subprocess.Popen[bytes]":
        folder = str(self.scratch.path)
        environment = _ENVIRONMENT | dict.fromkeys(_NAMES_OF_HOME, folder)
        for name in _NEEDED_TO_START:
            if name in os.environ:
                environment[name] = os.environ[name]
        python, errors, flags = sys.executable, None, 0
        if sys.platform == "win32":
            # A virtual environment's python.exe only starts the real one, which we must measure.
            python = getattr(sys, "_base_executable", python)
            # With no console, Ctrl-C cannot reach a worker and pass for the student's error.
            errors = subprocess.DEVNULL
            flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        settings = json.dumps(self._settings | {"scratch": folder})
        options = ["-S"]
        if sys.dont_write_bytecode:
            options.append("-B")
        return subprocess.Popen(
            [python, *options, "-c", _BOOT, settings, *worker_settings.boot_path()],
            stdin=channel,
            stdout=channel,
            stderr=errors,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
