"""Reads from a check's text which side of a comparison is the student's.

Authors write `got == want` and `want == got` alike, and a message must not swap the two.
"""

import ast
from collections.abc import Iterable, Iterator
from operator import attrgetter

_FIXTURES = {"student", "program"}
# How surely a value comes from the student's code. A parameter may be a fixture that holds some.
WRITTEN_IN_CHECK, FROM_PARAMETERS, FROM_STUDENT = range(3)

Flow = tuple[set[str], set[str]]  # the first names may affect the values of the second


class Origins:
    """Where the values in one top-level statement of `checks.py` come from."""

    def __init__(self, statement: ast.stmt) -> None:
        self._nodes = list(ast.walk(statement))
        parameters = {node.arg for node in self._nodes if isinstance(node, ast.arg)}
        flows = list(_flows(self._nodes, parameters | _stored_in(statement)))
        self._from_student = _affected_by(_FIXTURES, flows)
        self._from_parameters = _affected_by(parameters, flows)

    def of(self, side: ast.expr) -> int:
        """One of the three grades above."""
        names = _names_in([side])
        if names & self._from_student:
            return FROM_STUDENT
        if names & self._from_parameters:
            return FROM_PARAMETERS
        return WRITTEN_IN_CHECK

    def is_stale(self, side: ast.expr) -> bool:
        """Whether this is a variable that was set before the latest statement with a call."""
        if not isinstance(side, ast.Name):
            return False
        earlier = []
        for node in self._nodes:
            if not isinstance(node, ast.Assign | ast.Expr) or node.lineno > side.lineno:
                continue
            if self._may_call_student(node.value):
                earlier.append(node)
        earlier.sort(key=attrgetter("lineno", "col_offset"))
        return bool(earlier) and side.id not in _stored_in(earlier[-1])

    def _may_call_student(self, value: ast.expr) -> bool:
        for node in ast.walk(value):
            if isinstance(node, ast.Call) and self.of(node.func) != WRITTEN_IN_CHECK:
                return True
        return False


def _flows(nodes: list[ast.AST], variables: set[str]) -> Iterator[Flow]:
    for node in nodes:
        if isinstance(node, ast.Call):  # it may change its arguments, and what it is called on
            names = _names_in([node])
            yield names, names & variables
        elif isinstance(node, ast.If | ast.While):
            yield _names_in([node.test]), _stored_in(node)
        elif isinstance(node, ast.For | ast.comprehension):
            yield _names_in([node.iter]), _stored_in(node)
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr):
            yield _names_in([node]), _stored_in(node)
        elif isinstance(node, ast.With):
            yield _names_in([node]), _stored_in(*node.items)


def _affected_by(sources: set[str], flows: list[Flow]) -> set[str]:
    affected = set(sources)
    count = -1
    while len(affected) > count:
        count = len(affected)
        for causes, effects in flows:
            if causes & affected:
                affected |= effects
    return affected


def _names_in(trees: Iterable[ast.AST]) -> set[str]:
    return {name.id for name in _name_nodes(trees)}


def _stored_in(*trees: ast.AST) -> set[str]:
    return {name.id for name in _name_nodes(trees) if isinstance(name.ctx, ast.Store)}


def _name_nodes(trees: Iterable[ast.AST]) -> Iterator[ast.Name]:
    for tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                yield node
