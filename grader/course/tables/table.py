"""A table whose cells are all text, and the form in which it was saved."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.course.pages.summary import Notice

_NUMBER = re.compile(r"\+?((?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?)")
_DECIMAL = re.compile(r"\d+([.,])\d+")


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
