"""Names a cause from what the failing call was seen to do. Each watcher looks for one thing."""

import ast
from dataclasses import replace
from itertools import permutations
from typing import Any

from grader.checks.failure import Failure
from grader.checks.task import CallTask
from grader.feedback.crashes import bad_index, value_of
from grader.feedback.edits.habits import MUTABLE
from grader.feedback.edits.statements import parts_of, resizings
from grader.feedback.experiments import Case, Experiments, WatchedRun
from grader.feedback.finding import Finding, Place, empty_arguments, kind_of, place_of_fault
from grader.feedback.output import NUMBER_OR_WORD, prints_nothing, prints_too_much, wrong_form
from grader.feedback.parsed import Loop, Source, called_name, working_statements
from grader.sandbox.scopes import bound_names, names_in
from grader.sandbox.worker.requests import Batch
from grader.texts import counted

_SAMPLED_CASES = 8  # each costs a fresh load of the module
_PAIRED_CASES = 4  # these are tried after one another in every order
_LEAST_CASES = 2  # before a pattern in which cases fail is more than chance
_EMPTY_TESTS = (
    *("not {0}", "len({0}) == 0", "len({0}) < 1"),
    *("{0} == []", "{0} == ()", "{0} == ''", "{0} == list()", "{0} == tuple()"),
)


def watched_cause(run: WatchedRun) -> Finding | None:
    """The first cause that a watcher sees. The more exact ones come first."""
    if run.experiments.is_costly:
        return None
    return next(filter(None, (watcher(run) for watcher in _WATCHERS)), None)


def _printed_for_returned(run: WatchedRun) -> Finding | None:
    mismatch, final = run.failure.mismatch, run.final_return
    if mismatch is None or not run.returned_none or not run.places("printed"):
        return None
    returns_a_print = final is not None and called_name(final.value) == "print"
    last_line = run.outcome.printed.strip().rpartition("\n")[2]
    never_returns = not any(node.value for _, node in run.source.find(ast.Return))
    shown = NUMBER_OR_WORD.findall(run.outcome.printed)
    shows_it = NUMBER_OR_WORD.findall(str(mismatch.expected)) == shown
    printed_at = run.places("printed")[-1]
    is_shown = last_line == str(mismatch.expected) or (never_returns and shows_it)
    may_be_chance = run.source.loops_around(printed_at) and type(mismatch.expected) is not list
    if returns_a_print or (is_shown and not may_be_chance):  # a loop may print each of its items
        for call in run.source.at(printed_at, ast.Call):
            if called_name(call) == "print":
                return run.blaming("print-instead-of-return", call)
    return None


def _returned_in_vain(run: WatchedRun) -> Finding | None:
    """The check looks for the answer in the output, or in an argument."""
    mismatch, final, returned = run.failure.mismatch, run.final_return, run.outcome.returned
    if mismatch is None or final is None or returned is None:
        return None
    is_the_answer = str(returned).split() == str(mismatch.expected).split()
    is_silent = mismatch.aspect == "printed" and not run.outcome.printed
    if is_silent and (is_the_answer or not run.source.calls("print")):
        return run.blaming("returns-instead-of-prints", final)
    is_for_an_argument = mismatch.aspect == "args" and returned == mismatch.expected
    if is_for_an_argument and returned not in mismatch.made.call.args:
        return run.blaming("returns-instead-of-changes", final)
    return None


def _missing_return(run: WatchedRun) -> Finding | None:
    """The call, or a helper whose answer it used, ended without giving a value."""
    if not run.returned_none and "NoneType" not in run.failure.message:
        return None
    final = run.final_return
    gives_none = final and isinstance(final.value, ast.Constant) and final.value.value is None
    if final and gives_none and len(run.source.places(ast.Return)) == 1:
        seen = f"The only `return` is on line {final.lineno}, and it gives None."
        return Finding("missing-return", run.failure, seen, run.source.place_of(final))
    for place in reversed(run.places("gave-none")):
        for last in run.source.at(place, ast.stmt)[-1:]:
            function = run.source.enclosing(run.source.parent(last) or last, ast.FunctionDef)
            is_outermost = run.returned_none and place in run.places("returned")
            if function is None or not (is_outermost or run.source.is_answer_used(function)):
                continue
            if isinstance(last, ast.Return) and last.value is None:
                seen = f"It ended at the `return` on line {place.line}, which gives no value."
                return Finding("missing-return", run.failure, seen, place)
            # A line such as `if a: return 1` may be the last to run, though it did not return.
            is_fixed = isinstance(last, ast.Return) and value_of(last.value, {}) is not None
            if is_fixed or not isinstance(last, ast.Return):
                last = (working_statements(function.body) or function.body)[-1]
                end = Place(place.file, last.end_lineno or last.lineno)
                seen = f"`{function.name}` reached its end, below line {end.line}, with no answer."
                return Finding("missing-return", run.failure, seen, end)
    return None


