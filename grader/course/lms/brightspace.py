"""D2L Brightspace: `user-assignment - Name - time` folders or files, and the grade import CSV."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from grader.course.entries import Entry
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
from grader.course.students import Attempt, Student, number_key
from grader.course.tables import Row, plain_title
from grader.course.times import read_printed_time

NAME = "Brightspace"

# Sites differ in the spaces around a dash. With none at all, it is part of a name unless a date
# follows.
_DASH = r" *- +"
_WHEN = r"[^-]*\b20\d\d\b[^-]*\d\d[^-]*?|20\d\d-\d\d-\d\d [^-]*?"
_UPLOAD = re.compile(
    rf"(?P<folder>(?P<user>\d+)-\d+{_DASH}(?P<name>.+?)"
    rf"(?:{_DASH}| -|-(?=\d|\w+\.? \d))(?P<when>{_WHEN}))"
    r"(?: *- *(?P<file>.+))?"
)
_PARTICLE = r"(?:van|von|d[aeiou]|de[lnr]|dos|l[ae]|[ae]l|bin|te[nr]) "  # starts a surname
_LOGIN_AND_NAME = (
    re.compile(r"(?P<name>.*?[^\W\d_].*?)[ ,-]+\(?(?P<login>\w*\d{4}\w*)\)?"),  # a student number
    re.compile(rf"(?P<login>\S+?){_DASH}(?P<name>.+)"),
    re.compile(rf"(?!{_PARTICLE})(?P<login>[a-z\d._@]+) (?P<name>[^a-z\s]\S* \S.*)"),
)

_GRADE_TITLE = re.compile(
    r"(?P<title>.*?)[\s_]+Points[\s_]Grade(?:.*Max[\s_]?Points:\s*(?P<maximum>[\d.,]+))?.*",
    re.IGNORECASE,
)
_IDENTIFIERS = ("Username", "OrgDefinedId")
_END_TITLE = "End-of-Line Indicator"


@dataclass
class _HandIn:
    folder: str
    name: str
    time: datetime | None
    files: list[Entry] = field(default_factory=list)


def read_download(entries: list[Entry]) -> tuple[list[Student], list[Entry]]:
    """Returns the students that Brightspace's names give, and the other entries."""
    users: dict[str, dict[str, _HandIn]] = defaultdict(dict)
    rest = []
    for entry in entries:
        match = _UPLOAD.fullmatch(entry.name)
        if not match:
            if entry.name.lower() != "index.html":  # Brightspace's own list of the hand-ins
                rest.append(entry)
            continue
        new = _HandIn(match["folder"], match["name"], read_printed_time(match["when"]))
        hand_in = users[match["user"]].setdefault(new.folder, new)
        if entry.is_folder:
            hand_in.files += entry.children()
        else:
            hand_in.files.append(replace(entry, name=match["file"] or entry.name))
    return [_student(user, list(users[user].values())) for user in users], rest


def _student(user: str, hand_ins: list[_HandIn]) -> Student:
    hand_ins.sort(key=_clock_time)
    attempts = tuple(Attempt(tuple(each.files), each.time) for each in hand_ins)
    last = hand_ins[-1]
    name, logins = _name_and_logins(last.name)
    student = Student(user, attempts, name, NAME, logins, feedback=f"{last.folder}/feedback.html")
    if len(attempts) > 1 and not all(attempt.time for attempt in attempts):
        return student.flagged(
            "attempt-order",
            "The dates of the attempts cannot be read, so the one graded may not be the last.",
        )
    return student


def _clock_time(hand_in: _HandIn) -> datetime:
    return (hand_in.time or datetime.min).replace(tzinfo=None)


def _name_and_logins(text: str) -> tuple[str, tuple[str, ...]]:
    """Some sites put the user name before the name, or the student number after it."""
    for pattern in _LOGIN_AND_NAME:
        match = pattern.fullmatch(text)
        if match:
            return match["name"], (match["login"],)
    return text, ()


class GradeFile(Sheet):
    """The export of grade items as points."""

    advice_on_extra = "Brightspace caps them unless the item has Can Exceed"

    @staticmethod
    def is_header(cells: list[str]) -> bool:
        titles = set(map(plain_title, cells))
        if titles.isdisjoint(map(plain_title, _IDENTIFIERS)):
            return False
        return plain_title(_END_TITLE) in titles or any(map(_GRADE_TITLE.fullmatch, cells))

    def columns(self) -> list[Column]:
        columns = []
        for index, title in enumerate(self.table.header):
            match = _GRADE_TITLE.fullmatch(title.strip())
            if match:
                columns.append(Column(index, match["title"], read_points(match["maximum"] or "")))
        return columns

    def read_people(self) -> list[Person]:
        """No export holds the number that the download gives, so nobody here has an `id`."""
        table = self.table
        login_columns = table.columns(*_IDENTIFIERS, "Email")
        name_columns = table.columns("First Name", "Last Name")
        section_column = table.column("Sections", "Section")
        people = []
        for row in table.rows:
            bare = [cell.lstrip("#") for cell in filled_cells(row, login_columns)]
            logins = tuple(filter(None, bare))
            if logins and not self._is_added_by_hand(row):
                name = " ".join(filled_cells(row, name_columns))
                people.append(Person(row, "", name, logins, row[section_column]))
        return people

    def match(self, student: Student) -> Match | None:
        """A student number settles it, if the export has those: a name could be a namesake's."""
        numbers = [login for login in student.logins if number_key(login)]
        column = self.table.column("OrgDefinedId")
        if not numbers or not any(row[column].strip("#") for row in self.table.rows):
            return None
        return one_of(self._by_student_number.find(*numbers))

    @cached_property
    def _by_student_number(self) -> Index:
        return Index(self.people, lambda person: person.logins, number_key)

    def notices(self, download_is_ours: bool) -> list[Notice]:
        if not download_is_ours or any(person.name for person in self.people):
            return []
        problem = "Brightspace's download may give only names, and the gradebook has none."
        return [Notice(f"{problem} Export it again with first and last names.")]

    def identity_columns(self) -> list[int]:
        """The import takes no names or addresses."""
        return self.table.columns(*_IDENTIFIERS)

    def keeps_ungraded_row(self, row: Row, column: Column) -> bool:
        return super().keeps_ungraded_row(row, column) and not self._is_added_by_hand(row)

    def _is_added_by_hand(self, row: Row) -> bool:
        """Tells a total or a remark, which lacks the # at both ends of an exported row."""
        return self.table.column(_END_TITLE) is not None and "#" not in "".join(row.cells)

    def finished(self, rows: list[list[str]]) -> list[list[str]]:
        """The import wants each row to end in #."""
        header, *body = rows
        return [[*header, _END_TITLE]] + [[*cells, "#"] for cells in body]


LMS = Lms(
    NAME,
    read_download,
    sheet=GradeFile,
    export="Brightspace's grades as points",
    where_to_import="Grades, Import",
    where_to_upload="in the assignment's submissions, Add Feedback Files",
)
