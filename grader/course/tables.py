"""Reads a table however a spreadsheet saved it, and writes one back in the same form."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from grader.course.workbooks import Cell, as_ods, as_xlsx, is_workbook, read_sheets
from grader.decoding import best_reading, is_unicode
from grader.errors import UsageError

HeaderTest = Callable[[list[str]], object]

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50  # above the header; people type a handful
_QUOTED_CHARACTERS = 80  # one line of a terminal
_NUMBER = re.compile(r"\+?((?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?)")
_DECIMAL = re.compile(r"\d+([.,])\d+")
_WORD = re.compile(r"[A-Za-z\x80-\U0010ffff]+")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_OLDER_ENCODINGS = {"cp1252": "Western European (cp1252)", "cp1251": "Cyrillic (cp1251)"}


@dataclass(frozen=True)
class Row:
    """One row, with the line on which it starts in the file."""

    line: int
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """Returns the trimmed cell. A column that is not there reads as empty."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column].strip()


@dataclass(frozen=True)
class TextForm:
    """How a table is spelled as text. The defaults give the CSV that every LMS imports."""

    byte_order_mark: bytes = b""
    encoding: str = "utf-8"
    separator: str = ","
    newline: str = "\r\n"
    quotes_all: bool = False

    def written(self, rows: Sequence[Sequence[str]]) -> bytes:
        """Returns the file that holds these rows."""
        text = io.StringIO()
        writer = csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quotes_all else csv.QUOTE_MINIMAL,
        )
        writer.writerows(rows)
        return self.byte_order_mark + text.getvalue().encode(self.encoding)


@dataclass(frozen=True)
class Table:
    """A header and the rows below it, without the blank ones."""

    path: Path
    header: list[str]
    rows: list[Row]
    form: TextForm = TextForm()
    is_workbook: bool = False
    notices: list[str] = field(default_factory=list)  # what reading it had to assume

    @cached_property
    def titles(self) -> list[str]:
        """The header, as `plain_title` spells it."""
        return [plain_title(title) for title in self.header]

    def columns(self, *titles: str) -> list[int]:
        """Returns the places of those of `titles` that are there, in any case and spacing."""
        return [self.titles.index(each) for each in map(plain_title, titles) if each in self.titles]

    def column(self, *titles: str) -> int | None:
        """Returns the place of the first of `titles` that is there."""
        return next(iter(self.columns(*titles)), None)

    def cells(self, row: Row, *titles: str) -> tuple[str, ...]:
        """Returns what a row has under these titles, without the empty cells."""
        return tuple(row[column] for column in self.columns(*titles) if row[column])

    def titles_like(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        """Returns the match of each title that fits the pattern, by its place."""
        matches = enumerate(pattern.fullmatch(title.strip()) for title in self.header)
        return {place: match for place, match in matches if match}

    def decimal_mark(self) -> str:
        """Returns the mark that the table's own numbers use."""
        cells = (cell.strip() for row in self.rows for cell in row.cells)
        for number in filter(None, map(_DECIMAL.fullmatch, cells)):
            return number[1]
        # Spreadsheets separate with semicolons in the countries whose numbers have commas.
        return "," if self.form.separator == ";" else "."


@lru_cache(maxsize=1000)  # the same few are looked up for every row
def plain_title(title: str) -> str:
    """Returns a column's title without what people vary: case, spaces, dashes and underscores."""
    return re.sub(r"[\s_\ufeff-]+", "", unicodedata.normalize("NFKC", title)).casefold()


def read_number(text: str) -> float | None:
    """Returns the number in a cell, which may have a decimal comma but no minus sign."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip())
    return float(match[1].replace(",", ".")) if match else None


def read_table(path: Path, is_header: HeaderTest, expected: str) -> Table:
    """Reads the table that starts at the first row which `is_header` accepts.

    `expected` describes that row, for the message if there is none.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if not is_workbook(data):
        return _from_text(path, data, is_header, expected)
    fitting = {}
    for name, sheet in read_sheets(path, data).items():
        if rows := _from_header([Row(line, cells) for line, cells in sheet.items()], is_header):
            fitting[name] = rows
    if not fitting:
        raise UsageError(f"No sheet of {path} has a header row with {expected}.")
    first, *others = fitting
    notices = []
    if others:
        notices = [f"Only the sheet {first!r} of {path.name} is read, not {', '.join(others)}."]
    header, *rows = fitting[first]
    return Table(path, header.cells, rows, is_workbook=True, notices=notices)


def _from_text(path: Path, data: bytes, is_header: HeaderTest, expected: str) -> Table:
    reading = best_reading(data)
    if not reading or "\0" in str(reading):
        raise UsageError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.")
    text = str(reading).rstrip("\x1a")  # DOS ends a file with Ctrl-Z
    widths = {}  # of the header, by separator
    for separator in _SEPARATORS:
        top = list(islice(_rows(path, text, separator, strict=False), _MOST_TITLE_ROWS))
        for header in _from_header(top, is_header)[:1]:
            widths[separator] = len(header.cells)
    if not widths:
        start = text.strip()[:_QUOTED_CHARACTERS].splitlines()
        seen = f"It starts {start[0]!r}" if start else "It is empty"
        raise UsageError(f"{path} has no header row with {expected}. {seen}.")
    separator = max(widths, key=widths.__getitem__)
    header, *rows = _from_header(list(_rows(path, text, separator, strict=True)), is_header)
    for row in rows:
        if "".join(row.cells[len(header.cells) :]).strip():
            raise UsageError(
                f"{path}, line {row.line}: there are more cells than the header has. "
                f"Put quotes around a cell that holds {separator!r}."
            )

    notices = []
    if not is_unicode(reading):  # the word is the one in which a wrong guess would show most
        word = max(_WORD.findall(text), key=lambda each: sum(not c.isascii() for c in each))
        notices.append(
            f"{path.name} is not UTF-8, so it is read as {_OLDER_ENCODINGS[reading.encoding]}, "
            f"which gives {word!r}. If that looks wrong, save it as CSV UTF-8."
        )
    mark = next(filter(data.startswith, _BYTE_ORDER_MARKS), b"")
    encoding = _BYTE_ORDER_MARKS.get(mark) or codecs.lookup(reading.encoding).name
    newline = re.search(r"\r\n|\r|\n", text)
    quotes_all = separator.join(f'"{title}"' for title in header.cells) in text
    form = TextForm(mark, encoding, separator, newline[0] if newline else "\r\n", quotes_all)
    return Table(path, header.cells, rows, form, notices=notices)


def _from_header(rows: list[Row], is_header: HeaderTest) -> list[Row]:
    """Returns the header and the rows below it, or none."""
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if is_header(row.cells):
            return rows[place:]
    return []


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    """Yields the rows that are not blank."""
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
        question = "Is a quotation mark missing or out of place?"
        raise UsageError(f"{path}, line {line}: {error}. {question}") from None


def write_workbook(suffix: str, rows: Sequence[Sequence[str]], number_column: int) -> bytes:
    """Returns a file of the kind that `suffix` names. Only `number_column` holds numbers."""
    if suffix.lower() == ".xls":  # as Blackboard writes it, and as Excel opens it
        return TextForm(codecs.BOM_UTF16_LE, "utf-16-le", "\t").written(rows)
    typed = []
    for row in rows:
        cells: list[Cell] = list(row)
        number = read_number(row[number_column])
        if number is not None:
            cells[number_column] = number
        typed.append(cells)
    return as_ods(typed) if suffix.lower() == ".ods" else as_xlsx(typed)
