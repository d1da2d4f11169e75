"""Canvas: a flat zip of an assignment's or a quiz's uploads, and the gradebook CSV."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from grader.course.entries import Entry
from grader.course.lms.interface import (
    Column,
    Found,
    Lms,
    Match,
    Person,
    Sheet,
    one_of,
    read_points,
    split_by_name,
)
from grader.course.students import Attempt, Index, Student, letters_of, number_key
from grader.course.tables import Row, plain_title

NAME = "Canvas"

# An assignment's upload is named name_[LATE_]user_attachment_file.
_ANONYMOUS = r"(?P<late>LATE_)?(?P<name>)(?P<user>anon_[A-Za-z0-9]{5})_"
_NAMED = r"(?P<name>[^\s.]*?)_(?P<late>LATE_|late_)?(?P<user>{id})_"
_FILE = r"(?:(?P<attachment>{id})_(?P<file>.+)|(?:text|link)\.html)"
# A quiz's has nothing between the name and the id, and does not say whether it is late.
_QUIZ = r"(?P<name>(?:(?!_\d+_\d+_)[^\s.])*?)(?P<user>[1-9]\d*)_question_\d+_"
_UPLOAD_NAMES = (
    re.compile(_QUIZ + r"(?P<attachment>\d+)_(?P<file>.+)"),
    re.compile(_ANONYMOUS + _FILE.format(id=r"\d+")),
    re.compile((_NAMED + _FILE).format(id=r"[1-9]\d\d+")),  # first, as a group may be team_7
    re.compile((_NAMED + _FILE).format(id=r"[1-9]\d*")),
)
# Canvas adds -1 to -7, and then a UUID, to a file name that a student has used before.
_REPEAT = re.compile(r"-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)+$)")

_ASSIGNMENT_TITLE = re.compile(r"(?P<title>.*?)[\s_]*\((?P<id>\d+)\)")
# The import takes any column with these words for one of its own totals, and drops it.
_DROPPED_TITLE = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_DROPPED = "Canvas drops a column with {!r} in its title. Rename the assignment, and export again."
_NAME_TITLES = ("Student", "LastName", "FirstName")
_LOGIN_TITLES = ("SIS User ID", "SIS Login ID", "Integration ID")
_TEST_STUDENT = "Student, Test"


class _Upload(NamedTuple):
    attachment: int  # rises with each upload; 0 for a typed answer or a link
    file: Entry
    is_late: bool | None


def read_download(entries: list[Entry]) -> Found:
    """Returns the students that Canvas's file names give, and the other entries."""
    named, rest = split_by_name([each for each in entries if not each.is_folder], *_UPLOAD_NAMES)
    owners = defaultdict(list)
    for match, entry in named:
        file = replace(entry, name=match["file"] or entry.name)
        is_late = bool(match["late"]) if "late" in match.re.groupindex else None
        upload = _Upload(int(match["attachment"] or 0), file, is_late)
        owners[match["name"], match["user"]].append(upload)
    # In hw_1_2026_okafor.py or nunez_2026_12_hw.py, the whole class has one "user id".
    attachments = {match["attachment"] for match, _ in named}
    is_one_student = len(owners) == 1 and len(attachments) == len(named)
    if len({user for _, user in owners}) == 1 and not is_one_student:
        return [], entries
    students = [_student(name, user, uploads) for (name, user), uploads in owners.items()]
    return students, rest + [entry for entry in entries if entry.is_folder]


def _student(name: str, user: str, uploads: list[_Upload]) -> Student:
    files = {}
    for upload in sorted(uploads, key=lambda each: -each.attachment):
        own_name = _REPEAT.sub("", upload.file.name)
        if own_name in files:  # the latest upload keeps the name, and so is the one graded
            own_name = f"earlier upload {upload.attachment}/{own_name}"
        files[own_name] = replace(upload.file, name=own_name)
    is_late, feedback = None, ""
    if uploads[0].is_late is not None:  # a quiz takes no feedback files
        is_late, feedback = any(each.is_late for each in uploads), _feedback(name, user, uploads)
    attempts = (Attempt(tuple(files[each] for each in sorted(files)), marked_late=is_late),)
    nicknames = (name, f"{name}_{user}")
    return Student(user, attempts, "", NAME, (), nicknames, feedback, rough_name=name)


