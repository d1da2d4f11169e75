"""Experiments on one failing function: running it, watching it, shrinking its input, editing it."""

import ast
import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from grader.checks.failure import Failure, is_runaway
from grader.checks.task import CallTask, Survey, Task
from grader.feedback.budget import MOST_STEPS, Copies, OutOfBudget
from grader.feedback.edits import observed
from grader.feedback.edits.edit import Edit, Rank, repeated_slips
from grader.feedback.finding import Finding, Place, catalogue, manner_of, place_of
from grader.feedback.parsed import Node, Source, spans
from grader.feedback.search import Repair, Scope, Search
from grader.sandbox.replies import RUNAWAY, Event, Outcome
from grader.sandbox.worker.requests import Batch

TaskType = TypeVar("TaskType", bound=Task[Any], covariant=True)
Case = Any  # whatever the task takes for one input

_MOST_SHRINK_TRIES = 150  # the largest boards of the checks need about half as many


class Experiments(Generic[TaskType]):
    """The means to try one failing function again, on the cases of one task.

    `failed` holds the function's failures by the id of their visible check.
    """

    def __init__(self, task: TaskType, failed: dict[str, Failure], copies: Copies) -> None:
        code = copies.code
        original = code.functions[copies.wanted]
        self.task = task
        self.failed = {check: each for check, each in failed.items() if each.task is task}
        self.failures = list(self.failed.values())
        self.has_all_failures = self.failed == failed
        # Then the task's cases stand for all of the failed checks, and for no others.
        self.trusts_task = bool(task.catalogue_file) and self.has_all_failures
        self.name = original.name
        is_script = any(made.call.is_script for each in self.failures for made in each.calls)
        self.source = Source(code.program, original.name, is_script)
        solution = copies.standard.solution
        self.solution = Source(solution, copies.wanted, is_script) if solution else None
        self.function = copies.of(code.program, count_steps=original.runaway is not None)
        self.copies = copies
        self.search = Search(task, self.source, copies, self.trusts_task)

    def mending(self, failure: Failure, deepest: Rank = Rank.REMOTE) -> list[Repair]:
        """The edits that mend this case and all others, the most credible first."""
        return self.search.whole(failure, WatchedRun(self, failure).scope(deepest))

    @cached_property
    def is_costly(self) -> bool:
        """Whether counting lines cannot stop its runaways, so that each try would cost a worker."""
        for failure in self.failures:
            if failure.fault and (is_runaway(failure) or failure.fault.kind == "died"):
                if failure.fault.kind not in ("cpu", "memory"):
                    return True
                runner = self.copies.code.runner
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
        return next((each for each in self.failures if each.symptom in symptoms), None)

    def failure_on(self, cases: Sequence[Case]) -> Failure | None:
        """The failure of the first of these cases that the function gets wrong."""
        return self.task.first_failure(self.function, cases)

    def watch(self, case: Case, aloud: bool = False) -> Outcome:
        """Runs a case line by line. With `aloud`, a worker that dies still shows its line."""
        return self.task.attempt(self.function, case, Batch(watch="aloud" if aloud else "quietly"))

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
        function = None
        with contextlib.suppress(RecursionError):  # an expression too deep to write out again
            function = self.search.edited(observed.noting_indexes(self.source))
        outcomes = self.search.watched_calls(function, case) if function else []
        events = [event for outcome in outcomes for event in outcome.events]
        return [event for event in events if event.kind.startswith("negative-")]

    def shrunk(self, failure: Failure) -> Failure:
        """A failure of the same manner, on a case that no single step makes smaller."""
        tried: set[Case] = set()
        with contextlib.suppress(OutOfBudget):  # the smallest so far still holds
            # On a smaller case, running out of steps would not show that it hangs.
            if is_runaway(failure) or self.is_costly:
                return failure
            candidates = self.task.simpler(failure.case)
            while len(tried) < _MOST_SHRINK_TRIES:
                case = next((each for each in candidates if each not in tried), None)
                if case is None:
                    break
                tried.add(case)
                smaller = self.failure_on([case])
                if smaller and manner_of(smaller) == manner_of(failure):
                    failure = smaller
                    candidates = self.task.simpler(smaller.case)
        return failure


