"""The student's files as HTML: numbered, highlighted, with lines marked, and of bounded size."""

import html
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from markupsafe import Markup
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType

from grader.reports.view import MarkedFile, Place, lines_of
from grader.result import Listing, Result
from grader.texts import around_column, counted, printable, prose

MOST_TO_LEX = 40_000  # characters: about 1,000 lines, which take a tenth of a second
LONGEST_LINE = 1000
_MOST_FILES = 30
_PIECES_REMEMBERED = 5000
# Pygments is slow, so it is given the smallest pieces that it reads rightly on their own.
_PIECE = re.compile(
    r"""
      \w{0,2} (?P<quotes>\"{3}|'{3}) (?:\\.|.)*? (?:(?P=quotes)|\Z)
    | \w{0,2} (?P<quote>["']) (?:\\.|[^\n])*? (?:(?P=quote)|$)
    | \#[^\n]*
    | ^[^\n"'\#]* \b(?:match|case)\b [^\n"'\#]* (?![\w"'])  # keywords only in some lines
    | (?:def|class|from|import) \ + [\w.]*
    | [@.]?\w+
    | [^\w\n"'\#@.\\]+
    | \\\n
    | .
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_LONGEST_POINTED_LINE = 160
_CONTEXT = 2  # lines shown on each side of one that matters
_TOO_LARGE = "left out to keep this page small"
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
        marked = file.blamed | file.stopped | file.comments.keys()
        if not marked and (room <= 0 or len(shown) >= _MOST_FILES):
            continue
        rows = {}
        lines = _html_lines(file.listing)
        for number, line in enumerate(lines, 1):
            if room > 0 or number in marked:
                classes = _classes(number in file.blamed, number in file.stopped)
                attributes = classes and f' class="{classes}" id="{_anchor(index, number)}"'
                rows[number] = _row(number, line, attributes)
                for comment in file.comments.get(number, []):
                    rows[number] += f'<span class="comment">{html.escape(prose(comment))}\n</span>'
                room -= len(rows[number].encode())
        ends = {0: "", len(lines) + 1: ""}
        shown.append(Code(file.listing.file, _with_gaps(rows | ends, _TOO_LARGE)))
    return shown


def render_excerpt(result: Result, place: Place) -> Code:
    """One line between its neighbours, with a caret if the column is known."""
    lines = _around(place.listing, [place.line])
    classes = _classes(place.is_blamed, place.is_stop)
    if place.column:
        classes += " pointed"
        before, after = around_column(place.text, place.column, _LONGEST_POINTED_LINE)
        caret = Markup('{}<mark class="caret">{}</mark>{}')
        lines[place.line] = caret.format(before, after[:1] or " ", after[1:])
    shifted = textwrap.dedent("\n".join(lines.values()))  # a phone has no width to spare
    rows = []
    for number, line in zip(lines, shifted.split("\n"), strict=True):
        rows.append(_row(number, line, f' class="{classes}"' if number == place.line else ""))
    anchor = _anchor(result.listings.index(place.listing), place.line)
    return Code(place.listing.file, Markup("".join(rows)), anchor)


def render_lines(listing: Listing, numbers: Collection[int]) -> Code:
    """These lines and their neighbours, with a count of the lines between them."""
    rows = {number: _row(number, line) for number, line in _around(listing, numbers).items()}
    return Code(listing.file, _with_gaps(rows, "not shown"))


def _around(listing: Listing, numbers: Collection[int]) -> dict[int, str]:
    """Those lines and their neighbours, in order, without blank ones at the start or the end."""
    lines = dict(enumerate(_html_lines(listing), 1))
    near = {number + step for number in numbers for step in range(-_CONTEXT, _CONTEXT + 1)}
    filled = [*numbers, *(number for number in near if lines.get(number, "").strip())]
    return {each: lines[each] for each in sorted(near) if min(filled) <= each <= max(filled)}


def _with_gaps(rows: Mapping[int, str], why: str) -> Markup:
    parts = [rows[min(rows)]]
    for previous, number in pairwise(sorted(rows)):
        if number > previous + 1:
            missing = counted(number - previous - 1, "line")
            parts.append(f'<span class="gap">({missing} {why})\n</span>')
        parts.append(rows[number])
    return Markup("".join(parts))


def _classes(is_blamed: bool, is_stop: bool) -> str:
    return ("blamed " * is_blamed + "stopped" * is_stop).strip()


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
    tokens = []
    for piece in _PIECE.finditer(_as_listed(listing)):
        tokens += _lexed(piece[0])
    return tokens


@lru_cache(maxsize=_PIECES_REMEMBERED)  # a class has most of them in common
def _lexed(piece: str) -> list[Token]:
    tokens = PythonLexer().get_tokens_unprocessed(piece)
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
    return next((_CLASSES[family] for family in kind.split() if family in _CLASSES), "")


def _row(number: int, line: str, attributes: str = "") -> str:
    return f'<span data-line="{number}"{attributes}>{line}\n</span>'


def _anchor(file_index: int, line: int) -> str:
    return f"file-{file_index + 1}-line-{line}"
