"""Edits within one line: another operator, number, variable or function, or two parts swapped."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations

from grader.feedback.edits.edit import Edit, Rank, Replacement, Rule, changed, replacing, text
from grader.feedback.finding import Place
from grader.feedback.source import Source, called_name, is_number, line_of
from grader.sandbox.scopes import names_in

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
    ast.Div: [ast.Mult, ast.Mod], ast.FloorDiv: [ast.Mod], ast.Mod: [ast.FloorDiv, ast.Div],
    ast.Pow: [ast.Mult], ast.BitXor: [ast.Pow, ast.BitAnd, ast.BitOr],
    ast.BitAnd: [ast.BitOr, ast.BitXor], ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.LShift: [ast.RShift], ast.RShift: [ast.LShift],
}  # fmt: skip
_OTHER_DIVISION: dict[type, type[ast.operator]] = {ast.Div: ast.FloorDiv, ast.FloorDiv: ast.Div}
_MOST_SWAPPED = 5  # items of one call or tuple; longer ones are tables of data

# Functions and methods that are mistaken for one another.
_LOOKALIKES = (
    ("min", "max"), ("any", "all"), ("sum", "len"), ("sorted", "reversed"), ("int", "round"),
    ("int", "float"), ("list", "tuple"), ("floor", "ceil"), ("append", "extend"),
    ("sort", "reverse"), ("remove", "pop"), ("index", "count"), ("upper", "lower"),
    ("keys", "values", "items"), ("strip", "lstrip", "rstrip"), ("startswith", "endswith"),
    ("add", "update"), ("pop", "popleft"), ("append", "appendleft"), ("find", "rfind"),
    ("isdigit", "isalpha", "isalnum"), ("isupper", "islower"), ("union", "intersection"),
)  # fmt: skip
_LARGEST_NUMBER = 10**18
_RANGES = ("ran", "min")  # the starts of `range`, `randint`, `randrange` and `min`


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
            is_wider = kind is ast.Eq and other in (ast.LtE, ast.GtE)
            rank = Rank.LIKELY if is_wider else Rank.POSSIBLE
            yield replacing(node, _comparing(node, position, other), rank, "wrong-comparison")
    match node:
        case ast.Compare(ops=[ast.Eq() | ast.NotEq() as sign], comparators=[ast.Name()]):
            member = ast.In if isinstance(sign, ast.Eq) else ast.NotIn
            yield replacing(node, _comparing(node, 0, member), Rank.LIKELY, "wrong-comparison")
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
            for start in range(len(values) - 1 if len(values) > 2 else 0):
                pair = changed(node, op=other, values=values[start : start + 2])
                regrouped = changed(node, values=[*values[:start], pair, *values[start + 2 :]])
                yield replacing(node, regrouped, Rank.LIKELY, "and-or-mixed")
            for dropped in values:
                rest = [value for value in values if value is not dropped]
                shorter = rest[0]
                if len(rest) > 1:
                    shorter = changed(node, values=rest)
                yield Edit(Rank.LIKELY, "needless-condition", dropped, {node: shorter})
                if not isinstance(dropped, ast.Compare | ast.UnaryOp):
                    negated = f"not {text(dropped)}"
                    yield replacing(dropped, negated, Rank.LIKELY, "condition-reversed")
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


def divisions(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A quotient is rounded the other way, or each `/` of the code was meant as another sign."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Div | ast.FloorDiv):
        return
    holder = source.parent(node)
    is_one_more = isinstance(holder, ast.BinOp) and is_number(holder.right, 1)
    rounded: ast.AST = node
    if holder and (is_one_more or called_name(holder) in ("int", "round")):
        rounded = holder
    for new in ("-(-{} // {})", "{} // {}"):
        quotient = new.format(text(node.left), text(node.right))
        yield replacing(rounded, quotient, Rank.POSSIBLE, "wrong-rounding")
    every = [each for _, each in source.find(ast.BinOp) if isinstance(each.op, ast.Div)]
    if len(every) > 1 and node is every[0]:
        for sign, mistake in ((ast.FloorDiv(), "wrong-division"), (ast.Mod(), "wrong-operator")):
            changes: dict[ast.AST, Replacement] = {each: changed(each, op=sign) for each in every}
            yield Edit(Rank.LIKELY, mistake, node, changes)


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
            rank = Rank.POSSIBLE if isinstance(value, ast.Constant) else Rank.LIKELY
            yield replacing(node, replaced, rank, "wrong-operator")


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
            yield Edit(rank, "swapped-values", one, {one: other, other: one})


def numbers(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A number that is one out in its last or its first digit, or the other truth value."""
    match node:
        case ast.Constant(value=bool(truth)):
            mistake = "wrong-truth-value"
            if getattr(source.parent(node), "arg", "") == "reverse":
                mistake = "order-reversed"
            yield replacing(node, str(not truth), Rank.LIKELY, mistake)
        case ast.Constant(value=int(number)):
            subject = _phrase_around(node, source)
            for value in (number + 1, number - 1):
                yield Edit(Rank.LIKELY, _one_out(node, source), subject, {node: str(value)})
            if number == 1:
                yield Edit(Rank.LIKELY, "wrong-number", subject, {node: "-1"})
            elif number != 0:
                yield Edit(Rank.LIKELY, "wrong-number", subject, {node: "0"})
    match node:
        case ast.Constant(value=int(size) | float(size)) if _has_more_digits(size):
            step = 10 ** (len(str(int(size))) - 1)
            for other in (size - step, size + step, size * 10, type(size)(size / 10)):
                subject = _phrase_around(node, source)
                yield Edit(Rank.LIKELY, "wrong-number", subject, {node: str(other)})


