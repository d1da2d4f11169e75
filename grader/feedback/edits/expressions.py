"""Edits within one line: another sign, number, variable or function, or two parts swapped."""

import ast
from ast import Add, Div, Eq, FloorDiv, Gt, GtE, Lt, LtE, Mod, Mult, NotEq, Pow, Sub
from collections.abc import Iterator
from itertools import combinations, pairwise

from grader.feedback.edits.edit import Edit, Rank, Rule, changed, replacing, rewrites, text
from grader.feedback.parsed import (
    Source,
    called_name,
    is_number,
    is_stored,
    line_of,
    sets_a_fixed_value,
)
from grader.sandbox.scopes import bound_names, names_in

# For each mistake, the signs to try in place of each.
_OTHER_SIGNS: list[tuple[Rank, str, dict[type, list[type]]]] = [
    (Rank.TELLING, "boundary-comparison", {Lt: [LtE], LtE: [Lt], Gt: [GtE], GtE: [Gt]}),
    (Rank.TELLING, "condition-reversed", {
        Lt: [Gt, GtE], LtE: [GtE, Gt], Gt: [Lt, LtE], GtE: [LtE, Lt], Eq: [NotEq], NotEq: [Eq],
        ast.In: [ast.NotIn], ast.NotIn: [ast.In], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is],
    }),
    (Rank.TELLING, "and-or-mixed", {ast.And: [ast.Or], ast.Or: [ast.And]}),
    (Rank.TELLING, "wrong-division", {Div: [FloorDiv], FloorDiv: [Div]}),
    (Rank.LIKELY, "wrong-comparison", {Eq: [LtE, GtE]}),
    (Rank.LIKELY, "wrong-operator", {
        Add: [Sub, Mult], Sub: [Add, Mod], Mult: [Add, Pow, Div, Mod], Div: [Mult, Mod],
        Pow: [Mult], FloorDiv: [Mod], Mod: [FloorDiv, Div], ast.BitXor: [ast.BitOr],
        ast.BitAnd: [ast.BitOr, Mod], ast.BitOr: [ast.BitAnd], ast.LShift: [ast.RShift],
        ast.RShift: [ast.LShift],
    }),
    (Rank.POSSIBLE, "wrong-comparison", {
        Eq: [Lt, Gt], NotEq: [Lt, Gt], Lt: [Eq, NotEq], Gt: [Eq, NotEq], LtE: [Eq], GtE: [Eq],
    }),
]  # fmt: skip

# Functions and methods that are mistaken for one another.
_LOOKALIKES = (
    ("min", "max"), ("any", "all"), ("sum", "len"), ("sorted", "reversed"), ("int", "round"),
    ("int", "float"), ("list", "tuple"), ("floor", "ceil"), ("append", "extend"),
    ("sort", "reverse"), ("remove", "pop"), ("index", "count"), ("upper", "lower"),
    ("keys", "values", "items"), ("strip", "lstrip", "rstrip"), ("startswith", "endswith"),
    ("add", "update"), ("pop", "popleft"), ("append", "appendleft"), ("find", "rfind"),
    ("isdigit", "isalpha", "isalnum"), ("isupper", "islower"), ("union", "intersection"),
    ("radians", "degrees"),
)  # fmt: skip
_NO_DATA = ("list", "str", "dict", "max", "min", "sum")  # Python's own, though named like variables
_NUMBER_IN: dict[type, str] = {ast.Subscript: "wrong-position", ast.Assign: "wrong-start-value"}
_ENDS = ("starts", "ends")
_IN_ONE_CASE = [f"A {sign} B -> A.lower() {sign} B" for sign in ("in", "not in", "==")]
_TO_ANSWER = ("print", "return")
_DIVISIONS = ("A / B", "A // B", "A // B + 1", "int(A / B)", "int(A / B) + 1", "round(A / B)")
_BY_VALUES = [f"{name}(V) -> {name}(V.values())" for name in ("min", "max", "sum", "sorted")]
_BY_VALUES += ["max(V) -> max(V, key=V.get)", "len(V) -> sum(V.values())"]
_BRACKETS_MOVED = [f"A[B] {sign} N -> A[B {sign} N]" for sign in "+-"]
_BRACKETS_MOVED += [f"V(A {sign} B) -> V(A) {sign} B" for sign in (*"+-*<>&", "==", "<=", ">=")]
_BRACKETS_MOVED += [f"V({name}(A), B) -> V({name}(A, B))" for name in ("min", "max", "round")]
# The best score gets a variable of its own. Until that is set, the student's start value serves.
_WITH_THE_BEST = "if A {0} V: V = B -> if A {0} locals().get('_best', V): _best = A; V = B"
_MOST_SWAPPED = 5  # items of one call or tuple; longer ones are tables of data
_LARGEST_NUMBER = 10**18

