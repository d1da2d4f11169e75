"""Finds every name and loop that a function uses, itself or through what it calls."""

import ast
from collections import deque
from typing import NamedTuple

from grader.checks.namespaces import Scope, module_scope, nodes_in
from grader.sandbox.program import Program
from grader.spec.assignment import WHOLE_PROGRAM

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
