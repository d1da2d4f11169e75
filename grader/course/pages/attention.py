"""Sorts the flagged students under headings, for the class page and the terminal."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.course.pages.summary import Summary
from grader.result import Flag

# The most urgent come first. Any other flag follows these, under its id written as words.
_HEADINGS = {
    "grader-error": "Grader error",
    "not-in-gradebook": "Not in the gradebook",
    "work-gone": "Gone from the download",
    "no-submission": "Handed in nothing",
    "missing": "Missing",
    "does-not-compile": "Does not compile",
    "late": "Late",
    "unidentified": "Unidentified",
    "work-changed": "Changed after marking",
    "same-code": "Same code",
    "other-name": "Name line in doubt",
}
_FOR_INFORMATION = frozenset(["group"])  # the roster shows these, but there is nothing to do


class Flagged(NamedTuple):
    """A student, and one reason to look at their work."""

    summary: Summary
    flag: Flag


def heading_of(flag_id: str) -> str:
    """Returns the few words under which a flag is shown."""
    if flag_id in _HEADINGS:
        return _HEADINGS[flag_id]
    return flag_id.replace("-", " ").capitalize()


def needs_attention(flag: Flag) -> bool:
    """Whether the instructor may have to do something about it."""
    return flag.id not in _FOR_INFORMATION


def by_heading(summaries: Sequence[Summary]) -> dict[str, list[Flagged]]:
    """Returns the students who need attention, under each heading that has any."""
    groups: dict[str, list[Flagged]] = {heading: [] for heading in _HEADINGS.values()}
    for summary in summaries:
        for flag in filter(needs_attention, summary.flags):
            groups.setdefault(heading_of(flag.id), []).append(Flagged(summary, flag))
    return {heading: flagged for heading, flagged in groups.items() if flagged}


def count_flagged(summaries: Sequence[Summary]) -> int:
    """Returns how many students need attention, for however many reasons."""
    return sum(any(map(needs_attention, summary.flags)) for summary in summaries)
