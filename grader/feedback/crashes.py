"""Names the cause of an exception or a hang, and tells the values where the call stopped."""

import ast
import builtins
import difflib
import re
import sys
from dataclasses import replace
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.feedback.budget import OutOfBudget
from grader.feedback.edits.habits import attributes_of
from grader.feedback.experiments import WatchedRun
from grader.feedback.finding import (
    UNRECOGNIZED,
    Finding,
    Place,
    call_of,
    kind_of,
    name_in,
    place_of,
    place_of_fault,
)
from grader.feedback.parsed import (
    Definition,
    Source,
    called_name,
    is_a_step,
    is_stored,
    line_of,
    parameters_of,
    sets_a_fixed_value,
    spans,
)
from grader.feedback.values_seen import variables_on, with_values
from grader.sandbox.replies import Fault, Opaque
from grader.sandbox.scopes import bound_names, names_in
from grader.texts import brief, listed

_LEAST_LIKENESS = 0.7  # of a name that may be the one meant, by difflib's ratio
_NAMES = {"cpu": "endless-loop", "memory": "out-of-memory"}
_WORTH_WATCHING = ("cpu", "memory", "died", "wait", "sleep", "disk")
_EXITS = ("_exit", "exit", "quit", "abort", "kill")
_WAYS_OUT = ast.Break | ast.Return | ast.Raise
_CHOICES = ast.If | ast.IfExp | ast.BoolOp | ast.For | ast.While | ast.comprehension | ast.Try


class _Crash(NamedTuple):
    """One kind of exception. Where Python words it otherwise, the cause is merely not named."""

    type: str
    pattern: str  # to find in Python's message
    mistake: str
    is_on_its_line: bool = False  # the line is wrong, whatever values reach it


_NUMBER = "'(int|float)'"
_FUNCTION = "'(builtin_function_or_method|function|method|type)'"
_METHOD = "|".join(dir(list) + dir(str) + dir(dict) + dir(set))  # any other is misspelled
_CRASHES = (
    _Crash("UnboundLocalError", "", "not-yet-assigned"),
    _Crash("NameError", "", "not-yet-assigned"),
    _Crash("IndexError", "pop from (an )?empty|empty sequence", "nothing-to-take"),
    _Crash("IndexError", "out of range", "index-out-of-range"),
    _Crash("KeyError", "", "missing-key"),
    _Crash("ZeroDivisionError", "", "division-by-zero"),
    _Crash("RuntimeError", "during iteration", "changed-while-looping"),
    _Crash("ValueError", "not in (list|tuple)|substring not found", "item-not-found"),
    _Crash("ValueError", "empty|larger than population", "nothing-to-take"),
    _Crash("ValueError", r"(base 10|to float): ' *[-\d.]+ +[-\d]", "several-numbers", True),
    _Crash("ValueError", r"base 10: ' *-?\d*\.\d", "decimal-for-int"),
    _Crash("ValueError", "invalid literal|could not convert string", "text-is-no-number"),
    _Crash("ValueError", "values to unpack", "unpacking-mismatch"),
    _Crash("ValueError", "math domain|expected a (nonnegative|positive)", "outside-domain"),
    _Crash("ValueError", "non-integer", "float-for-int"),
    _Crash("ValueError", "[Ff]ormat (code|specifier)", "wrong-format"),
    _Crash("ValueError", "closed file", "file-closed"),
    _Crash("FileNotFoundError", "", "file-not-found"),
    _Crash("UnsupportedOperation", "not (writable|readable)", "file-mode"),
    _Crash("ModuleNotFoundError", "", "import-fails", True),
    _Crash("ImportError", "", "import-fails", True),
    _Crash("OverflowError", "", "number-too-large"),
    _Crash("StopIteration", "", "nothing-to-take"),
    _Crash("AttributeError", "'NoneType'", "none-used"),
    _Crash("AttributeError", f"{_FUNCTION} object", "method-not-called"),
    _Crash("AttributeError", f"'(list|str|dict)' .* '(?!({_METHOD})')", "no-such-attribute", True),
    _Crash("AttributeError", "has no attribute", "no-such-attribute"),
    _Crash("TypeError", "NoneType", "none-used"),
    _Crash("TypeError", f"{_FUNCTION} object is not subscriptable", "square-brackets-call", True),
    _Crash("TypeError", "type '\\w+' is not subscriptable", "square-brackets-call", True),
    _Crash("TypeError", "'type' object is not iterable|type 'type'", "built-in-as-variable", True),
    _Crash("TypeError", r"\[-?\d+\] is not a generic class", "built-in-as-variable"),
    _Crash("TypeError", _FUNCTION, "method-not-called"),
    _Crash("TypeError", "object is not callable", "not-a-function"),
    _Crash("TypeError", "'float' object cannot be interpreted|not '?float'?$", "float-for-int"),
    _Crash("TypeError", "cannot be interpreted as an integer", "range-needs-number", True),
    _Crash("TypeError", "indices must be integers", "index-not-a-number"),
    _Crash("TypeError", f"{_NUMBER} (object )?is not (a container|iterable)", "number-as-list"),
    _Crash("TypeError", f"{_NUMBER} (object is not subscriptable|has no len)", "number-as-list"),
    _Crash("TypeError", "cannot unpack", "unpacking-mismatch"),
    _Crash("TypeError", "is not subscriptable|has no len|'bool'.*iterable", "not-a-sequence"),
    _Crash("TypeError", "does(n't| not) support item (assignment|deletion)", "cannot-be-changed"),
    _Crash("TypeError", '(str .not "|str instance, |operand, not )(int|float)', "text-and-number"),
    _Crash("TypeError", "concatenate (list|tuple|str)", "item-added-as-list"),
    _Crash("TypeError", "expected str instance|left operand|__round__", "wrong-argument-type"),
    _Crash("TypeError", f"{_NUMBER} and 'str'|'str' and {_NUMBER}", "text-and-number"),
    _Crash("TypeError", "multiply sequence|string formatting|not str$", "text-and-number"),
    _Crash("TypeError", "not supported between", "unlike-comparison"),
    _Crash("TypeError", "operand type", "unlike-operands"),
    _Crash("TypeError", "unhashable", "unhashable-key"),
    _Crash("TypeError", "argument .*must be|must be str, not|descriptor", "wrong-argument-type"),
    _Crash("TypeError", "(takes|missing|expected|got|invalid) .*argument", "wrong-arguments", True),
)  # fmt: skip


