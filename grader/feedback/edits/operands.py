"""Edits that put another number, part or function in place of the one that is written."""

import ast
from collections.abc import Iterator, Sequence

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.finding import Place
from grader.feedback.source import Source, called_name, is_number, line_of
from grader.sandbox.scopes import names_in

# Functions and methods that are mistaken for one another.
_LOOKALIKES = (
    ("min", "max"), ("any", "all"), ("sum", "len"), ("sorted", "reversed"), ("int", "round"),
    ("int", "float"), ("list", "tuple"), ("floor", "ceil"), ("append", "extend"),
    ("sort", "reverse"), ("remove", "pop"), ("index", "count"), ("upper", "lower"),
    ("keys", "values", "items"), ("strip", "lstrip", "rstrip"), ("startswith", "endswith"),
    ("add", "update"), ("pop", "popleft"), ("append", "appendleft"), ("find", "rfind"),
    ("isdigit", "isalpha", "isalnum"), ("isupper", "islower"), ("union", "intersection"),
)  # fmt: skip
_RANGES = ("ran", "min")  # the starts of `range`, `randint`, `randrange` and `min`


def numbers(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A number that is one out, or the other truth value."""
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


def meaningful_numbers(node: ast.AST, constants: Sequence[int]) -> Iterator[Edit]:
    """The numbers that mean something in the assignment, in place of others."""
    for value in constants:
        match node:
            case ast.Constant(value=int(number)) if number != value:
                yield replacing(node, str(value), Rank.LIKELY, "wrong-number")
            case ast.Compare(left=left, comparators=[right]) if is_number(right, 0, 1):
                yield replacing(node, f"{text(left)} == {value}", Rank.LIKELY, "wrong-comparison")
            case ast.If(test=ast.Subscript() as test) | ast.While(test=ast.Subscript() as test):
                yield replacing(test, f"{text(test)} == {value}", Rank.LIKELY, "wrong-comparison")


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
    if name == "pop" and not node.args:
        yield replacing(node, f"{text(node.func)}(0)", Rank.POSSIBLE, "wrong-position")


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


RULES = (numbers, unbeaten_start, limits, like_limits, parts, functions, sorting, containers)
