"""Turns failed checks into mistakes. Each cause is told once, and the costliest comes first."""

import ast
import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from grader.checks.failure import Failure
from grader.checks.student import StudentCode
from grader.feedback.budget import Copies, OutOfBudget, Standard
from grader.feedback.causes import causes, located
from grader.feedback.crashes import in_plain_words
from grader.feedback.experiments import Experiments
from grader.feedback.finding import (
    UNRECOGNIZED,
    Finding,
    Place,
    Taught,
    instructors_findings,
    is_broken_rule,
)
from grader.feedback.parsed import Definition, Source, definition_of, is_stub, spans
from grader.feedback.replay.record import record
from grader.feedback.syntax_errors import syntax_mistake
from grader.feedback.values_seen import values_behind
from grader.result import Flag, Mistake
from grader.sandbox.program import Program
from grader.sandbox.runner import Loaded
from grader.spec.assignment import WHOLE_PROGRAM, Assignment, Check

_UNWRITTEN = ("missing-function", "not-implemented")  # then a broken rule goes without saying


def diagnose(
    assignment: Assignment,
    code: StudentCode,
    loaded: Loaded,
    failed: list[tuple[Check, Failure]],
    taught: Mapping[str, Taught],
    standard: Standard,
) -> tuple[tuple[Mistake, ...], tuple[Flag, ...]]:
    """The scores are settled by now. A fault in here costs only detail, and is flagged."""
    instructors: list[Mistake] = []
    ours: list[Mistake] = []
    flags: list[Flag] = []
    for wanted in dict.fromkeys(check.function for check, _ in failed):
        own = [(check.id, failure) for check, failure in failed if check.function == wanted]
        broken_rules = {check: failure for check, failure in own if is_broken_rule(failure)}
        wrong = {check: failure for check, failure in own if not is_broken_rule(failure)}
        copies = Copies(code, wanted, standard)
        try:
            findings = _findings(assignment, wrong, copies, loaded, taught.get(wanted))
        except Exception as error:
            findings = [Finding(UNRECOGNIZED, next(iter(wrong.values())))]
            message = f"The feedback on {wanted} is less detailed than usual: {error!r}"
            flags.append(Flag("diagnosis-failed", message))
        copies.release()
        for finding in findings:
            checks = _claimed(finding, wrong)
            if checks:
                (instructors if finding.wording else ours).append(finding.worded(wanted, checks))
        if not any(finding.id in _UNWRITTEN for finding in findings):
            for rule in instructors_findings(broken_rules, None):
                instructors.append(rule.worded(wanted, _claimed(rule, broken_rules)))
    mistakes = _told_once_in_order(instructors, ours, assignment, code, loaded)
    return tuple(mistakes), tuple(flags)


def _claimed(finding: Finding, failed: dict[str, Failure]) -> tuple[str, ...]:
    """The visible checks that the finding accounts for. Without any, it is not told."""
    return tuple(check for check in failed if finding.checks is None or check in finding.checks)


def _findings(
    assignment: Assignment,
    failed: dict[str, Failure],
    copies: Copies,
    loaded: Loaded,
    taught: Taught | None,
) -> list[Finding]:
    """The instructor's names first. Then each task explains those of its checks that are left."""
    if not failed:
        return []
    code = copies.code
    parameters = assignment.functions.get(copies.wanted)
    obstacle = _unusable(code.names[copies.wanted], parameters, code.program, loaded)
    if obstacle:
        return [obstacle]
    findings = []
    left = dict(failed)
    for finding in instructors_findings(failed, taught):
        if finding.failure and finding.failure.task:
            experiments = Experiments(finding.failure.task, failed, copies)
            finding = _completed(located(experiments, finding), experiments, copies, loaded)
        findings.append(finding)
        left = _unclaimed(left, finding)
    while left:
        first = next(iter(left.values()))
        checks = [check for check, failure in left.items() if failure.task is first.task]
        if first.task is None:
            findings.append(Finding(UNRECOGNIZED, first, checks=tuple(checks)))
        else:
            experiments = Experiments(first.task, failed, copies)
            for finding in causes(experiments, left):
                findings.append(_completed(finding, experiments, copies, loaded))
                left = _unclaimed(left, finding)
        left = {check: failure for check, failure in left.items() if check not in checks}
    return findings