def _settled(mistake: str, failure: Failure, place: Place | None) -> Finding:
    """A line that is wrong whatever values reach it."""
    return Finding(mistake, failure, place=place, keeps_name=True, is_settled=place is not None)


def certain_cause(run: WatchedRun) -> Finding | None:
    """The cause of a fault that means the same whatever the function is for."""
    failure, fault, source = run.failure, run.failure.fault, run.source
    if fault is None:
        return _wrong_heading(failure, source) or _missing_members(run)
    place = place_of_fault(fault)
    if fault.kind == "missing":
        return Finding("missing-function", failure, keeps_name=True, is_settled=True)
    if fault.kind == "exit" and not source.is_script:
        return _settled("exits", failure, place)
    if fault.kind == "input":
        call = call_of(failure)
        if source.is_script or (call and call.typed):
            loops = source.loops_around(place)[-1:] if place else []
            is_open = any(source.at(loop, ast.While) for loop in loops)
            return Finding("loop-asks-on" if is_open else "asks-too-often", failure)
        return _settled("asks-for-input", failure, place)
    if fault.type in ("NameError", "UnboundLocalError") and _is_an_attribute(fault, source):
        return _settled("missing-self", failure, place)
    if fault.type == "NameError" and source.is_script and _is_global(name_in(fault), source):
        return None  # the line that sets it did not run, which may be another line's doing
    if fault.type == "NameError" or re.match(r"module '\w+' has no attribute", fault.text):
        return _settled("undefined-name", failure, place)
    if re.search("indices must be integers.*tuple", fault.text):
        for node in source.at(place, ast.Subscript):
            if isinstance(node.slice, ast.Tuple):
                return _settled("tuple-index", failure, place)
    return None


