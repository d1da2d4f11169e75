"""All that the rest of the kit knows of an LMS.

To add one, write a module that ends in an `Lms`, and list it in `SYSTEMS`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from grader.course.entries import Entry
from grader.course.students import Index, Student, number_key
from grader.course.tables import Row, Table, read_number

BY_NUMBER = "Matched by a number written differently, as when a spreadsheet drops leading zeros"
_THOUSANDS = re.compile(r"(?<=\d)[.,\s'](?=\d{3}[.,])")

Found = tuple[list[Student], list[Entry]]  # the students in a folder, and the entries left over


@dataclass(frozen=True)
class Column:
    """A column that can take an assignment's grades."""

    index: int
    title: str  # without the id or points that the system adds
    maximum: float | None = None
    id: str = ""  # which outlasts a new title
    scale: tuple[str, ...] = ()  # such as Fail and Pass, where the column takes no points
    problem: str = ""  # why the system would not import it


@dataclass(frozen=True, eq=False)
class Person:
    """One student's row. Two rows are two people, even if they hold the same."""

    row: Row
    id: str  # as the same system's download gives it; empty if the two share none
    name: str
    logins: tuple[str, ...] = ()
    section: str = ""
    # Few exports say the rest.
    nicknames: tuple[str, ...] = ()
    has_work: bool = False
    is_locked: bool = False
    due: datetime | None = None  # their own deadline, with no zone, if it is not the course's
    unread_date: str = ""  # a cell whose date cannot be read

    @property
    def id_or_login(self) -> str:
        """What best identifies them. Every person has one or the other."""
        return self.id or self.logins[0]

    @property
    def label(self) -> str:
        """The name with the id, which tells namesakes apart."""
        return f"{self.name} ({self.id_or_login})" if self.name else self.id_or_login


@dataclass(frozen=True)
class Match:
    """The rows that a submission belongs to, or why it has none."""

    people: Sequence[Person] = ()  # only a group has several
    doubt: str = "No row of the gradebook fits"
    candidates: Sequence[Person] = ()  # whose it may be, if there is a doubt
    remark: str = ""  # how it was matched, if the instructor should check that
    weakness: int = 0  # of the evidence; the LMS's own id is the strongest, with 0
    group: str = ""


def one_of(people: Sequence[Person], remark: str = "", weakness: int = 0) -> Match:
    """Returns a match if exactly one row fits."""
    if len(people) > 1:
        labels = " or ".join(person.label for person in people)
        return Match(doubt=f"It could be the work of {labels}", candidates=people)
    return Match(people, remark=remark, weakness=weakness)


class Sheet(ABC):
    """One system's export of its gradebook. `due` is the course's deadline."""

    has_lasting_ids = True  # they mean the same person outside this one assignment
    refuses_extra = False  # a grade above the column's maximum
    on_extra = ""  # what to say of one, with {} for that maximum, if it may not get through
    advice_on_zeros = "check these before you import"

    def __init__(self, table: Table, due: datetime | None) -> None:
        self.table = table
        self.people = list(filter(None, map(self.person_in, table.rows)))
        ids = {person: [person.id] for person in self.people}
        self.by_id, self._by_number = Index(ids), Index(ids, number_key)

    @staticmethod
    @abstractmethod
    def is_header(cells: list[str]) -> bool:
        """Tells whether a row is the header of this system's export."""

    @abstractmethod
    def columns(self) -> list[Column]:
        """Returns the columns that could take this assignment's grades."""

    @abstractmethod
    def person_in(self, row: Row) -> Person | None:
        """Returns the row's student, unless it only describes or sums the columns."""

    @abstractmethod
    def identity_columns(self) -> list[int]:
        """Returns the columns to write beside the grade. Importing them changes nothing."""

    def match(self, student: Student) -> Match | None:
        """Finds the rows for work from this system's own download. None leaves it to likeness."""
        people = self.by_id.find(student.download_id)
        if people:
            return one_of(people)
        return one_of(self._by_number.find(student.download_id), BY_NUMBER, weakness=1)

    def as_listed(self, student: Student, match: Match) -> list[Student]:
        """Returns such work as each matched row's student, or as one stranger's if none matched."""
        return [student]

    def notices(self, download_is_ours: bool) -> list[str]:
        """Returns what the instructor must know or do for this export to serve."""
        return []

    def keeps_ungraded_row(self, row: Row, column: Column) -> bool:
        """Tells whether to write such a row. Its exported grade would undo any later change."""
        return not row[column.index] and bool(self.person_in(row))

    def finished(self, rows: list[list[str]]) -> list[list[str]]:
        """Returns the rows, header first, with whatever else the import wants."""
        return rows


@dataclass(frozen=True)
class Lms:
    """One system."""

    name: str
    read_download: Callable[[list[Entry]], Found]
    has_everyday_names: bool = False  # a plain folder's files may happen to be named like its own
    sheet: type[Sheet] | None = None
    export: str = ""  # what to call that sheet, to someone who gave another
    # If that sheet alone has the groups and the hand-in times: this makes the download's students
    # safe to use without it, and says what that took.
    without_export: Callable[[list[Student]], tuple[list[Student], str]] | None = None
    where_to_import: str = ""  # its menus
    where_to_upload: str = ""


def split_by_name(
    entries: list[Entry], *patterns: re.Pattern[str]
) -> tuple[list[tuple[re.Match[str], Entry]], list[Entry]]:
    """Returns each entry whose name fits a pattern, with the first such match, and the others."""
    named, rest = [], []
    for entry in entries:
        match = next(filter(None, (each.fullmatch(entry.name) for each in patterns)), None)
        if match:
            named.append((match, entry))
        else:
            rest.append(entry)
    return named, rest


def files_in(entry: Entry, name: str | None) -> list[Entry]:
    """Returns what a folder holds, or a file under the `name` that the student gave it."""
    return entry.children() if entry.is_folder else [replace(entry, name=name or entry.name)]


def read_points(text: str) -> float | None:
    """Reads a number as an LMS prints it, which may have a mark for thousands: 1,000.00."""
    return read_number(_THOUSANDS.sub("", text))
