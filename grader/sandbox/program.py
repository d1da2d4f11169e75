"""Compiles a submission, statement by statement, into what a worker loads. Nothing here runs it."""

import __future__

import ast
import contextlib
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import CodeType

from grader.sandbox import demos
from grader.sandbox.repairs import Repairs, with_imports_apart
from grader.sandbox.scopes import NAMED_DEFINITIONS, bound_names
from grader.sandbox.shadowing import accidental_namesakes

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
    demos: frozenset[int] = frozenset()  # statements that only a script runs

    def compile(self, statement: ast.stmt) -> CodeType:
        """Compiles one statement, such as an edited one, as a part of this file."""
        with _compiling():
            return _compiled(ast.Module([statement], []), self.file, _HINTS_AS_TEXT)

    @cached_property
    def pauses(self) -> frozenset[int]:
        """The lines, outside any loop, that wait for Enter and have no use for what is typed."""
        if "input" not in self.text:
            return frozenset()
        nodes = list(ast.walk(ast.Module(list(self.statements), [])))
        read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        lines: set[int] = set()
        for node in nodes:
            match node:
                case ast.Expr(ast.Call(ast.Name("input")) as call):
                    lines.add(call.lineno)
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("input")) as call):
                    if name not in read:
                        lines.add(call.lineno)
        for node in nodes:
            if isinstance(node, ast.For | ast.While):
                lines.difference_update(range(node.lineno, (node.end_lineno or 0) + 1))
        return frozenset(lines)


@dataclass(frozen=True)
class Program:
    """A submission's modules by name, and the data files that its code finds beside it."""

    main: str
    modules: dict[str, Module]
    data_files: Mapping[str, bytes] = field(default_factory=dict)
    variables: frozenset[str] = frozenset()  # the names that tests read, and do not call
    has_no_demos: bool = False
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
        return demos.likely_demos(module.statements, self.variables if is_main else None)

    def without_demos(self) -> "Program":
        """A copy that loads quickly, but may lack some setting up. As a script it is unchanged."""
        modules = {}
        for name, module in self.modules.items():
            modules[name] = replace(module, demos=frozenset(self.demos_in(module)))
        return replace(self, modules=modules, has_no_demos=True)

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
    modules = {}
    for name, (file, text) in sources.items():
        modules[name] = _compile_module(file, text, variables)
    suspects = set()
    for name in modules.keys() - {main}:
        if name.partition(".")[0] in sys.stdlib_module_names:
            suspects.add(name)
    if suspects:
        statements = {name: module.statements for name, module in modules.items()}
        for name in accidental_namesakes(statements, suspects):
            del modules[name]
    return Program(main, modules, data_files or {}, variables)


def could_hang(statement: ast.stmt) -> bool:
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
            statements, added = _with_repairs(ast.parse(text, file), variables)
            module = Module(file, text, tuple(statements), added=frozenset(added))
            code = [_compile_own(module, index, flags) for index in range(len(statements))]
            return replace(module, code=tuple(code), fallbacks=_fallbacks(module))
    except SyntaxError as error:
        return Module(file, text, error=error)
    except (ValueError, RecursionError, MemoryError) as error:
        return Module(file, text, error=SyntaxError(str(error) or "the code is nested too deeply"))


def _with_repairs(tree: ast.Module, variables: frozenset[str]) -> tuple[list[ast.stmt], list[int]]:
    """The statements to run, and the indexes of those that the kit added."""
    own = list(with_imports_apart(tree.body))
    repairs = Repairs(own, variables)
    statements: list[ast.stmt] = []
    added: list[int] = []
    for index, statement in enumerate(own):
        statements.append(statement)
        for repair in repairs.guarded_imports(index):
            added.append(len(statements))
            statements.append(repair)
    for repair in repairs.restorations():
        added.append(len(statements))
        statements.append(repair)
    return statements, added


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
        if isinstance(statement, ast.Import | ast.ImportFrom):
            if all(words[name] == 1 for name in bound_names(statement)):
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
