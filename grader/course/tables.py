"""Reads a table however a spreadsheet saved it, and writes one back in the same form."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from charset_normalizer import CharsetMatch

from grader.course.pages.summary import Notice
from grader.course.workbooks import Cell, as_ods, as_xlsx, is_workbook, read_sheets
from grader.decoding import best_reading, is_unicode
from grader.errors import UsageError

HeaderTest = Callable[[list[str]], bool]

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
    notices: list[Notice] = field(default_factory=list)  # what reading it had to assume

    @cached_property
    def titles(self) -> list[str]:
        """The header, as `plain_title` spells it."""
        return [plain_title(title) for title in self.header]

    def column(self, *titles: str) -> int | None:
        """Returns the place of the first of `titles` that is there, in any case and spacing."""
        for title in map(plain_title, titles):
            if title in self.titles:
                return self.titles.index(title)
        return None

    def columns(self, *titles: str) -> list[int]:
        """Returns the places of all of `titles` that are there, in the order asked for."""
        places = [self.column(title) for title in titles]
        return [place for place in places if place is not None]

    def decimal_mark(self) -> str:
        """Returns the mark that the table's own numbers use."""
        for row in self.rows:
            for cell in row.cells:
                number = _DECIMAL.fullmatch(cell.strip())
                if number:
                    return number[1]
        # Spreadsheets separate with semicolons in the countries whose numbers have commas.
        return "," if self.form.separator == ";" else "."


def plain_title(title: str) -> str:
    """Returns a column's title without what people vary: case, spaces, dashes and underscores."""
    return re.sub(r"[\s_\ufeff-]+", "", unicodedata.normalize("NFKC", title)).casefold()


def read_number(text: str) -> float | None:
    """Returns the number in a cell, which may have a decimal comma but no minus sign."""
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not match:
        return None
    return float(match[1].replace(",", "."))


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
    for name, sheet in read_sheets(path, data).items():
        rows = [Row(line, cells) for line, cells in sheet.items()]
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
    reading = best_reading(data)
    if not reading or "\0" in str(reading):
        raise UsageError(
            f"{path} is not text in an encoding that the kit reads. Save it as CSV UTF-8."
        )
    text = str(reading).rstrip("\x1a")  # DOS ends a file with Ctrl-Z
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
    mark = next(filter(data.startswith, _BYTE_ORDER_MARKS), b"")
    encoding = _BYTE_ORDER_MARKS.get(mark) or codecs.lookup(reading.encoding).name
    form = TextForm(mark, encoding, separator, _newline(text), quotes_all)
    return Table(path, header.cells, rows, form, notices=_doubts_about(path, reading))


def _doubts_about(path: Path, reading: CharsetMatch) -> list[Notice]:
    """Names a guessed encoding, with the word in which a wrong guess would show most."""
    if is_unicode(reading):
        return []
    word = max(_WORD.findall(str(reading)), key=_count_foreign_letters)
    doubt = f"{path.name} is not UTF-8, so it is read as {_OLDER_ENCODINGS[reading.encoding]}"
    return [Notice(f"{doubt}, which gives {word!r}. If that looks wrong, save it as CSV UTF-8.")]


def _count_foreign_letters(word: str) -> int:
    return sum(not letter.isascii() for letter in word)


def _header_place(rows: list[Row], is_header: HeaderTest) -> int | None:
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if is_header(row.cells):
            return place
    return None


def _separator(text: str, is_header: HeaderTest) -> str:
    """Returns the separator that gives the widest header, or "" if none gives a header."""
    best, widest = "", 0
    for separator in _SEPARATORS:
        rows = list(islice(_rows(text, separator, strict=False), _MOST_TITLE_ROWS))
        place = _header_place(rows, is_header)
        if place is not None and len(rows[place].cells) > widest:
            best, widest = separator, len(rows[place].cells)
    return best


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
    if suffix.lower() == ".ods":
        return as_ods(typed)
    return as_xlsx(typed)
