"""The one pipeline from a function's failures to their causes.

For each failing check, the first explainer that sees something gives a name. Then one search looks
for an edit. If one mends everything, there is one card, on its line. Otherwise a line is given only
for an event that was seen there, or for an edit that mends that one mistake.
"""

import ast
import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from grader.checks.failure import Failure, is_runaway
from grader.feedback import crashes, watchers
from grader.feedback.budget import OutOfBudget
from grader.feedback.edits.edit import Edit, Rank
from grader.feedback.experiments import Experiments, WatchedRun
from grader.feedback.finding import (
    UNRECOGNIZED,
    Finding,
    catalogue,
    crash_alike,
    empty_arguments,
    manner_of,
    place_of_fault,
)
from grader.feedback.gaps import omission, with_kind_of_input
from grader.feedback.luck import Support
from grader.feedback.parsed import line_of
from grader.feedback.plain_facts import plain_fact, with_facts
from grader.feedback.search import Repair, Scope
from grader.texts import listed

Explainer = Callable[[WatchedRun], Finding | list[Finding] | None]

_MOST_CAUSES = 3  # for one function; more would bury the first
_MOST_MANNERS = 3  # of failing one check, that are tried in search of a name
_MOST_EXAMPLES = 3  # on which a slip is tried too, since the smallest may not show it
_PASSES_PER_FAILURE = 3  # in code that is mostly right

# A line that changes nothing, or works on other data, would mislead every later explainer.
_IDLE_LINES = ("compare-instead-of-assign", "global-for-parameter", "method-not-called")
_DEEPEST_BELIEVED = {Support.PARTIAL: Rank.TELLING, Support.THIN: Rank.LIKELY}
_MAY_ONLY_DODGE_A_CRASH = ("needless-step", "wrong-operator", "wrong-number")  # by a lucky value
_FALLS_THROUGH = ("missing-return", "no-branch-prints", "no-branch-assigns")
# Where no one edit mends the code, these are often only the symptom of another fault.
_SYMPTOMS = (*_FALLS_THROUGH, "print-instead-of-return", "wrong-result-type", "prints-nothing")
# An omission would say less than these.
_PLAIN_ENOUGH = ("empty-input", "prints-nothing", "no-branch-prints", "no-branch-assigns")
_MIXED_UP = (
    "item-for-slice", "item-or-position", "list-for-dictionary", "misplaced-bracket",
    "wrong-function", "wrong-variable",
)  # fmt: skip
# The words for these exceptions question the line that stopped, and mislead where that is right.
_ABOUT_ONE_LINE = ("AttributeError", "TypeError")


def causes(experiments: Experiments[Any], unexplained: dict[str, Failure]) -> list[Finding]:
    """Findings that claim those of the `unexplained` checks which carry this task.

    Each has its smallest failing case, its line if that is known, and its checks. It may also
    claim other tasks' checks, where it is seen to be their cause too.
    """
    findings: list[Finding] = []
    left = dict(unexplained)
    while own := [check for check in left if check in experiments.failed]:
        found = [Finding(UNRECOGNIZED, left[own[0]], checks=(own[0],))]
        if len(findings) < _MOST_CAUSES:
            explainers = _LATER_EXPLAINERS if findings else EXPLAINERS
            found = _causes_of_check(experiments, own[0], explainers)
        found = [replace(finding, checks=_claims(finding, left)) for finding in found]
        findings += found
        for finding in found:
            left = {check: left[check] for check in left if check not in (finding.checks or ())}
    return findings


def _claims(finding: Finding, left: dict[str, Failure]) -> tuple[str, ...]:
    """The checks that the finding accounts for, and those that crash alike."""
    own = left if finding.checks is None else finding.checks
    return tuple(id for id in left if id in own or crash_alike(left[id], finding.failure))


def _own_mistakes(run: WatchedRun) -> list[Finding]:
    """What a task that knows its kind of function makes of all the failures."""
    findings = [] if run.experiments.is_costly else run.experiments.task.explain(run.experiments)
    return [replace(finding, keeps_name=finding.id != UNRECOGNIZED) for finding in findings]


def _idle_line(run: WatchedRun) -> Finding | None:
    """It claims the checks whose failures it has a bearing on."""
    experiments = run.experiments
    slip = not experiments.is_costly and experiments.search.slip(run.failure, _IDLE_LINES)
    if not slip:
        return None
    failed = experiments.failed
    checks = [check for check in failed if experiments.search.bears_on(slip, failed[check])]
    return replace(run.blaming(slip.mistake, slip.subject), checks=tuple(checks))


