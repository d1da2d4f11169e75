"""Finds every name and construct that a function uses, itself or through what it calls.

It reads what each name means in the student's modules, classes and functions. Nothing is run.
"""

import ast
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from grader.sandbox.program import Module, Program
from grader.sandbox.scopes import COMPREHENSIONS, NAMED_DEFINITIONS, nodes_in, reachable
from grader.spec.assignment import WHOLE_PROGRAM

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

# To know what `import *` brings, the judge must import the module too. These are safe to import.
KNOWN_LIBRARIES = (
    *("bisect", "collections", "copy", "csv", "datetime", "decimal", "fractions", "functools"),
    *("heapq", "io", "itertools", "json", "math", "operator", "os", "pathlib", "random", "re"),
    *("statistics", "string", "sys", "textwrap", "time"),
)
_UNREAD = (*NAMED_DEFINITIONS, ast.arg)  # a definition is a scope of its own, and a hint is no use
_CONSTRUCTS: dict[str, tuple[type[ast.AST], ...]] = {
    "for": (ast.For, ast.AsyncFor, *COMPREHENSIONS),
    "comprehension": COMPREHENSIONS,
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
    nodes: list[ast.AST] = field(default_factory=list)  # in the order of the text
    variables: set[str] = field(default_factory=set)  # assigned or defined, but not imported
    definitions: dict[str, "Scope"] = field(default_factory=dict)  # by `def` and `class`
    values: dict[str, "Scope"] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)  # from a local name to the dotted one
    has_star_import: bool = False  # of a module whose names are not in `imports`
    may_be_called: bool = True  # not so for a global that is only given numbers, lists and the like

    def meanings_of(self, name: str) -> "list[Scope]":
        """What this scope itself defines or assigns under the name."""
        return [known[name] for known in (self.definitions, self.values) if name in known]


# Any lambda or comprehension. They define and import nothing.
_ANONYMOUS = Scope("function", "", "")


def _nodes_of(body: Sequence[ast.AST]) -> list[ast.AST]:
    """The nodes in the order of the text, without the insides of definitions or type hints."""
    nodes = list(nodes_in(body, _UNREAD))
    hints = [node.annotation for node in nodes if isinstance(node, ast.AnnAssign)]
    in_hints = set(nodes_in(hints, _UNREAD))
    return [node for node in nodes if node not in in_hints]


def _module_scope(name: str, module: Module) -> Scope:
    scope = Scope("module", name, module.file, nodes=_nodes_of(module.statements))
    for statement in module.statements:
        match statement:
            # What a call gives is left out, since it is most often a demo: `best = sorted(data)`.
            case ast.Assign([ast.Name(target), *_], value) if not isinstance(value, ast.Call):
                _add_value(scope, target, value)
    return scope


def _defined_by(node: Definition, file: str) -> Scope:
    body = [*node.decorator_list, *node.body]
    if isinstance(node, ast.ClassDef):
        return Scope("class", node.name, file, node.lineno, _nodes_of([*node.bases, *body]))
    return Scope("function", node.name, file, node.lineno, _nodes_of([node.args, *body]))


