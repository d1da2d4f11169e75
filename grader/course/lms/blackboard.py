"""Blackboard: a flat zip of `title_user_attempt_stamp_file` with receipts, and the grade file."""

import os
import re
from collections import defaultdict
from dataclasses import replace

from grader.course.entries import Entry
from grader.course.lms.interface import (
    Column,
    Found,
    Lms,
    Person,
    Sheet,
    read_points,
    split_by_name,
)
from grader.course.students import Attempt, Student
from grader.course.tables import Row, plain_title
from grader.course.times import read_printed_time
from grader.decoding import decode

NAME = "Blackboard"

# The owner is the assignment's title and the user name. The word "attempt" may be translated.
_UPLOAD = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
_RECEIPT_STUDENT = re.compile(r"(?m)[^:\n]+: *(?P<name>.*) \((?P<user>[^()\n]+)\) *$")
_RECEIPT_DATE = re.compile(r"(?m)^Date Submitted:(.*)")
_RECEIPT_FILE = re.compile(r"(?m)^\s*Original filename: *(.+?) *\n\s*Filename: *(.+?) *$")

_GRADE_TITLE = re.compile(r"(?P<title>.*?)[\s_]*(?:\[(?P<points>[^\]]*)\])?[\s_]*\|(?P<id>\d+)")
_IDENTITY = ("Last Name", "First Name", "Username", "Student ID")  # in their usual places


def read_download(entries: list[Entry]) -> Found:
    """Returns the students that Blackboard's names and receipts give, and the other entries."""
    named, rest = split_by_name(entries, _UPLOAD)
    owners: dict[str, dict[str, list[Entry]]] = defaultdict(dict)  # each hand-in, by its stamp
    receipts: dict[tuple[str, str], str] = defaultdict(str)
    signed: dict[str, tuple[str, str]] = {}  # by owner: a receipt's name and user name
    for match, entry in named:
        owner, stamp = match["owner"], f"{match['day']} {match['time'].replace('-', ':')}"
        files = owners[owner].setdefault(stamp, [])
        if match["file"]:
            files.append(entry)
            continue
        receipts[owner, stamp] = decode(entry.peek())
        if student := _RECEIPT_STUDENT.match(receipts[owner, stamp]):
            signed[owner] = student["name"], student["user"]

    strays = {entry.name: entry for entry in rest}
    title = _assignment_title(list(owners), signed)
    students = []
    for owner, hand_ins in owners.items():
        name, user = signed.get(owner, ("", owner.removeprefix(title)))
        attempts = []
        for stamp in sorted(hand_ins):
            attempts.append(_attempt(stamp, hand_ins[stamp], receipts[owner, stamp], strays))
        students.append(Student(user, tuple(attempts), name, NAME, logins=(user,)))
    return students, list(strays.values())


def _assignment_title(owners: list[str], signed: dict[str, tuple[str, str]]) -> str:
    """Both the title and a user name can hold underscores. A receipt shows where one ends."""
    for owner, (_, user) in signed.items():
        if owner.endswith(f"_{user}"):
            return owner.removesuffix(user)
    shared = os.path.commonprefix(owners)
    end = shared.rfind("_") if len(owners) > 1 else shared.find("_")
    return shared[: end + 1]


def _attempt(stamp: str, files: list[Entry], receipt: str, strays: dict[str, Entry]) -> Attempt:
    """Takes from `strays` the files whose names were mangled, but which the receipt lists."""
    listing = receipt.rpartition("\nFiles:")[2]  # above it, the student can type anything
    originals = {saved: original for original, saved in _RECEIPT_FILE.findall(listing)}
    as_named = []
    for file in files + [strays.pop(saved) for saved in originals if saved in strays]:
        name = originals.get(file.name) or _UPLOAD.sub(r"\g<file>", file.name)
        as_named.append(replace(file, name=name))
    line = _RECEIPT_DATE.search(receipt)
    time = read_printed_time(line[1]) if line else None
    return Attempt(tuple(as_named), time or read_printed_time(stamp))


class GradeFile(Sheet):
    """The Grade Center, downloaded for working offline."""

    @staticmethod
    def is_header(cells: list[str]) -> bool:
        return len(cells) > 1 and any(_GRADE_TITLE.fullmatch(cell.strip()) for cell in cells)

    def columns(self) -> list[Column]:
        columns = []
        for index, match in self.table.titles_like(_GRADE_TITLE).items():
            points = match["points"] or ""  # as in "Total Pts: 20 Score"
            number = "".join(re.findall(r"\d[\d.,]*", points)[:1])
            maximum = 100 if "percentage" in points.lower() else read_points(number)
            if "upto" not in plain_title(points):  # as a total has
                columns.append(Column(index, match["title"], maximum, match["id"]))
        return columns

    def person_in(self, row: Row) -> Person | None:
        last, first, user, number = (row[self._place(title)] for title in _IDENTITY)
        logins = (number,) if number else ()
        return Person(row, user, f"{first} {last}".strip(), logins) if user else None

    def identity_columns(self) -> list[int]:
        return [place for place in map(self._place, _IDENTITY) if place is not None]

    def _place(self, title: str) -> int | None:
        """Translated titles keep their usual places, before the grades."""
        if self.table.column("Username") is not None:
            return self.table.column(title)
        place = _IDENTITY.index(title)
        return None if any(map(_GRADE_TITLE.match, self.table.header[: place + 1])) else place


LMS = Lms(
    NAME,
    read_download,
    sheet=GradeFile,
    export="Blackboard's grade file",
    where_to_import="Grade Center, Work Offline, Upload",
)
