"""Finds every name and construct that a function uses, itself or through what it calls.

It reads what each name means in the student's modules, classes and functions. Nothing is run.
"""

import ast
import importlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.sandbox.program import Program
from grader.spec.assignment import WHOLE_PROGRAM

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

# To know what `import *` brings, the judge must import the module too. These are safe to import.
KNOWN_LIBRARIES = (
    *("bisect", "collections", "copy", "csv", "datetime", "decimal", "fractions", "functools"),
    *("heapq", "io", "itertools", "json", "math", "operator", "os", "pathlib", "random", "re"),
    *("statistics", "string", "sys", "textwrap", "time"),
)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CONSTRUCTS: dict[str, tuple[type[ast.AST], ...]] = {
    "for": (ast.For, ast.AsyncFor, *_COMPREHENSIONS),
    "comprehension": _COMPREHENSIONS,
    "while": (ast.While,),
    "lambda": (ast.Lambda,),
    "break": (ast.Break,),
    "continue": (ast.Continue,),
    "try": (ast.Try, getattr(ast, "TryStar", ast.Try)),
    "global": (ast.Global,),
}


@dataclass(eq=False)
class Scope:
    """A module, a class or a function, or all the values that one global is given."""

    kind: Literal["module", "class", "function", "value", "namesakes"]
    name: str
    file: str
    line: int = 1
    body: list[ast.AST] = field(default_factory=list)
    outer: "Scope | None" = None
    variables: set[str] = field(default_factory=set)
    definitions: dict[str, "Scope"] = field(default_factory=dict)  # by `def` and `class`
    values: dict[str, "Scope"] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)  # from a local name to the dotted one
    has_star_import: bool = False  # of a module whose names are not in `imports`
    may_be_called: bool = True  # not so for a global that is only given numbers, lists and the like

    def binder_of(self, name: str) -> "Scope | None":
        """The innermost scope that gives the name a meaning."""
        scope: Scope | None = self
        while scope:
            is_visible = scope is self or scope.kind != "class"
            if is_visible and (name in scope.variables or name in scope.imports):
                return scope
            scope = scope.outer
        return None

    def meanings_of(self, name: str) -> "list[Scope]":
        """What this scope itself defines or assigns under the name."""
        return [known[name] for known in (self.definitions, self.values) if name in known]

    def with_inner_scopes(self) -> "Iterator[Scope]":
        """This scope, and every function and class within it."""
        yield self
        for inner in self.definitions.values():
            yield from inner.with_inner_scopes()


def module_scope(name: str, file: str, statements: list[ast.AST]) -> Scope:
    """The scope of a whole file."""
    module = _filled(Scope("module", name, file, body=statements))
    for statement in statements:
        # What a call gives is left out, since it is most often a demo: `best = sorted(data)`.
        if isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Call):
            target = statement.targets[0]
            if isinstance(target, ast.Name):
                _add_value(module, target.id, statement.value)
    for value in module.values.values():
        _filled(value)
    return module


def nodes_in(body: list[ast.AST]) -> Iterator[ast.AST]:
    """The nodes in the order of the text, without the insides of definitions or type hints."""
    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Definition | ast.arg):
            continue
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.AnnAssign):
            children.remove(node.annotation)
        waiting += children[::-1]


def _filled(scope: Scope) -> Scope:
    """Records the names that the scope's body binds."""
    declared_global: set[str] = set()
    for node in nodes_in(scope.body):
        if isinstance(node, Definition):
            scope.variables.add(node.name)
            scope.definitions[node.name] = _defined_by(node, scope)  # the last one holds
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            scope.variables.add(node.id)
        elif isinstance(node, ast.arg):
            scope.variables.add(node.arg)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            _add_imports(scope, node)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            declared_global.update(node.names)
    if scope.outer:
        scope.variables -= declared_global
    return scope


