"""Edits that change an operator, a condition, or the order of two operands."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.source import Source, called_name, is_number, line_of

_OTHER_BOUNDARY: dict[type, type[ast.cmpop]] = {
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
}  # fmt: skip
_OPPOSITES: dict[type, list[type[ast.cmpop]]] = {
    ast.Lt: [ast.Gt, ast.GtE], ast.LtE: [ast.GtE, ast.Gt],
    ast.Gt: [ast.Lt, ast.LtE], ast.GtE: [ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq], ast.In: [ast.NotIn], ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot], ast.IsNot: [ast.Is],
}  # fmt: skip
_OTHER_COMPARISONS: dict[type, list[type[ast.cmpop]]] = {
    ast.Eq: [ast.LtE, ast.GtE, ast.Lt, ast.Gt], ast.NotEq: [ast.Lt, ast.Gt],
    ast.Lt: [ast.Eq, ast.NotEq], ast.Gt: [ast.Eq, ast.NotEq], ast.LtE: [ast.Eq], ast.GtE: [ast.Eq],
}  # fmt: skip
_OTHER_OPERATORS: dict[type, list[type[ast.operator]]] = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Add, ast.Pow, ast.Div],
    ast.Div: [ast.Mult, ast.Mod], ast.FloorDiv: [ast.Mod], ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult], ast.BitXor: [ast.Pow, ast.BitAnd, ast.BitOr],
    ast.BitAnd: [ast.BitOr, ast.BitXor], ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.LShift: [ast.RShift], ast.RShift: [ast.LShift],
}  # fmt: skip
_OTHER_DIVISION: dict[type, type[ast.operator]] = {ast.Div: ast.FloorDiv, ast.FloorDiv: ast.Div}
_MOST_SWAPPED = 5  # items of one call or tuple; longer ones are tables of data


def comparisons(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Another comparison in place of each one."""
    if not isinstance(node, ast.Compare):
        return
    for position, operator in enumerate(node.ops):
        kind = type(operator)
        if kind in _OTHER_BOUNDARY:
            new = _comparing(node, position, _OTHER_BOUNDARY[kind])
            yield replacing(node, new, Rank.TELLING, "boundary-comparison")
        if not _is_a_range(node):
            for other in _OPPOSITES.get(kind, []):
                new = _comparing(node, position, other)
                yield replacing(node, new, Rank.TELLING, "condition-reversed")
        for other in _OTHER_COMPARISONS.get(kind, []):
            new = _comparing(node, position, other)
            yield replacing(node, new, Rank.POSSIBLE, "wrong-comparison")
    match node:
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(value=int(end))]):
            wider = f"{text(left)} <= {end + 1}"  # a base case that is one too narrow
            yield replacing(node, wider, Rank.POSSIBLE, "wrong-comparison")


def _is_a_range(node: ast.Compare) -> bool:
    """Whether it reads like `low <= x < high`. Nobody means that with one sign turned round."""
    kinds = set(map(type, node.ops))
    return len(node.ops) > 1 and (kinds <= {ast.Lt, ast.LtE} or kinds <= {ast.Gt, ast.GtE})


def _comparing(node: ast.Compare, position: int, kind: type[ast.cmpop]) -> ast.Compare:
    operators = list(node.ops)
    operators[position] = kind()
    return changed(node, ops=operators)