def _shortened_while_looping(run: WatchedRun) -> Finding | None:
    """A loop took its positions from a list's length, and then took items out of that list."""
    fault = run.failure.fault
    stopped_at = place_of_fault(fault)
    if not fault or not stopped_at or not (fault.type == "IndexError" or "iteration" in fault.text):
        return None
    for start in run.source.loops_around(stopped_at):
        for loop in run.source.at(start, ast.For):
            names = parts_of(loop.iter)
            for _, earlier in run.source.find(ast.Assign):  # as in `size = len(items)`
                if bound_names(earlier) & names and "len" in names_in(earlier.value):
                    names |= parts_of(earlier.value)
            for node in resizings(loop, names):
                is_growth = called_name(node) in ("append", "extend", "insert")
                if not is_growth and run.source.place_of(node) in run.lines:
                    return run.blaming("changed-while-looping", node)
    return None


def _never_equal(run: WatchedRun) -> Finding | None:
    """A comparison ran whose two sides differ whatever the input is."""
    for node in run.nodes_run(ast.Compare):
        match node:
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.Constant(str(fixed))]):
                side, place = run.source.quoted(left), run.source.place_of(node)
                reason = _why_never_equal(left, fixed)
                if reason and not run.failure.fault:
                    seen = f"On line {place.line}, {side} {reason}, so it never equals `{fixed!r}`."
                    return Finding("never-equal", run.failure, seen, place, is_settled=True)
    return None


def _why_never_equal(side: ast.expr, fixed: str) -> str:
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
                return f"has at most {counted(max(0, last - first), 'character')}"
    return ""


def _changed_input(run: WatchedRun) -> Finding | None:
    """A list that is to be sorted may be in order already, so all the examples must agree."""
    failures = [run.failure, *run.experiments.survey.failures]
    mismatches = [x.mismatch for x in failures if x.mismatch and x.mismatch.aspect == "args"]
    for made, _, _, expected, is_equality in mismatches:
        if not is_equality or expected not in [*made.call.args, made.call.args, [*made.call.args]]:
            return None
    for place in run.places("changed") if run.failure.symptom == "args" else ():
        seen = f"Line {place.line} changed what the caller had passed in."
        return Finding("changes-input", run.failure, seen, place)
    return None


def _wrong_type(run: WatchedRun) -> Finding | None:
    mismatch, final = run.failure.mismatch, run.final_return
    if not mismatch or not final or mismatch.aspect != "returned" or not mismatch.is_equality:
        return None
    actual, expected = mismatch.actual, mismatch.expected
    given, wanted = kind_of(actual), kind_of(expected)
    # 1 equals True, so there the type is not what failed it.
    is_like_a_truth = actual in (0, 1) and expected in (0, 1)
    if not given or not wanted or given == wanted or is_like_a_truth:
        return None
    place = run.source.place_of(final)
    seen = f"Line {place.line} returns {given}, and the answer should be {wanted}."
    giver = getattr(final.value, "id", called_name(final.value))
    is_made_elsewhere = giver in {*run.source.variables, *run.source.defined_functions}
    return Finding("wrong-result-type", run.failure, seen, None if is_made_elsewhere else place)


