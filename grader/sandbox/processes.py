"""A running worker, forked or spawned: bytes in, bytes out, and a way to end it."""

import contextlib
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from typing import Protocol

from grader.assignment import Limits

POLL_SECONDS = 0.02
_CHUNK = 65536


class WorkerProcess(Protocol):
    pid: int

    def send(self, data: bytes) -> None:
        """Never blocks, since a worker may have stopped reading."""

    def receive(self) -> bytes | None:
        """None after a quiet POLL_SECONDS, and b"" once the worker has gone."""

    def stop(self) -> int | None:
        """Ends the worker and all that it started. Returns its exit status, where that is known."""


class ForkedWorker:
    def __init__(self, control: socket.socket) -> None:
        if sys.platform == "win32":
            raise OSError("Windows cannot fork")
        self._control = control
        self._channel, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(control, [b"+"], [theirs.fileno()])
        self.pid = int(control.recv(32))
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

    def stop(self) -> int | None:
        try:
            self._control.sendall(b"-")
            return int(self._control.recv(32))
        except (OSError, ValueError):  # the template has gone, so nobody else will end it
            _kill_group(self.pid)
            return None
        finally:
            self._channel.close()


class SpawnedWorker:
    """Windows cannot wait on a pipe with a time limit, so threads do the waiting."""

    def __init__(self, process: "subprocess.Popen[bytes]", limits: Limits) -> None:
        self._process = process
        self.pid = process.pid
        self._outgoing: queue.Queue[bytes] = queue.Queue()
        self._incoming: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._stopped = False

    def first_line(self) -> bytes:
        assert self._process.stdout
        line = self._process.stdout.readline()
        for work in (self._read, self._write):
            threading.Thread(target=work, daemon=True).start()
        return line

    def _read(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(OSError), self._process.stdout as stream:
            while not self._stopped and (data := stream.read1(_CHUNK)):  # type: ignore[attr-defined]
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

    def stop(self) -> int | None:
        self._stopped = True
        _kill_group(self.pid)
        self._process.kill()
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        return self._process.wait()


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
