"""The task that a plain check's failure carries. To try a case again, it runs the check again."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from grader.checks.calls import snippet
from grader.checks.failure import Failure
from grader.checks.scoring import Verdict
from grader.checks.student import StudentCode, StudentFunction
from grader.checks.task import Survey, Task
from grader.errors import GraderError
from grader.sandbox.replies import Outcome
from grader.spec.assignment import Check


class CheckCase(NamedTuple):
    """One run of a check: the whole test, or one of its parametrized cases."""

    check: Check
    item: Any  # pytest's


class _Graded(NamedTuple):
    """What came of a case when it was run for the score."""

    calls: str  # as Python, whose length is the size of the case
    failure: Failure | None


RunCase = Callable[[CheckCase, StudentCode], Verdict]


class PlainChecks(Task[CheckCase]):
    """Those visible checks of one function that bring no task of their own.

    The cases are the instructor's, so the smallest failing one is always a valid input.
    """

    def __init__(self, run_case: RunCase) -> None:
        self._run_case = run_case
        self._graded: dict[CheckCase, _Graded] = {}

    def grade(self, case: CheckCase, code: StudentCode) -> Verdict:
        """Runs a case for the first time, and notes what came of it."""
        verdict = self._verdict(case, code)
        is_plain = verdict.failure is None or verdict.failure.task is self
        if code.calls and is_plain and not case.check.hidden:
            self._graded[case] = _Graded(snippet(code.calls), verdict.failure)
        return verdict

    def cases(self, seed: int) -> list[CheckCase]:
        return sorted(self._graded, key=self._size)

    def _size(self, case: CheckCase) -> int:
        if case not in self._graded:
            return 0
        return len(self._graded[case].calls)

    def simpler(self, case: CheckCase) -> Iterator[CheckCase]:
        for other in self.cases(0):
            is_smaller = self._size(other) < self._size(case)
            if is_smaller and self._graded[other].failure and self.share_a_check(case, other):
                yield other

    def share_a_check(self, one: CheckCase, other: CheckCase) -> bool:
        return one.check == other.check

    def survey(self, function: StudentFunction) -> Survey:
        survey = Survey([], [])
        for case in self.cases(0):
            failure = self._graded[case].failure
            if failure:
                survey.failures.append(failure)
            else:
                survey.passed.append(case)
        return survey

    def snippet(self, name: str, cases: Sequence[CheckCase]) -> str:
        return "\n".join(self._graded[case].calls for case in cases if case in self._graded)

    def attempt(self, function: StudentFunction, case: CheckCase, **options: Any) -> Outcome:
        failure = self._failure(case, function.code, **options)
        if failure and failure.mismatch:
            return failure.mismatch.made.outcome
        if function.code.calls:
            return function.code.calls[-1].outcome
        return Outcome([])

    def first_failure(
        self, function: StudentFunction, cases: Sequence[CheckCase]
    ) -> Failure | None:
        for case in cases:
            failure = self._failure(case, function.code)
            if failure:
                return failure
        return None

    def _failure(self, case: CheckCase, code: StudentCode, **options: Any) -> Failure | None:
        """For experiments. Edited code can give answers so odd that the check itself breaks."""
        try:
            return self._verdict(case, code, **options).failure
        except GraderError:
            return Failure("The check could not run.", task=self, case=case, symptom="broken")

    def _verdict(self, case: CheckCase, code: StudentCode, **options: Any) -> Verdict:
        code.begin_case(**options)
        verdict = self._run_case(case, code)
        if not verdict.failure or verdict.failure.task:
            return verdict
        failure = verdict.failure.replaced(task=self, case=case, calls=tuple(code.calls))
        return verdict._replace(failure=failure)