def _unhandled_empty_input(run: WatchedRun) -> Finding | None:
    """An argument is empty, and that is seen to be what the call stumbles on."""
    parameters = run.source.parameters
    empty = [parameters[at] for at in empty_arguments(run.failure) if at < len(parameters)]
    if not empty:
        return None
    fault, survey, final = run.failure.fault, run.experiments.survey, run.final_return
    finding = Finding("empty-input", run.failure, place=place_of_fault(fault))
    overrun = fault and bad_index(fault, run.source)
    if fault and (not overrun.items if overrun else "empty" in fault.text or "Zero" in fault.type):
        return _tested_in_vain(empty[0], run) or finding
    lacks_a_value = run.returned_none or (fault and "Unbound" in fault.type)
    fails_only_then = all(map(empty_arguments, [*survey.failures, *run.experiments.failures]))
    loops = [line for line in run.nodes_run(ast.stmt) if isinstance(line, Loop)]
    skipped = [loop for loop in loops if run.source.place_of(loop.body[0]) not in run.lines]
    for loop in skipped[-1:] if survey.passed and lacks_a_value else ():
        seen = f"`{empty[0]}` is empty, and the loop on line {loop.lineno} did not run at all."
        place = None
        if fails_only_then:
            seen += " The calls tried with items go right. Deal with this one before the loop."
            place = run.source.place_of(loop)
        return _tested_in_vain(empty[0], run) or replace(finding, seen=seen, place=place)
    if fails_only_then and len(survey.passed) >= _LEAST_CASES and not fault:
        seen = "Of the calls that were tried, only those with an empty argument go wrong."
        if final and isinstance(run.source.parent(final), ast.If):  # their own special case
            return replace(finding, seen=seen, place=run.source.place_of(final))
        return replace(finding, seen=seen)
    return None


def _tested_in_vain(name: str, run: WatchedRun) -> Finding | None:
    """The student has a test for the empty input, and it does not save this call."""
    tests = {test.format(name) for test in _EMPTY_TESTS}
    for place, branch in run.source.find(ast.If):
        if tests.isdisjoint(map(ast.unparse, ast.walk(branch.test))):
            continue
        end = run.source.place_of(branch.body[-1])
        if end in run.lines[:-1] and isinstance(branch.body[-1], ast.Assign | ast.Expr | ast.Pass):
            seen = f"Line {place.line} notices that `{name}` is empty, but the call goes on"
            return Finding("empty-input", run.failure, f"{seen} after line {end.line}.", end)
        if run.source.place_of(branch.body[0]) not in run.lines:
            how = "it misses this one" if place in run.lines else "this call never gets there"
            if place == place_of_fault(run.failure.fault):
                how = "the rest of that line still uses it"
            seen = f"Line {place.line} tests for an empty `{name}`, but {how}."
            return Finding("empty-input", run.failure, seen, place)
    return None


def kept_state(run: WatchedRun) -> Finding | None:
    """Names it if cases that fail one after another all pass in a freshly loaded module."""
    experiments = run.experiments
    keepers = _keepers(run.source)
    cases = experiments.task.cases(experiments.function.seed)
    if not keepers or not cases or experiments.is_costly:
        return None
    first = experiments.failures[0].case
    sample = list(cases[:: max(1, len(cases) // _SAMPLED_CASES)])
    repeats = [cases[-1]] * _SAMPLED_CASES  # so that a random function cannot pass by luck
    for salt, case in enumerate([first, *sample, *repeats]):
        if _last_failure(experiments, [case], salt):
            return None
    twice = [(case, case) for case in [*sample, first]]
    for pair in [*twice, *permutations(sample[:_PAIRED_CASES], 2)]:
        failure = _last_failure(experiments, list(pair))
        if failure:
            snippet = experiments.task.snippet(experiments.name, pair)
            failure = failure.replaced(evidence=replace(failure.evidence, reproduce=snippet))
            seen = "That was its second call. As a first call, the same input is handled correctly."
            place = keepers[0] if len(keepers) == 1 else None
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
        outcome = task.attempt(function, case, Batch(salt=salt + number))
    return task.judge(experiments.name, cases[-1], outcome)


def _keepers(source: Source) -> list[Place]:
    """The lines that make something which outlives a call, and which the code may change."""
    changed: set[str] = set()
    places = []
    for place, node in source.nodes:
        match node:
            case ast.Global(names):
                changed.update(names)
            case ast.Attribute(value=owner) | ast.Subscript(value=owner, ctx=ast.Store()):
                changed |= names_in(owner)
            case ast.FunctionDef() if any(isinstance(x, MUTABLE) for x in node.args.defaults):
                places.append(place)
    places += [place for place, node in source.globals_read() if bound_names(node) & changed]
    return [] if source.is_script else places  # each run of a script starts afresh


_WATCHERS = (
    _printed_for_returned,
    _returned_in_vain,
    _shortened_while_looping,
    _unhandled_empty_input,
    _never_equal,
    _missing_return,
    _changed_input,
    _wrong_type,
    prints_nothing,
    prints_too_much,
    wrong_form,
)
