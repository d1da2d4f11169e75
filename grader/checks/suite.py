"""Runs an assignment's checks on one submission's code, and gives each its verdict."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol
from weakref import WeakKeyDictionary

from grader.checks import drawn
from grader.checks.backstop import BackstopReached
from grader.checks.calls import Call
from grader.checks.checks_file import names_used_by
from grader.checks.digests import digest
from grader.checks.failure import Failure
from grader.checks.plain_checks import CheckCase, PlainChecks
from grader.checks.plugin import Raised, Tests
from grader.checks.scoring import Verdict, shown_name
from grader.checks.student import StudentCode
from grader.checks.verdicts import failed_to_run, verdict_on
from grader.errors import GraderError
from grader.sandbox.replies import Outcome
from grader.sandbox.runner import Runner
from grader.spec.assignment import Assignment, Check

if TYPE_CHECKING:
    from grader.feedback.taught import Taught


class Key(drawn.AnswerKey, Protocol):
    """What running the checks needs to know of the instructor's programs."""

    def trips(self, case: CheckCase, suite: "Suite") -> bool:
        """Whether this case crashes on the solution's answer too."""

    def outcomes(self, calls: Sequence[Call]) -> list[Outcome]:
        """What the solution makes of each call, if there is one."""

    def taught(self, suite: "Suite") -> dict[str, "Taught"]:
        """The mistakes of `mistakes/`, by the digest of their wrong answers."""


class Suite:
    """An assignment's checks, ready to run on any number of submissions."""

    def __init__(self, assignment: Assignment, tests: Tests, key: Key) -> None:
        self.labels = tests.labels
        self.assignment = assignment
        self._tests = tests
        self.key = key
        # For each submission, the cases that never ended. Diagnosis would wait for them again.
        self._endless: WeakKeyDictionary[Runner, dict[CheckCase, Verdict]] = WeakKeyDictionary()

    def run(self, checks: Sequence[Check], code: StudentCode) -> dict[str, Verdict]:
        """Each check's verdict, by its id. One function's checks run together, in one module."""
        verdicts = {}
        for wanted in code.functions:
            task = PlainChecks(self._run_case)
            code.reload()
            for check in checks:
                if check.function == wanted:
                    verdict = self._run_check(check, code, task)
                    verdicts[check.id] = self._held_to_rules(verdict, check, code)
        return verdicts

    def recheck(self, code: StudentCode, wanted: str) -> dict[str, Failure]:
        """The first failure of each visible check of one function, by the id of the check."""
        failures = {}
        task = PlainChecks(self._run_case)
        code.reload()
        for check in self.assignment.visible_checks:
            if check.function != wanted:
                continue
            for item in self._tests.items[check.id]:
                failure = task.grade(CheckCase(check, item), code).failure
                if failure:
                    failures[check.id] = failure
                    break
        return failures

    def first_impression(self, case: CheckCase, code: StudentCode) -> Verdict:
        """Runs one case, without asking whether a crash in it is the check's own."""
        return self._run_case(case, code, asks_solution=False)

    def _run_check(self, check: Check, code: StudentCode, task: PlainChecks) -> Verdict:
        """Runs every case, since partial credit and the digest of the answers need them all."""
        items = self._tests.items[check.id]
        verdicts = []
        for item in items:
            verdicts.append(task.grade(CheckCase(check, item), code))
            has_run_away = code.endless or code.functions[check.function].runaway
            if has_run_away and verdicts[-1].failure and not check.partial:
                break  # each further case might cost as much
        missed = [verdict for verdict in verdicts if verdict.status != "passed"]
        if not missed:
            return verdicts[0]
        return missed[0]._replace(
            cases_passed=len(verdicts) - len(missed),
            cases=len(items),
            answers=digest([_answer_behind(verdict.failure) for verdict in verdicts]),
            tripped=max(verdict.tripped for verdict in missed),
        )

    def _run_case(self, case: CheckCase, code: StudentCode, asks_solution: bool = True) -> Verdict:
        endless = self._endless.setdefault(code.runner, {})
        if case in endless:
            return endless[case]
        raised = self._run_test(case, code)
        if code.endless:
            endless[case] = Verdict("failed", code.endless.replaced())  # without its traceback
            return endless[case]
        if raised:
            return self._verdict_on(raised, case, code, asks_solution)
        # `pytest.raises(Exception)` would take a hang or a missing function for the answer.
        overlooked = code.overlooked(names_used_by(case.item.function))
        if overlooked:
            return Verdict("failed", overlooked)
        return Verdict("passed")

    def _run_test(self, case: CheckCase, code: StudentCode) -> Raised | None:
        check, item = case
        code.has_secret_inputs = check.hidden or check.was_hidden
        case_id = item.name.removeprefix(check.test_name)
        random.seed(f"{code.seed} {check.id}{case_id}")  # a case draws the same for everyone
        token = drawn.running_check.set(drawn.RunningCheck(item.name, self.key))
        try:
            return self._tests.run(item, code)
        finally:
            drawn.running_check.reset(token)

    def _verdict_on(
        self, raised: Raised, case: CheckCase, code: StudentCode, asks_solution: bool
    ) -> Verdict:
        check = case.check
        try:
            verdict = verdict_on(raised, code.calls, self.assignment.checks_file)
            if verdict.tripped and asks_solution and self.key.trips(case, self):
                raise failed_to_run(raised.error)
        except GraderError:
            if check.hidden and not isinstance(raised.error, OSError | BackstopReached):
                # Students read this message too, and the cause would quote the check.
                raise GraderError(
                    f"The hidden check {check.id} failed to run. Staff can see why with --reveal."
                ) from None
            raise
        return verdict

    def _held_to_rules(self, verdict: Verdict, check: Check, code: StudentCode) -> Verdict:
        if not check.forbid and not check.require:
            return verdict
        from grader.checks import rules  # few checks have any
        from grader.checks.reach import Reach

        name = code.functions[check.function].name
        subject = shown_name(name, self.assignment)
        reach = Reach(code.program, name)
        broken = rules.forbidden_use(reach, subject, check.forbid, self.assignment.functions)
        # Work that earns nothing yet may be unfinished, so what it lacks is not pointed out.
        would_earn = verdict.status == "passed" or (check.partial and verdict.cases_passed)
        if would_earn and not broken:
            required = [code.names.get(word, word) for word in check.require]
            broken = rules.missing_use(reach, subject, required)
        if not broken:
            return verdict
        return verdict._replace(status="failed", broken_rule=broken)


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
