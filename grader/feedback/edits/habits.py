"""Edits that undo beginners' well-known habits with values, calls and conditions."""

import ast
from collections.abc import Iterator

from grader.feedback.edits.edit import Edit, Rank, changed, replacing, text
from grader.feedback.source import Source, called_name

# These change their object, and return None.
CHANGERS = {
    "append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "discard", "update",
}  # fmt: skip

# These leave their object as it is, so a call is pointless unless its result is kept.
_TEXT_METHODS = {"upper", "lower", "strip", "lstrip", "rstrip", "replace", "title", "capitalize"}
_MAKERS = {"sorted", "reversed", "list", "tuple", "int", "float", "str", "abs", "round"}
_USUAL_ERRORS = ("ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError")


def comparison_as_statement(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`x == 1` on a line by itself."""
    match node:
        case ast.Expr(value=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            assignment = f"{text(left)} = {text(right)}"
            yield replacing(node, assignment, Rank.SLIP, "compare-instead-of-assign")


def discarded_result(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`x + 1`, `name.upper()` or a call of the student's own function, on a line by itself."""
    if not isinstance(node, ast.Expr) or isinstance(source.parent(node), ast.Try):
        return  # in a `try`, the point may be to see whether it raises
    value = text(node.value)
    match node.value:
        case ast.BinOp(left=owner, right=right):
            for target in (owner, right):
                yield replacing(node, f"{text(target)} = {value}", Rank.SLIP, "result-discarded")
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _TEXT_METHODS:
            yield replacing(node, f"{text(owner)} = {value}", Rank.SLIP, "result-discarded")
        case ast.Call(func=ast.Name(id=name), args=[owner, *_]) if name in _MAKERS:
            yield replacing(node, f"{text(owner)} = {value}", Rank.SLIP, "result-discarded")
        case ast.Call(args=arguments) if called_name(node.value) in source.defined_functions:
            for owner in arguments:
                yield replacing(node, f"{text(owner)} = {value}", Rank.HABIT, "result-discarded")
        case ast.Compare() | ast.BoolOp() | ast.Name() | ast.Subscript() | ast.JoinedStr():
            pass
        case _:
            return
    yield replacing(node, f"return {value}", Rank.HABIT, "result-discarded")


def uncalled_method(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items.sort` without its brackets."""
    holder = source.parent(node)
    if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return
    if isinstance(holder, ast.Call) and holder.func is node:
        return
    if isinstance(holder, ast.Expr):
        yield replacing(node, f"{text(node)}()", Rank.SLIP, "method-not-called")
    elif node.attr in source.defined_functions or hasattr("", node.attr) or hasattr([], node.attr):
        yield replacing(node, f"{text(node)}()", Rank.HABIT, "method-not-called")


def uncalled_helper(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`if is_valid:`, where that is one of the student's functions."""
    if not isinstance(node, ast.Name) or node.id not in source.defined_functions:
        return
    if isinstance(source.parent(node), ast.Call | ast.keyword):
        return  # it is called, or handed to something that calls it
    parameters = [parameter.arg for parameter in source.defined_functions[node.id].args.args]
    for arguments in dict.fromkeys([", ".join(parameters), ", ".join(source.parameters)]):
        yield replacing(node, f"{node.id}({arguments})", Rank.HABIT, "method-not-called")


def is_kept_none(node: ast.AST, source: Source) -> bool:
    """Whether the node calls a method that returns None, and the result is used."""
    name = called_name(node)
    if name not in CHANGERS or name in source.defined_functions:
        return False
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return is_method and not isinstance(source.parent(node), ast.Expr)


def kept_none(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items = items.append(x)`."""
    match node:
        case ast.Call(func=ast.Attribute(value=owner)) if is_kept_none(node, source):
            yield replacing(node, f"{text(node)} or {text(owner)}", Rank.HABIT, "kept-none")


def print_for_return(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A function prints its answer. All of its prints are changed together, and each alone."""
    if not isinstance(node, ast.FunctionDef):
        return
    returns: dict[ast.AST, str] = {}
    for statement in ast.walk(node):
        match statement:
            case ast.Expr(value=call) | ast.Return(value=ast.Call() as call):
                if isinstance(call, ast.Call) and called_name(call) == "print" and call.args:
                    returns[statement] = f"return {text(call.args[-1])}"
    for statement, new in returns.items():
        yield replacing(statement, new, Rank.HABIT, "print-instead-of-return")
    if len(returns) > 1:
        yield Edit(Rank.HABIT, "print-instead-of-return", next(iter(returns)), returns)


def or_without_comparison(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`x == 1 or 2`."""
    match node:
        case ast.BoolOp(values=[ast.Compare(ops=[_]) as first, *others]):
            values: list[ast.expr] = [first]
            for other in others:
                if isinstance(other, ast.Constant | ast.List | ast.Tuple):
                    other = changed(first, comparators=[other])
                values.append(other)
            if values != node.values:
                spelled_out = changed(node, values=values)
                yield replacing(node, spelled_out, Rank.SLIP, "or-without-comparison")


def narrow_empty_test(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items == []`, which an empty tuple does not pass, or a test against None, False or 0."""
    match node:
        case ast.Compare(left=left, ops=[operator], comparators=[right]) if _is_nothing(right):
            if isinstance(left, ast.BinOp) or called_name(left) == "len":
                return  # as in `len(items) == 0`, which tests a number
            if isinstance(operator, ast.Eq | ast.Is):
                yield replacing(node, f"len({text(left)}) == 0", Rank.HABIT, "wrong-empty-test")
            elif isinstance(operator, ast.NotEq | ast.IsNot):
                yield replacing(node, f"len({text(left)}) > 0", Rank.HABIT, "wrong-empty-test")


def _is_nothing(node: ast.expr) -> bool:
    match node:
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Constant(value=None | 0 | ""):
            return True
    return False


def identity_for_equality(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`a is b` between values."""
    match node:
        case ast.Compare(ops=[ast.Is()]):
            yield replacing(node, changed(node, ops=[ast.Eq()]), Rank.HABIT, "is-for-equals")
        case ast.Compare(ops=[ast.IsNot()]):
            yield replacing(node, changed(node, ops=[ast.NotEq()]), Rank.HABIT, "is-for-equals")


def first_of_equals(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`index` and `remove` find the first of several equal items."""
    match node:
        case ast.Call(
            func=ast.Attribute(value=owner, attr="index" | "remove" as name), args=[item]
        ):
            items = text(owner)
            new = f"len({items}) - 1 - {items}[::-1].index({text(item)})"
            if name == "remove":
                new = f"{items}.pop({new})"
            yield replacing(node, new, Rank.TELLING, "first-of-equal-items")


def set_for_list(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A set forgets order, and holds each item once."""
    match node:
        case ast.Call(func=ast.Name(id="set"), args=[items]):
            yield replacing(node, f"dict.fromkeys({text(items)})", Rank.HABIT, "set-loses-order")
            yield replacing(node, f"list({text(items)})", Rank.TELLING, "set-drops-repeats")


def unconverted_input(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Text from `input()` is used as a number. Its calls are changed together, and each alone."""
    if called_name(node) != "input" or called_name(source.parent(node)) in ("int", "float"):
        return
    calls = [call for _, call in source.find(ast.Call) if called_name(call) == "input"]
    for kind in ("int", "float"):
        yield replacing(node, f"{kind}({text(node)})", Rank.HABIT, "input-is-text")
        if len(calls) > 1 and node is calls[0]:
            converted: dict[ast.AST, str] = {call: f"{kind}({text(call)})" for call in calls}
            yield Edit(Rank.HABIT, "input-is-text", node, converted)


def uncalled_function(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A script defines `main`, and nothing calls it."""
    if not source.is_script or not isinstance(node, ast.FunctionDef) or node.args.args:
        return
    if source.parent(node) is None and not source.calls(node.name):
        last = source.block_of(node)[-1]
        yield Edit(Rank.SLIP, "function-never-called", node, {last: [last, f"{node.name}()"]})


def wrong_exception(node: ast.AST, source: Source) -> Iterator[Edit]:
    """An error of another type is raised, or the error is only made or returned."""
    match node:
        case ast.Raise(exc=ast.expr() as error):
            for name in _USUAL_ERRORS:
                yield Edit(Rank.HABIT, "wrong-exception", node, {error: name})
        case ast.Return(value=ast.Call() as error) | ast.Expr(value=ast.Call() as error):
            if called_name(error).endswith(("Error", "Exception")):
                yield replacing(node, f"raise {text(error)}", Rank.HABIT, "wrong-exception")


RULES = (
    uncalled_function,
    wrong_exception,
    comparison_as_statement,
    discarded_result,
    uncalled_method,
    uncalled_helper,
    kept_none,
    print_for_return,
    or_without_comparison,
    narrow_empty_test,
    identity_for_equality,
    first_of_equals,
    set_for_list,
    unconverted_input,
)
