"""Turns failed checks into mistakes, one for each cause: the most general explanation is tried first."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from grader.assignment import Assignment, Check
from grader.diagnosis import crashes, runaways, slips
from grader.diagnosis.catalogue import catalogue
from grader.diagnosis.finding import UNRECOGNIZED, Finding
from grader.diagnosis.lab import Lab
from grader.diagnosis.probe import OutOfBudget
from grader.diagnosis.source import Source
from grader.diagnosis.syntax import syntax_mistake
from grader.diagnosis.task import PlainCalls, Task
from grader.result import Flag, Mistake
from grader.sandbox.failure import Failure
from grader.sandbox.program import Program
from grader.sandbox.proxy import StudentFunction
from grader.sandbox.replies import RUNAWAY
from grader.sandbox.runner import Loaded, Runner


class Subject(NamedTuple):
    """What a spec knows about one function: how to try it, and how to name its own mistakes."""

    task: Task[Any]
    explain: Callable[[Lab[Any]], list[Finding]] = lambda lab: []


class Failed(NamedTuple):
    check: Check
    function: StudentFunction
    failure: Failure


def diagnose(
    assignment: Assignment,
    program: Program,
    runner: Runner,
    loaded: Loaded,
    failed: list[Failed],
    subjects: Mapping[str, Subject],
) -> tuple[tuple[Mistake, ...], tuple[Flag, ...]]:
    """The scores are settled by now. A fault in here costs only detail, and is flagged."""
    mistakes: list[Mistake] = []
    flags = []
    for name, parameters in assignment.functions.items():
        own = [each for each in failed if each.check.function == name]
        if not own:
            continue
        function, failures = own[0].function, [each.failure for each in own]
        subject = subjects.get(name) if all(failure.case is not None for failure in failures) else None
        subject = subject or Subject(PlainCalls())
        try:
            if finding := slips.unusable(function.name, parameters, program, loaded):
                findings = [finding]
            else:
                lab = Lab(subject.task, function, failures, program, runner)
                findings = [_completed(finding, lab, loaded) for finding in _causes(lab, subject)]
        except Exception as error:
            findings = [Finding(UNRECOGNIZED, failures[0])]
            flags.append(Flag("diagnosis-failed", f"The feedback on {name} is less detailed than usual: {error!r}"))
        mistakes += [finding.worded(name, tuple(each.check.id for each in own)) for finding in findings]
    return tuple(_in_order(_with_broken_helpers(mistakes, program, loaded), failed)), tuple(flags)


def _causes(lab: Lab[Any], subject: Subject) -> list[Finding]:
    crashed = [failure for failure in lab.failures if failure.fault]
    certain = [found for failure in crashed if (found := crashes.certain_cause(failure, lab.source))][:1]
    if slip := slips.slip_in_source(lab.source):
        return [found for found in certain if found.id != slip.id] + [slip]
    if certain:
        return certain
    if not lab.is_costly and not isinstance(lab.task, PlainCalls):
        with contextlib.suppress(OutOfBudget):
            if findings := _listed(slips.kept_state(lab)) or subject.explain(lab):
                findings = _one_if_one_edit_mends_all(lab, findings)
                return [_explained_crash(lab, found) if found.id == UNRECOGNIZED else found for found in findings]
    return [_explained_crash(lab, Finding(UNRECOGNIZED, (crashed or lab.failures)[0]))]


def _one_if_one_edit_mends_all(lab: Lab[Any], findings: list[Finding]) -> list[Finding]:
    """Then they are symptoms of one slip, and the one with the highest priority is kept."""
    symptoms = [finding for finding in findings if finding.id not in lab.task.forgiven]
    with contextlib.suppress(OutOfBudget):
        if len(symptoms) > 1 and lab.lines_that_fix(lab.failures[0]):
            kept = max(symptoms, key=lambda finding: catalogue()[finding.id].priority)
            return [finding for finding in findings if finding is kept or finding not in symptoms]
    return findings


def _listed(finding: Finding | None) -> list[Finding]:
    return [finding] if finding else []


def _explained_crash(lab: Lab[Any], finding: Finding) -> Finding:
    failure = finding.failure
    if not failure or not failure.fault:
        return finding
    if runaways.is_runaway(failure.fault):
        return runaways.explain_runaway(lab, failure)
    return replace(crashes.likely_cause(failure, lab.source), seen=finding.seen)


def _completed(finding: Finding, lab: Lab[Any], loaded: Loaded) -> Finding:
    """Adds the smallest failing case, the line, and the values at a crash."""
    failure, place = finding.failure or lab.failures[0], finding.place
    with contextlib.suppress(OutOfBudget):
        if not isinstance(lab.task, PlainCalls) and not lab.is_costly:
            # On a smaller case, running out of steps would not show that it hangs.
            is_hang = failure.fault and failure.fault.kind in RUNAWAY
            failure = failure if failure.is_smallest or is_hang else lab.shrunk(failure)
            if not place and len(lines := lab.lines_that_fix(failure)) == 1:
                place = lines[0]
    details = crashes.in_plain_words(failure.fault, lab.source) if failure.fault else ""
    if finding.id == "undefined-name":
        details += _needed_demo(lab.source, loaded)
    seen = f"{details} {finding.seen}".strip()
    return replace(finding, failure=failure, seen=seen, place=place or finding.guess)


def _needed_demo(source: Source, loaded: Loaded) -> str:
    needed = [place for place, _ in source.globals_read()]
    for file, line, fault in loaded.troubles:
        if (file, line) in needed or fault.type in ("ImportError", "ModuleNotFoundError"):
            return f" Line {line} of {file} may have been meant to set it, but that line {fault.summary}."
    return ""


def _with_broken_helpers(mistakes: list[Mistake], program: Program, loaded: Loaded) -> list[Mistake]:
    """A helper module that does not compile is the one cause of the names that it would have given."""
    for module in program.modules.values():
        if module.error and any(trouble.fault.text.startswith(module.file) for trouble in loaded.troubles):
            caused = [mistake for mistake in mistakes if mistake.id in ("undefined-name", "missing-function")]
            if caused:
                checks = tuple(check for mistake in caused for check in mistake.checks)
                return [syntax_mistake(module, checks), *(mistake for mistake in mistakes if mistake not in caused)]
    return mistakes


def _in_order(mistakes: list[Mistake], failed: list[Failed]) -> list[Mistake]:
    """Broken work first, then unwritten work, then the bonus. One line that breaks two functions is told once."""
    required = {each.check.id for each in failed if not each.check.bonus}
    merged: dict[object, Mistake] = {}
    for number, mistake in enumerate(mistakes):
        key = (mistake.id, mistake.file, mistake.line) if mistake.line else number
        first = merged.setdefault(key, mistake)
        merged[key] = replace(first, checks=tuple(dict.fromkeys(first.checks + mistake.checks)))
    return sorted(merged.values(), key=lambda m: (required.isdisjoint(m.checks), m.id == "not-implemented"))
