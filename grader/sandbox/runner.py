"""Calls one submission in a worker, and replaces the worker whenever it is lost."""

import pickle
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.errors import GraderError
from grader.sandbox import replies
from grader.sandbox.launcher import Launcher
from grader.sandbox.loading import SHORT_SECONDS, FailedStatement, Loaded, Loading, place_from
from grader.sandbox.program import Program, compile_program
from grader.sandbox.replies import Broken, Fault, Garbled, Outcome
from grader.sandbox.supervisor import MOST_REPLY_BYTES, Abandoned, Stopped, Supervisor
from grader.sandbox.worker.requests import SCRIPT, Batch, TestCode

__all__ = ["SHORT_SECONDS", "Batch", "FailedStatement", "Loaded", "Runner"]

_LAST_REPLIES = ("done", "retired")  # a worker that retires has ended, and a new one goes on
_MARGIN_TO_REPEAT = 2  # a call that is made again gets this many times the slowest reply's time


class Runner:
    """The judge's hold on one submission. A worker is started when one is needed."""

    def __init__(self, launcher: Launcher, program: Program, seed: int) -> None:
        self.limits = launcher.limits
        self.last_caller: object = None  # whose calls the loaded module has served
        self.cpu_seconds = 0.0  # spent on calls, towards `total_cpu_seconds`; callers reset it
        self.reply_bytes = 0  # about what all the replies so far took in this process's memory
        self.workers_lost = 0
        self._launcher = launcher
        self._seed = seed
        self._loading = Loading(program, launcher.limits, seed)
        self._worker: Supervisor | None = None
        self._loaded: Loaded | None = None
        self._has_script = False
        self._tests_held: TestCode | None = None  # those whose files the worker was given
        self._tests_loaded: TestCode | None = None
        self._cases_run: set[Sequence[Any]] = set()  # since then
        self._slowest_reply = 0.0
        self._spent_by_ended_workers = 0.0

    @property
    def cpu_spent(self) -> float:
        """The seconds that all its workers have used so far, loads included."""
        return self._spent_by_ended_workers + (self._worker.seconds if self._worker else 0)

    def reset(self, program: Program | None = None) -> None:
        """The next call finds the module freshly loaded, or this program in its place."""
        earlier = self._loading.program
        program = program or earlier
        if not program.has_same_files(earlier):
            self._loading = Loading(program, self.limits, self._seed)
            self.close()
        self._loading.program = program
        if self._worker and self._launcher.scratch.is_littered():
            self.close()  # one function's files must not count against another
        if self._worker and self._loaded and program is earlier and self._loading.was_quick:
            self._worker.send("reload")  # it would only report the same, so nobody waits for it
        else:
            self._loaded, self._has_script = None, False

    def close(self) -> None:
        """Ends the worker. The next call gets a new one, and a working folder made anew."""
        if self._worker:
            self._spent_by_ended_workers += self._worker.seconds
            self._worker.stop()
        self._worker = self._loaded = None
        self._has_script = False

    def alias(self, names: dict[str, str]) -> None:
        """From the next load on, the module has each of the student's names under another too."""
        self._loading.aliases = names
        self._loaded = None

    def load(self, tests: TestCode | None = None) -> Loaded:
        """Loads the submission as a module, or through these tests, unless that is done already."""
        if tests is not None and tests is not self._tests_held:
            self.close()  # no worker sees two sets of tests
            self._tests_held = tests
        if tests is not self._tests_loaded:
            self._loaded = None
        has_retried = False
        while self._loaded is None:
            try:
                self._has_script, self._tests_loaded, self._cases_run = False, tests, set()
                self._tests_held = tests or self._tests_held
                self._loaded = self._loading.load(self._live_worker(), tests)
            except (Stopped, Garbled) as problem:
                fault = self._lose_worker(problem, is_final=has_retried)
                has_retried = fault.kind == "died" and not has_retried  # as in `call`
                if not has_retried and not self._loading.skip_current_statement(fault):
                    self._loaded = self._loading.nothing_loaded(fault)
        return self._loaded

    def forget_tests(self) -> None:
        """Ends the worker, and gives the next one none of the tests' files."""
        self.close()
        self._tests_held = None

    def call(self, batch: Batch) -> list[Outcome]:
        """One outcome for each call, or fewer if the last has a fault."""
        calls = batch.each_call()
        outcomes: list[Outcome] = []
        may_retry = True
        most_bytes = self.reply_bytes + MOST_REPLY_BYTES  # however many workers it takes
        while len(outcomes) < len(calls):
            if outcomes and outcomes[-1].went_wrong and batch.stop:
                break
            obstacle = self._get_ready(batch, calls[len(outcomes) :])
            if obstacle:
                return [*outcomes, Outcome([], fault=obstacle)]
            if self.reply_bytes > most_bytes:
                return [*outcomes, Outcome([], fault=Fault("memory"))]
            if outcomes:
                rest = _once_each(calls[len(outcomes) :])
                batch = batch._replace(calls=rest, seed=batch.seed + 1)
            try:
                self._exchange(batch, calls, outcomes)
            except (Stopped, Garbled) as problem:
                fault = self._lose_worker(problem, batch, is_final=not may_retry)
                if not batch.watch and self._loading.skip_current_statement(fault):
                    continue  # it was the demo of a helper module that the function imports
                if fault.kind == "died" and may_retry:
                    may_retry = False  # the machine may have done it; the student's doing recurs
                    continue
                if not isinstance(problem, Abandoned):
                    outcomes += self._before_the_loss(batch, calls[len(outcomes) :], fault)
                return [*outcomes[: len(calls) - 1], Outcome([], fault=self._placed(fault, batch))]
        return outcomes

    def _get_ready(self, batch: Batch, calls: list[Sequence[Any]]) -> Fault | None:
        """Loads what the calls need. Gives the fault that keeps them from being made, if any."""
        if batch.tests:
            if not self._cases_run.isdisjoint(calls):  # it may have changed its own inputs
                self._loaded = None
            loaded = self.load(batch.tests)
            self._cases_run.update(calls)
            if self._worker is None and loaded.problem:
                return loaded.problem.fault
        elif batch.name != SCRIPT and batch.name not in self.load().functions:
            return Fault("missing")
        return None

    def _live_worker(self) -> Supervisor:
        if self._worker is None:
            files = self._loading.program.files()
            tests = self._tests_held
            if (
                tests
            ):  # pytest must find the instructor's files, and none of the student's like them
                files = {name: data for name, data in files.items() if not _steers_pytest(name)}
                files = dict.fromkeys(tests.modules, b"") | files | tests.data
            self._worker = Supervisor(self._launcher, files)
        return self._worker

    def _exchange(self, batch: Batch, calls: list[Sequence[Any]], outcomes: list[Outcome]) -> None:
        """Sends the batch, and adds to `outcomes` as the answers come."""
        worker = self._live_worker()
        if batch.name == SCRIPT and not batch.tests and not self._has_script:
            self._loaded = None
            self._loading.load(worker, None, as_script=True)
            self._has_script = True
        self._loading.place = None
        worker.send("call", _packed(batch))
        worker.start_clock(batch.cpu_seconds)
        counted = worker.seconds
        waiting_since = time.monotonic()
        kind = ""
        while kind not in _LAST_REPLIES:
            kind, content = worker.receive()
            if kind in ("statement", "line"):
                self._loading.place = place_from(content)
                continue
            seconds = batch.cpu_seconds
            if kind == "progress" and batch.tests and type(content) is float:
                seconds = min(content, self.limits.total_cpu_seconds) if content > 0 else seconds
            else:
                _check_answers(kind, content, due=len(calls) - len(outcomes), batch=batch)
                self._slowest_reply = max(self._slowest_reply, time.monotonic() - waiting_since)
                waiting_since = time.monotonic()
                for raw in content:
                    outcomes.append(self._outcome_from(raw, len(calls[len(outcomes)]), batch))
            worker.start_clock(seconds)
            self.cpu_seconds += worker.seconds - counted
            counted = worker.seconds
            if batch.tests and kind != "progress":
                self.cpu_seconds = 0  # each case has the whole of that time
            if self.cpu_seconds > self.limits.total_cpu_seconds:
                raise Stopped(Fault("slow"))
        self.reply_bytes += worker.reply_bytes
        if kind == "retired":
            self.close()

    def _outcome_from(self, raw: Any, argument_count: int, batch: Batch) -> Outcome:
        if batch.tests:
            outcome = replies.test_outcome_from(raw)
        else:
            outcome = replies.outcome_from(raw, argument_count)
        if outcome.fault and outcome.fault.kind == "disk":
            self._rule_out_full_disk()
        return outcome

    def _placed(self, fault: Fault, batch: Batch) -> Fault:
        """A worker that was watched aloud has told on which line it was lost."""
        if batch.watch != "aloud" or not self._loading.place:
            return fault
        file, line = self._loading.place
        return replace(fault, file=file, line=line)

    def _before_the_loss(
        self, batch: Batch, unanswered: list[Sequence[Any]], fault: Fault
    ) -> list[Outcome]:
        """Makes again the quick calls whose answers a worker took with it, up to the fatal one."""
        if batch.stepwise or batch.tests or len(batch.calls) == 1 or fault.kind == "slow":
            return []
        lost = self.workers_lost
        # In the new worker, a call may have to set up again what an earlier one did.
        to_set_up = min(_MARGIN_TO_REPEAT * self._slowest_reply, batch.cpu_seconds)
        seconds = max(SHORT_SECONDS, to_set_up)
        one_by_one = batch._replace(
            calls=_once_each(unanswered), cpu_seconds=seconds, stepwise=True
        )
        again = self.call(one_by_one)
        if self.workers_lost == lost:
            return []
        self.workers_lost = lost
        return again[:-1]

    def _lose_worker(
        self, problem: Exception, batch: Batch | None = None, is_final: bool = False
    ) -> Fault:
        """`is_final` says that a worker has died at this already."""
        has_died = isinstance(problem, Stopped) and problem.fault.kind == "died"
        was_killed = has_died and is_final and self._worker and self._worker.was_killed()
        self.close()
        self.workers_lost += 1
        if was_killed:
            raise GraderError(
                "The process for the student's code was killed twice."
                " This computer may be short of memory."
            )
        if isinstance(problem, Broken):
            one_call = Batch("", [((), 1)], self._seed, self.limits.cpu_seconds)
            self._rule_out_our_fault(batch or one_call)
        if isinstance(problem, Stopped):
            return problem.fault
        return Fault("garbled")

    def _rule_out_full_disk(self) -> None:
        """A write that failed is not the student's fault if they had kept within their limit."""
        scratch = self._launcher.scratch
        if scratch.is_disk_full() and not scratch.holds_over(self.limits.disk_mb):
            raise GraderError("The disk with the temporary folder is full.")

    def _rule_out_our_fault(self, batch: Batch) -> None:
        """Repeats the request on code that does nothing. If that fails too, the fault is ours."""
        program = compile_program("blank", {"blank": ("blank.py", "def nothing(*_, **__): pass")})
        control = Runner(self._launcher, program, self._seed)
        try:
            control._tests_held = tests = batch.tests or self._tests_loaded
            control._loading.load(control._live_worker(), tests)
            if batch.tests or not tests:
                control._exchange(batch._replace(name="nothing"), batch.each_call(), [])
        except (Stopped, Garbled) as problem:
            message = f"The process that runs the student's code failed: {problem}"
            raise GraderError(message) from None
        finally:
            control.close()


def _steers_pytest(file: str) -> bool:
    return file == "__init__.py" or file.rpartition("/")[2] == "conftest.py"


def _packed(batch: Batch) -> Batch:
    """The batch as it travels. The worker has its tests already."""
    if batch.tests:
        return batch._replace(tests=None)
    if batch.linked:
        return batch._replace(calls=[(pickle.dumps(list(map(list, batch.each_call()))), 1)])
    return batch._replace(calls=[(pickle.dumps(list(args)), times) for args, times in batch.calls])


def _once_each(calls: Sequence[Sequence[Any]]) -> list[tuple[Sequence[Any], int]]:
    return [(arguments, 1) for arguments in calls]


def _check_answers(kind: str, content: Any, due: int, batch: Batch) -> None:
    """An honest worker sends no more outcomes than are due, and none only when all are in."""
    if kind not in ("some", *_LAST_REPLIES) or type(content) is not list or len(content) > due:
        raise Garbled
    may_end_early = batch.tests and batch.stop and due < len(batch.calls)
    if not content and (kind != "done" or (due and not may_end_early)):
        raise Garbled
