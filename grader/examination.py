"""Examines a program that compiles: loads it, runs the checks and explains the failures."""

import ast
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.checks.names import all_names
from grader.checks.notes import notes_on_loading, notes_on_printing
from grader.checks.scoring import Verdict, check_results, shown_name
from grader.checks.student import StudentCode
from grader.checks.wrong_answers import wrong_answers
from grader.feedback.finding import UNRECOGNIZED
from grader.feedback.source import body_of
from grader.result import Deduction, Flag, Mistake, Result
from grader.sandbox.program import Program
from grader.sandbox.runner import Loaded, Runner
from grader.spec.assignment import Assignment
from grader.spec.taught_mistakes import is_for_a_group

if TYPE_CHECKING:
    from grader.checks.suite import Suite

_UNTRIED = Verdict("skipped", reason="Not attempted. It is extra credit, so nothing is lost.")


def examine(suite: "Suite", program: Program, runner: Runner, blank: Result) -> Result:
    """The blank result, filled in with all that running the program shows."""
    assignment = suite.assignment
    loaded = Loaded({}, (), False)
    if assignment.functions:
        loaded = runner.load()
    names = all_names(assignment, program, runner)
    code = StudentCode(runner, program, names, blank.seed)

    verdicts = suite.run(assignment.visible_checks, code) | _run_hidden(suite, code)
    for check in assignment.checks:
        if verdicts[check.id].failure and _is_untried_extra(assignment, check.function, code):
            verdicts[check.id] = _UNTRIED
    notes = notes_on_printing(code)
    if not assignment.runs_as_program:  # a script's top level is no demo
        notes = notes_on_loading(loaded) + notes
    mistakes, flags = _explain(suite, verdicts, code, loaded)
    code.release()
    runner.last_caller = None  # the two refer to each other
    return replace(
        blank,
        checks=check_results(assignment, suite.labels, verdicts),
        deductions=_wrong_names(assignment, names),
        mistakes=mistakes,
        notes=tuple(notes),
        flags=_flags_on_trips(verdicts) + flags,
    )


def _run_hidden(suite: "Suite", code: StudentCode) -> dict[str, Verdict]:
    """Runs them in a worker of their own, so that no kept state carries their inputs out."""
    hidden = [check for check in suite.assignment.checks if check.hidden]
    if not hidden:
        return {}
    code.runner.close()
    apart = StudentCode(code.runner, code.program, code.names, code.seed)
    verdicts = suite.run(hidden, apart)
    apart.release()
    code.runner.close()
    return verdicts


def _explain(
    suite: "Suite", verdicts: dict[str, Verdict], code: StudentCode, loaded: Loaded
) -> tuple[tuple[Mistake, ...], tuple[Flag, ...]]:
    assignment = suite.assignment
    verdicts_seen = [verdicts[check.id] for check in assignment.visible_checks]
    if all(verdict.status != "failed" for verdict in verdicts_seen):
        return (), ()
    from grader.feedback.diagnose import Failed, diagnose  # correct work need not wait for this

    failed = []
    for check in assignment.visible_checks:
        for failure in (verdicts[check.id].failure, verdicts[check.id].broken_rule):
            if failure:
                failed.append(Failed(check, failure))
    digests = wrong_answers(assignment.visible_checks, verdicts, code)
    known = suite.key.taught(suite)
    taught = {function: known[digest] for function, digest in digests.items() if digest in known}
    # A group's hint is for faults with no name, so it never replaces one of the kit's.
    overruling = {name: each for name, each in taught.items() if not is_for_a_group(each.id)}
    found, flags = diagnose(
        assignment, code, loaded, failed, suite.recheck, overruling, suite.key.outcomes
    )
    mistakes = []
    for mistake in found:
        if mistake.id == UNRECOGNIZED and mistake.function in taught:
            id, title, hint = taught[mistake.function]
            mistake = replace(mistake, id=id, title=title, explanation="", hint=hint)
        function = mistake.function and shown_name(mistake.function, assignment)
        answers = digests.get(mistake.function or "", "")
        mistakes.append(replace(mistake, function=function, answers=answers))
    return tuple(mistakes), flags


def _is_untried_extra(assignment: Assignment, function: str, code: StudentCode) -> bool:
    """Whether a function that earns only a bonus is no more than the one line it came with."""
    if not all(check.bonus for check in assignment.checks if check.function == function):
        return False
    body = body_of(code.program, code.names[function])
    if body is None or len(body) > 1:
        return False
    return all(isinstance(statement, ast.Assign) for statement in body)


def _wrong_names(assignment: Assignment, names: dict[str, str]) -> tuple[Deduction, ...]:
    wrong = []
    for wanted, name in names.items():
        if name != wanted:
            wrong.append(f"{name} should be called {wanted}")
    if not wrong:
        return ()
    message = f"Other programs find your functions by their exact names: {'; '.join(wrong)}."
    return (Deduction("wrong-name", assignment.deductions["wrong-name"], message),)


def _flags_on_trips(verdicts: dict[str, Verdict]) -> tuple[Flag, ...]:
    flags = []
    for id, verdict in verdicts.items():
        if verdict.tripped:
            message = f"The check {id} crashed on this answer, so it failed: {verdict.tripped}."
            flags.append(Flag("check-tripped", message))
    return tuple(flags)
