"""Runs an assignment's checks on one submission's code, and gives each its verdict."""

import ast
import importlib
import pickle
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from grader.checks import rules
from grader.checks.assertions import Side
from grader.checks.calls import made_call
from grader.checks.decoys import only_computes
from grader.checks.drawn import Answer, DrawnCalls, Question, size_of
from grader.checks.endings import failure_of
from grader.checks.failure import Failure, is_runaway
from grader.checks.likeness import digest
from grader.checks.plan import Case, Plan, PlannedCase, compiled, crash_in, endings_of
from grader.checks.scoring import Verdict
from grader.checks.sources import Sources
from grader.checks.student import StudentCode, StudentFunction
from grader.checks.task import OrdinaryTests
from grader.errors import GraderError
from grader.sandbox.replies import RUNAWAY, Ending, Event
from grader.sandbox.runner import Batch, Loaded, Runner
from grader.sandbox.worker.requests import TestCode
from grader.spec.assignment import Check

Judge = Callable[[StudentFunction], None]  # raises a `Failure` if the function is wrong

_DECOYS_OF_A_TEST = 3  # cases; tampering that works at all works on nearly every one
_RUNAWAYS_OBSERVED = 3
_STEPS_OF_A_RUNAWAY = 500_000  # so many that an earlier call of the test is seldom taken for it
_SETS_A_SCENE = re.compile(r"patch|[mM]ock|seed|tmp|open\(|stdin|write|\w\.\w+ [-+]?= |\] = ")
_TAMPERED = (
    "This earns nothing for now, because your code seems to change or to read the checks."
    " Staff will look at it."
)
_EQUALS_ANYTHING = "What your code gave says that it is equal to anything, so this shows nothing."


class _Run(NamedTuple):
    """What came of the cases that ran beside the student's code."""

    endings: dict[Case, Ending]
    failures: dict[Case, Failure | None]  # in full, for those that were run again and observed


