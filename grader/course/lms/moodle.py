"""Moodle: `Name_number_assignsubmission_file` folders or files, and the grading worksheet.

A folder's number is a participant's or a group's, and may come from another assignment. The two
kinds are counted apart, so they can be equal. So a group is found by its whole name alone, and a
participant by a number and a name that agree.
"""

import html
import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from grader.course.entries import Entry
from grader.course.lms import moodle_words as words
from grader.course.lms.interface import (
    Column,
    Index,
    Lms,
    Match,
    Person,
    Sheet,
    filled_cells,
    one_of,
    read_points,
)
from grader.course.pages.summary import Notice
from grader.course.students import Attempt, Student, name_key, name_words
from grader.course.tables import Row, Table, plain_title, read_number
from grader.course.times import read_printed_time
from grader.errors import UsageError

NAME = "Moodle"

_UPLOAD = re.compile(r"(?P<name>.*?)_+(?:(?P<number>\d+)_)?assignsubmission_[a-z]+_?(?P<file>.*)")
# A member's name has two words or more and no digit, unlike the end of "Team-Red" or "Lab-Team 2".
_MEMBERS_COPY = re.compile(r"(?P<group>.+?)-[^\W\d]\D* \D+$")
# What Moodle's clean_filename() removes. Of "&amp;" it leaves the end.
_NOT_IN_FILE_NAMES = re.compile(r"""[\x00-\x1f&<>"`|':\\/]|amp;""")

_PARTICIPANT = re.compile(r"\D*\d+")
_LAST_MODIFIED = re.compile(r"(\D+)\((\D+)\)")  # "Last modified (submission)" and "... (grade)"
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


_READS_ONLY_ENGLISH = (
    "Moodle reads only English dates on import, so it may skip the rows that were graded "
    "before. Allow updating of records that have been modified more recently."
)
_LOOK_LIKE_GROUPS = (
    "These look like groups, and only Moodle's worksheet says who is in each. "
    "For a feedback zip that Moodle can take, give the worksheet as --gradebook."
)
_MAY_BE_GROUPS = (
    "If this is group work, give Moodle's worksheet as --gradebook before you upload the "
    "feedback zip. Without it, a group's report can reach the wrong student."
)


def read_download(entries: list[Entry]) -> tuple[list[Student], list[Entry]]:
    """Returns the students or groups that Moodle's names give, and the other entries."""
    uploads: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    rest = []
    for entry in entries:
        match = _UPLOAD.fullmatch(entry.name)
        if not match:
            rest.append(entry)
            continue
        files = uploads[match["name"], match["number"] or ""]
        if entry.is_folder:
            files += entry.children()
        else:
            files.append(replace(entry, name=match["file"] or entry.name))
    return [_student(name, number, files) for (name, number), files in uploads.items()], rest


def _student(name: str, number: str, files: list[Entry]) -> Student:
    attempts = (Attempt(tuple(files)),)
    if not number:  # the default group, for those who are in no other
        return Student(name, attempts, name, NAME)
    nicknames = (f"Participant {number}", f"{name}_{number}")
    feedback = _feedback_path(name, number)
    if words.is_among(name, words.PARTICIPANT):  # anonymous marking
        name = ""
    return Student(number, attempts, name, NAME, nicknames=nicknames, feedback=feedback)


def _feedback_path(name: str, participant: str) -> str:
    """Returns where Moodle looks for a participant's feedback. It goes by the number alone."""
    label = _as_in_folders(name).lstrip(".~ ") or "Participant"
    return f"{label}_{participant}_assignsubmission_file_/feedback.html"


def _as_in_folders(name: str) -> str:
    """Returns a person's or a group's name as the download spells it."""
    text = unicodedata.normalize("NFC", html.unescape(name)).replace("_", " ")
    return " ".join(_NOT_IN_FILE_NAMES.sub("", text).split())


def _is_a_members_copy(folder_name: str, group: str) -> bool:
    """Before Moodle 4.1, each member has a copy of the group's work, named "Group-Member"."""
    return bool(group) and _as_in_folders(folder_name).startswith(f"{_as_in_folders(group)}-")


def _may_be_a_group(student: Student) -> bool:
    """Guesses from the name, for when there is no worksheet to tell."""
    is_the_default_group = not student.feedback
    return is_the_default_group or bool(words.GROUP_NAME.search(student.name))


def _group_in(folder_name: str) -> str:
    """Guesses "Team 7" from "Team 7-Mira Okafor", a member's copy. Otherwise it returns ""."""
    match = _MEMBERS_COPY.match(folder_name)
    if match and words.GROUP_NAME.search(match["group"]):
        return match["group"]
    return ""


