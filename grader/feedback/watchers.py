"""Names a cause from what the failing call was seen to do. Each watcher looks for one thing."""

import ast
from dataclasses import replace
from itertools import permutations
from typing import Any

from grader.checks.failure import Failure
from grader.checks.task import CallTask
from grader.checks.wording import counted
from grader.feedback import output
from grader.feedback.catalogue import catalogue
from grader.feedback.crashes import bad_index, value_of
from grader.feedback.edits.habits import is_kept_none, is_mutable
from grader.feedback.edits.statements import always_leaves, looped_name, resizes
from grader.feedback.experiments import Case, Experiments, WatchedRun, lines_of
from grader.feedback.finding import Finding, Place, call_of, empty_arguments, place_of_fault
from grader.feedback.runaways import without_base_case
from grader.feedback.source import Loop, Source, called_name, spans, working_statements
from grader.sandbox.replies import Opaque
from grader.sandbox.scopes import bound_names, names_in

_SAMPLED_CASES = 8  # each costs a fresh load of the module
_PAIRED_CASES = 4  # these are tried after one another in every order
_LEAST_PASSES = 2  # before a pattern in which cases fail is more than chance
_EMPTY_TESTS = ("not {0}", "len({0}) == 0", "len({0}) < 1", "{0} == []", "{0} == ()", "{0} == ''")
_LEAST_BACKWARDS = 2  # answers, before their order is more than chance
_TYPE_NAMES: dict[type, str] = {
    list: "a list", tuple: "a tuple", set: "a set", dict: "a dictionary", str: "text",
    int: "a number", float: "a number", bool: "True or False",
}  # fmt: skip


def watched_cause(run: WatchedRun) -> Finding | None:
    """The first cause that a watcher sees. The more exact ones come first."""
    if run.experiments.is_costly:
        return None
    for watcher in _WATCHERS:
        finding = watcher(run)
        if finding:
            return finding
    return None


def described(nameless: Finding, run: WatchedRun) -> Finding:
    """For code that no edit mends and nothing else explains: a plain fact, where there is one."""
    if run.failure.fault or run.experiments.trusts_task:
        return nameless
    for fact in (_idle_loop, _unused_parameter, output.missing_answer, _same_path):
        finding = fact(run)
        if finding:
            return replace(finding, checks=nameless.checks)
    return nameless


def _idle_loop(run: WatchedRun) -> Finding | None:
    """A loop never goes round, or never goes round twice."""
    loop = _skipped_loop(run)
    if loop and not empty_arguments(run.failure) and _never_goes_round(loop, run.experiments):
        seen = f"The loop on line {loop.line} did not go round once, in any example that was tried."
        return Finding("loop-never-runs", run.failure, seen, loop)
    for way_out in [*run.nodes_run(ast.Break), *run.nodes_run(ast.Return)]:
        around = run.source.enclosing(way_out, ast.For)
        if around and always_leaves(around.body, ast.Break, ast.Return):
            seen = f"Every path through the loop on line {around.lineno} ends it, so it never gets"
            seen += " to its second round."
            return Finding("loop-left-early", run.failure, seen, run.source.place_of(way_out))
    return None


def _unused_parameter(run: WatchedRun) -> Finding | None:
    for parameter in run.source.unused_parameters:
        seen = f"No line reads `{parameter}`, so the answer is the same whatever it holds."
        return Finding("unused-parameter", run.failure, seen)
    return None


def _same_path(run: WatchedRun) -> Finding | None:
    """An example that passes runs the same lines to the same answer, and this one needs another."""
    experiments, own = run.experiments, run.outcome
    if not run.lines or not (run.source.first(ast.If) or run.source.first(ast.IfExp)):
        return None
    for case in experiments.survey.passed[:_SAMPLED_CASES]:
        outcomes = experiments.watched_calls(experiments.function, case)
        calls, other = experiments.function.code.calls, outcomes[-1]
        is_same = (own.returned, own.printed) == (other.returned, other.printed)
        if is_same and len(calls) == 1 and set(lines_of(outcomes)) == set(run.lines):
            seen = f"{calls[0].call.opening} runs the same lines, and there that answer is right."
            return Finding("cases-not-told-apart", run.failure, seen)
    return None


def _never_goes_round(loop: Place, experiments: Experiments[Any]) -> bool:
    failures = experiments.survey.failures[-_SAMPLED_CASES:]
    runs = [WatchedRun(experiments, failure) for failure in failures]
    return len(runs) > 1 and all(_skipped_loop(run) == loop for run in runs)


def _blaming(run: WatchedRun, mistake: str, node: ast.AST) -> Finding:
    place = run.source.place_of(node)
    seen = catalogue()[mistake].clue.format(line=place.line, code=run.source.quoted(node))
    return Finding(mistake, run.failure, seen, place)


def _returned_wrongly(run: WatchedRun) -> bool:
    mismatch = run.failure.mismatch
    return mismatch is not None and mismatch.aspect == "returned" and mismatch.is_equality


