"""For a wrong answer that no edit mends: what the code and its runs show without any repair."""

import ast
import copy
import re

from grader.feedback.experiments import WatchedRun, lines_of
from grader.feedback.finding import UNRECOGNIZED, Finding, call_of
from grader.feedback.output import line_of_wrong_number, wrong_words
from grader.feedback.parsed import Definition, called_name, is_read, line_of, sets_a_fixed_value
from grader.sandbox.scopes import bound_names, names_in
from grader.texts import listed

# A line with none of these nodes, and no other calls than these, only passes values on.
_WORK = ast.BinOp | ast.BoolOp | ast.Compare | ast.Subscript | ast.IfExp | ast.AugAssign | ast.List
_READING_CALLS = ("input", "readline", "split", "strip", "map", "list")
_PLAIN_CALLS = ("", *_READING_CALLS, "print", "round", "format", "str", "int", "float")
_CHANGED_IN_PLACE = r"^\w+(?=[.\[])"  # as by `items.sort()` or `items[0] = 1`
_SHAPES_A_FRACTION = r"\bint\((?!input|\w+\.)|round\(\w+\)|\.0f|\}\.\{"
_ONE_SIDED = {"True for False": "says-yes-too-often", "False for True": "says-no-too-often"}
_LEAST_RIGHT = 3  # examples, before the others count as a special case
_JUMPS = ast.For | ast.While | ast.Try | ast.Match


def with_facts(cause: Finding, run: WatchedRun, omitted: Finding | None) -> Finding:
    """An unused parameter or an omission says more than a symptom. Other facts fill a blank."""
    is_plain = not (run.experiments.trusts_task or run.source.is_a_class)
    if is_plain and (fact := _unused_parameter(run)):
        return fact if omitted or cause.id == UNRECOGNIZED else cause.also_seen(fact.seen)
    fact = (plain_fact(run) or cause) if cause.id == UNRECOGNIZED else cause
    if omitted and fact.place:
        return fact.also_seen(omitted.seen)
    return omitted or fact


def _unused_parameter(run: WatchedRun) -> Finding | None:
    """One that is another's length is needless. So may any be, if the solution leaves one out."""
    source, solution, call = run.source, run.experiments.solution, call_of(run.failure)
    if call is None or (solution and solution.unused_parameters):
        return None
    lengths = [len(given) for given in call.args if isinstance(given, list | tuple | str)]
    for name, given in zip(source.parameters, call.args, strict=False):
        if name in source.unused_parameters and given not in lengths:
            return Finding("unused-parameter", run.failure, f"Nothing depends on `{name}`.")
    return None


def plain_fact(run: WatchedRun) -> Finding | None:
    """The first fact that holds. Those that say more come first."""
    if run.failure.fault or run.experiments.trusts_task:
        return None
    alone = copy.copy(run)
    alone.lines = lines_of([run.outcome])  # a check's earlier calls say nothing about this answer
    facts = (_never_raises, wrong_words, _wrong_calculation, _errs_on_one_side)
    usable = facts[:1] if run.source.is_a_class else facts  # there, an earlier call may be at fault
    return next(filter(None, (fact(alone) for fact in usable)), None)


def _never_raises(run: WatchedRun) -> Finding | None:
    """The check waits for an error, and none came out of the call."""
    has_no_error = run.failure.symptom == "unraised" and not run.outcome.fault
    return Finding("never-raises", run.failure) if has_no_error else None


def _errs_on_one_side(run: WatchedRun) -> Finding | None:
    """A yes-or-no answer is mostly right, and wrong only ever in one direction."""
    failures, passed = run.experiments.survey
    mismatches = [failure.mismatch for failure in (run.failure, *failures)]
    answers = {f"{each.actual!r} for {each.expected!r}" if each else "" for each in mismatches}
    mistake = _ONE_SIDED.get(answers.pop()) if len(answers) == 1 else None
    is_mostly_right = len(passed) >= max(_LEAST_RIGHT, len(failures))
    return Finding(mistake, run.failure) if mistake and is_mostly_right else None


def _wrong_calculation(run: WatchedRun) -> Finding | None:
    """The lines behind a wrong number, unless a test before them may be at fault."""
    givers = run.source.at(line_of_wrong_number(run), ast.stmt)
    if len(givers) != 1 or not _is_straight(run, givers[0]):
        return None
    steps = [*_steps_behind(givers[0], run), givers[0]]
    working = [run.source.place_of(step) for step in steps if _works(step)]
    if len(working) == 1:
        return Finding("wrong-calculation", run.failure, place=working[0])
    lines = listed([str(place.line) for place in working])
    seen = f"The wrong number comes from somewhere in lines {lines}."
    return Finding("wrong-calculation", run.failure, seen) if working else None


def _is_straight(run: WatchedRun, end: ast.stmt) -> bool:
    """Whether the run went from the top to `end`, so that each value can be followed back."""
    for node in run.nodes_run(ast.AST):
        is_own_call = called_name(node) in run.source.defined_functions
        starts_a_script = run.source.is_script and isinstance(run.source.parent(node), ast.Expr)
        is_a_test = isinstance(node, ast.If) and "__name__" not in names_in(node.test)
        may_mislead = isinstance(node, _JUMPS) or (is_a_test and line_of(node) <= end.lineno)
        if may_mislead or (is_own_call and not starts_a_script):
            return False
    is_alone = all(given.arg in run.source.parameters for _, given in run.source.find(ast.arg))
    return is_alone and not run.source.recursive_calls


def _steps_behind(end: ast.stmt, run: WatchedRun) -> list[ast.stmt]:
    """The earlier statements of this run that lead to the values on the line `end`, in order."""
    ran, needed = list(run.nodes_run(ast.stmt)), names_in(end)
    ran += [constant for _, constant in reversed(run.source.globals_read()) if constant not in ran]
    steps: list[ast.stmt] = []
    for step in ran[ran.index(end) + 1 :] if end in ran else ():
        changed = bound_names(step) or set(re.findall(_CHANGED_IN_PLACE, ast.unparse(step)))
        if changed & needed & run.source.variables and not isinstance(step, ast.If | Definition):
            steps.insert(0, step)
            replaced = {name for name in bound_names(step) if not is_read(name, step)}
            needed = (needed | names_in(step)) - replaced
    return steps


def _works(step: ast.stmt) -> bool:
    """Whether a line calculates, sets a fixed value, or makes a fraction, as `{a}.{b}` does."""
    if sets_a_fixed_value(step) or re.search(_SHAPES_A_FRACTION, ast.unparse(step)):
        return True
    parts = [part for part in ast.walk(step) if names_in(part)]  # joining texts is no formula
    return any(isinstance(x, _WORK) or called_name(x) not in _PLAIN_CALLS for x in parts)
