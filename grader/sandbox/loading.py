"""Has a worker load a submission, and learns which top-level statements to leave out."""

import ast
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from grader.sandbox import replies
from grader.sandbox.program import Module, Program, could_hang
from grader.sandbox.replies import Ending, Fault, Garbled
from grader.sandbox.supervisor import Stopped, Supervisor
from grader.sandbox.worker.faults import LONGEST_TEXT
from grader.sandbox.worker.requests import Load, TestCode
from grader.spec.assignment import Limits

SHORT_SECONDS = 0.1  # for code that has already run away once
_HANGS_GIVEN_FULL_TIME = 2  # later statements, imports apart, get `_HURRIED_SECONDS`
_HURRIED_SECONDS = 2 * SHORT_SECONDS
_HANGS_BEFORE_NO_DEMOS = 12  # from then on, all that looks like demo code is left out
_MOST_HANGS = 24  # then the file counts as impossible to load
_STATEMENTS_WORTH_OF_TIME = 10  # a whole load may take as long as this many statements may
_MOST_CASES = 100_000  # of one test
_QUICK_LOAD_SECONDS = SHORT_SECONDS / 10  # so little that it can come out of a call's time

Place = tuple[str, int]  # a file, and the index of a statement or the number of a line


class FailedStatement(NamedTuple):
    """A top-level statement that did not run to its end."""

    file: str
    line: int
    fault: Fault


class Loaded(NamedTuple):
    """What loading a submission showed."""

    # Each name that can be called. The student's own have their least and most arguments.
    functions: dict[str, tuple[int, int] | None]
    failed_statements: tuple[FailedStatement, ...]
    printed: bool
    cases: Mapping[str, int] = {}  # how many each test has, if tests were loaded too
    about: Mapping[str, Any] = {}  # what each test says of itself; only the solution's worker tells
    problem: Ending | None = None  # the first thing that went wrong in loading the tests


def place_from(content: Any) -> Place | None:
    """The place that a worker says it has reached."""
    if content is None:
        return None
    file, number = replies.shaped(content, str, int)
    return file, number