class Suite:
    """An assignment's checks, ready to run on any number of submissions."""

    def __init__(
        self, sources: Sources, plan: Plan, answers: Callable[[Question], Sequence[Answer]]
    ) -> None:
        self.assignment = sources.assignment
        self.sources = sources
        self.plan = plan
        self._tests = plan.tests
        self._answers = answers
        self._judges_of = cache(self._new_judges)  # the whole class shares them
        self._ready_made: dict[int, Any] = {}

    def load(self, runner: Runner) -> Loaded:
        """Loads a submission in the way that its first check needs."""
        if self._beside(self.assignment.visible_checks):
            return runner.load(self._visible[0])
        return runner.load() if self.assignment.functions else Loaded({}, (), False)

    def grade(self, code: StudentCode) -> tuple[dict[str, Verdict], bool]:
        """Each check's verdict by its id, and whether the code has tampered with the tests."""
        verdicts = self.run_visible(code)
        if any(check.hidden for check in self.assignment.checks):
            verdicts |= self._run_hidden(code, verdicts)
        has_tampered = self._hold_to_decoys(verdicts, code)
        return verdicts, has_tampered

    def run_visible(self, code: StudentCode) -> dict[str, Verdict]:
        """The verdict of each visible check, with all that is known of how it failed."""
        checks = self.assignment.visible_checks
        beside = self._beside(checks)
        if not beside:
            return self._verdicts(checks, _Run({}, {}), code)
        endings = self._endings(beside, self._visible[0], code)
        return self._verdicts(checks, _Run(endings, self._explained(beside, endings, code)), code)

    def _run_hidden(self, code: StudentCode, visible: dict[str, Verdict]) -> dict[str, Verdict]:
        """Runs them in a worker of their own, so that no kept state carries their inputs out.

        One test may count on what another leaves. So the visible ones run there too, and one that
        passes only there gets that verdict.
        """
        hidden = [check for check in self.assignment.checks if check.hidden]
        code.runner.forget_tests()
        apart = StudentCode(code.runner, code.program, code.names, code.seed)
        endings: dict[Case, Ending] = {}
        retried = []
        if self._beside(hidden):
            shown = self._beside(self.assignment.visible_checks)
            again = [check for check in shown if not is_runaway(visible[check.id].failure)]
            endings = self._endings(self._beside([*hidden, *again]), self._everything, apart)
            retried = [check for check in again if visible[check.id].status != "passed"]
        verdicts = self._verdicts([*hidden, *retried], _Run(endings, {}), apart)
        apart.release()
        code.runner.forget_tests()
        for check in retried:
            if verdicts[check.id].status != "passed":
                del verdicts[check.id]
        return verdicts

    def recheck(self, code: StudentCode, wanted: str) -> dict[str, Failure]:
        """The first failure of each visible check of one function, by the id of the check."""
        checks = [check for check in self.assignment.visible_checks if check.function == wanted]
        failures: dict[str, Failure | None] = {}
        code.reload()
        for check in self._beside(checks):
            task = OrdinaryTests(self._visible[0], self._worded)
            cases = self._planned_cases(check)
            failures[check.id] = task.first_failure(code.functions[wanted], cases)
        for check in checks:
            for case in self._planned_cases(check):
                if not failures.get(check.id):
                    failures[check.id] = self._judged_outside(check, case, code)
        return {id: failure for id, failure in failures.items() if failure}

    # Beside the student's code

    @cached_property
    def _visible(self) -> tuple[TestCode, list[Side]]:
        hidden = [check.test for check in self.assignment.checks if check.hidden]
        visible = [check.test for check in self.assignment.visible_checks]
        trees = self.sources.without(hidden, visible)
        tests, sides = compiled(self.sources, trees, secret_files=self.plan.files_only_of(hidden))
        return tests._replace(seconds=self.plan.seconds), sides

    @cached_property
    def _everything(self) -> TestCode:
        return compiled(self.sources, self.sources.trees())[0]._replace(seconds=self.plan.seconds)

    @cached_property
    def _decoys(self) -> TestCode:
        return compiled(self.sources, self.sources.trees(), as_decoys=True)[0]

    def _beside(self, checks: Sequence[Check]) -> list[Check]:
        """Those that run in the student's worker, in pytest's order."""
        by_test = {check.test: check for check in checks}
        return [
            by_test[id] for id, test in self._tests.items() if id in by_test and test.runs_beside
        ]

    def _planned_cases(self, check: Check) -> list[Case]:
        cases = self._tests[check.test].cases
        return [(check.test, number) for number, case in enumerate(cases) if not case.is_skipped]

    def _planned(self, case: Case) -> PlannedCase:
        cases = self._tests[case[0]].cases
        return cases[min(case[1], len(cases) - 1)]

    def _batch(self, tests: TestCode, code: StudentCode) -> Batch:
        return Batch("", [], code.seed, self.assignment.limits.cpu_seconds, tests=tests)

    def _endings(
        self, checks: list[Check], tests: TestCode, code: StudentCode
    ) -> dict[Case, Ending]:
        loaded = code.runner.load(tests)
        cases = []
        for check in checks:
            if self._tests[check.test].has_fixed_cases or not loaded.cases.get(check.test):
                cases += self._planned_cases(check)
            else:
                cases += [(check.test, number) for number in range(loaded.cases[check.test])]
        each_counts = {check.test for check in checks if check.partial}
        return endings_of(code.runner, self._batch(tests, code), cases, each_counts)

    def _explained(
        self, checks: list[Check], endings: dict[Case, Ending], code: StudentCode
    ) -> dict[Case, Failure | None]:
        """Runs the tests of each failing function again, to see their calls. It earns nothing."""
        functions = {check.test: check.function for check in checks}
        failing = {functions[case[0]] for case, ending in endings.items() if not ending.earns}
        cases = [case for case in endings if functions[case[0]] in failing]
        runaways = [case for case in cases if _has_run_away(endings[case])]
        batch = self._batch(self._visible[0], code)._replace(observes=True)
        seen = endings_of(code.runner, batch, [case for case in cases if case not in runaways])
        counted = [case for case in runaways if _can_count_steps(endings[case])]
        seen |= endings_of(
            code.runner, batch._replace(steps=_STEPS_OF_A_RUNAWAY), counted[:_RUNAWAYS_OBSERVED]
        )

        tasks = {function: OrdinaryTests(self._visible[0], self._worded) for function in failing}
        failures = {}
        for case in cases:
            ending, again = endings[case], seen.get(case)
            if again and _ends_alike(again, ending):
                ending = again._replace(fault=ending.fault)
            if case in runaways:
                code.functions[functions[case[0]]].runaway = ending.fault
            failures[case] = tasks[functions[case[0]]].note(case, ending)
        return failures

    def _worded(self, case: Case, ending: Ending) -> Failure:
        failure = failure_of(ending, self._visible[1])
        calls = failure.calls or tuple(map(made_call, ending.calls))
        failure = failure.replaced(calls=calls)
        if ending.call_count > len(ending.calls) or case[0] in self._with_a_scene:
            # The calls alone would not go as they did in the test.
            failure = failure.replaced(evidence=replace(failure.evidence, reproduce=""))
        return failure

    @cached_property
    def _with_a_scene(self) -> set[str]:
        """The tests that may do more than call the student's code and look at what it gives."""
        found = set()
        for test in self._tests:
            statements = self.sources.statements
            own = [ast.unparse(each) for each in statements.definitions_of(test)]
            text = " ".join([*own, *statements.names_reached_by(test)]).replace("self.", "")
            if _SETS_A_SCENE.search(re.sub(r"'[^']*'", "", text)):
                found.add(test)
        return found

    def _hold_to_decoys(self, verdicts: dict[str, Verdict], code: StudentCode) -> bool:
        """Takes back what a test earned if its decoy passes too. Says whether that is tampering."""
        checks = self._beside(self.assignment.checks)
        cases = []
        for check in checks:
            earning = [
                case for case in verdicts[check.id].earning if self._planned(case).is_guarded
            ]
            cases += earning[:_DECOYS_OF_A_TEST]
        if not cases or only_computes(code.program):
            return False
        endings = endings_of(code.runner, self._batch(self._decoys, code), cases)
        code.runner.forget_tests()
        passed = {}
        for (test, _), ending in endings.items():
            # An instructor's own decorator may pass a test unrun, as for optional work.
            may_be_waived = not ending.has_slipped and self.sources.statements.is_wrapped(test)
            if ending.status == "passed" and not may_be_waived:
                passed[test] = ending
        has_tampered = not all(ending.is_explained for ending in passed.values())
        for check in checks:
            if has_tampered:
                verdicts[check.id] = Verdict("failed", reason=_TAMPERED)
            elif check.test in passed:
                verdicts[check.id] = Verdict("failed", Failure(_EQUALS_ANYTHING))
        return has_tampered

    # Outside the student's worker

    def _new_judges(self, case: Case) -> list[tuple[str, Judge]]:
        """What the case asked when it ran on the solution, each with the function's name."""
        questions = enumerate(self._planned(case).questions)
        return [self._judge(f"{case} {number}", text) for number, text in questions]

    def _judge(self, label: str, pickled: str) -> tuple[str, Judge]:
        try:
            kind, function, *parts = pickle.loads(bytes.fromhex(pickled))
        except (ImportError, AttributeError) as error:
            raise GraderError(f"Only plain data can be drawn for like_solution: {error}") from None
        if kind == "like_solution":
            calls, aspects = parts
            question = Question(label, function, sorted(calls, key=size_of), aspects)
            return function, DrawnCalls(self._answers(question), aspects).check
        (module, name, arguments, keywords, number), method, later, named = parts
        try:
            if number not in self._ready_made:
                kind_of_check = getattr(importlib.import_module(module), name)
                self._ready_made[number] = kind_of_check(*arguments, **keywords)
            judge = getattr(self._ready_made[number], method)
        except (ImportError, AttributeError, TypeError) as error:
            raise GraderError(f"{type(error).__name__}: {error}") from None
        return function, lambda students: judge(students, *later, **named)

    def _judged_outside(self, check: Check, case: Case, code: StudentCode) -> Failure | None:
        if self._planned(case).is_cut_short:
            raise GraderError(self._planned(case).crash)
        for function, judge in self._judges_of(case):
            code.begin_check(check, self._planned(case).seconds)
            try:
                judge(code.function(function))
            except Failure as failure:
                return None if self._tests[check.test].may_fail else failure.replaced()
        return None

    # Verdicts

    def _verdicts(
        self, checks: Sequence[Check], run: _Run, code: StudentCode
    ) -> dict[str, Verdict]:
        verdicts = {}
        for function in code.functions:
            code.reload()  # so that each is judged alone
            for check in checks:
                if check.function == function:
                    verdicts[check.id] = self._verdict(check, run, code)
        return verdicts

    def _verdict(self, check: Check, run: _Run, code: StudentCode) -> Verdict:
        cases_run = [case for case in run.endings if case[0] == check.test]
        cases = cases_run or self._planned_cases(check)
        verdicts = []
        try:
            for case in cases:
                verdicts.append(self._case_verdict(check, case, run, code))
                if is_runaway(verdicts[-1].failure) and not check.partial:
                    break  # each further case might cost as much
        except GraderError as error:
            # Students read this message too, and the cause would quote a hidden check.
            cause = "Staff can see why with --reveal." if check.hidden else str(error)
            return Verdict(
                "skipped",
                reason="This check could not be run.",
                error=f"The check {check.id} failed to run. {cause}",
            )
        earning = [case for case, each in zip(cases, verdicts, strict=False) if each.earning]
        missed = [verdict for verdict in verdicts if verdict.status != "passed"]
        verdict = (missed or verdicts)[0]._replace(earning=tuple(earning), cases=len(cases))
        if missed:
            answers = digest([_answer_behind(each.failure) for each in verdicts])
            verdict = verdict._replace(
                answers=answers, tripped=max(each.tripped for each in missed)
            )
        return self._held_to_rules(verdict, check, code)

    def _case_verdict(self, check: Check, case: Case, run: _Run, code: StudentCode) -> Verdict:
        ending = run.endings.get(case)
        if ending is None or ending.earns:
            failure = self._judged_outside(check, case, code)
            if failure:
                return Verdict("failed", failure)
            return self._earned(check, case, ending)
        if ending.status == "skipped":
            return Verdict("skipped", reason=ending.message or "The check was skipped.")
        has_tripped = bool(ending.error) and not ending.is_assertion
        planned = self._planned(case)
        is_as_on_the_solution = planned.crash.startswith(f"{ending.place}: {ending.error}:")
        if has_tripped and (ending.is_slip or is_as_on_the_solution):
            raise GraderError(crash_in(ending))
        if planned.unknown_name and ending.fault and ending.fault.text == planned.unknown_name:
            raise GraderError(planned.crash)
        words = self._tests[check.test].words_on_failure
        failure = Failure(words) if words else run.failures.get(case) or failure_of(ending, [])
        # Only without a solution is there any doubt whose fault that is.
        is_solved = self.assignment.has_solution or self.assignment.is_recorded
        tripped = f"{ending.error} at {ending.place}" if has_tripped and not is_solved else ""
        return Verdict("failed", failure, tripped=tripped, share=self._share(check, ending))

    def _earned(self, check: Check, case: Case, ending: Ending | None) -> Verdict:
        """The verdict of a case that pytest passes. It may have given itself a score."""
        passed = Verdict("passed", earning=(case,))
        if ending is None:
            return passed
        if "leaderboard_column" in self._tests[check.test].for_gradescope:
            return passed._replace(leaderboard_value=ending.score)
        share = self._share(check, ending)
        if share is None or share == 1:
            return passed
        reason = "The check gave part of its points."
        return passed._replace(status="failed", reason=reason, share=share)

    def _share(self, check: Check, ending: Ending) -> float | None:
        """What share of its weight a test gave itself with gradescope-utils' `partial_credit`."""
        weight = self._tests[check.test].weight
        if ending.score is None or not weight:
            return None
        return min(1, ending.score / weight) if ending.score > 0 else 0

    def _held_to_rules(self, verdict: Verdict, check: Check, code: StudentCode) -> Verdict:
        if not check.forbid and not check.require:
            return verdict
        # Work that earns nothing yet may be unfinished, so what it lacks is not pointed out.
        earns = verdict.earning and (verdict.status == "passed" or check.partial or verdict.share)
        uses = self._uses_seen(check, verdict, code) if earns else None
        broken = rules.broken_rule(check, code, self.assignment, uses)
        return verdict._replace(status="failed", broken_rule=broken) if broken else verdict

    def _uses_seen(self, check: Check, verdict: Verdict, code: StudentCode) -> list[Event]:
        """Runs the cases that passed once more, to see what the code really calls."""
        outcomes = []
        if self._beside([check]):
            tests = self._everything if check.hidden else self._visible[0]
            batch = self._batch(tests, code)._replace(observes=True, watch="uses")
            for ending in endings_of(code.runner, batch, list(verdict.earning)).values():
                outcomes += [call.outcome for call in ending.calls]
        for case in verdict.earning:
            for function, judge in self._judges_of(case):
                task = getattr(judge, "__self__", None)
                if isinstance(task, DrawnCalls):
                    watched = Batch(watch="uses")
                    outcomes += task.outcomes(code.function(function), task.cases(0), watched)
        return [event for outcome in outcomes for event in outcome.events]


def _has_run_away(ending: Ending) -> bool:
    return ending.fault is not None and ending.fault.kind in (*RUNAWAY, "died", "garbled")


def _can_count_steps(ending: Ending) -> bool:
    return ending.fault is not None and ending.fault.kind in ("cpu", "memory")


def _ends_alike(again: Ending, graded: Ending) -> bool:
    if _has_run_away(graded):
        return _has_run_away(again)
    if again.fault and graded.fault:  # tracing takes room on the stack, so a line may differ
        return (again.fault.kind, again.fault.type) == (graded.fault.kind, graded.fault.type)
    parts = ("status", "fault", "error", "place")
    return all(getattr(again, part) == getattr(graded, part) for part in parts)


def _answer_behind(failure: Failure | None) -> object:
    """What the code answered in one case, as far as the check looked at it."""
    if failure is None:
        return None
    if failure.answers:
        return failure.answers
    if failure.fault:
        return [failure.fault.kind, failure.fault.type]
    if failure.mismatch:
        return [failure.mismatch.actual]
    grids = [grid.rows for grid in failure.evidence.grids]
    returned = [made.outcome.returned for made in failure.calls]
    return [failure.message, grids, failure.evidence.actual_text, returned]
