"""Runs a class on several cores. A grading process that dies costs nobody their result."""

import _thread
import contextlib
import errno
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from grader.cycle_collector import collect_seldom
from grader.errors import GraderError, UsageError
from grader.grading import Grader, with_grader
from grader.spec.assignment import Assignment

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_MACHINE_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE, errno.ENFILE)
_TRIES = 2  # a process can die by bad luck once; twice on one item, the item is the cause
_SECONDS_TO_CLEAR_UP = 5
_MOST_JOBS_ON_WINDOWS = 60  # it waits on at most 63 handles
_HANDLES_PER_JOB = 4  # our ends of its two pipes, and two that multiprocessing keeps
_HANDLES_TO_SPARE = 32  # a forked process inherits those, and opens about 20 more to grade
_LOST = "The grading process ended unexpectedly, twice. Is this computer short of memory?"


class _Message(NamedTuple):
    """What a process tells the main process.

    After "lost" its item is tried again elsewhere. "fatal" holds an error that ends the run.
    """

    kind: Literal["answer", "gaps", "lost", "fatal"]
    content: Any


@dataclass(frozen=True)
class Job(Generic[Item, Answer]):
    """Work that needs a grader. The functions, the items and the answers must all pickle.

    A process is spared starting its grader for as long as `shortcut` has the answers.
    """

    assignment: Assignment
    seed: int
    private: Sequence[Path]  # what student code must not read
    work: Callable[[Grader, Item], Answer]
    shortcut: Callable[[Item], Answer | None] | None = None

    def answer_all(self, connection: Any) -> None:
        """Answers each item that arrives, until the connection closes."""
        item = connection.recv()
        while self.shortcut and (answer := _interruptibly(self.shortcut, item)):
            connection.send(_Message("answer", answer))
            item = connection.recv()
        work = partial(self._answer_with_grader, connection, item)
        with_grader(self.assignment, self.seed, self.private, work)

    def _answer_with_grader(self, connection: Any, item: Item, grader: Grader) -> None:
        with contextlib.suppress(GraderError):  # each student's result will tell of it
            connection.send(_Message("gaps", grader.gaps()))
        gc.freeze()  # all that is loaded by now stays, so no collection need go over it
        while True:
            connection.send(_Message("answer", _interruptibly(self.work, grader, item)))
            item = connection.recv()


def _serve(
    job: Job[Any, Any],
    home: str,
    connection: Any,
    lifeline: Any,
    inherited: list[Any],
) -> None:
    """The whole life of a process. `lifeline` closes when the main process is stopped or killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to handle
    signal.signal(signal.SIGTERM, _carry_on)
    for end in inherited:
        end.close()
    os.chdir(home)
    collect_seldom()
    try:
        threading.Thread(target=_interrupt_when_cut, args=(lifeline,), daemon=True).start()
        job.answer_all(connection)
    except (EOFError, ConnectionError, KeyboardInterrupt):
        return
    except Exception as error:
        with contextlib.suppress(OSError):
            connection.send(_last_message(error))


def _interruptibly(work: Callable[..., Answer], *arguments: Any) -> Answer:
    """Only the work itself can be interrupted, so that clearing up is never cut short."""
    signal.signal(signal.SIGTERM, _interrupt_once)
    try:
        return work(*arguments)
    finally:
        signal.signal(signal.SIGTERM, _carry_on)


def _last_message(error: Exception) -> _Message:
    """A broken spec or a full disk would fail everyone. Anything else may be one item's doing."""
    is_machine_trouble = isinstance(error, OSError) and error.errno in _MACHINE_TROUBLE
    if is_machine_trouble or isinstance(error, UsageError):
        return _Message("fatal", error)
    return _Message("lost", repr(error))


def _interrupt_when_cut(lifeline: Any) -> None:
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv()
    _thread.interrupt_main(signal.SIGTERM)


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, _carry_on)
    raise KeyboardInterrupt


def _carry_on(*_: object) -> None:
    """Ignores a signal. Unlike SIG_IGN, the programs that this process starts do not inherit it."""


class _Task(NamedTuple):
    item: Any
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
    job: Job[Item, Answer],
    items: Sequence[Item],
    jobs: int,
    on_gaps: Callable[[list[str]], None] | None = None,
) -> Generator[tuple[Item, Answer | GraderError], None, None]:
    """Yields each item with its answer, as they finish.

    `on_gaps` is told once what this machine cannot keep student code from doing.
    """
    members: dict[Any, _Member] = {}  # by connection
    jobs = min(jobs, most_jobs())
    waiting = deque(map(_Task, items))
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
                    yield task.item, content
                elif task.tries < _TRIES:
                    waiting.append(_Task(task.item, task.tries + 1))
                else:
                    yield task.item, GraderError(content)
    finally:
        for member in members.values():
            member.dismiss()
        for member in members.values():
            member.finish()


class _Member:
    """One process of the pool, as the main process sees it."""

    def __init__(self, job: Job[Any, Any], others: list["_Member"]) -> None:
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
        self.process = context.Process(target=_serve, args=arguments, daemon=True)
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
        """Sends it its next item."""
        self.task = task
        with contextlib.suppress(OSError):  # if it has died, `receive` will say so
            self.connection.send(task.item)

    def receive(self) -> _Message:
        """Returns its next message, which is "lost" if it has died."""
        try:
            message: _Message = self.connection.recv()
        except (EOFError, OSError):
            return _Message("lost", _LOST)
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
