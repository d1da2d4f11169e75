"""What a worker has used so far, measured from outside it."""

import os
import subprocess
import sys
from typing import NamedTuple


class Usage(NamedTuple):
    cpu_seconds: float
    memory: int
    threads: int = 1


def measure(pid: int) -> Usage | None:
    """None when the process has gone or cannot be seen."""
    try:
        return _from_proc(pid) if sys.platform == "linux" else _from_ps(pid)
    except (OSError, ValueError, IndexError):
        return None


def _from_proc(pid: int) -> Usage:
    with open(f"/proc/{pid}/stat", "rb") as file:
        fields = file.read().rpartition(b")")[2].split()
    ticks = int(fields[11]) + int(fields[12])
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), int(fields[21]) * os.sysconf("SC_PAGE_SIZE"), int(fields[17]))


def _from_ps(pid: int) -> Usage:
    clock, kilobytes = subprocess.run(["ps", "-o", "time=,rss=", "-p", str(pid)], capture_output=True).stdout.split()
    seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(b":"))))
    return Usage(seconds, int(kilobytes) * 1024)