def _feedback(name: str, user: str, uploads: list[_Upload]) -> str:
    """Canvas shows feedback under the name of the attachment that it answers."""
    attached = [upload for upload in uploads if upload.attachment]
    if not attached:
        return ""
    upload = max(attached, key=lambda each: each.file.suffix in ("py", "txt"))
    label = name.replace("_", "")
    if label.isdigit():  # Canvas takes the first two all-digit fields for the ids
        label = "student"
    kind = "zip" if upload.file.suffix == "zip" else "txt"
    return f"{label}_{user}_{upload.attachment}_feedback.{kind}".removeprefix("_")


class Export(Sheet):
    """The export of Canvas's whole gradebook."""

    @staticmethod
    def is_header(cells: list[str]) -> bool:
        titles = set(map(plain_title, cells))
        return {"student", "id"} <= titles or {"lastname", "firstname", "id", "section"} <= titles

    def columns(self) -> list[Column]:
        exported = self.table.titles_like(_ASSIGNMENT_TITLE)
        titles = {index: (match["title"], match["id"]) for index, match in exported.items()}
        section = self.table.column("Section")
        if not titles and section is not None:  # a column added by hand has no id
            for index, title in enumerate(self.table.header[section + 1 :], section + 1):
                titles[index] = title.strip(), ""
        points = next(filter(_is_points_possible, self.table.rows), Row(0, []))
        columns = []
        for index, (title, id) in titles.items():
            dropped = _DROPPED_TITLE.search(title)
            problem = _DROPPED.format(dropped[0]) if dropped else ""
            if title and "read only" not in points[index]:
                columns.append(
                    Column(index, title, read_points(points[index]), id, problem=problem)
                )
        return columns

    def person_in(self, row: Row) -> Person | None:
        table = self.table
        id = row[table.column("ID")]
        name, logins = ", ".join(table.cells(row, *_NAME_TITLES)), table.cells(row, *_LOGIN_TITLES)
        if name == _TEST_STUDENT or not (id or logins):
            return None
        return Person(row, number_key(id) or id, name, logins, row[table.column("Section")])

    def match(self, student: Student) -> Match | None:
        """A name that ends in a digit runs into the id in a quiz's upload, as in lee_sam24021."""
        people = self._by_quiz_label.find(student.rough_name + student.download_id)
        if people and student.attempts[0].marked_late is None:
            return one_of(people)
        return super().match(student)

    @cached_property
    def _by_quiz_label(self) -> Index[Person]:
        return Index({person: [person.name + person.id] for person in self.people}, letters_of)

    def identity_columns(self) -> list[int]:
        return self.table.columns(*_NAME_TITLES, "ID", *_LOGIN_TITLES, "Root Account", "Section")

    def keeps_ungraded_row(self, row: Row, column: Column) -> bool:
        """Canvas posts every cell that differs from the live grade, even a blank one."""
        return _is_points_possible(row)

    def notices(self, download_is_ours: bool) -> list[str]:
        form = self.table.form
        if form.encoding == "utf-8" and form.separator in ",;":
            return []
        return ["Canvas imports only CSV UTF-8, which your export is not. Save the copy so first."]


def _is_points_possible(row: Row) -> bool:
    return "pointspossible" in map(plain_title, row.cells)


LMS = Lms(
    NAME,
    read_download,
    has_everyday_names=True,
    sheet=Export,
    export="Canvas's gradebook",
    where_to_import="Grades, Import",
    where_to_upload="in the assignment, Re-Upload Submissions",
)
