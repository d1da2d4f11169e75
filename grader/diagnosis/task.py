"""What diagnosis must be told about one function of an assignment."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

from grader.sandbox.failure import Failure
from grader.sandbox.proxy import StudentFunction
from grader.sandbox.replies import Outcome

Case = TypeVar("Case")


class Task(ABC, Generic[Case]):
    """A case is one input, such as a board. Cases are immutable, and equal when they are the same input."""

    prints = False
    constants: tuple[int, ...] = ()  # numbers that mean something here, for edits to try
    forgiven: tuple[str, ...] = ()  # mistakes that `is_right` overlooks

    @abstractmethod
    def arguments(self, case: Case) -> list[Any]: ...

    @abstractmethod
    def judge(self, name: str, case: Case, outcome: Outcome) -> Failure | None:
        """Holds one call of the function `name` to every rule at once."""

    @abstractmethod
    def cases(self, seed: int) -> Sequence[Case]:
        """Enough cases that a function which passes them all is right."""

    @abstractmethod
    def simpler(self, case: Case) -> Iterator[Case]:
        """Cases that are strictly smaller, so that shrinking ends."""

    def attempt(self, function: StudentFunction, case: Case, **options: Any) -> Outcome:
        return function.each([self.arguments(case)], **options)[0]

    def first_failure(self, function: StudentFunction, cases: Sequence[Case]) -> Failure | None:
        outcomes = function.each(map(self.arguments, cases))
        failures = (self.judge(function.name, *pair) for pair in zip(cases, outcomes, strict=False))
        return next(filter(None, failures), None)

    def is_right(self, function: StudentFunction, earlier: Failure) -> bool:
        """Whether an edited function passes every case. Most edits are turned down by the first, cheap stages."""
        cases = self.cases(function.seed)
        stages = [earlier.case], cases[1:-1:8], cases
        return not any(self.first_failure(function, stage) for stage in stages)


class PlainCalls(Task[tuple[Any, ...]]):
    """For a function whose spec says nothing about it. A case is the arguments of a call, which can be repeated."""

    prints = True

    def arguments(self, case: tuple[Any, ...]) -> list[Any]:
        return list(case)

    def judge(self, name: str, case: tuple[Any, ...], outcome: Outcome) -> None:
        return None

    def cases(self, seed: int) -> list[tuple[Any, ...]]:
        return []

    def simpler(self, case: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
        return iter(())
