"""Canvas: a flat zip of an assignment's or a quiz's uploads, and the gradebook CSV."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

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
from grader.course.students import Attempt, Student, number_key, words_in
from grader.course.tables import Row, plain_title

NAME = "Canvas"

# An assignment's upload is named name_[LATE_]user_attachment_file.
_ANONYMOUS = r"(?P<late>LATE_)?(?P<name>)(?P<user>anon_[A-Za-z0-9]{5})_"
_NAMED = r"(?P<name>[^\s.]*?)_(?P<late>LATE_|late_)?(?P<user>{id})_"
_FILE = r"(?:(?P<attachment>{id})_(?P<file>.+)|(?:text|link)\.html)"
_UPLOAD_NAMES = (
    re.compile(_ANONYMOUS + _FILE.format(id=r"\d+")),
    re.compile((_NAMED + _FILE).format(id=r"[1-9]\d\d+")),  # first, as a group may be team_7
    re.compile((_NAMED + _FILE).format(id=r"[1-9]\d*")),
)
# A quiz's has nothing between the name and the id. An assignment's has two ids in front.
_QUIZ_UPLOAD = re.compile(
    r"(?P<name>(?:(?!_\d+_\d+_)[^\s.])*?)(?P<user>[1-9]\d*)"
    r"_question_\d+_(?P<attachment>\d+)_(?P<file>.+)"
)
# Canvas adds -1 to -7, and then a UUID, to a file name that a student has used before.
_REPEAT = re.compile(r"-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)+$)")

_ASSIGNMENT_TITLE = re.compile(r"(?P<title>.*?)[\s_]*\((?P<id>\d+)\)")
# The import takes any column with these words for one of its own totals, and drops it.
_DROPPED_TITLE = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_NAME_TITLES = ("Student", "LastName", "FirstName")
_LOGIN_TITLES = ("SIS User ID", "SIS Login ID", "Integration ID")
_TEST_STUDENT = "Student, Test"


class _Upload(NamedTuple):
    attachment: int  # rises with each upload; 0 for a typed answer or a link
    file: str
    name: str
    user: str
    is_late: bool | None  # a quiz's upload does not say
    entry: Entry


def read_download(entries: list[Entry]) -> tuple[list[Student], list[Entry]]:
    """Returns the students that Canvas's file names give, and the other entries."""
    by_owner = defaultdict(list)
    rest = []
    for entry in entries:
        upload = _upload(entry)
        if upload:
            by_owner[upload.name, upload.user].append(upload)
        else:
            rest.append(entry)
    if _only_looks_like_canvas(list(by_owner.values())):
        return [], entries
    return [_student(uploads) for uploads in by_owner.values()], rest


def _upload(entry: Entry) -> _Upload | None:
    if entry.is_folder:
        return None
    quiz = _QUIZ_UPLOAD.fullmatch(entry.name)
    if quiz:
        attachment = int(quiz["attachment"])
        return _Upload(attachment, quiz["file"], quiz["name"], quiz["user"], None, entry)
    for pattern in _UPLOAD_NAMES:
        match = pattern.fullmatch(entry.name)
        if match:
            attachment = int(match["attachment"] or 0)
            file = match["file"] or entry.name
            return _Upload(
                attachment, file, match["name"], match["user"], bool(match["late"]), entry
            )
    return None


def _only_looks_like_canvas(owners: list[list[_Upload]]) -> bool:
    """In hw_1_2026_okafor.py or nunez_2026_12_hw.py, the whole class has one "user id"."""
    users = {uploads[0].user for uploads in owners}
    if len(users) != 1:
        return False
    attachments = {upload.attachment for upload in owners[0]}
    return len(owners) > 1 or len(attachments) < len(owners[0])


def _student(uploads: list[_Upload]) -> Student:
    name, user = uploads[0].name, uploads[0].user
    is_late, feedback = None, ""
    if uploads[0].is_late is not None:  # nor does a quiz take feedback files
        is_late, feedback = any(upload.is_late for upload in uploads), _feedback_path(uploads)
    return Student(
        user,
        (Attempt(_as_named(uploads), marked_late=is_late),),
        system=NAME,
        nicknames=(name, f"{name}_{user}"),
        feedback=feedback,
        rough_name=name,
    )


def _as_named(uploads: list[_Upload]) -> tuple[Entry, ...]:
    """Where a name repeats, the latest upload keeps it, and so is the one graded."""
    files = {}
    for upload in sorted(uploads, key=attrgetter("attachment"), reverse=True):
        name = _REPEAT.sub("", upload.file)
        if name in files:
            name = f"earlier upload {upload.attachment}/{name}"
        files[name] = replace(upload.entry, name=name)
    return tuple(files[name] for name in sorted(files))


