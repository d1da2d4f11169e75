"""The one search for a small edit that mends a function. The edit itself is never shown."""

import ast
import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.checks.task import Survey, Task
from grader.feedback.copies import MOST_STEPS, Copies, OutOfBudget
from grader.feedback.edits import expressions, habits, statements, variables
from grader.feedback.edits.edit import Edit, Rank, Rule, with_edit
from grader.feedback.finding import Place, is_runaway, place_of_fault
from grader.feedback.luck import MoreInputs, Support
from grader.feedback.own_mistakes import KnowsOwnMistakes
from grader.feedback.source import Definition, Source, spans
from grader.sandbox.program import Program

Test = Callable[[StudentFunction], bool]

# About 300 lines of beginners' code. Some rules take time in the square of the nodes.
MOST_NODES = 3000
_MOST_EDITS = 800  # each takes about a millisecond
_MOST_EDITS_OF_A_HANG = 150  # most of these hang too, which takes several times as long
_MOST_PARTIAL_EDITS = 12  # each of these is tried on every case
_LEAST_MENDED = 3  # answers, by an edit that leaves others wrong
_MENDED_PER_MISS = 3  # for each answer that it changes and does not mend
_MOST_VAIN_WAITS = 2  # for an edited copy that turns out to need more than a submission's time
_STEPS_PER_STEP_SEEN = 4  # a mended function may have more to do than the broken one did


class Repair(NamedTuple):
    """An edit that works, and the line that it blames."""

    edit: Edit
    place: Place
    support: Support = Support.FIRM
    mended_checks: tuple[str, ...] | None = None  # None if it mends them all


class Scope(NamedTuple):
    """Which edits a search tries."""

    deepest: Rank = Rank.POSSIBLE
    lines_run: Sequence[Place] = ()  # if there are any, only edits to statements that ran
    extra: Sequence[Edit] = ()  # beside those of the rules
    among: Collection[Place] = ()  # if there are any, only edits that blame these lines


def edits_of(source: Source, constants: Sequence[int] = (), own: Sequence[Rule] = ()) -> list[Edit]:
    """Applies every rule to every node. Within one rank, earlier rules and lines come first.

    `constants` are numbers that mean something in the assignment, and `own` are its rules.
    """
    edits: list[Edit] = []
    if len(source.nodes) > MOST_NODES:
        return edits
    in_a_line = (*expressions.RULES, expressions.meaningful_numbers(constants))
    with contextlib.suppress(RecursionError):  # an expression too deep to write out again
        for rules in (own, in_a_line, habits.RULES, statements.RULES, variables.rules(source)):
            for _, node in source.nodes:
                for rule in rules:
                    edits += rule(node, source)
    return edits