class WatchedRun:
    """What the function does on one failing case, line by line. It is run when first asked."""

    def __init__(self, experiments: Experiments[Any], failure: Failure) -> None:
        self.experiments = experiments
        self.failure = failure
        self.source = experiments.source

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return self.experiments.search.watched_calls(self.experiments.function, self.failure.case)

    @property
    def outcome(self) -> Outcome:
        """That of the call that matters."""
        return self._outcomes[-1]

    @cached_property
    def lines(self) -> list[Place]:
        """The lines of every call, in order. There are none if one was cut short."""
        return lines_of(self._outcomes)

    def places(self, kind: str) -> list[Place]:
        """The lines of the events of one kind, in the call that matters."""
        return [place_of(event) for event in self.outcome.events if event.kind == kind]

    @property
    def returned_none(self) -> bool:
        """Whether None came back where the check wanted a value."""
        mismatch = self.failure.mismatch
        return mismatch is not None and mismatch.aspect == "returned" and mismatch.actual is None

    @property
    def final_return(self) -> ast.Return | None:
        """The `return` that ended the call, if one did."""
        for place in self.places("returned"):
            for where, statement in self.source.find(ast.Return):
                if where.file == place.file and spans(statement, place.line):
                    return statement
        return None

    def nodes_run(self, kind: type[Node]) -> Iterator[Node]:
        """The nodes of this kind on the lines that ran, the latest line first."""
        for place in dict.fromkeys(reversed(self.lines)):
            yield from self.source.at(place, kind)

    def blaming(self, mistake: str, node: ast.AST) -> Finding:
        """The mistake on the node's line, with its clue."""
        place = self.source.place_of(node)
        clue = catalogue(self.experiments.task.catalogue_file)[mistake].clue
        seen = clue.format(line=place.line, code=self.source.quoted(node))
        return Finding(mistake, self.failure, seen, place)

    def turn_that_differs(self, repair: Repair) -> int:
        """How often the blamed line has run when the edited copy first takes another path."""
        function = self.experiments.search.edited(repair.edit)
        assert function
        mended = lines_of(self.experiments.search.watched_calls(function, self.failure.case))
        for position, (own, other) in enumerate(zip(self.lines, mended, strict=False)):
            if own != other:
                return self.lines[: position + 1].count(repair.place)
        return 0

    def scope(self, deepest: Rank) -> Scope:
        """The edits that could matter to this run."""
        if is_runaway(self.failure):
            return Scope(min(deepest, Rank.POSSIBLE))
        return Scope(deepest, self.lines, self._edits_for_what_was_seen, MOST_STEPS)

    @cached_property
    def _edits_for_what_was_seen(self) -> list[Edit]:
        edits = list(observed.guards(self.source, self._lines_with_negative_indexes()))
        for rule in (observed.rewordings, observed.other_answers):
            edits += rule(self.failure, self.source)
        return [*edits, *repeated_slips(edits)]

    def _lines_with_negative_indexes(self) -> list[Place]:
        """Those on which this run used one, and then those that may on other cases."""
        if not self.source.first(ast.AST, _goes_down):
            return []
        used = list(map(place_of, self.experiments.negative_indexes(self.failure.case)))
        others = self.source.places(ast.Subscript, lambda node: _goes_down(node.slice))
        return used and list(dict.fromkeys(used + others))


def _goes_down(node: ast.AST) -> bool:
    return isinstance(getattr(node, "op", None), ast.Sub | ast.USub)


def lines_of(outcomes: list[Outcome]) -> list[Place]:
    """Every line that watched calls ran, in order. There are none if one was cut short."""
    if any(outcome.fault and outcome.fault.kind in RUNAWAY for outcome in outcomes):
        return []
    return [place_of(event) for each in outcomes for event in each.events if event.kind == "line"]
