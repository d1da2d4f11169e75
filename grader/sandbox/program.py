"""Compiles a submission, statement by statement, into what a worker loads. Nothing here runs it."""

import __future__

import ast
import contextlib
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from types import CodeType

from grader.sandbox import forgiveness
from grader.sandbox.scopes import NAMED_DEFINITIONS, Owners, bound_names, owners_in
from grader.sandbox.worker.requests import ModuleCode, Statement

_HINTS_AS_TEXT = __future__.annotations.compiler_flag
_RECURSION_TO_COMPILE = 4000  # Python's parser allows expressions about 3,000 deep
_compile: Callable[..., CodeType] = partial(compile, mode="exec", dont_inherit=True, optimize=0)
_NOTHING = _compile("", "")
_FOR_KEYS_AND_BEEPS = ("msvcrt", "winsound")  # only Windows has them


@dataclass(frozen=True)
class Module:
    """One file. It has either its statements or the error that kept it from compiling."""

    file: str
    text: str
    statements: tuple[ast.stmt, ...] = ()
    code: tuple[CodeType, ...] = ()  # one for each statement
    fallbacks: Mapping[int, CodeType] = field(default_factory=dict)  # for statements that fail
    error: SyntaxError | None = None
    added: frozenset[int] = frozenset()  # imports that the kit has copied out of a `__main__` guard
    pauses: frozenset[int] = frozenset()  # `ModuleCode` explains these two
    needs: Mapping[str, frozenset[str]] = field(default_factory=dict)

    @cached_property
    def reads_hints(self) -> bool:
        """Whether the code may look at its own type hints."""
        return any(word in self.text for word in ("__annotations__", "fields(", "signature("))

    @cached_property
    def owners(self) -> Owners:
        """Whose variable each name is, unless it is the module's."""
        with compiling():
            return owners_in(self.statements, self.text) if self.statements else {}

    def compile(self, statement: ast.stmt) -> CodeType:
        """Compiles one statement, such as an edited one, as a part of this file."""
        with compiling():
            return _compile(ast.Module([statement], []), self.file, flags=_HINTS_AS_TEXT)

    def sent(self, skipped: Container[int]) -> ModuleCode:
        """What a worker gets. It leaves the `skipped` statements out, unless it runs a script."""
        statements = []
        for index, (tree, code) in enumerate(zip(self.statements, self.code, strict=True)):
            runs = (index not in skipped, index in self.added, self.fallbacks.get(index))
            statements.append(Statement(index, tree.lineno, code, _could_hang(tree), *runs))
        return ModuleCode(self.file, None if self.error else statements, self.pauses, self.needs)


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

    def with_code(self, name: str, changes: Mapping[int, CodeType]) -> "Program":
        """A copy in which some statements of one module, by their index, have other code."""
        module = self.modules[name]
        code = tuple(changes.get(index, old) for index, old in enumerate(module.code))
        fallbacks = {index: old for index, old in module.fallbacks.items() if index not in changes}
        edited = replace(module, code=code, fallbacks=fallbacks)
        return replace(self, modules={**self.modules, name: edited}, is_edited=True)

    def demos_in(self, file: str) -> set[int]:
        """The statements that seem only to try things out. All of a helper's variables count."""
        wanted = self.variables if file == self.main_module.file else None
        module = self.by_file[file]
        return forgiveness.likely_demos(module.statements, module.owners, wanted)

    def without_demos(self) -> "Program":
        """A copy that loads quickly, but may lack some setting up. As a script it is unchanged."""
        return replace(self, skips_demos=True)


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
    read = {name: forgiveness.variables_read_in(each.statements) for name, each in modules.items()}
    asked = {name: forgiveness.names_asked_for(each.statements) for name, each in modules.items()}
    readers, askers = Counter(chain(*read.values())), Counter(chain(*asked.values()))
    kept = {}
    for name, module in modules.items():
        own = [each for each in module.statements if not isinstance(each, forgiveness.IMPORTS)]
        is_used = any(askers[n] > (n in asked[name]) for n in chain(*map(bound_names, own)))
        if is_used or name == main or name.partition(".")[0] not in sys.stdlib_module_names:
            unshared = [each for each in module.needs if readers[each] == (each in read[name])]
            kept[name] = replace(module, needs={each: module.needs[each] for each in unshared})
    return kept


def _could_hang(statement: ast.stmt) -> bool:
    """False for the commonest statements that run no code."""
    match statement:
        case ast.FunctionDef(decorator_list=[], args=ast.arguments(defaults=[], kw_defaults=[])):
            return False
        case ast.Expr(ast.Constant()) | ast.Import([ast.alias("random" | "math")]):
            return False
    return True


@contextlib.contextmanager
def compiling() -> Iterator[None]:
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
            flags = _compile(text, file).co_flags & _HINTS_AS_TEXT
        with compiling():
            module = _parsed(file, text, variables)
            code = [_compile_own(module, index, flags) for index in range(len(module.statements))]
            return replace(module, code=tuple(code), fallbacks=_fallbacks(module))
    except SyntaxError as error:
        return Module(file, text, error=error)
    except (ValueError, RecursionError, MemoryError) as error:
        return Module(file, text, error=SyntaxError(str(error) or "the code is nested too deeply"))


def _parsed(file: str, text: str, variables: frozenset[str]) -> Module:
    own = list(forgiveness.with_imports_apart(ast.parse(text, file).body))
    top_level = forgiveness.TopLevel(own, text)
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
    if not isinstance(statement, NAMED_DEFINITIONS) and not module.reads_hints:
        flags = _HINTS_AS_TEXT  # it cannot be tried a second time, as a definition can
    try:
        return _compile(ast.Module([statement], []), module.file, flags=flags)
    except RecursionError:  # from Python 3.12, text may be nested more deeply than a tree
        decorators = getattr(statement, "decorator_list", [])
        first = min(node.lineno for node in [statement, *decorators])
        lines = module.text.split("\n")[first - 1 : statement.end_lineno]
        return _compile("\n" * (first - 1) + "\n".join(lines), module.file, flags=flags)


def _fallbacks(module: Module) -> dict[int, CodeType]:
    """Forgives a type hint that this Python cannot work out, and an import that is not needed."""
    fallbacks = {}
    words = Counter(re.findall(r"\w+", re.sub(r"#.*", "", module.text)))
    for index, statement in enumerate(module.statements):
        if isinstance(statement, forgiveness.IMPORTS):
            names = bound_names(statement)
            if index in module.added or all(words[name] == 1 for name in names):
                fallbacks[index] = _NOTHING
            elif getattr(statement, "module", statement.names[0].name) in _FOR_KEYS_AND_BEEPS:
                stand_in = "__import__('unittest.mock').mock.MagicMock()"
                fallbacks[index] = _compile(" = ".join([*names, stand_in]), "")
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
