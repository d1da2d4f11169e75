"""The student's files as HTML: numbered, highlighted, with lines marked, and of bounded size."""

import html
import textwrap
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType

from grader.reports.text import around_column, counted, printable, prose
from grader.reports.view import MarkedFile, Place, lines_of
from grader.result import Listing, Result

MOST_TO_LEX = 40_000  # characters: about 1,000 lines, which take a tenth of a second
LONGEST_LINE = 1000
_MOST_FILES = 30
_LONGEST_POINTED_LINE = 160
_CONTEXT = 2  # lines shown on each side of one that matters
COMMENT, STRING = "c", "s"
_CLASSES = {  # one letter each, to keep listings small
    Comment: COMMENT,
    String: STRING,
    Number: "d",
    Keyword: "k",
    Operator.Word: "k",
    Name.Builtin: "b",
    Name.Function: "f",
    Name.Class: "f",
}

Token = tuple[str, str]  # its class, if it has one, and its text


class Code(NamedTuple):
    """Lines of one file, each in a `span` that has its number."""

    file: str
    html: Markup
    anchor: str = ""  # of an excerpt: its line in the whole listing


def render_listings(files: Sequence[MarkedFile], room: int) -> list[Code]:
    """Lines that are marked are always there; others while there are bytes of `room`."""
    shown: list[Code] = []
    for index, file in enumerate(files):
        is_marked = file.blamed or file.stopped or file.comments
        if is_marked or (room > 0 and len(shown) < _MOST_FILES):
            rows = _rows_that_fit(index, file, room)
            room -= len(rows.encode())
            shown.append(Code(file.listing.file, Markup(rows)))
    return shown


def _rows_that_fit(index: int, file: MarkedFile, room: int) -> str:
    rows = []
    left_out = 0
    for number, line in enumerate(_html_lines(file.listing), 1):
        classes = _classes(number in file.blamed, number in file.stopped)
        comments = file.comments.get(number, [])
        if room <= 0 and not classes and not comments:
            left_out += 1
            continue
        attributes = f' class="{classes}" id="{_anchor(index, number)}"' if classes else ""
        row = _row(number, line, attributes)
        for comment in comments:
            row += f'<span class="comment">{html.escape(prose(comment))}\n</span>'
        if left_out:
            row = _size_gap(left_out) + row
            left_out = 0
        rows.append(row)
        room -= len(row.encode())
    if left_out:
        rows.append(_size_gap(left_out))
    return "".join(rows)


def _classes(is_blamed: bool, is_stop: bool) -> str:
    return ("blamed " * is_blamed + "stopped" * is_stop).strip()


def render_excerpt(result: Result, place: Place) -> Code:
    """One line between its neighbours, with a caret if the column is known."""
    all_lines = _html_lines(place.listing)
    lines = {}
    for number in _around(place.line, len(all_lines)):
        if all_lines[number - 1].strip() or number == place.line:
            lines[number] = all_lines[number - 1]
    classes = _classes(place.is_blamed, place.is_stop)
    if place.column:
        classes += " pointed"
        lines[place.line] = _with_caret(place.text, place.column)

    marks = {place.line: f' class="{classes}"'}
    shifted = textwrap.dedent("\n".join(lines.values()))  # a phone has no width to spare
    rows = []
    for number, line in zip(lines, shifted.split("\n"), strict=True):
        rows.append(_row(number, line, marks.get(number, "")))
    anchor = _anchor(result.listings.index(place.listing), place.line)
    return Code(place.listing.file, Markup("".join(rows)), anchor)


def render_lines(listing: Listing, numbers: Collection[int]) -> Code:
    """These lines and their neighbours, with a count of the lines between them."""
    all_lines = _html_lines(listing)
    wanted: set[int] = set()
    for number in numbers:
        wanted.update(_around(number, len(all_lines)))
    filled = [number for number in wanted if all_lines[number - 1].strip()]
    first, last = min([*filled, *numbers]), max([*filled, *numbers])
    rows = []
    previous = first
    for number in sorted(wanted.intersection(range(first, last + 1))):
        between = number - previous - 1
        if between > 0:
            rows.append(_gap(f"({counted(between, 'line')} not shown)"))
        rows.append(_row(number, all_lines[number - 1], ""))
        previous = number
    return Code(listing.file, Markup("".join(rows)))


def _around(line: int, line_count: int) -> range:
    return range(max(1, line - _CONTEXT), min(line_count, line + _CONTEXT) + 1)


def _with_caret(line: str, column: int) -> str:
    before, after = around_column(line, column, _LONGEST_POINTED_LINE)
    pointed = after[:1] or " "
    return Markup('{}<mark class="caret">{}</mark>{}').format(before, pointed, after[1:])


@lru_cache(maxsize=4)  # excerpts, replays and the listing all need the same file
def _html_lines(listing: Listing) -> list[str]:
    """Escaped HTML for each line. No element spans two lines."""
    if len(listing.text) > MOST_TO_LEX:  # such a file is more useful whole than coloured
        return html.escape(_as_listed(listing), quote=False).split("\n")[:-1]
    parts = []
    for name, run in groupby(tokens_of(listing), lambda token: token[0]):
        text = html.escape("".join(text for _, text in run), quote=False)
        if name:
            opening = f'<span class="{name}">'
            text = opening + text.replace("\n", "</span>\n" + opening) + "</span>"
        parts.append(text)
    return "".join(parts).split("\n")[:-1]


@lru_cache(maxsize=4)  # the search for copies reads the same tokens, and lexing is slow
def tokens_of(listing: Listing) -> list[Token]:
    """The file as it is listed, split by Pygments, whether or not it compiles."""
    tokens = PythonLexer().get_tokens_unprocessed(_as_listed(listing))
    return [(_class_of(kind), text) for _, kind, text in tokens if text]


def _as_listed(listing: Listing) -> str:
    lines = []
    for line in lines_of(listing):
        if len(line) > LONGEST_LINE:
            line = line[:LONGEST_LINE] + " …"
        lines.append(line + "\n")
    return printable("".join(lines))


@cache
def _class_of(kind: _TokenType) -> str:
    for family in kind.split():
        if family in _CLASSES:
            return _CLASSES[family]
    return ""


def _row(number: int, line: str, attributes: str) -> str:
    return f'<span data-line="{number}"{attributes}>{line}\n</span>'


def _size_gap(lines: int) -> str:
    return _gap(f"Lines left out to keep this page small: {lines}")


def _gap(text: str) -> str:
    return f'<span class="gap">{text}\n</span>'


def _anchor(file_index: int, line: int) -> str:
    return f"file-{file_index + 1}-line-{line}"
