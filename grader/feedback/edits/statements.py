"""Edits to whole lines: one is moved, dropped or added, or a loop is left in another way."""

import ast
from collections.abc import Iterator

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.edits.habits import CHANGERS
from grader.feedback.source import Loop, Source, called_name
from grader.sandbox.scopes import names_in

_Block = ast.For | ast.While | ast.If
_MOST_LINES_MOVED = 6  # a slip of indentation or order is local


def return_inside_loop(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A `return` that ends a loop's body, or its last `else`, may belong after the loop."""
    if not isinstance(node, Loop):
        return
    rank = Rank.TELLING
    if always_leaves(node.body, ast.Return):
        rank = Rank.SLIP  # the loop can never go round twice
    last = _last_statement(node.body)
    if isinstance(last, ast.Return):
        yield Edit(rank, "return-inside-loop", last, {node: [_without(node, last), last]})
        yield replacing(last, "continue", rank, "return-inside-loop")


def always_leaves(block: list[ast.stmt], *exits: type[ast.stmt]) -> bool:
    """Whether every path through a loop's body ends at one of these statements."""
    if not block:
        return False
    for statement in block:
        for node in ast.walk(statement):
            if isinstance(node, ast.Continue):
                return False
    last = block[-1]
    if isinstance(last, ast.If):
        return always_leaves(last.body, *exits) and always_leaves(last.orelse, *exits)
    return isinstance(last, exits)


def _last_statement(block: list[ast.stmt]) -> ast.stmt:
    """The end of a block, or of its last `else`."""
    last = block[-1]
    if isinstance(last, ast.If) and last.orelse:
        return _last_statement(last.orelse)
    return last


def _without(loop: Loop, last: ast.stmt) -> ast.stmt:
    return changed(loop, body=_emptied(loop.body, last))


def _emptied(block: list[ast.stmt], last: ast.stmt) -> list[ast.stmt]:
    end = block[-1]
    if isinstance(end, ast.If) and end is not last:
        return [*block[:-1], changed(end, orelse=_emptied(end.orelse, last))]
    return [*block[:-1], ast.copy_location(ast.Pass(), last)]


def early_exit(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A `break` or `return` where the loop should go on, or the other way round."""
    if isinstance(node, ast.Break | ast.Return):
        # After other lines of its block, it mostly ends a search that has found its answer.
        rank = Rank.TELLING if source.block_of(node)[0] is node else Rank.POSSIBLE
        yield replacing(node, "continue", rank, "loop-left-early")
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Call):
            call_alone = [text(node.value), "continue"]
            yield replacing(node, call_alone, Rank.TELLING, "loop-left-early")
    elif isinstance(node, ast.Continue):
        yield replacing(node, "break", Rank.LIKELY, "loop-not-left")
    elif isinstance(node, ast.If) and isinstance(source.parent(node), Loop):
        for last in node.body[-1:] + node.orelse[-1:]:
            if not isinstance(last, ast.Break | ast.Continue | ast.Return | ast.If):
                yield Edit(Rank.POSSIBLE, "loop-not-left", last, {last: [last, "break"]})


def looped_name(loop: ast.For) -> str:
    """The variable that a loop goes through, directly or by position, or "" if there is none."""
    items = loop.iter
    if called_name(items) in ("enumerate", "range") and isinstance(items, ast.Call):
        for argument in items.args:
            for node in ast.walk(argument):
                if isinstance(node, ast.Call) and called_name(node) == "len" and node.args:
                    return getattr(node.args[0], "id", "")
        if called_name(items) == "enumerate" and items.args:
            items = items.args[0]
    match items:
        case ast.Name(id=name) | ast.Call(func=ast.Attribute(value=ast.Name(id=name))):
            return name
    return ""


def changed_while_looping(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A loop adds to, or removes from, what it is going through."""
    if not isinstance(node, ast.For) or called_name(node.iter) == "range":
        return
    for inner in ast.walk(node):
        if resizes(inner, looped_name(node)):
            over_a_copy: dict[ast.AST, Replacement] = {node.iter: f"list({text(node.iter)})"}
            yield Edit(Rank.SLIP, "changed-while-looping", inner, over_a_copy)
            return


def resizes(node: ast.AST, name: str) -> bool:
    """Whether the node adds to, or removes from, the collection of that name."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr=method)):
            return owner == name and method in (CHANGERS | {"pop"}) - {"sort", "reverse"}
        case ast.Delete():
            return name in names_in(node)
    return False


def out_of_block(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The first line or the last lines of a block may belong outside it."""
    if not isinstance(node, _Block):
        return
    if len(node.body) > 1:
        first, *middle, last = node.body
        before = [first, changed(node, body=[*middle, last])]
        if isinstance(node, Loop) and isinstance(first, ast.Assign):
            yield Edit(Rank.TELLING, "reset-inside-loop", first, {node: before})
        else:
            yield Edit(Rank.TELLING, "wrong-indentation", first, {node: before})
        after = [changed(node, body=[first, *middle]), last]
        yield Edit(Rank.TELLING, "wrong-indentation", last, {node: after})
    for kept in range(max(1, len(node.body) - _MOST_LINES_MOVED), len(node.body) - 1):
        after = [changed(node, body=node.body[:kept]), *node.body[kept:]]
        yield Edit(Rank.LIKELY, "wrong-indentation", node.body[kept], {node: after})
    if len(node.orelse) > 1:
        *others, last = node.orelse
        after = [changed(node, orelse=others), last]
        yield Edit(Rank.TELLING, "wrong-indentation", last, {node: after})


def into_block(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The lines after a block may belong inside it."""
    if not isinstance(node, _Block):
        return
    moved: list[ast.stmt] = []
    for following in _statements_after(node, source):
        if isinstance(following, ast.Return):
            return
        moved.append(following)
        changes: dict[ast.AST, Replacement] = dict.fromkeys(moved, ())
        changes[node] = changed(node, body=[*node.body, *moved])
        rank = Rank.TELLING
        if len(moved) > 1 or isinstance(node, ast.If):
            rank = Rank.POSSIBLE
        yield Edit(rank, "wrong-indentation", moved[0], changes)


def start_inside_loop(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A starting value may have to be set afresh in each round of a later loop."""
    if not isinstance(node, ast.Assign):
        return
    for following in _statements_after(node, source):
        for loop in _nested_loops(following):
            first = loop.body[0]
            yield Edit(Rank.TELLING, "not-reset", node, {node: (), first: [node, first]})


def _nested_loops(statement: ast.stmt) -> Iterator[Loop]:
    if isinstance(statement, Loop):
        yield statement
        for inner in statement.body:
            yield from _nested_loops(inner)


def lines_in_order(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Two neighboring lines, or two branches, may stand the wrong way round."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.If):
        for following in _statements_after(node, source)[:1]:
            if names_in(node) & names_in(following) and not isinstance(following, ast.Return):
                yield Edit(Rank.POSSIBLE, "wrong-order", node, {node: following, following: node})
    match node:
        case ast.If(orelse=[ast.If() as second]):
            first = changed(node, orelse=second.orelse)
            yield replacing(node, changed(second, orelse=[first]), Rank.LIKELY, "branch-order")
    match node:
        case ast.If(orelse=[ast.If(orelse=[ast.If()])]):
            yield replacing(node, _backwards(node), Rank.LIKELY, "branch-order")


def _backwards(first: ast.If) -> list[ast.stmt]:
    """An `if` and all its `elif`s in the opposite order. The `else` stays last."""
    branches = [first]
    while len(branches[-1].orelse) == 1 and isinstance(branches[-1].orelse[0], ast.If):
        branches.append(branches[-1].orelse[0])
    chain = branches[-1].orelse
    for branch in branches:
        chain = [changed(branch, orelse=chain)]
    return chain


def chained_branches(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`elif` where both branches should be able to run, or `if` where only one should."""
    match node:
        case ast.If(orelse=[ast.If() as second]):
            apart = [changed(node, orelse=[]), second]
            yield Edit(Rank.TELLING, "if-or-elif", second, {node: apart})
        case ast.If(orelse=[]):
            chain = [node]
            for following in _statements_after(node, source):
                if not isinstance(following, ast.If) or chain[-1].orelse:
                    break
                chain.append(following)
                joined = following
                for earlier in reversed(chain[:-1]):
                    joined = changed(earlier, orelse=[joined])
                changes: dict[ast.AST, Replacement] = dict.fromkeys(chain, ())
                yield Edit(Rank.LIKELY, "if-or-elif", chain[1], changes | {node: joined})


def swapped_assignments(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Two neighboring lines each give their variable the other's value."""
    if isinstance(node, ast.Assign):
        block = source.block_of(node)
        for following in block[block.index(node) + 1 :][:1]:
            if isinstance(following, ast.Assign):
                one, other = node.value, following.value
                yield Edit(Rank.LIKELY, "swapped-assignments", node, {one: other, other: one})


def backwards_assignment(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`item = best` for `best = item`."""
    match node:
        case ast.Assign(targets=[target], value=ast.Name() | ast.Subscript() | ast.Attribute()):
            turned = f"{text(node.value)} = {text(target)}"
            yield replacing(node, turned, Rank.TELLING, "assignment-backwards")


def _statements_after(statement: ast.stmt, source: Source) -> list[ast.stmt]:
    block = source.block_of(statement)
    start = block.index(statement) + 1
    return block[start : start + _MOST_LINES_MOVED]


RULES = (
    return_inside_loop,
    changed_while_looping,
    early_exit,
    out_of_block,
    into_block,
    start_inside_loop,
    chained_branches,
    lines_in_order,
    swapped_assignments,
    backwards_assignment,
)
