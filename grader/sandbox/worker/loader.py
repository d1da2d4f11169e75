"""Loads a submission one top-level statement at a time, so that demo code cannot stop the rest."""

import os
import sys
from _thread import _count as running_threads
from importlib.machinery import ModuleSpec, SourceFileLoader
from time import process_time
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.sandbox.worker import faults, scripts
from grader.sandbox.worker.channel import Channel
from grader.sandbox.worker.folder import WorkingFolder
from grader.sandbox.worker.output import Output
from grader.sandbox.worker.requests import SCRIPT, LoadRequest, ModuleCode, Statement
from grader.sandbox.worker.simulated_world import SimulatedWorld

_ANY_NUMBER = 99  # of arguments, for a function that takes `*args`
_TAKES_STAR_ARGS = 0x04
_MOST_FAILED_STATEMENTS = 50  # that are reported


class Loader:
    """Also the import hook through which the student's modules find each other.

    The files are in the working folder too, but what runs is the code that the judge sent.
    """

    def __init__(
        self, world: SimulatedWorld, output: Output, folder: WorkingFolder, channel: Channel
    ) -> None:
        self._world = world
        self._output = output
        self._folder = folder
        self._channel = channel
        self._request = LoadRequest("", {}, 0, as_script=False)
        self._running: list[list[Any]] = []  # a statement, and those in the modules that it imports
        self._failed: list[list[Any]] = []
        self._announces = True
        self.files: frozenset[str] = frozenset()
        self.namespace: dict[str, Any] = {}
        self.is_loading = False
        sys.meta_path.insert(0, self)
        self._take_over_loading_by_path()

    @property
    def is_edited(self) -> bool:
        """Whether the code that runs may differ from the files."""
        return self._request.is_edited

    def load(self, request: LoadRequest) -> dict[str, Any]:
        """Runs the main module, unless it is a script, and tells what it defined."""
        started = process_time()
        self._forget_modules()
        self._request = request
        self.files = self._world.files = frozenset(file for file, _ in request.modules.values())
        self._start_afresh()
        return {
            "functions": self._callables(),
            "exceptions": self._exception_classes(),
            "failed": self._failed[:_MOST_FAILED_STATEMENTS],
            "printed": bool(self._output.finish()),
            "seconds": process_time() - started,
        }

    def reload(self) -> None:
        """Repeats the last load, and tells the judge nothing: it has seen how that goes."""
        self._announces = False
        self._start_afresh()
        self._announces = True
        self._output.finish()

    def run_script(self, *arguments: str) -> None:
        """Runs the main file from its first line, as `python FILE ARGUMENTS` would."""
        self._forget_modules()
        code = self._request.modules[self._request.main]
        module = sys.modules[SCRIPT] = ModuleType(SCRIPT)
        with scripts.as_a_program([code[0], *arguments]):
            self._execute(module, code)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Tells `import` that a module or package is the student's."""
        modules = self._request.modules
        is_package = any(other.startswith(name + ".") for other in modules)
        if not is_package and name not in modules:
            return None
        origin = self._path_of(self._code_of(name))
        return ModuleSpec(name, self, origin=origin, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leaves it to `import` to make the empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Runs one of the student's modules for `import`."""
        self._execute(module, self._code_of(module.__name__))

    def get_code(self, name: str) -> CodeType:
        """Gives a module in one piece, for `runpy`."""
        file, _ = self._code_of(name)
        return compile(self._folder.given.get(file, b""), file, "exec", dont_inherit=True)

    def _code_of(self, name: str) -> ModuleCode:
        return self._request.modules.get(name, ("", []))  # a package needs no file

    def _path_of(self, code: ModuleCode) -> str:
        return os.path.normpath(os.path.join(self._folder.path, code[0]))

    def _forget_modules(self) -> None:
        for name in self._request.modules:
            sys.modules.pop(name, None)

    def _start_afresh(self) -> None:
        self._forget_modules()  # a standard module may have the name of one of them
        self._failed = []
        self.namespace = {}
        self._world.terminal.close_files()
        self._folder.restore()
        self._world.clock.is_remembered = False
        self._world.reseed(self._request.seed)
        if not self._request.as_script:
            self._load_main()

    def _load_main(self) -> None:
        self.is_loading = True
        module = sys.modules[self._request.main] = ModuleType(self._request.main)
        self.exec_module(module)
        self.namespace = vars(module)
        self.is_loading = False
        self._world.clock.is_remembered = self._world.clock.was_read

    def _take_over_loading_by_path(self) -> None:
        """A module that is found by its file, as `importlib` can, is loaded like any other."""
        usual_way = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            for code in self._request.modules.values():
                if self._path_of(code) == os.path.abspath(loader.path):
                    self._execute(module, code)
                    return
            usual_way(loader, module)

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]

    def _execute(self, module: ModuleType, code: ModuleCode) -> None:
        file, statements = code
        if statements is None:
            raise ImportError(f"{file} does not compile")
        namespace = vars(module)
        namespace.update(__file__=self._path_of(code), __builtins__=self._world.builtins)
        if self._request.as_script:
            for *_, statement in statements:
                exec(statement, namespace)
        elif self.is_loading:
            self._execute_forgivingly(file, statements, namespace)
        else:
            # A helper is imported in the middle of a call. Its demo is no part of that call.
            mark = self._output.mark()
            with self._world.call_set_aside():
                self._execute_forgivingly(file, statements, namespace)
            self._output.forget_since(mark)

    def _execute_forgivingly(
        self, file: str, statements: list[Statement], namespace: dict[str, Any]
    ) -> None:
        for index, line, could_hang, code in statements:
            if could_hang and self._announces:
                fault = self._run_announced(code, namespace, [file, index])
            else:
                fault = self._run(code, namespace)
            if fault:
                self._failed.append([file, line, fault])
        self._world.begin()
        self._output.begin()

    def _run_announced(
        self, code: CodeType, namespace: dict[str, Any], place: list[Any]
    ) -> dict[str, Any] | None:
        """Tells the judge first, so that it knows what to skip if this worker is lost."""
        self._running.append(place)
        self._channel.send("statement", place)
        fault = self._run(code, namespace)
        if self.is_loading and running_threads():
            self._channel.give_up({"kind": "threads"})
        if self.is_loading and self._folder.is_full():  # the judge might notice only later
            self._channel.give_up({"kind": "disk"})
        self._running.pop()
        if self._running:
            self._channel.send("statement", self._running[-1])
        elif not self.is_loading:
            self._channel.send("statement", None)
        return fault

    def _run(self, code: CodeType, namespace: dict[str, Any]) -> dict[str, Any] | None:
        self._output.begin()
        self._world.begin()
        fault = None
        try:
            exec(code, namespace)
        except BaseException as error:
            fault = faults.describe(error, self.files)
            if isinstance(error, MemoryError):
                self._channel.give_up(fault)
        return self._world.interruption or fault

    def _callables(self) -> dict[str, list[int] | None]:
        found = {}
        for name, value in self.namespace.items():
            if callable(value):
                found[name] = self._arity(value)
        return found

    def _exception_classes(self) -> list[str]:
        names = []
        for name, value in self.namespace.items():
            if isinstance(value, type) and issubclass(value, Exception):
                names.append(name)
        return names

    def _arity(self, function: Any) -> list[int] | None:
        """The least and most arguments, for a function or class that the student wrote."""
        implied = 0
        if isinstance(function, type):
            function, implied = vars(function).get("__init__"), 1  # `self`
        if type(function) is not FunctionType or function.__code__.co_filename not in self.files:
            return None
        count = function.__code__.co_argcount - implied
        least = count - len(function.__defaults__ or ())
        if function.__code__.co_flags & _TAKES_STAR_ARGS:
            return [least, _ANY_NUMBER]
        return [least, count]
