"""What the kit learns by running the instructor's own programs: the solution and `mistakes/`.

They run in workers of their own, so no student's worker ever holds an answer. A bundle has none of
these programs. It carries a recording of what was learnt from them.
"""

import ast
import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.checks.calls import Call
from grader.checks.drawn import Answer, Question, as_drawn
from grader.checks.likeness import digest, map_leaves, with_sets_in_order
from grader.checks.plan import BLANK, Plan, make_plan, refuse_if_unmatched
from grader.checks.rules import refuse_idle_rules
from grader.checks.scoring import Verdict, shown_name
from grader.checks.sources import Sources
from grader.checks.student import StudentCode
from grader.checks.suite import Suite
from grader.errors import GraderError, UsageError
from grader.feedback.finding import Taught
from grader.feedback.parsed import is_stub
from grader.intake.submission import Submission, provided_by, submission_at
from grader.json_records import plain, rebuilt
from grader.names import named_code
from grader.sandbox.launcher import Launcher
from grader.sandbox.program import Program, compile_program
from grader.sandbox.replies import Fault, Loaded, Opaque, Outcome
from grader.sandbox.runner import Runner
from grader.sandbox.scopes import nodes_in
from grader.sandbox.values import parse, to_stored_json
from grader.sandbox.worker.requests import Batch
from grader.spec.assignment import Assignment, Check
from grader.spec.taught_mistakes import WrongProgram, wrong_programs

# For a call that diagnosis makes up, which may not be valid.
_STEPS_OF_THE_SOLUTION = 100_000
_SECONDS_OF_THE_SOLUTION = 2  # also for all that are asked at once


@dataclass(frozen=True)
class _Recording:
    plan: Plan
    drawn: dict[str, str]  # the answers to each question, as JSON
    taught: dict[str, Taught]


class Key(contextlib.ExitStack):
    """The plan of the tests, the solution's answers, and the mistakes taught by example.

    Leaving its `with` block ends the processes that it started.
    """

    def __init__(self, assignment: Assignment, seed: int, private: Sequence[Path] = ()) -> None:
        super().__init__()
        self.sources = Sources(assignment)
        self.assignment = assignment
        self.seed = seed
        self._private = private
        self.wrong_programs = wrong_programs(assignment)
        self._drawn: dict[str, Sequence[Answer]] = {}  # by the label of the question
        self._recording = _read_recording(assignment) if assignment.is_recorded else None
        if self._recording:  # then these two properties are never worked out
            self.plan, self.taught = self._recording.plan, self._recording.taught

    @cached_property
    def launcher(self) -> Launcher:
        """For students' code. Workers start faster without pytest in them."""
        return self._with_pytest if self.plan.runs_beside else self._without_pytest

    @cached_property
    def solution(self) -> Program | None:
        """The solution's code, if there is one."""
        return self._program_at(self.assignment.solution) if self.assignment.has_solution else None

    @cached_property
    def plan(self) -> Plan:
        """What each test is, and where it runs."""
        if not self.assignment.tests:
            _ = self._without_pytest  # it is likely to be needed, and gets ready meanwhile
        program = self.solution
        if program is None:
            provided = provided_by(self.assignment)
            sources = {self.assignment.module: (self.assignment.file, BLANK)}
            sources |= {Path(file).stem: (file, text) for file, text in provided.programs.values()}
            program = compile_program(self.assignment.module, sources, provided.data)
        with contextlib.closing(Runner(self._with_pytest, program, self.seed)) as reference:
            return make_plan(self.sources, reference, self.seed)

    @cached_property
    def suite(self) -> Suite:
        """The checks, ready to run."""
        refuse_if_unmatched(self.plan, self.assignment)
        if not self._recording:
            refuse_idle_rules(self.assignment)
        return Suite(self.sources, self.plan, self.answers)

    def answers(self, question: Question) -> Sequence[Answer]:
        """The drawn calls, smallest first, each with the solution's answer."""
        if question.label in self._drawn:
            return self._drawn[question.label]
        if self._recording:
            stored = parse(self._recording.drawn[question.label])
            answers = [Answer(*answer) for answer in stored]
        elif self.solution:
            with self._running(self.solution, self._aside) as code:
                answers = [_answer(code, question, args) for args in question.calls]
        else:
            solution = self.assignment.solution / self.assignment.file
            raise GraderError(f"like_solution needs {solution}, which does not exist.")
        self._drawn[question.label] = answers
        return answers

    def outcomes(self, calls: Sequence[Call], edited: Sequence[Program] = ()) -> list[Outcome]:
        """What the solution, if any, makes of each call. Or what each `edited` copy of it does."""
        if self.solution is None:
            return []
        outcomes = []
        with self._running(self.solution, self._aside) as solution:
            for program in edited or [self.solution]:
                solution.runner.reset(program)
                code = StudentCode(solution.runner, program, solution.names, self.seed)
                code.cpu_seconds = _SECONDS_OF_THE_SOLUTION
                for call in calls:
                    how = Batch(typed=call.typed, steps=_STEPS_OF_THE_SOLUTION)
                    function = code.function(call.name)
                    function.is_out_of_time = solution.runner.cpu_spent > _SECONDS_OF_THE_SOLUTION
                    outcomes += function.batch([(call.args, 1)], how)
        return outcomes

    @cached_property
    def taught(self) -> dict[str, Taught]:
        """The mistakes of `mistakes/`, by the digest of their answers. The first by name holds."""
        taught: dict[str, Taught] = {}
        for program in self.wrong_programs:
            for answers in self._answers_taught_by(program):
                taught.setdefault(answers, Taught(program.id, program.title, program.hint))
        return taught

    def recording(self) -> bytes:
        """What a bundle carries. The key must have been through every check."""
        drawn = {}
        for label, answers in self._drawn.items():
            drawn[label] = to_stored_json(list(map(tuple, answers)))
        return json.dumps(_Recording(self.plan, drawn, self.taught), default=plain).encode()

    def compiled(self, work: Submission) -> Program:
        """The submission's code, ready for a worker."""
        variables = self.sources.variables
        return compile_program(self.assignment.module, work.sources, work.data_files, variables)

    def _answers_taught_by(self, program: WrongProgram) -> list[str]:
        """The digests of the functions that its hint is about."""
        visible = self.assignment.visible_checks
        with self._running(self._program_at(program.path), self.launcher) as code:
            verdicts = self.suite.run_visible(code)
            digests = wrong_answers(visible, verdicts, code)
        about = [name for name in digests if program.may_teach(shown_name(name, self.assignment))]
        failed = [check for check in visible if verdicts[check.id].failure]
        broken = {check.function for check in failed if not check.bonus}
        # Beside a real fault, a skipped bonus is not what the program is an example of.
        about = [name for name in about if name in broken] or about
        return [digests[name] for name in about]

    @cached_property
    def _aside(self) -> Launcher:
        """For asking the solution while a student's worker is running."""
        return self._without_pytest if self.plan.runs_beside else self._new_launcher()

    @cached_property
    def _without_pytest(self) -> Launcher:
        return self._new_launcher()

    @cached_property
    def _with_pytest(self) -> Launcher:
        return self._new_launcher(self.sources.imports)

    def _new_launcher(self, imports: list[str] | None = None) -> Launcher:
        launcher = Launcher(self.assignment, self._private, imports)
        return self.enter_context(contextlib.closing(launcher))

    def _program_at(self, path: Path) -> Program:
        work = submission_at(path, self.assignment)
        if not work.sources:
            raise GraderError(f"{path} cannot be run: {work.problem}")
        program = self.compiled(work)
        if program.main_module.error:
            raise UsageError(f"{path} does not compile: {program.main_module.error}")
        return program

    @contextlib.contextmanager
    def _running(self, program: Program, launcher: Launcher) -> Iterator[StudentCode]:
        with contextlib.closing(Runner(launcher, program, self.seed)) as runner:
            loaded = runner.load() if self.assignment.functions else Loaded({}, (), False)
            yield named_code(self.assignment, program, runner, loaded, self.seed)


