"""Holds a function to a check's `forbid` and `require`. Comments and strings do not count."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from grader.checks.failure import Failure
from grader.checks.namespaces import Scope
from grader.checks.reach import Link, Reach, Use

_RECURSION = "recursion"
_IN_WORDS = {"for": "a `for` loop", "while": "a `while` loop", _RECURSION: "recursion"}


def forbidden_use(
    reach: Reach, subject: str, forbid: Collection[str], assigned: Collection[str]
) -> Failure | None:
    """The failure for the first forbidden thing that the code uses.

    A student's own helper may be called `sort`. Of their names, only the other `assigned`
    functions count: one that is itself called `reverse` may still call itself.
    """
    uses = list(reach.uses)
    if _RECURSION in forbid:
        uses += _recursion([link for link in reach.links if link.is_certain])
    others = set(assigned) - {subject}
    for use in uses:
        if use.word in forbid and (not use.is_students_own or use.word in others):
            what = _in_words(use.word)
            return Failure(
                f"{subject} must do without {what}, but line {use.line} uses it.",
                title=f"It uses {what}, which this exercise rules out",
                hint="What does that line achieve? How else could you get there, step by step?",
                symptom="forbidden-name",
                place=(use.file, use.line),
            )
    return None


def missing_use(reach: Reach, subject: str, require: Collection[str]) -> Failure | None:
    """The failure for the first required thing that the code lacks."""
    used = {use.word for use in reach.uses if use.word != _RECURSION}
    if _RECURSION in require and _recursion(reach.links):
        used.add(_RECURSION)
    for word in require:
        if word not in used:
            what = _in_words(word)
            return Failure(
                f"{subject} must use {what}, but neither it nor anything that it calls does.",
                title=f"It lacks {what}, which this exercise asks for",
                hint="Read again how the handout wants this one solved.",
                symptom="required-missing",
                place=reach.heading,
            )
    return None


def _recursion(links: list[Link]) -> list[Use]:
    """A line on which a function leads back to itself, if there is one."""
    calls: dict[Scope, list[Scope]] = {}
    for link in links:
        # Naming a class runs none of its methods again, and `total = total + 1` runs nothing.
        is_between_values = link.caller.kind == link.called.kind == "value"
        if link.called.kind != "class" and not is_between_values:
            calls.setdefault(link.caller, []).append(link.called)
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as cycle:
        circle = set(cycle.args[1])
        for link in reversed(links):
            if link.caller.kind == "function" and {link.caller, link.called} <= circle:
                return [Use(_RECURSION, link.caller.file, link.line)]
    return []


def _in_words(word: str) -> str:
    return _IN_WORDS.get(word, f"`{word}`")
