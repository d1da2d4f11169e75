"""For a wrong answer that no edit mends: what the code and its runs show without any repair."""

import ast
import contextlib
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from grader.feedback.edits.edit import Rank, replacing, text
from grader.feedback.experiments import Case, WatchedRun, lines_of
from grader.feedback.finding import Finding, call_of, empty_arguments, place_of
from grader.feedback.parsed import (
    Definition,
    Loop,
    Source,
    called_name,
    is_read,
    is_stored,
    sets_a_fixed_value,
)
from grader.feedback.replay.record import record
from grader.sandbox.scopes import bound_names, names_in

_MOST_COMPARED = 8  # passing cases, with the failing one
# A line with none of these nodes, and no other calls than these, only passes values on.
_WORK = ast.BinOp | ast.BoolOp | ast.Compare | ast.Subscript | ast.IfExp | ast.AugAssign
_COLLECTIONS = ast.Tuple | ast.List | ast.Set | ast.Dict
_PLAIN_CALLS = ("input", "readline", "split", "strip", "int", "float", "map", "list", "print")


def plain_fact(run: WatchedRun) -> Finding | None:
    """The first fact that holds. Those that say more come first."""
    if run.failure.fault or run.experiments.trusts_task:
        return None
    return next(filter(None, (fact(run) for fact in _FACTS)), None)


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
        below = [] if has_left or loop in run.skipped_loops else block[block.index(loop) + 1 :]
        for later in below:
            if name in bound_names(later) or source.place_of(later) not in run.lines:
                break
            if not hasattr(later, "body") and is_read(name, later):
                seen = f"Line {later.lineno} uses `{name}` after the loop on line {loop.lineno}"
                seen += " has run to its end, so it holds what it held in the last round."
                return Finding("leftover-item", run.failure, seen, source.place_of(later))
    return None


def _overwritten_answer(run: WatchedRun) -> Finding | None:
    """The returned variable was given the right answer, and a later line threw that away."""
    mismatch, final, copies = run.failure.mismatch, run.final_return, run.experiments.copies
    if not mismatch or not final or not isinstance(final.value, ast.Name):
        return None
    name, recorded = final.value.id, record(run.failure, copies.code.program, copies.of)
    history = recorded.run.history_of(name) if recorded and not recorded.note else []
    for (setter, value), (spoiler, other) in pairwise(history[1:]):
        builds_on_it = any(is_read(name, x) for x in run.source.at(place_of(spoiler), ast.stmt))
        # A flag has the right value half the time. One that falls back to its start was lost.
        is_chance = type(mismatch.expected) is bool and other != history[0][1]
        if value == repr(mismatch.expected) and not builds_on_it and not is_chance:
            seen = f"Line {setter.line} gave `{name}` the right answer."
            seen += f" Later, line {spoiler.line} replaced it."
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
    if place not in run.lines or experiments.search.ever_reaches(experiments.function, body):
        return None
    seen = f"The condition on line {place.line} was not true once, in any example tried."
    return Finding("never-true", run.failure, seen, place)


def _other_order(run: WatchedRun) -> Finding | None:
    """The items are the right ones. A sort is to blame if the answer has its order."""
    mismatch = run.failure.mismatch
    if not mismatch or {type(mismatch.actual), type(mismatch.expected)} not in ({list}, {tuple}):
        return None
    others = [each.mismatch for each in run.experiments.survey.failures if each.mismatch]
    pairs = [(each.actual, each.expected) for each in [mismatch, *others]]
    pairs = [(own, right) for own, right in pairs if type(own) is type(right) in (list, tuple)]
    if any(Counter(map(repr, own)) != Counter(map(repr, right)) for own, right in pairs):
        return None
    if all(own[::-1] == right for own, right in pairs):
        return Finding("order-reversed", run.failure, "That is the right answer backwards.")
    for call in run.nodes_run(ast.Call):
        if called_name(call) in ("sort", "sorted") and _is_sorted(mismatch.actual):
            seen = f"On line {call.lineno}, {run.source.quoted(call)} gives them a new order."
            return Finding("items-out-of-order", run.failure, seen, run.source.place_of(call))
    return None


def _is_sorted(items: Sequence[Any]) -> bool:
    with contextlib.suppress(TypeError):
        return sorted(items) in (list(items), list(reversed(items)))
    return False


def _last_suspect(run: WatchedRun) -> Finding | None:
    """In code without a loop, all the lines that ran but one may be ruled out."""
    source, mismatch = run.source, run.failure.mismatch
    ran = [each for each in run.nodes_run(ast.stmt) if not isinstance(each, Definition)]
    if not mismatch or any(isinstance(each, Loop) for each in ran):
        return None
    tests = [each for each in ran if isinstance(each, ast.If)]
    others = [each for each in ran if each not in tests]
    suspects: list[ast.stmt] = [test for test in tests if _is_right_the_other_way(test, run)]
    suspects += [each for each in others if _works_something_out(each, source)]
    if len(suspects) != 1:
        return None
    place = source.place_of(suspects[0])
    if suspects[0] in tests:
        seen = f"The answer would be right if the test on line {place.line} went the other way."
        return Finding("wrong-decision", run.failure, seen, place)
    if sets_a_fixed_value(suspects[0]) or any(test.lineno > place.line for test in tests):
        return None  # that line is only a first step, and later ones may be missing
    if any(_has_words(each) for each in others if each is not suspects[0]):
        return None  # the wording may be what is wrong
    if str(mismatch.actual).strip() in str(mismatch.expected) and run.outcome.printed:
        return None  # or a part of the output may be missing
    seen = f"Line {place.line} is the only one that works anything out for this answer."
    return Finding("wrong-formula", run.failure, seen, place)


def _has_words(statement: ast.stmt) -> bool:
    """Whether a line has text of its own that may end up in the answer."""
    is_a_comment = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    has_text = any(type(getattr(node, "value", None)) is str for node in ast.walk(statement))
    return has_text and not is_a_comment and "input" not in names_in(statement)


def _is_right_the_other_way(choice: ast.If, run: WatchedRun) -> bool:
    opposite = replacing(choice.test, f"not {text(choice.test)}", Rank.REMOTE, "")
    turned = run.experiments.search.edited(opposite)
    return bool(turned and not run.experiments.task.first_failure(turned, [run.failure.case]))


def _works_something_out(statement: ast.stmt, source: Source) -> bool:
    """Whether a line calculates, or sets a fixed value that a calculation uses."""
    plain = (*_PLAIN_CALLS, *source.defined_functions, "")
    for node in ast.walk(statement):
        is_built = isinstance(node, _COLLECTIONS) and not is_stored(node)
        if isinstance(node, _WORK) or is_built or called_name(node) not in plain:
            return True
    if not sets_a_fixed_value(statement):
        return False
    calculations = [node for _, node in source.nodes if isinstance(node, _WORK)]
    return any(bound_names(statement) & names_in(each) for each in calculations)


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
    _other_order,
    _overwritten_answer,
    _last_suspect,
    _same_path,
)
