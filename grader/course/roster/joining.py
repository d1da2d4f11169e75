"""Joins the download and the gradebook into the list of everyone in the class."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from grader.course.download.reading import Download
from grader.course.download.unpacking import Unpacker
from grader.course.lms import brightspace, moodle
from grader.course.lms.sheet import Person
from grader.course.pages.summary import Notice
from grader.course.roster.deadlines import Deadlines
from grader.course.roster.gradebook import Gradebook
from grader.course.roster.matching import match_rows
from grader.course.roster.pairs import Match
from grader.course.students import Student, folder_names, unused_id

_NO_NAMES = (
    "Brightspace's download gives only names, and the gradebook has none. "
    "Export it again with first and last names."
)
_LOOK_LIKE_GROUPS = (
    "These look like groups, and only Moodle's worksheet says who is in each. "
    "For a feedback zip that Moodle can take, give the worksheet as --gradebook."
)
_MAY_BE_GROUPS = (
    "If this is group work, give Moodle's worksheet as --gradebook before you upload the "
    "feedback zip. Without it, a group's report can reach the wrong student."
)


@dataclass(frozen=True)
class Roster:
    """Everyone who handed in work or has a row in the gradebook."""

    students: list[Student]
    notices: list[Notice]
    system: str = ""  # the LMS that the download comes from
    rows: dict[str, Person] = field(default_factory=dict)  # by id, for those who have one
    due: datetime | None = None  # the course's deadline


def match_roster(
    download: Download, book: Gradebook | None, unpacker: Unpacker, due: datetime | None
) -> Roster:
    """Returns the class. `due` is the course's deadline, to tell students' own ones from."""
    if book:
        roster = _Joiner(download, book, due).join(unpacker)
    else:
        roster = Roster(download.students, [], download.system)
    has_worksheet = book is not None and book.sheet.system == moodle.NAME
    if download.system == moodle.NAME and not has_worksheet:
        roster = _without_the_worksheet(roster)
    folders = folder_names(student.id for student in roster.students)
    students = [replace(student, folder=folders[student.id]) for student in roster.students]
    return replace(roster, students=students, due=due)


class _Joiner:
    """Builds the roster. The matched come first, so that they keep their ids."""

    def __init__(self, download: Download, book: Gradebook, due: datetime | None) -> None:
        self._download = download
        self._book = book
        self._deadlines = Deadlines(book.people, due)
        self._students: dict[str, Student] = {}
        self._rows: dict[str, Person] = {}
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def join(self, unpacker: Unpacker) -> Roster:
        """Returns the submitters, matched or not, and then those who handed in nothing."""
        submitters, book = self._download.students, self._book
        name_line = partial(_name_line, unpacker)
        matches = match_rows(submitters, book.people, book.sheet.system, name_line)
        for student in submitters:
            for person in matches[student.id].people:
                self._add_matched(student, person, matches[student.id])
        for student in submitters:
            if not matches[student.id].people:
                self._add_unmatched(student, matches[student.id].doubt)
        matched = set(self._rows.values())
        for person in book.people:
            if person not in matched:
                self._add_absent(person)
        notices = book.sheet.table.notices + self._deadlines.notices()
        if self._download.system == brightspace.NAME and self._lacks_names_to_match_by():
            notices.append(Notice(_NO_NAMES))
        notices += [Notice(remark, tuple(who)) for remark, who in self._remarks.items()]
        return Roster(list(self._students.values()), notices, self._download.system, self._rows)

    def _add_matched(self, student: Student, person: Person, match: Match) -> None:
        if match.remark:
            self._remarks[match.remark].append(f"{student.id} as {person.label}")
        if self._is_from_the_worksheet(student):
            student = _participant(student, person, match.group)
        nicknames = (*student.nicknames, person.name, *person.logins)
        if self._book.sheet.system != moodle.NAME:
            nicknames += (person.id,)
        self._add(replace(student, name=student.name or person.name, nicknames=nicknames), person)

    def _add_unmatched(self, student: Student, doubt: str) -> None:
        student = student.flagged("not-in-gradebook", f"{doubt}, so no grade is entered.")
        if self._is_from_the_worksheet(student) and student.feedback:
            # The number may be someone else's, and Moodle would give them the feedback.
            id = f"{student.name or 'Participant'}_{student.download_id}"
            student = replace(student, id=id, nicknames=(), feedback="")
        self._add(student, None)

    def _add_absent(self, person: Person) -> None:
        student = Student(
            person.id_or_login, (), person.name, self._book.sheet.system, person.logins
        )
        if student.system == moodle.NAME:
            student = replace(student, nicknames=(f"Participant {person.id}",))
        told = "In the gradebook, but no submission was matched to them."
        self._add(student.flagged("no-submission", told), person)

    def _add(self, student: Student, person: Person | None) -> None:
        student = replace(student, id=unused_id(student.id, self._students))
        if person:
            student = replace(student, section=person.section, due=self._deadlines.own(person))
            self._rows[student.id] = person
        self._students[student.id] = student

    def _lacks_names_to_match_by(self) -> bool:
        has_names = any(person.name for person in self._book.people)
        return not has_names and len(self._rows) < len(self._students)

    def _is_from_the_worksheet(self, student: Student) -> bool:
        return student.system == self._book.sheet.system == moodle.NAME


def _participant(folder: Student, person: Person, group: str) -> Student:
    """Returns one row of Moodle's worksheet as a student, with the work in their folder."""
    if group:
        student = Student(person.id, (), person.name, group=group, group_id=folder.download_id)
    else:
        student = Student(person.id, (), person.name or folder.name, nicknames=folder.nicknames)
        if moodle.is_a_members_copy(folder.name, person.group):
            student = replace(student, group=person.group)
    student = replace(
        student,
        system=moodle.NAME,
        attempts=(replace(folder.attempts[0], time=person.submitted),),
        nicknames=(*student.nicknames, f"Participant {person.id}"),
        feedback=moodle.feedback_path(student.name, person.id),
    )
    if student.group:
        student = student.flagged("group", f"This is the work of the group {student.group}.")
    if person.is_draft:
        student = student.flagged("draft", "Moodle has this work as a draft, not as submitted.")
    if person.unread_date:
        told = f"The date in {person.unread_date!r} cannot be read, so lateness is not judged."
        student = student.flagged("unsure-time", told)
    return student


def _name_line(unpacker: Unpacker, student: Student) -> str:
    for attempt in reversed(student.attempts):
        name = unpacker.read(attempt.files).name
        if name:
            return name
    return ""


def _without_the_worksheet(roster: Roster) -> Roster:
    """Moodle would take a group's number for a participant's, and give them the group's report."""
    from_moodle = [student for student in roster.students if student.system == moodle.NAME]
    if not any(map(moodle.may_be_a_group, from_moodle)):
        return replace(roster, notices=[*roster.notices, Notice(_MAY_BE_GROUPS)])
    students = []
    for student in roster.students:
        students.append(replace(student, feedback="", group=moodle.group_in(student.name)))
    return replace(roster, students=students, notices=[*roster.notices, Notice(_LOOK_LIKE_GROUPS)])
