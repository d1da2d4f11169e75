"""Experiments on one failing function: running it, watching it, shrinking its input, editing it."""

import ast
import copy
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.checks.task import CallTask, Survey, Task
from grader.feedback.edits.indexes import note_indexes
from grader.feedback.failures import is_runaway, manner_of
from grader.feedback.finding import Place
from grader.feedback.repairs import RepairSearch, Scope
from grader.feedback.source import Source
from grader.feedback.variants import Variants
from grader.sandbox.replies import RUNAWAY, Event, Outcome

TaskType = TypeVar("TaskType", bound=Task[Any], covariant=True)
Case = Any  # whatever the task takes for one input

_MOST_SHRINK_TRIES = 150  # the largest boards of the checks need about half as many


class Experiments(Generic[TaskType]):
    """The means to try one failing function again, on the cases of one task.

    `failed` holds the function's failures by the id of their visible check. `trusts_task` says that
    the task's cases stand for all of those checks, and for no others.
    """

    def __init__(
        self, task: TaskType, failed: dict[str, Failure], variants: Variants, trusts_task: bool
    ) -> None:
        code = variants.code
        original = code.functions[variants.wanted]
        self.task = task
        self.trusts_task = trusts_task
        self.failed = {check: each for check, each in failed.items() if each.task is task}
        self.failures = list(self.failed.values())
        self.name = original.name
        self.source = Source(code.program, original.name)
        self.function = variants.of(code.program, count_steps=original.runaway is not None)
        self.repairs = RepairSearch(task, self.source, variants, failed, trusts_task)
        self._variants = variants

    def checks_failed_by(self, function: StudentFunction) -> dict[str, Failure]:
        """Runs this function's visible checks again, on an edited copy of it."""
        return self._variants.checks_failed_by(function)

    def edited(self, change: Callable[[ast.stmt], None]) -> StudentFunction | None:
        """The function after `change` has altered a copy of each of its parts, if that compiles."""
        return self._edited(lambda tree, file: change(tree))

    def _edited(self, change: Callable[[ast.stmt, str], None]) -> StudentFunction | None:
        program = self._variants.lean_program
        for part in self.source.parts:
            try:
                tree = copy.deepcopy(part.tree)
                change(tree, part.file)
                code = program.modules[part.module].compile(ast.fix_missing_locations(tree))
            except (SyntaxError, ValueError, TypeError, RecursionError):
                return None
            program = program.with_code(part.module, {part.position: code})
        return self._variants.of(program)

    @cached_property
    def is_costly(self) -> bool:
        """Whether counting lines cannot stop its runaways, so that each try would cost a worker."""
        for failure in self.failures:
            if failure.fault and (is_runaway(failure) or failure.fault.kind == "died"):
                if failure.fault.kind not in ("cpu", "memory"):
                    return True
                runner = self._variants.code.runner
                lost = runner.workers_lost
                self.task.attempt(self.function, failure.case)
                return runner.workers_lost > lost
        return False

    @cached_property
    def survey(self) -> Survey:
        """How the function fares case by case. It is empty where the task has its own ways."""
        if self.trusts_task or self.is_costly:
            return Survey([], [])
        return self.task.survey(self.function)

    def failure_by(self, *symptoms: str) -> Failure | None:
        """The first of the checks' failures that went wrong in one of these ways."""
        for failure in self.failures:
            if failure.symptom in symptoms:
                return failure
        return None

    def failure_on(self, cases: Sequence[Case]) -> Failure | None:
        """The failure of the first of these cases that the function gets wrong."""
        return self.task.first_failure(self.function, cases)

    def watch(self, case: Case, aloud: bool = False) -> Outcome:
        """Runs a case line by line. With `aloud`, a worker that dies still shows its line."""
        if aloud:
            return self.task.attempt(self.function, case, watch="aloud")
        return self.task.attempt(self.function, case, watch="quietly")

    def watch_every_call(self, case: Case) -> list[Outcome]:
        """As `watch`, for a case that may make several calls. The one that matters comes last."""
        return self._watched_calls(self.function, case)

    def _watched_calls(self, function: StudentFunction, case: Case) -> list[Outcome]:
        function.code.begin_case()
        outcome = self.task.attempt(function, case, watch="quietly")
        others = [made.outcome for made in function.code.calls if made.outcome is not outcome]
        return [*others, outcome]

    def events(self, case: Case, kind: str) -> list[Event]:
        """The watched events of one kind, in order."""
        return [event for event in self.watch(case).events if event.kind == kind]

    def lines_run(self, case: Case) -> list[Place]:
        """The lines that a case runs, in the order first reached."""
        return list(dict.fromkeys(map(place_of, self.events(case, "line"))))

    def line_that_changes(self, case: Case, is_harm: Callable[[list[Any]], object]) -> Place | None:
        """The first line after which the arguments are in a harmed state."""
        assert isinstance(self.task, CallTask)
        count = len(self.task.arguments(case))
        for event in self.events(case, "changed"):
            if type(event.detail) is list and len(event.detail) == count and is_harm(event.detail):
                return place_of(event)
        return None

    def negative_indexes(self, case: Case) -> list[Event]:
        """Each use of a computed negative index or slice start."""
        function = self._edited(note_indexes)
        if function is None:
            return []
        events = []
        for outcome in self._watched_calls(function, case):
            events += [event for event in outcome.events if event.kind.startswith("negative-")]
        return events

    def shrunk(self, failure: Failure) -> Failure:
        """A failure of the same manner, on a case that no single step makes smaller."""
        if is_runaway(failure):
            return failure  # on a smaller case, running out of steps would not show that it hangs
        tried: set[Case] = set()
        candidates = self.task.simpler(failure.case)
        while len(tried) < _MOST_SHRINK_TRIES:
            case = next(candidates, None)
            if case is None:
                break
            if case in tried:
                continue
            tried.add(case)
            smaller = self.failure_on([case])
            if smaller and manner_of(smaller) == manner_of(failure):
                failure = smaller
                candidates = self.task.simpler(smaller.case)
        return failure

    def scope_of(self, failure: Failure) -> Scope:
        """The usual edits, to those statements that run on the failing case."""
        if is_runaway(failure):
            return Scope()
        return Scope(lines_run=lines_of(self.watch_every_call(failure.case)))

    def lines_that_fix(self, failure: Failure, among: Collection[Place] = ()) -> list[Place]:
        """The lines on which an edit, of the most telling kind that works, mends every case."""
        repairs = self.repairs.whole(
            failure, self.scope_of(failure)._replace(among=frozenset(among))
        )
        return [repair.place for repair in repairs]

    def lines_where(self, test: Callable[[StudentFunction], bool]) -> list[Place]:
        """As `lines_that_fix`, for code with several mistakes: `test` judges each edited copy."""
        return self.repairs.lines_where(self.failures[0], test)


def place_of(event: Event) -> Place:
    """The line of a watched event."""
    return Place(event.file, event.line)


def lines_of(outcomes: list[Outcome]) -> list[Place]:
    """Every line that watched calls ran, in order. There are none if one was cut short."""
    lines = []
    for outcome in outcomes:
        if outcome.fault and outcome.fault.kind in RUNAWAY:
            return []
        lines += [place_of(event) for event in outcome.events if event.kind == "line"]
    return lines
