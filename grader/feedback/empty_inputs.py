"""Watchers for code that counts on there being items, and meets none."""

import ast

from grader.feedback.crash_values import bad_index
from grader.feedback.failures import empty_arguments, place_of_fault
from grader.feedback.finding import Finding, Place
from grader.feedback.runaways import without_base_case
from grader.feedback.watched_run import WatchedRun

_LEAST_PASSES = 2  # before a pattern in which cases fail is more than chance
_EMPTY_TESTS = ("not {0}", "len({0}) == 0", "len({0}) < 1", "{0} == []", "{0} == ()", "{0} == ''")


def recursed_past_the_end(run: WatchedRun) -> Finding | None:
    """A recursion with no base case runs out of items before it runs out of stack."""
    stopped_at = place_of_fault(run.failure.fault)
    if stopped_at and run.lines.count(stopped_at) > 1 and _needed_an_item(run):
        return without_base_case(run.failure, run.source)
    return None


def unhandled_empty_input(run: WatchedRun) -> Finding | None:
    """An argument is empty, and that is seen to be what the call stumbles on."""
    parameters = run.source.parameters
    empty = [parameters[at] for at in empty_arguments(run.failure) if at < len(parameters)]
    if not empty:
        return None
    fault = run.failure.fault
    survey = run.experiments.survey
    lacks_a_value = run.returned_none or (fault and fault.type == "UnboundLocalError")
    loop = _skipped_loop(run)
    if _needed_an_item(run):
        finding = Finding("empty-input", run.failure, place=place_of_fault(fault))
        return _noticed_in_vain(empty[0], run) or finding
    if loop and lacks_a_value and survey.passed:
        seen = f"`{empty[0]}` is empty, and the loop on line {loop.line} did not run at all."
        return _noticed_in_vain(empty[0], run) or Finding("empty-input", run.failure, seen, loop)
    fails_only_then = all(map(empty_arguments, [*survey.failures, *run.experiments.failures]))
    if fails_only_then and len(survey.passed) >= _LEAST_PASSES and not fault:
        seen = "Of the calls that were tried, only those with an empty argument go wrong."
        return Finding("empty-input", run.failure, seen)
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
    """The first `for` loop that was reached, and whose body never ran."""
    for place in dict.fromkeys(run.lines):
        for loop in run.source.at(place, ast.For):
            if run.source.place_of(loop.body[0]) not in run.lines:
                return place
    return None


def _noticed_in_vain(name: str, run: WatchedRun) -> Finding | None:
    """The student has a branch for the empty input, but the call goes on past it."""
    for branch in run.nodes_run(ast.If):
        end = run.source.place_of(branch.body[-1])
        goes_on = isinstance(branch.body[-1], ast.Assign | ast.Expr | ast.Pass)
        was_passed = end in run.lines[:-1]
        if goes_on and was_passed and _tests_for_empty(branch, name):
            seen = (
                f"Line {branch.lineno} notices that `{name}` is empty, "
                f"but the call goes on after line {end.line}."
            )
            return Finding("empty-input", run.failure, seen, end)
    return None


def _tests_for_empty(branch: ast.If, name: str) -> bool:
    tests = [test.format(name) for test in _EMPTY_TESTS]
    return any(ast.unparse(part) in tests for part in ast.walk(branch.test))