def _has_more_digits(number: float) -> bool:
    return (number >= 10 or type(number) is float) and number < _LARGEST_NUMBER


def _phrase_around(number: ast.AST, source: Source) -> ast.AST:
    """The code to quote for a number or a name, which alone would not say which one is meant."""
    for holder in source.lineage(number)[1:]:
        if not isinstance(holder, ast.UnaryOp | ast.Slice | ast.keyword | ast.arguments):
            if line_of(holder) == line_of(number):
                return holder
            break
    return number


def _one_out(number: ast.AST, source: Source) -> str:
    holder = source.parent(number)
    if isinstance(holder, ast.Subscript):
        return "wrong-position"
    if isinstance(holder, ast.Assign):
        return "wrong-start-value"
    if isinstance(holder, ast.Slice | ast.Compare) or called_name(holder) == "range":
        return "off-by-one"
    if isinstance(holder, ast.BinOp) and isinstance(holder.op, ast.Add | ast.Sub):
        return "off-by-one"
    return "wrong-number"


def unbeaten_start(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`largest = 0`, which no negative number beats."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=int()) as start):
            if _holds_a_record(name, source):
                for bound in ("float('inf')", "float('-inf')"):
                    yield Edit(Rank.TELLING, "unbeaten-start", node, {start: bound})


def _holds_a_record(name: str, source: Source) -> bool:
    """Whether the code sets this variable by `min` or `max`, or under a test of its size."""
    for _, assignment in source.find(ast.Assign):
        if name not in names_in(assignment.targets[0]):
            continue
        if called_name(assignment.value) in ("min", "max") and name in names_in(assignment.value):
            return True
        match source.parent(assignment):
            case ast.If(
                test=ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]) as test
            ):
                if name in names_in(test):
                    return True
    return False


def meaningful_numbers(constants: Sequence[int]) -> Rule:
    """The numbers that mean something in the assignment, in place of others."""

    def rule(node: ast.AST, source: Source) -> Iterator[Edit]:
        for value in constants:
            match node:
                case ast.Constant(value=int(number)) if number != value:
                    yield replacing(node, str(value), Rank.LIKELY, "wrong-number")
                case ast.Compare(left=left, comparators=[right]) if is_number(right, 0, 1):
                    new = f"{text(left)} == {value}"
                    yield replacing(node, new, Rank.LIKELY, "wrong-comparison")
                case ast.If(test=ast.Subscript() as test) | ast.While(test=ast.Subscript() as test):
                    new = f"{text(test)} == {value}"
                    yield replacing(test, new, Rank.LIKELY, "wrong-comparison")

    return rule