def _unclaimed(failed: dict[str, Failure], finding: Finding) -> dict[str, Failure]:
    claimed = _claimed(finding, failed)
    return {check: failure for check, failure in failed.items() if check not in claimed}


def _completed(
    finding: Finding, experiments: Experiments[Any], copies: Copies, loaded: Loaded
) -> Finding:
    """Adds the values that were seen, and the replay."""
    failure = finding.failure or experiments.failures[0]
    details = ""
    if failure.fault and finding.id != "missing-self":  # there, a like name would mislead
        details = in_plain_words(failure.fault, experiments.source)
    if finding.id == "undefined-name":
        details += _failed_definition(experiments.source, loaded)
    finding = replace(finding, failure=failure, seen=details).also_seen(finding.seen)
    recorded = None
    copies.renew_budget()
    with contextlib.suppress(OutOfBudget):
        if not experiments.is_costly:
            recorded = record(failure, copies.code.program, copies.of)
    if recorded is None:
        return finding
    is_described = experiments.trusts_task and not finding.change  # in the task's own terms
    if not recorded.note and not is_described:
        finding = finding.also_seen(values_behind(finding, recorded, experiments.source))
    return replace(finding, replay=recorded.replay())


def _failed_definition(source: Source, loaded: Loaded) -> str:
    """A sentence on a top-level line that should have given a name its value, if one failed."""
    needed = [place for place, _ in source.globals_read()]
    for file, line, fault in loaded.failed_statements:
        if (file, line) in needed or fault.type in ("ImportError", "ModuleNotFoundError"):
            meant = f"Line {line} of {file} may have been meant to set it"
            return f" {meant}, but that line {fault.summary}."
    return ""


def _unusable(
    name: str, parameters: tuple[str, ...] | None, program: Program, loaded: Loaded
) -> Finding | None:
    """Why no experiment on this function, class or script could tell anything, if that is so."""
    if name == WHOLE_PROGRAM:
        if is_stub(program, name):
            return Finding("not-implemented", seen=f"{program.main_module.file} does nothing yet.")
        return None
    source = Source(program, name)
    wanted = name if parameters is None else f"{name}({', '.join(parameters)})"
    if name not in loaded.functions:
        return _missing(name, wanted, source, loaded)
    if is_stub(program, name):
        return Finding("not-implemented", seen=f"{name} does nothing yet.", place=source.heading)
    if source.function is None or parameters is None:
        return None
    own = source.parameters
    least, most = loaded.functions[name] or (0, len(parameters))
    most += len(source.function.args.kwonlyargs)
    has_words = any(len(each) > 1 for each in own)  # letters may be meant the other way round
    is_reordered = has_words and own != list(parameters) and sorted(own) == sorted(parameters)
    if is_reordered or not least <= len(parameters) <= most:
        seen = f"The handout has {wanted}, and yours is {name}({', '.join(own)})."
        return Finding("wrong-parameters", seen=seen, place=source.heading)
    return None


def _missing(name: str, wanted: str, source: Source, loaded: Loaded) -> Finding:
    for file, line, fault in loaded.failed_statements:
        if Place(file, line) == source.heading:
            seen = f"The definition of {name} {fault.summary}."
            if fault.type == "NameError":
                return Finding("undefined-name", seen=seen, place=source.heading)
            return Finding("missing-function", seen=seen, place=source.heading)
    module = source.program.main_module
    for statement in module.statements:
        for node in ast.walk(statement):
            if isinstance(node, Definition) and node.name == name and node.col_offset:
                seen = f"{name} is defined inside something else, where other code cannot reach it."
                return Finding("missing-function", seen=seen, place=Place(module.file, node.lineno))
    return Finding("missing-function", seen=f"{module.file} does not define {wanted}.")


