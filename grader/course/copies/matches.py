"""Decides whose work is the same as whose. Each rule goes over the class once or twice."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.course.copies.fingerprint import Fingerprint, Part
from grader.course.pages.summary import Summary
from grader.course.students import name_words

SAME_CODE = "same-code"
OTHER_NAME = "other-name"

# About 15 lines. In a real class, textbook sorts of up to 93 tokens coincided (docs/class-page.md).
_FEWEST_TOKENS = 100
_ALWAYS_FEW = 3  # students; so many can share their work in a class of any size


class Work(NamedTuple):
    """One student's code, and what is known about its author."""

    summary: Summary
    fingerprint: Fingerprint
    roster_name: str  # from the LMS, never from the file
    group: str  # set if the LMS handed in this work for a whole group

    @property
    def author(self) -> str:
        """The members of a group count as one."""
        if self.group:
            return f"group {self.group}"
        return f"student {self.summary.student}"


class Match(NamedTuple):
    """Work by two or more authors that has the same code, or the same `# Name:` line."""

    flag_id: str
    works: list[Work]
    name: frozenset[str] = frozenset()  # the words of that name


def same_code(works: Sequence[Work]) -> Iterator[Match]:
    """Yields the sets of equal code, where enough of it is neither the starter's nor common."""
    few = _few(works)
    authors_of_part = Counter(part.digest for part in _parts_by_author(works))
    by_code = defaultdict(list)
    for work in works:
        size = 0
        for part in work.fingerprint.parts:
            if authors_of_part[part.digest] <= few:
                size += part.size
        if size >= _FEWEST_TOKENS:
            by_code[work.fingerprint.code].append(work)
    for equal in by_code.values():
        if len(one_per_author(equal)) > 1:
            yield Match(SAME_CODE, equal)


def other_names(works: Sequence[Work]) -> Iterator[Match]:
    """Yields the students who share a name, where some of them have it only in their file.

    Namesakes on the roster are no match. Nor is a name that much of the class left in its files,
    such as the instructor's.
    """
    few = _few(works)
    by_name = defaultdict(list)
    for work in works:
        written = name_words(work.fingerprint.name_line)
        for name in dict.fromkeys([written, name_words(work.roster_name)]):
            if name:
                by_name[name].append(work)
    for name, sharing in by_name.items():
        authors = one_per_author(sharing)
        owners = {work.author for work in sharing if is_called(work, name)}
        has_strangers = len(owners) < len(authors)
        if has_strangers and 1 < len(authors) <= few and not _is_unmatched(sharing):
            yield Match(OTHER_NAME, sharing, name)


def is_called(work: Work, name: frozenset[str]) -> bool:
    """Whether the roster, or else the id, agrees with a name. Either may leave out some words."""
    known = name_words(work.roster_name or work.summary.student)
    return bool(known) and (known <= name or name <= known)


def one_per_author(works: Sequence[Work]) -> list[Work]:
    """Returns the first work of each student or group."""
    first: dict[str, Work] = {}
    for work in works:
        first.setdefault(work.author, work)
    return list(first.values())


def _few(works: Sequence[Work]) -> int:
    """Returns how many can share something before it is simply what the class does.

    The square root grows more slowly than the class, as a circle of friends does: it is 5 of 25
    students, 17 of 300 and 71 of 5,000.
    """
    with_code = [work for work in one_per_author(works) if work.fingerprint.code]
    return max(_ALWAYS_FEW, round(math.sqrt(len(with_code))))


def _parts_by_author(works: Sequence[Work]) -> Iterator[Part]:
    for work in one_per_author(works):
        yield from work.fingerprint.parts


def _is_unmatched(sharing: Sequence[Work]) -> bool:
    """Whether the only file is on no roster, so that it may well be the named absentee's own."""
    with_code = [work for work in sharing if work.fingerprint.code]
    return len(with_code) == 1 and not with_code[0].roster_name
