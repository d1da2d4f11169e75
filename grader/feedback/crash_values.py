"""Tells the values that mattered on the line where a call stopped."""

import ast
import difflib
import operator
import sys
from typing import Any, NamedTuple

from grader.checks.wording import brief
from grader.feedback.failures import name_in, place_of_fault
from grader.feedback.finding import Place
from grader.feedback.source import Source, quoted
from grader.sandbox.replies import Fault, Opaque
from grader.sandbox.scopes import bound_names

_ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
_MOST_VALUES = 4  # in one sentence
_LONGEST_VALUE = 40  # characters
_LARGEST_OPERAND = 10**9  # so that the judge never works out an enormous product
_LEAST_LIKENESS = 0.7  # of a name that may be the one meant, by difflib's ratio


class Overrun(NamedTuple):
    """An index that was out of range."""

    node: ast.Subscript
    index: int  # type: ignore[assignment]
    items: Any


def in_plain_words(fault: Fault, source: Source) -> str:
    """A sentence or two on the state of things at an exception. It is empty for other faults."""
    place = place_of_fault(fault)
    if fault.kind != "exception" or place is None or fault.type == "RecursionError":
        return ""
    if fault.type == "UnboundLocalError":
        name = name_in(fault)
        return f"On line {place.line}, `{name}` is read before this function has given it a value."
    if fault.type == "NameError":
        return _about_unknown_name(name_in(fault), place, source)
    overrun = bad_index(fault, source)
    if overrun:
        return _about_overrun(overrun, place)
    return _about_variables(fault, place, source)


def _about_unknown_name(name: str, place: Place, source: Source) -> str:
    if name in sys.stdlib_module_names:
        return f"`{name}` is a module, and it has not been imported under that name."
    sentence = f"Nothing is called `{name}` on line {place.line}."
    alike = name_like(name, source)
    if alike:
        return f"{sentence} A name like it is `{alike}`."
    return sentence


def name_like(name: str, source: Source) -> str:
    """The known name that is closest in spelling to an unknown one, or "" if none is close."""
    known = {"True", "False", "None"}
    for statement in source.program.main_module.statements:
        known |= bound_names(statement)
    known.update(node.id for _, node in source.find(ast.Name) if isinstance(node.ctx, ast.Store))
    known.update(node.arg for _, node in source.find(ast.arg))
    matches = difflib.get_close_matches(name, sorted(known - {name}), 1, _LEAST_LIKENESS)
    return next(iter(matches), "")


def _about_overrun(overrun: Overrun, place: Place) -> str:
    node, index, items = overrun
    extent = f"has positions 0 to {len(items) - 1}"
    if len(items) == 0:
        extent = "is empty"
    elif len(items) == 1:
        extent = "has only position 0"
    was = f"{quoted(node.slice)} was {index}"
    if isinstance(node.slice, ast.Constant | ast.UnaryOp):
        was = f"the index is {index}"
    return f"On line {place.line}, {was}, and {quoted(node.value)} {extent}."


def _about_variables(fault: Fault, place: Place, source: Source) -> str:
    read = []
    for node in sorted(source.at(place, ast.Name), key=operator.attrgetter("col_offset")):
        if isinstance(node.ctx, ast.Load) or isinstance(source.parent(node), ast.AugAssign):
            read.append(node.id)
    told = []
    for name in dict.fromkeys(read):
        value = fault.variables.get(name, Opaque("unknown"))
        if "NoneType" in fault.text and value is not None:
            continue  # it would draw the eye away from the None
        if not isinstance(value, Opaque) and len(brief(value)) < _LONGEST_VALUE:
            told.append(f"`{name}` was {brief(value)}")
    if not told:
        return ""
    return f"On line {place.line}, {', '.join(told[:_MOST_VALUES])}."


def bad_index(fault: Fault, source: Source) -> Overrun | None:
    """The subscript that was out of range, with its index and its sequence."""
    if fault.type != "IndexError":
        return None
    subscripts = source.at(place_of_fault(fault), ast.Subscript)
    for node in sorted(subscripts, key=operator.attrgetter("end_col_offset")):  # as Python does
        items = value_of(node.value, fault.variables)
        index = value_of(node.slice, fault.variables)
        is_known = type(items) in (list, tuple, str) and type(index) is int
        if is_known and not -len(items) <= index < len(items):
            return Overrun(node, index, items)
    return None


def value_of(node: ast.expr, variables: dict[str, Any]) -> Any:
    """Works out a simple expression from the recorded variables. Gives None if it cannot."""
    try:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return variables.get(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value_of(operand, variables)
            case ast.BinOp(left=left, op=operation, right=right):
                operands = value_of(left, variables), value_of(right, variables)
                if all(map(_is_small_int, operands)):
                    return _ARITHMETIC[type(operation)](*operands)
            case ast.Subscript(value=items, slice=index):
                return value_of(items, variables)[value_of(index, variables)]
            case ast.Call(func=ast.Name(id="len"), args=[items]):
                return len(value_of(items, variables))
    except (TypeError, LookupError, ArithmeticError, RecursionError):
        pass
    return None


def _is_small_int(value: object) -> bool:
    return type(value) is int and abs(value) <= _LARGEST_OPERAND
