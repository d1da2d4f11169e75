"""The task that an ordinary test's failure carries. To try a case again, it runs the test again."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from grader.checks.calls import made_call, snippet
from grader.checks.failure import Failure
from grader.checks.plan import Case
from grader.checks.student import AS_USUAL, StudentFunction
from grader.checks.task import Survey, Task
from grader.sandbox.replies import Ending, Outcome
from grader.sandbox.worker.requests import Batch, TestCode


class _Graded(NamedTuple):
    """What came of a case when it was run for the score."""

    calls: str  # as Python, whose length is the size of the case
    failure: Failure | None


class OrdinaryTests(Task[Case]):
    """The visible tests of one function that run beside it.

    The cases are the instructor's, so the smallest failing one is always a valid input.
    """

    def __init__(self, tests: TestCode, word: Callable[[Case, Ending], Failure]) -> None:
        self._tests = tests
        self._word = word
        self._graded: dict[Case, _Graded] = {}

    def note(self, case: Case, ending: Ending) -> Failure | None:
        """Keeps what came of a case when it was graded, and gives its failure."""
        failure = self._failure_of(case, ending)
        self._graded[case] = _Graded(snippet(list(map(made_call, ending.calls))), failure)
        return failure

    def cases(self, seed: int) -> list[Case]:
        return sorted(self._graded, key=self._size)

    def simpler(self, case: Case) -> Iterator[Case]:
        for other in self.cases(0):
            is_smaller = self._size(other) < self._size(case)
            if is_smaller and self._graded[other].failure and self.share_a_check(case, other):
                yield other

    def share_a_check(self, one: Case, other: Case) -> bool:
        return one[0] == other[0]

    def survey(self, function: StudentFunction) -> Survey:
        survey = Survey([], [])
        for case in self.cases(0):
            failure = self._graded[case].failure
            if failure:
                survey.failures.append(failure)
            else:
                survey.passed.append(case)
        return survey

    def snippet(self, name: str, cases: Sequence[Case]) -> str:
        return "\n".join(self._graded[case].calls for case in cases if case in self._graded)

    def attempt(self, function: StudentFunction, case: Case, how: Batch = AS_USUAL) -> Outcome:
        (failure,) = self.failures(function, [case], how)
        if failure and failure.mismatch:
            return failure.mismatch.made.outcome
        calls = function.code.calls
        if calls and (not failure or not failure.fault or calls[-1].outcome.fault):
            return calls[-1].outcome
        return Outcome([], fault=failure.fault if failure else None)

    def first_failure(self, function: StudentFunction, cases: Sequence[Case]) -> Failure | None:
        return next(filter(None, self.failures(function, cases)), None)

    def failures(
        self, function: StudentFunction, cases: Sequence[Case], how: Batch = AS_USUAL
    ) -> list[Failure | None]:
        """Runs cases up to the first that fails. `function.code.calls` are then its calls."""
        calls = [(case, 1) for case in cases]
        outcomes = function.batch(calls, how._replace(tests=self._tests, observes=True))
        failures = []
        for case, outcome in zip(cases, outcomes, strict=False):
            ending = outcome.ending or Ending("failed", outcome.fault)
            failure = self._failure_of(case, ending)
            function.code.calls = list(failure.calls if failure else map(made_call, ending.calls))
            failures.append(failure)
        return failures

    def _failure_of(self, case: Case, ending: Ending) -> Failure | None:
        return None if ending.earns else self._word(case, ending).replaced(task=self, case=case)

    def _size(self, case: Case) -> int:
        return len(self._graded[case].calls) if case in self._graded else 0
