"""Starts workers: forked from a clean template where that is possible, otherwise spawned."""

import contextlib
import errno
import json
import os
import queue
import signal
import site
import socket
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader import locations
from grader.errors import GraderError
from grader.sandbox.worker.world.folder import Scratch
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
_ALWAYS_AT_HAND = {"pytest", "pytest_timeout", "gradescope_utils"}  # the template imports these
_SITE_FOLDER = "-packages"  # as in site-packages and dist-packages
_CAUSES: dict[int | None, str] = {
    errno.ENOSPC: "the disk with the temporary folder is full, or has no room for more files",
    errno.EDQUOT: "the quota of the disk with the temporary folder is used up",
    errno.EMFILE: "too many files are open (raise `ulimit -n`, or use fewer --jobs)",
    errno.ENFILE: "too many files are open on this computer",
    errno.EAGAIN: "too many processes are running (use fewer --jobs)",
    errno.ENOMEM: "this computer is out of memory (use fewer --jobs)",
}
# The statuses of a process that somebody else has ended. On Windows, Task Manager gives the last.
_KILLED = (-9, -15) if os.name == "posix" else (15, 1)
_SECONDS_TO_DIE = 0.5
_TEMPLATE_SECONDS = 60  # for an answer that normally takes a millisecond
_POLL_SECONDS = 0.02
_CHUNK = 65536
_CHUNKS_READ_AHEAD = 16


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
        self._settings = _settings_for(assignment, private, imported_by_tests)
        try:
            self._open()
        except OSError as error:
            raise cannot_start(error) from error

    def gaps(self) -> list[str]:
        """What this machine cannot keep student code from doing."""
        if self._greeting is None:
            self.start().stop()
        assert self._greeting
        return list(self._greeting["gaps"])

    def start(self) -> "ForkedWorker | SpawnedWorker":
        """A new worker, in an empty scratch folder."""
        if not (self._template and self._template.is_busy) and self.scratch.empty():
            with contextlib.suppress(OSError, ValueError):  # a new template may do
                return self._start()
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
        self._greeting: dict[str, Any] | None = None
        self._template: _Template | None = None
        self.scratch = Scratch(self._settings["user"])
        if self._settings["fork"]:
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self.scratch.remove)
                ours, theirs = socket.socketpair()
                on_failure.enter_context(ours)
                with theirs:  # the template gets ready while the judge does
                    self._template = _Template(self._run(theirs.fileno()), ours)
                on_failure.pop_all()

    def _start(self) -> "ForkedWorker | SpawnedWorker":
        if self._template:
            self._greeting = self._greeting or _greeting_in(self._template.ask(b""))
            return ForkedWorker(self._template)
        worker = SpawnedWorker(self._run(subprocess.PIPE))
        try:
            self._greeting = _greeting_in(worker.first_line())
            if not worker.confine(self.most_memory):
                self._greeting["gaps"].append("starting other programs")
        except BaseException:
            worker.stop()
            raise
        return worker

    def _run(self, channel: int) -> "subprocess.Popen[bytes]":
        folder = str(self.scratch.path)
        environment = _ENVIRONMENT | dict.fromkeys(_NAMES_OF_HOME, folder)
        environment |= {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        python, errors, flags = sys.executable, None, 0
        if sys.platform == "win32":
            # A virtual environment's python.exe only starts the real one, which we must measure.
            python = getattr(sys, "_base_executable", python)
            # With no console, Ctrl-C cannot reach a worker and pass for the student's error.
            errors = subprocess.DEVNULL
            flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        settings = json.dumps(self._settings | {"scratch": folder})
        own_path = [*_standard_path(), str(locations.PACKAGE.parent), *_package_path()]
        return subprocess.Popen(
            [python, "-SB" if sys.dont_write_bytecode else "-S", "-c", _BOOT, settings, *own_path],
            stdin=channel,
            stdout=channel,
            stderr=errors,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )


def _greeting_in(line: bytes) -> dict[str, Any]:
    if not line:
        raise OSError("it ended at once")
    greeting: dict[str, Any] = json.loads(line)
    if "errno" in greeting:
        raise OSError(greeting["errno"], os.strerror(greeting["errno"]))
    if greeting["problem"]:
        raise GraderError(greeting["problem"])
    return greeting


# The processes


class _Template:
    """Has seen no student, and forks one worker at a time. It clears up when the judge ends."""

    def __init__(self, process: "subprocess.Popen[bytes]", control: socket.socket) -> None:
        self._process = process
        self._control = control
        self._answers = control.makefile("rb")
        control.settimeout(_TEMPLATE_SECONDS)
        # It is true until a worker has been ended in good order, or answers could get out of step.
        self.is_busy = False

    def ask(self, request: bytes, *descriptors: int) -> bytes:
        """Gives the next line that it writes. "+" forks, and "-" or "?" ends the worker."""
        assert sys.platform != "win32"
        self.is_busy = True
        if descriptors:
            socket.send_fds(self._control, [request], descriptors)
        elif request:
            self._control.sendall(request)
        answer = self._answers.readline()
        self.is_busy = not (answer and request in (b"-", b"?"))
        return answer

    def close(self) -> None:
        self._answers.close()
        self._control.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_TEMPLATE_SECONDS)
        self._process.kill()


