"""Shares a function's failed checks out among its mistakes.

Each check notes on its failure the rule that it applied. A mistake claims the checks whose rules it
is known to break. One that claims no visible check is not told, so hidden checks stay hidden.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.checks.failure import Failure
from grader.feedback.finding import UNRECOGNIZED, Finding

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments

# These break their own rules and no others. Any other mistake may also account for checks that
# none claims: wrong counts on square boards, say, are wrong on thin boards too.
_CONTAINED = {
    "duplicate-mines",
    "not-random",
    "thin-boards",
    "show-separators",
    "show-list-repr",
    "show-line-breaks",
    "stats-format",
    "no-loss-message",
    "message-on-safe-square",
    "clue-not-shown",
}
_OF_SHAPES = ("rows-cols-mixed", "hardcoded-size")


def checks_of(experiments: Experiments[Any], rules: Collection[str]) -> tuple[str, ...]:
    """Gives the failed checks that applied one of these rules."""
    return tuple(id for id, failure in experiments.failed.items() if failure.rule in rules)


def claiming(experiments: Experiments[Any], finding: Finding, *rules: str) -> Finding:
    """Gives the finding as one that breaks these rules."""
    return replace(finding, checks=checks_of(experiments, rules))


def shared_out(experiments: Experiments[Any], findings: list[Finding]) -> list[Finding]:
    """Finds a cause for every failed check. A finding with no `checks` of its own claims all."""
    if not findings or any(finding.checks is None for finding in findings):
        return findings
    claims = [list(finding.checks or ()) for finding in findings]
    unexplained = []
    for id, failure in experiments.failed.items():
        if not any(id in claim for claim in claims):
            position = _likeliest_cause(findings, failure)
            if position is None:
                unexplained.append(id)
            else:
                claims[position].append(id)
    shared = []
    for finding, claim in zip(findings, claims, strict=True):
        if claim:
            shared.append(replace(finding, checks=tuple(claim)))
    if unexplained:
        failure = experiments.failed[unexplained[0]]
        shared.append(Finding(UNRECOGNIZED, failure, checks=tuple(unexplained)))
    return shared


def _likeliest_cause(findings: list[Finding], failure: Failure) -> int | None:
    """A crash goes with a mistake that crashes. Mistakes of shape are the last to be blamed."""
    for position, finding in enumerate(findings):
        if failure.fault and finding.failure and finding.failure.fault and finding.checks:
            return position
    for position, finding in enumerate(findings):
        if finding.id not in _CONTAINED and finding.id not in _OF_SHAPES:
            return position
    for position, finding in enumerate(findings):
        if finding.id in _OF_SHAPES and finding.checks:
            return position
    return None
