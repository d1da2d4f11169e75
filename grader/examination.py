"""Examines a program that compiles: loads it, runs the checks and explains the failures."""

import ast
from dataclasses import replace

from grader.checks.scoring import Verdict, check_results, shown_name
from grader.checks.student import StudentCode
from grader.feedback.finding import UNEXPLAINED
from grader.feedback.parsed import body_of
from grader.instructors_programs import Key, wrong_answers
from grader.names import named_code
from grader.result import Deduction, Flag, Mistake, Result
from grader.sandbox.program import Program
from grader.sandbox.runner import Loaded, Runner
from grader.spec.assignment import WHOLE_PROGRAM, Assignment
from grader.spec.taught_mistakes import is_for_a_group

_MOST_LINES_NOTED = 3
_ABOUT_DEMOS = (
    "Code outside your functions runs whenever the file is imported. That costs nothing here, but"
    ' code that tries things out belongs under `if __name__ == "__main__":`.'
)
_ABOUT_TAMPERING = (
    "The code also passes decoys, which are copies of the tests that no honest code can pass. It"
    " seems to patch the tests, or to read their answers. Read it, and give a `score`."
)
_UNTRIED = Verdict("skipped", reason="Not attempted. It is extra credit, so nothing is lost.")


def examine(key: Key, program: Program, runner: Runner, blank: Result) -> Result:
    """The blank result, filled in with all that running the program shows."""
    assignment, suite = key.assignment, key.suite
    loaded = suite.load(runner)
    code = named_code(assignment, program, runner, loaded, blank.seed)

    verdicts, has_tampered = suite.grade(code)
    for check in assignment.checks:
        if verdicts[check.id].failure and _is_untried_extra(assignment, check.function, code):
            verdicts[check.id] = _UNTRIED
    notes = _notes_on_printing(code)
    if not assignment.runs_as_program:  # a script's top level is no demo
        notes = _notes_on_loading(loaded) + notes
    mistakes, flags = _explain(key, verdicts, code)
    code.release()
    runner.last_caller = None  # the two refer to each other
    if has_tampered:
        flags += (Flag("tampering", _ABOUT_TAMPERING),)
    if suite.plan.runs_beside and (borrowed := suite.sources.borrowed_by(program)):
        message = f"The code imports the tests' own {', '.join(borrowed)}. Is the work theirs?"
        flags += (Flag("imports-the-tests", message),)
    return replace(
        blank,
        message="\n".join(verdict.error for verdict in verdicts.values() if verdict.error),
        checks=check_results(assignment, suite.plan, verdicts),
        deductions=_wrong_names(assignment, code),
        mistakes=mistakes,
        notes=tuple(notes),
        flags=_flags_on_trips(verdicts) + flags,
    )


def _explain(
    key: Key, verdicts: dict[str, Verdict], code: StudentCode
) -> tuple[tuple[Mistake, ...], tuple[Flag, ...]]:
    assignment = key.assignment
    verdicts_seen = [verdicts[check.id] for check in assignment.visible_checks]
    if not any(verdict.failure or verdict.broken_rule for verdict in verdicts_seen):
        return (), ()
    from grader.feedback.budget import Standard  # correct work need not wait for these
    from grader.feedback.diagnose import diagnose

    failed = []
    for check in assignment.visible_checks:
        for failure in (verdicts[check.id].failure, verdicts[check.id].broken_rule):
            if failure:
                failed.append((check, failure))
    digests = wrong_answers(assignment.visible_checks, verdicts, code)
    if key.wrong_programs:
        code.runner.close()  # the launcher may be needed to run those
    known = key.taught
    loaded = code.runner.load() if set(code.names) != {WHOLE_PROGRAM} else Loaded({}, (), False)
    taught = {function: known[digest] for function, digest in digests.items() if digest in known}
    # A group's hint is for faults with no name, so it never replaces one of the kit's.
    overruling = {name: each for name, each in taught.items() if not is_for_a_group(each.id)}
    standard = Standard(key.suite.recheck, key.outcomes, key.solution)
    found, flags = diagnose(assignment, code, loaded, failed, overruling, standard)
    mistakes = []
    for mistake in found:
        if mistake.id in UNEXPLAINED and mistake.function in taught:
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


def _wrong_names(assignment: Assignment, code: StudentCode) -> tuple[Deduction, ...]:
    wrong = []
    for wanted, name in code.names.items():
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


def _notes_on_loading(loaded: Loaded) -> list[str]:
    """Tells of demo code at the top level that failed or printed."""
    notes = []
    for file, line, fault in loaded.failed_statements[:_MOST_LINES_NOTED]:
        notes.append(
            f"Line {line} of {file}, outside any function, {fault.summary}. The grader went on."
        )
    if notes or loaded.printed:
        notes.append(_ABOUT_DEMOS)
    return notes


def _notes_on_printing(code: StudentCode) -> list[str]:
    """Tells of debugging prints in functions that are not meant to print."""
    noisy = [function.name for function in code.functions.values() if function.prints_needlessly]
    return [f"{name} prints, though it does not need to. That costs nothing." for name in noisy]
