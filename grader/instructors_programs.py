"""What the kit learns by running the instructor's own programs: the solution and `mistakes/`.

They run in workers of their own, so no student's worker ever holds an answer.
"""

import ast
import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.checks.calls import Call
from grader.checks.drawn import CALL_OPTIONS, Answer, Question
from grader.checks.names import all_names
from grader.checks.plain_checks import CheckCase
from grader.checks.scoring import shown_name
from grader.checks.student import StudentCode
from grader.checks.tolerance import map_leaves
from grader.checks.wrong_answers import wrong_answers
from grader.errors import GraderError
from grader.feedback.taught import Taught
from grader.intake.files import Upload
from grader.intake.submission import read_submission
from grader.sandbox.launcher import Launcher
from grader.sandbox.program import compile_program
from grader.sandbox.replies import Opaque, Outcome
from grader.sandbox.runner import Runner
from grader.spec.assignment import Assignment
from grader.spec.taught_mistakes import WrongProgram, wrong_programs

if TYPE_CHECKING:
    from grader.checks.suite import Suite

TaughtMistakes = dict[str, Taught]  # by the digest of one function's wrong answers


class LiveKey:
    """Runs the instructor's programs when they are first needed, and keeps what they gave."""

    def __init__(self, assignment: Assignment, seed: int) -> None:
        self.drawn: dict[str, Sequence[Answer]] = {}  # by the label of the question
        self._assignment = assignment
        self._seed = seed
        self._wrong_programs = wrong_programs(assignment)
        self._taught: TaughtMistakes | None = None
        self._trips: dict[CheckCase, bool] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._launchers = contextlib.ExitStack()

    def answers(self, question: Question) -> Sequence[Answer]:
        """The drawn calls, smallest first, each with the solution's answer."""
        if question.label not in self.drawn:
            if not self._assignment.has_solution:
                solution = self._assignment.solution / self._assignment.file
                raise GraderError(f"like_solution needs {solution}, which does not exist.")
            calls = question.draw()
            with self._running(self._assignment.solution, self._answering) as code:
                self.drawn[question.label] = [_answer(code, question, args) for args in calls]
        return self.drawn[question.label]

    def outcomes(self, calls: Sequence[Call]) -> list[Outcome]:
        """What the solution makes of each call. Without a solution, the list is empty."""
        if not self._assignment.has_solution:
            return []
        unknown = [call for call in calls if repr(call) not in self._outcomes]
        if unknown:
            with self._running(self._assignment.solution, self._answering) as code:
                for call in unknown:
                    function = code.functions[call.name]
                    batch = function.batch([(call.args, 1)], typed=call.typed, steps=100_000)
                    self._outcomes[repr(call)] = batch[0]
        return [self._outcomes[repr(call)] for call in calls]

    def trips(self, case: CheckCase, suite: "Suite") -> bool:
        """Whether this case crashes on the solution's answer too."""
        if case not in self._trips and self._assignment.has_solution:
            with self._running(self._assignment.solution, self._checking) as code:
                code.begin_case()
                self._trips[case] = bool(suite.first_impression(case, code).tripped)
        return self._trips.get(case, False)

    def taught(self, suite: "Suite") -> TaughtMistakes:
        """The mistakes of `mistakes/`. Of two with the same answers, the first by name holds."""
        if self._taught is None:
            taught: TaughtMistakes = {}
            for program in self._wrong_programs:
                for digest in self._answers_taught_by(program, suite):
                    taught.setdefault(digest, Taught(program.id, program.title, program.hint))
            self._taught = taught
        return self._taught

    def _answers_taught_by(self, program: WrongProgram, suite: "Suite") -> list[str]:
        """The digests of the functions that its hint is about."""
        visible = self._assignment.visible_checks
        with self._running(program.path, self._checking) as code:
            verdicts = suite.run(visible, code)
            digests = wrong_answers(visible, verdicts, code)
        about = [name for name in digests if program.may_teach(shown_name(name, self._assignment))]
        failed = [check for check in visible if verdicts[check.id].failure]
        broken = {check.function for check in failed if not check.bonus}
        # Beside a real fault, a skipped bonus is not what the program is an example of.
        about = [name for name in about if name in broken] or about
        return [digests[name] for name in about]

    def close(self) -> None:
        """Ends the processes that it started."""
        self._launchers.close()

    # A launcher runs one worker at a time, and a check of a wrong program may ask for answers.
    @cached_property
    def _answering(self) -> Launcher:
        return self._launchers.enter_context(Launcher(self._assignment))

    @cached_property
    def _checking(self) -> Launcher:
        return self._launchers.enter_context(Launcher(self._assignment))

    @contextlib.contextmanager
    def _running(self, path: Path, launcher: Launcher) -> Iterator[StudentCode]:
        assignment = self._assignment
        name = assignment.file if path.is_file() else path.name
        work = read_submission([Upload(name, path)], assignment)
        if not work.sources:
            raise GraderError(f"{path} cannot be run: {work.problem}")
        program = compile_program(assignment.module, work.sources, work.data_files)
        if program.main_module.error:
            raise GraderError(f"{path} does not compile: {program.main_module.error}")
        runner = Runner(launcher, program, self._seed)
        try:
            yield StudentCode(runner, program, all_names(assignment, program, runner), self._seed)
        finally:
            runner.close()


def _answer(solution: StudentCode, question: Question, args: tuple[Any, ...]) -> Answer:
    (outcome,) = solution.functions[question.function].batch([(args, 1)], **CALL_OPTIONS)
    call = f"like_solution: the solution's {Call(question.function, args).text}"
    if outcome.fault and _raised_on_purpose(outcome, solution):
        return Answer(args, raises=outcome.fault.type)
    if outcome.fault:
        raise GraderError(f"{call} {outcome.fault.summary}. Draw only calls that are valid.")
    answer = Answer(args)
    if "returned" in question.aspects:
        answer = answer._replace(returned=outcome.returned)
    if "printed" in question.aspects:
        answer = answer._replace(printed=outcome.printed)
    if "args" in question.aspects:
        answer = answer._replace(args_afterwards=tuple(outcome.args))

    def demand_plain(leaf: Any) -> None:
        if isinstance(leaf, Opaque):
            raise GraderError(f"{call} gives {leaf!r}, but only plain data can be compared.")

    map_leaves(tuple(answer), demand_plain)
    return answer


def _raised_on_purpose(outcome: Outcome, solution: StudentCode) -> bool:
    """Whether the call ended at a `raise` statement."""
    fault = outcome.fault
    if not fault or fault.kind != "exception" or not fault.line:
        return False
    module = solution.program.by_file.get(fault.file or "")
    if module is None:
        return False
    for statement in module.statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Raise) and node.lineno == fault.line:
                return True
    return False