class Loading:
    """Loads one submission, or edited copies of it, as often as is needed."""

    def __init__(self, program: Program, limits: Limits, seed: int) -> None:
        self.program = program
        self.place: Place | None = None  # where the worker last said it was
        self.was_quick = False  # the last load, which can then be repeated without being followed
        self._limits = limits
        self._seed = seed
        self._hangs: dict[Place, FailedStatement] = {}
        self._demos: dict[str, set[int]] = {}  # by file
        self._has_waited_long = False  # for a statement that seemed to be needed
        self.aliases: dict[str, str] = {}

    def load(self, worker: Supervisor, tests: TestCode | None, as_script: bool = False) -> Loaded:
        """Raises `Stopped` or `Garbled` if the worker is lost on the way."""
        self.place = None
        program = self.program
        # `marshal` takes only plain tuples.
        modules: Any = {name: self._code_of(module) for name, module in program.modules.items()}
        request = Load(
            program.main, modules, self._seed, self.aliases, as_script, program.is_edited
        )
        request = request._replace(tests=tests and tuple(tests))  # type: ignore[arg-type]
        started = time.monotonic()  # and not CPU time, since a statement may be blocked
        worker.send("load", request)
        kind, content = self._follow_statements(worker)
        self.was_quick = time.monotonic() - started < _QUICK_LOAD_SECONDS and not tests
        if kind != "loaded" or type(content) is not dict:
            raise Garbled
        return self._read_report(content)

    def skip_current_statement(self, fault: Fault) -> bool:
        """Leaves out the statement that lost a worker. False if another try would not help."""
        statement = self._current_statement()
        if self.place is None or statement is None or self.place in self._hangs:
            return False
        self._hangs[self.place] = FailedStatement(self.place[0], statement.lineno, fault)
        self._has_waited_long |= self._seems_needed()
        if fault.kind == "slow" and self.program.has_no_demos:
            return False
        if fault.kind == "slow" or len(self._hangs) == _HANGS_BEFORE_NO_DEMOS:
            self.program = self.program.without_demos()
        return len(self._hangs) <= _MOST_HANGS

    def nothing_loaded(self, fault: Fault) -> Loaded:
        """The result for a file that cannot be loaded at all."""
        failed = FailedStatement(self.program.main_module.file, 1, fault)
        return Loaded({}, (failed,), printed=False, problem=Ending("failed", fault))

    def _code_of(self, module: Module) -> tuple[Any, ...]:
        """A `ModuleCode`, with a `Statement` for each of its statements."""
        if module.error:
            return module.file, None, frozenset()
        statements = []
        for index, code in enumerate(module.code):
            statement = module.statements[index]
            as_module = index not in module.demos and (module.file, index) not in self._hangs
            forms = (as_module, index not in module.added, module.fallbacks.get(index))
            if code:
                statements.append((index, statement.lineno, code, could_hang(statement), *forms))
        return module.file, statements, module.pauses

    def _follow_statements(self, worker: Supervisor) -> tuple[str, Any]:
        """Gives each statement its own time, and returns the reply that follows the last."""
        in_all = _STATEMENTS_WORTH_OF_TIME * self._limits.load_seconds
        worker.start_clock(in_all)
        deadline = worker.seconds + in_all
        started: set[Place | None] = set()
        while True:
            kind, content = worker.receive()
            if kind != "statement":
                return kind, content
            self.place = place_from(content)
            if worker.seconds > deadline:
                raise Stopped(Fault("slow"))
            statement = self._current_statement()
            if statement and self.place not in started:
                started.add(self.place)
                worker.start_clock(self._seconds_for(statement))
            elif self.place is None:  # the tests' own top level goes on
                worker.start_clock(in_all)

    def _seconds_for(self, statement: ast.stmt) -> float:
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if not is_import and not self._has_waited_long and self._seems_needed():
            return _STATEMENTS_WORTH_OF_TIME * self._limits.load_seconds
        if is_import or len(self._hangs) < _HANGS_GIVEN_FULL_TIME:
            return self._limits.load_seconds
        return _HURRIED_SECONDS

    def _seems_needed(self) -> bool:
        """Whether the current statement may be making a table that functions read."""
        assert self.place
        file, index = self.place
        if file not in self._demos:
            self._demos[file] = self.program.demos_in(self.program.by_file[file])
        return index not in self._demos[file]

    def _current_statement(self) -> ast.stmt | None:
        if self.place is None:
            return None
        file, index = self.place
        module = self.program.by_file.get(file)
        if module and 0 <= index < len(module.statements):
            return module.statements[index]
        return None

    def _read_report(self, report: dict[str, Any]) -> Loaded:
        arities, failures = replies.shaped(
            [report.get("functions"), report.get("failed")], dict, list
        )
        functions: dict[str, tuple[int, int] | None] = {}
        for name, arity in arities.items():
            if type(name) is str:
                functions[name] = _arity_from(arity)
        failed = list(self._hangs.values())
        for failure in failures:
            file, line, fault = replies.shaped(failure, str, int, dict)
            failed.append(FailedStatement(file[:LONGEST_TEXT], line, replies.fault_from(fault)))
        loaded = Loaded(
            functions, tuple(sorted(failed, key=_place_of)), bool(report.get("printed"))
        )
        if report.get("tests") is None:
            return loaded
        cases, about, problems = replies.shaped(report["tests"], dict, dict, list)
        if not all(type(count) is int and 0 <= count <= _MOST_CASES for count in cases.values()):
            raise Garbled
        problem = replies.ending_from(problems[0]) if problems else None
        return loaded._replace(cases=cases, about=about, problem=problem)


def _arity_from(raw: Any) -> tuple[int, int] | None:
    if raw is None:
        return None
    least, most = replies.shaped(raw, int, int)
    return least, most


def _place_of(failed: FailedStatement) -> Place:
    return failed.file, failed.line
