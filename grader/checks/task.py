"""How to try one of the student's functions again. A failure carries a task for diagnosis."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from grader.checks.calls import Call
from grader.checks.failure import Failure, is_runaway
from grader.checks.student import AS_USUAL, StudentFunction
from grader.sandbox.replies import Outcome
from grader.sandbox.worker.requests import Batch

Case = TypeVar("Case")

_QUICK_SAMPLE_STRIDE = 8  # every eighth case turns down most wrong edits, at an eighth of the cost
_MOST_SURVEYED = 40  # cases; enough to see which way of failing is the usual one


class Survey(NamedTuple):
    """How a function fares, case by case."""

    failures: list[Failure]
    passed: list[Any]  # cases

    @property
    def cases(self) -> list[Any]:
        """All that were tried."""
        return [*self.passed, *(failure.case for failure in self.failures)]


class Task(ABC, Generic[Case]):
    """The inputs of one function, and the way to judge it on them.

    A case is one input, such as a board or one run of a check. Cases are immutable and hashable.
    """

    # A task that names mistakes of its own has their wording here. Its cases must then cover all
    # that its checks ask for. The core finds their lines, and joins those that one edit mends.
    catalogue_file: Path | None = None
    forgiven: tuple[str, ...] = ()  # mistakes that `is_right` overlooks

    @abstractmethod
    def cases(self, seed: int) -> Sequence[Case]:
        """Enough cases that a function which passes them all is right."""

    @abstractmethod
    def simpler(self, case: Case) -> Iterator[Case]:
        """Cases that are strictly smaller, so that shrinking ends."""

    @abstractmethod
    def attempt(self, function: StudentFunction, case: Case, how: Batch = AS_USUAL) -> Outcome:
        """Runs one case, with the options of `how`. Gives the outcome of the call that matters."""

    @abstractmethod
    def first_failure(self, function: StudentFunction, cases: Sequence[Case]) -> Failure | None:
        """Runs the cases in order, and gives the failure of the first that goes wrong."""

    @abstractmethod
    def snippet(self, name: str, cases: Sequence[Case]) -> str:
        """Python that makes the calls of these cases in order, for the student to paste."""

    def explain(self, experiments: Any) -> list[Any]:
        """A `Finding` for each of its own mistakes that the `Experiments` show."""
        return []

    def edit_rules(self) -> Sequence[Any]:
        """Each `Rule` that takes knowing what the function is for. They join the core's search."""
        return ()

    def share_a_check(self, one: Case, other: Case) -> bool:
        """Whether one case may be shown in place of the other."""
        return True

    def survey(self, function: StudentFunction) -> Survey:
        """Tries cases one by one. It ends at one that runs away, since each of those is costly."""
        survey = Survey([], [])
        for case in self.cases(function.seed)[:_MOST_SURVEYED]:
            failure = self.first_failure(function, [case])
            if failure is None:
                survey.passed.append(case)
            elif is_runaway(failure):
                break
            else:
                survey.failures.append(failure)
        return survey

    def is_right(self, function: StudentFunction, earlier: Failure) -> bool:
        """Whether an edited function passes every case. The cheap stages come first."""
        cases = self.cases(function.seed)
        quick_sample = cases[1:-1:_QUICK_SAMPLE_STRIDE]
        for stage in ([earlier.case], quick_sample, cases):
            if self.first_failure(function, stage):
                return False
        return True


class CallTask(Task[Case]):
    """A task in which each case is one call, and is judged by that call's outcome."""

    prints = False  # whether printing is part of the function's job

    @abstractmethod
    def arguments(self, case: Case) -> list[Any]:
        """The arguments of the case's call."""

    @abstractmethod
    def judge(self, name: str, case: Case, outcome: Outcome) -> Failure | None:
        """Holds one call of the function `name` to every rule at once."""

    def call(
        self,
        function: StudentFunction,
        calls: Sequence[tuple[Sequence[Any], int]],
        how: Batch = AS_USUAL,
    ) -> list[Outcome]:
        """Makes each call the given number of times, and notes any needless printing."""
        outcomes = function.batch(calls, how)
        if not self.prints and any(outcome.printed for outcome in outcomes):
            function.prints_needlessly = True
        return outcomes

    def outcomes(
        self, function: StudentFunction, cases: Sequence[Case], how: Batch = AS_USUAL
    ) -> list[Outcome]:
        """Calls the function once for each case. The list ends early at a call with a fault."""
        return self.call(function, [(self.arguments(case), 1) for case in cases], how)

    def attempt(self, function: StudentFunction, case: Case, how: Batch = AS_USUAL) -> Outcome:
        return self.outcomes(function, [case], how)[0]

    def snippet(self, name: str, cases: Sequence[Case]) -> str:
        calls = [Call(name, tuple(self.arguments(case))) for case in cases]
        return "\n".join(f"print({call.code})" for call in calls)

    def first_failure(self, function: StudentFunction, cases: Sequence[Case]) -> Failure | None:
        for case, outcome in zip(cases, self.outcomes(function, cases), strict=False):
            if failure := self.judge(function.name, case, outcome):
                return failure
        return None
