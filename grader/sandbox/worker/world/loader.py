"""Runs a submission's files: as modules, whose demo code cannot stop the rest, or as a script."""

import builtins
import contextlib
import importlib.abc
import os
import runpy
import sys
from _thread import _count as running_threads
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from inspect import CO_VARARGS
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.sandbox.worker import faults
from grader.sandbox.worker.requests import SCRIPT, Channel, Load, ModuleCode, Statement
from grader.sandbox.worker.world import World

_ANY_NUMBER = 99  # of arguments, for a function that takes `*args`
_MOST_FAILED_STATEMENTS = 50  # that are reported
# Standard modules that remember what a program did with them. Each run imports them anew.
_MODULES_WITH_STATE = ("fileinput", "logging")
_STATUSES = 256
_RUN_FILE = "__run_file__"  # the builtin through which `runpy` gets back to the loader

Namespace = dict[str, Any]


class Loader(importlib.abc.Loader):
    """Also the import hook through which the student's modules are found.

    The files are in the working folder too, but what runs is the code that the judge sent.
    """

    def __init__(self, world: World, channel: Channel) -> None:
        self._world = world
        self._channel = channel
        self._running: list[list[Any]] = []  # a statement, and those in the modules that it imports
        self._failed: list[list[Any]] = []
        self._depth = 0  # of the student's files that are being run
        self._is_script = False
        self.request = Load("", {}, 0, {})
        self.files: frozenset[str] = frozenset()
        self.namespace: Namespace = {}
        self.is_loading = False
        # What runs the instructor's files, by path, and their names as modules. Tests set these.
        self.instructors_files: dict[str, Callable[[Namespace], None]] = {}
        self.instructors_names: set[str] = set()
        self.around_script: Callable[[], Any] = contextlib.nullcontext
        world.terminal.is_at_a_pause = self._is_at_a_pause
        sys.meta_path.insert(0, self)
        self._take_over_loading_by_path()

    @property
    def is_importing(self) -> bool:
        """Whether the top level of one of the student's files is running."""
        return self._depth > 0

    @property
    def may_skip(self) -> bool:
        """Whether what is running is top-level code, which a new worker could leave out."""
        return self.is_loading or bool(self._running)

    @contextlib.contextmanager
    def loading(self, request: Load) -> Iterator[None]:
        """Starts afresh with these modules. They are to be imported within the block."""
        for name in (*self.request.modules, *request.modules):  # or a standard one of that name
            sys.modules.pop(name, None)
        self.request = request
        self.files = frozenset(code.file for code in request.modules.values())
        self._failed = []
        self.namespace = {}
        self._world.start_afresh(request.seed, is_for_tests=request.tests is not None)
        self.is_loading = True
        yield
        self.is_loading = False
        self._world.clock.end_load()

    def import_main(self) -> ModuleType:
        """The file that is graded."""
        return importlib.import_module(self.request.main)

    def report(self) -> dict[str, Any]:
        """What the last load defined, and what went wrong in it."""
        callables = {name: value for name, value in self.namespace.items() if callable(value)}
        return {
            "functions": {name: self._arity(value) for name, value in callables.items()},
            "failed": self._failed[:_MOST_FAILED_STATEMENTS],
            "printed": bool(self._world.terminal.finish()),
            "threads": running_threads(),
        }

    def run_script(self, *arguments: str) -> None:
        """Runs the main file from its first line, as `python FILE ARGUMENTS` would."""
        code = self.request.modules[self.request.main]
        with _modules_set_aside(SCRIPT, *self.request.modules, *_MODULES_WITH_STATE):
            module = sys.modules[SCRIPT] = ModuleType(SCRIPT)
            with self._world.as_a_program([code.file, *arguments]):
                self._execute(vars(module), code)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Tells `import` that a module or package is the student's."""
        modules = self.request.modules
        is_package = any(other.startswith(name + ".") for other in modules)
        if not is_package and name not in modules:
            return None
        if name in self.instructors_names and not self.is_importing:
            return None
        origin = self.path_of(self._code_of(name).file)
        return ModuleSpec(name, self, origin=origin, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        """Runs one of the student's modules for `import`."""
        assert module.__spec__
        self._execute(vars(module), self._code_of(module.__spec__.name))

    def get_code(self, name: str) -> CodeType:
        """Gives a module in one piece, for `runpy`."""
        return compile(f"{_RUN_FILE}({name!r}, globals())", "<runpy>", "exec")

    def path_of(self, file: str) -> str:
        """Where a file of the working folder is."""
        return os.path.normpath(os.path.join(self._world.folder.path, file))

    def _code_of(self, name: str) -> ModuleCode:
        return self.request.modules.get(name, ModuleCode("", []))  # a package needs no file

    def _name_at(self, path: Any) -> str | None:
        names = {self.path_of(code.file): name for name, code in self.request.modules.items()}
        return names.get(os.path.abspath(path))

    def _take_over_loading_by_path(self) -> None:
        """A file that is found by its path, as `importlib` and `runpy` can, runs like any other."""
        usual_exec, usual_run = SourceFileLoader.exec_module, runpy.run_path

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            name = self._name_at(loader.path)
            if os.path.abspath(loader.path) in self.instructors_files:
                self.instructors_files[os.path.abspath(loader.path)](vars(module))
            elif name:
                self._execute(vars(module), self._code_of(name))
            else:
                usual_exec(loader, module)

        def run_path(path_name: str, init_globals: Any = None, run_name: Any = None) -> Namespace:
            name = self._name_at(path_name)
            if name is None:
                return usual_run(path_name, init_globals, run_name)
            with _modules_set_aside(name):
                return runpy.run_module(name, init_globals, run_name or "<run_path>", True)

        def run_file(name: str, namespace: Namespace) -> None:
            self._execute(namespace, self._code_of(name), as_script=True)

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]
        vars(runpy)["run_path"] = run_path
        self._world.builtins[_RUN_FILE] = vars(builtins)[_RUN_FILE] = run_file

    def _execute(self, namespace: Namespace, code: ModuleCode, as_script: bool = False) -> None:
        if code.statements is None:
            raise ImportError(f"{code.file} does not compile")
        namespace.update(__file__=self.path_of(code.file), __builtins__=self._world.builtins)
        tests = self.request.tests
        is_main = code is self.request.modules[self.request.main]
        # Tests that import the file and take nothing from it are there to see what it prints.
        is_run_for_its_effect = is_main and tests is not None and not tests.takes_names
        as_script = as_script or is_run_for_its_effect or namespace["__name__"] == SCRIPT
        # The student's `helpers` and the instructor's are two modules.
        namesakes = self.instructors_names & self.request.modules.keys()
        self._depth += 1
        try:
            with _modules_set_aside(*(namesakes if self._depth == 1 else ())):
                if as_script or self._is_script:
                    self._execute_as_script(namespace, code)
                elif is_main or self.is_loading or tests:
                    self._execute_as_module(namespace, code)
                else:  # a helper is imported in the middle of a call, of which its demo is no part
                    with self._world.terminal.apart(None):
                        self._execute_as_module(namespace, code)
        finally:
            self._depth -= 1
        if is_main and not as_script:
            self.namespace = namespace
            for wanted, own in self.request.aliases.items():
                if own in namespace:
                    namespace[wanted] = namespace[own]

    def _execute_as_script(self, namespace: Namespace, code: ModuleCode) -> None:
        was_script, self._is_script = self._is_script, True
        try:
            with self.around_script():
                for statement in code.statements or ():
                    if not statement.is_spare:
                        _run(statement, namespace)
        finally:
            self._is_script = was_script

    def _is_at_a_pause(self) -> bool:
        place = faults.here("", self.files)
        pauses = {code.file: code.pauses for code in self.request.modules.values()}
        return self._is_script and place.get("line") in pauses.get(place.get("file", ""), ())

    def _execute_as_module(self, namespace: Namespace, code: ModuleCode) -> None:
        """A name that a demo spoils, as `sum = 0` does, gets back its last value of use."""
        last_of_use: Namespace = {}
        for statement in code.statements or ():
            if statement.as_module:
                self._try(statement, namespace, code.file)
            if code.needs:
                last_of_use |= _of_use(namespace, code.needs)
        for name in code.needs.keys() & self._world.builtins.keys():
            namespace.pop(name, None)
        namespace.update(last_of_use)

    def _try(self, statement: Statement, namespace: Namespace, file: str) -> None:
        if statement.could_hang:  # so the judge knows what to skip if this worker is lost
            self._running.append([file, statement.position])
            self._channel.send("statement", self._running[-1])
        try:
            _run(statement, namespace)
        except MemoryError as error:
            self._channel.give_up(faults.describe(error, self.files))
        except BaseException as error:
            self._failed.append([file, statement.line, faults.describe(error, self.files)])
        if statement.could_hang:
            if self.is_loading and self._world.folder.is_full():  # the judge might notice later
                self._channel.give_up({"kind": "disk"})
            self._running.pop()
            if self._running or self.request.tests or not self.is_loading:
                self._channel.send("statement", self._running[-1] if self._running else None)

    def _arity(self, function: Any) -> list[int] | None:
        """The least and most arguments, for a function or class that the student wrote."""
        implied = 0
        if isinstance(function, type):
            function, implied = vars(function).get("__init__"), 1  # `self`
        if type(function) is not FunctionType or function.__code__.co_filename not in self.files:
            return None
        count = function.__code__.co_argcount - implied
        least = count - len(function.__defaults__ or ())
        return [least, _ANY_NUMBER if function.__code__.co_flags & CO_VARARGS else count]


