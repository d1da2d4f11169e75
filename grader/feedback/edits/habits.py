"""Edits that undo beginners' well-known habits with values, calls, names and shared objects."""

import ast
import builtins
import re
from collections.abc import Iterator
from itertools import product

from grader.feedback.edits.edit import Edit, Rank, Rule, changed, replacing, rewrites, text
from grader.feedback.parsed import Loop, Source, called_name, is_stored, line_of, parameters_of
from grader.sandbox.scopes import bound_names, names_in

# These change their object, and return None.
CHANGERS = {
    "append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "discard", "update",
}  # fmt: skip
MUTABLE = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.Call | ast.BinOp

# These leave their object as it is, so a call is pointless unless its result is kept.
_TEXT_METHODS = {"upper", "lower", "strip", "lstrip", "rstrip", "replace", "title", "capitalize"}
_TEXT_METHODS |= {"split", "swapcase"}
_MAKERS = {"sorted", "reversed", "list", "tuple", "int", "float", "str", "abs", "round"}
_WORK_OUT = {"len", "sum", "min", "max", "dict", "set", "count", "index", "find", "join"}
_USUAL_ERRORS = ("ValueError", "TypeError", "KeyError", "IndexError", "ZeroDivisionError")
_NOTHINGS = ("[]", "()", "None", "False", "0", "''")
_ITERATORS = ("map(A, B)", "filter(A, B)", "zip(A, B)", "reversed(A)")
_TYPES = ("int", "float", "str", "bool", "list")
_TYPE_TESTS = [f"{sign} {name}" for sign in ("==", "!=", "is", "is not") for name in _TYPES]
_CODE = re.compile(r"(\w+)(\[.+\]| ?[-+*/%<>=!].*\w)?")  # a name, or what starts with one
_COPIES = ("A.copy()", "A[:]", "list(A)", "copy.copy(A)")

_REWRITES = [
    rewrites(Rank.SLIP, "compare-instead-of-assign", "A == B; -> A = B"),
    rewrites(Rank.HABIT, "compare-instead-of-assign", "A == B; -> B = A"),
    rewrites(Rank.HABIT, "result-discarded", "N; -> return N", "A.join(V); -> V = A.join(V)"),
    rewrites(Rank.SLIP, "square-brackets-call", "list[V] -> list(V)"),
    rewrites(Rank.SLIP, "chained-truth", "A in B == True -> A in B", "A in B is True -> A in B"),
    rewrites(Rank.HABIT, "is-for-equals", "A is B -> A == B", "A is not B -> A != B"),
    rewrites(Rank.SLIP, "or-without-comparison", "A.M(B or C) -> A.M(B) or A.M(C)"),
    rewrites(Rank.SLIP, "in-for-is", "A in None -> A is None"),
    rewrites(Rank.HABIT, "wrong-empty-test", *(f"V == {x} -> len(V) == 0" for x in _NOTHINGS)),
    rewrites(Rank.HABIT, "wrong-empty-test", *(f"V != {x} -> len(V) > 0" for x in _NOTHINGS)),
    rewrites(Rank.HABIT, "wrong-empty-test", "V is None -> len(V) == 0"),
    rewrites(Rank.SLIP, "assigned-not-called", "print = B -> print(B)"),
    rewrites(Rank.HABIT, "assigned-not-called", "A.M = B -> A.M(B)"),
    rewrites(Rank.HABIT, "not-a-list", *(f"{x} -> list({x})" for x in _ITERATORS)),
    rewrites(Rank.HABIT, "not-a-list", *(f"{x} -> ''.join({x})" for x in _ITERATORS)),
    rewrites(Rank.HABIT, "value-for-type", *(f"V {x} -> type(V) {x}" for x in _TYPE_TESTS)),
    rewrites(Rank.TELLING, "never-raises", *(f"print(A); -> raise {x}(A)" for x in _USUAL_ERRORS)),
    rewrites(Rank.SLIP, "sign-after-equals", "A = +B -> A += B"),
    rewrites(Rank.HABIT, "split-at-each-space", "A.split(' ') -> A.split()"),
    rewrites(Rank.HABIT, "round-left-out", "print(A, N) -> print(round(A, N))"),
    rewrites(Rank.TELLING, "quotes-left-out", "A == V -> A == 'V'", "A != V -> A != 'V'"),
    rewrites(Rank.HABIT, "text-never-equals-number", "A == N -> A in (N, str(N))"),
    rewrites(Rank.HABIT, "text-never-equals-number", "A != N -> A not in (N, str(N))"),
    rewrites(Rank.HABIT, "list-of-one", "list(A[B]) -> [A[B]]", "list(V) -> [V]"),
    rewrites(Rank.HABIT, "divisor-unbracketed", "A / N * V -> A / (N * V)"),
    rewrites(Rank.HABIT, "set-loses-order", "set(A) -> dict.fromkeys(A)"),
    rewrites(Rank.TELLING, "set-drops-repeats", "set(A) -> list(A)"),
    rewrites(Rank.HABIT, "aliased-rows", "[A] * B -> [A.copy() for _ in range(B)]"),
    rewrites(
        Rank.HABIT,
        "aliased-list",
        "A.append(V) -> A.append(V.copy())",
        "A = V -> A = V.copy()",
        "A = V -> A = [row.copy() for row in V]",
        blames="V",
    ),
    rewrites(Rank.HABIT, "shallow-copy", *(f"{x} -> [row.copy() for row in A]" for x in _COPIES)),
    rewrites(
        Rank.TELLING,
        "first-of-equal-items",
        "A.index(B) -> len(A) - 1 - A[::-1].index(B)",
        "V.remove(V[B]) -> V.pop(B)",
        "A.remove(B) -> A.pop(len(A) - 1 - A[::-1].index(B))",
    ),
]