class Search:
    """Tries edits on one function. `failed` names the checks that it fails as it stands.

    An edit counts only if every visible check then passes. With `trusts_task`, the task's own cases
    stand for those checks.
    """

    def __init__(
        self,
        task: Task[Any],
        source: Source,
        copies: Copies,
        more_inputs: MoreInputs,
        failed: Collection[str],
        trusts_task: bool,
    ) -> None:
        self._task, self._source, self._copies = task, source, copies
        self._more_inputs = more_inputs
        self._failed = failed
        self._trusts_task = trusts_task
        self._support: dict[Edit, Support] = {}  # as a repair of the whole function
        self._mends: dict[tuple[Edit, object], bool] = {}  # by the case that it was tried on
        self._waits_left = _MOST_VAIN_WAITS

    def whole(self, failure: Failure, scope: Scope) -> list[Repair]:
        """The edits that mend every check, the most credible first, and one for each line.

        The search ends with the first rank in which an edit has firm support.
        """
        found: dict[Place, Repair] = {}
        last_rank = scope.deepest
        with contextlib.suppress(OutOfBudget):  # what is found by then still holds
            if self._task.is_right(self._patient(self._copies.lean_program), failure):
                return []  # the failure depends on demo code, or on chance
            for edit in self._edits(failure, scope):
                if edit.rank > last_rank:
                    break
                place = self._source.place_of(edit.subject)
                to_beat = found[place].support if place in found else Support.REFUTED
                if to_beat < Support.FIRM and self._support_of(edit, failure, scope) > to_beat:
                    found[place] = Repair(edit, place, self._support[edit])
                    if self._support[edit] == Support.FIRM or edit.rank <= Rank.HABIT:
                        last_rank = edit.rank
        return sorted(found.values(), key=_doubt)

    def passing(self, failure: Failure, scope: Scope, test: Test) -> list[Repair]:
        """For one of several mistakes: the edits of the best rank whose copies pass the test."""
        found: dict[Place, Repair] = {}
        for edit in self._edits(failure, scope):
            if any(repair.edit.rank < edit.rank for repair in found.values()):
                break
            place = self._source.place_of(edit.subject)
            function = None if place in found else self.edited(edit)
            if function and test(function):
                found[place] = Repair(edit, place, mended_checks=())
        return list(found.values())

    def partial(self, failure: Failure, scope: Scope, survey: Survey) -> Repair | None:
        """For code with several faults: an edit that mends this case and more, and breaks none."""
        edits = self._edits(failure, scope._replace(deepest=Rank.LIKELY))
        mending = [edit for edit in edits if self._mends_case(edit, failure, scope)]
        best, best_gain = None, 0
        for edit in mending[:_MOST_PARTIAL_EDITS]:
            if best and edit.rank > best.edit.rank:
                break
            function = self.edited(edit)
            if function is None or self._task.first_failure(function, survey.passed):
                continue
            gain = self._gain(edit, function, survey)
            failing = self._copies.checks_failed_by(function) if gain > best_gain else {}
            if failing and all(check in self._failed for check in failing):
                checks = tuple(check for check in self._failed if check not in failing)
                is_known = not all(map(is_runaway, failing.values()))
                support = Support.FIRM if is_known else Support.THIN
                best = Repair(edit, self._source.place_of(edit.subject), support, checks)
                best_gain = gain
        return best

    def _gain(self, edit: Edit, function: StudentFunction, survey: Survey) -> int:
        """How many answers it puts right, or 0 if luck could do as much: any one is soon mended.

        An edit that undoes a real fault seldom turns a wrong answer into another wrong one.
        """
        mended = in_vain = 0
        for failure in survey.failures:
            after = self._task.first_failure(function, [failure.case])
            mended += after is None
            in_vain += after is not None and after.message != failure.message
            if after and is_runaway(after):
                break
        if edit.rank <= Rank.HABIT:
            return mended if survey.passed or mended > 1 else 0
        more = self._more_inputs.tally_of(function)
        mended, in_vain = mended + more.mended, in_vain + more.in_vain
        least = 1 if edit.mistake == "boundary-comparison" and survey.passed else _LEAST_MENDED
        if more.spoiled or mended < max(least, _MENDED_PER_MISS * in_vain):
            return 0
        return mended

    def slip(self, failure: Failure, mistakes: Collection[str] = ()) -> Repair | None:
        """Code that cannot be what was meant, and that has a bearing on this failure."""
        for edit in self._edits(failure, Scope(Rank.SLIP)):
            if (not mistakes or edit.mistake in mistakes) and self.bears_on(edit, failure):
                return Repair(edit, self._source.place_of(edit.subject), mended_checks=())
        return None

    def bears_on(self, edit: Edit, failure: Failure) -> bool:
        """Whether the edit changes what the student would be shown of this case."""
        function = self.edited(edit)
        if function is None:
            return False
        after = self._task.first_failure(function, [failure.case])
        as_it_stands = self._patient(self._copies.lean_program)
        return _look(after) != _look(self._task.first_failure(as_it_stands, [failure.case]))

    def edited(self, edit: Edit) -> StudentFunction | None:
        """The function after the edit, if that compiles."""
        program = with_edit(self._copies.lean_program, self._source, edit)
        if program is None:
            return None
        return self._patient(program)

    @cached_property
    def _all_edits(self) -> list[Edit]:
        own: Sequence[Rule] = ()
        if isinstance(self._task, KnowsOwnMistakes):
            own = self._task.edit_rules()
        return edits_of(self._source, self._task.constants, own)

    def _edits(self, failure: Failure, scope: Scope) -> list[Edit]:
        ran = set(scope.lines_run)
        edits = []
        for edit in [*self._all_edits, *scope.extra]:
            if scope.among and self._source.place_of(edit.subject) not in scope.among:
                continue
            if edit.rank <= scope.deepest and (not ran or any(self._touches(edit, ran))):
                edits.append(edit)
        edits.sort(key=lambda edit: edit.rank)
        return edits[: _MOST_EDITS_OF_A_HANG if is_runaway(failure) else _MOST_EDITS]

    def _touches(self, edit: Edit, ran: set[Place]) -> Iterator[bool]:
        """A change to a statement that did not run cannot change the outcome."""
        for node in edit.changes:
            statement = self._source.enclosing(node, ast.stmt)
            if statement is None or isinstance(statement, Definition):
                yield True
            elif self._source.enclosing(node, ast.FunctionDef) or self._source.is_script:
                own_file = self._source.part_of(node).file
                yield any(file == own_file and spans(statement, line) for file, line in ran)
            else:
                yield True  # it runs when the file is loaded

    def _support_of(self, edit: Edit, failure: Failure, scope: Scope) -> Support:
        if edit not in self._support:
            support = Support.REFUTED
            if self._mends_case(edit, failure, scope):
                support = self._support_beyond(edit, failure)
            self._support[edit] = support
        return self._support[edit]

    def _mends_case(self, edit: Edit, failure: Failure, scope: Scope) -> bool:
        """Whether the edited function passes the failing case. This turns down nearly all."""
        key = (edit, failure.case)
        if key not in self._mends:
            program = with_edit(self._copies.lean_program, self._source, edit)
            if program is None:
                return False
            steps = _STEPS_PER_STEP_SEEN * len(scope.lines_run)
            function = self._copies.of(program, least_steps=steps)
            passes = self._task.first_failure(function, [failure.case]) is None
            self._mends[key] = passes and not self._is_a_trick(function, edit, failure)
            function.code.release()
        return self._mends[key]

    def _is_a_trick(self, function: StudentFunction, edit: Edit, failure: Failure) -> bool:
        """Whether the case passes by a crash, by `1 == True`, or by writing into an argument."""
        if failure.symptom == "unraised" and edit.mistake != "wrong-exception":
            faults = [made.outcome.fault for made in function.code.calls if made.outcome.fault]
            return not all(self._source.at(place_of_fault(each), ast.Raise) for each in faults)
        mismatch = failure.mismatch
        if mismatch is None or mismatch.aspect != "returned" or edit.rank <= Rank.HABIT:
            return False
        call, before = mismatch.made
        after = self._task.attempt(function, failure.case)
        for made in function.code.calls[: len(failure.calls)]:
            after = made.outcome
        kinds = {type(after.returned), type(mismatch.expected)}
        if kinds == {bool, int} and type(after.returned) is not type(mismatch.actual):
            return True
        return repr(before.args) == repr(list(call.args)) != repr(after.args)

    def _support_beyond(self, edit: Edit, failure: Failure) -> Support:
        """For an edit that mends the failing case. A copy that runs out of steps has not failed."""
        function = self.edited(edit)
        assert function
        if not self._mends_everything(function, edit, failure):
            ran_out = function.runaway and not function.runaway.is_stuck
            if not ran_out or self._trusts_task or not self._waits_left:
                return Support.REFUTED
            unhurried = self._copies.unhurried(function.code.program)
            if not self._mends_everything(unhurried, edit, failure):
                self._waits_left -= bool(unhurried.runaway)
                return Support.REFUTED
        if edit.rank <= Rank.HABIT:
            return Support.FIRM  # the code itself shows these
        return self._more_inputs.tally_of(function).support

    def _mends_everything(self, function: StudentFunction, edit: Edit, failure: Failure) -> bool:
        if not self._task.is_right(function, failure):
            return False
        if self._trusts_task:
            return True
        if self._copies.checks_failed_by(function):
            return False
        helper = self._graded_helper_in(edit)
        return not (helper and self._copies.checks_failed_by(function, helper))

    def _graded_helper_in(self, edit: Edit) -> str:
        """The handout's name of the edited function, if that has checks of its own."""
        edited = getattr(self._source.part_of(edit.subject).tree, "name", "")
        for wanted, name in self._copies.code.names.items():
            if name == edited and wanted != self._copies.wanted:
                return wanted
        return ""

    def _patient(self, program: Program) -> StudentFunction:
        """A copy that may take long. An input's size says little about an unknown function."""
        if self._trusts_task:
            return self._copies.of(program)
        return self._copies.of(program, least_steps=MOST_STEPS)


def _doubt(repair: Repair) -> tuple[int, ...]:
    """Of two lines with one variable too often, the later is the copy that was not adapted."""
    is_copy = repair.edit.mistake == "wrong-variable"
    return -repair.support, repair.edit.rank, is_copy, -repair.place.line if is_copy else 0


def _look(failure: Failure | None) -> object:
    """All that the student would be shown of a failure."""
    if failure is None:
        return None
    if failure.fault and is_runaway(failure):
        return failure.fault.kind
    return failure.message, failure.evidence
