"""Mistakes that the instructor has named. They are told in the instructor's words, before ours."""

import re
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.finding import Entry, Finding, Place

_RULE_SYMPTOMS = ("forbidden-name", "required-missing")
_UNTITLED = "instructor-named"  # the id of a title that has no letter or digit


class Taught(NamedTuple):
    """A wrong program in the spec's `mistakes` folder, that answers as a student's does."""

    id: str
    title: str
    hint: str


def is_broken_rule(failure: Failure) -> bool:
    """Whether a check's `forbid` or `require` failed it, and not the function's behavior."""
    return failure.symptom in _RULE_SYMPTOMS


def instructors_findings(failed: dict[str, Failure], taught: Taught | None) -> list[Finding]:
    """One finding for each title among the failures. `taught` claims those without a title."""
    groups: dict[tuple[Taught, object], list[str]] = {}
    for check, failure in failed.items():
        name = _name_of(failure, taught)
        if name:
            groups.setdefault((name, failure.place), []).append(check)
    findings = []
    for (name, _), checks in groups.items():
        failure = failed[checks[0]]
        place = None
        if failure.place:
            place = Place(*failure.place)
        wording = Entry(name.title, "", name.hint)
        findings.append(
            Finding(name.id, failure, place=place, checks=tuple(checks), wording=wording)
        )
    return findings


def _name_of(failure: Failure, taught: Taught | None) -> Taught | None:
    if is_broken_rule(failure):
        return Taught(failure.symptom, failure.title, failure.hint)
    if failure.title:
        slug = "-".join(re.findall(r"[^\W_]+", failure.title.lower()))
        return Taught(slug or _UNTITLED, failure.title, failure.hint)
    return taught
