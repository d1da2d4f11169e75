"""Tells demo code, which only tries things out, from the top-level code that functions need."""

import ast
from collections.abc import Collection, Sequence

from grader.sandbox.scopes import NAMED_DEFINITIONS, bound_names, free_names, names_in

_DEFINITIONS = (*NAMED_DEFINITIONS, ast.Import, ast.ImportFrom)


def likely_demos(statements: Sequence[ast.stmt], wanted: Collection[str] | None) -> set[int]:
    """The indexes of the statements that touch no variable which is needed later.

    Needed are those that a definition reads, and the `wanted` ones. None stands for them all.
    """
    others = [pair for pair in enumerate(statements) if not isinstance(pair[1], _DEFINITIONS)]
    reads = {
        each.name: free_names(each) for each in statements if isinstance(each, NAMED_DEFINITIONS)
    }
    variables: set[str] = set()
    changeable: set[str] = set()
    for _, statement in others:
        variables |= bound_names(statement)
        if not isinstance(getattr(statement, "value", None), ast.Constant):
            changeable |= bound_names(statement)
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Global):
                changeable.update(node.names)

    needed = set(variables)
    if wanted is not None:
        needed &= set(wanted).union(*reads.values())
    for _, statement in reversed(others):
        if bound_names(statement) & needed:
            needed |= names_in(statement) & variables
    needed |= _users_of(changeable, reads)  # to call one of these may be to fill a table
    demos = set()
    for index, statement in others:
        if needed.isdisjoint(names_in(statement) | bound_names(statement)):
            demos.add(index)
    return demos


def _users_of(names: set[str], reads: dict[str, set[str]]) -> set[str]:
    """The definitions that use one of these names, themselves or through one another."""
    readers: dict[str, set[str]] = {}
    for definition, read in reads.items():
        for name in read:
            readers.setdefault(name, set()).add(definition)
    users: set[str] = set()
    unvisited = list(names)
    while unvisited:
        new = readers.get(unvisited.pop(), set()) - users
        users |= new
        unvisited += new
    return users
