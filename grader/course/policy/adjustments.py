"""Reads one of the staff's tables of marks, extensions, hand-in times, scores and comments."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any

from grader.course.pages.grades_csv import as_text
from grader.course.pages.summary import Notice
from grader.course.tables import Row, Table, plain_title, read_number, read_table
from grader.course.times import read_typed_time
from grader.errors import UsageError
from grader.reports.text import points
from grader.spec.assignment import StaffMark

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_OWN_COLUMNS = ("due", "submitted", "score", "extra", "comment")
_ABOUT_THE_STUDENT = ("student", "name", "section")
_MINUS_SIGNS = ("-", "\N{MINUS SIGN}", "\N{EN DASH}")

_Reader = Callable[[str], object]  # raises ValueError, with the cause, for a cell that it refuses


@dataclass(frozen=True)
class Line:
    """One row of a table."""

    where: str  # its file and line, for messages
    student: str  # as typed
    name: str
    values: dict[str, Any]  # the cells that are filled in, by column or by a mark's id
    columns: tuple[str, ...]  # those too that are blank in this row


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
    return Line(where, student, row[table.column("name")], values, tuple(readers))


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
