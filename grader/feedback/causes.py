"""Finds the causes of one function's failures. The most certain explanation is tried first."""

import contextlib
from collections import Counter
from dataclasses import replace
from typing import Any

from grader.checks.failure import Failure
from grader.checks.task import CallTask, Survey
from grader.feedback import crashes, general
from grader.feedback.budget import OutOfBudget
from grader.feedback.catalogue import catalogue
from grader.feedback.edits.edit import Rank
from grader.feedback.experiments import Experiments
from grader.feedback.failures import crash_alike, empty_arguments, is_runaway, manner_of
from grader.feedback.finding import UNRECOGNIZED, Finding
from grader.feedback.kept_state import kept_state
from grader.feedback.own_mistakes import KnowsOwnMistakes
from grader.feedback.repairs import Scope

_MOST_CAUSES = 3  # for one function; more would bury the first
_MOST_MANNERS = 3  # of failing one check, that are tried in search of a name
_PASSES_PER_FAILURE = 3  # in code that is mostly right

# With these, an assignment's own models would be misled.
_SLIPS_BEFORE_OWN = ("compare-instead-of-assign", "global-for-parameter")


def causes(experiments: Experiments[Any], unexplained: dict[str, Failure]) -> list[Finding]:
    """Findings that claim those of the `unexplained` checks which carry this task.

    Each has its smallest failing case, its line if that is known, and its checks. It may also
    claim other tasks' checks, where it is seen to be their cause too.
    """
    own = tuple(check for check in unexplained if check in experiments.failed)
    if isinstance(experiments.task, KnowsOwnMistakes):
        return [_claiming(finding, own) for finding in _own_causes(experiments)]
    with contextlib.suppress(OutOfBudget):
        state = not experiments.is_costly and kept_state(experiments)
        if state:
            return [_claiming(located(experiments, state), own)]
    findings: list[Finding] = []
    left = dict(unexplained)
    for check in own:
        if check not in left:
            continue
        if len(findings) < _MOST_CAUSES:
            finding = _cause_of_check(experiments, check)
        else:
            finding = Finding(UNRECOGNIZED, left[check], checks=())
        claimed = _claims(finding, check, left)
        findings.append(replace(finding, checks=claimed))
        for explained in claimed:
            del left[explained]
    return findings


def _claiming(finding: Finding, checks: tuple[str, ...]) -> Finding:
    """Spells out a claim to all checks."""
    if finding.checks is None:
        return replace(finding, checks=checks)
    return finding


def _claims(finding: Finding, explained: str, left: dict[str, Failure]) -> tuple[str, ...]:
    """The check that was explained, those that its repair mends, and those that crash alike."""
    claimed = []
    for check, failure in left.items():
        is_mended = finding.checks is None or check in finding.checks
        if check == explained or is_mended or crash_alike(failure, finding.failure):
            claimed.append(check)
    return tuple(claimed)


def _cause_of_check(experiments: Experiments[Any], check: str) -> Finding:
    findings = []
    ways = []
    try:
        ways = _ways_of_failing(experiments, experiments.failed[check])
        for failure in ways:
            findings.append(_cause_of(experiments, failure))
            if findings[-1].id != UNRECOGNIZED:
                break
    except OutOfBudget:
        findings.append(_without_experiments(experiments, experiments.failed[check]))
    last = findings[-1]
    if last.id == UNRECOGNIZED:
        return findings[0]
    is_only_for_empty = last.failure and empty_arguments(last.failure) and last.checks is not None
    if len(findings) == 1 or not is_only_for_empty or empty_arguments(ways[0]):
        return last
    if _is_mostly_right(experiments.survey):
        return last.also_seen("It also fails in another way, on inputs that are not empty.")
    return findings[0]  # the empty input is the least of its troubles


def _is_mostly_right(survey: Survey) -> bool:
    """Whether the function gets most of the cases right that have no empty argument."""
    wrong = [failure for failure in survey.failures if not empty_arguments(failure)]
    return len(survey.passed) >= _PASSES_PER_FAILURE * len(wrong)


def _ways_of_failing(experiments: Experiments[Any], first: Failure) -> list[Failure]:
    """One failure for each manner in which a check's cases fail. Empty inputs come last."""
    if is_runaway(first):
        return [first]
    examples = {manner_of(first): first}
    counts = Counter(examples.keys())
    for failure in experiments.survey.failures:
        if experiments.task.share_a_check(first.case, failure.case) and not failure.title:
            examples.setdefault(manner_of(failure), failure)
            if failure.case != first.case:
                counts[manner_of(failure)] += 1
    ways = [examples[manner] for manner, _ in counts.most_common(_MOST_MANNERS)]
    if isinstance(experiments.task, CallTask):  # its failure is on the smallest case of all
        ways = list(examples.values())[:_MOST_MANNERS]
    return sorted(ways, key=_is_on_empty_input)