def wrong_answers(
    checks: Sequence[Check], verdicts: Mapping[str, Verdict], code: StudentCode
) -> dict[str, str]:
    """One digest for all that each failing function answered, to match it with others."""
    digests = {}
    for wanted, function in code.functions.items():
        own = {check.id: verdicts[check.id] for check in checks if check.function == wanted}
        failures = [verdict.failure for verdict in own.values() if verdict.failure]
        is_missing = any(each.fault and each.fault.kind == "missing" for each in failures)
        if failures and not is_missing and not is_stub(code.program, function.name):
            digests[wanted] = digest({id: verdict.answers for id, verdict in own.items()})
    return digests


def _read_recording(assignment: Assignment) -> _Recording:
    try:
        return rebuilt(_Recording, json.loads(assignment.recording_file.read_bytes()))
    except (ValueError, TypeError):
        raise GraderError(
            f"{assignment.recording_file} is damaged. Get a fresh copy of the handout."
        ) from None


def _answer(solution: StudentCode, question: Question, args: tuple[Any, ...]) -> Answer:
    calls = [(with_sets_in_order(args), 1)]
    (outcome,) = solution.function(question.function).batch(calls, as_drawn(Batch()))
    call = f"like_solution: the solution's {Call(question.function, args).text}"
    if outcome.fault and _raised_on_purpose(outcome.fault, solution.program):
        return Answer(args, raises=outcome.fault.type)
    if outcome.fault:
        raise GraderError(f"{call} {outcome.fault.summary}. Draw only calls that are valid.")
    answer = Answer(args, **{aspect: getattr(outcome, aspect) for aspect in question.aspects})

    def demand_plain(leaf: Any) -> None:
        if isinstance(leaf, Opaque):
            raise GraderError(f"{call} gives {leaf!r}, but only plain data can be compared.")

    map_leaves(tuple(answer), demand_plain)
    return answer


def _raised_on_purpose(fault: Fault, program: Program) -> bool:
    """Whether the call ended at a `raise` statement."""
    module = program.by_file.get(fault.file or "")
    if fault.kind != "exception" or module is None:
        return False
    raises = [node for node in nodes_in(module.statements) if isinstance(node, ast.Raise)]
    return any(statement.lineno == fault.line for statement in raises)
