"""Makes a plain `assert` and `pytest.raises` say what they saw, in records and not in words.

pytest's own account is written for programmers, is slow to make, and would call a student's object
again in order to print it. So `checks.py` is compiled with these two stand-ins.
"""

import ast
import contextlib
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pytest

from grader.checks.assert_sides import Origins
from grader.checks.failure import Failure
from grader.checks.student import StudentFunction

Link = tuple[str, Callable[[Any, Any], bool]]  # an operator's name, and whether it fails


class Side(NamedTuple):
    """One side of a comparison."""

    value: Any
    origin: int  # the higher, the more surely it comes from the student's code
    is_stale: bool  # other calls were made after it was worked out
    attribute: str  # its last part, if it is written as `run.status` is
    text: str  # as the check writes it


class Comparison(NamedTuple):
    """A comparison that turned out false. The operator is named as in the `ast` module."""

    operator: str
    left: Side
    right: Side


class Unraised(AssertionError):
    """The code under `pytest.raises` did not raise what it should."""

    def __init__(self, kinds: Any, pattern: object, raised: BaseException | None) -> None:
        self.expected = " or ".join(kind.__name__ for kind in _each_of(kinds))
        self.pattern = pattern
        self.raised = raised
        self.is_right_kind = isinstance(raised, kinds)


class Observer:
    """The stand-ins that a compiled `checks.py` calls. It keeps the comparison that failed."""

    def __init__(self) -> None:
        self.comparison: Comparison | None = None

    def compare(self, links: list[Link], values: list[Any], forms: list[Any]) -> bool:
        """Works out a comparison that an `assert` depends on, such as `a == b` or `a < b < c`."""
        sides = [Side(value, *form) for value, form in zip(values, forms, strict=True)]
        for (operator, fails), (left, right) in zip(links, pairwise(sides), strict=True):
            if fails(left.value, right.value):
                self.comparison = Comparison(operator, left, right)
                return False
        return True

    def in_place_of(self, opener: object) -> object:
        """The stand-in for `pytest.raises`. A check's own function of that name stays as it is."""
        if opener is pytest.raises:
            return self.raises
        return opener

    @contextlib.contextmanager
    def raises(self, kinds: Any, **options: Any) -> Iterator[Any]:
        """Does what `pytest.raises` does, but raises `Unraised` where the student is at fault."""
        for kind in _each_of(kinds):
            if isinstance(kind, StudentFunction):  # `student` gives a real class for an exception
                raise Failure(
                    f"Your file has no exception class called {kind.name}.",
                    title="An exception class is missing",
                    hint="Is the class there, under that name? Does it inherit from `Exception`?",
                )
        raised = None
        try:
            with pytest.raises(kinds, **options) as caught:
                try:
                    yield caught
                except BaseException as error:
                    raised = error
                    raise
        except (AssertionError, pytest.fail.Exception):
            is_students = isinstance(raised, Failure) and raised.fault
            if raised is None or is_students:
                raise Unraised(kinds, options.get("match"), raised) from None
            raise


def _each_of(kinds: Any) -> tuple[Any, ...]:
    if isinstance(kinds, tuple):
        return kinds
    return (kinds,)


def observed(tree: ast.Module, observer_name: str) -> ast.Module:
    """Rewrites a module to call the `Observer` that it will find under the given global name."""
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        asserts = [node for node in nodes if isinstance(node, ast.Assert)]
        if asserts:
            origins = Origins(statement)
            for assertion in asserts:
                assertion.test = _observed_test(assertion.test, origins, observer_name)
        for node in nodes:
            if isinstance(node, ast.withitem) and isinstance(node.context_expr, ast.Call):
                _observe_raises(node.context_expr, observer_name)
    return ast.fix_missing_locations(tree)


def _observed_test(test: ast.expr, origins: Origins, observer_name: str) -> ast.expr:
    """Observes a comparison that fails the assert by itself, so none under `or` or `not`."""
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        test.values = [_observed_test(part, origins, observer_name) for part in test.values]
    if not isinstance(test, ast.Compare):
        return test
    if not all(isinstance(side, ast.Constant | ast.Name) for side in test.comparators[1:]):
        return test  # in `0 < len(a) < a[0]`, the last part must not be worked out too early
    sides = [test.left, *test.comparators]
    links = [_link(operator) for operator in test.ops]
    forms = [_form(side, origins) for side in sides]
    arguments = [_list(links), _list(sides), _list(forms)]
    return ast.copy_location(ast.Call(_method(observer_name, "compare"), arguments, []), test)


def _link(operator: ast.cmpop) -> ast.expr:
    """The comparison stays code of `checks.py`, since only a check may use a student's object."""
    left, right = ast.Name("left", ast.Load()), ast.Name("right", ast.Load())
    fails = ast.UnaryOp(ast.Not(), ast.Compare(left, [operator], [right]))
    parameters = ast.arguments([], [ast.arg("left"), ast.arg("right")], None, [], [], None, [])
    return _list([ast.Constant(type(operator).__name__), ast.Lambda(parameters, fails)])


def _form(side: ast.expr, origins: Origins) -> ast.expr:
    """The parts of a `Side` that its text tells."""
    attribute = side.attr if isinstance(side, ast.Attribute) else ""
    parts: list[Any] = [origins.of(side), origins.is_stale(side), attribute, ast.unparse(side)]
    return _list(map(ast.Constant, parts))


def _observe_raises(call: ast.Call, observer_name: str) -> None:
    if len(call.args) == 1 and ast.unparse(call.func).endswith("raises"):
        call.func = ast.Call(_method(observer_name, "in_place_of"), [call.func], [])


def _method(observer_name: str, method: str) -> ast.expr:
    return ast.Attribute(ast.Name(observer_name, ast.Load()), method, ast.Load())


def _list(items: Iterable[ast.expr]) -> ast.expr:
    return ast.List(list(items), ast.Load())
