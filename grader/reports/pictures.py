"""Chooses the part of a failure's evidence that is shown, and says how each piece looks.

Grids come first, then printed text: a run with its typing, or two texts with what differs marked.
`plain_text.py` and the templates draw them.
"""

import math
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from grader.result import Conversation, Evidence, Grid
from grader.texts import counted, prose, shared_start, spelled, window

MOST_SQUARES_A_SIDE = 50
_LONGEST_TITLE = 120
_LONGEST_VALUE = 24  # characters; the longest float has 24
_LONGEST_WRONG_VALUE = 80  # longer, since the part that is cut could be the part that differs
_HEAT_LEVELS = 4  # the shades that base.css has for a tally, besides "never"
_BOARD_SYMBOLS = {"#": "covered", "X": "marked", ".": "blank", "": "blank"}
_CLUES = frozenset("012345678")

# Only the weightiest kind of difference is marked, so that a harmless line break never hides a
# wrong number. Each pattern sees more of the text than the one before it.
_WORD = r"[^\W\d]+|\d"
_TOKEN_PATTERNS = (
    _WORD,  # words and digits
    rf"{_WORD}|\S",  # and punctuation
    rf"{_WORD}|\S|(?<=\S)\s+(?=\S)|\A[ \t]+(?=\S)",  # and the spacing between them
    r"(?s).",  # every character
)
_BLANK_LINES = re.compile(r"\A\s*\n")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MOST_TO_ALIGN = 250  # tokens; aligning takes quadratic time or worse

SYMBOLS = {" ": "·", "\t": "→", "\n": "↵"}  # for characters that cannot be seen


class Square(NamedTuple):
    """One square, ready to draw."""

    text: str
    kind: str  # its CSS class; "absent" is past the end of a short row
    wrong: bool


class BoardView(NamedTuple):
    """The part of a grid that is drawn."""

    title: str
    columns: range
    rows: dict[int, list[Square]]
    part: str  # which part of the grid this is; empty for the whole


def view_board(grid: Grid, beside: Sequence[Grid], most_rows: int, most_columns: int) -> BoardView:
    """Cuts a large grid down to the part around the first wrong square, its own or one `beside`."""
    compared = [square for each in (grid, *beside) for square in each.wrong]
    focus_row, focus_column = compared[0] if compared else (0, 0)
    height = len(grid.rows)
    width = max(map(len, grid.rows), default=0)
    rows = window(height, focus_row, most_rows)
    columns = window(width, focus_column, most_columns)
    wrong, in_full = set(grid.wrong), set(compared)
    counts = [_count(text) for row in grid.rows for text in row] if grid.tally else []
    highest = max([1, *counts])

    def square(row: int, column: int) -> Square:
        if column >= len(grid.rows[row]):
            return Square("", "absent", (row, column) in wrong)
        longest = _LONGEST_WRONG_VALUE if (row, column) in in_full else _LONGEST_VALUE
        text = prose(str(grid.rows[row][column]), longest)
        text = text.replace("\n", r"\n").replace("\t", r"\t")
        return Square(text, _kind(text, grid, highest), (row, column) in wrong)

    squares = {row: [square(row, column) for column in columns] for row in rows}
    cuts = []
    if len(rows) < height:
        cuts.append(f"rows {rows[0]} to {rows[-1]} of {height}")
    if len(columns) < width:
        cuts.append(f"columns {columns[0]} to {columns[-1]} of {width}")
    return BoardView(prose(grid.title, _LONGEST_TITLE), columns, squares, ", ".join(cuts))


def _kind(text: str, grid: Grid, highest_count: int) -> str:
    if grid.tally:  # rounded up, so that only "never" is 0
        return f"heat{math.ceil(_count(text) / highest_count * _HEAT_LEVELS)}"
    if grid.mine is None:
        return "value"
    if text and text == grid.mine:
        return "mine"
    return f"n{text}" if text in _CLUES else _BOARD_SYMBOLS.get(text, "other")


def _count(text: object) -> int:
    return int(str(text)) if re.fullmatch(r"\d{1,20}", str(text)) else 0


class Piece(NamedTuple):
    """A run of characters that are all drawn alike. An "aside" is our remark on what is cut."""

    text: str
    kind: Literal["", "differs", "unseen", "typed", "aside"] = ""


class Printout(NamedTuple):
    """The part of one text that is shown."""

    title: str
    lines: list[list[Piece]]
    role: Literal["", "expected", "yours"] = ""  # in a comparison


class Room(NamedTuple):
    """How much of the evidence a report can show, and how."""

    grid_rows: int = MOST_SQUARES_A_SIDE
    compared_lines: int = 30
    conversation_lines: int = 40
    columns: int = 240
    symbols: dict[str, str] = SYMBOLS


class _Marked(NamedTuple):
    text: str
    positions: set[int]  # of the characters that differ
    parting: int  # where the texts part, even if this one has nothing there to mark


_A_PAGE = Room()
_CUT = Piece("...", "unseen")
_NOTHING = [[Piece("(nothing)", "aside")]]


