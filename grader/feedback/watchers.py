"""Names a cause from what the failing call was seen to do. Each watcher looks for one thing."""

import ast
from typing import Any

from grader.feedback.catalogue import clue
from grader.feedback.crash_values import value_of
from grader.feedback.edits.habits import is_kept_none
from grader.feedback.edits.placement import looped_name, resizes
from grader.feedback.empty_inputs import recursed_past_the_end, unhandled_empty_input
from grader.feedback.failures import call_of, empty_arguments, place_of_fault
from grader.feedback.finding import Finding, Place
from grader.feedback.source import called_name, quoted, spans, working_statements
from grader.feedback.watched_run import WatchedRun
from grader.sandbox.replies import Opaque

_LEAST_BACKWARDS = 2  # answers, before their order is more than chance
_TYPE_NAMES: dict[type, str] = {
    list: "a list", tuple: "a tuple", set: "a set", dict: "a dictionary", str: "text",
    int: "a number", float: "a number", bool: "True or False",
}  # fmt: skip


def watched_cause(run: WatchedRun) -> Finding | None:
    """The first cause that a watcher sees. The more exact ones come first."""
    for watcher in _WATCHERS:
        finding = watcher(run)
        if finding:
            return finding
    return None


def _blaming(run: WatchedRun, mistake: str, node: ast.AST) -> Finding:
    place = run.source.place_of(node)
    return Finding(mistake, run.failure, clue(mistake, place.line, quoted(node)), place)


def _returned_wrongly(run: WatchedRun) -> bool:
    mismatch = run.failure.mismatch
    return mismatch is not None and mismatch.aspect == "returned" and mismatch.is_equality


def _kept_none(run: WatchedRun) -> Finding | None:
    answer = run.outcome.returned
    holds_none = isinstance(answer, list | tuple) and None in answer
    if run.tripped_on_none or holds_none or (run.returned_none and run.final_return):
        for call in run.nodes_run(ast.Call):
            if is_kept_none(call, run.source):
                return _blaming(run, "kept-none", call)
    return None


def _uncalled_method(run: WatchedRun) -> Finding | None:
    fault = run.failure.fault
    is_answer = isinstance(run.outcome.returned, Opaque) and "method" in repr(run.outcome.returned)
    if not is_answer and not (fault and "method'" in fault.text):
        return None
    for node in run.nodes_run(ast.Attribute):
        is_kept = isinstance(run.source.parent(node), ast.Assign | ast.Return | ast.For)
        if is_kept and (hasattr([], node.attr) or hasattr("", node.attr) or hasattr({}, node.attr)):
            return _blaming(run, "method-not-called", node)
    return None


def _printed_for_returned(run: WatchedRun) -> Finding | None:
    mismatch = run.failure.mismatch
    if mismatch is None or not run.returned_none or not run.places("printed"):
        return None
    final = run.final_return
    returns_a_print = final is not None and called_name(final.value) == "print"
    last_line = run.outcome.printed.strip().rpartition("\n")[2]
    never_returns = not any(node.value for _, node in run.source.find(ast.Return))
    if returns_a_print or never_returns or last_line == str(mismatch.expected):
        for call in run.source.at(run.places("printed")[-1], ast.Call):
            if called_name(call) == "print":
                return _blaming(run, "print-instead-of-return", call)
    return None


def _returned_for_printed(run: WatchedRun) -> Finding | None:
    mismatch, final = run.failure.mismatch, run.final_return
    only_returned = not run.outcome.printed and run.outcome.returned is not None
    if mismatch and mismatch.aspect == "printed" and only_returned and final:
        return _blaming(run, "returns-instead-of-prints", final)
    return None


def _missing_return(run: WatchedRun) -> Finding | None:
    """The call, or a helper whose answer it used, ended without giving a value."""
    ends = run.places("gave-none")
    if run.returned_none or run.tripped_on_none:
        for place in reversed(ends):
            finding = _ended_without_value(run, place)
            if finding:
                return finding
    return None


def _ended_without_value(run: WatchedRun, place: Place) -> Finding | None:
    statements = run.source.at(place, ast.stmt)
    if not statements:
        return None
    function = run.source.enclosing(statements[0], ast.FunctionDef)
    if function is None:
        return None
    is_outermost = run.returned_none and place in run.places("returned")
    if not is_outermost and not _is_answer_used(function, run):
        return None
    last = statements[-1]
    if not isinstance(last, ast.Return) or _gives_a_fixed_value(last):  # as in `if a: return 1`
        ending = working_statements(function.body) or function.body
        end = Place(place.file, ending[-1].end_lineno or place.line)
        seen = f"`{function.name}` came to its end, after line {end.line}, without a `return`."
        return Finding("missing-return", run.failure, seen, end)
    if last.value is None:
        seen = f"It ended at the `return` on line {place.line}, which gives no value."
        return Finding("missing-return", run.failure, seen, place)
    return None


def _gives_a_fixed_value(statement: ast.Return) -> bool:
    return isinstance(statement.value, ast.Constant) and statement.value.value is not None


def _is_answer_used(function: ast.FunctionDef, run: WatchedRun) -> bool:
    if function.name in ("__str__", "__repr__", "__len__"):  # Python itself uses these answers
        return True
    for call in run.nodes_run(ast.Call):
        if called_name(call) == function.name and not isinstance(run.source.parent(call), ast.Expr):
            return True
    return False


