"""Finds where a function was when it hung, ran out of memory or ended the process."""

import ast
from dataclasses import replace

from grader.checks.failure import Failure
from grader.feedback.copies import OutOfBudget
from grader.feedback.experiments import WatchedRun, place_of
from grader.feedback.finding import UNRECOGNIZED, Finding, Place, place_of_fault
from grader.feedback.source import Source, called_name
from grader.sandbox.scopes import names_in

_NAMES = {"cpu": "endless-loop", "memory": "out-of-memory"}
_WORTH_WATCHING = ("cpu", "memory", "died", "wait", "sleep", "disk")
_EXITS = ("_exit", "exit", "quit", "abort", "kill")

# Code that runs all of its parts, as against a branch, a loop or an `and`.
_ALWAYS_RUN = (ast.Return, ast.Assign, ast.AugAssign, ast.Expr, ast.BinOp, ast.Call, ast.List)


def runaway(run: WatchedRun) -> Finding | None:
    """The cause of any fault but an ordinary exception."""
    fault = run.failure.fault
    if fault is None or (fault.kind == "exception" and fault.type != "RecursionError"):
        return None
    finding = _where_it_was(run)
    return replace(finding, keeps_name=finding.id != UNRECOGNIZED)


def _where_it_was(run: WatchedRun) -> Finding:
    """Watches the failing case, to see which loop it was in or which line ended it."""
    experiments, failure, source = run.experiments, run.failure, run.source
    fault = failure.fault
    assert fault
    if fault.type == "RecursionError":
        return without_base_case(failure, source) or _endless_recursion(failure, source)
    name = _NAMES.get(fault.kind, UNRECOGNIZED)
    if fault.kind not in _WORTH_WATCHING:
        return Finding(name, failure)
    try:
        outcome = experiments.watch(failure.case, aloud=experiments.is_costly)
    except OutOfBudget:
        return Finding(name, failure)
    stopped_at = place_of_fault(fault) or place_of_fault(outcome.fault)
    if fault.kind == "died" and stopped_at in source.calls(*_EXITS):
        return Finding("exits", failure, place=stopped_at)
    if outcome.fault is None:  # it is slow, or hangs only now and then
        return Finding(name, failure, suspects=tuple(source.places(ast.While)))
    if outcome.fault.kind == "cpu" and fault.kind != "died":
        lines = [place_of(event) for event in outcome.events if event.kind == "line"]
        finding = _still_looping(failure, set(lines[len(lines) // 2 :]), source)
        if finding:
            return finding
    if stopped_at:
        return Finding(name, failure, f"It was on line {stopped_at.line}.", stopped_at)
    return Finding(name, failure)


def without_base_case(failure: Failure, source: Source) -> Finding | None:
    """Names it if the function that stopped calls itself on every path."""
    for node in source.at(place_of_fault(failure.fault), ast.AST)[:1]:
        function = source.enclosing(node, ast.FunctionDef)
        if function and _always_calls_itself(function, source):
            seen = f"Every call of `{function.name}` goes on to call `{function.name}` again."
            return Finding("no-base-case", failure, seen, source.place_of(function))
    return None


def _always_calls_itself(function: ast.FunctionDef, source: Source) -> bool:
    if isinstance(source.parent(function), ast.ClassDef):
        return False  # there, its plain name means something else
    for statement in function.body:
        nodes = list(ast.walk(statement))
        for node in nodes:
            is_own_call = isinstance(node, ast.Call) and ast.unparse(node.func) == function.name
            if is_own_call and _is_unconditional(node, function, source):
                return True
        if any(isinstance(node, ast.Return | ast.Raise | ast.Yield) for node in nodes):
            return False
    return False


def _is_unconditional(node: ast.AST, function: ast.FunctionDef, source: Source) -> bool:
    holders = source.lineage(node)
    return all(isinstance(holder, _ALWAYS_RUN) for holder in holders[: holders.index(function)])


def _endless_recursion(failure: Failure, source: Source) -> Finding:
    """The stack may run out on any line, and the call may be right and its base case wrong."""
    for node in source.at(place_of_fault(failure.fault), ast.AST)[:1]:
        function = source.enclosing(node, ast.FunctionDef)
        if function and function.name in map(called_name, ast.walk(function)):
            return Finding("recursion-too-deep", failure, f"`{function.name}` kept calling itself.")
    return Finding("recursion-too-deep", failure)


def _still_looping(failure: Failure, recent: set[Place], source: Source) -> Finding | None:
    """Blames the outermost loop that was still going round in the second half of the run."""
    assert failure.fault
    cycling = set()
    for line in recent:
        around = source.loops_around(line)
        cycling.update(around[-1:])  # `while True` has no test to run, so only its body shows
    whiles = [place for place in source.places(ast.While) if place in cycling]
    loops = whiles or [place for place in source.places(ast.For) if place in cycling]
    if not loops:
        return None
    loop = min(loops, key=lambda place: len(source.loops_around(place)))
    seen = f"The loop that starts on line {loop.line} was still going round."
    finding = Finding(_NAMES.get(failure.fault.kind, "endless-loop"), failure, seen, loop)
    if failure.fault.is_stuck:
        finding = replace(finding, id="never-ends")
    for counted in source.at(loop, ast.For):
        calls_own = source.defined_functions.keys() & set(map(called_name, ast.walk(counted)))
        if called_name(counted.iter) == "range" and finding.id == "endless-loop" and not calls_own:
            seen = f"{seen} It does have an end, but it needs too long to get there."
            return Finding("too-slow", failure, seen, loop)
    for node in source.at(loop, ast.While):
        tested = names_in(node.test)
        if tested and not any(_may_change(tested, line, source) for line in recent):
            test = source.quoted(node.test)
            return finding.also_seen(f"None of the repeated lines assigns to anything in {test}.")
    return finding


def _may_change(names: set[str], line: Place, source: Source) -> bool:
    for node in source.at(line, ast.expr):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if (is_stored or isinstance(node, ast.Attribute)) and names & names_in(node):
            return True
    return False