def printouts(evidence: Evidence, yours: str = "Yours", room: Room = _A_PAGE) -> list[Printout]:
    """All the evidence that is text. `yours` is the title of what the student's code gave."""
    expected, actual = evidence.expected_text, evidence.actual_text
    shown = []
    if evidence.conversation:
        shown.append(Printout("The run", _as_on_screen(evidence.conversation, room)))
    if expected is not None and actual is not None:
        wanted, given = _mark(expected, actual)
        shown.append(Printout("Expected", _around_the_parting(wanted, room), "expected"))
        shown.append(Printout(yours, _around_the_parting(given, room), "yours"))
    elif expected is not None:
        shown.append(Printout("Expected", _as_on_screen((("printed", expected),), room)))
    elif actual is not None and not evidence.conversation:
        shown.append(Printout(yours, _as_on_screen((("printed", actual),), room)))
    return shown


def _as_on_screen(conversation: Conversation, room: Room) -> list[list[Piece]]:
    """Keeps more of a long conversation's end than of its start, since answers come last."""
    lines: list[list[Piece]] = [[]]
    for kind, text in conversation:
        if kind == "typed":
            lines[-1].append(Piece(prose(text.rstrip("\r\n"), room.columns), "typed"))
            lines.append([])  # Enter moves the screen on to a new line
            continue
        for index, printed in enumerate(text.replace("\r\n", "\n").split("\n")):
            if index > 0:
                lines.append([])
            if printed:
                lines[-1].append(Piece(prose(printed, room.columns)))
    if not lines[-1]:
        lines.pop()
    left_out = len(lines) - room.conversation_lines
    if left_out > 0:
        first = room.conversation_lines // 3
        lines[first : first + left_out] = [_aside(f"{counted(left_out, 'line')} left out")]
    return lines or _NOTHING


def _around_the_parting(marked: _Marked, room: Room) -> list[list[Piece]]:
    spans = [range(*line.span()) for line in _LINE.finditer(marked.text)]
    parting_line = marked.text.count("\n", 0, marked.parting)
    shown = window(len(spans), parting_line, room.compared_lines)
    lines = [_pieces(marked, spans[index], room) for index in shown]
    if shown.start:
        lines.insert(0, _aside(f"{counted(shown.start, 'line')} before this"))
    if shown.stop < len(spans):
        lines.append(_aside(counted(len(spans) - shown.stop, "more line")))
    return lines or _NOTHING


def _aside(text: str) -> list[Piece]:
    return [Piece(f"({text})", "aside")]


def _mark(expected: str, actual: str) -> Iterator[_Marked]:
    """Each of the two texts, with what the other lacks."""
    for pattern in _TOKEN_PATTERNS:
        tokens = [list(re.finditer(pattern, text)) for text in (expected, actual)]
        # Blank lines count as one line break, until every character counts.
        left, right = ([_BLANK_LINES.sub("\n", token[0]) for token in side] for side in tokens)
        if left != right:
            break
    start = shared_start(left, right)
    unmatched = _unmatched(left, right, start)
    for text, own, indexes in zip((expected, actual), tokens, unmatched, strict=True):
        positions = {position for index in indexes for position in range(*own[index].span())}
        yield _Marked(text, positions, own[start].start() if start < len(own) else len(text))


def _unmatched(left: list[str], right: list[str], start: int) -> tuple[list[int], list[int]]:
    """The indexes of each side's tokens that the other lacks. They agree before `start`."""
    if len(left) == len(right):  # wrong digits are marked in place, not aligned with others
        changed = [index for index in range(start, len(left)) if left[index] != right[index]]
        if all(left[index].isdigit() == right[index].isdigit() for index in changed):
            return changed, changed

    same_ending = shared_start(left[start:][::-1], right[start:][::-1])
    left = left[start : len(left) - same_ending]
    right = right[start : len(right) - same_ending]
    only_left = set(range(start, start + len(left)))
    only_right = set(range(start, start + len(right)))
    matcher = SequenceMatcher(None, left[:_MOST_TO_ALIGN], right[:_MOST_TO_ALIGN], autojunk=False)
    for block in matcher.get_matching_blocks():
        for offset in range(start, start + block.size):
            only_left.remove(block.a + offset)
            only_right.remove(block.b + offset)
    return sorted(only_left), sorted(only_right)


def _pieces(marked: _Marked, line: range, room: Room) -> list[Piece]:
    """One line, cut down to the characters around the place where the texts part."""
    focus = marked.parting - line.start if line.start <= marked.parting <= line.stop else 0
    kept = window(len(line), focus, room.columns)

    def look_at(position: int) -> tuple[bool, bool]:
        character = marked.text[position]
        return position in marked.positions, character == " " or not character.isprintable()

    pieces = [_CUT] if kept.start > 0 else []
    for (differs, invisible), positions in groupby(line[kept.start : kept.stop], look_at):
        text = "".join(marked.text[position] for position in positions)
        if invisible:
            text = "".join(room.symbols.get(each, spelled(each)) for each in text)
        pieces.append(Piece(text, "differs" if differs else "unseen" if invisible else ""))
    return pieces if kept.stop == len(line) else [*pieces, _CUT]