class Worksheet(Sheet):
    """The offline grading worksheet of one assignment, in any language.

    A column is found by its title, or else by its place and what it holds. Moodle's order is:
    identifier, [name, logins], status, [opening, due and cut-off dates], [group], [marker], grade,
    maximum or scale, [workflow], can be changed, [submitted, online text], graded, [feedback].
    """

    has_lasting_ids = False
    refuses_extra = True
    advice_on_zeros = "some versions of Moodle skip a zero on import, so check these there"

    def __init__(self, table: Table, due: datetime | None) -> None:
        if _is_the_ordinary_export(table.header):
            raise UsageError(
                f"{table.path} is Moodle's ordinary export of grades, but the kit needs the "
                'assignment\'s grading worksheet. Enable "Offline grading worksheet" under its '
                'feedback types, then choose "Download grading worksheet" among its submissions.'
            )
        super().__init__(table, due)
        self._identifier = self._titled(words.IDENTIFIER) or 0
        self._rows = [row for row in table.rows if _PARTICIPANT.fullmatch(row[self._identifier])]
        self._submitted, self._graded = self._find_times()
        self._scale = self._titled(words.SCALE) or self._find_scale()
        self._maximum = self._titled(words.MAXIMUM) or self._find_maximum()
        self._grade = self._titled(words.GRADE)
        if self._grade is None:
            self._grade = _before(self._scale or self._maximum)
        self._can_be_changed = self._titled(words.CAN_BE_CHANGED) or self._find_lock()
        self._status = self._titled(words.STATUS)
        self._logins = self._find_logins()
        self._name = self._titled(words.FULL_NAME)
        if self._name is None:
            self._name = self._find_name()
        self._due_date = self._titled(words.DUE_DATE) or self._find_due_date()
        self._group = self._titled(words.GROUP)
        self._possible_group = self._group or self._find_group()
        self._deadlines = _Deadlines([row[self._due_date] for row in self._rows], due)

    @staticmethod
    def is_header(cells: list[str]) -> bool:
        if _last_modified_columns(cells) or _is_the_ordinary_export(cells):
            return True
        # "ID" is Moodle's German title, but any table could have it.
        identifiers = [cell for cell in cells if plain_title(cell) != "id"]
        has_identifier = any(words.is_among(cell, words.IDENTIFIER) for cell in identifiers)
        return has_identifier and any(words.is_among(cell, words.GRADE) for cell in cells)

    def columns(self) -> list[Column]:
        if self._grade is None:
            return []
        maximum = min(filter(None, map(read_points, self._values(self._maximum))), default=None)
        scale = tuple(self._usual_value(self._scale).splitlines())
        return [Column(self._grade, self.table.header[self._grade], maximum, scale=scale)]

    def read_people(self) -> list[Person]:
        return [self._person(row) for row in self._rows]

    def match(self, student: Student) -> Match:
        """Returns the members of the group that the folder is named for, or its participant."""
        numbered = self.by_id.find(student.download_id)
        named = [person for person in numbered if _has_name_of(student, person)]
        members = self._by_group.find(student.name)
        if members:
            return _group_match(members, named)
        if numbered and not named:
            return Match(doubt=f"The worksheet gives its number to {numbered[0].label}")
        return one_of(named)

    @cached_property
    def _by_group(self) -> Index:
        return Index(self.people, lambda person: [person.group], _as_in_folders)

    def as_listed(self, student: Student, match: Match) -> list[Student]:
        if match.people:
            return [_participant(student, person, match.group) for person in match.people]
        if not student.feedback:
            return [student]
        # The number may be someone else's, and Moodle would give them the feedback.
        id = f"{student.name or 'Participant'}_{student.download_id}"
        return [replace(student, id=id, nicknames=(), feedback="")]

    def identity_columns(self) -> list[int]:
        """The import needs the time of grading. It would also restore the exported comments."""
        who = [self._identifier, self._name, *self._logins, self._status, self._group]
        terms = [self._maximum, self._scale, self._can_be_changed, self._submitted, self._graded]
        return [column for column in who + terms if column is not None]

    def keeps_ungraded_row(self, row: Row, column: Column) -> bool:
        """Moodle skips a blank grade, and a row that has changed since the export."""
        return bool(_PARTICIPANT.fullmatch(row[self._identifier]))

    def notices(self, download_is_ours: bool) -> list[Notice]:
        notices = []
        if not self._deadlines.agree:
            usual = f"{self._deadlines.usual:%Y-%m-%d %H:%M}"
            problem = f"Nobody's due date in the worksheet is the deadline, {usual}."
            notices.append(Notice(f"{problem} Each student gets the later of the two."))
        is_english = self.table.column("Grade") is not None
        if not is_english and any(map(_YEAR.search, self._values(self._graded))):
            notices.append(Notice(_READS_ONLY_ENGLISH))
        return notices

    def _person(self, row: Row) -> Person:
        status = row[self._status]  # the only date that it can hold is an extension's
        unread_deadline = _unread_date(status) or _unread_date(row[self._due_date])
        submitted = read_printed_time(row[self._submitted])
        if unread_deadline:  # they may well be on time
            submitted = None
        number = re.sub(r"\D", "", row[self._identifier])
        return Person(
            row,
            number,
            nicknames=(f"Participant {number}",),
            name=row[self._name],
            logins=filled_cells(row, self._logins),
            section=row[self._group],
            group=row[self._possible_group],
            has_work=row[self._submitted] not in ("", "-"),
            is_draft=words.starts_with(status, words.DRAFT),
            is_locked=words.is_among(row[self._can_be_changed], words.NO),
            submitted=submitted,
            due=self._deadlines.own(row[self._due_date], status),
            unread_date=unread_deadline or _unread_date(row[self._submitted]),
        )

    def _titled(self, spellings: tuple[str, ...]) -> int | None:
        for spelling in spellings:
            for index, title in enumerate(self.table.header):
                if words.is_among(title, (spelling,)):
                    return index
        return None

    def _values(self, column: int | None) -> set[str]:
        return {row[column] for row in self._rows} - {""}

    def _usual_value(self, column: int | None) -> str:
        """Returns what the column holds in every row, or "" if the rows differ."""
        values = self._values(column)
        return values.pop() if len(values) == 1 else ""

    def _find_times(self) -> tuple[int | None, int | None]:
        submitted = self.table.column("Last modified (submission)")
        graded = self.table.column("Last modified (grade)")
        if submitted is None and graded is None:
            submitted, graded = _last_modified_columns(self.table.header) or (None, None)
        if graded is None:  # an assignment without submissions has no first of the pair
            graded = self._last_bracketed_title()
        return submitted, graded

    def _last_bracketed_title(self) -> int | None:
        for index in reversed(range(len(self.table.titles))):
            if _LAST_MODIFIED.fullmatch(self.table.titles[index]):
                return index
        return None

    def _before_the_times(self) -> range:
        """Returns the columns that could describe the grade, from the right."""
        end = self._submitted or self._graded or len(self.table.header)
        return range(end - 1, 1, -1)

    def _find_scale(self) -> int | None:
        for index in self._before_the_times():
            if "\n" in self._usual_value(index):
                return index
        return None

    def _find_maximum(self) -> int | None:
        grade = self._titled(words.GRADE) or 0
        for index in self._before_the_times():
            if index > grade and not self._scale and read_number(self._usual_value(index)):
                return index
        return None

    def _find_lock(self) -> int | None:
        column = _before(self._submitted)
        if column in (self._grade, self._maximum, self._scale):
            return None
        return column

    def _find_name(self) -> int | None:
        """With anonymous marking there is none, and the status comes second."""
        second = self._identifier + 1
        if second in (self._status, self._grade, self._titled(words.GROUP), *self._logins):
            return None
        if self._status is None and len(self._values(second)) <= len(self._rows) / 2:
            return None  # names seldom repeat, as a status does
        return second

    def _find_logins(self) -> list[int]:
        logins = []
        for index, title in enumerate(self.table.header):
            values = self._values(index)
            holds_addresses = bool(values) and all("@" in value for value in values)
            is_before_grade = index < (self._grade or 0)
            if words.is_among(title, words.LOGINS) or (holds_addresses and is_before_grade):
                logins.append(index)
        return logins

    def _find_due_date(self) -> int | None:
        """It is the middle one of the three dates that follow the status."""
        if self._status is None or self._grade is None:
            return None
        middle = self._status + 2
        if middle + 1 < self._grade and all(map(_YEAR.search, self._values(middle))):
            return middle
        return None

    def _find_group(self) -> int | None:
        """Under an unknown title, this may be some other column. Then no folder has its names."""
        if self._status is not None:
            return None  # the language is known, so the title would have been
        column = _before(self._grade)
        if column in (self._identifier, self._name, *self._logins):
            return None
        return column