def _shortened_while_looping(run: WatchedRun) -> Finding | None:
    """A loop took its positions from a list's length, and then took items out of that list."""
    fault = run.failure.fault
    if fault is None or fault.type not in ("IndexError", "RuntimeError"):
        return None
    stopped_at = place_of_fault(fault)
    if stopped_at is None or (fault.type == "RuntimeError" and "iteration" not in fault.text):
        return None
    for start in run.source.loops_around(stopped_at):
        for loop in run.source.at(start, ast.For):
            for node in ast.walk(loop):
                is_growth = called_name(node) in ("append", "extend", "insert")
                shortens = resizes(node, looped_name(loop)) and not is_growth
                if shortens and run.source.place_of(node) in run.lines:
                    return _blaming(run, "changed-while-looping", node)
    return None


def _input_as_number(run: WatchedRun) -> Finding | None:
    fault = run.failure.fault
    if fault is None or fault.type != "TypeError" or "concatenate" in fault.text:
        return None  # the other operand of a failed `+` may as well be the one to convert
    for node in run.source.at(place_of_fault(fault), ast.Name):
        origin = run.last_assignment(node.id)
        is_text = isinstance(value_of(node, fault.variables), str)
        is_operand = isinstance(run.source.parent(node), ast.BinOp | ast.Compare | ast.AugAssign)
        if origin and is_text and is_operand and called_name(origin.value) == "input":
            return _blaming(run, "input-is-text", origin.value)
    return None


def _never_raises(run: WatchedRun) -> Finding | None:
    if run.failure.symptom != "unraised" or run.places("raised"):
        return None
    for _, statement in run.source.find(ast.Raise):
        function = run.source.enclosing(statement, ast.FunctionDef)
        if function is None or not _is_unused_method(function, run):
            return None
    seen = "There is no `raise` in the code that this call uses."
    if run.places("printed"):
        place = run.places("printed")[-1]
        return Finding("never-raises", run.failure, f"{seen} Line {place.line} only prints.", place)
    return Finding("never-raises", run.failure, seen)


def _is_unused_method(function: ast.FunctionDef, run: WatchedRun) -> bool:
    has_run = any(spans(function, place.line) for place in run.places("line"))
    is_method = isinstance(run.source.parent(function), ast.ClassDef)
    return is_method and not has_run and not run.source.calls(function.name)


def _changed_input(run: WatchedRun) -> Finding | None:
    mismatch, call = run.failure.mismatch, call_of(run.failure)
    if mismatch is None or call is None or mismatch.aspect != "args":
        return None
    given = list(call.args)
    was_to_stay = mismatch.expected in given or mismatch.expected in (given, tuple(given))
    changes = run.places("changed")
    if was_to_stay and changes and mismatch.is_equality:
        seen = f"Line {changes[0].line} changed what the caller had passed in."
        return Finding("changes-input", run.failure, seen, changes[0])
    if was_to_stay or changes:
        return None
    for name, value in zip(run.source.parameters, given, strict=False):
        rebinding = run.last_assignment(name)
        if rebinding and isinstance(value, list | dict | set):
            return _blaming(run, "rebound-parameter", rebinding.targets[0])
    return None


def _wrong_type(run: WatchedRun) -> Finding | None:
    mismatch, final = run.failure.mismatch, run.final_return
    if mismatch is None or final is None or not _returned_wrongly(run):
        return None
    given = _TYPE_NAMES.get(type(mismatch.actual))
    wanted = _TYPE_NAMES.get(type(mismatch.expected))
    if given is None or wanted is None or given == wanted:
        return None
    if {type(mismatch.actual), type(mismatch.expected)} <= {int, float, bool}:
        return None  # 1 equals True, so the type is not what failed it
    place = run.source.place_of(final)
    seen = f"Line {place.line} returns {given}, and the answer should be {wanted}."
    if isinstance(final.value, ast.Name) and final.value.id not in run.source.parameters:
        return Finding("wrong-result-type", run.failure, seen)  # another line made that value
    return Finding("wrong-result-type", run.failure, seen, place)


def _reversed_order(run: WatchedRun) -> Finding | None:
    """Every wrong answer is the right one, backwards."""
    failures = [each for each in run.experiments.survey.failures if not empty_arguments(each)]
    for failure in [run.failure, *failures]:
        mismatch = failure.mismatch
        if mismatch is None or not _is_backwards(mismatch.actual, mismatch.expected):
            return None
    if len(failures) < _LEAST_BACKWARDS:
        return None
    seen = "Each wrong answer has the right items in exactly the opposite order."
    return Finding("order-reversed", run.failure, seen)


def _is_backwards(actual: Any, expected: Any) -> bool:
    return isinstance(actual, list | tuple | str) and actual[::-1] == expected


_WATCHERS = (
    _kept_none,
    _uncalled_method,
    _printed_for_returned,
    _returned_for_printed,
    _shortened_while_looping,
    recursed_past_the_end,
    unhandled_empty_input,
    _missing_return,
    _input_as_number,
    _never_raises,
    _changed_input,
    _wrong_type,
    _reversed_order,
)
