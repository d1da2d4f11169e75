"""Runs copies of one student's function, edited or not, within what diagnosis may spend.

Every limit is a count or an amount of CPU time, so a busy machine gives the same feedback.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from grader.checks.failure import Failure
from grader.checks.student import StudentCode, StudentFunction
from grader.errors import GraderError, Interruption
from grader.feedback.taught import is_broken_rule
from grader.sandbox.program import Program
from grader.sandbox.replies import Outcome
from grader.sandbox.runner import Runner

# Runs the visible checks of the function with that name in the handout. Gives failures by check id.
Recheck = Callable[[StudentCode, str], dict[str, Failure]]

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


class OutOfBudget(Interruption):
    """Diagnosis has used up what it may spend on this function."""


class Copies:
    """The source of every copy that is run for one function's diagnosis. They share one budget."""

    def __init__(self, code: StudentCode, wanted: str, recheck: Recheck) -> None:
        self.code = code
        self.wanted = wanted
        self._recheck = recheck
        self._budget = _Budget(code.runner)
        self._made: list[StudentCode] = []

    @cached_property
    def lean_program(self) -> Program:
        """The program without its demo code, which would run again for each edit."""
        return self.code.program.without_demos()

    def of(
        self, program: Program, count_steps: bool = True, least_steps: int = 0
    ) -> StudentFunction:
        """The function as it is in that program."""
        return self._kept(_BudgetedCode(self.code, program, self._budget, count_steps, least_steps))

    def unhurried(self, program: Program) -> StudentFunction:
        """As `of`, with all the time that a submission gets."""
        self._budget.spend()
        return self._kept(StudentCode(self.code.runner, program, self.code.names, self.code.seed))

    def _kept(self, code: StudentCode) -> StudentFunction:
        self._made.append(code)
        return code.functions[self.wanted]

    def checks_failed_by(self, function: StudentFunction, wanted: str = "") -> dict[str, Failure]:
        """Runs the visible checks of this function, or of another, on a copy.

        Rules about what the source may hold are left out, since no edit is meant to mend those.
        """
        try:
            failures = self._recheck(function.code, wanted or self.wanted)
        except GraderError as error:  # edited code can give answers that break the check itself
            return {"": Failure(str(error))}
        return {check: each for check, each in failures.items() if not is_broken_rule(each)}

    def renew_budget(self) -> None:
        """Gives later copies a budget of their own."""
        self._budget = _Budget(self.code.runner)

    def release(self) -> None:
        """Frees every copy, with the answers that it has kept."""
        for code in self._made:
            code.release()
        self._made.clear()


class _Budget:
    """What is left to spend on one function."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._most_lost = runner.workers_lost + _MOST_WORKERS_LOST
        self._most_cpu = runner.cpu_spent + _MOST_CPU_SECONDS
        self._batches_left = _MOST_BATCHES

    def spend(self) -> None:
        """Charges one batch of calls, or raises `OutOfBudget`."""
        self._batches_left -= 1
        if self._batches_left < 0 or self._runner.workers_lost >= self._most_lost:
            raise OutOfBudget
        if self._runner.cpu_spent > self._most_cpu:
            raise OutOfBudget


class _BudgetedCode(StudentCode):
    """The student's code, or an edited copy of it, for experiments.

    With `count_steps`, a hang is noticed by counting lines, which takes milliseconds and keeps the
    worker. The limit follows the size of the input, but is never below `least_steps`.
    """

    def __init__(
        self,
        original: StudentCode,
        program: Program,
        budget: _Budget,
        count_steps: bool,
        least_steps: int = 0,
    ) -> None:
        self.budget = budget
        self.count_steps = count_steps
        self.least_steps = least_steps
        self._as_graded = original
        super().__init__(original.runner, program, original.names, original.seed)

    def for_setting_up(self, wanted: str) -> StudentFunction:
        return self._as_graded.functions[wanted]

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
        self, calls: Sequence[tuple[Sequence[Any], int]], *, salt: object = 0, **options: Any
    ) -> list[Outcome]:
        self._budgeted.budget.spend()
        size = max((_size(arguments) for arguments, _ in calls), default=0)
        is_watched = bool(options.get("watch"))
        steps = options.setdefault("steps", self._step_limit(size, is_watched))
        self._seconds = _BASE_SECONDS + steps * _SECONDS_PER_STEP
        if is_watched:
            self._seconds += min(steps, _MOST_WATCHED_STEPS) * _SECONDS_PER_WATCHED_STEP
        outcomes = super().batch(calls, salt=salt, **options)
        if not any(outcome.fault for outcome in outcomes):
            self._largest_ended = max(self._largest_ended, size)
        return outcomes

    def _step_limit(self, size: int, is_watched: bool) -> int:
        """How many lines one call may run, or 0 if they are not counted."""
        steps = max(min(_ample_steps(size), _MOST_STEPS_BY_SIZE), self._budgeted.least_steps)
        may_hang = self._budgeted.count_steps
        if is_watched and may_hang:
            return min(steps, _MOST_WATCHED_STEPS)
        if is_watched:
            return _MOST_WATCHED_STEPS
        has_ended_on_as_much = _LARGE_INPUT <= size <= self._largest_ended
        if may_hang and not has_ended_on_as_much:
            return min(steps, MOST_STEPS)
        return 0

    def _cpu_seconds(self) -> float:
        return self._seconds


def _ample_steps(size: int) -> int:
    """Room for setting up, for a long loop body on each item, and for a short one on each pair."""
    setting_up, for_each_item, for_each_pair = 1000, 200, 3
    return setting_up + for_each_item * size + for_each_pair * size**2


def _size(arguments: Sequence[Any]) -> int:
    """The items in the first argument. A grid counts its squares."""
    if not arguments or not isinstance(arguments[0], list):
        return _USUAL_INPUT
    size = 0
    for item in arguments[0]:
        if isinstance(item, list):
            size += len(item)
        else:
            size += 1
    return size