_REWRITES = [
    rewrites(Rank.TELLING, "condition-reversed", "not A -> A"),
    rewrites(Rank.TELLING, "boundary-comparison", "A < B < C -> A <= B <= C"),
    rewrites(Rank.TELLING, "boundary-comparison", "A <= B <= C -> A < B < C"),
    rewrites(Rank.TELLING, "inexact-decimals", *(f"A {x} B -> round(A {x} B, 9)" for x in "+-*/")),
    rewrites(Rank.TELLING, "inexact-decimals", "A // B -> type(A // B)(round(A / B, 9) // 1)"),
    rewrites(Rank.TELLING, "inexact-decimals", "V *= B -> V = round(V * B, 9)"),
    rewrites(Rank.TELLING, "and-before-or", "A or B and C -> (A or B) and C"),
    rewrites(Rank.TELLING, "and-before-or", "A and B or C -> A and (B or C)"),
    rewrites(Rank.TELLING, "equals-true", "A == True -> A", "A is True -> A"),
    rewrites(Rank.LIKELY, "fraction-dropped", "round(A) -> A", "round(A, N) -> A"),
    rewrites(Rank.LIKELY, "fraction-dropped", "int(A / B) -> A / B"),  # other `int`s may read text
    rewrites(Rank.TELLING, "best-not-kept", *map(_WITH_THE_BEST.format, ("<", ">", "<=", ">="))),
    rewrites(Rank.TELLING, "needless-step", "A + ' ' * B -> A"),
    rewrites(Rank.TELLING, "wrong-length", "len(A[B]) -> len(A)", "len(V) -> len(V[0])"),
    rewrites(Rank.TELLING, "anywhere-in-text", *(f"A in B -> B.{x}with(A)" for x in _ENDS)),
    rewrites(Rank.TELLING, "capitals-matter", *_IN_ONE_CASE),
    rewrites(Rank.TELLING, "replaces-all", "A.replace(B, C) -> A.replace(B, C, 1)"),
    rewrites(Rank.LIKELY, "best-not-kept", *(f"if A {x} B: V=C -> if A {x} V: V=C" for x in "<>")),
    rewrites(Rank.LIKELY, "swapped-values", "A[B][C] -> A[C][B]", "A[B] = C -> A[C] = B"),
    rewrites(Rank.LIKELY, "assignment-backwards", "A = V -> V = A", "A = B[C] -> B[C] = A"),
    rewrites(Rank.LIKELY, "wrong-comparison", "A == B -> A in B", "A != B -> A not in B"),
    rewrites(Rank.LIKELY, "wrong-comparison", *(f"A == B -> A.{x}with(B)" for x in _ENDS)),
    rewrites(Rank.LIKELY, "off-by-one", "A + 1 -> A", "1 + A -> A", "A - 1 -> A"),
    rewrites(Rank.LIKELY, "off-by-one", "range(A) -> range(1, A)", "range(A) -> range(1, A + 1)"),
    rewrites(Rank.LIKELY, "needless-step", "str(A) -> A", "float(A) -> A", "int(A) -> A"),
    rewrites(Rank.LIKELY, "needless-condition", "[A for V in B if C] -> [A for V in B]"),
    rewrites(Rank.LIKELY, "wrong-operator", "-V -> V", "A += V -> A = V"),
    rewrites(Rank.LIKELY, "misplaced-bracket", "A[B.M(C)] -> A[B].M(C)", *_BRACKETS_MOVED),
    rewrites(Rank.LIKELY, "swapped-values", "A in B -> B in A", "A not in B -> B not in A"),
    rewrites(Rank.LIKELY, "wrong-container", "() -> []", "(A,) -> [A]", "(A, B) -> [A, B]"),
    rewrites(Rank.POSSIBLE, "wrong-container", "[] -> ()", "[A] -> (A,)", "[A, B] -> (A, B)"),
    rewrites(Rank.LIKELY, "list-for-dictionary", "[] -> {}"),
    rewrites(Rank.POSSIBLE, "repeats-kept", "V.append(A) -> A in V or V.append(A)"),
    rewrites(Rank.POSSIBLE, "item-or-position", "A[V] -> V", "A[V] -> V + 1"),
    rewrites(Rank.POSSIBLE, "whole-for-part", "A[N] -> A", "return V -> return V[0]"),
    rewrites(Rank.POSSIBLE, "needless-step", "[A] -> A", "A.replace(B, C) -> A"),
    rewrites(Rank.POSSIBLE, "overwrites-total", "A[B] = C -> A[B] = A[B] + C if A.get(B) else C"),
    rewrites(Rank.POSSIBLE, "off-by-one", "A ** V -> A ** (V - 1)", "A ** V -> A ** (V + 1)"),
    rewrites(Rank.POSSIBLE, "negative-difference", "A - B -> abs(A - B)"),
    rewrites(Rank.POSSIBLE, "count-for-items", *(f"{x}(V) -> {x}(len(V))" for x in _TO_ANSWER)),
    rewrites(Rank.POSSIBLE, "keys-for-values", *_BY_VALUES),
    rewrites(Rank.POSSIBLE, "wrong-position", "A[V - 1] -> A[-V - 1]", "A[B:] -> A[:B]"),
    rewrites(Rank.POSSIBLE, "item-for-slice", "A[N] -> A[N:]", "A[N] -> A[:N]", "A[-N] -> A[:-N]"),
    rewrites(Rank.POSSIBLE, "overwrites-total", *(f"V = A -> V {sign}= A" for sign in "-*/")),
    rewrites(Rank.POSSIBLE, "item-added-as-list", "A += B -> A += [B]", "A + V -> A + [V]"),
    rewrites(Rank.POSSIBLE, "wrong-rounding", *(f"{x} -> -(-A // B)" for x in _DIVISIONS)),
    rewrites(Rank.POSSIBLE, "wrong-rounding", "round(A / B) -> A // B", "A // B -> round(A / B)"),
]
# Each variable is tried in each place, so the edits grow with the square of these.
_MOST_KINDRED = 6
_MOST_VARIABLES = 12