def likely_cause(run: WatchedRun) -> Finding | None:
    """The cause that an exception's own words give, with its line if that must be wrong."""
    failure, fault, source = run.failure, run.failure.fault, run.source
    if fault is None or fault.kind != "exception":
        return None
    place = place_of_fault(fault)
    if any(isinstance(node, ast.Raise | ast.Assert) for node in source.at(place, ast.stmt)):
        return Finding("raises-needlessly", failure)
    flaw = _wrong_heading(failure, source)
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
    overrun = bad_index(fault, source)
    if overrun and overrun.items == [] and is_stored(overrun.node):
        return Finding("stores-in-empty-list", failure)
    if overrun and not names_in(overrun.node.slice):
        return Finding("fixed-position", failure)
    if overrun and overrun.items and overrun.index == len(overrun.items):
        # In a single loop, `i + 1` mostly shows that the loop should end a round earlier.
        is_a_sum = isinstance(overrun.node.slice, ast.BinOp)
        has_one_loop = place and len(source.loops_around(place)) == 1
        steps_over = (is_a_sum and not has_one_loop) or isinstance(overrun.node.slice, ast.Call)
        return Finding("index-past-end", failure, place=place if steps_over else None)
    owners = (ast.unparse(node.value) for node in source.at(place, ast.Attribute))
    if mistake == "method-not-called" and any(name in source.defined_functions for name in owners):
        return Finding("no-such-attribute", failure)  # a function may be meant to hold a count
    if mistake == "not-yet-assigned":
        return _unassigned(failure, fault, source)
    if mistake == "number-as-list" and "object is not iterable" in fault.text:
        if source.at(place, ast.For) and not source.recursive_calls:  # or a call may hand it that
            return _settled("loop-over-number", failure, place)
        for step in source.at(place, ast.AugAssign):
            is_a_number = isinstance(value_of(step.target, fault.variables), int | float)
            if not is_a_number and not isinstance(step.value, ast.BinOp):
                return _settled("item-added-as-list", failure, place)
    if mistake == "item-added-as-list" and re.search(r'not "(int|float|str)"', fault.text):
        return Finding(mistake, failure, place=place)
    if mistake == "not-a-function":
        for call in source.at(place, ast.Call):
            name = getattr(call.func, "id", "")
            is_a_function = hasattr(builtins, name) or name in source.defined_functions
            if is_a_function and kind_of(fault.variables.get(name)):
                hider = _first_assignment(name, source) or source.heading  # or a parameter
                return _settled("built-in-hidden", failure, hider)
        return _settled(mistake, failure, place)
    return None


def _unassigned(failure: Failure, fault: Fault, source: Source) -> Finding | None:
    name, place = name_in(fault), place_of_fault(fault)
    setter = _first_assignment(name, source)
    is_known = hasattr(builtins, name) or name in _top_level_names(source)
    if setter and is_known and place in source.calls(name):
        return _settled("built-in-hidden", failure, setter)
    if fault.type != "NameError" and _is_global(name, source):
        return _settled("local-hides-global", failure, place)
    if setter in (None, place):
        return _settled("undefined-name", failure, place)
    is_updated_there = any(name in bound_names(line) for line in source.at(place, ast.stmt))
    for line in () if is_updated_there else source.at(setter, ast.stmt):
        if isinstance(source.parent(line), ast.If) and place and line.lineno < place.line:
            return Finding("no-branch-assigns", failure)
    return None


def _top_level_names(source: Source) -> set[str]:
    return set().union(*map(bound_names, source.program.main_module.statements))


def _is_global(name: str, source: Source) -> bool:
    statements = source.program.main_module.statements
    return any(name in bound_names(each) for each in statements if not isinstance(each, Definition))


def _first_assignment(name: str, source: Source) -> Place | None:
    """The first line that gives the name a value without needing one already."""
    for place, node in source.find(ast.Name, is_stored):
        if node.id == name and not isinstance(source.parent(node), ast.AugAssign):
            return place
    return None


def _is_an_attribute(fault: Fault, source: Source) -> bool:
    """Whether the unknown name is one that the class around the line has."""
    for node in source.at(place_of_fault(fault), ast.Name):
        owner = source.enclosing(node, ast.ClassDef)
        if owner and name_in(fault) in {"self", *attributes_of(owner)}:
            return True
    return False


