"""Runs a class on several cores. A grading process that dies costs nobody their result."""

import _thread
import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Generic, TypeVar

from grader.errors import GraderError, UsageError
from grader.grading import Grader, open_grader
from grader.spec.assignment import Assignment

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_SECONDS_TO_CLEAR_UP = 5
_MOST_JOBS = 60  # Windows waits on at most 63 handles
_LOST = "The grading process ended unexpectedly, twice. Is this computer short of memory?"


@dataclass
class Job(Generic[Item, Answer]):
    """Work that may need a grader. The function, the items and the answers must all pickle."""

    assignment: Assignment
    seed: int
    private: Sequence[Path]  # what student code must not read
    work: Callable[[Callable[[], Grader], Item], Answer]  # its first argument is `grader`
    # Each process has its own copy of the job, and so of these.
    opened: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    _grader: Grader | GraderError | None = None

    def grader(self) -> Grader:
        """Starts it when first asked. If it cannot be started, it is not tried for every item."""
        if not self._grader:
            opening = open_grader(self.assignment, self.seed, self.private)
            try:
                self._grader = self.opened.enter_context(opening)
            except GraderError as error:
                self._grader = error
            gc.freeze()  # all that is loaded by now stays, so no collection need go over it
        if isinstance(self._grader, GraderError):
            raise GraderError(*self._grader.args)
        return self._grader


def run_pool(
    job: Job[Item, Answer], items: Sequence[Item], jobs: int | None = None
) -> Generator[tuple[Item, Answer | GraderError], None, None]:
    """Yields each item with its answer, as they finish. `jobs` is one for each core by default.

    A process can be lost by bad luck once. Twice on one item, that item's answer is the error.
    """
    cores: Sequence[int | None] = range(os.cpu_count() or 1)
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
    if jobs and jobs != len(cores):
        cores = [None] * jobs  # no process can then have a core to itself
    waiting = deque((item, False) for item in items)  # with whether it has been tried
    busy: dict[Any, tuple[int | None, Item, bool]] = {}  # by connection, with its process's core

    def hand_out(connection: Any, core: int | None) -> None:
        item, was_tried = waiting.popleft()
        busy[connection] = core, item, was_tried
        with contextlib.suppress(OSError):  # if it has died, its answer will say so
            connection.send(item)

    with contextlib.closing(_Pool(job)) as pool:
        for core in cores[: min(len(items), _MOST_JOBS)]:
            hand_out(pool.start(core), core)
        while busy:
            connection: Any = wait(list(busy))[0]
            core, item, was_tried = busy.pop(connection)
            answer = _answer_from(connection)
            is_to_retry = isinstance(answer, GraderError) and not was_tried
            if is_to_retry:
                waiting.append((item, True))
            if waiting:
                hand_out(pool.start(core) if connection.closed else connection, core)
            if not is_to_retry:
                yield item, answer


def _answer_from(connection: Any) -> Any:
    """A broken spec or a full disk ends the run. Any other error is that item's answer."""
    try:
        answer = connection.recv()
    except (EOFError, OSError):
        connection.close()
        return GraderError(_LOST)
    if isinstance(answer, UsageError):
        raise answer
    return answer


class _Pool:
    """The grading processes.

    All of them watch one lifeline, which closes when the main process ends, however it does.
    """

    def __init__(self, job: Job[Any, Any]) -> None:
        # A fork is spared importing the kit again, but is safe only on Linux and without threads.
        forks = sys.platform == "linux" and not _thread._count() and not os.getenv("MINEKIT_SPAWN")
        self._context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self._job = job
        self._lifeline = self._context.Pipe(duplex=False)
        self._processes: list[Any] = []

    def close(self) -> None:
        """Interrupts them, lets them clear up, and then makes sure that they have ended."""
        for end in self._lifeline:
            end.close()
        for process in self._processes:
            process.join(_SECONDS_TO_CLEAR_UP)
            process.kill()

    def start(self, core: int | None) -> Any:
        """Returns the connection to a new process, which keeps to `core` unless that is None."""
        ours, theirs = self._context.Pipe()
        home = os.getcwd()
        arguments = (self._job, home, core, theirs, *self._lifeline)
        process = self._context.Process(target=_serve, args=arguments, daemon=True)
        # A new process first imports from the current folder, which may hold a student's random.py.
        os.chdir(os.path.dirname(os.__file__))
        try:
            process.start()
        finally:
            os.chdir(home)
            theirs.close()
        self._processes.append(process)
        return ours


def _serve(
    job: Job[Any, Any], home: str, core: int | None, main: Connection, lifeline: Any, its_end: Any
) -> None:
    """The whole life of a process. Only its work can be interrupted, never its clearing up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to handle
    signal.signal(signal.SIGTERM, _interrupt_once)
    its_end.close()
    os.chdir(home)
    if sys.platform == "linux" and core is not None:
        # A judge and its worker take turns, so sharing a core spares them waking another each time.
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, {core})

    with contextlib.suppress(KeyboardInterrupt, EOFError, OSError), job.opened:
        try:
            threading.Thread(target=_interrupt_when_cut, args=(lifeline,), daemon=True).start()
            while lifeline not in wait([main, lifeline]):
                main.send(_answer(job, main.recv()))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _answer(job: Job[Any, Any], item: Any) -> Any:
    try:
        return job.work(job.grader, item)
    except (UsageError, GraderError) as error:
        return error
    except Exception as error:
        return GraderError(repr(error))


def _interrupt_when_cut(lifeline: Any) -> None:
    wait([lifeline])
    _thread.interrupt_main(signal.SIGTERM)


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt
