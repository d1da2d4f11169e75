"""Runs a class on several cores. A grading process that dies costs nobody their result."""

import _thread
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from grader.course.grading.pool_process import Answer, Item, Job, Message, PlainJob, serve
from grader.errors import GraderError

__all__ = ["Job", "PlainJob", "available_cores", "most_jobs", "run_pool"]

_TRIES = 2  # a process can die by bad luck once; twice on one item, the item is the cause
_LARGEST_GROUP = 6  # more would save no more time, and would lose more to an interruption
_GROUPS_TO_SPARE = 4  # for each process, so that groups shrink towards the end and none ends late
_SECONDS_TO_CLEAR_UP = 5
_MOST_JOBS_ON_WINDOWS = 60  # it waits on at most 63 handles
_HANDLES_PER_JOB = 4  # our ends of its two pipes, and two that multiprocessing keeps
_HANDLES_TO_SPARE = 32  # a forked process inherits those, and opens about 20 more to grade
_LOST = "The grading process ended unexpectedly, twice. Is this computer short of memory?"


class _Task(NamedTuple):
    items: Sequence[Any]
    tries: int = 1


def available_cores() -> int:
    """Returns how many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def most_jobs() -> int:
    """Returns how many grading processes the limit on open files has room for."""
    if sys.platform == "win32":
        return _MOST_JOBS_ON_WINDOWS
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return sys.maxsize
    return max(1, (limit - _HANDLES_TO_SPARE) // _HANDLES_PER_JOB)


def run_pool(
    job: Job[Item, Answer] | PlainJob[Item, Answer],
    items: Sequence[Item],
    jobs: int,
    on_gaps: Callable[[list[str]], None] | None = None,
) -> Iterator[tuple[Item, Answer | GraderError]]:
    """Yields each item with its answer, as they finish.

    `on_gaps` is told once what this machine cannot keep student code from doing.
    """
    members: dict[Any, _Member] = {}  # by connection
    jobs = min(jobs, most_jobs())
    waiting = deque(map(_Task, _in_groups(items, jobs)))
    try:
        while waiting or members:
            while waiting and len(members) < jobs:
                member = _Member(job, list(members.values()))
                if jobs == available_cores():
                    member.take_a_free_core(list(members.values()))
                members[member.connection] = member
                member.give(waiting.popleft())

            for connection in wait(list(members)):
                member = members[connection]
                task = member.task
                kind, content = member.receive()
                if kind == "fatal":
                    raise content
                if kind == "gaps":
                    if on_gaps:
                        on_gaps(content)
                    on_gaps = None
                    continue

                if kind == "answer" and waiting:
                    member.give(waiting.popleft())
                else:
                    members.pop(connection).finish()

                if kind == "answer":
                    yield from zip(task.items, content, strict=True)
                elif task.tries < _TRIES:
                    # Each is tried alone, so that only the cause is lost again.
                    waiting.extend(_Task([item], task.tries + 1) for item in task.items)
                else:
                    yield task.items[0], GraderError(content)
    finally:
        for member in members.values():
            member.dismiss()
        for member in members.values():
            member.finish()


def _in_groups(items: Sequence[Item], jobs: int) -> Iterator[Sequence[Item]]:
    start = 0
    while start < len(items):
        fair_size = (len(items) - start) // (jobs * _GROUPS_TO_SPARE)
        size = max(1, min(fair_size, _LARGEST_GROUP))
        yield items[start : start + size]
        start += size


class _Member:
    """One process of the pool, as the main process sees it."""

    def __init__(self, job: Job[Any, Any] | PlainJob[Any, Any], others: list["_Member"]) -> None:
        self._core: int | None = None
        method = _start_method()
        context: Any = multiprocessing.get_context(method)
        self.connection, their_connection = context.Pipe()
        their_lifeline, self._lifeline = context.Pipe(duplex=False)
        # A fork must close its copies of our ends of the pipes, or nobody would see them close.
        inherited = []
        if method == "fork":
            for member in (self, *others):
                inherited += [member.connection, member._lifeline]
        arguments = (job, os.getcwd(), their_connection, their_lifeline, inherited)
        self.process = context.Process(target=serve, args=arguments, daemon=True)
        with their_connection, their_lifeline, _ctrl_c_ignored(), _away_from_submissions():
            self.process.start()

    def take_a_free_core(self, others: list["_Member"]) -> None:
        """Keeps it, and the workers that it starts, on a core that no other member has.

        A judge and its worker take turns, so they lose nothing by sharing a core. They are spared
        waking another core, with cold caches, at every turn.
        """
        if sys.platform == "linux":
            free = os.sched_getaffinity(0) - {other._core for other in others}
            self._core = min(free)
            with contextlib.suppress(OSError):  # it has died, or a container forbids this
                os.sched_setaffinity(self.process.pid, {self._core})

    def give(self, task: _Task) -> None:
        """Sends it its next items."""
        self.task = task
        with contextlib.suppress(OSError):  # if it has died, `receive` will say so
            self.connection.send(task.items)

    def receive(self) -> Message:
        """Returns its next message, which is "lost" if it has died."""
        try:
            message: Message = self.connection.recv()
        except (EOFError, OSError):
            return Message("lost", _LOST)
        return message

    def dismiss(self) -> None:
        """Interrupts its work. Unlike `terminate`, this lets it clear up on Windows too."""
        self._lifeline.close()
        self.connection.close()

    def finish(self) -> None:
        """Lets it clear up, and then makes sure that it has ended."""
        self.connection.close()
        self.process.join(_SECONDS_TO_CLEAR_UP)
        self.process.kill()
        self._lifeline.close()


def _start_method() -> str:
    """A fork is spared importing the kit again, but is safe only on Linux and without threads."""
    if sys.platform == "linux" and not _thread._count() and not os.environ.get("MINEKIT_SPAWN"):
        return "fork"
    return "spawn"


@contextlib.contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """A process started meanwhile inherits this, so an early Ctrl-C gets no traceback from it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextlib.contextmanager
def _away_from_submissions() -> Iterator[None]:
    """A new process first imports from the current folder, which may hold a student's random.py."""
    home = os.getcwd()
    os.chdir(os.path.dirname(os.__file__))
    try:
        yield
    finally:
        os.chdir(home)
