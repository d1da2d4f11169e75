"""Explains one failure of any function, by weighing repairs, watched events and exceptions."""

import ast
from dataclasses import replace
from typing import Any

from grader.checks.failure import Failure
from grader.feedback import crashes, runaways
from grader.feedback.catalogue import clue
from grader.feedback.edits.edit import Rank
from grader.feedback.experiments import Experiments
from grader.feedback.failures import manner_of, place_of_fault
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.feedback.repairs import Repair, Scope
from grader.feedback.source import quoted
from grader.feedback.watched_run import WatchedRun
from grader.feedback.watchers import watched_cause

_LEAST_CASES_FOR_REMOTE_EDITS = 4  # with fewer, one of those many edits tends to pass by luck
_MOST_EXAMPLES = 4  # on which a slip is tried
_MAY_ONLY_DODGE_A_CRASH = ("wrong-operator", "wrong-number")  # `i - 1` for `i + 1` never overruns

# The words for these exceptions question the line that stopped, and mislead where that is right.
_ABOUT_ONE_LINE = ("AttributeError", "TypeError")

_MENDS_ALL = "One small change there is enough to pass the checks."
_MENDS_SOME = "One small change there mends this example, but something else is wrong too."


def explain(
    experiments: Experiments[Any], failure: Failure, suspects: tuple[Place, ...] = ()
) -> Finding:
    """The best supported cause. It claims every check only if one edit mends them all."""
    if failure.fault and runaways.is_runaway(failure.fault):
        return _explain_runaway(experiments, failure)
    run = WatchedRun(experiments, failure)
    cause = watched_cause(run)
    if cause is None and failure.fault:
        cause = crashes.likely_cause(failure, experiments.source)
        if cause.place:
            return replace(cause, checks=())
    if cause is None:
        cause = Finding(UNRECOGNIZED, failure)
    scope = run.scope(_depth_for(cause, experiments))
    repairs = experiments.repairs.whole(failure, scope)
    repair = chosen(repairs, suspects, experiments)
    if repair:
        finding = _with_repair(cause, repair).also_seen(_proof(repair, repairs))
        if experiments.trusts_task and repair.edit.rank > Rank.HABIT:
            return replace(finding, id=cause.id)  # the task has its own names for small slips
        return finding
    cause = replace(cause, checks=())
    if cause.place and cause.id != "missing-return":  # which is often another slip's symptom
        return cause
    return _one_of_several(cause, run, scope)


def _one_of_several(cause: Finding, run: WatchedRun, scope: Scope) -> Finding:
    """No one edit mends the code. A habit or a plain slip is told before a smaller fault."""
    search, survey = run.experiments.repairs, run.experiments.survey
    partial = None
    if survey.failures:
        partial = search.partial(run.failure, scope, survey)
    is_habit = partial is not None and partial.edit.rank <= Rank.HABIT
    if not is_habit and run.failure.fault is None:
        for failure in _failures_like(run.failure, run.experiments):
            slip = search.slip(failure, Scope())
            if slip:
                return finding_of(slip, failure)
    if partial:
        return _with_repair(cause, partial).also_seen(_MENDS_SOME)
    return cause


def _failures_like(shown: Failure, experiments: Experiments[Any]) -> list[Failure]:
    """This failure, and then a few like it. The smallest may be too small for a slip to matter."""
    failures = [shown]
    for other in experiments.survey.failures:
        is_alike = manner_of(other) == manner_of(shown) and other.case != shown.case
        if is_alike and experiments.task.share_a_check(other.case, shown.case):
            failures.append(other)
    return failures[:_MOST_EXAMPLES]


def _proof(repair: Repair, repairs: list[Repair]) -> str:
    """Where a change elsewhere works too, only the student knows which line was not meant."""
    if repair.edit.rank <= Rank.HABIT:
        return _MENDS_ALL
    for other in repairs:
        if other.place != repair.place and other.place.file == repair.place.file:
            return f"{_MENDS_ALL} If that line is as you meant it, look at line {other.place.line}."
    return _MENDS_ALL


def _depth_for(cause: Finding, experiments: Experiments[Any]) -> Rank:
    """The more that is known already, the more telling an edit must be to overrule it."""
    if cause.place:
        return Rank.TELLING
    survey = experiments.survey
    if len(survey.failures) + len(survey.passed) < _LEAST_CASES_FOR_REMOTE_EDITS:
        return Rank.POSSIBLE
    return Rank.ADDITION


def chosen(
    repairs: list[Repair], suspects: tuple[Place, ...], experiments: Experiments[Any]
) -> Repair | None:
    """The one to tell of, where edits on several lines work."""
    for repair in repairs:
        if repair.place in suspects:
            return repair
    if len(repairs) == 1 or (repairs and not experiments.trusts_task):
        return repairs[0]
    return None


def finding_of(repair: Repair, failure: Failure | None) -> Finding:
    """The mistake that an edit undoes."""
    edit = repair.edit
    seen = clue(edit.mistake, repair.place.line, quoted(edit.subject))
    return Finding(edit.mistake, failure, seen, repair.place, checks=repair.mended_checks)


def _with_repair(cause: Finding, repair: Repair) -> Finding:
    """A crash keeps its name, which explains Python's message, unless the edit says more."""
    finding = finding_of(repair, cause.failure)
    fault = cause.failure and cause.failure.fault
    if not fault or cause.id == UNRECOGNIZED or repair.edit.rank <= Rank.HABIT:
        return finding
    if repair.edit.mistake in _MAY_ONLY_DODGE_A_CRASH:
        return replace(
            finding, id=cause.id, seen=f"The trouble starts on line {repair.place.line}."
        )
    is_elsewhere = repair.place != place_of_fault(fault)
    if is_elsewhere and fault.type in _ABOUT_ONE_LINE:
        return finding
    return replace(finding, id=cause.id)


def _explain_runaway(experiments: Experiments[Any], failure: Failure) -> Finding:
    cause = replace(runaways.explain_runaway(experiments, failure), checks=())
    if experiments.is_costly or (experiments.trusts_task and cause.place):
        return cause
    repair = chosen(experiments.repairs.whole(failure, Scope(Rank.POSSIBLE)), (), experiments)
    is_recursion = failure.fault is not None and failure.fault.type == "RecursionError"
    if repair is None and is_recursion and cause.id != "no-base-case":
        return replace(cause, place=None)  # the call may be right, and its base case wrong
    if repair is None:
        return cause
    is_loop_test = repair.place == cause.place and experiments.source.at(cause.place, ast.While)
    if is_loop_test and repair.edit.mistake != "boundary-comparison":
        return replace(cause, checks=None)  # it may only have kept the loop from starting
    finding = finding_of(repair, failure)
    if cause.id != UNRECOGNIZED:
        finding = replace(finding, id=cause.id, seen=f"{cause.seen} {finding.seen}")
    return finding.also_seen(_MENDS_ALL)
