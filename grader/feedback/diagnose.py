"""Turns failed checks into mistakes, one for each cause."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentCode
from grader.feedback.budget import OutOfBudget
from grader.feedback.catalogue import Catalogue, catalogue
from grader.feedback.causes import causes, located
from grader.feedback.crash_values import in_plain_words
from grader.feedback.experiments import Experiments
from grader.feedback.finding import UNRECOGNIZED, Finding
from grader.feedback.ordering import told_once_in_order
from grader.feedback.own_mistakes import KnowsOwnMistakes
from grader.feedback.replay.record import replay_of
from grader.feedback.source import Source
from grader.feedback.taught import Taught, instructors_findings, is_broken_rule
from grader.feedback.unusable import unusable
from grader.feedback.variants import Recheck, Variants
from grader.result import Flag, Mistake
from grader.sandbox.runner import Loaded
from grader.spec.assignment import Assignment, Check

_UNWRITTEN = ("missing-function", "not-implemented")  # then a broken rule goes without saying


class Failed(NamedTuple):
    """A visible check that the submission did not pass."""

    check: Check
    failure: Failure


def diagnose(
    assignment: Assignment,
    code: StudentCode,
    loaded: Loaded,
    failed: list[Failed],
    recheck: Recheck,
    taught: Mapping[str, Taught] | None = None,
) -> tuple[tuple[Mistake, ...], tuple[Flag, ...]]:
    """The scores are settled by now. A fault in here costs only detail, and is flagged."""
    instructors: list[Mistake] = []
    ours: list[Mistake] = []
    flags: list[Flag] = []
    for wanted in dict.fromkeys(check.function for check, _ in failed):
        broken_rules, wrong = _failures_of(wanted, failed)
        variants = Variants(code, wanted, recheck)
        try:
            findings = _findings(assignment, wrong, variants, loaded, (taught or {}).get(wanted))
        except Exception as error:
            findings = [Finding(UNRECOGNIZED, next(iter(wrong.values())))]
            message = f"The feedback on {wanted} is less detailed than usual: {error!r}"
            flags.append(Flag("diagnosis-failed", message))
        variants.release()
        for finding in findings:
            checks = _claimed(finding, wrong)
            if checks and finding.wording:
                instructors.append(finding.worded({}, wanted, checks))
            elif checks:
                ours.append(finding.worded(_catalogue_of(finding), wanted, checks))
        if not any(finding.id in _UNWRITTEN for finding in findings):
            for rule in instructors_findings(broken_rules, None):
                instructors.append(rule.worded({}, wanted, _claimed(rule, broken_rules)))
    mistakes = told_once_in_order(instructors, ours, assignment, code, loaded)
    return tuple(mistakes), tuple(flags)


def _failures_of(
    wanted: str, failed: list[Failed]
) -> tuple[dict[str, Failure], dict[str, Failure]]:
    """One function's broken rules, and its wrong behavior, by check. A check may have both."""
    broken_rules, wrong = {}, {}
    for check, failure in failed:
        if check.function == wanted and is_broken_rule(failure):
            broken_rules[check.id] = failure
        elif check.function == wanted:
            wrong[check.id] = failure
    return broken_rules, wrong


def _claimed(finding: Finding, failed: dict[str, Failure]) -> tuple[str, ...]:
    """The visible checks that the finding accounts for. Without any, it is not told."""
    if finding.checks is None:
        return tuple(failed)
    return tuple(check for check in failed if check in finding.checks)


def _catalogue_of(finding: Finding) -> Catalogue:
    if finding.failure and isinstance(finding.failure.task, KnowsOwnMistakes):
        return catalogue(finding.failure.task.catalogue_file)
    return catalogue()


def _findings(
    assignment: Assignment,
    failed: dict[str, Failure],
    variants: Variants,
    loaded: Loaded,
    taught: Taught | None,
) -> list[Finding]:
    """The instructor's names first. Then each task explains those of its checks that are left."""
    if not failed:
        return []
    code = variants.code
    parameters = assignment.functions.get(variants.wanted, ())
    obstacle = unusable(code.names[variants.wanted], parameters, code.program, loaded)
    if obstacle:
        return [obstacle]
    findings = []
    left = dict(failed)
    for finding in instructors_findings(failed, taught):
        if finding.failure and finding.failure.task:
            experiments = _experiments(finding.failure.task, failed, variants)
            finding = _completed(located(experiments, finding), experiments, variants, loaded)
        findings.append(finding)
        left = _unclaimed(left, finding)
    while left:
        first = next(iter(left.values()))
        checks = [check for check, failure in left.items() if failure.task is first.task]
        if first.task is None:
            findings.append(Finding(UNRECOGNIZED, first, checks=tuple(checks)))
        else:
            experiments = _experiments(first.task, failed, variants)
            for finding in causes(experiments, left):
                findings.append(_completed(finding, experiments, variants, loaded))
                left = _unclaimed(left, finding)
        left = {check: failure for check, failure in left.items() if check not in checks}
    return findings


def _experiments(task: Any, failed: dict[str, Failure], variants: Variants) -> Experiments[Any]:
    is_only_task = all(failure.task is task for failure in failed.values())
    return Experiments(task, failed, variants, is_only_task and isinstance(task, KnowsOwnMistakes))


def _unclaimed(failed: dict[str, Failure], finding: Finding) -> dict[str, Failure]:
    claimed = _claimed(finding, failed)
    return {check: failure for check, failure in failed.items() if check not in claimed}


def _completed(
    finding: Finding, experiments: Experiments[Any], variants: Variants, loaded: Loaded
) -> Finding:
    """Adds the values at a crash, and the replay."""
    failure = finding.failure
    assert failure
    details = ""
    if failure.fault and finding.id != "missing-self":  # there, a like name would mislead
        details = in_plain_words(failure.fault, experiments.source)
    if finding.id == "undefined-name":
        details += _failed_definition(experiments.source, loaded)
    seen = _joined(details, finding.seen.strip())
    finding = replace(finding, seen=seen, place=finding.place or finding.guess)
    with contextlib.suppress(OutOfBudget):
        if not experiments.is_costly:
            variants.renew_budget()
            return replace(finding, replay=replay_of(failure, variants.code.program, variants.of))
    return finding


def _joined(first: str, second: str) -> str:
    """Two sentences. If both open with the same line number, it is said once."""
    opening = re.match(r"On line \d+, ", first)
    if opening and second.startswith(opening[0]):
        second = "On that line, " + second.removeprefix(opening[0])
    return f"{first} {second}".strip()


def _failed_definition(source: Source, loaded: Loaded) -> str:
    """A sentence on a top-level line that should have given a name its value, if one failed."""
    needed = [place for place, _ in source.globals_read()]
    for file, line, fault in loaded.failed_statements:
        if (file, line) in needed or fault.type in ("ImportError", "ModuleNotFoundError"):
            meant = f"Line {line} of {file} may have been meant to set it"
            return f" {meant}, but that line {fault.summary}."
    return ""
