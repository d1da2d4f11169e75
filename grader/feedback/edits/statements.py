"""Edits to whole lines: one is moved, dropped or added, or a loop is left in another way."""

import ast
import re
from collections.abc import Iterator

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.edits.habits import CHANGERS
from grader.feedback.parsed import Loop, Source, branches_of, called_name, sets_a_fixed_value
from grader.sandbox.scopes import bound_names, names_in

_Step = ast.Assign | ast.AugAssign | ast.Expr
_Block = ast.For | ast.While | ast.If
_MOST_LINES_MOVED = 6  # a slip of indentation or order is local
_RESIZERS = (CHANGERS | {"pop"}) - {"sort", "reverse"}


def return_inside_loop(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A `return` that ends a loop's body, or a last branch, may belong after the loop."""
    if not isinstance(node, Loop):
        return
    rank = Rank.TELLING
    last = next((each for each in node.body if _always_leaves([each], ast.Return)), node.body[-1])
    if _always_leaves(node.body[: node.body.index(last) + 1], ast.Return):
        rank = Rank.SLIP  # the loop can never go round twice
    for line in _closing_returns(last):
        yield Edit(rank, "return-inside-loop", line, {line: "pass", node: [node, line]})
        yield replacing(line, "continue", rank, "return-inside-loop")


def _closing_returns(line: ast.stmt) -> list[ast.Return]:
    """Those that end its last branch or its loop. One that stands alone under an `if` is meant."""
    match line:
        case ast.If(body=[ast.Return() as one], orelse=[ast.Return() as other]):
            return [other, one]
        case ast.For() | ast.While() | ast.If(orelse=[_, *_]) | ast.If(body=[_, _, *_]):
            return _closing_returns((line.orelse or line.body)[-1])
    return [line] if isinstance(line, ast.Return) else []


def _always_leaves(block: list[ast.stmt], *exits: type[ast.stmt]) -> bool:
    """Whether every path through a loop's body ends at one of these statements."""
    nodes = [node for statement in block for node in ast.walk(statement)]
    if not block or ast.Continue in map(type, nodes):
        return False
    last = block[-1]
    if isinstance(last, ast.If):
        return _always_leaves(last.body, *exits) and _always_leaves(last.orelse, *exits)
    return isinstance(last, exits)


def early_exit(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A `break` or `return` where the loop should go on, or the other way round."""
    if isinstance(node, ast.Break | ast.Return):
        # After other lines of its block, it mostly ends a search that has found its answer.
        rank = Rank.TELLING if source.block_of(node)[0] is node else Rank.POSSIBLE
        loop = source.enclosing(node, ast.For) if isinstance(node, ast.Break) else None
        if loop and _always_leaves(loop.body, ast.Break, ast.Return):
            rank = Rank.SLIP  # the loop can never go round twice
        yield replacing(node, "continue", rank, "loop-left-early")
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Call):
            call_alone = [text(node.value), "continue"]
            yield replacing(node, call_alone, Rank.TELLING, "loop-left-early")
    elif isinstance(node, ast.Continue):
        yield replacing(node, "break", Rank.LIKELY, "loop-not-left")
    elif isinstance(node, ast.If) and isinstance(outer := source.parent(node), Loop):
        for last in node.body[-1:] + node.orelse[-1:]:
            sets_its_flag = bound_names(last) & names_in(getattr(outer, "test", ast.Pass()))
            if isinstance(last, _Step) and not sets_its_flag:
                yield Edit(Rank.POSSIBLE, "loop-not-left", last, {last: [last, "break"]})


def changed_while_looping(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A loop adds to, or removes from, what it is going through."""
    if isinstance(node, ast.For) and called_name(node.iter) != "range":
        for change in list(resizings(node, parts_of(node.iter)))[:1]:
            over_a_copy: dict[ast.AST, Replacement] = {node.iter: f"list({text(node.iter)})"}
            yield Edit(Rank.SLIP, "changed-while-looping", change, over_a_copy)


def parts_of(expression: ast.expr) -> set[str]:
    """The code of each value within it, such as `game` and `game["rows"]`."""
    return set(map(ast.unparse, ast.walk(expression)))


def resizings(loop: ast.For, names: set[str]) -> Iterator[ast.AST]:
    """The code in a loop that adds to, or removes from, one of these collections."""
    for node in ast.walk(loop):
        match node:
            case ast.Call(ast.Attribute(owner)) | ast.Delete([ast.Subscript(owner)]):
                if ast.unparse(owner) in names and called_name(node) in {"", *_RESIZERS}:
                    yield node
            case ast.Assign([ast.Name(name)], ast.BinOp() as value) if name in names:
                if re.fullmatch(rf"{name}\[0?:.+\] \+ {name}\[.+:\]", ast.unparse(value)):
                    yield node


def out_of_block(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The first line, a starting value or the last lines of a block may belong outside it."""
    if not isinstance(node, _Block):
        return
    for line in node.body[:-1]:
        is_a_start = isinstance(node, Loop) and isinstance(line, ast.Assign)
        if line is node.body[0] or (is_a_start and sets_a_fixed_value(line)):
            mistake = "reset-inside-loop" if is_a_start else "wrong-indentation"
            yield Edit(Rank.TELLING, mistake, line, {line: (), node: [line, node]})
    last_branch = branches_of(node)[-1] if isinstance(node, ast.If) else node
    for block in dict.fromkeys(map(tuple, (node.body, last_branch.body, last_branch.orelse))):
        for count in range(1, min(len(block), _MOST_LINES_MOVED)):
            moved = block[-count:]
            changes: dict[ast.AST, Replacement] = {node: [node, *moved], **dict.fromkeys(moved, ())}
            rank = Rank.LIKELY if count > 1 else Rank.TELLING
            yield Edit(rank, "wrong-indentation", moved[0], changes)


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
        if len(moved) > 1 or isinstance(node, ast.If) or isinstance(following, Loop):
            rank = Rank.POSSIBLE
        yield Edit(rank, "wrong-indentation", moved[0], changes)


def start_inside_loop(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A starting value may have to be set afresh in each round of a later loop."""
    if isinstance(node, ast.Assign):
        is_fixed = not names_in(node.value) - {"list", "set", "dict"}
        rank = Rank.TELLING if is_fixed else Rank.POSSIBLE
        for following in _statements_after(node, source):
            for loop in ast.walk(following):
                if isinstance(loop, Loop):
                    first = loop.body[0]
                    yield Edit(rank, "not-reset", node, {node: (), first: [node, first]})


def lines_in_order(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Two neighboring lines, or their values, in the other order. Or two assignments at once."""
    if not isinstance(node, _Step | _Block):
        return
    for following in _statements_after(node, source)[:1]:
        if names_in(node) & names_in(following) and not isinstance(following, ast.Return):
            moved = following if isinstance(node, _Block) else node  # the heading itself is right
            yield Edit(Rank.POSSIBLE, "wrong-order", moved, {node: following, following: node})
        if isinstance(node, ast.Assign) and isinstance(following, ast.Assign):
            one, other = node.value, following.value
            first, second = text(node.targets[0]), text(following.targets[0])
            if first in map(text, ast.walk(other)):
                at_once = f"{first}, {second} = {text(one)}, {text(other)}"
                yield Edit(Rank.LIKELY, "value-lost", node, {node: at_once, following: ()})
            if "input" not in names_in(one) & names_in(other):  # or each would read the same line
                yield Edit(Rank.LIKELY, "swapped-values", node, {one: other, other: one})


def branch_order(node: ast.AST, source: Source) -> Iterator[Edit]:
    """An `if` and its first `elif`s in the opposite order. The rest stays last."""
    branches = [x for x in branches_of(node) if x.col_offset == getattr(node, "col_offset", 0)]
    for count in range(2, len(branches) + 1):
        chain = branches[count - 1].orelse
        for branch in branches[:count]:
            chain = [changed(branch, orelse=chain)]
        yield replacing(node, chain, Rank.LIKELY, "branch-order")


def chained_branches(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`elif` where both branches should be able to run, or `if` for `elif` or `while`."""
    match node:
        case ast.If(orelse=[ast.If() as second]):
            apart = [changed(node, orelse=[]), second]
            yield Edit(Rank.TELLING, "if-or-elif", second, {node: apart})
            if len(branches := branches_of(node)) > 2:
                apart = [changed(branch, orelse=[]) for branch in branches[:-1]]
                yield Edit(Rank.TELLING, "if-or-elif", second, {node: [*apart, branches[-1]]})
        case ast.If(orelse=[]):
            loop = changed(ast.parse("while True: pass").body[0], **vars(node))
            yield replacing(node, loop, Rank.POSSIBLE, "if-for-while", kind="while")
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


def missing_else(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The lines after an `if` may be only for the other cases."""
    if not isinstance(node, ast.If):
        return
    last, after = branches_of(node)[-1], _statements_after(node, source)
    for count in () if last.orelse else range(1, len(after) + 1):
        changes: dict[ast.AST, Replacement] = dict.fromkeys(after[:count], ())
        changes[last] = changed(last, orelse=after[:count])
        yield Edit(Rank.LIKELY, "missing-else", after[0], changes)


def dropped_line(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The code without this line."""
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), shown)):
            # Those before the last may all be for debugging.
            is_last = source.place_of(node) == source.calls("print")[-1]
            silent = f"[{', '.join(map(text, shown))}]"  # working them out may do the harm
            yield replacing(node, silent, Rank.LIKELY, "prints-too-much", kind=("print", is_last))
    if isinstance(node, _Step | ast.Break | ast.Continue | ast.Return):
        yield replacing(node, "pass", Rank.LIKELY, "harmful-line")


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
    branch_order,
    missing_else,
    dropped_line,
)
