"""Gives every submission a result, whether it is missing, does not compile or can be examined."""

import ast
import contextlib
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from grader import DEFAULT_SEED
from grader.checks.plan import with_checks_of
from grader.checks.scoring import Verdict, check_results, shown_name, totalled
from grader.checks.student import StudentCode
from grader.decoding import decode
from grader.errors import GraderError
from grader.feedback.finding import UNEXPLAINED
from grader.feedback.parsed import body_of
from grader.instructors_programs import Key, wrong_answers
from grader.intake.submission import Submission, provided_by, submission_at
from grader.names import named_code
from grader.result import CheckResult, Deduction, Flag, Listing, Mistake, Result
from grader.sandbox.program import Program
from grader.sandbox.runner import Loaded, Runner
from grader.spec.assignment import WHOLE_PROGRAM, Assignment
from grader.spec.assignment_file import read_assignment
from grader.spec.taught_mistakes import is_for_a_group

_FRAMES_SHOWN = 3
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


def load_assignment(name: str | None = None) -> Assignment:
    """Reads a bundled assignment by its name, or a spec folder by its path.

    Only a run of the tests shows which there are and which are skipped, so one may be made.
    """
    assignment = read_assignment(name)
    if not assignment.tests and "skip" not in decode(assignment.checks_file.read_bytes()):
        return assignment
    with Key(assignment, DEFAULT_SEED) as key:
        return with_checks_of(key.plan, assignment)


@contextlib.contextmanager
def open_grader(
    assignment: Assignment, seed: int, private: Sequence[Path] = ()
) -> Iterator["Grader"]:
    """A grader for any number of submissions. Student code cannot read the `private` paths."""
    with Key(assignment, seed, private) as key:
        yield Grader(key)


def record_answers(assignment: Assignment, seed: int) -> bytes:
    """The answers that a bundle carries in place of the solution and the wrong programs."""
    with open_grader(assignment, seed) as grader:
        solution = submission_at(assignment.solution, assignment)
        result = grader.grade(solution, "solution")  # this asks for every answer
        if result.status == "error":
            raise GraderError(result.message)
        return grader.key.recording()


def error_result(assignment: Assignment, seed: int, student: str, message: str) -> Result:
    """The result for the grader's own fault. It has no score, never a 0."""
    blank = _blank(assignment, seed, student)
    flags = (Flag("grader-error", message),)
    return replace(blank, status="error", score=None, message=message, flags=flags)


class Grader:
    """Grades submissions of one assignment, one after another."""

    def __init__(self, key: Key) -> None:
        self.key = key
        self.assignment = key.assignment
        self._suite = key.suite  # a broken spec is refused here, and is no student's result

    def gaps(self) -> list[str]:
        """What this machine cannot keep student code from doing."""
        return self.key.launcher.gaps()

    def grade(self, submission: Submission, student: str) -> Result:
        """Never raises: our own fault is a result with the status `error`."""
        try:
            result = self._grade(submission, _blank(self.assignment, self.key.seed, student))
        except Exception as error:
            result = error_result(self.assignment, self.key.seed, student, _described(error))
        notes = submission.notes + result.notes
        flags = submission.flags + result.flags
        return replace(result, name=submission.name, notes=notes, flags=flags)

    def _grade(self, submission: Submission, blank: Result) -> Result:
        if submission.unreadable:
            raise GraderError(submission.problem)
        if not submission.sources:
            return self._missing(submission.problem, blank)
        program = self.key.compiled(submission)
        if program.main_module.error:
            result = self._not_compiling(program, blank)
        else:
            with contextlib.closing(Runner(self.key.launcher, program, self.key.seed)) as runner:
                result = _examine(self.key, program, runner, blank)
        result = replace(
            result,
            deductions=result.deductions + submission.deductions,
            listings=self._listings(program),
            data_files=self._own_data(submission),
        )
        if result.message:  # a check could not be run; the others keep their points
            flags = (Flag("grader-error", result.message), *result.flags)
            return replace(result, status="error", score=None, flags=flags)
        return totalled(result)

    def _missing(self, problem: str, blank: Result) -> Result:
        checks = self._not_run("Nothing to check.")
        flags = (Flag("missing", problem),)
        return replace(blank, status="missing", message=problem, checks=checks, flags=flags)

    def _not_compiling(self, program: Program, blank: Result) -> Result:
        from grader.feedback.syntax_errors import syntax_mistake  # seldom needed

        every_check = tuple(check.id for check in self.assignment.checks)
        mistake = syntax_mistake(program.main_module, every_check)
        flag = Flag("does-not-compile", f"{mistake.file}, line {mistake.line}: {mistake.message}")
        checks = self._not_run("Not run, because the file does not compile.")
        return replace(blank, checks=checks, mistakes=(mistake,), flags=(flag,))

    def _listings(self, program: Program) -> tuple[Listing, ...]:
        """The graded file, then the student's own helpers."""
        main = program.main_module
        texts = {main.file: main.text}
        provided = provided_by(self.assignment).programs
        for module in program.modules.values():
            if module.file.lower() not in provided:
                texts.setdefault(module.file, module.text)
        return tuple(Listing(file, text) for file, text in texts.items())

    def _own_data(self, submission: Submission) -> tuple[Listing, ...]:
        files = []
        for name, content in submission.data_files.items():
            if name not in self.assignment.data:
                files.append(Listing(name, content.decode("latin-1")))  # which keeps every byte
        return tuple(files)

    def _not_run(self, reason: str) -> tuple[CheckResult, ...]:
        skipped = Verdict("skipped", reason=reason)
        verdicts = {check.id: skipped for check in self.assignment.checks}
        return check_results(self.assignment, self._suite.plan, verdicts)


def _blank(assignment: Assignment, seed: int, student: str) -> Result:
    return Result(
        assignment=assignment.name,
        title=assignment.title,
        student=student,
        status="graded",
        score=0.0,
        max_score=assignment.max_score,
        staff_points=assignment.staff_points,
        hidden_points=assignment.hidden_points,
        revealed=assignment.is_revealed,
        seed=seed,
    )


def _described(error: Exception) -> str:
    if isinstance(error, GraderError):
        return str(error)
    if isinstance(error, OSError):
        return f"This computer could not run the checks: {error.strerror or error}."
    return traceback.format_exc(limit=-_FRAMES_SHOWN)


def _examine(key: Key, program: Program, runner: Runner, blank: Result) -> Result:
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