def range_from_zero(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`range(n)`, where counting starts at 1."""
    match node:
        case ast.Call(func=ast.Name(id="range"), args=[end]):
            for new in (f"range(1, {text(end)})", f"range(1, {text(end)} + 1)"):
                yield replacing(node, new, Rank.LIKELY, "off-by-one")


def limits(node: ast.AST, source: Source) -> Iterator[Edit]:
    """One more or one less, for a value that is worked out."""
    if not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript):
        return
    holder = source.parent(node)
    match holder:
        case ast.Slice() | ast.Compare():
            rank = Rank.POSSIBLE
        case ast.Subscript() if holder.slice is node:
            rank = Rank.POSSIBLE
        case ast.Tuple() if isinstance(source.parent(holder), ast.Subscript):
            rank = Rank.POSSIBLE
        case ast.BinOp() if called_name(node) == "len":
            rank = Rank.REMOTE
        case ast.Call(func=ast.Name(id="range")) if node in holder.args:
            rank = Rank.LIKELY
        case ast.Call() if node in holder.args and called_name(holder).startswith(_RANGES):
            rank = Rank.POSSIBLE
        case ast.Call() if node in holder.args and called_name(holder) != "len":
            rank = Rank.REMOTE
        case ast.Return() | ast.Assign() | ast.AugAssign() if holder.value is node:
            rank = Rank.REMOTE
        case _:
            return
    for sign in "+-":
        moved = f"{text(node)} {sign} 1"
        yield Edit(rank, "off-by-one", _phrase_around(node, source), {node: moved})


def like_limits(node: ast.AST, source: Source) -> Iterator[Edit]:
    """The same slip in two ranges on neighboring lines, such as those of a row and a column."""
    if not isinstance(node, ast.Call) or not called_name(node).startswith("ran") or not node.args:
        return
    file, line = source.place_of(node)
    for other in source.at(Place(file, line + 1), ast.Call):
        if called_name(other) == called_name(node) and len(other.args) == len(node.args):
            for sign in "+-":
                ends = (node.args[-1], other.args[-1])
                moved: dict[ast.AST, str] = {end: f"{text(end)} {sign} 1" for end in ends}
                yield Edit(Rank.POSSIBLE, "off-by-one", node, moved)


def parts(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A whole where one of its parts was meant, or the other way round."""
    match node:
        case ast.Call(func=ast.Name(id="len"), args=[ast.Subscript(value=whole) as part]):
            yield Edit(Rank.TELLING, "wrong-length", node, {part: whole})
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name() as whole]):
            yield Edit(Rank.TELLING, "wrong-length", node, {whole: f"{whole.id}[0]"})
        case ast.Compare(left=left, ops=[_], comparators=[right]):
            for position in (0, 1):
                both: dict[ast.AST, Replacement] = {}
                for side in (left, right):
                    if not isinstance(side, ast.Constant):
                        both[side] = f"{text(side)}[{position}]"
                        yield replacing(side, both[side], Rank.POSSIBLE, "whole-for-part")
                if len(both) > 1 and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                    yield Edit(Rank.HABIT, "whole-for-part", node, both)
            yield from _other_parts(node, left, right)
        case ast.Subscript(value=whole, ctx=ast.Load()):
            yield replacing(node, whole, Rank.POSSIBLE, "part-for-whole")
        case ast.Call(args=arguments) if called_name(node) in source.defined_functions:
            for argument in arguments:
                if isinstance(argument, ast.Name):
                    yield replacing(argument, f"{argument.id}[1:]", Rank.REMOTE, "whole-for-part")


def _other_parts(node: ast.Compare, left: ast.expr, right: ast.expr) -> Iterator[Edit]:
    """Both sides of a comparison look at the wrong item of their pairs."""
    if isinstance(left, ast.Subscript) and isinstance(right, ast.Subscript):
        for written, other in ((0, "1"), (1, "0")):
            if is_number(left.slice, written) and is_number(right.slice, written):
                yield Edit(
                    Rank.LIKELY, "wrong-position", node, {left.slice: other, right.slice: other}
                )


