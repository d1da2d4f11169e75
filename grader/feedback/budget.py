"""Runs copies of one student's function, edited or not, within what diagnosis may spend.

Every limit is a count or an amount of CPU time, so a busy machine gives the same feedback.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from grader.checks.calls import Call
from grader.checks.failure import Failure
from grader.checks.student import AS_USUAL, StudentCode, StudentFunction
from grader.errors import GraderError
from grader.feedback.finding import is_broken_rule
from grader.sandbox.program import Program
from grader.sandbox.replies import Outcome
from grader.sandbox.worker.requests import Batch

# For one function. Only code that is itself very slow reaches the last.
_MOST_WORKERS_LOST = 5
_MOST_BATCHES = 12_000
_MOST_CPU_SECONDS = 20

# For one call. A step is one line of the student's code.
MOST_STEPS = 400_000
_MOST_STEPS_BY_SIZE = 150_000
_MOST_WATCHED_STEPS = 20_000

# The CPU time for one call is ample, so that the count of steps ends it first.
_BASE_SECONDS = 0.15
_SECONDS_PER_STEP = 4e-6
_SECONDS_PER_WATCHED_STEP = 1e-4

_LARGE_INPUT = 64  # items; from here on, counting steps costs more than a lost worker risks
_USUAL_INPUT = 30  # items, assumed where the input is not a list


class OutOfBudget(Exception):
    """Diagnosis has used up what it may spend on this function."""


class Standard(NamedTuple):
    """What the student's code is held against."""

    recheck: Callable[[StudentCode, str], dict[str, Failure]]  # one function's visible checks
    answers: Callable[[Sequence[Call], Sequence[Program]], list[Outcome]]  # by the solution
    solution: Program | None  # no student's worker may hold it


class Copies:
    """The source of every copy that is run for one function's diagnosis. They share one budget."""

    def __init__(self, code: StudentCode, wanted: str, standard: Standard) -> None:
        self.code = code
        self.wanted = wanted
        self.standard = standard
        self._made: list[StudentCode] = []
        self.renew_budget()

    @cached_property
    def lean_program(self) -> Program:
        """The program without its demo code, which would run again for each edit."""
        return self.code.program.without_demos()

    def of(
        self, program: Program, count_steps: bool = True, least_steps: int = 0
    ) -> StudentFunction:
        """The function as it is in that program."""
        return self._kept(_BudgetedCode(self, program, count_steps, least_steps))

    def unhurried(self, program: Program) -> StudentFunction:
        """As `of`, with all the time that a submission gets."""
        self.spend()
        return self._kept(StudentCode(self.code.runner, program, self.code.names, self.code.seed))

    def _kept(self, code: StudentCode) -> StudentFunction:
        self._made.append(code)
        return code.functions[self.wanted]

    def checks_failed_by(self, function: StudentFunction, wanted: str = "") -> dict[str, Failure]:
        """Runs the visible checks of this function, or of another, on a copy.

        Rules about what the source may hold are left out, since no edit is meant to mend those.
        """
        try:
            failures = self.standard.recheck(function.code, wanted or self.wanted)
        except GraderError as error:  # edited code can give answers that break the check itself
            return {"": Failure(str(error))}
        return {check: each for check, each in failures.items() if not is_broken_rule(each)}

    def answers(self, calls: Sequence[Call], edited: Sequence[Program] = ()) -> list[Outcome]:
        """What the solution, or each edited copy of it, makes of the student's calls."""
        return self.standard.answers([replace(call, name=self.wanted) for call in calls], edited)

    def renew_budget(self) -> None:
        """Starts the budget anew."""
        self._most_lost = self.code.runner.workers_lost + _MOST_WORKERS_LOST
        self._most_cpu = self.code.runner.cpu_spent + _MOST_CPU_SECONDS
        self._batches_left = _MOST_BATCHES

    def spend(self) -> None:
        """Charges one batch of calls, or raises `OutOfBudget`."""
        self._batches_left -= 1
        runner = self.code.runner
        is_spent = runner.workers_lost >= self._most_lost or runner.cpu_spent > self._most_cpu
        if is_spent or self._batches_left < 0:
            raise OutOfBudget

    def release(self) -> None:
        """Frees every copy, with the answers that it has kept."""
        for code in self._made:
            code.release()
        self._made.clear()


class _BudgetedCode(StudentCode):
    """The student's code, or an edited copy of it, for experiments.

    With `count_steps`, a hang is noticed by counting lines, which takes milliseconds and keeps the
    worker. The limit follows the size of the input, but is never below `least_steps`.
    """

    def __init__(
        self, copies: Copies, program: Program, count_steps: bool, least_steps: int
    ) -> None:
        self.copies, self.count_steps, self.least_steps = copies, count_steps, least_steps
        super().__init__(copies.code.runner, program, copies.code.names, copies.code.seed)

    def for_setting_up(self, wanted: str) -> StudentFunction:
        return self.copies.code.functions[wanted]

    def _make_function(self, name: str) -> StudentFunction:
        return _BudgetedFunction(self, name)


class _BudgetedFunction(StudentFunction):
    """A function whose every call is charged to the budget of its diagnosis."""

    def __init__(self, code: _BudgetedCode, name: str) -> None:
        super().__init__(code, name)
        self._budgeted = code
        self._largest_ended = 0
        self._seconds = _BASE_SECONDS

    def batch(
        self, calls: Sequence[tuple[Sequence[Any], int]], how: Batch = AS_USUAL
    ) -> list[Outcome]:
        code = self._budgeted
        code.copies.spend()
        size = max((_size(arguments) for arguments, _ in calls), default=0)
        # Room for setting up, for a long loop body on each item, and for a short one on each pair.
        ample = max(min(1000 + 200 * size + 3 * size**2, _MOST_STEPS_BY_SIZE), code.least_steps)
        steps = min(ample, MOST_STEPS)
        if how.watch:
            steps = min(ample, _MOST_WATCHED_STEPS) if code.count_steps else _MOST_WATCHED_STEPS
        elif not code.count_steps or _LARGE_INPUT <= size <= self._largest_ended:
            steps = 0
        steps = how.steps or steps
        self._seconds = _BASE_SECONDS + (steps or ample) * _SECONDS_PER_STEP
        if how.watch:
            self._seconds += min(steps, _MOST_WATCHED_STEPS) * _SECONDS_PER_WATCHED_STEP
        outcomes = super().batch(calls, how._replace(steps=steps))
        if not any(outcome.fault for outcome in outcomes):
            self._largest_ended = max(self._largest_ended, size)
        return outcomes

    def _cpu_seconds(self) -> float:
        return self._seconds


def _size(arguments: Sequence[Any]) -> int:
    """The items in the first argument. A grid counts its squares."""
    if not arguments or not isinstance(arguments[0], list):
        return _USUAL_INPUT
    return sum(len(item) if isinstance(item, list) else 1 for item in arguments[0])
