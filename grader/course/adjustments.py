"""The staff's tables of marks, extensions, hand-in times, scores and comments.

A table is read into lines, each line is given to the student whom it means for certain, and one
student's lines are added up.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.pages.grades_csv import as_text
from grader.course.pages.summary import Notice
from grader.course.students import Student, folded, name_key, number_key
from grader.course.tables import Row, Table, plain_title, read_number, read_table
from grader.course.times import read_typed_time
from grader.errors import UsageError
from grader.reports.text import points, prose
from grader.spec.assignment import POINT_DECIMALS, StaffMark

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_OWN_COLUMNS = ("due", "submitted", "score", "extra", "comment")
_ABOUT_THE_STUDENT = ("student", "name", "section")
_MINUS_SIGNS = ("-", "\N{MINUS SIGN}", "\N{EN DASH}")

_Reader = Callable[[str], object]  # raises ValueError, with the cause, for a cell that it refuses


_LONGEST_QUOTE = 60  # characters of a comment, in a message about it


@dataclass(frozen=True)
class Line:
    """One row of a table."""

    file: Path
    where: str  # its file and line, for messages
    student: str  # as typed
    name: str
    values: dict[str, Any]  # the cells that are filled in, by column or by a mark's id
    columns: tuple[str, ...]  # those too that are blank in this row


RowsByStudent = dict[str, list[Line]]


def read_adjustments(
    path: Path, marks: Sequence[StaffMark] = (), zone: tzinfo | None = None
) -> tuple[list[Line], list[Notice]]:
    """Returns a table's rows, and notices about it. `zone` is that of the class's deadline."""
    titles = [*_OWN_COLUMNS, *(mark.id for mark in marks)]
    expected = "`student` and any of " + ", ".join(f"`{title}`" for title in titles)
    table = read_table(path, partial(_is_header, titles), expected)
    for title in ("student", *titles):
        if table.titles.count(plain_title(title)) > 1:
            raise UsageError(f"{path} has two columns called `{title}`. Keep one.")
    if marks and len(table.columns("status", "score", "max_score")) == 3:
        raise UsageError(
            f"{path} looks like a copy of grades.csv, whose `score` would replace each total, "
            "marks and all. Delete that column, or type the marks into a copy of marking.csv."
        )

    readers = _readers(table, marks, zone)
    lines = []
    for row in table.rows:
        if not _is_header(titles, row.cells):  # it repeats where sheets are pasted together
            lines.append(_line(table, row, readers))
    return lines, [*table.notices, *_unused_columns(table, titles)]


def _is_header(titles: Sequence[str], cells: list[str]) -> bool:
    found = set(map(plain_title, cells))
    return "student" in found and not found.isdisjoint(map(plain_title, titles))


def _readers(table: Table, marks: Sequence[StaffMark], zone: tzinfo | None) -> dict[str, _Reader]:
    """Returns a reader for each column that the table has."""
    read_time: _Reader = read_typed_time
    if table.is_workbook:  # whose date cells cannot hold a zone
        read_time = partial(read_typed_time, zone=zone)
    readers: dict[str, _Reader] = {
        "due": read_time,
        "submitted": read_time,
        "score": _read_score,
        "extra": _read_signed,
    }
    for mark in marks:
        readers[mark.id] = partial(_read_mark, mark)
    readers["comment"] = str
    return {title: read for title, read in readers.items() if table.column(title) is not None}


def _line(table: Table, row: Row, readers: dict[str, _Reader]) -> Line:
    where = f"{table.path}, line {row.line}"
    values = {}
    for title, read in readers.items():
        cell = row[table.column(title)]
        if not cell:
            continue
        try:
            values[title] = read(cell)
            if isinstance(values[title], float):
                _refuse_split_number(table, row, title)
        except ValueError as problem:
            raise UsageError(f"{where}, `{title}`: {problem}.") from None
    student = _unguarded(row[table.column("student")])
    return Line(table.path, where, student, row[table.column("name")], values, tuple(readers))


def _refuse_split_number(table: Table, row: Row, title: str) -> None:
    """Typed without quotes between commas, 2,5 would be 2 points, and a 5 for the next column."""
    if table.is_workbook or table.form.separator != ",":
        return
    (column,) = table.columns(title)
    whole, decimals = row[column], row[column + 1]
    has_spilled = len(row.cells) > len(table.header) or column + 1 == table.column("comment")
    if has_spilled and whole.lstrip("+-").isdecimal() and decimals.isdecimal():
        raise ValueError(
            f"{whole},{decimals} may be one number or two cells. Write {whole}.{decimals}, "
            f"or else {whole}.0"
        )


def _unguarded(cell: str) -> str:
    """Drops the apostrophe with which the marking sheet keeps an id from running as a formula."""
    if cell.startswith("'") and as_text(cell[1:]) == cell:
        return cell[1:]
    return cell


def _read_signed(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text)
    sign = 1
    if plain.startswith(_MINUS_SIGNS) and "+" not in plain[:2]:
        sign, plain = -1, plain[1:]
    number = read_number(plain)
    if number is None:
        raise ValueError(f"{text!r} is not a number of points, such as 1.5")
    return sign * number


def _read_score(text: str) -> float:
    score = _read_signed(text)
    if unicodedata.normalize("NFKC", text).startswith(("+", *_MINUS_SIGNS)):
        raise ValueError(
            f"{text!r} has a sign, but `score` replaces the whole score. "
            "To add or take points, use the column `extra`"
        )
    return score


def _read_mark(mark: StaffMark, text: str) -> float:
    given = _read_signed(text)
    if not 0 <= given <= mark.points:
        raise ValueError(f"{text!r} is not between 0 and {points(mark.points)}")
    return given


def _unused_columns(table: Table, titles: Sequence[str]) -> list[Notice]:
    known = set(map(plain_title, (*_ABOUT_THE_STUDENT, *titles)))
    unused = []
    for column, title in enumerate(table.header):
        if plain_title(title) in known:
            continue
        if title.strip():
            unused.append(title.strip())
        elif any(row[column] for row in table.rows):
            unused.append(f"column {column + 1}, which has no title")
    if not unused:
        return []
    return [Notice(f"These columns of {table.path} are not used", tuple(unused))]


class Found(NamedTuple):
    """Whom a text means. With no `ids`, it means nobody for certain."""

    ids: tuple[str, ...]  # several only for a group's name
    remark: str = ""  # for the instructor: what was assumed, or why nobody was found
    candidates: tuple[str, ...] = ()  # those that it could mean, if it fits several


class StudentFinder:
    """Looks students up by whatever the download and the gradebook call them."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._group_of: dict[str, str] = {}
        self._by_label: dict[str, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_number: dict[str, set[str]] = defaultdict(set)
        self._by_group: dict[str, set[str]] = defaultdict(set)
        for student in students:
            self._add(student)

    def find(self, typed: str) -> Found:
        """Tries the id, a login or name, a group, a reordered name, and then a changed number."""
        if typed in self._group_of:
            return Found((typed,), self._other_meanings(typed))
        labelled = _under(folded(typed).removeprefix("#"), self._by_label)
        members = _under(folded(typed), self._by_group)
        if members and self._is_one_group(members) and set(labelled) <= set(members):
            return Found(members)
        fitting = tuple(sorted({*labelled, *members})) or _under(name_key(typed), self._by_name)
        if fitting:
            return _one_of(typed, fitting)
        numbered = _under(number_key(typed), self._by_number)
        if len(numbered) != 1:
            return _one_of(typed, numbered)
        reason = "a spreadsheet drops leading zeros and adds decimals"
        return Found(numbered, f"{typed!r} is taken for {numbered[0]}, since {reason}")

    def _add(self, student: Student) -> None:
        self._group_of[student.id] = student.group
        for label in (student.id, student.name, *student.logins, *student.nicknames):
            self._by_label[folded(label).removeprefix("#")].add(student.id)
            self._by_number[number_key(label)].add(student.id)
        self._by_name[name_key(student.name)].add(student.id)
        for label in (student.group, student.group_id):
            self._by_group[folded(label)].add(student.id)

    def _other_meanings(self, id: str) -> str:
        """An exact id always counts, but it may also be a group's, or "0429" without its zero."""
        others = {self._group_of[member] for member in _under(folded(id), self._by_group)}
        if number_key(id) == id:
            others |= self._by_number[id] - {id}
        if not others:
            return ""
        return (
            f"{id!r} is taken for the student with that id, not for {' or '.join(sorted(others))}"
        )

    def _is_one_group(self, ids: tuple[str, ...]) -> bool:
        return len({self._group_of[id] for id in ids}) == 1


def _under(key: str, index: dict[str, set[str]]) -> tuple[str, ...]:
    if not key:
        return ()
    return tuple(sorted(index.get(key, ())))


def _one_of(typed: str, ids: tuple[str, ...]) -> Found:
    if len(ids) == 1:
        return Found(ids)
    if ids:
        return Found((), f"{typed!r} could be {' or '.join(ids)}", ids)
    return Found((), f"{typed!r} matches nobody")


@dataclass(frozen=True)
class Adjustment:
    """All that staff have said about one student."""

    due: datetime | None = None
    submitted: datetime | None = None
    score: float | None = None
    extra: float = 0
    comment: str = ""
    marks: dict[str, float] = field(default_factory=dict)


class _Doubt(Exception):
    """A row cannot be given to anyone for certain. The message says why."""


class Assigner:
    """Finds the students whom rows mean.

    `fitted` holds the ids that each typed name has fitted in any run, and is added to. Without it,
    a row for one of two namesakes would go to the other as soon as the first left the class.
    """

    def __init__(self, students: Sequence[Student], fitted: dict[str, frozenset[str]]) -> None:
        self.finder = StudentFinder(students)
        self._students = {student.id: student for student in students}
        self._names: set[str] = set()
        for student in students:
            self._names |= _names_of(student)
        self._fitted = fitted

    def assign(self, lines: Sequence[Line]) -> tuple[RowsByStudent, list[Notice]]:
        """Returns the rows of each student, and a notice for each row that is in doubt."""
        rows: RowsByStudent = {}
        notices = []
        for line in lines:
            if not line.values:
                continue  # as most rows are, in one marker's copy of the marking sheet
            try:
                ids, remark = self._meant_by(line)
            except _Doubt as doubt:
                notices.append(Notice(f"{line.where}: {doubt}, so the row is not applied."))
                continue
            if remark:
                notices.append(Notice(f"{line.where}: {remark}."))
            for id in ids:
                rows.setdefault(id, []).append(line)
        return rows, notices

    def _meant_by(self, line: Line) -> tuple[tuple[str, ...], str]:
        found = self.finder.find(line.student)
        if len(found.ids) > 1:  # the members of a group
            return found.ids, found.remark
        typed = folded(line.student)
        earlier = self._fitted.get(typed, frozenset())
        self._fitted[typed] = earlier.union(found.ids, found.candidates)
        if not found.ids:
            raise _Doubt(found.remark)

        student = self._students[found.ids[0]]
        others = earlier - {student.id, *student.logins, *student.nicknames}
        if others and line.student != student.id:
            raise _Doubt(
                f"{line.student!r} could be {student.id} or {' or '.join(sorted(others))}, "
                "whom it fitted in an earlier run (write the id)"
            )
        if self._names_someone_else(line, student):
            raise _Doubt(f"{line.student!r} is {student.name}, but the row's name is {line.name}")
        return found.ids, found.remark

    def _names_someone_else(self, line: Line, student: Student) -> bool:
        """A spreadsheet may alter an id or sort one column, and a group's may be a student's."""
        if not student.name:
            return False
        named = name_key(line.name)
        return named in self._names and named not in _names_of(student)


def _names_of(student: Student) -> set[str]:
    return {name_key(student.name), name_key(student.group)} - {""}


def added_up(lines: Sequence[Line]) -> Adjustment:
    """Returns one student's rows as one. Comments and `extra` add up; a conflict is refused."""
    comments = []
    first_with: dict[str, Line] = {}  # by column
    for line in lines:
        for title, value in line.values.items():
            if title == "comment":
                comments.append(value)
            if title in ("comment", "extra"):
                continue
            first = first_with.setdefault(title, line)
            if first.values[title] != value:
                raise UsageError(
                    f"{line.where} gives {line.student} a second `{title}`, {shown(value)}, "
                    f"where {first.where} gives {shown(first.values[title])}. Keep one of them."
                )

    values = {title: first_with[title].values[title] for title in sorted(first_with)}
    return Adjustment(
        due=values.pop("due", None),
        submitted=values.pop("submitted", None),
        score=values.pop("score", None),
        extra=round(sum(line.values["extra"] for line in _awards(lines)), POINT_DECIMALS),
        comment="\n".join(dict.fromkeys(comments)),
        marks=values,
    )


def _awards(lines: Sequence[Line]) -> list[Line]:
    """Returns the rows whose `extra` counts: all, but for those that repeat another file's.

    An award is known by its comment. Two files may be two appeals, or two versions of one sheet.
    """
    awards = []
    first_with: dict[str | float, Line] = {}
    for line in lines:
        extra, comment = line.values.get("extra"), " ".join(line.values.get("comment", "").split())
        if not extra:
            continue
        first = first_with.setdefault(comment or extra, line)
        if first.file == line.file:
            awards.append(line)
        elif not comment or first.values["extra"] != extra:
            raise UsageError(
                f"{line.where} gives {line.student} an `extra` that may repeat or correct that of "
                f"{first.where}. If both count, give each a `comment` of its own. If not, keep one."
            )
    return awards


def shown(value: object) -> str:
    """Returns a cell's value as a message quotes it."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    if isinstance(value, float):
        return points(value)
    return repr(prose(str(value), _LONGEST_QUOTE))
