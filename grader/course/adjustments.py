"""The staff's tables of marks, extensions, hand-in times, scores and comments.

A table is read into lines, each line is given to the student whom it means for certain, and one
student's lines are added up.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from grader.course.pages.grades_csv import as_text
from grader.course.students import Index, Student, folded, name_key, number_key
from grader.course.tables import Row, Table, plain_title, read_number, read_table
from grader.course.times import read_typed_time
from grader.errors import UsageError
from grader.result import Mark
from grader.spec.assignment import POINT_DECIMALS
from grader.texts import points, prose

_MINUS_SIGNS = ("-", "\N{MINUS SIGN}", "\N{EN DASH}")
_OWN_COLUMNS = ("due", "submitted", "score", "extra", "comment")  # the others are marks
_LONGEST_QUOTE = 60  # characters of a comment, in a message about it

_Reader = Callable[[str], object]  # raises ValueError, with the cause, for a cell that it refuses


@dataclass(frozen=True)
class Line:
    """One row of a table."""

    file: Path
    where: str  # its file and line, for messages
    student: str  # as typed
    name: str
    values: dict[str, Any]  # the cells that are filled in, by column or by a mark's id
    columns: tuple[str, ...]  # those too that are blank in this row


def read_adjustments(
    path: Path, marks: Sequence[Mark], zone: tzinfo | None
) -> tuple[list[Line], list[str]]:
    """Returns a table's rows, and notices about it. `zone` is that of the class's deadline."""
    titles = ["due", "submitted", "score", "extra", *(mark.id for mark in marks), "comment"]

    def is_header(cells: list[str]) -> bool:
        found = set(map(plain_title, cells))
        return "student" in found and not found.isdisjoint(map(plain_title, titles))

    table = read_table(path, is_header, f"`student` and any of `{'`, `'.join(titles)}`")
    for title in ("student", *titles):
        if table.titles.count(plain_title(title)) > 1:
            raise UsageError(f"{path} has two columns called `{title}`. Keep one.")
    if marks and len(table.columns("status", "score", "max_score")) == 3:
        raise UsageError(
            f"{path} looks like a copy of grades.csv, whose `score` would replace each total, "
            "marks and all. Delete that column, or type the marks into a copy of marking.csv."
        )

    # A workbook's date cells cannot hold a zone.
    read_time = partial(read_typed_time, zone=zone if table.is_workbook else None)
    readers: dict[str, _Reader] = {"due": read_time, "submitted": read_time, "comment": str}
    readers |= {"score": _read_score, "extra": _read_signed}
    readers |= {mark.id: partial(_read_mark, mark) for mark in marks}
    readers = {title: readers[title] for title in titles if table.columns(title)}
    # The header repeats where sheets are pasted together.
    lines = [_line(table, row, readers) for row in table.rows if not is_header(row.cells)]

    used = table.columns("student", "name", "section", *titles)
    unused = []
    for column, title in enumerate(table.header):
        if column not in used and (title.strip() or any(row[column] for row in table.rows)):
            unused.append(title.strip() or f"column {column + 1}, which has no title")
    if unused:
        return lines, [*table.notices, f"These columns of {path} are not used: {'; '.join(unused)}"]
    return lines, table.notices


def _line(table: Table, row: Row, readers: dict[str, _Reader]) -> Line:
    where = f"{table.path}, line {row.line}"
    values = {}
    for title, read in readers.items():
        (column,) = table.columns(title)
        try:
            if row[column]:
                values[title] = read(row[column])
            if isinstance(values.get(title), float):
                _refuse_split_number(table, row, column)
        except ValueError as problem:
            raise UsageError(f"{where}, `{title}`: {problem}.") from None
    student = row[table.column("student")]
    if student.startswith("'") and as_text(student[1:]) == student:
        student = student[1:]  # the marking sheet keeps such an id from running as a formula
    return Line(table.path, where, student, row[table.column("name")], values, tuple(readers))


def _refuse_split_number(table: Table, row: Row, column: int) -> None:
    """Typed without quotes between commas, 2,5 would be 2 points, and a 5 for the next column."""
    whole, decimals = row[column], row[column + 1]
    has_commas = not table.is_workbook and table.form.separator == ","
    has_spilled = len(row.cells) > len(table.header) or column + 1 == table.column("comment")
    if has_commas and has_spilled and whole.lstrip("+-").isdecimal() and decimals.isdecimal():
        advice = f"Write {whole}.{decimals}, or else {whole}.0"
        raise ValueError(f"{whole},{decimals} may be one number or two cells. {advice}")


def _read_signed(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text)
    is_negative = plain.startswith(_MINUS_SIGNS) and "+" not in plain[:2]
    number = read_number(plain[1:] if is_negative else plain)
    if number is None:
        raise ValueError(f"{text!r} is not a number of points, such as 1.5")
    return -number if is_negative else number


def _read_score(text: str) -> float:
    score = _read_signed(text)
    if unicodedata.normalize("NFKC", text).startswith(("+", *_MINUS_SIGNS)):
        advice = "To add or take points, use the column `extra`"
        raise ValueError(f"{text!r} has a sign, but `score` replaces the whole score. {advice}")
    return score


def _read_mark(mark: Mark, text: str) -> float:
    given = _read_signed(text)
    if not 0 <= given <= mark.max_points:
        raise ValueError(f"{text!r} is not between 0 and {points(mark.max_points)}")
    return given


class Doubt(Exception):
    """A row cannot be given to anyone for certain. The message says why."""


class StudentFinder:
    """Looks students up by whatever the download and the gradebook call them.

    `fitted` holds the ids that each typed name has fitted in any run, and is added to. Without it,
    a row for one of two namesakes would go to the other as soon as the first left the class.
    """

    def __init__(self, students: Iterable[Student], fitted: dict[str, frozenset[str]]) -> None:
        self._students = {student.id: student for student in students}
        self._fitted = fitted
        everyone = self._students.values()
        labels = {each.id: (each.id, each.name, *each.logins, *each.nicknames) for each in everyone}
        self._labels = Index(labels, lambda label: folded(label).removeprefix("#"))
        self._numbers = Index(labels, number_key)
        self._names = Index({each.id: [each.name] for each in everyone}, name_key)
        self._groups = Index({each.id: [each.group, each.group_id] for each in everyone}, folded)
        self._group_names = Index({each.id: [each.group] for each in everyone}, name_key)

    def meant_by(self, line: Line) -> tuple[list[str], str]:
        """Returns one id or a group's, with what was assumed if anything was, or raises Doubt."""
        typed = line.student
        ids, remark = self._fitting(typed)
        groups = {self._students[id].group for id in self._groups.find(typed)}
        if len(ids) > 1 and len(groups) == 1 and set(ids) == set(self._groups.find(typed)):
            return ids, ""
        earlier = self._fitted.get(folded(typed), frozenset())
        self._fitted[folded(typed)] = earlier.union(ids)
        if not ids:
            raise Doubt(f"{typed!r} matches nobody")
        if len(ids) > 1:
            raise Doubt(f"{typed!r} could be {' or '.join(sorted(ids))}")

        student = self._students[ids[0]]
        others = sorted(earlier - {student.id, *student.logins, *student.nicknames})
        if others and typed != student.id:
            either = " or ".join([student.id, *others])
            raise Doubt(f"{typed!r} could be {either}, whom it fitted before (write the id)")
        # A spreadsheet may alter an id or sort one column, and a group's id may be a student's.
        named = self._names.find(line.name) + self._group_names.find(line.name)
        if student.name and named and student.id not in named:
            raise Doubt(f"{typed!r} is {student.name}, but the row's name is {line.name}")
        return ids, remark

    def _fitting(self, typed: str) -> tuple[list[str], str]:
        """Tries the id, a label or a group, a reordered name, and then a changed number."""
        members, numbered = self._groups.find(typed), self._numbers.find(typed)
        if typed in self._students:
            # An exact id always counts, but it may also be a group's, or "0429" without its zero.
            others = {self._students[id].group for id in members}
            if number_key(typed) == typed:
                others |= set(numbered) - {typed}
            remark = f"{typed!r} is taken for that id, not for {' or '.join(sorted(others))}"
            return [typed], remark if others else ""
        labelled = list(dict.fromkeys(self._labels.find(typed) + members))
        ids = labelled or self._names.find(typed)
        if ids:
            return ids, ""
        reason = "a spreadsheet drops leading zeros and formats numbers"
        return numbered, f"{typed!r} is taken for {' or '.join(numbered)}, since {reason}"