# In the order in which they are asked. The first two look at all of a function's failures at once.
_ABOUT_ALL_CHECKS = (watchers.kept_state, _own_mistakes)
EXPLAINERS: tuple[Explainer, ...] = (
    watchers.kept_state,
    _idle_line,
    crashes.certain_cause,
    _own_mistakes,
    crashes.runaway,
    watchers.watched_cause,
    crashes.likely_cause,
)
_LATER_EXPLAINERS = tuple(each for each in EXPLAINERS if each not in _ABOUT_ALL_CHECKS)


def _causes_of_check(
    experiments: Experiments[Any], check: str, explainers: tuple[Explainer, ...]
) -> list[Finding]:
    """Tries each way in which the check fails, until one has a name."""
    tried: list[list[Finding]] = []
    try:
        for failure in _ways_of_failing(experiments, experiments.failed[check]):
            tried.append(_causes_of_failure(experiments, check, failure, explainers))
            if tried[-1][0].id not in (UNRECOGNIZED, "kind-of-input") or tried[-1][0].place:
                return tried[-1]
    except OutOfBudget:
        run = WatchedRun(experiments, experiments.failed[check])
        cause = crashes.certain_cause(run) or crashes.likely_cause(run)
        return [replace(cause or Finding(UNRECOGNIZED, run.failure), checks=(check,))]
    return tried[0]


def _ways_of_failing(experiments: Experiments[Any], first: Failure) -> list[Failure]:
    """One failure for each manner in which a check's cases fail, the commonest first.

    A stuck loop ends its check, so it may be commoner than it seems. An empty input is the least
    of the troubles of code that gets many other cases wrong.
    """
    survey = experiments.survey
    manners = _by_manner(experiments, first).values()
    ways = [failures[0] for failures in sorted(manners, key=len, reverse=True)]
    usual = [way for way in ways if not empty_arguments(way)]
    wrong = sum(not empty_arguments(failure) for failure in survey.failures)
    if not usual or len(survey.passed) >= _PASSES_PER_FAILURE * wrong:
        usual += filter(empty_arguments, ways)
    usual.sort(key=lambda way: not (way.fault and way.fault.is_stuck))
    return [first] if is_runaway(first) else usual[:_MOST_MANNERS]


def _by_manner(experiments: Experiments[Any], first: Failure) -> dict[object, list[Failure]]:
    """This failure, and the others of its check."""
    manners = {manner_of(first): [first]}
    for failure in experiments.survey.failures:
        is_other = failure.case != first.case and not failure.title
        if is_other and experiments.task.share_a_check(first.case, failure.case):
            manners.setdefault(manner_of(failure), []).append(failure)
    return manners


def _causes_of_failure(
    experiments: Experiments[Any], check: str, failure: Failure, explainers: tuple[Explainer, ...]
) -> list[Finding]:
    """The names from the first explainer that has any, and then what an edit proves of them."""
    run = WatchedRun(experiments, experiments.shrunk(failure))
    findings = _names(run, check, explainers)
    if experiments.is_costly or findings[0].is_settled:
        return findings
    forgiven = [finding for finding in findings if finding.id in experiments.task.forgiven]
    symptoms = [finding for finding in findings if finding not in forgiven]
    if symptoms:
        wording = catalogue(experiments.task.catalogue_file)
        cause = max(symptoms, key=lambda finding: wording[finding.id].priority)
        cause, run = _on_smallest(cause, run)
        repairs = []
        with contextlib.suppress(OutOfBudget):  # the names still hold
            repairs = experiments.search.whole(run.failure, run.scope(_depth_for(cause)))
        suspects = [place for each in symptoms for place in (*each.suspects, each.place)]
        repairs.sort(key=lambda repair: (-repair.support, repair.place not in suspects))
        card = _one_card(cause, repairs, run)
        if card:
            mended = experiments.search.edited(repairs[0].edit)
            assert mended
            left = [each for each in forgiven if not (each.is_mended and each.is_mended(mended))]
            return [card, *(_one_of_several(finding, run) for finding in left)]
    return [_one_of_several(finding, run) for finding in findings]


def _names(run: WatchedRun, check: str, explainers: tuple[Explainer, ...]) -> list[Finding]:
    """An explainer that sees a pattern and has no name for it hands that on to the next."""
    nameless = Finding(UNRECOGNIZED, run.failure, checks=(check,))
    for explainer in explainers:
        found = explainer(run)
        if not found:
            continue
        if isinstance(found, Finding) and explainer not in _ABOUT_ALL_CHECKS:
            checks = (*(nameless.checks or run.experiments.failed), *(found.checks or ()))
            return [replace(found, checks=checks).also_seen(nameless.seen)]
        findings = found if isinstance(found, list) else [found]
        if findings[0].id != UNRECOGNIZED or len(findings) > 1:
            return findings
        nameless = findings[0]
    return [nameless]


