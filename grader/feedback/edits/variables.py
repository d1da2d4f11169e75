"""Edits that use another of the function's variables."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.feedback.edits.edit import Edit, Rank, Rule, replacing
from grader.feedback.parsed import Source, called_name
from grader.sandbox.scopes import names_in

# Each variable is tried in each place, so the edits grow with the square of these.
_MOST_KINDRED = 6
_MOST_VARIABLES = 12


class Variables:
    """The variables of one function, or of a script, and how each first gets its value."""

    def __init__(self, nodes: list[ast.AST], source: Source) -> None:
        self.roles: dict[str, str] = {}
        self._first_lines: dict[str, int] = {}
        self._indexed: set[str] = set()
        for node in nodes:
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()) if name != "self":
                    self.roles.setdefault(name, _role_of(node, source))
                    self._first_lines.setdefault(name, node.lineno)
                case ast.Subscript(value=ast.Name(id=name)):
                    self._indexed.add(name)
        self.names = list(self.roles)[:_MOST_VARIABLES]

    def could_stand_for(self, name: str, node: ast.Name, holder: ast.AST | None) -> bool:
        """Rules out edits that would only crash."""
        if self._first_lines[name] > node.lineno and self.roles[name] != "loop":
            return False
        if node.id in self._indexed:
            return self.roles[name] != "size"
        needs_a_number = isinstance(holder, ast.Subscript) or called_name(holder) == "range"
        return not (needs_a_number and name in self._indexed)

    def are_kindred(self, one: str, other: str) -> bool:
        """Whether the two are easily mixed up. In a small function, any two are."""
        roles = {self.roles[one], self.roles[other]}
        return len(self.names) <= _MOST_KINDRED or len(roles) == 1 or roles == {"loop", "parameter"}


def _role_of(variable: ast.AST, source: Source) -> str:
    for holder in source.lineage(variable):
        if isinstance(holder, ast.For | ast.comprehension):
            return "loop"
        if isinstance(holder, ast.stmt):
            break
    if isinstance(variable, ast.arg):
        return "parameter"
    return "size" if "len" in names_in(holder) else "other"


def other_variables(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """Each other variable in place of this one, or of a fixed index."""
    holder = source.parent(node)
    for name in variables.names:
        if isinstance(node, ast.Constant) and isinstance(holder, ast.Subscript):
            if variables.roles[name] == "loop":
                yield Edit(Rank.LIKELY, "wrong-position", holder, {node: name})
        elif isinstance(node, ast.Name) and node.id in variables.roles and node.id != name:
            is_likely = variables.are_kindred(name, node.id) and isinstance(node.ctx, ast.Load)
            rank = Rank.LIKELY if is_likely else Rank.REMOTE
            if variables.could_stand_for(name, node, holder):
                yield replacing(node, name, rank, "wrong-variable")


def other_item(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """A variable in place of a fixed number, or the loop's item in place of what is added up."""
    holder = source.parent(node)
    if isinstance(node, ast.Constant) and isinstance(
        holder, ast.BinOp | ast.AugAssign | ast.Compare
    ):
        for name in variables.names[:_MOST_KINDRED] if type(node.value) is int else ():
            yield Edit(Rank.REMOTE, "fixed-for-variable", holder, {node: name})
    loop = source.enclosing(node, ast.For) if isinstance(node, ast.AugAssign) else None
    if loop and isinstance(node, ast.AugAssign):
        items = {ast.unparse(each) for each in ast.walk(loop) if isinstance(each, ast.Subscript)}
        for item in sorted(items):
            yield Edit(Rank.REMOTE, "wrong-variable", node, {node.value: item})


def other_pair(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """`grid[row][col]`, with two other variables that get their values one after the other."""
    match node:
        case ast.Subscript(value=ast.Subscript(slice=ast.Name() as one), slice=ast.Name() as other):
            for first, second in pairwise(variables.roles):
                if variables.roles[first] == variables.roles[second] != "size":
                    yield Edit(Rank.LIKELY, "wrong-variable", node, {one: first, other: second})


def rule_for(source: Source) -> Rule:
    """Each outermost function has its own variables, and all other code shares the rest."""
    owners: dict[ast.AST, ast.AST | None] = {}
    members: dict[ast.AST | None, list[ast.AST]] = {}
    for _, node in source.nodes:
        functions = [each for each in source.lineage(node) if isinstance(each, ast.FunctionDef)]
        owners[node] = functions[-1] if functions else None
        members.setdefault(owners[node], []).append(node)
    scopes = {owner: Variables(nodes, source) for owner, nodes in members.items()}

    def with_variables(node: ast.AST, source: Source) -> Iterator[Edit]:
        for rule in (other_variables, other_item, other_pair):
            yield from rule(node, source, scopes[owners[node]])

    return with_variables