def _kept_none(run: WatchedRun) -> Finding | None:
    answer = run.outcome.returned
    holds_none = isinstance(answer, list | tuple) and None in answer
    met_none = run.tripped_on_none or holds_none or (run.returned_none and run.final_return)
    for call in run.nodes_run(ast.Call):
        holder = run.source.parent(call)
        is_looked_at = isinstance(holder, ast.Compare) or called_name(holder) == "print"
        if (met_none or is_looked_at) and is_kept_none(call, run.source):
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
        end = _end_of_function(place, run) or place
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


def _never_equal(run: WatchedRun) -> Finding | None:
    """A comparison ran whose two sides differ whatever the input is."""
    if run.failure.fault:
        return None
    for node in run.nodes_run(ast.Compare):
        match node:
            case ast.Compare(ops=[ast.Eq() | ast.NotEq()], comparators=[ast.Constant(value=fixed)]):
                side, place = run.source.quoted(node.left), run.source.place_of(node)
                reason = _why_never_equal(node.left, fixed, run)
                if reason:
                    seen = f"On line {place.line}, {side} {reason}, so it never equals `{fixed!r}`."
                    is_settled = isinstance(fixed, str)  # else it is the text to convert
                    return Finding("never-equal", run.failure, seen, place, is_settled=is_settled)
    return None


def _why_never_equal(side: ast.expr, fixed: object, run: WatchedRun) -> str:
    if type(fixed) in (int, float) and _is_typed_text(side, run.source):
        return "is text that came from `input()`"
    if not isinstance(fixed, str):
        return ""
    match side:
        case ast.Call(func=ast.Attribute(attr="lower")) if fixed != fixed.lower():
            return "has no capitals"
        case ast.Call(func=ast.Attribute(attr="upper")) if fixed != fixed.upper():
            return "has only capitals"
        case ast.Subscript(slice=ast.Slice(lower=start, upper=end, step=None)):
            first = 0 if start is None else value_of(start, {})
            last = 0 if end is None else value_of(end, {})
            is_known = type(first) is int and type(last) is int and (end or first < 0)
            if is_known and (first < 0) == (last <= 0) and last - first < len(fixed):
                return f"has at most {counted(last - first, 'character')}"
    return ""


def _is_typed_text(node: ast.expr, source: Source) -> bool:
    """Whether it is a variable that only ever holds a typed line, or a part of one."""
    while isinstance(node, ast.Subscript):
        node = node.value
    settings = [
        source.parent(name)
        for _, name in source.find(ast.Name)
        if name.id == getattr(node, "id", "") and isinstance(name.ctx, ast.Store)
    ]
    match settings:
        case [ast.Assign(value=ast.Call(func=ast.Name(id="input")))]:
            return True
    return False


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


def _recursed_past_the_end(run: WatchedRun) -> Finding | None:
    """A recursion with no base case runs out of items before it runs out of stack."""
    stopped_at = place_of_fault(run.failure.fault)
    if stopped_at and run.lines.count(stopped_at) > 1 and _needed_an_item(run):
        return without_base_case(run.failure, run.source)
    return None


def _unhandled_empty_input(run: WatchedRun) -> Finding | None:
    """An argument is empty, and that is seen to be what the call stumbles on."""
    parameters = run.source.parameters
    empty = [parameters[at] for at in empty_arguments(run.failure) if at < len(parameters)]
    if not empty:
        return None
    fault, survey, final = run.failure.fault, run.experiments.survey, run.final_return
    finding = Finding("empty-input", run.failure, place=place_of_fault(fault))
    if _needed_an_item(run):
        return _tested_in_vain(empty[0], run) or finding
    loop = _skipped_loop(run)
    lacks_a_value = run.returned_none or (fault and fault.type == "UnboundLocalError")
    if loop and lacks_a_value and survey.passed:
        seen = f"`{empty[0]}` is empty, and the loop on line {loop.line} did not run at all."
        finding = replace(finding, seen=seen, place=finding.place or _end_of_function(loop, run))
        return _tested_in_vain(empty[0], run) or finding
    fails_only_then = all(map(empty_arguments, [*survey.failures, *run.experiments.failures]))
    if fails_only_then and len(survey.passed) >= _LEAST_PASSES and not fault:
        seen = "Of the calls that were tried, only those with an empty argument go wrong."
        if final and isinstance(run.source.parent(final), ast.If):  # their own special case
            return Finding("empty-input", run.failure, seen, run.source.place_of(final))
        return Finding("empty-input", run.failure, seen)
    return None


def _end_of_function(inside: Place, run: WatchedRun) -> Place | None:
    """The last line that does something, of the function around a line."""
    for statement in run.source.at(inside, ast.stmt):
        function = run.source.enclosing(statement, ast.FunctionDef)
        if function:
            ending = working_statements(function.body) or function.body
            return Place(inside.file, ending[-1].end_lineno or inside.line)
    return None


