"""Blackboard: a flat zip of `title_user_attempt_stamp_file` with receipts, and the grade file."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.course.entries import Entry
from grader.course.lms.interface import (
    Column,
    Lms,
    Person,
    Sheet,
    filled_cells,
    read_points,
)
from grader.course.students import Attempt, Student
from grader.course.tables import plain_title
from grader.course.times import read_printed_time
from grader.decoding import decode
from grader.texts import shared_start

NAME = "Blackboard"

# The owner is the assignment's title and the user name. The word "attempt" may be translated.
_UPLOAD = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
_RECEIPT_STUDENT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<user>[^()\n]+)\) *$", re.MULTILINE)
_RECEIPT_DATE = re.compile(r"^Date Submitted:(.*)", re.MULTILINE)
_RECEIPT_FILE = re.compile(r"^\s*Original filename: *(.+?) *\n\s*Filename: *(.+?) *$", re.MULTILINE)

_GRADE_TITLE = re.compile(r"(?P<title>.*?)[\s_]*(?:\[(?P<points>[^\]]*)\])?[\s_]*\|(?P<id>\d+)")
_USUAL_PLACES = {"Last Name": 0, "First Name": 1, "Username": 2, "Student ID": 3}


@dataclass
class _HandIn:
    files: list[Entry] = field(default_factory=list)
    receipt: str = ""


_HandIns = dict[str, _HandIn]  # by the time in the files' names


def read_download(entries: list[Entry]) -> tuple[list[Student], list[Entry]]:
    """Returns the students that Blackboard's names and receipts give, and the other entries."""
    owners: dict[str, _HandIns] = defaultdict(dict)
    rest = []
    for entry in entries:
        match = _UPLOAD.fullmatch(entry.name)
        if not match:
            rest.append(entry)
            continue
        stamp = f"{match['day']} {match['time'].replace('-', ':')}"
        hand_in = owners[match["owner"]].setdefault(stamp, _HandIn())
        if match["file"]:
            hand_in.files.append(entry)
        else:
            hand_in.receipt = decode(entry.peek())
    strays = {entry.name: entry for entry in rest}
    title = _assignment_title(owners)
    students = []
    for owner, hand_ins in owners.items():
        students.append(_student(owner.removeprefix(title), hand_ins, strays))
    return students, [entry for entry in rest if entry.name in strays]


def _assignment_title(owners: dict[str, _HandIns]) -> str:
    """Both the title and a user name can hold underscores. A receipt shows where one ends."""
    for owner, hand_ins in owners.items():
        for hand_in in hand_ins.values():
            match = _RECEIPT_STUDENT.match(hand_in.receipt)
            if match and owner.endswith(f"_{match['user']}"):
                return owner.removesuffix(match["user"])
    first, last = min(owners, default=""), max(owners, default="")
    shared = first[: shared_start(first, last)]  # all between them in order share it too
    if len(owners) > 1:
        return shared[: shared.rfind("_") + 1]
    return shared[: shared.find("_") + 1]


def _student(user: str, hand_ins: _HandIns, strays: dict[str, Entry]) -> Student:
    name = ""
    attempts = []
    for stamp, hand_in in sorted(hand_ins.items()):
        match = _RECEIPT_STUDENT.match(hand_in.receipt)
        if match:
            name, user = match["name"], match["user"]
        time = _submitted(hand_in.receipt) or read_printed_time(stamp)
        attempts.append(Attempt(_as_named(hand_in, strays), time))
    return Student(user, tuple(attempts), name, NAME, logins=(user,))


def _as_named(hand_in: _HandIn, strays: dict[str, Entry]) -> tuple[Entry, ...]:
    """Takes from `strays` the files whose names were mangled, but which the receipt lists."""
    listing = hand_in.receipt.rpartition("\nFiles:")[2]  # above it, the student can type anything
    originals = {saved: original for original, saved in _RECEIPT_FILE.findall(listing)}
    mangled = [strays.pop(saved) for saved in originals if saved in strays]
    files = []
    for file in hand_in.files + mangled:
        name = originals.get(file.name) or _UPLOAD.sub(r"\g<file>", file.name)
        files.append(replace(file, name=name))
    return tuple(files)


def _submitted(receipt: str) -> datetime | None:
    line = _RECEIPT_DATE.search(receipt)
    if not line:
        return None
    return read_printed_time(line[1])


class GradeFile(Sheet):
    """The Grade Center, downloaded for working offline."""

    @staticmethod
    def is_header(cells: list[str]) -> bool:
        return len(cells) > 1 and any(_GRADE_TITLE.fullmatch(cell.strip()) for cell in cells)

    def columns(self) -> list[Column]:
        columns = []
        for index, title in enumerate(self.table.header):
            match = _GRADE_TITLE.fullmatch(title.strip())
            if not match:
                continue
            points = match["points"] or ""
            is_a_total = "upto" in plain_title(points)
            if not is_a_total:
                columns.append(Column(index, match["title"], _maximum(points), match["id"]))
        return columns

    def read_people(self) -> list[Person]:
        user = self._places("Username")
        names, numbers = self._places("First Name", "Last Name"), self._places("Student ID")
        people = []
        for row in self.table.rows:
            id = "".join(filled_cells(row, user))
            if id:
                name = " ".join(filled_cells(row, names))
                people.append(Person(row, id, name, filled_cells(row, numbers)))
        return people

    def identity_columns(self) -> list[int]:
        return self._places(*_USUAL_PLACES)

    def _places(self, *titles: str) -> list[int]:
        """Translated titles keep their usual places."""
        if self.table.column("Username") is not None:
            return self.table.columns(*titles)
        usual = [_USUAL_PLACES[title] for title in titles]
        return [place for place in usual if place < self._first_grade_column()]

    def _first_grade_column(self) -> int:
        is_grade = [bool(_GRADE_TITLE.fullmatch(title.strip())) for title in self.table.header]
        return is_grade.index(True)


def _maximum(points: str) -> float | None:
    """Reads "Total Pts: 20 Score". A column that shows percentages takes them too."""
    if "percentage" in points.lower():
        return 100
    number = re.search(r"\d[\d.,]*", points)
    if not number:
        return None
    return read_points(number[0])


LMS = Lms(
    NAME,
    read_download,
    sheet=GradeFile,
    export="Blackboard's grade file",
    where_to_import="Grade Center, Work Offline, Upload",
)
