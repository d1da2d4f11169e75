"""The judge's side of `like_solution`: it holds a function to the solution's answers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grader.checks.calls import Aspect, Call, MadeCall, Mismatch
from grader.checks.failure import Failure
from grader.checks.likeness import allowing_rounding, digest, with_sets_in_order
from grader.checks.mismatches import evidence_of, wrong_answer
from grader.checks.student import AS_USUAL, StudentFunction
from grader.checks.task import CallTask
from grader.sandbox.replies import Outcome
from grader.sandbox.worker.requests import Batch
from grader.texts import brief

Arguments = tuple[Any, ...]


class Answer(NamedTuple):
    """One drawn call, and what the solution made of it. Parts not compared are left out."""

    given: Arguments
    returned: Any = None  # these three are named as in an `Outcome`
    printed: str = ""
    args: Sequence[Any] = ()
    raises: str = ""  # the kind of exception, where the solution raises one on purpose


class Question(NamedTuple):
    """What one use of `like_solution` asks of the answer key."""

    label: str  # it tells this use from every other in the assignment
    function: str
    calls: list[Arguments]  # the smallest first
    aspects: tuple[Aspect, ...]


def as_drawn(how: Batch) -> Batch:
    """Each drawn call finds the same folder, and a generator is judged by what it yields."""
    return how._replace(fresh_folder=True, lists_iterators=True)


class DrawnCalls(CallTask[int]):
    """The task of a `like_solution` failure. A case is a position among the answers.

    Only drawn calls are ever tried, so whatever the instructor's code ensures of them always holds.
    """

    def __init__(self, answers: Sequence[Answer], aspects: tuple[Aspect, ...]) -> None:
        self._answers = answers
        self._aspects = aspects
        self.prints = "printed" in aspects

    def cases(self, seed: int) -> Sequence[int]:
        """Every drawn call."""
        return range(len(self._answers))

    def simpler(self, case: int) -> Iterator[int]:
        """The calls that are smaller."""
        return iter(range(case))

    def arguments(self, case: int) -> list[Any]:
        """The arguments that were drawn."""
        return list(self._answers[case].given)

    def outcomes(
        self, function: StudentFunction, cases: Sequence[int], how: Batch = AS_USUAL
    ) -> list[Outcome]:
        """Makes the calls as the solution's were made. Only a fault that is not due ends them."""
        calls = [(with_sets_in_order(self.arguments(case)), 1) for case in cases]
        outcomes: list[Outcome] = []
        while len(outcomes) < len(cases):
            outcomes += self.call(function, calls[len(outcomes) :], as_drawn(how))
            if not self._raised_as_due(cases[len(outcomes) - 1], outcomes[-1]):
                break
        return outcomes

    def check(self, function: StudentFunction) -> None:
        """Raises the failure of the smallest call that is wrong, if there is one."""
        cases = self.cases(function.seed)
        outcomes = self.outcomes(function, cases)
        for case, outcome in enumerate(outcomes):
            failure = self.judge(function.name, case, outcome)
            if failure:
                raise failure.replaced(answers=digest(list(map(self._compared, outcomes))))

    def judge(self, name: str, case: int, outcome: Outcome) -> Failure | None:
        """Holds one call to the solution's answer."""
        answer = self._answers[case]
        if self._raised_as_due(case, outcome):
            return None
        made = MadeCall(Call(name, answer.given), outcome)
        if outcome.fault or answer.raises:
            failure: Failure | None = _wrong_ending(made, answer.raises)
        else:
            failure = self._wrong_part(made, answer)
        return failure and failure.replaced(task=self, case=case)

    def _raised_as_due(self, case: int, outcome: Outcome) -> bool:
        due = self._answers[case].raises
        return bool(due and outcome.fault and due in (outcome.fault.type, *outcome.fault.bases))

    def _wrong_part(self, made: MadeCall, answer: Answer) -> Failure | None:
        outcome = made.outcome
        parts: list[tuple[Aspect, str, Any, Any]] = []
        if "returned" in self._aspects:
            parts.append(("returned", "returned", outcome.returned, answer.returned))
        if "printed" in self._aspects and _lines(outcome.printed) != _lines(answer.printed):
            parts.append(("printed", "printed", outcome.printed, answer.printed))
        for actual, expected in zip(outcome.args, answer.args, strict=False):
            parts.append(("args", f"left its {type(expected).__name__} as", actual, expected))
        for aspect, verb, actual, expected in parts:
            if expected != actual and allowing_rounding(expected) != actual:
                mismatch = Mismatch(made, aspect, actual, allowing_rounding(expected))
                return wrong_answer(mismatch, [made], verb)
        return None

    def _compared(self, outcome: Outcome) -> list[Any]:
        if outcome.fault:
            return [outcome.fault.kind, outcome.fault.type]
        return [getattr(outcome, aspect) for aspect in self._aspects]


def _wrong_ending(made: MadeCall, due: str) -> Failure:
    call, outcome = made
    what = outcome.fault.summary if outcome.fault else f"returned {brief(outcome.returned)}"
    if due:
        what += f", but it should raise {due}"
    evidence = evidence_of([made])
    return Failure(f"{call.text} {what}.", evidence, fault=outcome.fault, calls=(made,))


def _lines(printed: str) -> list[str]:
    """Spaces at the ends of lines, and blank lines at the very end, cannot be seen."""
    return [line.rstrip() for line in printed.rstrip().splitlines()]


def size_of(value: Any) -> tuple[int, float]:
    """What "smaller" means: fewer items and characters, then numbers that are nearer to 0."""
    if isinstance(value, str):
        return 1 + len(value), 0
    if isinstance(value, int | float):
        return 1, abs(value)
    if isinstance(value, dict):
        value = list(value.items())
    if not isinstance(value, list | tuple | set | frozenset):
        return 1, 0
    sizes = [size_of(item) for item in value]
    return 1 + sum(items for items, _ in sizes), sum(magnitude for _, magnitude in sizes)