def _feedback_path(uploads: list[_Upload]) -> str:
    """Canvas shows feedback under the name of the attachment that it answers."""
    attached = [upload for upload in uploads if upload.attachment]
    if not attached:
        return ""
    texts = [upload for upload in attached if upload.file.lower().endswith((".py", ".txt"))]
    upload = (texts or attached)[0]
    label = upload.name.replace("_", "")
    if label.isdigit():  # Canvas takes the first two all-digit fields for the ids
        label = "student"
    kind = "zip" if upload.file.lower().endswith(".zip") else "txt"
    return f"{label}_{upload.user}_{upload.attachment}_feedback.{kind}".removeprefix("_")


class Export(Sheet):
    """The export of Canvas's whole gradebook."""

    @staticmethod
    def is_header(cells: list[str]) -> bool:
        titles = set(map(plain_title, cells))
        return {"student", "id"} <= titles or {"lastname", "firstname", "id", "section"} <= titles

    def columns(self) -> list[Column]:
        points = next(filter(_is_points_possible, self.table.rows), Row(0, []))
        columns = []
        for index, (title, id) in (self._exported_titles() or self._typed_titles()).items():
            if "read only" not in points[index]:
                maximum = read_points(points[index])
                columns.append(Column(index, title, maximum, id, problem=_problem_with(title)))
        return columns

    def read_people(self) -> list[Person]:
        table = self.table
        id_column, section_column = table.column("ID"), table.column("Section")
        name_columns, login_columns = table.columns(*_NAME_TITLES), table.columns(*_LOGIN_TITLES)
        people = []
        for row in table.rows:
            id = number_key(row[id_column]) or row[id_column]
            name = ", ".join(filled_cells(row, name_columns))
            logins = filled_cells(row, login_columns)
            if (id or logins) and name != _TEST_STUDENT:
                people.append(Person(row, id, name, logins, row[section_column]))
        return people

    def match(self, student: Student) -> Match | None:
        """A name that ends in a digit runs into the id in a quiz's upload, as in lee_sam24021."""
        people = self._by_quiz_label.find(student.rough_name + student.download_id)
        if people and student.attempts[0].marked_late is None:
            return one_of(people)
        return super().match(student)

    @cached_property
    def _by_quiz_label(self) -> Index:
        return Index(self.people, lambda person: [person.name + person.id], _letters_and_digits)

    def identity_columns(self) -> list[int]:
        return self.table.columns(*_NAME_TITLES, "ID", *_LOGIN_TITLES, "Root Account", "Section")

    def keeps_ungraded_row(self, row: Row, column: Column) -> bool:
        """Canvas posts every cell that differs from the live grade, even a blank one."""
        return _is_points_possible(row)

    def notices(self, download_is_ours: bool) -> list[Notice]:
        form = self.table.form
        if form.encoding == "utf-8" and form.separator in ",;":
            return []
        problem = "Canvas imports only CSV UTF-8, which your export is not."
        return [Notice(f"{problem} Save the copy so first.")]

    def _exported_titles(self) -> dict[int, tuple[str, str]]:
        titles = {}
        for index, title in enumerate(self.table.header):
            match = _ASSIGNMENT_TITLE.fullmatch(title.strip())
            if match:
                titles[index] = match["title"], match["id"]
        return titles

    def _typed_titles(self) -> dict[int, tuple[str, str]]:
        """A column added by hand has no id, and Canvas finds its assignment by the title."""
        section = self.table.column("Section")
        titles = {}
        for index, title in enumerate(self.table.header):
            if section is not None and index > section and title.strip():
                titles[index] = title.strip(), ""
        return titles


def _is_points_possible(row: Row) -> bool:
    return "pointspossible" in map(plain_title, row.cells)


def _problem_with(title: str) -> str:
    dropped = _DROPPED_TITLE.search(title)
    if not dropped:
        return ""
    return (
        f"Canvas drops on import any column with {dropped[0]!r} in its title. "
        "Rename the assignment there, and export again."
    )


def _letters_and_digits(label: str) -> str:
    return "".join(words_in(label))


LMS = Lms(
    NAME,
    read_download,
    has_everyday_names=True,
    sheet=Export,
    export="Canvas's gradebook",
    where_to_import="Grades, Import",
    where_to_upload="in the assignment, Re-Upload Submissions",
)
