"""Names the cause of an exception, and tells the values on the line that raised it."""

import ast
import builtins
import difflib
import operator
import re
import sys
from collections import Counter
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.wording import brief
from grader.feedback.edits.habits import attributes_of
from grader.feedback.evidence import listed
from grader.feedback.experiments import WatchedRun
from grader.feedback.finding import Finding, Place, call_of, name_in, place_of_fault
from grader.feedback.source import Definition, Source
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


class _Crash(NamedTuple):
    """One kind of exception. Where Python words it otherwise, the cause is merely not named."""

    type: str
    pattern: str  # to find in Python's message
    mistake: str
    is_on_its_line: bool = False  # the line is wrong, whatever values reach it


_NUMBER = "'(int|float|bool)'"
_FUNCTION = "'(builtin_function_or_method|function|method|type)'"
_CRASHES = (
    _Crash("UnboundLocalError", "", "not-yet-assigned"),
    _Crash("NameError", "", "not-yet-assigned"),
    _Crash("IndexError", "pop from (an )?empty", "nothing-to-take"),
    _Crash("IndexError", "empty sequence", "nothing-to-take"),
    _Crash("IndexError", "out of range", "index-out-of-range"),
    _Crash("KeyError", "", "missing-key"),
    _Crash("ZeroDivisionError", "", "division-by-zero"),
    _Crash("RuntimeError", "during iteration", "changed-while-looping"),
    _Crash("ValueError", "not in (list|tuple)|substring not found", "item-not-found"),
    _Crash("ValueError", "empty|larger than population", "nothing-to-take"),
    _Crash("ValueError", r"(base 10|to float): ' *[-\d.]+ +[-\d]", "several-numbers", True),
    _Crash("ValueError", "invalid literal|could not convert string", "text-is-no-number"),
    _Crash("ValueError", "values to unpack", "unpacking-mismatch"),
    _Crash("ValueError", "math domain|expected a (nonnegative|positive)", "outside-domain"),
    _Crash("ValueError", "non-integer", "float-for-int"),
    _Crash("ValueError", "closed file", "file-closed"),
    _Crash("FileNotFoundError", "", "file-not-found"),
    _Crash("UnsupportedOperation", "not (writable|readable)", "file-mode"),
    _Crash("ModuleNotFoundError", "", "import-fails", True),
    _Crash("ImportError", "", "import-fails", True),
    _Crash("OverflowError", "", "number-too-large"),
    _Crash("StopIteration", "", "nothing-to-take"),
    _Crash("AttributeError", "'NoneType'", "none-used"),
    _Crash("AttributeError", f"{_FUNCTION} object", "method-not-called"),
    _Crash("AttributeError", "has no attribute", "no-such-attribute"),
    _Crash("TypeError", "NoneType", "none-used"),
    _Crash("TypeError", f"{_FUNCTION} object is not subscriptable", "square-brackets-call", True),
    _Crash("TypeError", "type '\\w+' is not subscriptable", "square-brackets-call", True),
    _Crash("TypeError", "'type' object is not iterable|type 'type'", "built-in-as-variable", True),
    _Crash("TypeError", _FUNCTION, "method-not-called"),
    _Crash("TypeError", "object is not callable", "not-a-function"),
    _Crash("TypeError", "'float' object cannot be interpreted|not '?float'?$", "float-for-int"),
    _Crash("TypeError", "cannot be interpreted as an integer", "range-needs-number", True),
    _Crash("TypeError", "indices must be integers", "index-not-a-number"),
    _Crash("TypeError", f"{_NUMBER} (object )?is not (a container|iterable)", "number-as-list"),
    _Crash("TypeError", f"{_NUMBER} (object is not subscriptable|has no len)", "number-as-list"),
    _Crash("TypeError", "cannot unpack", "unpacking-mismatch"),
    _Crash("TypeError", "is not subscriptable|has no len", "not-a-sequence"),
    _Crash("TypeError", "does(n't| not) support item (assignment|deletion)", "cannot-be-changed"),
    _Crash("TypeError", "concatenate (list|tuple)", "item-added-as-list"),
    _Crash("TypeError", "concatenate str|expected str instance", "text-and-number"),
    _Crash("TypeError", f"{_NUMBER} and 'str'|'str' and {_NUMBER}", "text-and-number"),
    _Crash("TypeError", "multiply sequence|string formatting|not str$", "text-and-number"),
    _Crash("TypeError", "not supported between", "unlike-comparison"),
    _Crash("TypeError", "operand type", "unlike-operands"),
    _Crash("TypeError", "unhashable", "unhashable-key"),
    _Crash("TypeError", "argument must be|must be str, not", "wrong-argument-type"),
    _Crash("TypeError", "(takes|missing|expected|got) .*argument", "wrong-arguments", True),
)  # fmt: skip