def _needed_an_item(run: WatchedRun) -> bool:
    fault = run.failure.fault
    if fault is None:
        return False
    overrun = bad_index(fault, run.source)
    if overrun:
        return not overrun.items
    return "empty" in fault.text or fault.type == "ZeroDivisionError"


def _skipped_loop(run: WatchedRun) -> Place | None:
    """The first loop that was reached, and whose body never ran."""
    for place in dict.fromkeys(run.lines):
        for loop in run.source.at(place, ast.stmt):
            if isinstance(loop, Loop) and run.source.place_of(loop.body[0]) not in run.lines:
                return place
    return None


def _tested_in_vain(name: str, run: WatchedRun) -> Finding | None:
    """The student has a test for the empty input, and it does not save this call."""
    tests = list(run.source.find(ast.If, lambda branch: _tests_for_empty(branch, name)))
    for place, branch in tests:
        end = run.source.place_of(branch.body[-1])
        if end in run.lines[:-1] and isinstance(branch.body[-1], ast.Assign | ast.Expr | ast.Pass):
            seen = f"Line {place.line} notices that `{name}` is empty, "
            seen += f"but the call goes on after line {end.line}."
            return Finding("empty-input", run.failure, seen, end)
    for place, branch in tests:
        if run.source.place_of(branch.body[0]) not in run.lines:
            how = "is not true for this one" if place in run.lines else "this call never gets there"
            seen = f"Line {place.line} tests for an empty `{name}`, but {how}."
            return Finding("empty-input", run.failure, seen, place)
    return None


def _tests_for_empty(branch: ast.If, name: str) -> bool:
    tests = [test.format(name) for test in _EMPTY_TESTS]
    return any(ast.unparse(part) in tests for part in ast.walk(branch.test))


def kept_state(run: WatchedRun) -> Finding | None:
    """Names it if cases that fail one after another all pass in a freshly loaded module."""
    experiments = run.experiments
    keepers = _keepers(run.source)
    cases = experiments.task.cases(experiments.function.seed)
    if not keepers or not cases or experiments.is_costly:
        return None
    sample = list(cases[:: max(1, len(cases) // _SAMPLED_CASES)])
    trials = [experiments.failures[0].case, *sample]
    repeats = [cases[-1]] * _SAMPLED_CASES  # so that a random function cannot pass by luck
    for salt, case in enumerate(trials + repeats):
        if _last_failure(experiments, [case], salt):
            return None
    pairs = [(case, case) for case in [*sample, trials[0]]]
    pairs += permutations(sample[:_PAIRED_CASES], 2)
    for pair in pairs:
        failure = _last_failure(experiments, list(pair))
        if failure:
            snippet = experiments.task.snippet(experiments.name, pair)
            failure = failure.replaced(evidence=replace(failure.evidence, reproduce=snippet))
            seen = "That was its second call. As a first call, the same input is handled correctly."
            place = None
            if len(keepers) == 1:
                place = keepers[0]
            finding = Finding("state-kept-between-calls", failure, seen, place, is_smallest=True)
            return replace(finding, keeps_name=True, is_settled=place is not None)
    return None


def _last_failure(
    experiments: Experiments[Any], cases: list[Case], salt: int = 0
) -> Failure | None:
    """The verdict on the last of these cases, when they are run in a freshly loaded module."""
    task, function = experiments.task, experiments.function
    function.reload()
    if not isinstance(task, CallTask):
        task.first_failure(function, cases[:-1])
        return experiments.failure_on(cases[-1:])
    for number, case in enumerate(cases):
        outcome = task.attempt(function, case, salt=salt + number)
    return task.judge(experiments.name, cases[-1], outcome)


def _keepers(source: Source) -> list[Place]:
    """The lines that make something which outlives a call, and which the code may change."""
    if source.is_script:
        return []  # each run starts afresh
    places = []
    for place, statement in source.globals_read():
        if _is_changed(bound_names(statement), source):
            places.append(place)
    for place, function in source.find(ast.FunctionDef):
        if any(map(is_mutable, function.args.defaults)):
            places.append(place)
    for place, assignment in source.find(ast.Assign):
        if isinstance(source.parent(assignment), ast.ClassDef):
            places.append(place)
    return places


def _is_changed(names: set[str], source: Source) -> bool:
    for _, node in source.nodes:
        match node:
            case ast.Global() if names.intersection(node.names):
                return True
            case ast.Attribute(value=owner) | ast.Subscript(value=owner, ctx=ast.Store()):
                if names & names_in(owner):
                    return True
    return False


_WATCHERS = (
    _kept_none,
    _uncalled_method,
    _printed_for_returned,
    _returned_for_printed,
    _shortened_while_looping,
    _recursed_past_the_end,
    _unhandled_empty_input,
    _never_equal,
    _missing_return,
    _input_as_number,
    _never_raises,
    _changed_input,
    _wrong_type,
    _reversed_order,
    output.unread_input,
    output.prints_nothing,
    output.wrong_form,
    output.prints_too_much,
)
