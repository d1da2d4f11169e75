"""Decides whose work is the same as whose, flags it for the instructor, and plans a page for it.

Each rule goes over the class once or twice, so a large class costs no more for each student.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.course.copies.fingerprint import Fingerprint
from grader.course.pages.summary import PairLink, Summary
from grader.course.students import Student, name_words
from grader.result import Flag

SAME_CODE = "same-code"
OTHER_NAME = "other-name"

# About 15 lines. In a real class, textbook sorts of nearly that length coincided.
_FEWEST_TOKENS = 100
_ALWAYS_FEW = 3  # students; so many can share their work in a class of any size
_MOST_NAMED = 3  # in a flag; the page names them all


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


class CopyGroup(NamedTuple):
    """A match whose code can be shown side by side."""

    page: str  # its path in the output folder
    flag_id: str
    works: list[Work]  # those that have code
    class_size: int
    # How many students outside the group have each of its comments and names, and its mistakes.
    details_elsewhere: dict[int, int]
    mistakes_elsewhere: dict[str, int]


def flag_copies(
    summaries: Sequence[Summary],
    students: Sequence[Student],
    fingerprints: Mapping[str, Fingerprint],
) -> tuple[list[Summary], list[CopyGroup]]:
    """Returns the summaries with their new flags, and the groups that each need a page.

    The flags are in no `Result`, so they cannot reach a student's report or change a score.
    """
    roster = {student.id: student for student in students}
    works = []
    for summary in summaries:
        student = roster[summary.student]
        works.append(Work(summary, fingerprints[student.id], student.name, student.group))
    found = [*_same_code(works), *_other_names(works)]
    if not found:
        return list(summaries), []

    pages = _Pages(works)
    flags = defaultdict(list)
    links = defaultdict(list)
    for match in found:
        page = pages.page_for(match)
        for work in match.works:
            if not work.fingerprint.code:
                continue
            flag = Flag(match.flag_id, _message(match, work))
            flags[work.summary.student].append(flag)
            if page:
                links[work.summary.student].append(PairLink(flag, page))

    flagged = []
    for summary in summaries:
        all_flags = (*summary.flags, *flags[summary.student])
        flagged.append(replace(summary, flags=all_flags, pair_links=tuple(links[summary.student])))
    return flagged, list(pages.groups.values())


def _same_code(works: Sequence[Work]) -> Iterator[Match]:
    """Yields the sets of equal code, where enough of it is neither the starter's nor common."""
    few = _few(works)
    authors_of_part = Counter[str]()
    for work in one_per_author(works):
        authors_of_part.update(part.digest for part in work.fingerprint.parts)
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


def _other_names(works: Sequence[Work]) -> Iterator[Match]:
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
        owners = {work.author for work in sharing if _is_called(work, name)}
        has_strangers = len(owners) < len(authors)
        if has_strangers and 1 < len(authors) <= few and not _is_unmatched(sharing):
            yield Match(OTHER_NAME, sharing, name)


def _is_called(work: Work, name: frozenset[str]) -> bool:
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


def _is_unmatched(sharing: Sequence[Work]) -> bool:
    """Whether the only file is on no roster, so that it may well be the named absentee's own."""
    with_code = [work for work in sharing if work.fingerprint.code]
    return len(with_code) == 1 and not with_code[0].roster_name


class _Pages:
    """Gives each set of students one page, even if they match in both ways."""

    def __init__(self, works: Sequence[Work]) -> None:
        self.groups: dict[frozenset[str], CopyGroup] = {}
        self._class_size = len(works)
        self._details = _count_details(works)
        self._mistakes = _count_mistakes(works)

    def page_for(self, match: Match) -> str:
        """Returns the page's path, or nothing if there are not two files to compare."""
        works = [work for work in match.works if work.fingerprint.code]
        if len(one_per_author(works)) < 2:
            return ""
        who = frozenset(work.summary.student for work in works)
        if who not in self.groups:
            self.groups[who] = self._group(match.flag_id, works)
        return self.groups[who].page

    def _group(self, flag_id: str, works: list[Work]) -> CopyGroup:
        details = _count_details(works)
        mistakes = _count_mistakes(works)
        return CopyGroup(
            page=f"copies/{len(self.groups) + 1}.html",
            flag_id=flag_id,
            works=works,
            class_size=self._class_size,
            details_elsewhere={key: self._details[key] - own for key, own in details.items()},
            mistakes_elsewhere={key: self._mistakes[key] - own for key, own in mistakes.items()},
        )


def _count_details(works: Iterable[Work]) -> Counter[int]:
    counts: Counter[int] = Counter()
    for work in works:
        counts.update(work.fingerprint.details)
    return counts


def _count_mistakes(works: Iterable[Work]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for work in works:
        counts.update({mistake.kind for mistake in work.summary.mistakes})
    return counts


def _message(match: Match, work: Work) -> str:
    others = [other for other in match.works if other.author != work.author]
    if match.flag_id == SAME_CODE:
        return f"The same code as {_listed(others)}, apart from names, comments and spacing."

    owners = []
    strangers = []
    for other in others:
        if _is_called(other, match.name):
            owners.append(other)
        else:
            strangers.append(other)
    if _is_called(work, match.name):
        return f"This student's name is on the `# Name:` line of {_listed(strangers)}."
    line = work.fingerprint.name_line
    if owners:
        return f"The `# Name:` line says {line}, who is another student: {_listed(owners)}."
    return f"The `# Name:` line says {line}, as does that of {_listed(others)}."


def _listed(works: Sequence[Work]) -> str:
    names = "; ".join(_known_as(work) for work in works[:_MOST_NAMED])
    if len(works) > _MOST_NAMED:
        return f"{names} and {len(works) - _MOST_NAMED} more"
    return names


def _known_as(work: Work) -> str:
    """Without a roster, the student's name came from a file, which is just what is in doubt."""
    if work.roster_name:
        return work.summary.label
    return work.summary.student
