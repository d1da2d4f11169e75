"""A running worker, forked or spawned: bytes in, bytes out, and a way to end it."""

import contextlib
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Protocol

from grader.sandbox.worker.requests import KILLING_SIGNALS

_SECONDS_TO_DIE = 0.5
POLL_SECONDS = 0.02
_CHUNK = 65536
_CHUNKS_READ_AHEAD = 16
_LONGEST_ANSWER = 32  # of a template: a process id or a sign
_TEMPLATE_SECONDS = 60  # for an answer that normally takes a millisecond


class WorkerProcess(Protocol):
    """What the two kinds of worker have in common."""

    pid: int

    def send(self, data: bytes) -> None:
        """Queues bytes. It never blocks, since a worker may have stopped reading."""

    def receive(self) -> bytes | None:
        """Gives the next bytes, None after a quiet POLL_SECONDS, or b"" if it has gone."""

    def was_killed(self) -> bool:
        """Whether a worker that has gone was ended by a signal from outside."""

    def stop(self) -> None:
        """Ends the worker and all that it started."""


class Template:
    """A process that has seen no student, and forks one worker at a time.

    It clears up when the judge ends, however that happens.
    """

    def __init__(self, run: Callable[[int], "subprocess.Popen[bytes]"]) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = run(theirs.fileno())
            except BaseException:
                self._control.close()
                raise
        self._control.settimeout(_TEMPLATE_SECONDS)
        # It stays true if an exchange is cut short, so that no answer is taken for the next one.
        self.busy = False

    def first_line(self) -> bytes:
        """Waits for the template's greeting."""
        with self._control.makefile("rb") as lines:
            return lines.readline()

    def fork(self, channel: socket.socket) -> int:
        """Starts a worker that talks on `channel`, and gives its process id."""
        if sys.platform == "win32":
            raise OSError("Windows cannot fork")
        self.busy = True
        socket.send_fds(self._control, [b"+"], [channel.fileno()])
        return int(self._control.recv(_LONGEST_ANSWER))

    def was_worker_killed(self) -> bool:
        """Asks how the worker ended. If the template has gone too, it took the worker with it."""
        with contextlib.suppress(OSError):
            self._control.sendall(b"?")
            return self._control.recv(_LONGEST_ANSWER) != b"."
        return True

    def end_worker(self) -> bool:
        """Has the worker ended, and says whether the template was there to do it."""
        with contextlib.suppress(OSError):
            self._control.sendall(b"-")
            self.busy = not self._control.recv(_LONGEST_ANSWER)
        return not self.busy

    def close(self) -> None:
        """Lets the template go, and waits until it has cleared up."""
        self._control.close()
        # Popen.wait polls when it has a time limit, which would delay every exit.
        watchdog = threading.Timer(_TEMPLATE_SECONDS, self._process.kill)
        watchdog.daemon = True
        watchdog.start()
        self._process.wait()
        watchdog.cancel()


class ForkedWorker:
    """A `WorkerProcess` that a template forks."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._channel, theirs = socket.socketpair()
        # It stays open until the worker has it: macOS can lose one that is closed on the way.
        with theirs:
            try:
                self.pid = template.fork(theirs)
            except BaseException:
                self._channel.close()
                raise
        self._channel.settimeout(POLL_SECONDS)
        self._unsent = b""

    def send(self, data: bytes) -> None:
        self._unsent += data

    def receive(self) -> bytes | None:
        try:
            while self._unsent:
                self._unsent = self._unsent[self._channel.send(self._unsent) :]
        except TimeoutError:
            return None
        except OSError:
            self._unsent = b""  # its last words may still be there to read
        try:
            return self._channel.recv(_CHUNK)
        except TimeoutError:
            return None
        except OSError:
            return b""

    def was_killed(self) -> bool:
        return self._template.was_worker_killed()

    def stop(self) -> None:
        if not self._template.end_worker():
            _kill_group(self.pid)
        self._channel.close()


class SpawnedWorker:
    """A `WorkerProcess` that starts Python anew.

    Windows cannot wait on a pipe with a time limit, so threads do the waiting.
    """

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        self.pid = process.pid
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=_CHUNKS_READ_AHEAD)
        self._stopped = False
        self._job = contextlib.ExitStack()

    def confine(self, memory: int) -> bool:
        """Sets the limits that only a parent can, on Windows. False if the system refused."""
        if sys.platform == "win32":
            from grader.sandbox import windows

            try:
                self._job.enter_context(windows.confine(self.pid, memory))
            except OSError:
                return False
        return True

    def first_line(self) -> bytes:
        """Waits for the worker's greeting, and then starts the threads."""
        assert self._process.stdout
        line = self._process.stdout.readline()
        for work in (self._read, self._write):
            threading.Thread(target=work, daemon=True).start()
        return line

    def _read(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(OSError), self._process.stdout as stream:
            while not self._stopped:
                data = stream.read1(_CHUNK)  # type: ignore[attr-defined]
                if not data:
                    break
                self._incoming.put(data)
        self._incoming.put(b"")

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as stream:
            while data := self._outgoing.get():
                stream.write(data)
                stream.flush()

    def send(self, data: bytes) -> None:
        self._outgoing.put(data)

    def receive(self) -> bytes | None:
        try:
            return self._incoming.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return None

    def was_killed(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return -self._process.wait(_SECONDS_TO_DIE) in KILLING_SIGNALS
        return False

    def stop(self) -> None:
        self._stopped = True
        _kill_group(self.pid)
        self._process.kill()
        self._job.close()
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        self._process.wait()


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