def _on_smallest(finding: Finding, run: WatchedRun) -> tuple[Finding, WatchedRun]:
    """The finding with the smallest case that shows it, and the run of that case."""
    failure = finding.failure or run.experiments.failures[0]
    if failure is run.failure:
        return replace(finding, failure=failure), run
    if not finding.is_smallest:
        failure = run.experiments.shrunk(failure)
    return replace(finding, failure=failure, is_smallest=True), WatchedRun(run.experiments, failure)


def _depth_for(cause: Finding) -> Rank:
    """The more that was seen already, the more telling an edit must be to overrule it."""
    if cause.place is None:
        return Rank.REMOTE
    if cause.id in _IDLE_LINES:
        return Rank.HABIT  # an edit elsewhere would only make up for that line
    fault = cause.failure and cause.failure.fault
    if fault and (cause.keeps_name or cause.place == place_of_fault(fault)):
        return Rank.POSSIBLE  # a line may stop on values that another line made
    return Rank.LIKELY if cause.keeps_name or cause.id in _SYMPTOMS else Rank.TELLING


def located(experiments: Experiments[Any], finding: Finding) -> Finding:
    """Gives the instructor's name its smallest failing case, and its line if an edit shows one."""
    finding, run = _on_smallest(finding, WatchedRun(experiments, experiments.failures[0]))
    with contextlib.suppress(OutOfBudget):
        if finding.place is None and not experiments.is_costly:
            for repair in experiments.mending(run.failure, Rank.POSSIBLE)[:1]:
                return replace(finding, place=repair.place)
    return finding


def _one_card(cause: Finding, repairs: list[Repair], run: WatchedRun) -> Finding | None:
    """The card for code that one edit mends, if the evidence bears out the first of those edits.

    Where the cases are few, it gives a line and no name. Where an edit does as well on another
    line, it gives no line, and a name only if both edits have it.
    """
    if not repairs:
        return None
    best, *others = repairs
    if best.edit.rank > _DEEPEST_BELIEVED.get(best.support, Rank.REMOTE):
        return None
    if cause.id in _FALLS_THROUGH and best.edit.mistake.startswith("needless-"):
        return None  # a case without a branch is let into another's, whose test was right
    rivals = [each for each in others if each.support == best.support and each.place != best.place]
    rivals = [other for other in rivals if Rank.HABIT < other.edit.rank <= best.edit.rank]
    effect = "is enough to pass the checks."
    is_nameless = best.support != Support.FIRM and best.edit.rank > Rank.TELLING
    if run.experiments.trusts_task and best.edit.mistake in catalogue():
        is_nameless = best.edit.rank > Rank.HABIT  # the task has its own names for small slips
    lines = [each.place.line for each in (best, *rivals) if each.place.file == best.place.file]
    if cause.keeps_name or not rivals:
        if len(lines) > 1:
            effect += f" So is one on line {lines[1]}, if this line is as you meant it."
        return replace(_with_repair(cause, best, run, effect, is_nameless), checks=None)
    agree = all(each.edit.mistake == best.edit.mistake for each in rivals)
    is_open = cause.id == UNRECOGNIZED or (cause.id in _SYMPTOMS and len(rivals) == 1)
    if is_open and agree and not is_nameless:
        cause = replace(cause, id=best.edit.mistake, seen="")
    with contextlib.suppress(OutOfBudget):
        fact = plain_fact(run) if cause.id == UNRECOGNIZED else None
        if fact and (fact.place is None or fact.place.line in lines):
            cause = fact
    change = f"One small change on line {listed(list(map(str, sorted(set(lines)))), 'or')}"
    return replace(cause, change=f"{change} {effect}", checks=None)


def _with_repair(
    cause: Finding, repair: Repair, run: WatchedRun, effect: str, is_nameless: bool = False
) -> Finding:
    """The cause on the line of an edit with this `effect`. It may take the edit's name."""
    card = replace(cause, place=repair.place)
    if not cause.keeps_name and cause.place not in (None, repair.place):
        card = replace(card, seen="")  # that was about the other line
    edit = repair.edit
    if edit.mistake == "return-inside-loop" and repair.place not in run.lines:
        edit = replace(edit, mistake="wrong-indentation")  # it ended no loop in this example
    if not is_nameless and _edit_says_more(cause, repair):
        card = run.blaming(edit.mistake, edit.subject)
    elif edit.rank <= Rank.HABIT and edit.mistake != cause.id:
        card = card.also_seen(run.blaming(edit.mistake, edit.subject).seen)
    change = f"One small change at {run.source.quoted(edit.subject)} on line {repair.place.line}"
    is_elsewhere = repair.place.line not in map(line_of, edit.changes)
    is_told = edit.rank <= Rank.HABIT or card.id == edit.mistake
    change = _several_changes(edit) or change
    if is_told and not edit.parts and (is_elsewhere or hasattr(edit.subject, "body")):
        change = "Putting this right"  # which takes more than a change on that line
    card = replace(card, change=f"{change} {effect}")
    with contextlib.suppress(OutOfBudget):
        return replace(card, turn=run.turn_that_differs(repair))
    return card


