"""Edits that undo beginners' well-known habits with values, calls, names and shared objects."""

import ast
import builtins
import re
from collections.abc import Iterator

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.source import Source, called_name, line_of
from grader.sandbox.scopes import bound_names, locals_of, names_in

# These change their object, and return None.
CHANGERS = {
    "append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "discard", "update",
}  # fmt: skip

# These leave their object as it is, so a call is pointless unless its result is kept.
_TEXT_METHODS = {"upper", "lower", "strip", "lstrip", "rstrip", "replace", "title", "capitalize"}
_MAKERS = {"sorted", "reversed", "list", "tuple", "int", "float", "str", "abs", "round"}
_USUAL_ERRORS = ("ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError")
_MUTABLE = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.Call | ast.BinOp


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
    use = "return {}" if source.enclosing(node, ast.FunctionDef) else "print({})"
    yield replacing(node, use.format(value), Rank.HABIT, "result-discarded")


def bare_answers(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`True` and `False` on lines by themselves, in a function that should return them."""
    if not isinstance(node, ast.FunctionDef):
        return
    returns: dict[ast.AST, Replacement] = {}
    for statement in sorted(ast.walk(node), key=line_of):
        match statement:
            case ast.Expr(value=ast.Constant(value=int(answer))):
                returns[statement] = f"return {answer}"
    if returns:
        yield Edit(Rank.SLIP, "result-discarded", next(iter(returns)), returns)


def uncalled_built_in(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`print` on a line by itself, or a function that is assigned to in place of being called."""
    match node:
        case ast.Expr(value=ast.Name(id=name) as function) if hasattr(builtins, name):
            yield replacing(function, f"{name}()", Rank.SLIP, "method-not-called")
        case ast.Assign(targets=[ast.Attribute() | ast.Name(id="print") as function], value=value):
            if "self" not in names_in(function):
                call = f"{text(function)}({text(value)})"
                yield replacing(node, call, Rank.HABIT, "assigned-not-called")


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
                is_print = called_name(call) == "print" and not _precedes_answer(statement, source)
                if isinstance(call, ast.Call) and is_print and call.args:
                    returns[statement] = f"return {text(call.args[-1])}"
    for statement, new in returns.items():
        yield replacing(statement, new, Rank.HABIT, "print-instead-of-return")
    if len(returns) > 1:
        yield Edit(Rank.HABIT, "print-instead-of-return", next(iter(returns)), returns)


def _precedes_answer(statement: ast.stmt, source: Source) -> bool:
    """Whether its block goes on to return a value, so that a print there is only for looking."""
    last = source.block_of(statement)[-1]
    return last is not statement and isinstance(last, ast.Return) and last.value is not None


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
    """Typed text is used as numbers. The calls of `input` are changed together, and each alone."""
    holder = source.parent(node)
    if called_name(node) == "split" and called_name(holder) != "map":
        for kind in ("int", "float") if "input" in names_in(node) else ():
            yield replacing(node, f"list(map({kind}, {text(node)}))", Rank.HABIT, "input-is-text")
    if called_name(node) != "input" or called_name(holder) in ("int", "float"):
        return
    if not isinstance(holder, ast.Attribute):
        yield replacing(node, f"{text(node)}.split()", Rank.HABIT, "several-numbers")
    calls = [call for _, call in source.find(ast.Call) if called_name(call) == "input"]
    for kind in ("int", "float"):
        yield replacing(node, f"{kind}({text(node)})", Rank.HABIT, "input-is-text")
        if len(calls) > 1 and node is calls[0]:
            converted: dict[ast.AST, str] = {call: f"{kind}({text(call)})" for call in calls}
            yield Edit(Rank.HABIT, "input-is-text", node, converted)


def digits_in_quotes(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`x == "9"` where `x` is a number, or `x == 9` where it is text. Both are let pass."""
    if not isinstance(node, ast.If | ast.While | ast.Return):
        return
    changes: dict[ast.AST, str] = {}
    for part in ast.walk(getattr(node, "test", node)):
        match part:
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [ast.Constant(fixed)]):
                if type(fixed) in (int, str) and re.fullmatch(r"\d|[1-9]\d{1,8}", str(fixed)):
                    member = "in" if isinstance(sign, ast.Eq) else "not in"
                    changes[part] = f"{text(left)} {member} ({fixed!s}, '{fixed!s}')"
    if changes:
        yield Edit(Rank.HABIT, "text-never-equals-number", next(iter(changes)), changes)


def iterator_for_list(node: ast.AST, source: Source) -> Iterator[Edit]:
    """What `map` or `reversed` gives is indexed, compared, printed or gone through twice."""
    if called_name(node) in ("map", "filter", "zip", "reversed"):
        for maker in ("list", "''.join"):
            yield replacing(node, f"{maker}({text(node)})", Rank.HABIT, "not-a-list")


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


def unfilled_braces(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`"{name}"` without its `f`."""
    if isinstance(source.parent(node), ast.JoinedStr | ast.Attribute | ast.Expr):
        return
    match node:
        case ast.Constant(value=str(written)) if re.search(r"\{[^\W\d]", written):
            yield replacing(node, f"f{written!r}", Rank.HABIT, "unfilled-braces")


def is_mutable(value: ast.AST | None) -> bool:
    """Whether the expression may make an object that can be changed."""
    return isinstance(value, _MUTABLE)


def repeated_row(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`[[0] * 3] * 2`, or one list that is appended again and again."""
    match node:
        case ast.BinOp(left=ast.List(elts=[row]), op=ast.Mult(), right=count):
            if not isinstance(row, ast.Constant):
                rows = f"[list({text(row)}) for _ in range({text(count)})]"
                yield replacing(node, rows, Rank.HABIT, "aliased-rows")
        case ast.Call(func=ast.Attribute(attr="append"), args=[ast.Name() as row]):
            if _is_given_a_list(row.id, source):
                yield Edit(Rank.HABIT, "aliased-list", row, {row: f"{row.id}.copy()"})


def _is_given_a_list(name: str, source: Source) -> bool:
    for _, assignment in source.find(ast.Assign):
        if name in bound_names(assignment) and is_mutable(assignment.value):
            return True
    return False


def second_name(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`new = old` copies nothing, and `old[:]` does not copy the lists inside."""
    if not isinstance(node, ast.Assign):
        return
    value = node.value
    rows = f"[row.copy() for row in {text(value)}]"
    if isinstance(value, ast.Name):
        yield Edit(Rank.HABIT, "aliased-list", value, {value: f"{value.id}.copy()"})
        yield Edit(Rank.HABIT, "aliased-list", value, {value: rows})
    elif called_name(value) in ("copy", "list") or text(value).endswith("[:]"):
        yield replacing(value, rows, Rank.HABIT, "shallow-copy")


def rebound_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items = ...` inside a function leaves the caller's list as it was."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name) as target]):
            if name in _parameters_around(node, source):
                yield Edit(Rank.HABIT, "rebound-parameter", target, {target: f"{name}[:]"})


def overwritten_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A parameter is given a new value before its own has been looked at."""
    if not isinstance(node, ast.FunctionDef):
        return
    unread = set(_parameters_around(node, source))
    for statement in node.body:
        match statement:
            case ast.Assign(targets=[ast.Name() as target], value=value):
                if target.id in unread - names_in(value):
                    yield Edit(Rank.SLIP, "parameter-overwritten", target, {statement: "pass"})
        unread -= names_in(statement)


def _parameters_around(node: ast.AST, source: Source) -> list[str]:
    function = source.enclosing(node, ast.FunctionDef)
    if function is None:
        return []
    return [parameter.arg for parameter in function.args.args]


def assignment_to_a_copy(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`item = items[i]`, or `for item in items`, and then `item = ...` to change the list."""
    match node:
        case (
            ast.Assign(targets=[ast.Name() as target]) | ast.AugAssign(target=ast.Name() as target)
        ):
            pass
        case _:
            return
    for _, earlier in source.find(ast.Assign):
        match earlier:
            case ast.Assign(targets=[ast.Name(id=target.id)], value=ast.Subscript() as slot):
                if earlier.lineno < node.lineno:
                    stored: Replacement = [node, f"{text(slot)} = {target.id}"]
                    yield Edit(Rank.HABIT, "assigns-to-a-copy", target, {node: stored})
    for loop in source.lineage(node):
        match loop:
            case ast.For(target=ast.Name(id=target.id), iter=ast.Name() | ast.Subscript() as items):
                heading = f"for _position, {target.id} in enumerate({text(items)}): pass"
                store = ast.parse(f"{text(items)}[_position] = {target.id}").body
                counting = changed(ast.parse(heading).body[0], body=[*loop.body, *store])
                yield Edit(Rank.HABIT, "assigns-to-a-copy", target, {loop: counting})


def shared_default(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`def f(items=[])` makes one list for all calls."""
    if not isinstance(node, ast.FunctionDef):
        return
    for parameter, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
        if is_mutable(default):
            fresh = f"if {parameter.arg} is None: {parameter.arg} = {text(default)}"
            first = node.body[0]
            changes: dict[ast.AST, Replacement] = {default: "None", first: [fresh, first]}
            yield Edit(Rank.HABIT, "state-kept-between-calls", default, changes)


def shared_attribute(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A list made in the body of a class belongs to all of its objects."""
    owner = source.parent(node)
    if not isinstance(owner, ast.ClassDef) or not isinstance(node, ast.Assign):
        return
    for method in owner.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__" and method.args.args:
            own = f"{method.args.args[0].arg}.{ast.unparse(node)}"
            first = method.body[0]
            yield Edit(Rank.HABIT, "shared-between-objects", node, {first: [own, first]})


def attributes_of(owner: ast.ClassDef) -> set[str]:
    """The names that the class defines, or uses after `self.`."""
    names = set()
    for statement in owner.body:
        names |= bound_names(statement)
    for node in ast.walk(owner):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                names.add(name)
    return names


def missing_self(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`balance = 0` in a method, where the object's own `balance` was meant."""
    if not isinstance(node, ast.Name):
        return
    owner = source.enclosing(node, ast.ClassDef)
    if owner and "self" in _parameters_around(node, source) and node.id in attributes_of(owner):
        yield replacing(node, f"self.{node.id}", Rank.HABIT, "missing-self")


def global_for_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A function works on a global, such as its demo's data, in place of what it is given."""
    graded = source.function
    if graded is None or node is not graded:
        return
    for _, assignment in source.globals_read():
        rank = Rank.HABIT  # a number may be a constant, which is rightly global
        if is_mutable(getattr(assignment, "value", None)):
            rank = Rank.SLIP
        for name in sorted(bound_names(assignment)):
            uses = _uses_of_global(name, source)
            for parameter in source.parameters:
                if uses and (parameter == name or parameter not in names_in(graded)):
                    handed_on = f"globals()[{name!r}] = {parameter}"
                    first = graded.body[0]
                    yield Edit(rank, "global-for-parameter", uses[0], {first: [handed_on, first]})


def _uses_of_global(name: str, source: Source) -> list[ast.Name]:
    uses = []
    for _, node in source.find(ast.Name):
        if node.id == name:
            tree = source.part_of(node).tree
            if isinstance(tree, ast.FunctionDef) and name not in locals_of(tree):
                uses.append(node)
    return uses


RULES = (
    uncalled_function,
    wrong_exception,
    comparison_as_statement,
    discarded_result,
    bare_answers,
    uncalled_built_in,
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
    digits_in_quotes,
    iterator_for_list,
    unfilled_braces,
    global_for_parameter,
    overwritten_parameter,
    repeated_row,
    second_name,
    rebound_parameter,
    assignment_to_a_copy,
    shared_default,
    shared_attribute,
    missing_self,
)
