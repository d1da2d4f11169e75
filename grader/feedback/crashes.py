"""Names the cause of an exception, from Python's message and the line that raised it."""

import ast
import builtins
import re
from collections import Counter
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.crash_values import bad_index, name_like
from grader.feedback.edits.sharing import attributes_of
from grader.feedback.failures import call_of, name_in, place_of_fault
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.feedback.source import Source
from grader.sandbox.replies import Fault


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
    _Crash("IndexError", "pop from (an )?empty", "nothing-to-take"),
    _Crash("IndexError", "empty sequence", "nothing-to-take"),
    _Crash("IndexError", "out of range", "index-out-of-range"),
    _Crash("KeyError", "", "missing-key"),
    _Crash("ZeroDivisionError", "", "division-by-zero"),
    _Crash("RuntimeError", "during iteration", "changed-while-looping"),
    _Crash("ValueError", "not in (list|tuple)|substring not found", "item-not-found"),
    _Crash("ValueError", "empty|larger than population", "nothing-to-take"),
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


def certain_cause(failure: Failure, source: Source) -> Finding | None:
    """The cause of a fault that means the same whatever the function is for."""
    fault = failure.fault
    if fault is None:
        return None
    place = place_of_fault(fault)
    if fault.kind == "exit" and not source.is_script:
        return Finding("exits", failure, place=place)
    if fault.kind == "input":
        call = call_of(failure)
        if source.is_script or (call and call.typed):
            return Finding("asks-too-often", failure)
        return Finding("asks-for-input", failure, place=place)
    if fault.type == "NameError" and _is_an_attribute(fault, source):
        return Finding("missing-self", failure, place=place)
    if fault.type == "NameError" or re.match(r"module '\w+' has no attribute", fault.text):
        return Finding("undefined-name", failure, place=_misspelling(fault, source) or place)
    if re.search("indices must be integers.*tuple", fault.text):
        for node in source.at(place, ast.Subscript):
            if isinstance(node.slice, ast.Tuple):
                return Finding("tuple-index", failure, place=place)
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


def likely_cause(failure: Failure, source: Source) -> Finding:
    """The cause that an exception's own words give, with its line if that must be wrong."""
    fault = failure.fault
    assert fault
    place = place_of_fault(fault)
    if any(isinstance(node, ast.Raise | ast.Assert) for node in source.at(place, ast.stmt)):
        return Finding("raises-needlessly", failure)
    flaw = _flaw_in_a_class(failure, source)
    if flaw:
        return flaw
    for crash in _CRASHES:
        if crash.type == fault.type and re.search(crash.pattern, fault.text):
            finding = _more_exactly(crash.mistake, failure, source)
            if finding:
                return finding
            if crash.is_on_its_line:
                return Finding(crash.mistake, failure, place=place)
            return Finding(crash.mistake, failure)
    return Finding(UNRECOGNIZED, failure)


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
            return Finding("loop-over-number", failure, place=place)
        if source.at(place, ast.AugAssign):
            return Finding("item-added-as-list", failure, place=place)
    if mistake == "item-added-as-list" and re.search(r'not "(int|float|str)"', fault.text):
        return Finding(mistake, failure, guess=place)
    if mistake == "no-such-attribute" and _belongs_to_nothing(fault, source):
        return Finding(mistake, failure, guess=place)
    if mistake == "wrong-arguments" and place is None:  # the check's own call did not fit
        return Finding("wrong-parameters", failure, place=_heading_called(failure, source))
    if mistake == "not-a-function":
        for call in source.at(place, ast.Call):
            name = getattr(call.func, "id", "")
            if hasattr(builtins, name) and name in fault.variables:
                return Finding("built-in-hidden", failure, place=_first_assignment(name, source))
        return Finding(mistake, failure, place=place)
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
        return Finding("index-past-end", failure, guess=place_of_fault(failure.fault))
    return Finding("index-past-end", failure)


def _unassigned(failure: Failure, source: Source) -> Finding | None:
    assert failure.fault
    name = name_in(failure.fault)
    place = place_of_fault(failure.fault)
    if _is_an_attribute(failure.fault, source):
        return Finding("missing-self", failure, place=place)
    if name in failure.fault.variables or _is_global(name, source):
        return Finding("local-hides-global", failure, place=place)
    if _first_assignment(name, source) in (None, place):
        return Finding("undefined-name", failure, place=place)
    return None


def _is_global(name: str, source: Source) -> bool:
    for statement in source.program.main_module.statements:
        if isinstance(statement, ast.Assign) and getattr(statement.targets[0], "id", "") == name:
            return True
    return False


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
            return Finding("method-without-self", failure, place=place)
        is_near_init = method.name.strip("_").lower() in ("init", "int", "innit")
        is_not_set_up = is_about_arguments or failure.fault.type == "AttributeError"
        if is_near_init and is_not_set_up and "__init__" not in attributes_of(owner):
            return Finding("init-misspelled", failure, place=place)
    return None
