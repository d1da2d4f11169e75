"""Extra top-level statements that keep a student's demo code from costing anything.

Every function here reads each part of the file a fixed number of times.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from grader.sandbox.scopes import bound_names, locals_of, names_in

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_IMPORTS = (ast.Import, ast.ImportFrom)
_MOST_STAR_IMPORTS = 5  # that are tried for one name


def with_imports_apart(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Splits `import os, msvcrt, random`, so that a module that is absent costs no other."""
    for statement in statements:
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            for alias in statement.names:
                yield ast.copy_location(ast.Import([alias]), statement)
        else:
            yield statement


class _Uses:
    """How the functions of a file use names."""

    def __init__(self, statements: list[ast.stmt]) -> None:
        self.first_use: dict[str, int] = {}  # the index of the statement
        self.called: set[str] = set()
        self.read: set[str] = set()  # otherwise than to call them
        self._callees: set[ast.AST] = set()
        self.attributes: dict[str, set[str]] = defaultdict(set)
        for index, statement in enumerate(statements):
            for function in _outermost_functions(statement):
                own = locals_of(function)
                for node in ast.walk(function):  # a call comes before its parts
                    self._note(node, index, own)

    def _note(self, node: ast.AST, index: int, own: set[str]) -> None:
        if isinstance(node, ast.Name):
            self.first_use.setdefault(node.id, index)
            if node not in self._callees and node.id not in own:
                self.read.add(node.id)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            self.called.add(node.func.id)
            self._callees.add(node.func)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            self.attributes[node.value.id].add(node.attr)


class Repairs:
    """The statements to add to one file."""

    def __init__(self, statements: list[ast.stmt], variables: frozenset[str]) -> None:
        self._statements = statements
        self._variables = variables
        self._binders: dict[str, list[int]] = defaultdict(list)  # indexes, in order
        for index, statement in enumerate(statements):
            for name in _bound_or_deleted(statement):
                self._binders[name].append(index)

    @cached_property
    def _uses(self) -> _Uses:
        return _Uses(self._statements)

    def guarded_imports(self, index: int) -> Iterator[ast.stmt]:
        """The imports under this `if __name__ == "__main__"` that the functions rely on."""
        guard = self._statements[index]
        if not _is_guard(guard):
            return
        assert isinstance(guard, ast.If)
        for inner in with_imports_apart(guard.body):
            if isinstance(inner, _IMPORTS) and any(map(self._is_lacking, bound_names(inner))):
                yield inner

    def restorations(self) -> Iterator[ast.stmt]:
        """Undoes `sum = 0`, `clues = clues(board)` or `random = random.random()` at the end."""
        for name in sorted(self._binders.keys() - {"*"}):
            yield from self._restoring(name)

    def _is_lacking(self, name: str) -> bool:
        return name == "*" or (name in self._uses.first_use and name not in self._unguarded)

    @cached_property
    def _unguarded(self) -> set[str]:
        """The names that are bound outside any `__main__` guard."""
        names: set[str] = set()
        for statement in self._statements:
            if not _is_guard(statement):
                names |= bound_names(statement)
        return names

    def _restoring(self, name: str) -> Iterator[ast.stmt]:
        binders = [self._statements[index] for index in self._binders[name]]
        definitions = [each for each in binders if isinstance(each, ast.FunctionDef)]
        if definitions:
            if len(definitions) < len(binders) and not self._is_a_variable(name):
                yield _unless(f"callable(globals().get({name!r}))", definitions[-1])
        elif isinstance(binders[0], _IMPORTS):
            yield from self._importing_again(name, binders[0])
        elif name in vars(builtins):
            if name in self._uses.called and not self._is_a_variable(name):
                yield _unless(f"callable({name})", ast.parse(f"del {name}").body[0])
        elif "*" in self._binders and name in self._uses.called:
            yield from self._importing_from_stars(name)

    def _is_a_variable(self, name: str) -> bool:
        """Whether its last value is needed, as after `primes = primes()`."""
        return name in self._variables or name in self._uses.read

    def _importing_again(self, name: str, original: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        if not self._is_spoiled_by_demo(name):
            return []
        value = f"globals().get({name!r})"
        if name in self._uses.called:
            is_fit = f"callable({value})"
        elif self._uses.attributes.get(name):
            attributes = sorted(self._uses.attributes[name])
            is_fit = f"[each for each in {attributes} if hasattr({value}, each)]"
        else:
            return []
        aliases = [self._first_alias[name]]
        again: ast.stmt = ast.Import(aliases)
        if isinstance(original, ast.ImportFrom):
            again = ast.ImportFrom(original.module, aliases, original.level)
        return [_unless(is_fit, _if_possible(ast.copy_location(again, original)))]

    def _is_spoiled_by_demo(self, name: str) -> bool:
        """Imports that clash above the functions are the student's mistake, and are left alone."""
        binders = self._binders[name]
        last_star = self._binders.get("*", [-1])[-1]
        if len(binders) == 1 and last_star < binders[0]:
            return False
        if name not in self._uses.first_use:
            return False
        if max(binders[-1], last_star) > max(self._uses.first_use[name], binders[0]):
            return True
        return not isinstance(self._statements[binders[-1]], _IMPORTS)

    @cached_property
    def _first_alias(self) -> dict[str, ast.alias]:
        """For each imported name, its part of the first statement that imports it."""
        found: dict[str, ast.alias] = {}
        for statement in self._statements:
            if isinstance(statement, _IMPORTS):
                for alias in statement.names:
                    (name,) = bound_names(alias)
                    found.setdefault(name, alias)
        return found

    def _importing_from_stars(self, name: str) -> Iterator[ast.stmt]:
        for index in self._binders["*"][:_MOST_STAR_IMPORTS]:
            star = self._statements[index]
            if isinstance(star, ast.ImportFrom):
                again = ast.ImportFrom(star.module, [ast.alias(name)], star.level)
                ast.fix_missing_locations(ast.copy_location(again, star))
                yield _unless(f"callable(globals().get({name!r}))", _if_possible(again))


def _is_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in names_in(statement.test)


def _bound_or_deleted(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Delete):
        return {target.id for target in statement.targets if isinstance(target, ast.Name)}
    return bound_names(statement)


def _outermost_functions(statement: ast.stmt) -> Iterator[ast.AST]:
    unvisited: list[ast.AST] = [statement]
    while unvisited:
        node = unvisited.pop()
        if isinstance(node, _FUNCTIONS):
            yield node
        else:
            unvisited.extend(ast.iter_child_nodes(node))


def _unless(condition: str, repair: ast.stmt) -> ast.stmt:
    (statement,) = ast.parse(f"if not {condition}: pass").body
    assert isinstance(statement, ast.If)
    statement.body = [repair]
    return statement


def _if_possible(an_import: ast.stmt) -> ast.stmt:
    (statement,) = ast.parse("try: pass\nexcept ImportError: pass").body
    assert isinstance(statement, ast.Try)
    statement.body = [an_import]
    return statement
