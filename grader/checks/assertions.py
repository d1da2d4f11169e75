"""Compiles test files so that each assertion tells the worker's observer what it compared.

pytest's own account of a failure is written for programmers, and does not know which side is the
student's. Authors write `got == want` and `want == got` alike, and a message must not swap the two.
So each side gets a number here, under which the judge keeps what its text shows.
"""

import __future__

import ast
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from grader.checks.hiding import Function, Trees
from grader.sandbox.program import compiling
from grader.sandbox.scopes import bound_names, names_in, nodes_in, reachable
from grader.sandbox.worker.requests import OBSERVER

# How surely a value comes from the student's code. A parameter may be a fixture that holds some.
LITERAL, WRITTEN_IN_TEST, FROM_PARAMETERS, FROM_STUDENT = range(4)

# What each of unittest's methods demands. Most are named as the operators of the `ast` module.
METHODS = {
    **{f"assert{kind}Equal": "Eq" for kind in ("", "List", "Dict", "Set", "Tuple")},
    **{f"assert{kind}Equal": "Eq" for kind in ("Sequence", "MultiLine")},
    **{f"assert{name}": name for name in ("Is", "IsNot", "In", "NotIn", "True", "False")},
    **{f"assert{name}": name for name in ("IsNone", "IsNotNone", "IsInstance")},
    "assertNotEqual": "NotEq",
    "assertAlmostEqual": "About",
    "assertCountEqual": "SameItems",
    "assertLess": "Lt",
    "assertLessEqual": "LtE",
    "assertGreater": "Gt",
    "assertGreaterEqual": "GtE",
}
ONE_SIDED = ("True", "False", "IsNone", "IsNotNone")
_RAISES = ("raises", "assertRaises", "assertRaisesRegex")
_COMPUTING_BUILT_INS = {"abs", "all", "any", "bool", "isinstance", "len", "max", "min", "sum"}
_MOST_LINES = 200  # of one assertion

Flow = tuple[set[str], set[str]]  # the first names may affect the values of the second
Compiled = dict[str, list[tuple[CodeType, frozenset[str]]]]  # as `TestCode.modules`


class Side(NamedTuple):
    """What the text of a test shows of one value in an assertion."""

    # What is demanded of it and the side before, or of it alone. It is "" for a left side, "Raises"
    # or "Match" for the arguments of `raises`, and "Words" for the author's message. "Owner"
    # is for what stands before the last dot of the next side.
    operator: str
    text: str
    origin: int
    is_stale: bool  # other calls were made after it was worked out
    is_computed: bool  # the test works it out, so it is no call's answer even if it equals one
    attribute: str  # its last part, if it is written as `run.status` is
    is_of_unittest: bool
    places: frozenset[str]  # the lines of its assertion, as `Ending.place` has them


