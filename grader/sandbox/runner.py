"""Calls one submission in a worker, and replaces the worker whenever it is lost."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.errors import GraderError
from grader.sandbox import replies
from grader.sandbox.batch import Batch
from grader.sandbox.launcher import Launcher
from grader.sandbox.loading import SHORT_SECONDS, FailedStatement, Loaded, Loading, place_from
from grader.sandbox.program import Program, compile_program
from grader.sandbox.replies import Broken, Fault, Garbled, Outcome
from grader.sandbox.supervisor import MOST_REPLY_BYTES, Abandoned, Stopped, Supervisor
from grader.sandbox.worker.folder import as_text
from grader.sandbox.worker.requests import SCRIPT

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
        self.answering_seconds = 0.0  # spent waiting for answers that came
        self.workers_lost = 0
        self.exception_classes: frozenset[str] = frozenset()  # as the last load showed them
        self._launcher = launcher
        self._seed = seed
        self._loading = Loading(program, launcher.limits, seed)
        self._worker: Supervisor | None = None
        self._loaded: Loaded | None = None
        self._has_script = False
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
            self._worker.send("reload", {})  # it would only report the same, so nobody waits for it
        else:
            self._loaded, self._has_script = None, False

    def close(self) -> None:
        """Ends the worker. The next call gets a new one, and a working folder made anew."""
        if self._worker:
            self._spent_by_ended_workers += self._worker.seconds
            self._worker.stop()
        self._worker = self._loaded = None
        self._has_script = False

    def load(self) -> Loaded:
        """Loads the submission as a module, unless it is loaded already."""
        has_retried = False
        while self._loaded is None:
            try:
                self._has_script = False
                self._loaded = self._loading.load(self._live_worker())
            except (Stopped, Garbled) as problem:
                fault = self._lose_worker(problem)
                has_retried = fault.kind == "died" and not has_retried  # as in `call`
                if not has_retried and not self._loading.skip_current_statement(fault):
                    self._loaded = self._loading.nothing_loaded(fault)
        self.exception_classes = self._loaded.exceptions
        return self._loaded

    def call(self, batch: Batch) -> list[Outcome]:
        """One outcome for each call, or fewer if the last has a fault."""
        calls = batch.each_call()
        outcomes: list[Outcome] = []
        may_retry = not batch.objects_held  # a new worker would not have the objects
        most_bytes = self.reply_bytes + MOST_REPLY_BYTES  # however many workers it takes
        while len(outcomes) < len(calls):
            if outcomes and outcomes[-1].fault and batch.stop:
                break
            if batch.name != SCRIPT and batch.name not in self.load().functions:
                return [*outcomes, Outcome([], fault=Fault("missing"))]
            if self.reply_bytes > most_bytes:
                return [*outcomes, Outcome([], fault=Fault("memory"))]
            if outcomes:
                rest = _once_each(calls[len(outcomes) :])
                batch = replace(batch, calls=rest, seed=batch.seed + 1)
            try:
                self._exchange(batch, calls, outcomes)
            except (Stopped, Garbled) as problem:
                fault = self._lose_worker(problem, batch)
                if not batch.watch and self._loading.skip_current_statement(fault):
                    continue  # it was the demo of a helper module that the function imports
                if fault.kind == "died" and may_retry:
                    may_retry = False  # the machine may have done it; the student's doing recurs
                    continue
                if not isinstance(problem, Abandoned):
                    outcomes += self._before_the_loss(batch, calls[len(outcomes) :], fault)
                return [*outcomes[: len(calls) - 1], Outcome([], fault=self._placed(fault, batch))]
        return outcomes

    def _live_worker(self) -> Supervisor:
        if self._worker is None:
            self._worker = Supervisor(self._launcher, self._loading.program.files())
        return self._worker

    def _exchange(self, batch: Batch, calls: list[Sequence[Any]], outcomes: list[Outcome]) -> None:
        """Sends the batch, and adds to `outcomes` as the answers come."""
        request = batch.as_request(self._launcher.packages)
        worker = self._live_worker()
        if batch.name == SCRIPT and not self._has_script:
            self._loaded = None
            self._loading.load(worker, as_script=True)
            self._has_script = True
        self._loading.place = None
        worker.send("call", request._asdict())
        worker.start_clock(batch.cpu_seconds)
        counted = worker.seconds
        waiting_since = time.monotonic()
        kind = ""
        while kind not in _LAST_REPLIES:
            kind, content = worker.receive()
            if kind in ("statement", "line"):
                self._loading.place = place_from(content)
                continue
            _check_answers(kind, content, due=len(calls) - len(outcomes))
            self._note_reply(time.monotonic() - waiting_since)
            waiting_since = time.monotonic()
            for raw in content:
                outcomes.append(self._outcome_from(raw, len(calls[len(outcomes)]), batch))
            worker.start_clock(batch.cpu_seconds)
            self.cpu_seconds += worker.seconds - counted
            counted = worker.seconds
            if self.cpu_seconds > self.limits.total_cpu_seconds:
                raise Stopped(Fault("slow"))
        self.reply_bytes += worker.reply_bytes
        if kind == "retired":
            self.close()

    def _note_reply(self, seconds: float) -> None:
        self.answering_seconds += seconds
        self._slowest_reply = max(self._slowest_reply, seconds)

    def _outcome_from(self, raw: Any, argument_count: int, batch: Batch) -> Outcome:
        outcome = replies.outcome_from(raw, argument_count + len(batch.keywords))
        if outcome.fault and outcome.fault.kind == "disk":
            self._rule_out_full_disk()
        if batch.keywords:  # they travel as the last arguments
            named = map(replies.unpacked, outcome.packed_args[argument_count:])
            outcome.keywords = dict(zip(batch.keywords, named, strict=False))
            del outcome.packed_args[argument_count:]
        if batch.files is not None:
            outcome.files = self._whole_folder(batch, outcome)
        return outcome

    def _whole_folder(self, batch: Batch, outcome: Outcome) -> dict[str, str]:
        """The worker reports only the files that changed."""
        files = dict(self._loading.program.data_texts)
        for name, content in batch.file_contents().items():
            files[name] = as_text(content)
        files.update(outcome.files)
        return {name: text for name, text in files.items() if text is not None}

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
        if batch.stepwise or len(batch.calls) == 1 or fault.kind == "slow":
            return []
        lost = self.workers_lost
        # In the new worker, a call may have to set up again what an earlier one did.
        to_set_up = min(_MARGIN_TO_REPEAT * self._slowest_reply, batch.cpu_seconds)
        seconds = max(SHORT_SECONDS, to_set_up)
        one_by_one = replace(
            batch, calls=_once_each(unanswered), cpu_seconds=seconds, stepwise=True
        )
        again = self.call(one_by_one)
        if self.workers_lost == lost:
            return []
        self.workers_lost = lost
        return again[:-1]

    def _lose_worker(self, problem: Exception, batch: Batch | None = None) -> Fault:
        self.close()
        self.workers_lost += 1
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
            control._loading.load(control._live_worker())
            control._exchange(replace(batch, name="nothing"), batch.each_call(), [])
        except (Stopped, Garbled) as problem:
            message = f"The process that runs the student's code failed: {problem}"
            raise GraderError(message) from None
        finally:
            control.close()


def _once_each(calls: Sequence[Sequence[Any]]) -> list[tuple[Sequence[Any], int]]:
    return [(arguments, 1) for arguments in calls]


def _check_answers(kind: str, content: Any, due: int) -> None:
    """An honest worker sends no more outcomes than are due, and none only when all are in."""
    if kind not in ("some", *_LAST_REPLIES) or type(content) is not list or len(content) > due:
        raise Garbled
    if not content and (kind != "done" or due):
        raise Garbled