def _told_once_in_order(
    instructors: list[Mistake],
    ours: list[Mistake],
    assignment: Assignment,
    code: StudentCode,
    loaded: Loaded,
) -> list[Mistake]:
    """Merges the mistakes that have one cause, and sorts them.

    Required work comes before the bonus. Within each come the instructor's names, then broken work
    with the costliest first, then unwritten work.
    """
    ours = _merged(_with_broken_module(ours, code.program, loaded), code)
    required = {check.id: check.points for check in assignment.checks if not check.bonus}
    broken = {mistake.function for mistake in instructors + ours}
    ranked: list[tuple[tuple[float, ...], int, Mistake]] = []
    for mistake in instructors + ours:
        helper = _broken_helper(mistake, broken, code)
        is_unwritten = mistake.id == "not-implemented"
        cost = sum(required.get(check, 0) for check in mistake.checks)
        rank = (
            required.keys().isdisjoint(mistake.checks),
            mistake not in instructors,
            bool(helper),
            is_unwritten,
            0 if is_unwritten else -cost,  # unwritten work keeps the handout's order
            mistake.id == UNRECOGNIZED,
        )
        if helper:
            advice = f"It uses {helper}, which fails checks of its own, so mend that first."
            mistake = replace(mistake, message=f"{mistake.message} {advice}")
        ranked.append((rank, len(ranked), mistake))
    return [mistake for _, _, mistake in sorted(ranked)]


def _broken_helper(mistake: Mistake, broken: set[str | None], code: StudentCode) -> str:
    """A failing graded function that may be what is really behind a mistake with no line."""
    if mistake.line or mistake.function not in code.names or len(broken) < 2:
        return ""
    assert mistake.function
    used = Source(code.program, code.names[mistake.function]).defined_functions
    for wanted, name in code.names.items():
        if wanted != mistake.function and wanted in broken and name in used:
            return name
    return ""


def _with_broken_module(mistakes: list[Mistake], program: Program, loaded: Loaded) -> list[Mistake]:
    """A helper module that does not compile is the one cause of the names that it lacks."""
    lacking = ("undefined-name", "missing-function", "import-fails")
    caused = [check for each in mistakes if each.id in lacking for check in each.checks]
    others = [mistake for mistake in mistakes if mistake.id not in lacking]
    for module in program.modules.values():
        faults = [statement.fault for statement in loaded.failed_statements]
        was_needed = any(fault.text.startswith(module.file) for fault in faults)
        if module.error and was_needed and caused:
            return [syntax_mistake(module, tuple(caused)), *others]
    return mistakes


def _merged(mistakes: list[Mistake], code: StudentCode) -> list[Mistake]:
    groups: dict[object, list[Mistake]] = {}
    for mistake in mistakes:
        groups.setdefault(_cause_key(mistake), []).append(mistake)
    return [_as_one(group, code) for group in groups.values()]


def _cause_key(mistake: Mistake) -> object:
    """What mistakes with one cause have in common."""
    if mistake.line:
        return mistake.id, mistake.file, mistake.line
    if mistake.stopped_line:
        return mistake.id, mistake.stopped_file, mistake.stopped_line
    return mistake.id, mistake.function


def _as_one(group: list[Mistake], code: StudentCode) -> Mistake:
    """Where the line is in a graded function that others call, its own example is the one shown."""
    kept = next((each for each in group if _is_in_own_function(each, code)), group[0])
    checks = [check for mistake in group for check in mistake.checks]
    message = kept.message
    for caller in dict.fromkeys(mistake.function for mistake in group):
        if caller and caller != kept.function:
            spoken = "the program as a whole" if caller == WHOLE_PROGRAM else code.names[caller]
            message += f" The same line makes {spoken} fail too."
    return replace(kept, checks=tuple(dict.fromkeys(checks)), message=message)


def _is_in_own_function(mistake: Mistake, code: StudentCode) -> bool:
    part = definition_of(code.program, code.names.get(mistake.function or "", ""))
    return part is not None and spans(part.tree, mistake.line or mistake.stopped_line or 0)
