"""Confines a worker as far as this machine allows, and names what it could not enforce.

The slow work is done once, in the template; each forked worker only calls `apply`.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import Any

if sys.platform != "win32":
    import resource

_FILES = "reading and writing files outside the scratch folder"
_SYSTEM = "network connections, signals, child processes and changes to file permissions"


class Confinement:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.gaps: list[str] = []
        self._steps: list[Callable[[], object]] = [lambda: _limit_resources(settings["limits"], size)]
        size = _address_space()
        if sys.platform == "linux":
            from grader.sandbox.worker import landlock, seccomp

            self._add(landlock.prepare(settings), _FILES)
            self._add(seccomp.prepare(), _SYSTEM)
        else:
            self.gaps += [_FILES, _SYSTEM]

    def _add(self, step: Callable[[], object] | None, gap: str) -> None:
        if step:
            self._steps.append(step)
        else:
            self.gaps.append(gap)

    def apply(self) -> None:
        for step in self._steps:
            step()


def _address_space() -> int:
    """The bytes already mapped, which the student is not charged for; 0 where a limit would not work."""
    if sys.platform != "linux":
        return 0
    with contextlib.suppress(OSError), open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _limit_resources(limits: dict[str, float], address_space: int) -> None:
    if sys.platform == "win32":
        return
    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: 64,
        resource.RLIMIT_FSIZE: int(limits["disk_mb"] * 2**20),
        resource.RLIMIT_CPU: int(limits["total_cpu_seconds"] * 2 + 10),  # ends a worker whose judge has gone
    }
    if address_space:
        wanted[resource.RLIMIT_AS] = address_space + int(limits["memory_mb"] * 2**20)
    for kind, value in wanted.items():
        with contextlib.suppress(ValueError, OSError):  # already lower
            resource.setrlimit(kind, (value, value))
