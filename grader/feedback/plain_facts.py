"""For a wrong answer that no edit mends: what the code and its runs show without any repair."""

import ast
import copy
from difflib import SequenceMatcher
from itertools import pairwise

from grader.feedback.edits.edit import Rank, replacing, text
from grader.feedback.experiments import Case, WatchedRun, lines_of
from grader.feedback.finding import Finding, call_of, empty_arguments
from grader.feedback.parsed import (
    Definition,
    Loop,
    Source,
    branches_of,
    called_name,
    is_read,
    is_stored,
    sets_a_fixed_value,
)
from grader.feedback.replay.record import record
from grader.feedback.values_seen import variables_on
from grader.sandbox.scopes import bound_names, names_in

_MOST_COMPARED = 8  # passing cases, with the failing one
# A line with none of these nodes, and no other calls than these, only passes values on.
_WORK = ast.BinOp | ast.BoolOp | ast.Compare | ast.Subscript | ast.IfExp | ast.AugAssign | Loop
_COLLECTIONS = ast.Tuple | ast.List | ast.Set | ast.Dict
_PLAIN_CALLS = ("input", "readline", "split", "strip", "int", "float", "map", "list", "print")


def plain_fact(run: WatchedRun) -> Finding | None:
    """The first fact that holds. Those that say more come first."""
    if run.failure.fault or run.experiments.trusts_task:
        return None
    alone = copy.copy(run)
    alone.lines = lines_of([run.outcome])  # a check's earlier calls say nothing about this answer
    return next(filter(None, (fact(alone) for fact in _FACTS)), None)


def _never_raises(run: WatchedRun) -> Finding | None:
    """Its line is a `print` that stands where the `raise` should."""
    if run.failure.symptom != "unraised" or run.places("raised"):
        return None
    for call in run.nodes_run(ast.Call):
        if called_name(call) == "print" and isinstance(run.source.lineage(call)[:3][-1], ast.If):
            place = run.source.place_of(call)
            return Finding("never-raises", run.failure, f"Line {place.line} only prints.", place)
    return Finding("never-raises", run.failure)


def _skipped_loop(run: WatchedRun) -> Finding | None:
    """A loop goes round on no case at all, or is skipped just on the smallest input."""
    experiments, call = run.experiments, call_of(run.failure)
    is_least = call and any(type(each) is int and each in (0, 1) for each in call.args)
    for loop in () if empty_arguments(run.failure) else run.skipped_loops:
        seen = f"The loop on line {loop.lineno} did not go round once"
        if not experiments.search.ever_reaches(experiments.function, loop.body[0]):
            seen += ", in any example tried."
            return Finding("loop-never-runs", run.failure, seen, run.source.place_of(loop))
        inside, failures = run.source.place_of(loop.body[0]), experiments.survey.failures
        if is_least and not any(inside in experiments.lines_run(each.case) for each in failures):
            return Finding("loop-skipped", run.failure, f"{seen}.")
    return None


def _unused_parameter(run: WatchedRun) -> Finding | None:
    for parameter in run.source.unused_parameters:
        seen = f"No line reads `{parameter}`, so the answer is the same whatever it holds."
        return Finding("unused-parameter", run.failure, seen)
    return None


def _leftover_item(run: WatchedRun) -> Finding | None:
    """A loop's variable is used below the loop, which has gone through all its items."""
    source = run.source
    for loop in run.nodes_run(ast.For):
        exits = [node for node in ast.walk(loop) if isinstance(node, ast.Break | ast.Return)]
        has_left = any(isinstance(x, ast.Return) or source.place_of(x) in run.lines for x in exits)
        block, name = source.block_of(loop), ast.unparse(loop.target)
        if has_left or loop in run.skipped_loops or not is_read(name, loop):
            continue  # a loop that only counts leaves its count on purpose
        for later in block[block.index(loop) + 1 :]:
            place = source.place_of(later)
            if name in bound_names(later) or place not in run.lines:
                break
            if not hasattr(later, "body") and name in variables_on(place, source)[0]:
                seen = f"Line {place.line} uses `{name}` after the loop on line {loop.lineno}"
                seen += " has run to its end, so it holds what it held in the last round."
                return Finding("leftover-item", run.failure, seen, place)
    return None


def _overwritten_answer(run: WatchedRun) -> Finding | None:
    """The returned variable was given the right answer, and a later line threw that away."""
    mismatch, final, copies = run.failure.mismatch, run.final_return, run.experiments.copies
    if not mismatch or not final or not isinstance(final.value, ast.Name):
        return None
    name = final.value.id
    steps = [x for x in run.nodes_run(ast.stmt) if isinstance(x, ast.Assign | ast.AugAssign)]
    if type(mismatch.expected) is bool or any(is_read(name, step) for step in steps):
        return None  # a flag, or a value that is built upon, passes the right one by chance
    recorded = record(run.failure, copies.code.program, copies.of)
    history = recorded.run.history_of(name) if recorded and not recorded.note else []
    for (setter, value), (spoiler, _) in pairwise(history[1:]):
        if value == repr(mismatch.expected):
            seen = f"Line {setter.line} gave `{name}` the right answer."
            later = "a later round" if spoiler.line == setter.line else f"line {spoiler.line}"
            seen += f" Then {later} replaced it."
            return Finding("answer-overwritten", run.failure, seen)
    return None