def _is_on_empty_input(failure: Failure) -> bool:
    return bool(empty_arguments(failure))


def _cause_of(experiments: Experiments[Any], failure: Failure) -> Finding:
    loses_worker = is_runaway(failure) or (failure.fault and failure.fault.kind == "died")
    if experiments.is_costly and not loses_worker:
        return _without_experiments(experiments, failure)
    if not experiments.is_costly:
        failure = experiments.shrunk(failure)
    certain = crashes.certain_cause(failure, experiments.source)
    if certain and certain.place:
        return replace(certain, checks=())
    if certain:
        return replace(located(experiments, certain), checks=())
    return general.explain(experiments, failure)


def _without_experiments(experiments: Experiments[Any], failure: Failure) -> Finding:
    finding = crashes.certain_cause(failure, experiments.source)
    if finding is None and failure.fault and failure.fault.kind == "exception":
        finding = crashes.likely_cause(failure, experiments.source)
    return replace(finding or Finding(UNRECOGNIZED, failure), checks=())


def _own_causes(experiments: Experiments[Any]) -> list[Finding]:
    """The causes for a task that knows its own mistakes. The core explains what that leaves."""
    crashed = [failure for failure in experiments.failures if failure.fault]
    for failure in crashed:
        certain = crashes.certain_cause(failure, experiments.source)
        if certain:
            return [located(experiments, certain)]
    findings: list[Finding] = []
    with contextlib.suppress(OutOfBudget):
        if not experiments.is_costly:
            findings = _own_findings(experiments)
    if not findings:
        findings = [Finding(UNRECOGNIZED, (crashed or experiments.failures)[0])]
    return [_explained_further(experiments, finding) for finding in findings]


def _own_findings(experiments: Experiments[Any]) -> list[Finding]:
    first = experiments.failures[0]
    slip = experiments.repairs.slip(first, Scope(), _SLIPS_BEFORE_OWN)
    if slip:
        return [replace(general.finding_of(slip, first), checks=None)]
    state = kept_state(experiments)
    if state:
        return [state]
    return _one_if_one_edit_mends_all(experiments, experiments.task.explain(experiments))


def _one_if_one_edit_mends_all(
    experiments: Experiments[Any], findings: list[Finding]
) -> list[Finding]:
    """Then they are symptoms of one slip, and the one with the highest priority is kept."""
    forgiven = [finding for finding in findings if finding.id in experiments.task.forgiven]
    symptoms = [finding for finding in findings if finding not in forgiven]
    if len(symptoms) < 2 or not experiments.lines_that_fix(experiments.failures[0]):
        return findings
    wording = catalogue(experiments.task.catalogue_file)
    kept = max(symptoms, key=lambda finding: wording[finding.id].priority)
    claimed: list[str] = []
    for symptom in symptoms:
        claimed += symptom.checks or experiments.failed
    return [replace(kept, checks=tuple(claimed)), *forgiven]


def _explained_further(experiments: Experiments[Any], finding: Finding) -> Finding:
    if finding.id != UNRECOGNIZED or finding.place:
        return located(experiments, finding)
    failure = _smallest_failure(experiments, finding)
    try:
        cause = general.explain(experiments, failure, finding.suspects)
    except OutOfBudget:
        cause = _without_experiments(experiments, failure)
    seen = f"{finding.seen} {cause.seen}"
    return replace(cause, seen=seen, checks=finding.checks, guess=cause.guess or finding.guess)


def located(experiments: Experiments[Any], finding: Finding) -> Finding:
    """Gives a named finding its smallest failing case, and its line if an edit shows one."""
    failure = _smallest_failure(experiments, finding)
    finding = replace(finding, failure=failure)
    with contextlib.suppress(OutOfBudget):
        if finding.place is None and not experiments.is_costly:
            scope = experiments.scope_of(failure)
            if finding.guess:  # which only a fairly telling edit overrules
                scope = scope._replace(deepest=Rank.LIKELY)
            repairs = experiments.repairs.whole(failure, scope)
            repair = general.chosen(repairs, finding.suspects, experiments)
            if repair:
                return replace(finding, place=repair.place)
    return finding


def _smallest_failure(experiments: Experiments[Any], finding: Finding) -> Failure:
    failure = finding.failure or experiments.failures[0]
    with contextlib.suppress(OutOfBudget):
        if not finding.is_smallest and not experiments.is_costly:
            return experiments.shrunk(failure)
    return failure