def like_boundaries(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The same slip in each comparison of one condition, as in `0 < row and 0 < col`."""
    if not isinstance(node, ast.BoolOp):
        return
    tests = [value for value in node.values if isinstance(value, ast.Compare)]
    for position in (0, -1):
        for kind, other in _OTHER_BOUNDARY.items():
            changes: dict[ast.AST, Replacement] = {}
            for test in tests:
                if isinstance(test.ops[position], kind):
                    changes[test] = _comparing(test, position, other)
            if len(changes) > 1:
                yield Edit(Rank.TELLING, "boundary-comparison", node, changes)


def conditions(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`and` for `or`, a part too many, and a `not` too many or too few."""
    match node:
        case ast.BoolOp(op=joiner, values=values):
            other: ast.boolop = ast.And()
            if isinstance(joiner, ast.And):
                other = ast.Or()
            yield replacing(node, changed(node, op=other), Rank.TELLING, "and-or-mixed")
            for dropped in values:
                rest = [value for value in values if value is not dropped]
                shorter = rest[0]
                if len(rest) > 1:
                    shorter = changed(node, values=rest)
                yield Edit(Rank.LIKELY, "needless-condition", dropped, {node: shorter})
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield replacing(node, operand, Rank.TELLING, "condition-reversed")
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            if not isinstance(test, ast.Compare | ast.UnaryOp | ast.Constant):
                yield replacing(test, f"not {text(test)}", Rank.LIKELY, "condition-reversed")
            if isinstance(node, ast.If) and not node.orelse:
                yield replacing(test, "True", Rank.LIKELY, "needless-condition")
            elif isinstance(node, ast.While):
                yield replacing(test, "True", Rank.REMOTE, "needless-condition")


def arithmetic(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Another operator, a term too many, or brackets in another place."""
    if isinstance(node, ast.BinOp | ast.AugAssign):
        kind = type(node.op)
        if kind in _OTHER_DIVISION:
            new = changed(node, op=_OTHER_DIVISION[kind]())
            yield replacing(node, new, Rank.TELLING, "wrong-division")
        for other in _OTHER_OPERATORS.get(kind, []):
            if other is ast.Mult and any(is_number(side, 1) for side in ast.iter_child_nodes(node)):
                continue  # that only drops the 1, which is an edit with a name of its own
            yield replacing(node, changed(node, op=other()), Rank.LIKELY, "wrong-operator")
    if isinstance(node, ast.BinOp):
        for kept, dropped in ((node.left, node.right), (node.right, node.left)):
            if is_number(dropped, 1) and isinstance(node.op, ast.Add | ast.Sub):
                yield replacing(node, kept, Rank.LIKELY, "off-by-one")
            elif is_number(dropped, 2):
                yield replacing(node, kept, Rank.LIKELY, "needless-step")
            else:
                yield replacing(node, kept, Rank.REMOTE, "needless-step")
        if isinstance(node.right, ast.BinOp) and type(node.right.op) is not type(node.op):
            regrouped = changed(node.right, left=changed(node, right=node.right.left))
            yield replacing(node, regrouped, Rank.LIKELY, "operator-precedence")
        if isinstance(node.left, ast.BinOp) and type(node.left.op) is not type(node.op):
            regrouped = changed(node.left, right=changed(node, left=node.left.right))
            yield replacing(node, regrouped, Rank.LIKELY, "operator-precedence")
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield replacing(node, node.operand, Rank.LIKELY, "wrong-operator")


def running_total(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`=` for `+=`, and the other way round."""
    match node:
        case ast.Assign(targets=[ast.Name() | ast.Subscript() | ast.Attribute() as target]):
            added = f"{text(target)} += {text(node.value)}"
            yield replacing(node, added, Rank.TELLING, "overwrites-total")
            for choose in ("max", "min"):
                best = f"{choose}({text(target)}, {text(node.value)})"
                yield Edit(Rank.ADDITION, "overwrites-total", node, {node.value: best})
        case ast.AugAssign(target=target, value=value):
            replaced = f"{text(target)} = {text(value)}"
            yield replacing(node, replaced, Rank.TELLING, "wrong-operator")


def swaps(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Two arguments, items, operands or indexes the wrong way round."""
    pairs: list[tuple[ast.expr, ast.expr]] = []
    rank = Rank.LIKELY
    match node:
        case ast.Call(args=items) if called_name(node) not in ("min", "max"):
            if len(items) <= _MOST_SWAPPED:
                pairs = list(combinations(items, 2))
        case ast.Tuple(elts=items) | ast.List(elts=items) if len(items) <= _MOST_SWAPPED:
            pairs = list(combinations(items, 2))
        case ast.BinOp(left=left, right=right) if not isinstance(node.op, ast.Mult):
            if not (isinstance(node.op, ast.Add) and is_number(right, 1, 2)):
                pairs = [(left, right)]
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[right]):
            pairs = [(left, right)]
        case ast.Subscript(value=ast.Subscript(slice=first), slice=second):
            pairs, rank = [(first, second)], Rank.TELLING
    for one, other in pairs:
        if one.lineno == line_of(node):
            yield Edit(rank, "swapped-values", node, {one: other, other: one})
        else:  # it is spread over several lines, and the first may have no part in this
            yield Edit(rank, "misplaced-value", one, {one: other, other: one})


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


RULES = (
    backwards_assignment,
    comparisons,
    like_boundaries,
    conditions,
    arithmetic,
    running_total,
    swaps,
    swapped_assignments,
)
