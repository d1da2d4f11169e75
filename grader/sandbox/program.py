"""Compiles a submission, statement by statement, into what a worker loads. Nothing here runs it."""

import __future__

import ast
import contextlib
import re
import sys
import warnings
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import CodeType
from typing import Any

from grader.sandbox import forgiveness
from grader.sandbox.scopes import NAMED_DEFINITIONS, bound_names
from grader.sandbox.worker.requests import ModuleCode, Statement

_HINTS_AS_TEXT = __future__.annotations.compiler_flag
_ALREADY_IMPORTED = {"random", "math", "os", "sys", "time"}  # by every worker, for its own use
_RECURSION_TO_COMPILE = 4000  # Python's parser allows expressions about 3,000 deep
_NOTHING = compile("", "", "exec")


@dataclass(frozen=True)
class Module:
    """One file. It has either its statements or the error that kept it from compiling."""

    file: str
    text: str
    statements: tuple[ast.stmt, ...] = ()
    code: tuple[CodeType | None, ...] = ()  # one for each statement; None leaves it out
    fallbacks: Mapping[int, CodeType] = field(default_factory=dict)  # for statements that fail
    error: SyntaxError | None = None
    added: frozenset[int] = frozenset()  # the kit's own statements, which a script leaves out
    pauses: frozenset[int] = frozenset()  # `ModuleCode` explains these two
    needs: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def compile(self, statement: ast.stmt) -> CodeType:
        """Compiles one statement, such as an edited one, as a part of this file."""
        with _compiling():
            return _compiled(ast.Module([statement], []), self.file, _HINTS_AS_TEXT)

    def for_a_worker(self, skipped: Container[int]) -> tuple[Any, ...]:
        """Its `ModuleCode`, in the plain tuples that `marshal` takes. A script skips nothing."""
        statements: list[Any] = []
        for index, (tree, code) in enumerate(zip(self.statements, self.code, strict=True)):
            if code:
                runs = (index not in skipped, index not in self.added, self.fallbacks.get(index))
                statements.append(
                    tuple(Statement(index, tree.lineno, code, _could_hang(tree), *runs))
                )
        return tuple(
            ModuleCode(self.file, None if self.error else statements, self.pauses, self.needs)
        )


@dataclass(frozen=True)
class Program:
    """A submission's modules by name, and the data files that its code finds beside it."""

    main: str
    modules: dict[str, Module]
    data_files: Mapping[str, bytes] = field(default_factory=dict)
    variables: frozenset[str] = frozenset()  # the names that tests read, and do not call
    skips_demos: bool = False
    is_edited: bool = False

    @property
    def main_module(self) -> Module:
        """The file that is graded."""
        return self.modules[self.main]

    @cached_property
    def by_file(self) -> dict[str, Module]:
        """The modules by the names of their files."""
        return {module.file: module for module in self.modules.values()}

    def files(self) -> dict[str, bytes]:
        """All that is put in the working folder."""
        files = dict(self.data_files)
        for module in self.modules.values():
            files[module.file] = module.text.encode("utf-8", "replace")
        return files

    def has_same_files(self, other: "Program") -> bool:
        """Whether the two are the same submission, whatever has been edited or left out."""
        return self._texts == other._texts and self.data_files == other.data_files

    def with_code(self, name: str, changes: Mapping[int, CodeType | None]) -> "Program":
        """A copy in which some statements of one module, by their index, have other code."""
        module = self.modules[name]
        code = tuple(changes.get(index, old) for index, old in enumerate(module.code))
        fallbacks = {index: old for index, old in module.fallbacks.items() if index not in changes}
        edited = replace(module, code=code, fallbacks=fallbacks)
        return replace(self, modules={**self.modules, name: edited}, is_edited=True)

    def demos_in(self, module: Module) -> set[int]:
        """The statements that seem only to try things out. All of a helper's variables count."""
        is_main = module.file == self.main_module.file
        return forgiveness.likely_demos(module.statements, self.variables if is_main else None)

    def without_demos(self) -> "Program":
        """A copy that loads quickly, but may lack some setting up. As a script it is unchanged."""
        return replace(self, skips_demos=True)

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {module.file: module.text for module in self.modules.values()}


def compile_program(
    main: str,
    sources: Mapping[str, tuple[str, str]],
    data_files: Mapping[str, bytes] | None = None,
    variables: frozenset[str] = frozenset(),
) -> Program:
    """Compiles each module. `sources` gives its file name and text."""
    modules = {name: _compile_module(*source, variables) for name, source in sources.items()}
    if len(modules) > 1:
        modules = _together(main, modules)
    return Program(main, modules, data_files or {}, variables)


