"""Searches for one small edit that makes a function right. The edit itself is never shown."""

import ast
import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.checks.task import Survey, Task
from grader.feedback.budget import MOST_STEPS, OutOfBudget
from grader.feedback.edits.edit import Edit, Rank, with_edit
from grader.feedback.edits.listing import edits_of
from grader.feedback.failures import manner_of, place_of_fault
from grader.feedback.finding import Place
from grader.feedback.source import Definition, Source, spans
from grader.feedback.variants import Variants
from grader.sandbox.program import Program
from grader.sandbox.replies import RUNAWAY

_MOST_EDITS = 600  # each takes about a millisecond
_MOST_EDITS_OF_A_HANG = 150  # most of these hang too, which takes several times as long
_MOST_PARTIAL_EDITS = 12  # each of these is tried on every case
_STEPS_PER_STEP_SEEN = 4  # a mended function may have more to do than the broken one did


class Repair(NamedTuple):
    """An edit that works, and the line that it blames."""

    edit: Edit
    place: Place
    mended_checks: tuple[str, ...] | None = None  # None if it mends them all


class Scope(NamedTuple):
    """Which edits a search tries."""

    deepest: Rank = Rank.POSSIBLE
    among: frozenset[Place] = frozenset()  # if there are any, only edits that blame these lines
    lines_run: Sequence[Place] = ()  # if there are any, only edits to statements that ran
    extra: Sequence[Edit] = ()  # beside those of the rules