def _settled(mistake: str, failure: Failure, place: Place | None) -> Finding:
    """A line that is wrong whatever values reach it."""
    return Finding(mistake, failure, place=place, keeps_name=True, is_settled=place is not None)


def certain_cause(run: WatchedRun) -> Finding | None:
    """The cause of a fault that means the same whatever the function is for."""
    failure, fault, source = run.failure, run.failure.fault, run.source
    if fault is None:
        return None
    place = place_of_fault(fault)
    if fault.kind == "missing":
        return Finding("missing-function", failure, keeps_name=True, is_settled=True)
    if fault.kind == "exit" and not source.is_script:
        return _settled("exits", failure, place)
    if fault.kind == "input":
        call = call_of(failure)
        if source.is_script or (call and call.typed):
            return _settled("asks-too-often", failure, None)
        return _settled("asks-for-input", failure, place)
    if fault.type == "NameError" and _is_an_attribute(fault, source):
        return _settled("missing-self", failure, place)
    if fault.type == "NameError" and source.is_script and _is_global(name_in(fault), source):
        return None  # the line that sets it did not run, which may be another line's doing
    if fault.type == "NameError" or re.match(r"module '\w+' has no attribute", fault.text):
        return _settled("undefined-name", failure, _misspelling(fault, source) or place)
    if re.search("indices must be integers.*tuple", fault.text):
        for node in source.at(place, ast.Subscript):
            if isinstance(node.slice, ast.Tuple):
                return _settled("tuple-index", failure, place)
    return None


def _misspelling(fault: Fault, source: Source) -> Place | None:
    """Where a name is read often and its look-alike is only set, the setting is the odd one out."""
    read = Counter(node.id for _, node in source.find(ast.Name) if isinstance(node.ctx, ast.Load))
    unknown = name_in(fault)
    if fault.type != "NameError" or read[unknown] < 2:
        return None
    alike = name_like(unknown, source)
    if alike and not read[alike]:
        return _first_assignment(alike, source)
    return None


def likely_cause(run: WatchedRun) -> Finding | None:
    """The cause that an exception's own words give, with its line if that must be wrong."""
    failure, fault, source = run.failure, run.failure.fault, run.source
    if fault is None or fault.kind != "exception":
        return None
    place = place_of_fault(fault)
    if any(isinstance(node, ast.Raise | ast.Assert) for node in source.at(place, ast.stmt)):
        return Finding("raises-needlessly", failure)
    flaw = _flaw_in_a_class(failure, source)
    if flaw:
        return flaw
    for crash in _CRASHES:
        if crash.type == fault.type and re.search(crash.pattern, fault.text):
            if crash.is_on_its_line and place:
                return _settled(crash.mistake, failure, place)
            return _more_exactly(crash.mistake, failure, source) or Finding(crash.mistake, failure)
    return None


def _more_exactly(mistake: str, failure: Failure, source: Source) -> Finding | None:
    """Tells apart the causes that share one message."""
    fault = failure.fault
    assert fault
    place = place_of_fault(fault)
    if mistake == "index-out-of-range":
        return _past_the_end(failure, source)
    if mistake == "not-yet-assigned":
        return _unassigned(failure, source)
    if mistake == "number-as-list" and "object is not iterable" in fault.text:
        if source.at(place, ast.For):
            return _settled("loop-over-number", failure, place)
        if source.at(place, ast.AugAssign):
            return _settled("item-added-as-list", failure, place)
    if mistake == "item-added-as-list" and re.search(r'not "(int|float|str)"', fault.text):
        return Finding(mistake, failure, place=place)
    if mistake == "no-such-attribute" and _belongs_to_nothing(fault, source):
        return Finding(mistake, failure, place=place)
    if mistake == "wrong-arguments" and place is None:  # the check's own call did not fit
        return _settled("wrong-parameters", failure, _heading_called(failure, source))
    if mistake == "not-a-function":
        for call in source.at(place, ast.Call):
            name = getattr(call.func, "id", "")
            if hasattr(builtins, name) and name in fault.variables:
                return _settled("built-in-hidden", failure, _first_assignment(name, source))
        return _settled(mistake, failure, place)
    return None


def _belongs_to_nothing(fault: Fault, source: Source) -> bool:
    """Whether the attribute is misspelled or made up, as against asked of the wrong value."""
    asked = re.search(r"has no attribute '(\w+)'", fault.text)
    if asked is None or any(hasattr(kind, asked[1]) for kind in (list, str, dict, set)):
        return False
    return all(node.name != name_in(fault) for _, node in source.find(ast.ClassDef))