def exit_status(request: SystemExit) -> int:
    """The status with which Python would end after `sys.exit`."""
    if isinstance(request.code, int | None):
        return (request.code or 0) % _STATUSES
    return 1  # it was given a message


def _of_use(namespace: Namespace, needs: Mapping[str, frozenset[str]]) -> Namespace:
    """The values of these names that have an attribute which is needed."""
    found = {}
    for name in needs.keys() & namespace.keys():
        with contextlib.suppress(Exception):  # the student's own `__getattr__` may do anything
            if any(hasattr(namespace[name], attribute) for attribute in needs[name]):
                found[name] = namespace[name]
    return found


def _run(statement: Statement, namespace: Namespace) -> None:
    target = {"__package__": namespace.get("__package__")} if statement.is_spare else namespace
    try:
        exec(statement.code, target)
    except (ImportError, NameError, TypeError, AttributeError):
        if statement.fallback is None:
            raise
        exec(statement.fallback, target)
    if statement.is_spare:
        for name in target.keys() - vars(builtins).keys():
            namespace.setdefault(name, target[name])


@contextlib.contextmanager
def _modules_set_aside(*names: str) -> Iterator[None]:
    """Within the block these modules and their parts are imported anew. Then the old are back."""

    def take_out() -> dict[str, ModuleType]:
        found = [name for name in sys.modules if name.partition(".")[0] in names] if names else []
        return {name: sys.modules.pop(name) for name in found}

    earlier = take_out()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(earlier)
