"""What runs inside one process of the pool: it answers items until its connection closes."""

import _thread
import contextlib
import errno
import gc
import os
import signal
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from grader.cycle_collector import collect_seldom
from grader.errors import GraderError, UsageError
from grader.grading import Grader, with_grader
from grader.spec.assignment import Assignment

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_MACHINE_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE, errno.ENFILE)


class Message(NamedTuple):
    """What a process tells the main process.

    After "lost" its items are tried again elsewhere. "fatal" holds an error that ends the run.
    """

    kind: Literal["answer", "gaps", "lost", "fatal"]
    content: Any


def _as_it_is(answer: Any) -> Any:
    return answer


@dataclass(frozen=True)
class Job(Generic[Item, Answer]):
    """Work that needs a grader. The functions, the items and the answers must all pickle.

    `finish` makes the answer from what `work` gave. It waits until a whole group has been worked
    on, so that its code stays in the processor's caches.
    """

    assignment: Assignment
    seed: int
    private: Sequence[Path]  # what student code must not read
    work: Callable[[Grader, Item], Any]
    finish: Callable[[Any], Answer] = _as_it_is

    def answer_all(self, connection: Any) -> None:
        """Starts a grader, and answers each item that arrives."""
        with_grader(self.assignment, self.seed, self.private, partial(self._answer, connection))

    def _answer(self, connection: Any, grader: Grader) -> None:
        with contextlib.suppress(GraderError):  # each student's result will tell of it
            connection.send(Message("gaps", grader.gaps()))
        gc.freeze()  # all that is loaded by now stays, so no collection need go over it
        _answer_each(connection, partial(self.work, grader), self.finish)


@dataclass(frozen=True)
class PlainJob(Generic[Item, Answer]):
    """Work that runs no student code, and so is spared starting pytest and a sandbox."""

    work: Callable[[Item], Answer]

    def answer_all(self, connection: Any) -> None:
        """Answers each item that arrives."""
        _answer_each(connection, self.work, _as_it_is)


def serve(
    job: Job[Any, Any] | PlainJob[Any, Any],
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


def _answer_each(connection: Any, work: Callable[[Any], Any], finish: Callable[[Any], Any]) -> None:
    while True:
        group = connection.recv()
        # Only the work itself can be interrupted, so that clearing up is never cut short.
        signal.signal(signal.SIGTERM, _interrupt_once)
        try:
            unfinished = [work(item) for item in group]
            answers = [finish(each) for each in unfinished]
        finally:
            signal.signal(signal.SIGTERM, _carry_on)
        connection.send(Message("answer", answers))


def _last_message(error: Exception) -> Message:
    """A broken spec or a full disk would fail everyone. Anything else may be one item's doing."""
    is_machine_trouble = isinstance(error, OSError) and error.errno in _MACHINE_TROUBLE
    if is_machine_trouble or isinstance(error, UsageError):
        return Message("fatal", error)
    return Message("lost", repr(error))


def _interrupt_when_cut(lifeline: Any) -> None:
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv()
    _thread.interrupt_main(signal.SIGTERM)


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, _carry_on)
    raise KeyboardInterrupt


def _carry_on(*_: object) -> None:
    """Ignores a signal. Unlike SIG_IGN, the programs that this process starts do not inherit it."""