def _defined_by(node: Definition, outer: Scope) -> Scope:
    body: list[ast.AST] = [*node.decorator_list, *node.body]
    if isinstance(node, ast.ClassDef):
        scope = Scope("class", node.name, outer.file, node.lineno, [*node.bases, *body], outer)
    else:
        scope = Scope("function", node.name, outer.file, node.lineno, [node.args, *body], outer)
    return _filled(scope)


def _add_value(module: Scope, name: str, value: ast.expr) -> None:
    """`tidy = sorted` is followed like a definition."""
    if name not in module.values:
        scope = Scope("value", name, module.file, value.lineno, outer=module, may_be_called=False)
        module.values[name] = scope
    scope = module.values[name]
    scope.body.append(value)
    if isinstance(value, ast.Name | ast.Attribute | ast.Lambda):
        scope.may_be_called = True
    if isinstance(value, ast.Lambda):
        scope.kind = "function"


def _add_imports(scope: Scope, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        if isinstance(node, ast.Import) and alias.asname:
            scope.imports[alias.asname] = alias.name
        elif isinstance(node, ast.Import):
            package = alias.name.partition(".")[0]
            scope.imports[package] = package
        elif alias.name != "*":
            scope.imports[alias.asname or alias.name] = f"{node.module}.{alias.name}"
        elif node.module in KNOWN_LIBRARIES:
            library = importlib.import_module(node.module)
            for name in getattr(library, "__all__", dir(library)):
                if not name.startswith("_"):
                    scope.imports[name] = f"{node.module}.{name}"
        else:
            scope.has_star_import = True


class Use(NamedTuple):
    """A name, or a construct such as "while", where it stands in the code. A variable is no use."""

    word: str
    file: str
    line: int
    is_students_own: bool = False  # it names a function or class that the student wrote
    is_method: bool = False


class Link(NamedTuple):
    """One scope refers to another on this line."""

    caller: Scope
    called: Scope
    line: int
    is_certain: bool  # not so for `thing.method`, since `thing` may be of any class


class Reach:
    """All the code that one function, class or whole program may run."""

    def __init__(self, program: Program, name: str, is_script: bool = True) -> None:
        self.uses: list[Use] = []
        self.links: list[Link] = []
        self._modules: dict[str, Scope] = {}
        # Methods and the definitions of helper modules, which `thing.name` may stand for.
        self._members: dict[str, list[Scope]] = {}
        self._namesakes: dict[str, Scope] = {}
        self._exports: dict[str, Scope] = {}  # the helper module that defines each name
        self._fields: set[str] = set()  # the attributes that the student's code sets
        for module_name, module in program.modules.items():
            scope = module_scope(module_name, module.file, list(module.statements))
            self._modules[module_name] = scope
            self._add_members(scope, is_helper=module_name != program.main)
        main = self._modules[program.main]

        starts = [main] if is_script else list(main.definitions.values()) or [main]
        self.heading = None  # the file and line of its `def` or `class`
        if name != WHOLE_PROGRAM:
            starts = self._meanings(name, main)
            if starts:
                self.heading = (starts[0].file, starts[0].line)
        self._walk(starts)

    def _add_members(self, module: Scope, is_helper: bool) -> None:
        if is_helper:
            self._exports |= dict.fromkeys([*module.definitions, *module.values], module)
        for scope in module.with_inner_scopes():
            if scope.kind == "class" or (scope is module and is_helper):
                for member in (*scope.definitions.values(), *scope.values.values()):
                    self._members.setdefault(member.name, []).append(member)
            if scope.kind == "class":
                self._fields |= scope.variables - scope.definitions.keys()
            for node in nodes_in(scope.body):
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    self._fields.add(node.attr)

    def _walk(self, starts: list[Scope]) -> None:
        waiting = deque(starts)
        seen = set(starts)
        while waiting:
            scope = waiting.popleft()
            known_links = len(self.links)
            self._read(scope)
            reached = [link.called for link in self.links[known_links:]]
            if scope.kind == "class":
                reached += scope.definitions.values()
            for other in reached:
                if other not in seen:
                    seen.add(other)
                    waiting.append(other)

    def _read(self, scope: Scope) -> None:
        """Notes the uses and links of one scope."""
        if scope.kind == "namesakes":
            for member in self._members[scope.name]:
                self.links.append(Link(scope, member, member.line, is_certain=True))
        called = set()
        owners = set()  # what stands before a dot
        for node in nodes_in(scope.body):  # a node comes before its parts
            for word, kinds in _CONSTRUCTS.items():
                if isinstance(node, kinds):
                    self.uses.append(Use(word, scope.file, getattr(node, "lineno", scope.line)))
            if isinstance(node, ast.Call):
                called.add(node.func)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self._read_name(node, scope, node in called, node in owners)
            elif isinstance(node, ast.Attribute):
                owners.add(node.value)
                if isinstance(node.ctx, ast.Load):
                    self._read_attribute(node, scope, node in called)

    def _read_name(self, node: ast.Name, scope: Scope, is_called: bool, is_owner: bool) -> None:
        binder = scope.binder_of(node.id)
        meanings = self._meanings(node.id, scope)
        for meaning in meanings:
            if meaning.kind != "function" or not is_owner:  # `f.calls += 1` does not run `f`
                self.links.append(Link(scope, meaning, node.lineno, meaning.kind != "value"))
        if any(meaning.may_be_called for meaning in meanings):
            self.uses.append(Use(node.id, scope.file, node.lineno, is_students_own=True))
        elif binder and node.id in binder.imports and node.id not in binder.variables:
            dotted = binder.imports[node.id]
            for word in dict.fromkeys([dotted, *dotted.split(".")]):
                self.uses.append(Use(word, scope.file, node.lineno))
        elif not binder or (is_called and binder.kind == "module"):  # as in `sum = sum(prices)`
            self.uses.append(Use(node.id, scope.file, node.lineno))

    def _read_attribute(self, node: ast.Attribute, scope: Scope, is_called: bool) -> None:
        owner = getattr(node.value, "id", "")
        binder = scope.binder_of(owner)
        module = binder.imports.get(owner, "") if binder else ""
        is_on_self = owner in ("self", "cls")
        if not is_called and "float_info" in (owner, getattr(node.value, "attr", "")):
            return  # its `max` and `min` are numbers
        if module and module not in self._modules:
            self.uses.append(Use(node.attr, scope.file, node.lineno))
            self.uses.append(Use(f"{module}.{node.attr}", scope.file, node.lineno))
        elif node.attr in self._members:
            is_certain = is_on_self or bool(module)
            self.links.append(Link(scope, self._members_called(node.attr), node.lineno, is_certain))
            # Inside a method `sort`, `self.items.sort()` is the list's and not the student's.
            is_own = is_certain or scope.name != node.attr
            self.uses.append(Use(node.attr, scope.file, node.lineno, is_own, is_method=True))
        elif node.attr not in self._fields or (is_called and not is_on_self):
            self.uses.append(Use(node.attr, scope.file, node.lineno, is_method=True))

    def _members_called(self, name: str) -> Scope:
        """One scope for all members of this name, so that each use of it needs only one link."""
        if name not in self._namesakes:
            first = self._members[name][0]
            self._namesakes[name] = Scope("namesakes", name, first.file, first.line)
        return self._namesakes[name]

    def _meanings(self, name: str, scope: Scope) -> list[Scope]:
        """The student's definitions that a bare name stands for."""
        binder = scope.binder_of(name)
        if binder is None:
            return self._starred(name, scope)
        module, _, member = binder.imports.get(name, "").rpartition(".")
        if module in self._modules and not binder.meanings_of(name):
            return self._modules[module].meanings_of(member)
        return binder.meanings_of(name)

    def _starred(self, name: str, scope: Scope) -> list[Scope]:
        """What a name may mean if it came from a helper by `import *`."""
        while scope.outer:
            scope = scope.outer
        if scope.has_star_import and name in self._exports:
            return self._exports[name].meanings_of(name)
        return []