def _heading_called(failure: Failure, source: Source) -> Place | None:
    """The `def` line of the function, method or constructor that a check called."""
    call = call_of(failure)
    if source.function or call is None:
        return source.heading
    method = source.defined_functions.get(call.member or "__init__")
    if method is None:
        return source.heading
    return source.place_of(method)


def _past_the_end(failure: Failure, source: Source) -> Finding | None:
    assert failure.fault
    overrun = bad_index(failure.fault, source)
    if overrun is None or overrun.index != len(overrun.items) or not overrun.items:
        return None
    if isinstance(overrun.node.slice, ast.BinOp):  # this line itself steps over the end
        return Finding("index-past-end", failure, place=place_of_fault(failure.fault))
    return Finding("index-past-end", failure)


def _unassigned(failure: Failure, source: Source) -> Finding | None:
    assert failure.fault
    name = name_in(failure.fault)
    place = place_of_fault(failure.fault)
    if _is_an_attribute(failure.fault, source):
        return _settled("missing-self", failure, place)
    if failure.fault.type == "NameError":
        is_set_elsewhere = _first_assignment(name, source) not in (None, place)
        return None if is_set_elsewhere else _settled("undefined-name", failure, place)
    if name in failure.fault.variables or _is_global(name, source):
        return _settled("local-hides-global", failure, place)
    if _first_assignment(name, source) in (None, place):
        return _settled("undefined-name", failure, place)
    return None


def _is_global(name: str, source: Source) -> bool:
    statements = source.program.main_module.statements
    return any(name in bound_names(each) for each in statements if not isinstance(each, Definition))


def _first_assignment(name: str, source: Source) -> Place | None:
    """The first line that gives the name a value without needing one already."""
    for place, node in source.find(ast.Name):
        is_stored = node.id == name and isinstance(node.ctx, ast.Store)
        if is_stored and not isinstance(source.parent(node), ast.AugAssign):
            return place
    return None


def _is_an_attribute(fault: Fault, source: Source) -> bool:
    """Whether the unknown name is one that the class around the line has."""
    for node in source.at(place_of_fault(fault), ast.Name):
        owner = source.enclosing(node, ast.ClassDef)
        if owner and name_in(fault) in {"self", *attributes_of(owner)}:
            return True
    return False


def _flaw_in_a_class(failure: Failure, source: Source) -> Finding | None:
    """A method without `self`, or a misspelled `__init__`."""
    assert failure.fault
    message = failure.fault.text
    is_about_arguments = failure.fault.type == "TypeError" and "takes" in message
    for place, method in source.find(ast.FunctionDef):
        owner = source.parent(method)
        if not isinstance(owner, ast.ClassDef) or method.decorator_list:
            continue
        has_self = "self" in [parameter.arg for parameter in method.args.args[:1]]
        if is_about_arguments and f"{method.name}()" in message and not has_self:
            return _settled("method-without-self", failure, place)
        is_near_init = method.name.strip("_").lower() in ("init", "int", "innit")
        is_not_set_up = is_about_arguments or failure.fault.type == "AttributeError"
        if is_near_init and is_not_set_up and "__init__" not in attributes_of(owner):
            return _settled("init-misspelled", failure, place)
    return None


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
        return _about_overrun(overrun, place, source)
    return _about_variables(fault, place, source)


def _about_unknown_name(name: str, place: Place, source: Source) -> str:
    if name in sys.stdlib_module_names:
        return f"`{name}` is a module, and it has not been imported under that name."
    if source.is_script and _is_global(name, source):
        return f"On line {place.line}, `{name}` is read before any line has given it a value."
    sentence = f"Nothing is called `{name}` on line {place.line}."
    for parameter in source.unused_parameters:
        return f"{sentence} The parameter `{parameter}` is never used."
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


def _about_overrun(overrun: Overrun, place: Place, source: Source) -> str:
    node, index, items = overrun
    extent = f"has positions 0 to {len(items) - 1}"
    if len(items) == 0:
        extent = "is empty"
    elif len(items) == 1:
        extent = "has only position 0"
    was = f"{source.quoted(node.slice)} was {index}"
    if isinstance(node.slice, ast.Constant | ast.UnaryOp):
        was = f"the index is {index}"
    return f"On line {place.line}, {was}, and {source.quoted(node.value)} {extent}."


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
            told.append(f"`{name}` was `{brief(value)}`")
    if not told:
        return ""
    return f"On line {place.line}, {listed(told[:_MOST_VALUES])}."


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