class RepairSearch:
    """Tries edits on one function. `failed` names the checks that it fails as it stands.

    An edit counts only if every visible check then passes. With `trusts_task`, the task's own cases
    stand for those checks.
    """

    def __init__(
        self,
        task: Task[Any],
        source: Source,
        variants: Variants,
        failed: Collection[str],
        trusts_task: bool,
    ) -> None:
        self._task, self._source, self._variants = task, source, variants
        self._failed = failed
        self._trusts_task = trusts_task
        self._found: dict[tuple[Rank, frozenset[Place]], list[Repair]] = {}
        self._mending_case: dict[object, list[Edit]] = {}  # by the case that they mend

    def whole(self, failure: Failure, scope: Scope) -> list[Repair]:
        """The edits of the best rank that mend every check, one for each line."""
        key = (scope.deepest, scope.among)
        if key not in self._found:
            found = self._found.setdefault(key, [])
            with contextlib.suppress(OutOfBudget):  # what is found by then still holds
                found.extend(self._whole_repairs(failure, scope))
        return self._found[key]

    def _whole_repairs(self, failure: Failure, scope: Scope) -> Iterator[Repair]:
        if self._task.is_right(self._patient(self._variants.lean_program), failure):
            return  # the failure depends on demo code, or on chance
        self._mending_case[failure.case] = mending_case = []

        def mends(edit: Edit) -> bool:
            program = self._mending(edit, failure, scope)
            if program is None:
                return False
            mending_case.append(edit)
            return self._mends_everything(program, edit, failure)

        yield from self._best_that_work(self._edits(failure, scope), mends)

    def lines_where(self, failure: Failure, test: Callable[[StudentFunction], bool]) -> list[Place]:
        """As `whole`, with the caller's own test of an edited function."""

        def passes(edit: Edit) -> bool:
            function = self._edited(edit)
            if function is None:
                return False
            has_passed = test(function)
            function.code.release()
            return has_passed

        repairs = self._best_that_work(self._edits(failure, Scope()), passes)
        return [repair.place for repair in repairs]

    def _best_that_work(self, edits: list[Edit], works: Callable[[Edit], bool]) -> Iterator[Repair]:
        """One edit for each line, until the rank gets worse than that of the first which works."""
        found: dict[Place, Rank] = {}
        for edit in edits:
            place = self._source.place_of(edit.subject)
            if found and edit.rank > min(found.values()):
                return
            if place not in found and works(edit):
                found[place] = edit.rank
                yield Repair(edit, place)

    def partial(self, failure: Failure, scope: Scope, survey: Survey) -> Repair | None:
        """For code with several faults: an edit that mends this case, and breaks none."""
        scope = scope._replace(deepest=Rank.LIKELY)
        edits = self._mending_case.get(failure.case)
        if edits is None:
            edits = [e for e in self._edits(failure, scope) if self._mending(e, failure, scope)]
        best, most_mended = None, 0
        for edit in edits[:_MOST_PARTIAL_EDITS]:
            if edit.rank > scope.deepest or (best and edit.rank > best.edit.rank):
                break
            function = self._edited(edit)
            if function is None or self._task.first_failure(function, survey.passed):
                continue
            mended = self._mended_by(function, survey)
            if len(mended) > most_mended and _is_no_accident(edit, mended, failure, survey):
                failing = self._variants.checks_failed_by(function)
                if all(check in self._failed for check in failing):
                    checks = tuple(check for check in self._failed if check not in failing)
                    best = Repair(edit, self._source.place_of(edit.subject), checks)
                    most_mended = len(mended)
        return best

    def slip(self, failure: Failure, scope: Scope, mistakes: Collection[str] = ()) -> Repair | None:
        """Code that cannot be what was meant, and that has a bearing on this failure."""
        for edit in self._edits(failure, scope._replace(deepest=Rank.SLIP)):
            if mistakes and edit.mistake not in mistakes:
                continue
            function = self._edited(edit)
            if function is None:
                continue
            after = self._task.first_failure(function, [failure.case])
            as_it_stands = self._patient(self._variants.lean_program)
            if _look(after) != _look(self._task.first_failure(as_it_stands, [failure.case])):
                return Repair(edit, self._source.place_of(edit.subject), ())
        return None

    def _edits(self, failure: Failure, scope: Scope) -> list[Edit]:
        edits = []
        ran = set(scope.lines_run)
        for edit in [*edits_of(self._source, self._task.constants, scope.deepest), *scope.extra]:
            if scope.among and self._source.place_of(edit.subject) not in scope.among:
                continue
            if edit.rank <= scope.deepest and (not ran or self._touches(edit, ran)):
                edits.append(edit)
        edits.sort(key=lambda edit: edit.rank)
        if failure.fault and failure.fault.kind in RUNAWAY:
            return edits[:_MOST_EDITS_OF_A_HANG]
        return edits[:_MOST_EDITS]

    def _touches(self, edit: Edit, ran: set[Place]) -> bool:
        """A change to a statement that did not run cannot change the outcome."""
        for node in edit.changes:
            statement = self._source.enclosing(node, ast.stmt)
            part = self._source.part_of(node)
            if statement is None or isinstance(statement, Definition) or statement is part.tree:
                return True  # it runs when the file is loaded
            if any(file == part.file and spans(statement, line) for file, line in ran):
                return True
        return False

    def _mending(self, edit: Edit, failure: Failure, scope: Scope) -> Program | None:
        """The edited program, if it passes the failing case. This turns down nearly every edit."""
        program = with_edit(self._variants.lean_program, self._source, edit)
        if program is None:
            return None
        steps = _STEPS_PER_STEP_SEEN * len(scope.lines_run)
        function = self._variants.of(program, least_steps=steps)
        still_fails = self._task.first_failure(function, [failure.case])
        is_accident = failure.symptom == "unraised" and self._merely_crashed(function, edit)
        function.code.release()
        if still_fails or is_accident:
            return None
        return program

    def _merely_crashed(self, function: StudentFunction, edit: Edit) -> bool:
        """A check that waits for an exception may take any crash for it. Only a `raise` counts."""
        if edit.mistake == "wrong-exception":
            return False
        for made in function.code.calls:
            fault = made.outcome.fault
            if fault and not self._source.at(place_of_fault(fault), ast.Raise):
                return True
        return False

    def _mends_everything(self, program: Program, edit: Edit, failure: Failure) -> bool:
        function = self._patient(program)
        if not self._task.is_right(function, failure):
            return False
        if self._trusts_task:
            return True
        if self._variants.checks_failed_by(function):
            return False
        helper = self._graded_helper_in(edit)
        return not (helper and self._variants.checks_failed_by(function, helper))

    def _graded_helper_in(self, edit: Edit) -> str:
        """The handout's name of the edited function, if that has checks of its own."""
        edited = getattr(self._source.part_of(edit.subject).tree, "name", "")
        for wanted, name in self._variants.code.names.items():
            if name == edited and wanted != self._variants.wanted:
                return wanted
        return ""

    def _mended_by(self, function: StudentFunction, survey: Survey) -> list[Failure]:
        mended = []
        for failure in survey.failures:
            after = self._task.first_failure(function, [failure.case])
            if after is None:
                mended.append(failure)
            elif after.fault and after.fault.kind in RUNAWAY:
                break
        return mended

    def _edited(self, edit: Edit) -> StudentFunction | None:
        program = with_edit(self._variants.lean_program, self._source, edit)
        if program is None:
            return None
        return self._patient(program)

    def _patient(self, program: Program) -> StudentFunction:
        """A copy that may take long. An input's size says little about an unknown function."""
        if self._trusts_task:
            return self._variants.of(program)
        return self._variants.of(program, least_steps=MOST_STEPS)


def _is_no_accident(edit: Edit, mended: list[Failure], shown: Failure, survey: Survey) -> bool:
    """Whether an edit that mends only some cases deserves trust, since any one case is soon mended.

    It must fit a known habit, or mend every one of several cases that fail like the one shown.
    """
    if edit.rank <= Rank.HABIT or edit.mistake == "boundary-comparison":
        return bool(survey.passed) or len(mended) > 1
    alike = [failure for failure in survey.failures if manner_of(failure) == manner_of(shown)]
    return len(alike) > 1 and all(failure in mended for failure in alike)


def _look(failure: Failure | None) -> object:
    """All that the student would be shown of a failure."""
    if failure is None:
        return None
    if failure.fault and failure.fault.kind in RUNAWAY:
        return failure.fault.kind
    return failure.message, failure.evidence