def _several_changes(edit: Edit) -> str:
    """The start of a sentence on an edit that is made in more than one place, or else ""."""
    lines = sorted({line_of(x) for x in edit.changes if edit.parts or isinstance(x, ast.expr)})
    if len(lines) > 1:
        return f"A small change to lines {listed(list(map(str, lines)))}"
    if len(edit.parts) > 1:
        return f"A small change to several places on line {lines[0]}"
    moves_several = list(edit.changes.values()).count(()) > 1
    is_a_block = moves_several or isinstance(edit.subject, ast.If | ast.For | ast.While)
    return f"A change from line {line_of(edit.subject)} on" if is_a_block else ""


def _edit_says_more(cause: Finding, repair: Repair) -> bool:
    """A crash's name explains Python's message. Only a habit or a mix-up says more than that."""
    fault = cause.failure and cause.failure.fault
    if cause.keeps_name:
        return False
    is_plain = repair.edit.rank <= Rank.HABIT or repair.edit.mistake in _MIXED_UP
    if not fault or fault.kind == "input" or cause.id in (UNRECOGNIZED, *_SYMPTOMS) or is_plain:
        return True
    if repair.edit.mistake in _MAY_ONLY_DODGE_A_CRASH:
        return False
    return repair.place != place_of_fault(fault) and fault.type in _ABOUT_ONE_LINE


def _one_of_several(cause: Finding, run: WatchedRun) -> Finding:
    """For code that no one edit mends. What was found still holds if the budget runs out."""
    cause, run = _on_smallest(cause, run)
    if cause.place and cause.id not in (*_SYMPTOMS, *run.experiments.task.forgiven):
        return cause  # what is forgiven has had no search yet
    with contextlib.suppress(OutOfBudget):
        is_final = cause.keeps_name and cause.id != "recursion-too-deep"
        return _mended_alone(cause, run) if is_final else _lesser_cause(cause, run)
    return cause


def _mended_alone(cause: Finding, run: WatchedRun) -> Finding:
    """Finds the one line on which an edit rids the code of this mistake, and spoils nothing."""
    experiments = run.experiments

    def is_rid_of_it(edit: Edit) -> bool:
        is_worth_a_try = cause.is_mended or run.source.place_of(edit.subject) in cause.suspects
        function = experiments.search.edited(edit) if is_worth_a_try else None
        if function is None or cause.is_mended:
            return bool(function and cause.is_mended and cause.is_mended(function))
        if experiments.task.first_failure(function, [run.failure.case]):
            return False
        others = experiments.failed.keys() - set(cause.checks or experiments.failed)
        return experiments.copies.checks_failed_by(function).keys() <= others

    places = [each.place for each in experiments.search.passing(run.failure, Scope(), is_rid_of_it)]
    suspected = [place for place in places if place in cause.suspects]
    best = suspected or (places if len(places) == 1 else [])
    return replace(cause, place=best[0]) if best else cause


def _lesser_cause(cause: Finding, run: WatchedRun) -> Finding:
    """A habit or a plain slip is told before a smaller fault that spoils only some cases."""
    experiments, survey = run.experiments, run.experiments.survey
    partial = experiments.search.partial(run.failure, run.scope(Rank.LIKELY), survey)
    if not partial or partial.edit.rank > Rank.HABIT:
        alike = _by_manner(experiments, run.failure)[manner_of(run.failure)][1:]
        for other in [run, *(WatchedRun(experiments, each) for each in alike[-_MOST_EXAMPLES:])]:
            slip = experiments.search.slip(other.failure)
            has_run = slip and (not other.lines or run.source.place_of(slip.subject) in other.lines)
            if slip and has_run:
                return replace(other.blaming(slip.mistake, slip.subject), checks=cause.checks)
    omitted = None if cause.place or cause.id in _PLAIN_ENOUGH else omission(run)
    mended = experiments.search.edited(partial.edit) if partial and not omitted else None
    failing = experiments.copies.checks_failed_by(mended) if mended else {}
    if omitted or partial is None or all(map(is_runaway, failing.values())):  # unknown, not failed
        card = with_kind_of_input(with_facts(cause, run, omitted), run)
        return replace(card, checks=cause.checks)
    effect = "mends this example, but more is needed to pass the checks."
    card = _with_repair(cause, partial, run, effect)
    return replace(card, checks=(*(cause.checks or ()), *(experiments.failed.keys() - failing)))