def _wrong_heading(failure: Failure, source: Source) -> Finding | None:
    """A `def` line that the check's call does not fit or find, or that lacks `self`."""
    unfit = re.search(r"TypeError: (?:\w+\.)*(\w+)\(\) (takes|missing|got)", failure.message)
    for place, function in source.find(ast.FunctionDef):
        owner = source.parent(function)
        is_method = isinstance(owner, ast.ClassDef) and not function.decorator_list
        if isinstance(owner, ast.ClassDef) and "__init__" not in attributes_of(owner):
            is_near_init = function.name.strip("_").lower() in ("init", "int", "innit")
            if is_near_init and (unfit or "AttributeError" in failure.message):
                return _settled("init-misspelled", failure, place)
        if unfit and unfit[1] == function.name:
            if is_method and parameters_of(function)[:1] != ["self"]:
                return _settled("method-without-self", failure, place)
            if place_of_fault(failure.fault) is None:
                return _settled("wrong-parameters", failure, place)
    return None


def _missing_members(run: WatchedRun) -> Finding | None:
    """One card stands for all that the checks ask of a class in vain, so it names them all."""
    messages = " ".join(failure.message for failure in run.experiments.failures)
    for _, owner in run.source.find(ast.ClassDef):
        asked = re.findall(rf"'{owner.name}' object has no attribute '(\w+)'", messages)
        lacking = [name for name in dict.fromkeys(asked) if name not in attributes_of(owner)]
        if any(f"no attribute '{name}'" in run.failure.message for name in lacking):
            names = listed([f"`{name}`" for name in lacking], "or")
            return Finding("missing-member", run.failure, f"The class has no {names}.")
    return None


def runaway(run: WatchedRun) -> Finding | None:
    """The cause of an endless recursion, or of any fault but an ordinary exception."""
    fault = run.failure.fault
    if fault is None:
        return None
    finding = _recursion(run, fault) if fault.kind == "exception" else _where_it_was(run, fault)
    return finding and replace(finding, keeps_name=finding.id != UNRECOGNIZED)


def _recursion(run: WatchedRun, fault: Fault) -> Finding | None:
    """One with no base case may run out of items before it runs out of stack."""
    place = place_of_fault(fault)
    is_too_deep = fault.type == "RecursionError"
    has_run_out = fault.type == "IndexError" and place and run.lines.count(place) > 1
    if not is_too_deep and not has_run_out:
        return None
    for node in run.source.at(place, ast.AST)[:1]:
        function = run.source.enclosing(node, ast.FunctionDef)
        if function and function.name in map(called_name, ast.walk(function)):
            is_method = isinstance(run.source.parent(function), ast.ClassDef)
            if not is_method and not any(isinstance(x, _CHOICES) for x in ast.walk(function)):
                seen = f"Every call of `{function.name}` goes on to call `{function.name}` again."
                return Finding("no-base-case", run.failure, seen, run.source.place_of(function))
            overrun = bad_index(fault, run.source)
            emptied = ast.unparse(overrun.node.value) if overrun and not overrun.items else ""
            if emptied in parameters_of(function) and function.name in names_in(function):
                return Finding("recursion-runs-out", run.failure)
    return Finding("recursion-too-deep", run.failure) if is_too_deep else None


