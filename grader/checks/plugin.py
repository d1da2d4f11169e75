"""The pytest plugin. It collects an assignment's checks once, and runs them for any student."""

import contextlib
import copy
import inspect
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import pytest
import pytest_timeout  # type: ignore[import-untyped]

from grader.checks import pytest_internals
from grader.checks.assertions import Comparison, Observer
from grader.checks.backstop import Backstop
from grader.checks.checks_file import cannot_load, load_checks
from grader.checks.program import StudentProgram
from grader.checks.student import Student, StudentCode
from grader.errors import GraderError, UsageError
from grader.spec.assignment import WHOLE_PROGRAM, Assignment, Check

T = TypeVar("T")

_UNUSED_PLUGINS = """
    terminal debugging unittest capture legacypath recwarn pastebin junitxml doctest cacheprovider
    setuponly setupplan stepwise unraisableexception threadexception warnings logging faulthandler
    subtests tmpdir
"""


class Raised(NamedTuple):
    """The exception that ended a test, and the comparison that failed just before it, if any."""

    error: BaseException
    comparison: Comparison | None


class Tests:
    """The collected tests of one assignment. They can be run while `work` lasts."""

    def __init__(self, assignment: Assignment, work: Callable[["Tests"], None]) -> None:
        self.items: dict[str, list[pytest.Function]] = {}  # by the id of their check
        self.labels: dict[str, str] = {}
        self.problem: BaseException | None = None  # pytest would swallow it
        self.backstop = Backstop()
        self._assignment = assignment
        self._work = work
        self._observer = Observer()
        self._changeable_parameters: dict[pytest.Function, dict[str, Any]] = {}
        self._simple: set[pytest.Function] = set()  # the tests that need no setting up
        self._errors: list[BaseException] = []
        self._code: StudentCode

    def run(self, item: pytest.Function, code: StudentCode) -> Raised | None:
        """Runs one test on this code, and gives what it raised."""
        if item in self._changeable_parameters:
            # Otherwise one student's changes to a list would be the next one's input.
            item.callspec.params.update(copy.deepcopy(self._changeable_parameters[item]))
        self._code = code
        self._errors = []
        self._observer.comparison = None
        if item in self._simple:
            self._run_without_set_up(item)
        else:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        if not self._errors:
            return None
        return Raised(self._errors[0], self._observer.comparison)

    @pytest.fixture
    def student(self) -> Student:
        """The student's functions and classes."""
        return Student(self._code)

    @pytest.fixture
    def program(self) -> StudentProgram:
        """The student's file, to run as a script."""
        return StudentProgram(self._code)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(
        self, module_path: Path, parent: pytest.Collector
    ) -> pytest.Module:
        """Hands pytest the module as the kit compiles it."""
        try:
            module = load_checks(self._assignment.checks_file, self._observer)
        except UsageError as problem:
            self.problem = problem
            module = ModuleType("empty")  # without a module, pytest would complain too
        collector = pytest.Module.from_parent(parent, path=module_path)
        collector.obj = module
        marks = getattr(module, "pytestmark", [])
        for mark in marks if isinstance(marks, list) else [marks]:
            collector.add_marker(mark)
        return collector

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        """Keeps the reason why the tests could not be collected."""
        if call.excinfo and not self.problem:
            self.problem = cannot_load(self._assignment.checks_file, call.excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Does the kit's work, in place of running each test once."""
        if self.problem:
            return True
        try:
            self._match([item for item in session.items if isinstance(item, pytest.Function)])
            self._work(self)
        except BaseException as problem:
            self.problem = problem
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Function) -> bool:
        """Runs pytest's three phases without making reports, which cost more than most checks."""
        hook = item.config.hook
        pytest_internals.make_runnable_again(item)
        with self._keeping_errors():
            hook.pytest_runtest_setup(item=item)
            hook.pytest_runtest_call(item=item)
        with self._keeping_errors():
            # With no next item, every fixture is torn down, so none outlives a student.
            hook.pytest_runtest_teardown(item=item, nextitem=None)
        return True

    def _run_without_set_up(self, item: pytest.Function) -> None:
        """pytest's hooks around a test would take a sixth of the time of a correct submission."""
        item.funcargs = {"student": Student(self._code), "program": StudentProgram(self._code)}
        item.funcargs.update(_parameters_of(item))
        with self._keeping_errors(), self.backstop.timing(self._assignment.limits.backstop_seconds):
            item.runtest()

    @contextlib.contextmanager
    def _keeping_errors(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._errors.append(error)

    def _match(self, items: list[pytest.Function]) -> None:
        """Pairs the tests with the checks of assignment.toml, which must agree exactly."""
        file = self._assignment.checks_file
        for check in self._assignment.checks:
            own = [item for item in items if item.originalname == check.test_name]
            if not own:
                raise UsageError(
                    f"assignment.toml lists {check.id}, but {file} has no {check.test_name}."
                )
            flaw = _flaw_in(own[0], check)
            if flaw:
                raise UsageError(f"{file}: {check.test_name} {flaw}.")
            self.items[check.id] = own
            self.labels[check.id] = (inspect.getdoc(own[0].function) or check.id).splitlines()[0]
        listed = {check.test_name for check in self._assignment.checks}
        for item in items:
            if item.originalname not in listed:
                raise UsageError(
                    f"{file} has {item.originalname}, but assignment.toml gives it no points."
                )
            self._keep_changeable_parameters(item)
            if _needs_no_set_up(item):
                self._simple.add(item)

    def _keep_changeable_parameters(self, item: pytest.Function) -> None:
        for name, value in _parameters_of(item).items():
            if isinstance(value, list | tuple | dict | set):
                self._changeable_parameters.setdefault(item, {})[name] = value


def _parameters_of(item: pytest.Function) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _needs_no_set_up(item: pytest.Function) -> bool:
    """Whether it is a plain function that takes only the kit's fixtures and parametrized values."""
    if item.cls or not inspect.isfunction(item.obj):
        return False
    given: set[str] = set()
    for mark in item.iter_markers():
        if mark.name != "parametrize" or mark.kwargs.get("indirect") or len(mark.args) > 2:
            return False
        names = mark.kwargs.get("argnames") or mark.args[0]
        given.update(names.replace(",", " ").split() if isinstance(names, str) else names)
    for name in set(item.fixturenames) - given:
        if not pytest_internals.takes_fixture(item, name, Tests):
            return False
    return True


def _flaw_in(item: pytest.Function, check: Check) -> str:
    """What keeps a test from ever running. Left to pytest, it would cost every student points."""
    if inspect.iscoroutinefunction(item.function):
        return "is async, but a check is a plain function"
    unknown = pytest_internals.unknown_fixtures(item)
    if unknown:
        return f"takes `{unknown[0]}`, which is not `student`, `program`, a fixture or parametrized"
    if pytest_internals.takes_fixture(item, "program", Tests) and check.function != WHOLE_PROGRAM:
        return "takes `program`, so its line in [checks] must have no `function`"
    return ""


def with_tests(assignment: Assignment, work: Callable[[Tests], T]) -> T:
    """Calls `work` inside a pytest session that has collected the checks, and no student's file."""
    answers: list[T] = []
    home = os.getcwd()

    def work_at_home(collected: Tests) -> None:
        os.chdir(home)
        answers.append(work(collected))

    tests = Tests(assignment, work_at_home)
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    # A check that returns False, where it should assert, would pass everyone.
    warnings.filterwarnings("error", category=pytest.PytestReturnNotNoneWarning)
    os.chdir(assignment.folder)  # pytest reads "[" and "::" in a path as a choice of tests
    try:
        status = pytest.main(
            _arguments(assignment), plugins=[pytest_timeout, tests, tests.backstop]
        )
    finally:
        os.chdir(home)
    if tests.problem:
        raise tests.problem
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if not answers:
        raise GraderError(f"pytest did not start (its exit status was {int(status)}).")
    return answers[0]


def _arguments(assignment: Assignment) -> list[str]:
    return [
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        "--disable-plugin-autoload",
        f"--timeout={assignment.limits.backstop_seconds}",
        "--assert=plain",
        "--override-ini=empty_parameter_set_mark=fail_at_collect",
        "--noconftest",
        f"--config-file={os.devnull}",
        f"--rootdir={assignment.folder}",
        f"--confcutdir={assignment.folder}",
        assignment.checks_file.name,
    ]
