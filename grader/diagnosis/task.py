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