class Instrumenter(ast.NodeTransformer):
    """Rewrites assertions. `students_names` are the globals that lead to the student's code."""

    def __init__(self, students_names: set[str]) -> None:
        self.sides: list[Side] = []
        self._students_names = students_names | {"student", "program"}
        self._count = 0
        self._file = ""
        self._statement: ast.stmt
        self.origins = Origins(ast.Pass(), self._students_names)

    def compile(self, trees: Trees) -> Compiled:
        """Each file's top-level statements, compiled one by one. The trees are changed."""
        modules: Compiled = {}
        for self._file, tree in trees.items():
            flags = __future__.annotations.compiler_flag if _has_future(tree) else 0
            modules[self._file] = []
            for statement in self.visit(tree).body:
                module = ast.fix_missing_locations(ast.Module([statement], []))
                with compiling():
                    # Under `python -O` there would be no asserts, and everyone would pass.
                    code = compile(module, self._file, "exec", flags, dont_inherit=True, optimize=0)
                modules[self._file].append((code, frozenset(bound_names(statement))))
        return modules

    def visit_FunctionDef(self, function: Function) -> ast.stmt:
        """Within a function, its own variables tell where a value comes from."""
        outer, self.origins = self.origins, Origins(function, self._students_names)
        self.generic_visit(function)
        self.origins = outer
        return function

    visit_AsyncFunctionDef: Any = visit_FunctionDef

    def visit_Assert(self, statement: ast.Assert, cannot_be_true: bool = False) -> list[ast.stmt]:
        """A plain `assert`."""
        self._begin(statement)
        statement.test = self._observed_test(statement.test)
        return self._followed(statement, cannot_be_true)

    def visit_Expr(self, statement: ast.Expr, cannot_be_true: bool = False) -> list[ast.stmt]:
        """A call of one of unittest's methods."""
        operator = demand_of(statement)
        if not operator:
            return [statement]
        assert isinstance(statement.value, ast.Call)
        call = statement.value
        self._begin(statement)
        operators = [operator] if operator in ONE_SIDED else ["", operator]
        if operator != "About":  # whose third argument is a number of places
            operators.append("Words")
        for position, (argument, each) in enumerate(zip(call.args, operators, strict=False)):
            if each == "True":  # `assertTrue(a == b)` has two sides
                call.args[position] = self._observed_test(argument)
            else:
                call.args[position] = self._observed(argument, each)
        for keyword in call.keywords:
            if keyword.arg == "msg":
                keyword.value = self._observed(keyword.value, "Words")
        return self._followed(statement, cannot_be_true)

    def visit_With(self, statement: ast.With, cannot_be_true: bool = False) -> list[ast.stmt]:
        """`with pytest.raises(...)`, or unittest's way to say that."""
        self.generic_visit(statement)
        call = raises_in(statement)
        if call is None:
            return [statement]
        self._begin(statement)
        for position, operator in enumerate(("Raises", "Match")[: len(call.args)]):
            call.args[position] = self._observed(call.args[position], operator)
        for keyword in call.keywords:
            if keyword.arg == "match":
                keyword.value = self._observed(keyword.value, "Match")
        return self._followed(statement, cannot_be_true)

    def _begin(self, statement: ast.stmt) -> None:
        self._count += 1
        self._statement = statement

    def _followed(self, statement: ast.stmt, cannot_be_true: bool) -> list[ast.stmt]:
        held = observer_call("held", ast.Constant(self._count), ast.Constant(cannot_be_true))
        return [statement, ast.copy_location(ast.Expr(held), statement)]

    def _observed_test(self, test: ast.expr) -> ast.expr:
        """Observes each part that fails the assert by itself, so none under `or`."""
        match test:
            case ast.BoolOp(ast.And(), parts):
                parts[:] = map(self._observed_test, parts)
            case ast.Compare(left, operators, others):
                test.left = self._observed(left, "")
                names = [type(operator).__name__ for operator in operators]
                others[:] = map(self._observed, others, names)
            case ast.UnaryOp(ast.Not(), operand):
                test.operand = self._observed(operand, "False")
            case ast.Call(ast.Name("isinstance"), [value, kind]):
                test.args = [self._observed(value, ""), self._observed(kind, "IsInstance")]
            case ast.Call(ast.Attribute(attr="isclose") | ast.Name("isclose"), [one, other]):
                test.args = [self._observed(one, ""), self._observed(other, "About")]
            case ast.Call(ast.Attribute(whole, "startswith" | "endswith") as method, [part]):
                method.value = self._observed(whole, "")
                test.args = [self._observed(part, method.attr)]
            case _:
                return self._observed(test, "True")
        return test

    def _observed(self, value: ast.expr, operator: str) -> ast.expr:
        if isinstance(value, ast.Starred):
            return value
        text, origin = ast.unparse(value), self.origins.of(value)
        is_computed = self.origins.is_computed(value)
        if isinstance(value, ast.Attribute) and operator != "Owner":
            value.value = self._observed(value.value, "Owner")
        lines = range(self._statement.lineno, (self._statement.end_lineno or 0) + 1)
        self.sides.append(
            Side(
                operator,
                text=text,
                origin=origin,
                is_stale=self.origins.is_stale(value),
                is_computed=is_computed,
                attribute=getattr(value, "attr", ""),
                is_of_unittest=isinstance(self._statement, ast.Expr),
                places=frozenset(f"{self._file}, line {line}" for line in lines[:_MOST_LINES]),
            )
        )
        numbers = ast.Constant(self._count), ast.Constant(len(self.sides) - 1)
        return ast.copy_location(observer_call("saw", *numbers, value), value)


