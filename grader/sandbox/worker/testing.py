"""Runs the instructor's tests beside the student's code, under pytest itself.

The template starts pytest once, and stops it just before it would collect. Each worker goes on from
there, so it has a warm pytest that has seen no test and no student.
"""

import contextlib
import dataclasses
import doctest
import inspect
import os
import subprocess
import sys
import traceback
import unittest
import zlib
from _thread import _count as running_threads
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from time import process_time
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

import pytest
import pytest_timeout  # type: ignore[import-untyped]

from grader.sandbox import values
from grader.sandbox.worker import faults
from grader.sandbox.worker.authors import Failure, Questions
from grader.sandbox.worker.observing import Calls, Observer
from grader.sandbox.worker.requests import CHECKS_FILE, OBSERVER, SCRIPT, Batch, TestCode
from grader.sandbox.worker.runs import Program, offer_run, run_in_worker
from grader.sandbox.worker.script_process import ScriptProcess
from grader.sandbox.worker.tracing.stuck import names_in

if TYPE_CHECKING:
    from grader.sandbox.worker.server import Server

_SETTINGS = Path(__file__).with_name("pytest.ini")
_SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)
_LONGEST_MESSAGE = 2000

Ending = dict[str, Any]  # how a case came out; `replies.Ending` explains its parts


def within_pytest(scratch: str, go_on: Callable[[pytest.Session], NoReturn]) -> NoReturn:
    """Starts pytest, and calls `go_on` in place of its collection."""

    class Start:
        @pytest.hookimpl(tryfirst=True)
        def pytest_collection(self, session: pytest.Session) -> None:
            go_on(session)

    options = [f"--config-file={_SETTINGS}", f"--rootdir={scratch}", f"--confcutdir={scratch}"]
    options.append(f"--basetemp={os.path.join(scratch, '.tmp')}")
    options.append(str(_SETTINGS))  # or it would note for good that `scratch` has no conftest.py
    status = pytest.main(options, plugins=[pytest_timeout, Start()])
    raise RuntimeError(f"pytest did not start (its exit status was {int(status)})")