def _where_it_was(run: WatchedRun, fault: Fault) -> Finding:
    """Watches the failing case, to see which loop it was in or which line ended it."""
    finding = Finding(_NAMES.get(fault.kind, UNRECOGNIZED), run.failure)
    if fault.kind not in _WORTH_WATCHING:
        return finding
    try:
        outcome = run.experiments.watch(run.failure.case, aloud=run.experiments.is_costly)
    except OutOfBudget:
        return finding
    stopped_at = place_of_fault(fault) or place_of_fault(outcome.fault)
    if fault.kind == "died" and stopped_at in run.source.calls(*_EXITS):
        return Finding("exits", run.failure, place=stopped_at)
    if outcome.fault is None:  # it is slow, or hangs only now and then
        return replace(finding, suspects=tuple(run.source.places(ast.While)))
    is_timed = outcome.fault.kind == "cpu" and fault.kind != "died"
    if stopped_at and not (is_timed and _may_run_again(stopped_at, run.source)):
        finding = replace(finding, seen=f"It was on line {stopped_at.line}.", place=stopped_at)
    lines = [place_of(event) for event in outcome.events if event.kind == "line" and is_timed]
    return _still_looping(run, set(lines[len(lines) // 2 :])) or finding


def _may_run_again(place: Place, source: Source) -> bool:
    """Among lines that take turns, it is chance which one is running when the time is up."""
    holders = [name for name, x in source.defined_functions.items() if spans(x, place.line)]
    return bool(set(source.loops_around(place)) - {place} or source.calls(*holders))


def _still_looping(run: WatchedRun, recent: set[Place]) -> Finding | None:
    """Blames the outermost loop that was still going round in the second half of the run."""
    failure, source = run.failure, run.source
    assert failure.fault
    # `while True` has no test to run, so only its body shows.
    cycling = {loop for line in recent for loop in source.loops_around(line)[-1:]}
    whiles = [place for place in source.places(ast.While) if place in cycling]
    loops = whiles or [place for place in source.places(ast.For) if place in cycling]
    if not loops:
        return None
    loop = min(loops, key=lambda place: len(source.loops_around(place)))
    seen = f"The loop that starts on line {loop.line} was still going round."
    name = "never-ends" if failure.fault.is_stuck else _NAMES.get(failure.fault.kind, _NAMES["cpu"])
    for waiting in source.at(loop, ast.While):
        if idle := _idle_variables(waiting, run, recent):
            sentence, place = _missing_step(waiting, idle, run)
            seen = f"The loop on line {loop.line} keeps going round, and no line that it repeats"
            seen += f" changes {' or '.join(f'`{each}`' for each in idle)}. {sentence}"
            return Finding("loop-stands-still", failure, seen, place)
    for counted in source.at(loop, ast.For):
        calls_own = source.defined_functions.keys() & set(map(called_name, ast.walk(counted)))
        if called_name(counted.iter) == "range" and name == "endless-loop" and not calls_own:
            name, seen = "too-slow", f"{seen} It does have an end, but needs too long to get there."
    return Finding(name, failure, seen, loop)


def _idle_variables(loop: ast.While, run: WatchedRun, recent: set[Place]) -> list[str]:
    """Those of the loop's condition, if the lines that keep running change none of them."""
    source, fault = run.source, run.failure.fault
    names = sorted(names_in(loop.test) & source.variables)
    changers = {name: source.changers(name, loop) for name in names}
    running = {line for name in names for line in changers[name] if source.place_of(line) in recent}
    if fault and fault.is_stuck:  # then a flag that is set to a fixed value stays as it is
        helpers = [x for x in running if names_in(x) & source.defined_functions.keys()]
        idling = {x for x in helpers if bound_names(x).isdisjoint(names)}  # they only get the value
        can_end = not all(map(sets_a_fixed_value, running - idling))
    else:  # it may be slow, and reach any of its lines in the end
        leaves = any(isinstance(node, _WAYS_OUT) for node in ast.walk(loop))
        can_end = leaves or bool(source.changed_in(loop, names))
    idle = [name for name in names if running.isdisjoint(changers[name])]
    counters = _counters(idle, loop)
    idle = counters if any(changers[name] for name in counters) else idle
    has_a_call = set(map(called_name, ast.walk(loop.test))) - {"", "len"}
    return [] if can_end or has_a_call or "self" in idle else idle


def _counters(names: list[str], loop: ast.While) -> list[str]:
    """In `i < len(items)`, it is not the list that should change."""
    return [name for name in names if f"len({name}" not in ast.unparse(loop.test)]


def _missing_step(loop: ast.While, idle: list[str], run: WatchedRun) -> tuple[str, Place | None]:
    """A sentence on the step that should change an idle variable, and the line to look at."""
    source, block = run.source, run.source.block_of(loop)
    outer = [names_in(x.test) for x in source.lineage(loop)[1:] if isinstance(x, ast.While)]
    own = set(idle).difference(*outer)  # the step of an outer loop is right where it stands
    for distance, later in enumerate(block[block.index(loop) + 1 :]):
        place = source.place_of(later)
        may_serve_another = distance and source.places(ast.While)[-1] > place
        if is_a_step(later) and bound_names(later) & own and not may_serve_another:
            return f"Line {later.lineno} would, but it stands outside the loop.", place
    inside = [node for node in ast.walk(loop) if isinstance(node, ast.stmt)]
    for step in filter(is_a_step, inside):
        if bound_names(step).intersection(idle):
            return f"Line {step.lineno} would, but these rounds skip it.", source.place_of(step)
    others = [line for line in inside if is_a_step(line) and len(names_in(line)) == 1]
    is_never_set = set(_counters(idle, loop)) - source.changed_in(loop, idle)
    if is_never_set and set(others).isdisjoint(loop.body):
        lack = run.blaming("loop-stands-still", max(inside, key=line_of))
        return lack.seen, lack.place
    if others:  # that step may well be right
        return f"Line {others[0].lineno} changes another variable.", None
    return "", source.place_of(loop)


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
    for function in () if source.first(ast.Global) else source.defined_functions.values():
        if not spans(function, place.line) and any(name in bound_names(x) for x in function.body):
            return f"`{name}` is set inside `{function.name}`, and line {place.line} is outside it."
    has_a_dot = any(getattr(x.value, "id", "") == name for x in source.at(place, ast.Attribute))
    if name in sys.stdlib_module_names and has_a_dot:
        return f"`{name}` is a module, and it has not been imported under that name."
    if source.is_script and _is_global(name, source):
        return f"On line {place.line}, `{name}` is read before any line has given it a value."
    sentence = f"Nothing is called `{name}` on line {place.line}."
    known = _top_level_names(source)
    if place in source.calls(name):
        known |= {*dir(builtins), *source.defined_functions}
    elif source.unused_parameters and name not in source.variables:
        return f"{sentence} Nothing depends on the parameter `{source.unused_parameters[0]}`."
    else:
        near = [names_in(source.lineage(each)[-1]) for each in source.at(place, ast.Name)[:1]]
        known -= source.defined_functions.keys()
        known |= {"True", "False", "None", *source.variables.intersection(*near)}
    recased = [each for each in sorted(known - {name}) if each.lower() == name.lower()]
    for alike in recased + difflib.get_close_matches(name, known - {name}, 1, _LEAST_LIKENESS):
        return f"{sentence} A name like it is `{alike}`."
    return sentence


def _about_overrun(overrun: Overrun, place: Place, source: Source) -> str:
    node, index, items = overrun
    extents = {0: "is empty", 1: "has only position 0"}
    extent = extents.get(len(items), f"has positions 0 to {len(items) - 1}")
    was = f"{source.quoted(node.slice)} was {index}"
    if isinstance(node.slice, ast.Constant | ast.UnaryOp):
        was = f"the index is {index}"
    return f"On line {place.line}, {was}, and {source.quoted(node.value)} {extent}."


def _about_variables(fault: Fault, place: Place, source: Source) -> str:
    """Beside a None, other values would draw the eye away."""
    known = {}
    for name, value in fault.variables.items():
        if not isinstance(value, Opaque) and (value is None or "NoneType" not in fault.text):
            known[name] = brief(value)
    facts = with_values(variables_on(place, source)[0], known, "was")
    return facts and f"On line {place.line}, {facts}."


def bad_index(fault: Fault, source: Source) -> Overrun | None:
    """The subscript that was out of range, with its index and its sequence."""
    if fault.type != "IndexError":
        return None
    subscripts = source.at(place_of_fault(fault), ast.Subscript)
    for node in sorted(subscripts, key=lambda node: node.end_col_offset or 0):  # as Python does
        items = value_of(node.value, fault.variables)
        index = value_of(node.slice, fault.variables)
        is_known = type(items) in (list, tuple, str) and type(index) is int
        if is_known and not -len(items) <= index < len(items):
            return Overrun(node, index, items)
    return None


def value_of(node: ast.expr | None, variables: dict[str, Any]) -> Any:
    """Works out a simple expression from the recorded variables. Gives None if it cannot."""
    try:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                return variables.get(name)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value_of(operand, variables)
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
                one, other = int(value_of(left, variables)), int(value_of(right, variables))
                return one + other if isinstance(sign, ast.Add) else one - other
            case ast.Subscript(value=items, slice=index):
                return value_of(items, variables)[value_of(index, variables)]
            case ast.Call(func=ast.Name(id="len"), args=[items]):
                return len(value_of(items, variables))
    except (TypeError, ValueError, LookupError, ArithmeticError, RecursionError):
        pass
    return None
