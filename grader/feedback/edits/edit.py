"""What an edit is, and how it is written and applied. The student's own tree is never changed."""

import ast
import copy
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from itertools import pairwise, repeat
from typing import Any, TypeVar

from grader.feedback.parsed import Source, line_of
from grader.sandbox.program import Program

Node = TypeVar("Node", bound=ast.AST)

# Source text or a node. A statement may also give way to several, or to none.
Replacement = str | ast.AST | Sequence[str | ast.stmt]
_CAPITAL = re.compile(r"\b([A-Z])\b")


class Rank(IntEnum):
    """How well an edit's success singles out its line. Lower ranks are tried first."""

    SLIP = 0  # the code as it stands cannot be what was meant
    HABIT = 1  # a well-known beginners' mistake
    TELLING = 2
    LIKELY = 3
    POSSIBLE = 4  # such as adding 1, which can make up for a slip somewhere else
    REMOTE = 5  # such as any other variable


@dataclass(frozen=True, eq=False)
class Edit:
    """A change to try, and the mistake that its success would show."""

    rank: Rank
    mistake: str  # an id in the catalogue
    subject: ast.AST  # the code that is to blame
    changes: Mapping[ast.AST, Replacement]
    kind: object = None  # a slip is often made twice, so edits of one kind are also tried together
    parts: tuple["Edit", ...] = ()  # if it is made of such edits


# Looks at one node, and yields the edits that are worth trying there.
Rule = Callable[[ast.AST, Source], Iterator[Edit]]


def replacing(
    node: ast.AST, new: Replacement, rank: Rank, mistake: str, kind: object = None
) -> Edit:
    """The edit that replaces one node, and blames it."""
    return Edit(rank, mistake, node, {node: new}, kind)


def together(parts: Sequence[Edit]) -> Edit:
    """Edits of one kind as one, which blames the first."""
    changes = {node: new for part in parts for node, new in part.changes.items()}
    return replace(parts[0], changes=changes, parts=tuple(parts))


def repeated_slips(edits: Sequence[Edit]) -> Iterator[Edit]:
    """All the edits of each kind together, and each two of them that are close."""
    kinds: dict[object, list[Edit]] = {}
    for edit in edits:
        if edit.kind:
            kinds.setdefault(edit.kind, []).append(edit)
    for alike in kinds.values():
        if len(alike) > 1:
            yield together(alike)
        for one, other in pairwise(alike if len(alike) > 2 else ()):
            if line_of(other.subject) - line_of(one.subject) <= 1:
                yield together([one, other])


def text(node: ast.AST) -> str:
    """An expression as source text that can stand inside any other."""
    code = ast.unparse(node)
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        return code
    return f"({code})"


def changed(node: Node, **fields: Any) -> Node:
    """A shallow copy of the node, in which these fields differ."""
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def rewrites(rank: Rank, mistake: str, *changes: str, blames: str = "") -> Rule:
    """A rule that is written as code before and after, such as "not A -> A".

    A capital stands for a part of the student's code: `V` for one variable, `N` for a whole number,
    `M` for the name after a dot, and any other for any expression. With `;` at its end, code is a
    line by itself. An edit blames the whole, or the part that `blames` stands for.
    """
    sides = [change.split(" -> ") for change in changes]

    def rule(node: ast.AST, source: Source) -> Iterator[Edit]:
        for old, new in sides:
            parts: dict[str, ast.AST] = {}
            if _fits(_pattern(old), node, parts):
                filled = "".join(text(parts[x]) if x in parts else x for x in _CAPITAL.split(new))
                yield Edit(rank, mistake, parts.get(blames, node), {node: filled}, (old, new))

    return rule


@cache
def _pattern(code: str) -> ast.AST:
    (statement,) = ast.parse(code).body
    if isinstance(statement, ast.Expr) and not code.endswith(";"):
        return statement.value
    return statement


def _fits(pattern: Any, node: Any, parts: dict[str, ast.AST]) -> bool:
    """Notes in `parts` what each capital stands for."""
    if type(pattern) is ast.Name and _CAPITAL.fullmatch(pattern.id):
        first = parts.setdefault(pattern.id, node)
        if pattern.id == "N":
            return isinstance(node, ast.Constant) and isinstance(node.value, int)
        is_a_variable = isinstance(node, ast.Name) and getattr(first, "id", "") == node.id
        return is_a_variable if pattern.id == "V" else isinstance(node, ast.expr)
    if pattern == "M":
        parts["M"] = ast.Name(node)
        return True
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, ast.AST):
        fields = ast.iter_fields(pattern)
        return all(_fits(value, getattr(node, name, None), parts) for name, value in fields)
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(map(_fits, pattern, node, repeat(parts)))
    return bool(pattern == node)


def with_edit(program: Program, source: Source, edit: Edit) -> Program | None:
    """The program after the edit, or None if that does not compile."""
    holders: set[ast.AST] = set()
    for node in edit.changes:
        holders.update(source.lineage(node))
    try:
        for part in {source.part_of(node) for node in edit.changes}:
            statements = _rebuilt(part.tree, edit.changes, holders)
            code = program.modules[part.module].compile(_as_one(statements, part.tree))
            program = program.with_code(part.module, {part.position: code})
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return None
    return program


def _rebuilt(node: Any, changes: Mapping[ast.AST, Replacement], holders: set[ast.AST]) -> list[Any]:
    """What stands in the node's place. Only the nodes that hold a change are copied."""
    if not isinstance(node, ast.AST) or node not in holders:
        return [node]
    twin = copy.copy(node)
    for field, content in ast.iter_fields(node):
        if isinstance(content, list):
            items = []
            for item in content:
                items += _rebuilt(item, changes, holders)
            if field == "body" and not items:
                items = _parsed("pass", content[0])
            setattr(twin, field, items)
        else:
            setattr(twin, field, _rebuilt(content, changes, holders)[0])
    # A replacement that holds the node itself gets it with the changes that lie within.
    return [twin if new is node else new for new in _parsed(changes.get(node, node), node)]


def _parsed(new: Replacement, old: ast.AST) -> list[ast.AST]:
    if isinstance(new, ast.AST):
        return [new]
    if not isinstance(new, str):
        nodes = []
        for statement in new:
            nodes += _parsed(statement, old)
        return nodes
    if isinstance(old, ast.stmt):
        return list(ast.increment_lineno(ast.parse(new), line_of(old) - 1).body)
    expression = ast.increment_lineno(ast.parse(new, mode="eval").body, line_of(old) - 1)
    if hasattr(old, "ctx") and not isinstance(old.ctx, ast.Load):
        expression = changed(expression, ctx=old.ctx)
    return [expression]


def _as_one(statements: list[ast.stmt], old: ast.stmt) -> ast.stmt:
    """A program holds one statement at each top-level position."""
    if len(statements) == 1:
        return statements[0]
    wrapper = ast.parse("if True: pass").body[0]
    if statements:
        wrapper = changed(wrapper, body=statements)
    return ast.copy_location(wrapper, old)
