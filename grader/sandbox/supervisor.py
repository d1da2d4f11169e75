"""Talks to one worker and enforces its limits from outside, where no `except` can swallow them."""

import marshal
import time
from typing import Any

from grader.errors import GraderError
from grader.sandbox import replies, usage
from grader.sandbox.launcher import Launcher
from grader.sandbox.replies import Fault

_MAX_LINE = 16 * 2**20
_MAX_THREADS = 64
_IDLE_SHARE = 0.005  # of one core; a busy machine gives a running process far more
_LOOK_EVERY = 0.015


class Stopped(Exception):
    """The worker is of no more use."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Supervisor:
    def __init__(self, launcher: Launcher) -> None:
        self._limits = launcher.limits
        self._process = launcher.start()
        self._scratch = launcher.scratch
        self._buffer = bytearray()
        self.cpu_seconds = 0.0  # as last seen; only a worker that takes its time is measured
        self.start_clock(self._limits.backstop_seconds)
        try:
            self.receive()
        except (Stopped, replies.Garbled):
            self.stop()
            raise GraderError("The process for the student's code ended before any of that code ran.") from None

    def send(self, kind: str, request: dict[str, Any]) -> None:
        data = marshal.dumps((kind, request))
        self._process.send(len(data).to_bytes(4, "big") + data)

    def start_clock(self, cpu_seconds: float) -> None:
        """Allows this much CPU time from now."""
        self._allowed = cpu_seconds
        self._cpu_at_start: float | None = None
        self._looked = self._started = time.monotonic()
        self._last_busy = (self._looked, self.cpu_seconds)

    def receive(self) -> tuple[str, Any]:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            data = self._process.receive()
            if data == b"":
                raise Stopped(Fault("died"))
            if searched > _MAX_LINE:
                raise replies.Garbled
            self._buffer += data or b""
            if data is None or b"\n" not in data:
                self.enforce_limits()
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        kind, content = replies.shaped(replies.parse(line), str, object)
        if kind == "broken":
            raise GraderError(f"The process that runs the student's code failed:\n{str(content)[:1000]}")
        return kind, content

    def stop(self) -> int | None:
        return self._process.stop()

    def enforce_limits(self) -> None:
        now = time.monotonic()
        if now - self._looked < _LOOK_EVERY:
            return
        self._looked = now
        # Where a process cannot be measured, the wall clock stands in, generously.
        used = usage.measure(self._process.pid) or usage.Usage((now - self._started) / 4, 0)
        self.cpu_seconds = used.cpu_seconds
        if self._cpu_at_start is None:
            self._cpu_at_start = used.cpu_seconds
        if used.cpu_seconds - self._last_busy[1] > _IDLE_SHARE * self._limits.wait_seconds:
            self._last_busy = (now, used.cpu_seconds)
        patience = self._limits.wait_seconds * min(1, max(0.2, self._allowed / self._limits.load_seconds))
        exceeded = {
            "memory": used.memory > (self._limits.memory_mb + 64) * 2**20,
            "threads": used.threads > _MAX_THREADS,
            "disk": self._scratch.holds_more_than(self._limits.disk_mb * 2**20),
            "cpu": used.cpu_seconds - self._cpu_at_start > self._allowed,
            "wait": now - self._last_busy[0] > patience,
        }
        for kind, is_exceeded in exceeded.items():
            if is_exceeded:
                raise Stopped(Fault(kind))