def demand_of(statement: ast.AST) -> str:
    """The operator, if the statement calls one of unittest's methods with its sides in order."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(attr=method), arguments)) if method in METHODS:
            sides = arguments[: 1 if METHODS[method] in ONE_SIDED else 2]
            is_complete = len(sides) == 2 or (sides and METHODS[method] in ONE_SIDED)
            if is_complete and not any(isinstance(side, ast.Starred) for side in sides):
                return METHODS[method]
    return ""


def raises_in(statement: ast.With) -> ast.Call | None:
    """The call, if the statement demands an exception."""
    call = statement.items[-1].context_expr
    if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in _RAISES:
        return call
    return None


def observer_call(method: str, *arguments: ast.expr) -> ast.Call:
    """A call of one of the observer's methods."""
    function = ast.Attribute(ast.Name(OBSERVER, ast.Load()), method, ast.Load())
    return ast.Call(function, list(arguments), [])


def _has_future(tree: ast.Module) -> bool:
    return any(getattr(statement, "module", "") == "__future__" for statement in tree.body)


class Origins:
    """Where the values in one function of a test file come from."""

    def __init__(self, function: ast.stmt, students_names: set[str]) -> None:
        nodes = list(nodes_in([function]))  # in the order of the text
        parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        flows = list(_flows(nodes, parameters | _stored_in(function)))
        self._from_student = _affected_by(students_names, flows)
        self._from_parameters = _affected_by(parameters, flows)
        self._assignments = [node for node in nodes if isinstance(node, ast.Assign)]
        steps = [node for node in nodes if isinstance(node, ast.Assign | ast.Expr | ast.Assert)]
        self._with_calls = list(filter(self._may_call_student, steps))

    def of(self, side: ast.expr) -> int:
        """One of the four grades at the top of this file."""
        names = names_in(side)
        attributes = {node.attr for node in ast.walk(side) if isinstance(node, ast.Attribute)}
        if (names | attributes) & self._from_student:
            return FROM_STUDENT
        if names & self._from_parameters:
            return FROM_PARAMETERS
        return WRITTEN_IN_TEST if names else LITERAL

    def is_stale(self, side: ast.expr) -> bool:
        """Whether this is a variable that was set before the latest statement with a call."""
        if not isinstance(side, ast.Name):
            return False
        earlier = [node for node in self._with_calls if node.lineno <= side.lineno]
        return bool(earlier) and side.id not in _stored_in(earlier[-1])

    def is_computed(self, side: ast.expr) -> bool:
        """Whether an operator or one of Python's own functions makes this value."""
        match side:
            case ast.Name(name):
                earlier = [
                    each for each in self._assignments if (each.end_lineno or 0) < side.lineno
                ]
                settings = [each for each in earlier if name in _stored_in(*each.targets)]
                is_whole = bool(settings) and isinstance(settings[-1].targets[0], ast.Name)
                return bool(settings) and (not is_whole or self.is_computed(settings[-1].value))
            case ast.Call(ast.Name(name)):
                return name in _COMPUTING_BUILT_INS
        return not isinstance(side, ast.Call | ast.Attribute | ast.Await | ast.NamedExpr)

    def _may_call_student(self, statement: ast.stmt) -> bool:
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        return any(
            self.of(call.func) > WRITTEN_IN_TEST for call in calls if not _is_assertion(call)
        )


def _is_assertion(call: ast.Call) -> bool:
    return getattr(call.func, "attr", "").startswith(("assert", "fail", "subTest"))


def _flows(nodes: list[ast.AST], variables: set[str]) -> Iterator[Flow]:
    for node in nodes:
        if isinstance(node, ast.Call) and not _is_assertion(node):
            # It may change its arguments, and what it is called on. The kit's `run` does not.
            names = names_in(node.func if getattr(node.func, "attr", "") == "run" else node)
            changed = names & variables
            match node.func:
                case ast.Attribute(ast.Subscript(whole)):  # `files[name].split()` keeps `name`
                    changed &= names_in(whole).union(*map(names_in, [*node.args, *node.keywords]))
            yield names, changed
        elif isinstance(node, ast.If | ast.While):
            yield names_in(node.test), _stored_in(node)
        elif isinstance(node, ast.For | ast.comprehension):
            yield names_in(node.iter), _stored_in(node)
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr):
            yield names_in(node), _stored_in(node)
        elif isinstance(node, ast.With):
            yield names_in(node), _stored_in(*node.items)


def _affected_by(sources: set[str], flows: list[Flow]) -> set[str]:
    def effects_of(name: str) -> list[str]:
        return [effect for causes, effects in flows if name in causes for effect in effects]

    return reachable(sources, effects_of)


def _stored_in(*trees: ast.AST) -> set[str]:
    names = [node for node in nodes_in(trees) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