def _add_value(module: Scope, name: str, value: ast.expr) -> None:
    """`tidy = sorted` is followed like a definition."""
    if name not in module.values:
        module.values[name] = Scope("value", name, module.file, value.lineno, may_be_called=False)
    scope = module.values[name]
    scope.nodes += _nodes_of([value])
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
        self._owners: dict[ast.AST, ast.AST] = {}
        self._defined: dict[ast.AST, Scope] = {}  # by the `def` or `class`
        self._files: dict[str, Scope] = {}
        for module_name, module in program.modules.items():
            self._owners |= module.owners
            scope = _module_scope(module_name, module)
            self._modules[module_name] = self._files[module.file] = scope
            self._add_members(scope, is_helper=module_name != program.main)
        main = self._modules[program.main]

        starts = [main] if is_script else list(main.definitions.values()) or [main]
        self.heading = None  # the file and line of its `def` or `class`
        if name != WHOLE_PROGRAM:
            starts = self._meanings(name, self._binder_of(ast.Name(name), main))
            if starts:
                self.heading = (starts[0].file, starts[0].line)
        reachable(starts, self._read)

    def _add_members(self, module: Scope, is_helper: bool) -> None:
        """Records what the module, and each function and class in it, imports, defines and sets."""
        scopes = [module]
        for scope in scopes:  # the list grows as it is read
            for node in scope.nodes:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    _add_imports(scope, node)
                elif isinstance(node, Definition):  # of two with one name, the last holds
                    self._defined[node] = _defined_by(node, module.file)
                    scope.definitions[node.name] = self._defined[node]
                    scope.variables.add(node.name)
                elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    self._fields.add(node.attr)
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    is_own = self._binder_of(node, scope) is not _ANONYMOUS
                    if is_own:
                        scope.variables.add(node.id)
            scopes += scope.definitions.values()
            if scope.kind == "class" or (scope is module and is_helper):
                for member in (*scope.definitions.values(), *scope.values.values()):
                    self._members.setdefault(member.name, []).append(member)
            if scope.kind == "class":
                self._fields |= scope.variables - scope.definitions.keys()
        if is_helper:
            self._exports |= dict.fromkeys([*module.definitions, *module.values], module)

    def _read(self, scope: Scope) -> list[Scope]:
        """Notes the uses and links of one scope, and gives the scopes that it leads to."""
        known_links = len(self.links)
        if scope.kind == "namesakes":
            for member in self._members[scope.name]:
                self.links.append(Link(scope, member, member.line, is_certain=True))
        called = set()
        owners = set()  # what stands before a dot
        for node in scope.nodes:  # a node comes before its parts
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
        methods = scope.definitions.values() if scope.kind == "class" else ()
        return [*(link.called for link in self.links[known_links:]), *methods]

    def _read_name(self, node: ast.Name, scope: Scope, is_called: bool, is_owner: bool) -> None:
        binder = self._binder_of(node, scope)
        meanings = self._meanings(node.id, binder)
        for meaning in meanings:
            if meaning.kind != "function" or not is_owner:  # `f.calls += 1` does not run `f`
                self.links.append(Link(scope, meaning, node.lineno, meaning.kind != "value"))
        if any(meaning.may_be_called for meaning in meanings):
            self.uses.append(Use(node.id, scope.file, node.lineno, is_students_own=True))
        elif node.id in binder.imports and node.id not in binder.variables:
            dotted = binder.imports[node.id]
            for word in dict.fromkeys([dotted, *dotted.split(".")]):
                self.uses.append(Use(word, scope.file, node.lineno))
        elif binder.kind == "module" and (is_called or node.id not in binder.variables):
            self.uses.append(Use(node.id, scope.file, node.lineno))  # also in `sum = sum(prices)`

    def _read_attribute(self, node: ast.Attribute, scope: Scope, is_called: bool) -> None:
        owner = getattr(node.value, "id", "")
        module = ""
        if isinstance(node.value, ast.Name):
            module = self._binder_of(node.value, scope).imports.get(owner, "")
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
        first = self._members[name][0]
        return self._namesakes.setdefault(name, Scope("namesakes", name, first.file, first.line))

    def _binder_of(self, name: ast.Name, scope: Scope) -> Scope:
        """The scope that gives a name its meaning. For a built-in, that is the module."""
        if scope.kind == "class" and name.id in scope.variables:
            return scope
        if name in self._owners:
            return self._defined.get(self._owners[name], _ANONYMOUS)
        return scope if name.id in scope.imports else self._files[scope.file]

    def _meanings(self, name: str, binder: Scope) -> list[Scope]:
        """The student's definitions that a bare name stands for."""
        if binder.meanings_of(name):
            return binder.meanings_of(name)
        module, _, member = binder.imports.get(name, "").rpartition(".")
        if module in self._modules:
            return self._modules[module].meanings_of(member)
        is_unbound = name not in binder.variables and name not in binder.imports
        if is_unbound and binder.has_star_import and name in self._exports:
            return self._exports[name].meanings_of(name)
        return []
