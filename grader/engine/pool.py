"""Runs a class on several cores. A grading process that dies costs nobody their result."""

import contextlib
import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Generic, TypeVar

from grader.assignment import Assignment
from grader.engine.grading import Grader, with_grader
from grader.errors import GraderError, UsageError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_TRIES = 2


@dataclass(frozen=True)
class Job(Generic[Item, Answer]):
    """`work` runs in a grading process, so it, the items and its answers must pickle."""

    assignment: Assignment
    seed: int
    private: Sequence[Path]
    work: Callable[[Grader, Item], Answer]


def run_pool(
    job: Job[Item, Answer], items: Sequence[Item], jobs: int, on_gaps: Callable[[list[str]], None]
) -> Iterator[tuple[Item, Answer | GraderError]]:
    """Yields each item with its answer, as they finish. `on_gaps` is told once what is not enforced here."""
    waiting = deque((item, 1) for item in items)
    members: dict[Any, _Member] = {}
    told = False
    try:
        while waiting or members:
            while waiting and len(members) < jobs:
                member = _Member(job)
                members[member.connection] = member
                member.give(waiting.popleft())
            for connection in wait(list(members)):
                member = members[connection]
                kind, content = member.receive()
                item, tries = member.task
                if kind == "usage":
                    raise UsageError(content)
                if kind == "gaps":
                    if not told:
                        on_gaps(content)
                    told = True
                    continue
                if kind == "answer" and waiting:
                    member.give(waiting.popleft())
                else:
                    members.pop(connection).finish()
                if kind == "answer":
                    yield item, content
                elif tries < _TRIES:
                    waiting.append((item, tries + 1))
                else:
                    yield item, GraderError(content)
    finally:
        for member in members.values():
            member.process.terminate()
        for member in members.values():
            member.finish()


class _Member:
    def __init__(self, job: Job[Any, Any]) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(job, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def give(self, task: tuple[Any, int]) -> None:
        self.task = task
        with contextlib.suppress(OSError):  # if it has died, `receive` will say so
            self.connection.send(task[0])

    def receive(self) -> tuple[str, Any]:
        try:
            kind, content = self.connection.recv()
        except (EOFError, OSError):
            return "lost", "The grading process ended unexpectedly, twice."
        return kind, content

    def finish(self) -> None:
        self.connection.close()
        self.process.join(5)
        self.process.kill()


def _serve(job: Job[Any, Any], connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to handle
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def work(grader: Grader) -> None:
        with contextlib.suppress(GraderError):  # each student's result will tell of it
            connection.send(("gaps", grader.gaps()))
        while True:
            connection.send(("answer", job.work(grader, connection.recv())))

    try:
        with_grader(job.assignment, job.seed, job.private, work)
    except (EOFError, ConnectionError, KeyboardInterrupt):
        sys.exit()
    except UsageError as error:
        connection.send(("usage", str(error)))
    except Exception as error:
        connection.send(("lost", f"The grader failed: {error!r}"))
