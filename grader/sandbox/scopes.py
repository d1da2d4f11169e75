"""Which names a piece of source binds and uses. Nothing here recurses, so depth is no limit."""

import ast
import symtable
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")

NAMED_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# The function, lambda or comprehension whose variable a name is. Other names are not listed.
Owners = Mapping[ast.AST, ast.AST]


def reachable(starts: Iterable[T], step: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, and all that steps lead to. Each is stepped from once, the nearest first."""
    found: set[T] = set()
    waiting = list(starts)
    for item in waiting:  # the list grows as it is read
        if item not in found:
            found.add(item)
            waiting += step(item)
    return found


def nodes_in(trees: Sequence[ast.AST], closed: tuple[type, ...] = ()) -> Iterator[ast.AST]:
    """Like `ast.walk`, but in the order of the text, and never into a `closed` kind of node."""
    unvisited = list(reversed(trees))
    while unvisited:
        node = unvisited.pop()
        yield node
        if not isinstance(node, closed):
            unvisited += reversed(list(ast.iter_child_nodes(node)))


def names_in(tree: ast.AST) -> set[str]:
    """Every name that is read, written or deleted anywhere in the tree."""
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def bound_names(statement: ast.AST) -> set[str]:
    """The names that a statement binds in its own scope. A symbol table knows no statements."""
    names = set()
    of_comprehensions: set[ast.AST] = set()
    for node in nodes_in([statement], (*NAMED_DEFINITIONS, ast.Lambda)):
        if isinstance(node, NAMED_DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.comprehension):
            of_comprehensions.update(ast.walk(node.target))
        elif node in of_comprehensions:
            continue
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def free_names(tree: ast.AST, owners: Owners) -> set[str]:
    """The names that a part of a file may read from its module."""
    names = declared_global(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node not in owners:
            names.add(node.id)
    return names


def declared_global(tree: ast.AST) -> set[str]:
    """The names of all the `global` statements in the tree."""
    return {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}


def owners_in(statements: Sequence[ast.stmt], text: str) -> Owners:
    """Settles whose variable each name is, in a file that compiles.

    Python's symbol table speaks for each `def`. It cannot for lambdas, which may share a line, nor
    from 3.12 for comprehensions, which have no table. Their variables stand in their headings.
    From 3.12 a comprehension's variable may pass for the function's within another comprehension
    or a lambda, so a built-in of that name goes unnoticed there.
    """
    tables = _functions_by_line(text)
    owners: dict[ast.AST, ast.AST] = {}
    unvisited: list[tuple[ast.AST, dict[str, ast.AST | None]]] = [(each, {}) for each in statements]
    while unvisited:
        node, outside = unvisited.pop()
        parts = dict.fromkeys(ast.iter_child_nodes(node), outside)
        if isinstance(node, ast.Name) and (owner := outside.get(node.id)):
            owners[node] = owner
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            table = tables[node.name, node.lineno]
            inside = outside | dict.fromkeys(table.get_locals(), node)
            inside |= dict.fromkeys(table.get_globals())
            parts |= dict.fromkeys(node.body, inside)
        elif isinstance(node, ast.Lambda):
            heading = ast.iter_child_nodes(node.args)
            parameters = [each.arg for each in heading if isinstance(each, ast.arg)]
            parts[node.body] = outside | dict.fromkeys([*parameters, *bound_names(node.body)], node)
        elif isinstance(node, COMPREHENSIONS):
            targets = [name for loop in node.generators for name in bound_names(loop.target)]
            inside = outside | dict.fromkeys(targets, node)
            first = node.generators[0]
            parts = dict.fromkeys([*parts, first.target, *first.ifs], inside)
            del parts[first]
            parts[first.iter] = outside  # it is worked out before the comprehension begins
        unvisited += reversed(parts.items())
    return owners


def _functions_by_line(text: str) -> dict[tuple[str, int], symtable.Function]:
    tables = [symtable.symtable(text, "", "exec")]
    for table in tables:  # the list grows as it is read
        tables += table.get_children()
    functions = [table for table in tables if isinstance(table, symtable.Function)]
    return {(table.get_name(), table.get_lineno()): table for table in functions}
