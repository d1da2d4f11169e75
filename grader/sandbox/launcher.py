"""Starts workers: forked from a clean template where that is possible, otherwise spawned."""

import contextlib
import errno
import json
import os
import signal
import site
import socket
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Sequence
from io import BufferedReader, BufferedWriter
from pathlib import Path
from typing import Any

from grader import locations
from grader.errors import GraderError
from grader.sandbox.worker.world.folder import Scratch
from grader.spec.assignment import Assignment

if sys.platform == "win32":
    from grader.sandbox import windows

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
        if not self._greeting:
            self.start().stop()
        return list(self._greeting["gaps"])

    def start(self) -> "Worker":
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

    def _open(self) -> None:
        self._greeting: dict[str, Any] = {}
        self._template: _Template | None = None
        self.scratch = Scratch(self.limits.disk_mb, self._settings["user"])
        try:
            if self._settings["fork"]:
                self._template = _Template(self._run)  # it gets ready while the judge does
        except OSError:
            self.scratch.remove()
            raise

    def _start(self) -> "Worker":
        if not self._template:
            return self._spawn()
        self._greeting = self._greeting or _greeting_in(self._template.ask(b""))
        ours, theirs = socket.socketpair()
        with theirs:  # it stays open until the worker has it: macOS can lose it on the way
            pid = int(self._template.ask(b"+", theirs.fileno()))
        return Worker(pid, ours, self._template.end_worker)

    def _spawn(self) -> "Worker":
        """Windows cannot wait on a pipe with a time limit, so threads join it to a socket."""
        ours, theirs = socket.socketpair()
        process: Any = self._run(subprocess.PIPE)
        job = contextlib.ExitStack()

        def end(has_gone: bool) -> int:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_DIE if has_gone else 0)
            status: int = process.returncode or 0
            _kill_group(process.pid)
            process.kill()
            job.close()
            process.wait()
            return status

        try:
            self._greeting = _greeting_in(process.stdout.readline())
        except BaseException:
            end(has_gone=False)
            raise
        if sys.platform == "win32":
            for side in (ours, theirs):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            try:
                job.enter_context(windows.confining(process.pid, self.most_memory))
            except OSError:
                self._greeting["gaps"].append("starting other programs")
        threading.Thread(target=_pass_requests, args=[theirs, process.stdin], daemon=True).start()
        threading.Thread(target=_pass_replies, args=[process.stdout, theirs], daemon=True).start()
        return Worker(process.pid, ours, end)

    def _run(self, channel: int) -> "subprocess.Popen[bytes]":
        folder = self.scratch.path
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


class _Template:
    """Has seen no student, and forks one worker at a time. It clears up when the judge ends."""

    def __init__(self, run: Callable[[int], "subprocess.Popen[bytes]"]) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = run(theirs.fileno())
        self._control.settimeout(_TEMPLATE_SECONDS)
        self._answers = self._control.makefile("rb")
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

    def end_worker(self, has_gone: bool) -> int:
        return int(self.ask(b"?" if has_gone else b"-"))

    def close(self) -> None:
        self._answers.close()
        self._control.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_TEMPLATE_SECONDS)
        self._process.kill()


class Worker:
    """A running worker. `end` ends it, and gives its exit status if it has gone by itself."""

    def __init__(self, pid: int, channel: socket.socket, end: Callable[[bool], int]) -> None:
        self.pid = pid
        self.unsent = b""  # it may have stopped reading, so sending must not block
        self._channel = channel
        self._end = end
        channel.settimeout(_POLL_SECONDS)

    def receive(self) -> bytes | None:
        """Sends what is unsent. Gives the next bytes, None after a lull, or b"" at the end."""
        try:
            with contextlib.suppress(ConnectionError):  # its last words may still be there to read
                while self.unsent:
                    self.unsent = self.unsent[self._channel.send(self.unsent) :]
            return self._channel.recv(_CHUNK)
        except TimeoutError:
            return None
        except OSError:
            return b""

    def stop(self, has_gone: bool = False) -> bool:
        """Ends it, and all that it started. Says whether one that has gone was killed by others."""
        with self._channel:
            try:
                return self._channel.fileno() >= 0 and self._end(has_gone) in _KILLED  # only once
            except (OSError, ValueError):  # the template has gone, and took the worker with it
                _kill_group(self.pid)
                return True


def _pass_requests(source: socket.socket, pipe: BufferedWriter) -> None:
    with contextlib.suppress(OSError), pipe:
        while data := source.recv(_CHUNK):
            pipe.write(data)
            pipe.flush()


def _pass_replies(pipe: BufferedReader, destination: socket.socket) -> None:
    with contextlib.suppress(OSError), pipe:
        while data := pipe.read1(_CHUNK):
            destination.sendall(data)
        destination.shutdown(socket.SHUT_WR)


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