def functions(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Another function in place of the one that is called, or none at all."""
    if not isinstance(node, ast.Call):
        return
    name = called_name(node)
    groups = [*_LOOKALIKES, tuple(source.defined_functions)]
    for group in groups:
        for other in group:
            if name in group and other != name:
                yield replacing(node, _calling(node, other), Rank.LIKELY, "wrong-function")
    if isinstance(node.func, ast.Name) and len(node.args) == 1 and name != "print":
        rank = Rank.POSSIBLE
        if name in ("str", "float"):
            rank = Rank.LIKELY
        yield replacing(node, node.args[0], rank, "needless-step")
    if isinstance(node.func, ast.Attribute) and not node.args and hasattr("", name):
        yield replacing(node, node.func.value, Rank.POSSIBLE, "needless-step")
    if name == "pop" and not node.args:
        yield replacing(node, f"{text(node.func)}(0)", Rank.POSSIBLE, "wrong-position")


def missing_call(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Text that is compared or added as it was given, or a difference that may be negative."""
    holder = source.parent(node)
    if isinstance(node, ast.Name | ast.Subscript) and isinstance(holder, ast.Compare):
        has_text = any(isinstance(getattr(side, "value", 0), str) for side in ast.walk(holder))
        for method in ("lower", "upper") if has_text else ():
            yield replacing(node, f"{text(node)}.{method}()", Rank.POSSIBLE, "capitals-matter")
    if isinstance(node, ast.Name | ast.Subscript) and isinstance(holder, ast.BinOp):
        yield replacing(node, f"int({text(node)})", Rank.REMOTE, "text-and-number")
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        yield replacing(node, f"abs({text(node)})", Rank.POSSIBLE, "negative-difference")


def _calling(call: ast.Call, name: str) -> ast.Call:
    if isinstance(call.func, ast.Attribute):
        return changed(call, func=changed(call.func, attr=name))
    return changed(call, func=changed(call.func, id=name))


def sorting(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A sort in the other direction, or by another part of each item."""
    if not isinstance(node, ast.Call) or called_name(node) not in ("sort", "sorted", "min", "max"):
        return
    given = [keyword.arg for keyword in node.keywords]
    missing = []
    if "reverse" not in given and called_name(node).startswith("sort"):
        missing.append(("reverse=True", "order-reversed"))
    if "key" not in given:
        missing.append(("key=lambda item: item[1]", "whole-for-part"))
    for keyword, mistake in missing:
        call = ast.parse(f"f({keyword})", mode="eval").body
        assert isinstance(call, ast.Call)
        new = changed(node, keywords=node.keywords + call.keywords)
        yield replacing(node, new, Rank.TELLING, mistake)


def containers(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A tuple where a list was meant, or the other way round."""
    match node:
        case ast.Tuple(elts=items, ctx=ast.Load()):
            as_list = ast.copy_location(ast.List(items, ast.Load()), node)
            yield replacing(node, as_list, Rank.LIKELY, "wrong-container")
        case ast.List(elts=items, ctx=ast.Load()):
            as_tuple = ast.copy_location(ast.Tuple(items, ast.Load()), node)
            yield replacing(node, as_tuple, Rank.POSSIBLE, "wrong-container")
        case ast.AugAssign(op=ast.Add(), value=item) | ast.BinOp(op=ast.Add(), right=item):
            if isinstance(item, ast.Name | ast.Subscript):
                yield Edit(Rank.POSSIBLE, "item-added-as-list", node, {item: f"[{text(item)}]"})


RULES = (
    comparisons,
    like_boundaries,
    conditions,
    arithmetic,
    divisions,
    running_total,
    swaps,
    numbers,
    unbeaten_start,
    range_from_zero,
    limits,
    like_limits,
    parts,
    functions,
    missing_call,
    sorting,
    containers,
)
