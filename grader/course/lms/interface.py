"""All that the rest of the kit knows of an LMS.

To add one, write a module that ends in an `Lms`, and list it in `SYSTEMS`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from grader.course.entries import Entry
from grader.course.pages.summary import Notice
from grader.course.students import Student, number_key
from grader.course.tables import Row, Table, read_number

BY_NUMBER = (
    "Matched by a number that is written differently, as when a spreadsheet drops leading zeros"
)
_THOUSANDS = re.compile(r"(?<=\d)[.,\s'](?=\d{3}[.,])")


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
    # Few exports say the rest. Their times have no zone.
    nicknames: tuple[str, ...] = ()
    group: str = ""
    has_work: bool = False
    is_draft: bool = False
    is_locked: bool = False
    submitted: datetime | None = None
    due: datetime | None = None  # their own deadline, where that is not the course's
    unread_date: str = ""  # a cell whose date cannot be read

    @property
    def id_or_login(self) -> str:
        """What best identifies them. Every person has one or the other."""
        return self.id or self.logins[0]

    @property
    def label(self) -> str:
        """The name with the id, which tells namesakes apart."""
        if not self.name:
            return self.id_or_login
        return f"{self.name} ({self.id_or_login})"


@dataclass(frozen=True)
class Match:
    """The rows that a submission belongs to, or why it has none."""

    people: Sequence[Person] = ()  # only a group has several
    doubt: str = "No row of the gradebook fits"
    candidates: Sequence[Person] = ()  # whose it may be, if there is a doubt
    may_be_anyones: bool = False  # nothing shows that it is a stranger's
    remark: str = ""  # how it was matched, if the instructor should check that
    group: str = ""
    weakness: int = 0  # of the evidence; the LMS's own id is the strongest, with 0


def one_of(people: Sequence[Person], remark: str = "", weakness: int = 0) -> Match:
    """Returns a match if exactly one row fits."""
    if len(people) == 1:
        return Match(people, remark=remark, weakness=weakness)
    if people:
        labels = " or ".join(person.label for person in people)
        return Match(doubt=f"It could be the work of {labels}", candidates=people)
    return Match()


class Index:
    """People under the `labels` of each. Two labels are the same if their `spelling` is."""

    def __init__(
        self,
        people: Iterable[Person],
        labels: Callable[[Person], Iterable[str]],
        spelling: Callable[[str], str] = str,
    ) -> None:
        self._spelling = spelling
        self._people: dict[str, list[Person]] = {}
        for person in people:
            for key in set(map(spelling, labels(person))) - {""}:
                self._people.setdefault(key, []).append(person)

    def find(self, *labels: str) -> list[Person]:
        """Returns everyone under any of the labels, once each."""
        found = []
        for label in labels:
            found += self._people.get(self._spelling(label), [])
        return list(dict.fromkeys(found))


class Sheet(ABC):
    """One system's export of its gradebook. `due` is the course's deadline."""

    has_lasting_ids = True  # they mean the same person outside this one assignment
    refuses_extra = False  # a grade above the column's maximum
    advice_on_extra = ""  # what the import does with one
    advice_on_zeros = "check these before you import"

    def __init__(self, table: Table, due: datetime | None) -> None:
        self.table = table
        self.due = due

    @staticmethod
    @abstractmethod
    def is_header(cells: list[str]) -> bool:
        """Tells whether a row is the header of this system's export."""

    @abstractmethod
    def columns(self) -> list[Column]:
        """Returns the columns that could take this assignment's grades."""

    @abstractmethod
    def read_people(self) -> list[Person]:
        """Returns the students, without rows that only describe the columns."""

    @abstractmethod
    def identity_columns(self) -> list[int]:
        """Returns the columns to write beside the grade. Importing them changes nothing."""

    @cached_property
    def people(self) -> list[Person]:
        """The students."""
        return self.read_people()

    @cached_property
    def by_id(self) -> Index:
        """The students, under their ids."""
        return Index(self.people, lambda person: [person.id])

    @cached_property
    def _by_number(self) -> Index:
        return Index(self.people, lambda person: [person.id], number_key)

    def match(self, student: Student) -> Match | None:
        """Finds the rows for work from this system's own download. None leaves it to likeness."""
        people = self.by_id.find(student.download_id)
        if people:
            return one_of(people)
        return one_of(self._by_number.find(student.download_id), BY_NUMBER, weakness=1)

    def as_listed(self, student: Student, match: Match) -> list[Student]:
        """Returns such work as each matched row's student, or as one stranger's if none matched."""
        return [student]

    def notices(self, download_is_ours: bool) -> list[Notice]:
        """Returns what the instructor must know or do for this export to serve."""
        return []

    def keeps_ungraded_row(self, row: Row, column: Column) -> bool:
        """Tells whether to write a row in which nothing was entered.

        Importing the exported grade would undo any change made to it since.
        """
        return not row[column.index]

    def finished(self, rows: list[list[str]]) -> list[list[str]]:
        """Returns the rows, header first, with whatever else the import wants."""
        return rows


@dataclass(frozen=True)
class Lms:
    """One system."""

    name: str
    # Takes a folder's entries, and gives the students that it finds and the entries left over.
    read_download: Callable[[list[Entry]], tuple[list[Student], list[Entry]]]
    has_everyday_names: bool = False  # a plain folder's files may happen to be named like its own
    sheet: type[Sheet] | None = None
    export: str = ""  # what to call that sheet, to someone who gave another
    has_times_in_export: bool = False  # and not in the download
    # Makes the download's students safe to use without that sheet, and says what it took.
    without_export: Callable[[list[Student]], tuple[list[Student], Notice]] | None = None
    where_to_import: str = ""  # its menus
    where_to_upload: str = ""


def filled_cells(row: Row, columns: Iterable[int]) -> tuple[str, ...]:
    """Returns the row's cells in these columns, without the empty ones."""
    return tuple(row[column] for column in columns if row[column])


def read_points(text: str) -> float | None:
    """Reads a number as an LMS prints it, which may have a mark for thousands: 1,000.00."""
    return read_number(_THOUSANDS.sub("", text))
