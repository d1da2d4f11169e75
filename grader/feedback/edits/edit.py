"""What an edit is, and how it is applied. The student's own tree is never changed."""

import ast
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from grader.feedback.source import Source, line_of
from grader.sandbox.program import Program

Node = TypeVar("Node", bound=ast.AST)

# Source text or a node. A statement may also give way to several, or to none.
Replacement = str | ast.AST | Sequence[str | ast.stmt]


class Rank(IntEnum):
    """How well an edit's success singles out its line. Lower ranks are tried first."""

    SLIP = 0  # the code as it stands cannot be what was meant
    HABIT = 1  # a well-known beginners' mistake
    TELLING = 2
    LIKELY = 3
    POSSIBLE = 4  # such as adding 1, which can make up for a slip somewhere else
    REMOTE = 5
    ADDITION = 6  # a new line or condition, which often fits in several places


@dataclass(frozen=True, eq=False)
class Edit:
    """A change to try, and the mistake that its success would show."""

    rank: Rank
    mistake: str  # an id in the catalogue
    subject: ast.AST  # the code that is to blame
    changes: Mapping[ast.AST, Replacement]


# Looks at one node, and yields the edits that are worth trying there.
Rule = Callable[[ast.AST, Source], Iterator[Edit]]


def replacing(node: ast.AST, new: Replacement, rank: Rank, mistake: str) -> Edit:
    """The edit that replaces one node, and blames it."""
    return Edit(rank, mistake, node, {node: new})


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
    if node in changes:
        return _parsed(changes[node], node)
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
    return [twin]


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