class _Deadlines:
    """Once anyone has an override, the worksheet gives everyone a date, without saying whose."""

    def __init__(self, cells: list[str], course_due: datetime | None) -> None:
        dates = set(map(read_printed_time, set(cells)))
        self.usual = datetime.min
        if course_due:  # as the worksheet would print it
            self.usual = course_due.replace(second=0, microsecond=0, tzinfo=None)
        self.agree = self.usual in dates or None in dates or not course_due

    def own(self, due_date: str, status: str) -> datetime | None:
        """Returns a participant's extension, or else their override.

        If the course's deadline is not Moodle's, an earlier date may be just Moodle's usual one.
        A later date always counts, so that nobody is late whom Moodle shows as on time.
        """
        date, extension = read_printed_time(due_date), read_printed_time(status)
        # An extension that the deadline has since overtaken must not cut anyone's time.
        if extension and extension > (date or self.usual):
            date = extension
        if date is None or date == self.usual:
            return None
        if date < self.usual and not self.agree:
            return None
        return date


def _is_the_ordinary_export(header: list[str]) -> bool:
    return any(
        title.strip().endswith(words.SHOWN_AS) or words.is_among(title, words.LAST_DOWNLOADED)
        for title in header
    )


def _last_modified_columns(header: list[str]) -> tuple[int, int] | None:
    """Finds the two titles that differ only in their brackets, as they do in every language."""
    by_start = defaultdict(list)
    for index, title in enumerate(header):
        match = _LAST_MODIFIED.fullmatch(plain_title(title))
        if match:
            by_start[match[1]].append(index)
    for places in by_start.values():
        if len(places) == 2:
            return places[0], places[1]
    return None