class Tests:
    """The pytest plugin of a worker. A test goes by its node id, without the part in brackets."""

    def __init__(self, server: "Server", session: pytest.Session) -> None:
        self._server = server
        self._loader = server.loader
        self._session = session
        self._observer = Observer(self.note_progress)
        self._collectors: list[Any] = []
        self._items: dict[str, list[pytest.Function]] = {}
        self._namespaces: dict[str, dict[str, Any]] = {}  # of the instructor's files
        self._undefined: dict[str, Ending] = {}  # why a test file lacks each name
        self._unbound: set[str] = set()  # by an import whose error the test file let pass
        self._opened: list[str] = []
        self._problems: list[Ending] = []
        self._ending: Ending | None = None
        self._seconds = 0.0  # that its `timeout` marker gives the running case
        self._score: object = None  # that it gave itself, or put on a leaderboard
        self.calls = Calls(server)
        self._loader.around_script = lambda: self.calls.noting(SCRIPT, [])
        self._runner = partial(run_in_worker, server)
        session.config.pluginmanager.register(self)
        ScriptProcess.server = server
        vars(subprocess)["Popen"] = ScriptProcess
        gradescopes = sys.modules.get("gradescope_utils.autograder_utils.files")
        if gradescopes:  # what was handed in is here, and not where Gradescope keeps it
            vars(gradescopes)["SUBMISSION_BASE"] = server.folder.path
            gradescopes.check_submitted_files.__defaults__ = (server.folder.path,)

    # Collecting

    def collect(self, tests: TestCode) -> list[Any]:
        """Imports the test files anew. Gives [cases, about, problems], which `Loaded` explains."""
        self._undefined, self._problems, self._items = {}, [], {}
        self._forget_modules()
        self._take(tests)
        if tests.asks_solution:
            files = {self._loader.path_of(file): file for file in tests.data}
            sys.addaudithook(partial(self._note_opening, files))
        if tests.takes_student:
            self._loader.import_main()
        items: list[pytest.Item] = []
        try:
            self._collect_into(items, tests)
        except BaseException as error:
            self._problems.append(self._ending_for(error))
        for item in items:
            if isinstance(item, pytest.Function):
                self._items.setdefault(_test_id(item), []).append(item)
        found = {test: len(cases) for test, cases in self._items.items()}
        about = {}
        if tests.asks_solution:
            about = {test: _about(cases[0]) for test, cases in self._items.items()}
        return [found, about, self._problems[:1]]

    def _take(self, tests: TestCode) -> None:
        self._loader.instructors_names = {Path(file).stem for file in tests.modules}
        for file, statements in tests.modules.items():
            path = self._loader.path_of(file)
            self._loader.instructors_files[path] = partial(self._execute, file, statements)
        if self._server.folder.path not in sys.path:
            sys.path.insert(0, self._server.folder.path)
            sys.path_importer_cache.pop(self._server.folder.path, None)

    def _note_opening(self, files: dict[str, str], event: str, arguments: tuple[Any, ...]) -> None:
        """Shows which data only hidden tests read, even through a helper that others use."""
        if event == "open" and isinstance(arguments[0], str | Path):
            file = files.get(os.path.abspath(arguments[0]))
            self._opened += [file] if file else []

    def _forget_modules(self) -> None:
        for file, namespace in list(self._namespaces.items()):
            if Path(file).name not in ("conftest.py", "__init__.py"):
                sys.modules.pop(namespace["__name__"], None)
                self._namespaces.pop(file).clear()  # pytest would keep it for good

    def _collect_into(self, items: list[pytest.Item], tests: TestCode) -> None:
        session, config = self._session, self._session.config
        if not self._collectors:
            self._collectors = list(session.perform_collect(tests.listed, genitems=False))
        else:
            # pytest keeps a conftest's fixtures, but they find the new code among its globals.
            for file, namespace in list(self._namespaces.items()):
                self._execute(file, tests.modules[file], namespace)
        for old in self._collectors:
            items += self._items_in(type(old).from_parent(old.parent, path=old.path))
        session.items = items
        config.hook.pytest_collection_modifyitems(session=session, config=config, items=items)

    def _items_in(self, node: Any) -> Iterator[pytest.Item]:
        if isinstance(node, pytest.Item):
            node.ihook.pytest_itemcollected(item=node)
            yield node
            return
        try:
            children = list(node.collect())
        except _SKIPS:
            return
        for child in children:
            yield from self._items_in(child)

    @pytest.hookimpl(tryfirst=True)
    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        """Keeps the reason why a folder could not be collected."""
        if call.when == "collect" and call.excinfo:
            self._problems.append(self._ending_for(call.excinfo.value))

    def _execute(
        self,
        file: str,
        statements: list[tuple[CodeType, frozenset[str]]],
        namespace: dict[str, Any],
    ) -> None:
        """Runs one of the instructor's files. A statement that fails costs only what it defines."""
        self._namespaces[file] = namespace
        namespace.update({OBSERVER: self._observer, "__builtins__": self._server.world.builtins})
        namespace["__doctest__"] = self._run_doctest
        for code, names in statements:
            try:
                exec(code, namespace)
                self._unbound |= names - namespace.keys()
            except BaseException as error:
                ending = self._ending_for(error)
                if ending["status"] == "skipped":
                    raise
                self._problems.append(ending)
                self._undefined.update(dict.fromkeys(names, ending))

    # Running

    def run(self, batch: Batch) -> None:
        """Runs cases in order, and answers after each."""
        cases = batch.each_call()
        items = [self._item(*case) for case in cases]
        for position, (test, _) in enumerate(cases):
            self._begin(cases[position])
            item = items[position]
            if item:
                self._run(item, next(filter(None, items[position + 1 :]), None))
            else:
                self._ending = self._why_absent(test)
            is_passed = self._answer()
            # Later tests may need a thread. One that a script or a failure left is only in the way.
            if running_threads() and (self._server.world.has_run_a_program or not is_passed):
                self._server.channel.retire()
            self._server.channel.send_outcomes()
            if batch.stop and not is_passed:
                self._tear_down(next(filter(None, items), None))
                return

    def _tear_down(self, any_item: pytest.Item | None) -> None:
        """Ends the fixtures that pytest has kept for a case that will not be run after all."""
        runner: Any = self._session.config.pluginmanager.get_plugin("runner")
        with contextlib.suppress(BaseException):
            runner.pytest_runtest_teardown(any_item, nextitem=None)

    def end_with(self, fault: dict[str, Any]) -> None:
        """Answers for the running case, which cannot go on."""
        self.calls.stop(fault)
        self._ending = {"status": "failed", "fault": fault}
        self._answer()

    def _item(self, test: str, number: int) -> pytest.Function | None:
        cases = self._items.get(test, [])
        return cases[number] if number < len(cases) else None

    def _begin(self, case: Iterable[object]) -> None:
        server = self._server
        self._ending, self._score, self._seconds = None, None, 0
        self._started = process_time()
        self._opened = []
        self.calls = Calls(server)
        self._observer.begin()
        server.stuck.ticks = 0
        server.world.begin_test(zlib.crc32(f"{self._loader.request.seed} {case}".encode()))
        Questions.current = None

    def _run(self, item: pytest.Function, following: pytest.Item | None) -> None:
        request = self._loader.request
        assert request.tests
        self._seconds = request.tests.seconds.get(_test_id(item), 0)
        if self._seconds:
            self.note_progress()
        if request.tests.asks_solution:
            Questions.current = Questions(item.name, request.seed, self._loader.namespace)
        function = item.function
        if self._server.batch.observes:
            self.calls.start()
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:  # pytest lets through what would end its own run
            self.end_with(self._server.fault_of(error))
            self._server.channel.retire()
        self.calls.stop()
        notes = getattr(function, "__dict__", {})  # which gradescope-utils' decorators leave
        score = notes.pop("__leaderboard_value__", notes.pop("__score__", None))
        self._score = score if isinstance(score, int | float) else None
        if self._ending is None:
            # `pytest.raises(Exception)` would take a name that is missing for the right answer.
            code = getattr(inspect.unwrap(function), "__code__", None)
            missing = self._undefined.keys() & names_in(code)
            self._ending = self._undefined[min(missing)] if missing else None

    def _why_absent(self, test: str) -> Ending:
        for name in test.split("::"):
            if name in self._undefined:
                return self._undefined[name]
        return self._problems[0] if self._problems else {"status": "skipped"}

    def _answer(self) -> bool:
        ending = dict(self._ending or {"status": "passed"})
        if self._observer.has_slipped:
            ending = {"status": "passed"}
        ending.update(is_guarded=self._observer.is_guarded, has_slipped=self._observer.has_slipped)
        ending.update(call_count=self.calls.count, is_explained=self._observer.is_explained)
        ending = {key: part for key, part in ending.items() if part}  # the rest are the defaults
        ending.update(seconds=self._seconds, score=self._score)
        if Questions.current:
            ending["questions"] = Questions.current.asked
            ending["opened"] = self._opened
            ending["seconds_used"] = process_time() - self._started
        parts = [[key, values.plain(part)] for key, part in ending.items()]
        answer = f"[{values.dumps({'dict': parts})},{self.calls.json()}]"
        self._server.channel.outcomes.append(answer)
        return ending["status"] in ("passed", "xfailed")

    def note_progress(self) -> None:
        """Has the judge start the time of the running case anew."""
        if not self._loader.is_loading:
            self._server.stuck.ticks = 0
            self._server.channel.send("progress", float(self._seconds))

    @pytest.hookimpl(tryfirst=True)
    def pytest_timeout_set_timer(self, settings: Any) -> bool:
        """Has the judge keep the time of a `timeout` marker, where no `except` can swallow it."""
        self._seconds = settings.timeout
        self.note_progress()
        return True

    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """A report without pytest's account of the error, which is slow and not for beginners."""
        outcome: Any = "passed"
        when: Any = call.when
        ending = None
        if call.excinfo:
            self.calls.stop(self._server.fault_of(call.excinfo.value))
            ending = self._ending_for(call.excinfo.value)
            outcome = ending["status"]
        return pytest.TestReport(
            item.nodeid, ("", None, ""), {}, outcome, None, when, ending=ending
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Keeps the first thing that went wrong, now that `xfail` has had its say."""
        if self._ending and self._ending["status"] == "failed":
            return
        ending = getattr(report, "ending", None)
        is_forged = ending and ending.get("is_forged_skip")
        if report.failed or is_forged:
            self._ending = (ending or {"message": str(report.longrepr)}) | {"status": "failed"}
        elif hasattr(report, "wasxfail"):
            self._ending = {"status": "xfailed"}
        elif report.skipped and not hasattr(report, "context"):  # which only a subtest has
            self._ending = ending

    def _ending_for(self, error: BaseException) -> Ending:
        """Sorts an exception by whose code raised it."""
        if isinstance(error, MemoryError):
            self._server.channel.give_up(faults.describe(error, self._loader.files))
        raised = error
        if isinstance(error.__context__, unittest.SkipTest):  # pytest raises its own in its place
            raised = error.__context__
        fault = self._server.fault_of(raised)
        if type(error) is NameError and "file" not in fault and error.name in self._undefined:
            return self._undefined[error.name]
        ending: Ending = {
            "status": "failed",
            "sides": self._observer.last_sides(self.calls.objects),
        }
        # A test file may catch the error of an import, and raise one with words of its own.
        missing = self._name_missing(raised) or self._name_missing(error.__context__)
        if missing and "file" not in fault:
            return ending | {"fault": {"kind": "missing", "text": missing}}
        if "file" in fault or fault["kind"] in ("input", "cpu"):
            return ending | {"fault": fault, "is_forged_skip": isinstance(error, _SKIPS)}
        if isinstance(error, _SKIPS):
            ending["status"] = "skipped"
        if isinstance(error, _WrongOutput):
            ending["example"] = list(error.args)
        if isinstance(error, Failure):
            evidence = dataclasses.asdict(error.evidence)
            ending["failure"] = [error.title, error.hint, evidence]
        return ending | {
            "error": type(raised).__name__,
            "message": self._message_of(raised),
            "place": self._place_of(raised),
            "is_slip": self._is_slip(raised),
            "is_assertion": isinstance(error, AssertionError | pytest.fail.Exception),
        }

    def _is_slip(self, error: BaseException) -> bool:
        """Whether it is an error in the test that no answer can have caused."""
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        is_in_test = frame.f_code.co_filename in self._namespaces
        # An UnboundLocalError is not among them: a loop over an empty answer sets no variable.
        is_typo = type(error) in (NameError, ImportError, ModuleNotFoundError)
        return (is_typo and is_in_test) or isinstance(error, pytest.PytestWarning)

    def _name_missing(self, error: BaseException | None) -> str | None:
        """The name that a test looked for in the student's module, and did not find."""
        main = self._loader.request.main
        if isinstance(error, AttributeError) and getattr(error.obj, "__name__", "") == main:
            return error.name
        if isinstance(error, ImportError) and error.name == main:
            return self._message_of(error).partition("'")[2].partition("'")[0]
        tests = self._loader.request.tests
        may_be_any = tests is not None and tests.takes_every_name
        if type(error) is NameError and (may_be_any or error.name in self._unbound):
            return error.name
        return None

    def _message_of(self, error: BaseException) -> str:
        if isinstance(error, pytest.FixtureLookupError):
            return f"no fixture is called `{error.argname}`"
        return faults.text_of(error, _LONGEST_MESSAGE)

    def _place_of(self, error: BaseException) -> str:
        """The last line of the instructor's that was running."""
        place = ""
        for frame, line in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in self._namespaces:
                place = f"{frame.f_code.co_filename}, line {line}"
        return place

    # What tests are given

    @pytest.fixture
    def student(self) -> ModuleType:
        """The student's module."""
        module = self._loader.import_main()
        offer_run(vars(module), self._runner)
        return module

    @pytest.fixture
    def program(self) -> Program:
        """The student's file, to run as a script."""
        return Program(self._runner, self._loader.run_script)

    def _run_doctest(self, text: str, is_docstring: bool, is_decoy: bool) -> None:
        """Runs the examples of one docstring or file. The judge makes a test function of each."""
        names = dict(vars(self._loader.import_main())) if is_docstring else {"__name__": SCRIPT}
        names.pop("__builtins__", None)  # `_`, the last answer, is kept in the real ones
        test = doctest.DocTestParser().get_doctest(text, names, "examples", None, 0)
        spoilable = [example for example in test.examples if example.want and not example.exc_msg]
        if is_decoy and spoilable:
            spoilable[0].want = values.spoiled(spoilable[0].want.rstrip("\n")) + "\n"
            del test.examples[test.examples.index(spoilable[0]) + 1 :]
        runner = doctest.DebugRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        try:
            results = runner.run(test)
        except doctest.UnexpectedException as problem:
            error = problem.exc_info[1]
            if type(error) is NameError and "file" not in self._server.fault_of(error):
                getattr(self._loader.import_main(), str(error.name))  # it is missing there
            raise error from None
        except doctest.DocTestFailure as problem:
            raise _WrongOutput(problem.example.source, problem.got, problem.example.want) from None
        is_all_run = results.attempted == len(test.examples)
        self._observer.held(-1, cannot_be_true=is_decoy and bool(spoilable) and is_all_run)


class _WrongOutput(AssertionError):
    """A doctest's failure. Its arguments are the example, its output and the expected one."""


def _test_id(item: pytest.Function) -> str:
    if item.nodeid.startswith(f"{CHECKS_FILE}::"):  # there a check goes by its name alone
        return f"{CHECKS_FILE}::{item.originalname}"
    assert item.parent
    return f"{item.parent.nodeid}::{item.originalname}"


def _about(item: pytest.Function) -> dict[str, Any]:
    """What the judge needs to make a check of a test. The attributes are gradescope-utils'."""
    function = item.function
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    for_gradescope = {}
    for key in ("number", "tags", "visibility", "leaderboard_column", "leaderboard_sort_order"):
        if hasattr(function, f"__{key}__"):
            for_gradescope[key] = getattr(function, f"__{key}__")
    is_leaderboard = "leaderboard_column" in for_gradescope
    return {
        "label": str(getattr(function, "__doc__", "") or "").strip().partition("\n")[0],
        "weight": 0 if is_leaderboard else getattr(function, "__weight__", None),
        "for_gradescope": for_gradescope,
        "words_on_failure": str(getattr(function, "__hide_errors__", "")),
        "is_async": inspect.iscoroutinefunction(function) and item.cls is None,
        "may_fail": item.get_closest_marker("xfail") is not None,
        "runs_program": "program" in item.fixturenames and "program" not in parameters,
    }