def _together(main: str, modules: dict[str, Module]) -> dict[str, Module]:
    """A variable that another file reads keeps its last value, and a stray `random.py` goes."""
    statements = {name: module.statements for name, module in modules.items()}
    suspects = {name for name in modules if name.partition(".")[0] in sys.stdlib_module_names}
    accidents = forgiveness.accidental_namesakes(statements, suspects - {main})
    read = {name: forgiveness.variables_read_in(each) for name, each in statements.items()}
    readers = Counter(variable for each in read.values() for variable in each)
    kept = {}
    for name, module in modules.items():
        if name not in accidents:
            unshared = [each for each in module.needs if readers[each] == int(each in read[name])]
            kept[name] = replace(module, needs={each: module.needs[each] for each in unshared})
    return kept


def _could_hang(statement: ast.stmt) -> bool:
    """False for the statements that plainly run no code of the student's."""
    if isinstance(statement, ast.FunctionDef):
        defaults = statement.args.defaults or statement.args.kw_defaults
        return bool(statement.decorator_list or defaults)
    if isinstance(statement, ast.Import):
        return not all(alias.name in _ALREADY_IMPORTED for alias in statement.names)
    if isinstance(statement, ast.Expr | ast.Assign):
        return not isinstance(statement.value, ast.Constant)
    return True


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """Hides the compiler's warnings, and makes room for a deep tree such as a 500-term sum."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_TO_COMPILE))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        sys.setrecursionlimit(limit)


def _compile_module(file: str, text: str, variables: frozenset[str]) -> Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Whole first: this refuses nesting so deep that building the tree would crash.
            flags = compile(text, file, "exec", dont_inherit=True).co_flags & _HINTS_AS_TEXT
        with _compiling():
            module = _parsed(file, text, variables)
            code = [_compile_own(module, index, flags) for index in range(len(module.statements))]
            return replace(module, code=tuple(code), fallbacks=_fallbacks(module))
    except SyntaxError as error:
        return Module(file, text, error=error)
    except (ValueError, RecursionError, MemoryError) as error:
        return Module(file, text, error=SyntaxError(str(error) or "the code is nested too deeply"))


def _parsed(file: str, text: str, variables: frozenset[str]) -> Module:
    own = list(forgiveness.with_imports_apart(ast.parse(text, file).body))
    top_level = forgiveness.TopLevel(own)
    statements: list[ast.stmt] = []
    added = set()
    for statement in own:
        statements.append(statement)
        for needed in top_level.guarded_imports(statement):
            added.add(len(statements))
            statements.append(needed)
    pauses = forgiveness.pauses(own) if "input" in text else frozenset()
    needs = top_level.needs(variables)
    return Module(file, text, tuple(statements), added=frozenset(added), pauses=pauses, needs=needs)


def _compile_own(module: Module, index: int, flags: int) -> CodeType:
    statement = module.statements[index]
    if index and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return _NOTHING  # compiled alone, a string would become the module's docstring
    if not isinstance(statement, NAMED_DEFINITIONS):
        flags = _HINTS_AS_TEXT  # it cannot be tried a second time, as a definition can
    try:
        return _compiled(ast.Module([statement], []), module.file, flags)
    except RecursionError:  # from Python 3.12, text may be nested more deeply than a tree
        decorators = getattr(statement, "decorator_list", [])
        first = min(node.lineno for node in [statement, *decorators])
        lines = module.text.split("\n")[first - 1 : statement.end_lineno]
        return _compiled("\n" * (first - 1) + "\n".join(lines), module.file, flags)


def _compiled(source: ast.Module | str, file: str, flags: int) -> CodeType:
    code: CodeType = compile(source, file, "exec", flags, dont_inherit=True, optimize=0)
    return code


def _fallbacks(module: Module) -> dict[int, CodeType]:
    """Forgives a type hint that this Python cannot work out, and an import that nothing uses."""
    fallbacks = {}
    words = Counter(re.findall(r"\w+", re.sub(r"#.*", "", module.text)))
    for index, statement in enumerate(module.statements):
        if isinstance(statement, forgiveness.IMPORTS):
            if index in module.added or all(words[name] == 1 for name in bound_names(statement)):
                fallbacks[index] = _NOTHING
        elif _has_hints(statement):
            fallbacks[index] = _compile_own(module, index, _HINTS_AS_TEXT)
    return fallbacks


def _has_hints(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ClassDef):
        return any(isinstance(part, ast.AnnAssign) or _has_hints(part) for part in statement.body)
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        hints = [getattr(node, "annotation", None) for node in ast.walk(statement.args)]
        return bool(statement.returns) or any(hints)
    return False