def discarded_result(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`x + 1`, `word[1:]`, `name.upper()` or a call of their own function, on a line by itself."""
    if not isinstance(node, ast.Expr) or isinstance(source.parent(node), ast.Try):
        return  # in a `try`, the point may be to see whether it raises
    value = text(node.value)
    own_with_answers = source.defined_functions if source.first(ast.Return) else {}
    match node.value:
        case ast.BinOp() | ast.Subscript(slice=ast.Slice()):
            parts = map(text, filter(names_in, ast.iter_child_nodes(node.value)))
            for target in dict.fromkeys([*parts, *sorted(names_in(node) & source.variables)]):
                yield replacing(node, f"{target} = {value}", Rank.SLIP, "result-discarded")
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _TEXT_METHODS:
            yield replacing(node, f"{text(owner)} = {value}", Rank.SLIP, "result-discarded")
        case ast.Call() if "input" in names_in(node):
            for name in sorted(source.variables):
                yield replacing(node, f"{name} = {value}", Rank.HABIT, "result-discarded")
        case ast.Call(func=ast.Name(id=name), args=[owner, *_]) if name in _MAKERS:
            yield replacing(node, f"{text(owner)} = {value}", Rank.SLIP, "result-discarded")
        case ast.Call(args=arguments) if called_name(node.value) in own_with_answers:
            for owner in arguments:
                yield replacing(node, f"{text(owner)} = {value}", Rank.HABIT, "result-discarded")
            for total, _ in source.assignments():
                yield replacing(node, f"{total.id} += {value}", Rank.HABIT, "result-discarded")
        case ast.Call() if called_name(node.value) not in _WORK_OUT:
            return
        case ast.Constant() | ast.Yield() | ast.YieldFrom() | ast.Await():
            return
    if not source.enclosing(node, ast.FunctionDef):
        yield replacing(node, f"print({value})", Rank.HABIT, "result-discarded")
    elif not isinstance(source.parent(node), Loop):  # a `return` would end it in its first round
        yield replacing(node, f"return {value}", Rank.HABIT, "result-discarded")


def uncalled(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`print`, `items.sort` or one of the student's own functions, without its brackets."""
    holder = source.parent(node)
    if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return
    is_handed_on = isinstance(holder, ast.Call) and called_name(holder) not in (*CHANGERS, "print")
    is_called = node is getattr(holder, "func", None)
    if is_called or is_handed_on or isinstance(holder, ast.keyword | ast.FunctionDef):
        return  # it is called, or handed to something that calls it
    name = node.id if isinstance(node, ast.Name) else node.attr
    is_alone, has_a_dot = isinstance(holder, ast.Expr), isinstance(holder, ast.Attribute)
    if isinstance(node, ast.Name):
        is_a_slip = hasattr(builtins, name) if is_alone else name == "input" and has_a_dot
    else:
        is_built_in = any(hasattr(kind, name) for kind in (str, list, dict))
        is_a_slip = is_alone or (is_built_in and "self" not in names_in(node))
    if is_a_slip:
        yield replacing(node, f"{text(node)}()", Rank.SLIP, "method-not-called", kind=name)
    if name in source.defined_functions:
        own = parameters_of(source.defined_functions[name])
        for arguments in dict.fromkeys(["", ", ".join(own), ", ".join(source.parameters)]):
            yield replacing(node, f"{text(node)}({arguments})", Rank.HABIT, "method-not-called")


def kept_none(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items = items.append(x)`."""
    match node:
        case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in CHANGERS:
            is_used = not isinstance(source.parent(node), ast.Expr)
            if is_used and source.defined_functions.get(name) in (None, source.function):
                kept = f"{text(node)} or {text(owner)}"
                yield replacing(node, kept, Rank.SLIP, "kept-none", kind=kept_none)


def print_for_return(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A function prints its answer. A print in a loop, or before a `return` or `if`, is not it."""
    match node:
        case ast.Expr(call) | ast.Return(call) if called_name(call) == "print":
            last = source.block_of(node)[-1]
            goes_on = last is not node and isinstance(last, ast.Return | ast.If)
            is_for_looking = goes_on or isinstance(source.parent(node), Loop)
            if isinstance(call, ast.Call) and call.args and not is_for_looking:
                function = source.enclosing(node, ast.FunctionDef)
                returned = f"return {text(call.args[-1])}"
                if function and (not source.is_script or source.is_answer_used(function)):
                    yield replacing(node, returned, Rank.HABIT, "print-instead-of-return", function)


def or_without_comparison(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`x == 1 or 2`, `x == (1 or 2)`, `"a" or "b" in text`, or `x and y == 0`."""
    match node:
        case ast.Compare(_, [_], [ast.BoolOp(values=[ast.Constant(), *_]) as options]):
            each = changed(options, values=[changed(node, comparators=[x]) for x in options.values])
            yield replacing(node, each, Rank.SLIP, "or-without-comparison")
            return
        case ast.BoolOp(values=values):
            tests = [each for each in values if isinstance(each, ast.Compare) and not each.ops[1:]]
        case _:
            return
    changes: dict[ast.AST, ast.AST] = {}
    for value, test in product(values, tests):
        left, right = changed(test, left=value), changed(test, comparators=[value])
        if isinstance(value, ast.Constant | ast.List | ast.Tuple):
            changes.setdefault(value, left if values.index(value) < values.index(test) else right)
        for new in (right, left) if isinstance(value, ast.Name | ast.Subscript) else ():
            yield Edit(Rank.TELLING, "or-without-comparison", node, {value: new})
    if changes:
        yield Edit(Rank.SLIP, "or-without-comparison", node, changes, or_without_comparison)


def unconverted_input(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Typed text is used as numbers."""
    holder = source.parent(node)
    is_whole = called_name(node) in ("input", "split") and not isinstance(holder, ast.Attribute)
    if not is_whole or "input" not in names_in(node) or called_name(holder) in ("int", "float"):
        return
    if called_name(node) == "input":
        parted = f"(lambda line: line.split() if ' ' in line else line)({text(node)})"
        yield replacing(node, parted, Rank.HABIT, "several-numbers")
    form = "list(map({}, {}))" if called_name(node) == "split" else "{}({})"
    for number in ("int", "float") if called_name(holder) != "map" else ():
        yield replacing(node, form.format(number, text(node)), Rank.HABIT, "input-is-text", number)


def uncalled_function(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A script defines `main`, and nothing calls it."""
    if not source.is_script or not isinstance(node, ast.FunctionDef) or node.args.args:
        return
    unused = [name for name in source.defined_functions if not source.calls(name)]
    does_work = names_in(node) & {"input", *source.variables}  # fixed texts alone are a leftover
    if not source.parent(node) and does_work and unused == [node.name]:  # several are tools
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


def variable_in_quotes(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`"count"`, `"word[0]"` or `"a + b"`, where the value was meant."""
    holder = source.parent(node)
    if not isinstance(node, ast.Constant) or isinstance(holder, ast.JoinedStr | ast.Expr):
        return
    code = _CODE.fullmatch(node.value) if isinstance(node.value, str) else None
    if isinstance(node.value, str) and re.fullmatch(r"-?\d+", node.value):
        yield replacing(node, node.value, Rank.HABIT, "number-in-quotes", variable_in_quotes)
    names = {*source.variables, *_TYPES, "True", "False", "None"}
    if code and code[1] in names and called_name(holder) != "input":
        rank = Rank.TELLING if isinstance(holder, ast.Compare) else Rank.HABIT  # as in `== "i"`
        rank = Rank.SLIP if called_name(holder) in ("int", "float") else rank
        for form in ("{}", "str({})"):
            yield replacing(node, form.format(code[0]), rank, "variable-in-quotes", form)


def item_or_position(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A loop is taken to give items, positions or pairs, and gives another of these."""
    for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
        if isinstance(loop.target, ast.Tuple):
            yield replacing(loop.iter, f"{text(loop.iter)}.items()", Rank.HABIT, "keys-for-values")
    if not isinstance(node, ast.For) or not isinstance(node.target, ast.Name):
        return
    name = node.target.id
    uses = [x for x in source.uses(name, node) if node in source.lineage(x) and not is_stored(x)]
    match node.iter:
        case ast.Tuple():
            yield replacing(node.iter, f"range(*{text(node.iter)})", Rank.HABIT, "range-left-out")
        case ast.Name(items):  # a dictionary has no `index`, and its keys do go in brackets
            counting = f"range(len({items})) if hasattr({items}, 'index') else {items}"
            for use in uses:
                if isinstance(lookup := source.parent(use), ast.Subscript) and lookup.slice is use:
                    rank = Rank.SLIP if text(lookup.value) == items else Rank.TELLING
                    yield Edit(rank, "item-as-position", lookup, {node.iter: counting})
        case ast.Call(args=[*_, ast.Call(ast.Name("len"), [ast.Name(items)])]):
            if uses and not any(source.enclosing(use, ast.Subscript) for use in uses):
                yield Edit(Rank.HABIT, "position-as-item", uses[0], {node.iter: items})


def position_by_index(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items.index(item)` is taken for the position that the loop has reached."""
    for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
        item, items = text(loop.target), text(loop.iter)
        # The loop's new source notes each item's position, under a name that the code can read.
        noting = f"(each for globals()['_at_{item}'], each in enumerate({items}))"
        searches = (f"{items}.index({item})", f"{items}.find({item})")
        for call in ast.walk(node):
            if called_name(call) and text(call) in searches:
                changes = {loop.iter: noting, call: f"_at_{item}"}
                yield Edit(Rank.TELLING, "first-of-equal-items", call, changes, position_by_index)


def misused_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items = ...` leaves the caller's list as it was, and may lose it before it is looked at."""
    function, line = source.enclosing(node, ast.FunctionDef), source.parent(node)
    if not (isinstance(node, ast.Name) and is_stored(node) and node.id in parameters_of(function)):
        return
    line = source.parent(line) if isinstance(line, ast.Tuple) else line
    if isinstance(line, ast.Assign):
        yield Edit(Rank.HABIT, "rebound-parameter", node, {node: f"{node.id}[:]"})
    if function and isinstance(line, ast.Assign | ast.For) and not source.enclosing(line, ast.If):
        value = line.value if isinstance(line, ast.Assign) else line.iter
        above = [each for each in ast.walk(function) if 0 < line_of(each) < node.lineno]
        if node.id not in names_in(value) | {getattr(each, "id", "") for each in above}:
            yield replacing(node, "_", Rank.SLIP, "parameter-overwritten")


def assignment_to_a_copy(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`item = items[i]`, or `for item in items`, and then `item = ...` to change the list."""
    statement = source.parent(node)
    if not isinstance(node, ast.Name) or not isinstance(statement, ast.Assign | ast.AugAssign):
        return
    for _, origin in source.find(ast.stmt) if isinstance(node.ctx, ast.Store) else ():
        match origin:
            case ast.Assign([ast.Name(node.id)], ast.Subscript(items) as slot):
                if origin.lineno >= node.lineno or node.id in names_in(items):
                    continue
                stored = f"{text(slot)} = {node.id}"
                yield Edit(Rank.HABIT, "assigns-to-a-copy", node, {statement: [statement, stored]})
            case ast.For(ast.Name(node.id), ast.Name() | ast.Subscript() as items):
                heading = f"for _position, {node.id} in enumerate({text(items)}): pass"
                store = ast.parse(f"{text(items)}[_position] = {node.id}").body
                counting = changed(ast.parse(heading).body[0], body=[*origin.body, *store])
                yield Edit(Rank.HABIT, "assigns-to-a-copy", node, {origin: counting})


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
    owner, method = source.enclosing(node, ast.ClassDef), source.enclosing(node, ast.FunctionDef)
    if owner and "self" in parameters_of(method) and node.id in attributes_of(owner):
        yield replacing(node, f"self.{node.id}", Rank.HABIT, "missing-self")


def global_for_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A function works on a global, such as its demo's data, in place of what it is given."""
    graded = source.function
    if graded is None or node is not graded:
        return
    for _, setting in source.globals_read():
        rank = Rank.HABIT  # a number may be a constant, which is rightly global
        if isinstance(getattr(setting, "value", None), MUTABLE):
            rank = Rank.SLIP
        for name in sorted(bound_names(setting)):
            uses = [x for x in source.uses(name, setting) if source.enclosing(x, ast.FunctionDef)]
            for parameter in source.parameters:
                if uses and (parameter == name or parameter not in names_in(graded)):
                    handed_on = f"globals()[{name!r}] = {parameter}"
                    first = graded.body[0]
                    yield Edit(rank, "global-for-parameter", uses[0], {first: [handed_on, first]})


RULES: tuple[Rule, ...] = (
    uncalled_function,
    wrong_exception,
    discarded_result,
    uncalled,
    kept_none,
    print_for_return,
    or_without_comparison,
    unconverted_input,
    *_REWRITES,
    unfilled_braces,
    variable_in_quotes,
    item_or_position,
    position_by_index,
    global_for_parameter,
    misused_parameter,
    assignment_to_a_copy,
    shared_attribute,
    missing_self,
)