@dataclass(frozen=True)
class Adjustment:
    """All that staff have said about one student."""

    due: datetime | None = None
    submitted: datetime | None = None
    score: float | None = None
    extra: float = 0
    comment: str = ""
    marks: dict[str, float] = field(default_factory=dict)


def added_up(lines: Sequence[Line]) -> Adjustment:
    """Returns one student's rows as one. Comments and `extra` add up; a conflict is refused."""
    first_with: dict[str, Line] = {}  # by column
    for line in lines:
        for title, value in line.values.items():
            first = first_with.setdefault(title, line)
            if title not in ("comment", "extra") and first.values[title] != value:
                raise UsageError(
                    f"{line.where} gives {line.student} a second `{title}`, {shown(value)}, "
                    f"where {first.where} gives {shown(first.values[title])}. Keep one of them."
                )
    values = {title: first_with[title].values[title] for title in sorted(first_with)}
    comments = dict.fromkeys(line.values["comment"] for line in lines if "comment" in line.values)
    values |= {"comment": "\n".join(comments), "extra": _total_extra(lines)}
    own = {title: values.pop(title, None) for title in _OWN_COLUMNS}
    return Adjustment(**own, marks=values)


def _total_extra(lines: Sequence[Line]) -> float:
    """All count, but for those that repeat another file's.

    An award is known by its comment. Two files may be two appeals, or two versions of one sheet.
    """
    total = 0.0
    first_with: dict[str | float, Line] = {}
    for line in (each for each in lines if each.values.get("extra")):
        extra, comment = line.values["extra"], " ".join(line.values.get("comment", "").split())
        first = first_with.setdefault(comment or extra, line)
        if first.file == line.file:
            total += extra
        elif not comment or first.values["extra"] != extra:
            raise UsageError(
                f"{line.where} gives {line.student} an `extra` that may repeat or correct that of "
                f"{first.where}. If both count, give each a `comment` of its own. If not, keep one."
            )
    return round(total, POINT_DECIMALS)


def shown(value: object) -> str:
    """Returns a cell's value as a message quotes it."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    return points(value) if isinstance(value, float) else repr(prose(str(value), _LONGEST_QUOTE))
