"""Finds the header and the rows in a text file or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.course.pages.summary import Notice
from grader.course.tables.encodings import decode_table
from grader.course.tables.table import Row, Table, TextForm
from grader.course.tables.workbooks import is_workbook, read_sheets
from grader.errors import UsageError

HeaderTest = Callable[[list[str]], bool]

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50  # above the header; people type a handful
_QUOTED_CHARACTERS = 80  # one line of a terminal


def read_table(path: Path, is_header: HeaderTest, expected: str) -> Table:
    """Reads the table that starts at the first row which `is_header` accepts.

    `expected` describes that row, for the message if there is none.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if is_workbook(data):
        return _from_workbook(path, data, is_header, expected)
    return _from_text(path, data, is_header, expected)


def _from_workbook(path: Path, data: bytes, is_header: HeaderTest, expected: str) -> Table:
    fitting = {}
    for name, rows in read_sheets(path, data).items():
        start = _header_place(rows, is_header)
        if start is not None:
            fitting[name] = rows[start:]
    if not fitting:
        raise UsageError(f"No sheet of {path} has a header row with {expected}.")
    first, *others = fitting
    notices = []
    if others:
        text = f"Only the sheet {first!r} of {path.name} is read, and not these"
        notices.append(Notice(text, tuple(others)))
    header, *rows = fitting[first]
    return Table(path, header.cells, rows, is_workbook=True, notices=notices)


def _from_text(path: Path, data: bytes, is_header: HeaderTest, expected: str) -> Table:
    decoded = decode_table(data)
    if not decoded:
        raise UsageError(
            f"{path} is not text in an encoding that the kit reads. Save it as CSV UTF-8."
        )
    text = decoded.text
    separator = _separator(text, is_header)
    if not separator:
        raise UsageError(f"{path} has no header row with {expected}. {_beginning(text)}.")
    rows = _checked_rows(path, text, separator)
    header, *rows = rows[_header_place(rows, is_header) :]
    for row in rows:
        if "".join(row.cells[len(header.cells) :]).strip():
            raise UsageError(
                f"{path}, line {row.line}: there are more cells than the header has. "
                f"Put quotes around a cell that holds {separator!r}."
            )
    quotes_all = separator.join(f'"{title}"' for title in header.cells) in text
    form = TextForm(
        decoded.byte_order_mark, decoded.encoding, separator, _newline(text), quotes_all
    )
    notices = []
    if decoded.guess:
        doubt = f"{path.name} is not UTF-8, so it is read as {decoded.guess}."
        notices.append(Notice(f"{doubt} If that looks wrong, save it as CSV UTF-8."))
    return Table(path, header.cells, rows, form, notices=notices)


def _header_place(rows: list[Row], is_header: HeaderTest) -> int | None:
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if is_header(row.cells):
            return place
    return None


def _separator(text: str, is_header: HeaderTest) -> str:
    """Returns the separator that gives the widest header, or "" if none gives a header."""
    best, widest = "", 0
    for separator in _SEPARATORS:
        rows = _first_rows(text, separator)
        place = _header_place(rows, is_header)
        if place is not None and len(rows[place].cells) > widest:
            best, widest = separator, len(rows[place].cells)
    return best


def _first_rows(text: str, separator: str) -> list[Row]:
    rows = []
    for row in _rows(text, separator, strict=False):
        rows.append(row)
        if len(rows) == _MOST_TITLE_ROWS:
            break
    return rows


def _checked_rows(path: Path, text: str, separator: str) -> list[Row]:
    try:
        return list(_rows(text, separator, strict=True))
    except csv.Error as error:
        raise UsageError(f"{path}, {error}. Is a quotation mark missing or out of place?") from None


def _rows(text: str, separator: str, strict: bool) -> Iterator[Row]:
    """Yields the rows that are not blank. A `csv.Error` names the line where its row starts."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold an essay
    is_padded = f'{separator} "' in text  # typed by hand, with a space after each separator
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_padded, strict=strict)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from None


def _newline(text: str) -> str:
    first = re.search(r"\r\n|\r|\n", text)
    return first[0] if first else "\r\n"


def _beginning(text: str) -> str:
    for line in text.splitlines():
        if line.strip():
            return f"It starts {line[:_QUOTED_CHARACTERS]!r}"
    return "It is empty"