def _idle_test(run: WatchedRun) -> Finding | None:
    """The one test in a loop is never true, and every wrong answer is the same."""
    source, experiments = run.source, run.experiments
    tests = [test for place, test in source.find(ast.If) if source.loops_around(place)]
    answers = [repr(each.mismatch and each.mismatch.actual) for each in experiments.survey.failures]
    if len(tests) != 1 or len(answers) < 2 or len(set(answers)) > 1:
        return None
    place, body = source.place_of(tests[0]), tests[0].body[0]
    if place not in run.lines or isinstance(body, ast.Continue | ast.Raise):
        return None  # a guard may rightly have nothing to catch
    if experiments.search.ever_reaches(experiments.function, body):
        return None
    # It gives no line, since the fault is as often in the values that are tested.
    seen = f"The condition on line {place.line} was not true once, in any example tried."
    return Finding("never-true", run.failure, seen)


def _wrong_decision(run: WatchedRun) -> Finding | None:
    """The call did nothing but choose an answer, and one of its tests chose the wrong one."""
    source = run.source
    ran = [each for each in run.nodes_run(ast.stmt) if not isinstance(each, Definition)]
    tests = [each for each in ran if isinstance(each, ast.If)]
    if not (source.function or source.is_script) or not run.failure.mismatch:
        return None  # an object's earlier calls may have left it wrong
    if any(_works_something_out(each, source) for each in ran if each not in tests):
        return None
    match [test for test in tests if _is_right_the_other_way(test, run)]:
        # Among several tests, a simple or an inner one is more likely to be in the wrong place.
        case [test] if len(source.places(ast.If)) == 1 or _is_a_whole_rule(test, source):
            seen = f"The other branch of the test on line {test.lineno} has the right answer."
            return Finding("wrong-decision", run.failure, seen, source.place_of(test))
    return None


def _is_a_whole_rule(choice: ast.If, source: Source) -> bool:
    holder = source.parent(choice)
    is_inner = isinstance(holder, ast.If) and choice not in branches_of(holder)
    return isinstance(choice.test, ast.BoolOp) and not is_inner


def _is_right_the_other_way(choice: ast.If, run: WatchedRun) -> bool:
    opposite = replacing(choice.test, f"not {text(choice.test)}", Rank.REMOTE, "")
    turned = run.experiments.search.edited(opposite)
    return bool(turned and not run.experiments.task.first_failure(turned, [run.failure.case]))


def _works_something_out(statement: ast.stmt, source: Source) -> bool:
    """Whether a line loops or calculates, or sets a fixed value that a comparison uses."""
    plain = ("", *_PLAIN_CALLS, *source.defined_functions)
    for node in ast.walk(statement):
        is_built = isinstance(node, _COLLECTIONS) and not is_stored(node)
        if isinstance(node, _WORK) or is_built or called_name(node) not in plain:
            return True
    used = [names_in(node) for _, node in source.nodes if isinstance(node, ast.Compare)]
    return sets_a_fixed_value(statement) and any(bound_names(statement) & each for each in used)


def _same_path(run: WatchedRun) -> Finding | None:
    """An example that passes runs the same lines to the same answer, and this one needs another."""
    experiments, own = run.experiments, run.outcome
    if not run.lines or not (run.source.first(ast.If) or run.source.first(ast.IfExp)):
        return None

    def likeness(case: Case) -> float:
        both = [experiments.task.snippet("", [each])[:200] for each in (case, run.failure.case)]
        return SequenceMatcher(None, *both).ratio()

    for case in sorted(experiments.survey.passed, key=likeness, reverse=True)[:_MOST_COMPARED]:
        outcomes = experiments.search.watched_calls(experiments.function, case)
        calls, other = experiments.function.code.calls, outcomes[-1]
        is_same = (own.returned, own.printed) == (other.returned, other.printed)
        if is_same and len(calls) == 1 and set(lines_of(outcomes)) == set(run.lines):
            seen = f"{calls[0].call.opening} runs the same lines, and there that answer is right."
            return Finding("cases-not-told-apart", run.failure, seen)
    return None


_FACTS = (
    _never_raises,
    _skipped_loop,
    _unused_parameter,
    _leftover_item,
    _idle_test,
    _overwritten_answer,
    _wrong_decision,
    _same_path,
)
