"""Reads a submission to find what may be forgiven: demo code, unused imports and closing pauses.

None of it changes what code does where plain Python runs it without an error or a hang. Each
function here reads each part of a file a fixed number of times.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TypeGuard

from grader.sandbox import scopes
from grader.sandbox.scopes import NAMED_DEFINITIONS, bound_names, names_in, nodes_in

IMPORTS = (ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_CALLED, _READ = "__call__", ""  # beside an attribute, the ways in which a name may be used

Statements = Sequence[ast.stmt]


def with_imports_apart(statements: Statements) -> Iterator[ast.stmt]:
    """Splits `import os, msvcrt, random`, so that a module that is absent costs no other."""
    for statement in statements:
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            for alias in statement.names:
                yield ast.copy_location(ast.Import([alias]), statement)
        else:
            yield statement


def is_main_guard(statement: ast.stmt) -> TypeGuard[ast.If]:
    """Whether it is `if __name__ == "__main__"`, however that is spelled."""
    return isinstance(statement, ast.If) and "__name__" in names_in(statement.test)


class TopLevel:
    """The statements of one file, and what its functions need of them."""

    def __init__(self, statements: Statements, text: str) -> None:
        self._statements = statements
        self._text = text
        self._binders: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in statements:
            is_deletion = isinstance(statement, ast.Delete)
            for name in names_in(statement) if is_deletion else bound_names(statement):
                self._binders[name].append(statement)

    def guarded_imports(self, guard: ast.stmt) -> Iterator[ast.stmt]:
        """The imports under `if __name__ == "__main__"` of names that functions may lack."""
        if is_main_guard(guard):
            for inner in with_imports_apart(guard.body):
                names = bound_names(inner) if isinstance(inner, IMPORTS) else ()
                if any(name == "*" or name in self._uses for name in names):
                    yield inner

    def needs(self, variables: Collection[str]) -> dict[str, frozenset[str]]:
        """The functions and modules that are rebound, as by `sum = 0` or `clues = clues(board)`.

        Each has the attributes that are used. A name whose value itself is read, by a function or
        as one of the `variables`, is meant to change. So are imports that clash above all else.
        """
        needs = {}
        stars = self._binders.get("*", [])
        lines = [each.lineno for each in self._statements if isinstance(each, NAMED_DEFINITIONS)]
        opening = min(lines, default=0)
        for name, binders in self._binders.items():
            is_rebound = len(binders) + len(stars) > 1 or name in vars(builtins)
            if not is_rebound or name in variables or _READ in self._uses.get(name, ()):
                continue
            used = set(self._uses.get(name, ()))
            if any(isinstance(binder, ast.FunctionDef) for binder in binders):
                used.add(_CALLED)
            elif not isinstance(binders[0], IMPORTS):
                used &= {_CALLED}
            last = [binders[-1], *stars[-1:]]
            is_clash = all(isinstance(each, IMPORTS) and each.lineno < opening for each in last)
            if used and not is_clash:
                needs[name] = frozenset(used)
        return needs

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        """How the functions use each name that they take from the module."""
        uses: dict[str, set[str]] = defaultdict(set)
        owners = scopes.owners_in(self._statements, self._text)
        outermost = nodes_in(self._statements, closed=_FUNCTIONS)
        functions = [node for node in outermost if isinstance(node, _FUNCTIONS)]
        for used, way in _ways_of_use(functions):
            if isinstance(used, ast.Name) and used not in owners:
                uses[used.id].add(way)
        return uses


def variables_read_in(statements: Statements) -> set[str]:
    """The names and attributes that a file uses otherwise than to call them."""
    used = [node for node, way in _ways_of_use(statements) if way != _CALLED]
    return {node.id if isinstance(node, ast.Name) else node.attr for node in used}


def likely_demos(
    statements: Statements, owners: scopes.Owners, wanted: Collection[str] | None
) -> set[int]:
    """The indexes of the statements that touch nothing which is needed later.

    Needed are the variables that a definition reads, and the `wanted` ones. None stands for all.
    """
    definitions = [each for each in statements if isinstance(each, NAMED_DEFINITIONS)]
    reads = {each.name: scopes.free_names(each, owners) for each in definitions}
    others = {
        index: statement
        for index, statement in enumerate(statements)
        if not isinstance(statement, NAMED_DEFINITIONS + IMPORTS)
    }
    variables: set[str] = set()
    # What may keep something from one statement to the next: a file, a class, a cache or a table.
    keeping = {each.name for each in definitions if _may_keep_things(each)} | {"open"}
    for statement in others.values():
        variables |= bound_names(statement)
        if not isinstance(getattr(statement, "value", None), ast.Constant):
            keeping |= bound_names(statement)
    keeping.update(*map(scopes.declared_global, statements))

    needed = set(variables) if wanted is None else variables & set(wanted).union(*reads.values())
    for statement in reversed(others.values()):
        if bound_names(statement) & needed:
            needed |= names_in(statement) & variables
    needed |= _users_of(keeping, reads) | (keeping - variables)
    return {
        index
        for index, statement in others.items()
        if needed.isdisjoint(names_in(statement) | bound_names(statement))
    }


def pauses(statements: Statements) -> frozenset[int]:
    """The lines, outside any loop, that wait for Enter and have no use for what is typed."""
    nodes = list(nodes_in(statements))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    lines: set[int] = set()
    for node in nodes if "EOFError" not in read else ():  # then the program means to meet the end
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


def names_asked_for(statements: Statements) -> set[str]:
    """The names that a file may be taking from other modules."""
    nodes = list(nodes_in(statements))
    names = {node.name for node in nodes if isinstance(node, ast.alias)}
    if "*" in names:
        names.update(*map(names_in, statements))
    return names | {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def _ways_of_use(trees: Sequence[ast.AST]) -> Iterator[tuple[ast.Name | ast.Attribute, str]]:
    """Each name and attribute, with `_CALLED`, `_READ` or the attribute that is taken from it."""
    ways: dict[ast.AST, str] = {}
    for node in nodes_in(trees):  # a node comes before its parts
        if isinstance(node, ast.Call):
            ways[node.func] = _CALLED
        elif isinstance(node, ast.Attribute):
            ways[node.value] = node.attr
        if isinstance(node, ast.Name | ast.Attribute):
            yield node, ways.get(node, _READ)


def _may_keep_things(definition: ast.stmt) -> bool:
    if isinstance(definition, ast.FunctionDef) and not definition.decorator_list:
        return not all(isinstance(each, ast.Constant) for each in definition.args.defaults)
    return True


def _users_of(names: set[str], reads: dict[str, set[str]]) -> set[str]:
    """The definitions that use one of these names, themselves or through one another."""
    readers: dict[str, set[str]] = defaultdict(set)
    for definition, read in reads.items():
        for name in read:
            readers[name].add(definition)
    direct_users = [user for name in names for user in readers[name]]
    return scopes.reachable(direct_users, lambda user: readers[user])
