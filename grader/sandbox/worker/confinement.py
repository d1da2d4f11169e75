"""Confines a worker as far as this machine allows, and names what it could not enforce.

Where the system cannot do it, a guard within Python stands in. The slow work is done once, in the
template. Each forked worker only calls `apply`.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from grader.sandbox.worker.file_names import FileNames
from grader.sandbox.worker.guard import Guard

if sys.platform != "win32":
    import resource

Step = Callable[[], object]
_MOST_OPEN_FILES = 64
_SPARE_CPU_SECONDS = 10
_LANDLOCK_STOPS_EMPTYING, _LANDLOCK_STOPS_SIGNALS = 3, 6  # the first such ABI versions
_SYSTEMS_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/dev/urandom", "/usr/share/zoneinfo"),
    "/System/Library/CoreServices/SystemVersion.plist",  # `platform` reads it on macOS
)
_ABOUT_THE_GUARD = (
    "(a guard within Python stops ordinary code from that, but not code written to get round it)"
)


class Confinement:
    """The steps that work on this machine, and the `gaps` that the others leave."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._steps: list[Step] = []
        is_other_user = False
        if settings["user"]:  # first, since it undoes the death signal and seccomp forbids it
            user, group = settings["user"]
            become = partial(_become, user, group, settings["student_path"])
            is_other_user = self._add(_if_it_works(become))
        self._add(partial(_limit_resources, settings["limits"], _address_space()))
        folder, private = settings["scratch"], settings["private"]
        readable = list(settings["readable"])
        if sys.platform != "win32":
            readable += _SYSTEMS_FILES
        landlock_version, has_seccomp = self._add_steps_of_linux(folder, readable, private)
        FileNames(folder).install()
        self.gaps = []
        if not (landlock_version and has_seccomp):
            self._add(Guard(folder, readable, private).install)
            *others, last = _left_open(landlock_version, has_seccomp, is_other_user)
            listed = f"{', '.join(others)} and {last}" if others else last
            self.gaps.append(f"the system's own ban on {listed} {_ABOUT_THE_GUARD}")
        if settings["user"] and not is_other_user:
            self.gaps.append("running as root")

    def apply(self) -> None:
        """Confines this process for good."""
        for step in self._steps:
            step()

    def _add_steps_of_linux(
        self, folder: str, readable: list[str], private: list[str]
    ) -> tuple[int, bool]:
        """Gives the version of Landlock that works, or 0, and whether seccomp works."""
        if sys.platform != "linux":
            return 0, False
        try:
            from grader.sandbox.worker import linux
        except (ImportError, OSError):  # Python can be built without ctypes, or linked statically
            return 0, False
        self._add(linux.die_with_parent)
        drawn = linux.draw_up(folder, readable, private)
        landlock_version, has_seccomp = 0, False
        if drawn.ruleset is not None:
            restrict_files = partial(linux.restrict_files, drawn.ruleset)
            if self._add(_if_it_works(restrict_files)):
                landlock_version = drawn.landlock_version
        if drawn.seccomp_filter:
            restrict_calls = partial(linux.restrict_calls, drawn.seccomp_filter)
            has_seccomp = self._add(_if_it_works(restrict_calls))
        return landlock_version, has_seccomp

    def _add(self, step: Step | None) -> bool:
        if step:
            self._steps.append(step)
        return bool(step)


def _left_open(landlock: int, seccomp: bool, is_other_user: bool) -> list[str]:
    """What the system itself does not prevent. `landlock` is the ABI version, or 0 for none."""
    gaps = []
    if not landlock and is_other_user:
        gaps.append("using files that are open to every user")
    elif not landlock:
        gaps.append("reading your files (classmates' work, the solution, environment variables)")
        gaps.append("changing or deleting your files")
    if seccomp:
        return gaps
    if not is_other_user:
        if 0 < landlock < _LANDLOCK_STOPS_EMPTYING:
            gaps.append("emptying your files")
        gaps.append("changing file permissions")
    gaps.append("using the network")  # Landlock alone closes only part of it
    if landlock < _LANDLOCK_STOPS_SIGNALS and not is_other_user:
        gaps.append("stopping the grader or other programs")
    if sys.platform != "win32":
        gaps.append("leaving a process running")
    return gaps


def _if_it_works(step: Step) -> Step | None:
    """The step, if a process can take it and still do what correct code does.

    Some containers only claim to support it.
    """
    if sys.platform == "win32":
        return None
    child = os.fork()
    if child == 0:
        try:
            step()
            os.close(os.open(os.__file__, os.O_RDONLY))
            trial = os.path.abspath("trial")
            os.close(os.open(trial, os.O_WRONLY | os.O_CREAT))
            os.unlink(trial)
            os._exit(0)
        finally:
            os._exit(1)
    _, status = os.waitpid(child, 0)
    if status != 0:
        return None
    return step


def _become(user: int, group: int, import_path: list[str]) -> None:
    """Raises if that user could not import what students may."""
    if sys.platform == "win32":
        return
    folders = list(filter(os.path.isdir, import_path))
    os.setgroups([])
    os.setgid(group)
    os.setuid(user)
    for folder in folders:
        os.scandir(folder).close()


def _address_space() -> int:
    """The bytes already mapped, which the student is not charged for; 0 if that cannot be seen."""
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
        resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
        resource.RLIMIT_FSIZE: int(limits["disk_mb"] * 2**20),
        # The judge stops a worker long before this. It ends one whose judge has gone.
        resource.RLIMIT_CPU: int(2 * limits["total_cpu_seconds"] + _SPARE_CPU_SECONDS),
    }
    if address_space:
        wanted[resource.RLIMIT_AS] = address_space + int(limits["memory_mb"] * 2**20)
    for kind, value in wanted.items():
        with contextlib.suppress(ValueError, OSError):  # already lower
            resource.setrlimit(kind, (value, value))