def _before(column: int | None) -> int | None:
    return column - 1 if column else None


def _unread_date(cell: str) -> str:
    if _YEAR.search(cell) and read_printed_time(cell) is None:
        return cell
    return ""


def _group_match(members: list[Person], namesakes: list[Person]) -> Match:
    groups = sorted({member.group for member in members})
    if len(groups) > 1:
        return Match(doubt=f"It could be the work of {' or '.join(groups)}", candidates=members)
    for person in namesakes:
        if person.name and person not in members:
            doubt = f"It could be the work of the group {groups[0]} or of {person.label}"
            return Match(doubt=doubt, candidates=[*members, person])
    return Match(members, group=groups[0])


def _has_name_of(student: Student, person: Person) -> bool:
    if not student.name:  # anonymous marking, in which a group would still be named
        return True
    folder = _as_in_folders(student.name)
    if name_key(folder) == name_key(_anonymous_name(person)):
        return True
    if not person.name:
        return not person.group or _is_a_members_copy(folder, person.group)
    own = folder.removeprefix(f"{_as_in_folders(person.group)}-")
    name = _as_in_folders(person.name)
    if name_key(own) == name_key(name):
        return True
    # Sites may add a user name or a middle name on one side. A group's name gets no such benefit.
    if person.group or _may_be_a_group(student):
        return False
    shorter, longer = sorted([name_words(own), name_words(name)], key=len)
    return len(shorter) > 1 and shorter < longer


def _anonymous_name(person: Person) -> str:
    """Returns "Participant" in the worksheet's language."""
    return _as_in_folders(re.sub(r"\d+$", "", person.row[0]))


def _participant(folder: Student, person: Person, group: str) -> Student:
    """Returns one row of the worksheet as a student, with the work in their folder."""
    if group:
        student = Student(person.id, (), person.name, group=group, group_id=folder.download_id)
    else:
        student = Student(person.id, (), person.name or folder.name, nicknames=folder.nicknames)
        if _is_a_members_copy(folder.name, person.group):
            student = replace(student, group=person.group)
    student = replace(
        student,
        system=NAME,
        attempts=(replace(folder.attempts[0], time=person.submitted),),
        feedback=_feedback_path(student.name, person.id),
    )
    if student.group:
        student = student.flagged("group", f"This is the work of the group {student.group}.")
    if person.is_draft:
        student = student.flagged("draft", "Moodle has this work as a draft, not as submitted.")
    if person.unread_date:
        told = f"The date in {person.unread_date!r} cannot be read, so lateness is not judged."
        student = student.flagged("unsure-time", told)
    return student


def _without_the_worksheet(students: list[Student]) -> tuple[list[Student], Notice]:
    """Moodle would take a group's number for a participant's, and give them the group's report."""
    if not any(student.system == NAME and _may_be_a_group(student) for student in students):
        return students, Notice(_MAY_BE_GROUPS)
    unsent = [replace(each, feedback="", group=_group_in(each.name)) for each in students]
    return unsent, Notice(_LOOK_LIKE_GROUPS)


LMS = Lms(
    NAME,
    read_download,
    sheet=Worksheet,
    export="Moodle's grading worksheet",
    has_times_in_export=True,
    without_export=_without_the_worksheet,
    where_to_import="in the assignment, Upload grading worksheet",
    where_to_upload="in the assignment, Upload multiple feedback files in a zip",
)
