"""Reads what each name means in a student's modules, classes and functions. Nothing is run."""

import ast
import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

# To know what `import *` brings, the judge must import the module too. These are safe to import.
KNOWN_LIBRARIES = (
    *("bisect", "collections", "copy", "csv", "datetime", "decimal", "fractions", "functools"),
    *("heapq", "io", "itertools", "json", "math", "operator", "os", "pathlib", "random", "re"),
    *("statistics", "string", "sys", "textwrap", "time"),
)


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
