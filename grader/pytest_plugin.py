"""Lets plain `pytest` in a spec folder run its tests on the solution, as an editor's debugger does.

Nothing is confined here, and what is judged outside a worker, such as `like_solution`, passes.
pytest loads this module wherever the kit is installed, so it does nothing in any other folder.
"""

import contextlib
import doctest
import importlib
import io
import runpy
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.sandbox.worker.runs import Program, Run


def pytest_configure(config: pytest.Config) -> None:
    """Looks for `assignment.toml` at and above the first path that pytest was given."""
    given = config.args[0].partition("::")[0] if config.args else "."
    start = (config.invocation_params.dir / given).resolve()
    for folder in (start, *start.parents):
        if (folder / "assignment.toml").is_file():
            config.pluginmanager.register(SpecFolder(folder))
            return


class SpecFolder:
    """The plugin for one assignment."""

    def __init__(self, folder: Path) -> None:
        from grader.checks.sources import Sources
        from grader.errors import UsageError
        from grader.sandbox.worker import authors, runs
        from grader.spec.assignment_file import read_assignment

        try:
            self._sources = Sources(read_assignment(str(folder)))
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        self._assignment = assignment = self._sources.assignment
        self._runs = runs
        self._listed = {assignment.path_of_test(path): path for path in assignment.test_paths}
        sys.path[:0] = map(str, (assignment.solution, assignment.starter, folder))
        authors.StandIns().install()

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        """Only the files that the assignment lists hold its tests."""
        return not any(path.is_relative_to(collection_path) for path in self._listed)

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Any:
        """Collects each listed file once, whatever it is called."""
        usual = yield
        if file_path not in self._listed:
            return usual
        module = pytest.Module.from_parent(parent, path=file_path)
        for file, listed in self._sources.doctests.items():
            if listed == self._listed[file_path]:
                module.obj = ModuleType(file)
                vars(module.obj)["__doctest__"] = self._run_examples
                exec(self._sources.texts[file], vars(module.obj))
        return [module]

    @pytest.fixture(autouse=True)
    def _working_folder(self, tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
        """Each test finds the files that it would in a worker, and cannot spoil the spec's own."""
        assignment = self._assignment
        self._given = self._sources.data_for(self._sources.trees())
        for name in assignment.data:
            self._given[name] = (assignment.starter / name).read_bytes()
        self._given[assignment.file] = (assignment.solution / assignment.file).read_bytes()
        self._new_folder = partial(tmp_path_factory.mktemp, "work")
        with self._in_folder_with({}):
            yield

    @pytest.fixture
    def student(self) -> ModuleType:
        """The solution's module."""
        module = importlib.import_module(self._assignment.module)
        self._runs.offer_run(vars(module), self._run)
        return module

    @pytest.fixture
    def program(self) -> "Program":
        """The solution, to run as a script."""
        return self._runs.Program(self._run, self._run_script)

    def _run_script(self, *arguments: str) -> None:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", [self._assignment.file, *arguments])
            path = self._assignment.solution / self._assignment.file
            runpy.run_path(str(path), run_name="__main__")

    def _run(self, run: "Run", function: Callable[..., Any]) -> None:
        screen = io.StringIO()
        keyboard = io.StringIO("".join(f"{line}\n" for line in run.typed or ()))
        with self._in_folder_with(run.added) as folder, pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", keyboard)
            patch.setattr(sys, "stdout", screen)
            run.call(function)
        run.printed = screen.getvalue()
        for path in folder.rglob("*"):
            if path.is_file() and path.suffix != ".py":
                run.files[path.relative_to(folder).as_posix()] = path.read_text("utf-8", "replace")

    @contextlib.contextmanager
    def _in_folder_with(self, added: dict[str, bytes]) -> Iterator[Path]:
        folder = self._new_folder()
        for name, content in (self._given | added).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            yield folder

    def _run_examples(self, text: str, is_docstring: bool, is_decoy: bool) -> None:
        names = vars(importlib.import_module(self._assignment.module)) if is_docstring else {}
        examples = doctest.DocTestParser().get_doctest(text, dict(names), "examples", None, 0)
        results = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(examples)
        assert not results.failed
