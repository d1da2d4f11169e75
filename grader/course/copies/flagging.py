"""Turns the matches in a class into flags for the instructor, and plans a page for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.course.copies import matches
from grader.course.copies.fingerprint import Fingerprint
from grader.course.copies.matches import Match, Work
from grader.course.pages.summary import PairLink, Summary
from grader.course.students import Student
from grader.result import Flag

_MOST_NAMED = 3  # in a flag; the page names them all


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
    works = _works(summaries, students, fingerprints)
    found = [*matches.same_code(works), *matches.other_names(works)]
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


def _works(
    summaries: Sequence[Summary],
    students: Sequence[Student],
    fingerprints: Mapping[str, Fingerprint],
) -> list[Work]:
    roster = {student.id: student for student in students}
    works = []
    for summary in summaries:
        student = roster[summary.student]
        fingerprint = fingerprints[student.id]
        works.append(Work(summary, fingerprint, student.name, student.group))
    return works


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
        if len(matches.one_per_author(works)) < 2:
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
    if match.flag_id == matches.SAME_CODE:
        return f"The same code as {_listed(others)}, apart from names, comments and spacing."

    owners = []
    strangers = []
    for other in others:
        if matches.is_called(other, match.name):
            owners.append(other)
        else:
            strangers.append(other)
    if matches.is_called(work, match.name):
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
