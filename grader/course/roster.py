"""Joins the download and the gradebook into the list of everyone in the class."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from grader.course.download import Download
from grader.course.entries import Unpacker
from grader.course.gradebook import Gradebook
from grader.course.history import History
from grader.course.lms.interface import Lms, Match, Person
from grader.course.matching import match_rows
from grader.course.pages.summary import WORK_GONE, Notice
from grader.course.students import Student, folder_names, unused_id
from grader.result import Flag

_BETWEEN_SECTIONS = re.compile(r",? and |[,;] *")
_GONE = Flag(
    WORK_GONE,
    "An earlier run had work under their id or login, but this download has none. "
    "Download the whole class again, or give a `score`.",
)


@dataclass(frozen=True)
class Roster:
    """Everyone who handed in work or has a row in the gradebook."""

    students: list[Student]
    notices: list[Notice]
    system: Lms | None  # that the download comes from
    rows: dict[str, Person] = field(default_factory=dict)  # by id, for those who have one


def match_roster(
    download: Download, book: Gradebook | None, unpacker: Unpacker, history: History
) -> Roster:
    """Returns the class, and adds those who handed in work to the history."""
    system = download.system
    roster = Roster(download.students, [], system)
    if book:
        roster = _Joiner(download, book).join(unpacker)
    students, notices = roster.students, download.notices + roster.notices
    if system and system.without_export and not (book and book.system is system):
        students, notice = system.without_export(students)
        notices.append(notice)

    folders = folder_names(student.id for student in students)
    everyone = []
    handed_in = set()
    for student in students:
        if student.attempts:
            handed_in.add(student.id)
            if student.id in roster.rows:
                handed_in.add(roster.rows[student.id].id_or_login)
                history.ids[roster.rows[student.id].id_or_login] = student.id
        elif history.handed_in & {student.id, *student.logins}:
            nicknames = (*student.nicknames, history.ids.get(student.id, ""))
            student = replace(student, flags=(_GONE,), nicknames=nicknames)
        everyone.append(replace(student, folder=folders[student.id]))
    history.handed_in |= handed_in
    return replace(roster, students=everyone, notices=notices)


class _Joiner:
    """Builds the roster. The matched come first, so that they keep their ids."""

    def __init__(self, download: Download, book: Gradebook) -> None:
        self._download = download
        self._book = book
        self._students: dict[str, Student] = {}
        self._rows: dict[str, Person] = {}
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def join(self, unpacker: Unpacker) -> Roster:
        """Returns the submitters, matched or not, and then those who handed in nothing."""
        submitters, sheet = self._download.students, self._book.sheet
        matches = match_rows(submitters, self._book, partial(_name_line, unpacker))
        for student in sorted(submitters, key=lambda each: not matches[each.id].people):
            self._add_submitter(student, matches[student.id])

        matched = set(self._rows.values())
        candidates = {person for match in matches.values() for person in match.candidates}
        if not matched or any(match.may_be_anyones for match in matches.values()):
            candidates = set(sheet.people)
        for person in sheet.people:
            if person not in matched:
                self._add_absent(person, may_have_uploaded=person in candidates)

        system = self._download.system
        notices = sheet.table.notices + sheet.notices(system is self._book.system)
        notices += [Notice(remark, tuple(who)) for remark, who in self._remarks.items()]
        return Roster(list(self._students.values()), notices, system, self._rows)

    def _add_submitter(self, upload: Student, match: Match) -> None:
        sheet = self._book.sheet
        students = [upload]
        if upload.system == self._book.system.name:
            students = sheet.as_listed(upload, match)
        if not match.people:
            told = f"{match.doubt}, so no grade is entered."
            self._add(students[0].flagged("not-in-gradebook", told), None)
            return
        for student, person in zip(students, match.people, strict=True):
            if match.remark:
                self._remarks[match.remark].append(f"{upload.id} as {person.label}")
            nicknames = (*student.nicknames, person.name, *person.logins)
            if sheet.has_lasting_ids:
                nicknames += (person.id,)
            named = replace(student, name=student.name or person.name, nicknames=nicknames)
            self._add(named, person)

    def _add_absent(self, person: Person, may_have_uploaded: bool) -> None:
        reason = ""
        if self._book.has_work_of(person):
            reason = "the gradebook says that they handed something in"
        elif may_have_uploaded:
            reason = "work that matched no row could be theirs"
        elif person.unread_date:
            reason = "their deadline cannot be read"
        student = Student(person.id_or_login, (), person.name, self._book.system.name)
        student = replace(student, logins=person.logins, reason_for_no_zero=reason)
        told = "In the gradebook, but no submission was matched to them."
        self._add(student.flagged("no-submission", told), person)

    def _add(self, student: Student, person: Person | None) -> None:
        student = replace(student, id=unused_id(student.id, self._students))
        if person:
            student = replace(
                student,
                nicknames=student.nicknames + person.nicknames,
                section=person.section,
                due=person.due,
                is_excused=self._book.is_excused(person),
            )
            self._rows[student.id] = person
        self._students[student.id] = student


def _name_line(unpacker: Unpacker, student: Student) -> str:
    for attempt in reversed(student.attempts):
        name = unpacker.read(attempt.files).name
        if name:
            return name
    return ""


def sections_in(cells: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Returns the sections that each cell lists, as in "Lecture and Lab B".

    A cell is one section's name, such as "Arts and Sciences", unless another shares a part of it.
    """
    parts = {cell: tuple(filter(None, _BETWEEN_SECTIONS.split(cell))) for cell in set(cells)}
    uses = Counter(part for listed in parts.values() for part in listed)
    for cell, listed in parts.items():
        if listed and all(uses[part] == 1 for part in listed):
            parts[cell] = (cell,)
    return parts