class ForkedWorker:
    """A worker that a template forks."""

    def __init__(self, template: _Template) -> None:
        self._template = template
        self._channel, theirs = socket.socketpair()
        # It stays open until the worker has it: macOS can lose one that is closed on the way.
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.enter_context(self._channel)
            self.pid = int(template.ask(b"+", theirs.fileno()))
            on_failure.pop_all()
        self._channel.settimeout(_POLL_SECONDS)
        self._unsent = b""

    def send(self, data: bytes) -> None:
        """Queues bytes. It never blocks, since a worker may have stopped reading."""
        self._unsent += data

    def receive(self) -> bytes | None:
        """Gives the next bytes, None after a quiet moment, or b"" if the worker has gone."""
        try:
            with contextlib.suppress(ConnectionError):  # its last words may still be there to read
                while self._unsent:
                    self._unsent = self._unsent[self._channel.send(self._unsent) :]
            return self._channel.recv(_CHUNK)
        except TimeoutError:
            return None
        except OSError:
            return b""

    def stop(self, has_gone: bool = False) -> bool:
        """Ends it, and all that it started. Says whether one that has gone was killed by others."""
        try:
            return int(self._template.ask(b"?" if has_gone else b"-")) in _KILLED
        except (OSError, ValueError):  # the template has gone, and took the worker with it
            _kill_group(self.pid)
            return True
        finally:
            self._channel.close()


class SpawnedWorker:
    """As `ForkedWorker`, but Python starts anew.

    Windows cannot wait on a pipe with a time limit, so threads do the waiting.
    """

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process: Any = process
        self.pid = process.pid
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=_CHUNKS_READ_AHEAD)
        self._is_stopped = False
        self._job = contextlib.ExitStack()
        self.send = self._outgoing.put

    def first_line(self) -> bytes:
        """Waits for the worker's greeting, and then starts the threads."""
        line: bytes = self._process.stdout.readline()
        for work in (self._read, self._write):
            threading.Thread(target=work, daemon=True).start()
        return line

    def confine(self, memory: int) -> bool:
        """Sets the limits that only a parent can, on Windows. False if the system refused."""
        if sys.platform == "win32":
            from grader.sandbox import windows

            try:
                self._job.enter_context(windows.confine(self.pid, memory))
            except OSError:
                return False
        return True

    def receive(self) -> bytes | None:
        """See `ForkedWorker`."""
        try:
            return self._incoming.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None

    def stop(self, has_gone: bool = False) -> bool:
        """See `ForkedWorker`."""
        was_killed = False
        with contextlib.suppress(subprocess.TimeoutExpired):
            was_killed = has_gone and self._process.wait(_SECONDS_TO_DIE) in _KILLED
        self._is_stopped = True
        _kill_group(self.pid)
        self._process.kill()
        self._job.close()
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        self._process.wait()
        return was_killed

    def _read(self) -> None:
        with contextlib.suppress(OSError), self._process.stdout as stream:
            while not self._is_stopped and (data := stream.read1(_CHUNK)):
                self._incoming.put(data)
        self._incoming.put(b"")

    def _write(self) -> None:
        with contextlib.suppress(OSError), self._process.stdin as stream:
            while data := self._outgoing.get():
                stream.write(data)
                stream.flush()


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


# What a worker is told when it starts


def _settings_for(
    assignment: Assignment, private: Sequence[Path], imported_by_tests: Sequence[str] | None
) -> dict[str, Any]:
    imported = {name.partition(".")[0] for name in imported_by_tests or ()}
    installed = imported - sys.stdlib_module_names - _ALWAYS_AT_HAND
    packages = _folders_with([*assignment.packages, *installed])
    secrets = [locations.PACKAGE, locations.SPECS, locations.SOLUTIONS, assignment.folder, *private]
    # The kit could be installed in any of these, in this environment or in its base.
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    in_base = [*site.getsitepackages([sys.base_prefix]), sysconfig.get_path("purelib", vars=base)]
    for folder in {*_package_path(), *in_base}:
        secrets.append(Path(folder, "grader") if folder in packages else Path(folder))
    # On macOS a package may load system frameworks, and those do not survive a fork.
    can_fork = hasattr(os, "fork") and not (sys.platform == "darwin" and assignment.packages)
    return {
        "fork": can_fork and not os.environ.get("MINEKIT_SPAWN"),
        "user": _other_user(),
        "limits": vars(assignment.limits),
        "packages": assignment.packages,
        "runs_tests": imported_by_tests is not None,
        "imported_by_tests": list(imported_by_tests or ()),
        "imports": [*_standard_path(), *packages],
        "readable": [*_standard_path(), os.path.join(sys.base_prefix, "lib"), *packages],
        "private": [os.path.abspath(path) for path in secrets],
    }


def _other_user() -> tuple[int, int] | None:
    """The user and group that `MINEKIT_WORKER_USER` names, if we are root and can become them."""
    name = os.environ.get("MINEKIT_WORKER_USER")
    if sys.platform == "win32" or not name or os.geteuid() != 0:
        return None
    import pwd

    try:
        user = pwd.getpwnam(name)
    except KeyError:
        raise GraderError(f"MINEKIT_WORKER_USER is {name!r}, but there is no such user.") from None
    return user.pw_uid, user.pw_gid


def _folders_with(packages: Sequence[str]) -> list[str]:
    """A folder on PYTHONPATH may be the course's own, so it counts only if a package is in it."""
    names = [package.partition(".")[0] + ending for package in packages for ending in ("", ".py")]
    folders = []
    for folder in _package_path() if packages else ():
        if folder.endswith(_SITE_FOLDER) or any(Path(folder, name).exists() for name in names):
            folders.append(folder)
    return folders


def _standard_path() -> list[str]:
    extensions = [path for path in sys.path if os.path.basename(path) in ("lib-dynload", "DLLs")]
    return [os.path.dirname(os.__file__), *extensions]


def _package_path() -> list[str]:
    """Where other packages are: the site folders and PYTHONPATH."""
    python_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    named = set(map(os.path.abspath, python_path))
    folders = map(os.path.abspath, filter(None, sys.path))
    return [folder for folder in folders if folder.endswith(_SITE_FOLDER) or folder in named]