def signs(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Another sign in place of each one of a comparison, a calculation or a condition."""
    if not isinstance(node, ast.Compare | ast.BinOp | ast.AugAssign | ast.BoolOp):
        return
    written = node.ops if isinstance(node, ast.Compare) else [node.op]
    is_a_range = written[1:] and len({type(sign) in (Lt, LtE) for sign in written}) == 1
    has_a_one = any(is_number(side, 1) for side in ast.iter_child_nodes(node))
    for position, sign in enumerate(written):
        for rank, mistake, table in _OTHER_SIGNS:
            if mistake == "condition-reversed" and is_a_range:
                continue  # nobody means `low <= x < high` with one sign turned round
            for other in table.get(type(sign), []):
                if other is Mult and has_a_one:
                    continue  # that only drops the 1, which is an edit with a name of its own
                others = [*written[:position], other(), *written[position + 1 :]]
                new = changed(node, op=other(), ops=others)  # each kind of node reads its own
                kind = (position, type(sign), other, source.enclosing(node, ast.FunctionDef))
                yield replacing(node, new, rank, mistake, kind)


def conditions(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A part too many or too late, or a `not` too few."""
    match node:
        case ast.BoolOp(values=values):
            for dropped in values:
                rest = [value for value in values if value is not dropped]
                shorter = changed(node, values=rest) if len(rest) > 1 else rest[0]
                kind = text(dropped)
                yield Edit(Rank.LIKELY, "needless-condition", dropped, {node: shorter}, kind)
                if dropped is not values[0] and isinstance(dropped, ast.Compare | ast.UnaryOp):
                    first = changed(node, values=[dropped, *rest])
                    yield Edit(Rank.HABIT, "test-comes-too-late", dropped, {node: first})
            tests = values
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            if isinstance(node, ast.If) and not node.orelse:
                yield replacing(test, "True", Rank.LIKELY, "needless-condition")
            tests = [test]
        case ast.Return(ast.BoolOp() | ast.Name() as answer):
            tests = [answer]
        case _:
            return
    for test in tests:
        if not isinstance(test, ast.Compare | ast.UnaryOp | ast.Constant):
            yield replacing(test, f"not {text(test)}", Rank.LIKELY, "condition-reversed")


def overwriting(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`=` for `+=`, where the new value makes no use of the old."""
    match node:
        case ast.Assign([target], value) if text(target) not in map(text, ast.walk(value)):
            added = f"{text(target)} += {text(value)}"
            if not isinstance(getattr(value, "value", None), bool):  # nobody adds up False
                yield replacing(node, added, Rank.TELLING, "overwrites-total", kind=overwriting)


def unbeaten_start(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A fixed number is the start, or the base case, of a search for the largest or smallest."""
    is_a_contest = isinstance(node, ast.Compare) and isinstance(node.ops[0], Lt | LtE | Gt | GtE)
    if not is_a_contest and called_name(node) not in ("min", "max"):
        return
    for _, start in source.find(ast.Constant, lambda number: type(number.value) in (int, float)):
        line = next(each for each in source.lineage(start) if isinstance(each, ast.stmt))
        names = bound_names(line) & names_in(node) if sets_a_fixed_value(line) else set()
        is_a_rival = any(len(source.changers(name, node)) > 1 for name in names)
        is_an_end = isinstance(source.parent(start), ast.arguments | ast.Return)
        if is_a_rival or (is_an_end and source.recursive_calls):
            for far in ("10**99", "-10**99", *(f"{each}[0]" for each in source.parameters[:1])):
                yield Edit(Rank.TELLING, "unbeaten-start", line, {start: far})
                turned = {start: far, node: f"not {text(node)}"}
                yield Edit(Rank.LIKELY, "condition-reversed", node, turned)


def brackets(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A calculation with its brackets in another place, or with a term too many."""
    if not isinstance(node, ast.BinOp):
        return
    if isinstance(node.right, ast.BinOp) and type(node.right.op) is not type(node.op):
        regrouped = changed(node.right, left=changed(node, right=node.right.left))
        yield replacing(node, regrouped, Rank.LIKELY, "operator-precedence")
    if isinstance(node.left, ast.BinOp) and type(node.left.op) is not type(node.op):
        regrouped = changed(node.left, right=changed(node, left=node.left.right))
        yield replacing(node, regrouped, Rank.LIKELY, "operator-precedence")
    is_a_limit = called_name(source.parent(node)) == "range"  # a wider one often does no harm
    if isinstance(node.op, Div | FloorDiv) and not names_in(node.right) and not is_a_limit:
        yield replacing(node, node.left, Rank.TELLING, "needless-step")
    for kept in (node.left, node.right):
        yield replacing(node, kept, Rank.REMOTE, "needless-step")


def caret_for_power(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`^` for a power. It binds otherwise too, so the text is changed."""
    is_whole = isinstance(node, ast.expr) and not isinstance(source.parent(node), ast.expr)
    code = ast.unparse(node) if is_whole else ""
    if " ^ " in code:
        yield replacing(node, code.replace(" ^ ", " ** "), Rank.HABIT, "caret-for-power", "^")


def swaps(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Two arguments, items or operands the wrong way round."""
    items: list[ast.expr] = []
    match node:
        case ast.Call() if called_name(node) not in ("min", "max"):
            items = node.args
        case ast.Tuple() | ast.List():
            items = node.elts
        case ast.BinOp() if not isinstance(node.op, Mult) and not is_number(node.right, 1):
            items = [node.left, node.right] if names_in(node) else []  # `10**9` is one number
    for one, other in combinations(items if len(items) <= _MOST_SWAPPED else (), 2):
        subject = node if one.lineno == line_of(node) else one  # it may be spread over lines
        yield Edit(Rank.LIKELY, "swapped-values", subject, {one: other, other: one})


def numbers(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A number that is one out in its last or its first digit, or the other truth value."""
    number = node.value if isinstance(node, ast.Constant) else None
    if isinstance(number, bool):
        is_order = getattr(source.parent(node), "arg", "") == "reverse"
        mistake = "order-reversed" if is_order else "wrong-truth-value"
        yield replacing(node, str(not number), Rank.LIKELY, mistake)
    elif isinstance(number, int | float) and number < _LARGEST_NUMBER:
        subject = _phrase_around(node, source)
        for near in () if number % 1 else (number - 1, number + 1):
            kind = (number, near, type(source.parent(node)))
            yield Edit(Rank.LIKELY, _one_out(node, source), subject, {node: str(near)}, kind)
        others: list[float] = [-1 if number == 1 else 0]
        if number >= 10 or isinstance(number, float):
            step = 10 ** (len(str(int(number))) - 1)
            others += [number - step, number + step, number * 10, type(number)(number / 10)]
        for other in others:
            if other != number:
                is_likely = other or number < 10 or isinstance(subject, ast.Assign)
                rank = Rank.LIKELY if is_likely else Rank.REMOTE
                yield Edit(rank, "wrong-number", subject, {node: str(other)})


def _phrase_around(number: ast.AST, source: Source) -> ast.AST:
    """The code to quote for a number or a name, which alone would not say which one is meant."""
    for holder in source.lineage(number)[1:]:
        if not isinstance(holder, ast.UnaryOp | ast.Slice | ast.keyword | ast.arguments):
            return holder if line_of(holder) == line_of(number) else number
    return number


def _one_out(number: ast.AST, source: Source) -> str:
    holder = source.parent(number)
    is_a_step = isinstance(holder, ast.BinOp) and isinstance(holder.op, Add | Sub)
    if is_a_step or isinstance(holder, ast.Slice | ast.Compare) or called_name(holder) == "range":
        return "off-by-one"
    return _NUMBER_IN.get(type(holder), "wrong-number")


def limits(node: ast.AST, source: Source) -> Iterator[Edit]:
    """One more or one less, for a value that is worked out."""
    if not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript):
        return
    if isinstance(node, ast.BinOp) and isinstance(getattr(node.right, "value", 0), float):
        return  # it is no count or position
    holder = source.parent(node)
    is_argument = isinstance(holder, ast.Call) and node in holder.args
    is_a_limit = is_argument and called_name(holder) in ("range", "randint", "randrange", "min")
    if is_a_limit:
        rank = Rank.LIKELY if called_name(holder) == "range" else Rank.POSSIBLE
    elif isinstance(holder, ast.Slice | ast.Compare) or node is getattr(holder, "slice", None):
        rank = Rank.POSSIBLE
    elif isinstance(holder, ast.BinOp) and isinstance(getattr(holder.left, "value", 0), str):
        rank = Rank.POSSIBLE  # as in `"*" * width`
    elif isinstance(holder, ast.Assign) and called_name(node) == "int":
        return  # a typed number is hardly misread by one, so that would make up for another line
    elif is_argument or (isinstance(holder, ast.stmt) and node is getattr(holder, "value", None)):
        rank = Rank.REMOTE
    else:
        return
    for sign in "+-":
        kind = (called_name(holder), sign) if is_a_limit else None
        moved = f"{text(node)} {sign} 1"
        mistake = "value-one-out" if rank == Rank.REMOTE else "off-by-one"
        yield Edit(rank, mistake, _phrase_around(node, source), {node: moved}, kind)


def parts(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A comparison looks at whole pairs, where it should at one item of each."""
    match node:
        case ast.Compare(left=left, ops=[sign], comparators=[right]):
            sides = [side for side in (left, right) if not isinstance(side, ast.Constant)]
            for position in (0, 1):
                picked: dict[ast.AST, str] = {side: f"{text(side)}[{position}]" for side in sides}
                for side, new in picked.items():
                    yield replacing(side, new, Rank.POSSIBLE, "whole-for-part")
                if len(sides) > 1 and isinstance(sign, Lt | LtE | Gt | GtE):
                    yield Edit(Rank.HABIT, "whole-for-part", node, picked)


def functions(node: ast.AST, source: Source) -> Iterator[Edit]:
    """Another function in place of the one that is called, or none at all."""
    if not isinstance(node, ast.Call):
        return
    name = called_name(node)
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    for group in [*_LOOKALIKES, tuple(source.defined_functions)]:
        for other in group:
            if name in group and other != name:
                new = changed(node, func=changed(node.func, **{field: other}))
                yield replacing(node, new, Rank.LIKELY, "wrong-function")
    if isinstance(node.func, ast.Name) and len(node.args) == 1 and name != "print":
        yield replacing(node, node.args[0], Rank.POSSIBLE, "needless-step")
    if isinstance(node.func, ast.Attribute) and not node.args and hasattr("", name):
        yield replacing(node, node.func.value, Rank.POSSIBLE, "needless-step")


def sorting(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A sort in the other direction, or by another part of each item."""
    if isinstance(node, ast.Call) and called_name(node) in ("sort", "sorted", "min", "max"):
        call = ast.unparse(node).removesuffix(")") + ", " * bool(node.args or node.keywords)
        if called_name(node).startswith("sort"):
            yield replacing(node, f"{call}reverse=True)", Rank.TELLING, "order-reversed")
        yield replacing(node, f"{call}key=lambda item: item[1])", Rank.TELLING, "whole-for-part")


class Variables:
    """The variables of one function, or of a script, and how each first gets its value."""

    def __init__(self, nodes: list[ast.AST], source: Source) -> None:
        self.roles: dict[str, str] = {}
        self.positions = sorted(set(filter(None, map(_list_and_index, nodes))))
        for node in nodes:
            match node:
                case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()) if name != "self":
                    self.roles.setdefault(name, _role_of(node, source))
        self.names = list(self.roles)[:_MOST_VARIABLES]

    def are_kindred(self, one: str, other: str) -> bool:
        """Whether the two are easily mixed up. In a small function, any two are."""
        roles = {self.roles[one], self.roles[other]}
        return len(self.names) <= _MOST_KINDRED or len(roles) == 1 or roles == {"loop", "parameter"}


def _list_and_index(node: ast.AST) -> tuple[str, str] | None:
    """The two names in `items[i]` or `i < len(items)`."""
    match node:
        case ast.Subscript(ast.Name(items), ast.Name(index)):
            return items, index
        case ast.Compare(ast.Name(index), _, [ast.Call(ast.Name("len"), [ast.Name(items)])]):
            return items, index
    return None


def _role_of(variable: ast.AST, source: Source) -> str:
    for holder in source.lineage(variable):
        if isinstance(holder, ast.For | ast.comprehension):
            return "loop"
        if isinstance(holder, ast.stmt):
            break
    if isinstance(variable, ast.arg):
        return "parameter"
    return "size" if "len" in names_in(holder) else "other"


def other_variables(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """Each other variable in place of this one, or of a fixed index."""
    holder = source.parent(node)
    for name in variables.names if node is not getattr(holder, "func", None) else ():
        if isinstance(node, ast.Constant) and isinstance(holder, ast.Subscript):
            if variables.roles[name] == "loop":
                yield Edit(Rank.LIKELY, "wrong-position", holder, {node: name})
        elif isinstance(node, ast.Name) and node.id in _NO_DATA and node.id not in source.variables:
            yield replacing(node, name, Rank.LIKELY, "built-in-as-variable", (node.id, name))
        elif isinstance(node, ast.Name) and node.id in variables.roles and node.id != name:
            is_likely = variables.are_kindred(name, node.id) and isinstance(node.ctx, ast.Load)
            rank = Rank.LIKELY if is_likely else Rank.REMOTE
            sides = ast.iter_child_nodes(holder) if isinstance(holder, ast.Compare) else ()
            if name not in map(text, sides):  # nobody compares a variable with itself
                line = source.enclosing(node, ast.stmt)
                where = "tests" if isinstance(line, ast.If) else node.lineno
                yield replacing(node, name, rank, "wrong-variable", (where, node.id, name))


def other_item(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """The loop's item in place of its position, of the whole list, or of what is added up."""
    holder = source.parent(node)
    is_taken_apart = isinstance(holder, ast.Subscript) or called_name(holder) == "len"
    if isinstance(node, ast.Name) and not is_taken_apart and not is_stored(node):
        for items, index in variables.positions:
            other = "wrong-variable" if isinstance(holder, ast.AugAssign) else None
            mistake = {items: "whole-for-part", index: "item-or-position"}.get(node.id, other)
            if mistake:
                kind = (node.lineno, node.id, items, index)
                yield replacing(node, f"{items}[{index}]", Rank.POSSIBLE, mistake, kind)


def other_pair(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """`grid[row][col]`, with two other variables that get their values one after the other."""
    match node:
        case ast.Subscript(value=ast.Subscript(slice=ast.Name() as one), slice=ast.Name() as other):
            for first, second in pairwise(variables.roles):
                if variables.roles[first] == variables.roles[second] != "size":
                    yield Edit(Rank.LIKELY, "wrong-variable", node, {one: first, other: second})


def variable_rule(source: Source) -> Rule:
    """Each outermost function has its own variables, and all other code shares the rest."""
    owners: dict[ast.AST, ast.AST | None] = {}
    members: dict[ast.AST | None, list[ast.AST]] = {}
    for _, node in source.nodes:
        functions = [each for each in source.lineage(node) if isinstance(each, ast.FunctionDef)]
        owners[node] = functions[-1] if functions else None
        members.setdefault(owners[node], []).append(node)
    scopes = {owner: Variables(nodes, source) for owner, nodes in members.items()}

    def with_variables(node: ast.AST, source: Source) -> Iterator[Edit]:
        for rule in (other_variables, other_item, other_pair):
            yield from rule(node, source, scopes[owners[node]])

    return with_variables


RULES: tuple[Rule, ...] = (
    conditions,
    overwriting,
    unbeaten_start,
    caret_for_power,
    *_REWRITES,
    limits,
    brackets,
    functions,
    signs,
    numbers,
    swaps,
    parts,
    sorting,
)
