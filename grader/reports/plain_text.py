"""Draws what shows a mistake in fixed-width text: grids, printouts and the student's lines.

The terminal passes its own console. GitHub, Gradescope, JUnit and paper use `_TEXT_BOX`.
"""

from collections.abc import Sequence

from grader.reports.console import Console, side_by_side, width_of
from grader.reports.pictures import (
    MOST_SQUARES_A_SIDE,
    BoardView,
    Piece,
    Printout,
    Room,
    printouts,
    view_board,
)
from grader.reports.view import CheckView, MistakeView, Place
from grader.result import Evidence, Grid
from grader.texts import around_column, prose

_TEXT_BOX = Console(width=90)  # what Gradescope and GitHub show without scrolling
_BRACKETS = 2  # columns that each square keeps free, since a wrong one stands in [brackets]
_NARROWEST_SQUARE = 1 + _BRACKETS
_ROW_NUMBERS = 3  # columns for two digits and a bar
_LEAST_CODE = 20  # characters around a caret
_ROOM_FOR_DOTS = len("......")
_STYLES = {"unseen": "faint", "aside": "faint", "typed": "calm"}


def mistake_text(mistake: MistakeView) -> str:
    """Tells what was seen, its pictures, the explanation, the student's lines and the hint."""
    said = mistake.record
    parts = [prose(said.message), evidence_text(mistake.evidence), prose(said.explanation)]
    for place in mistake.places:
        parts.append("\n".join(place_lines(place, _TEXT_BOX)))
    if said.hint:
        parts.append(f"Hint: {prose(said.hint)}")
    return paragraphs(*parts)


def check_text(check: CheckView) -> str:
    """Tells what a check that did not pass saw."""
    return paragraphs(
        check.share, prose(check.record.message), evidence_text(check.record.evidence)
    )


def evidence_text(evidence: Evidence) -> str:
    """The pictures, for a box of text."""
    return "\n".join(evidence_lines(evidence, _TEXT_BOX, Room()))


def paragraphs(*texts: str) -> str:
    """Joins the texts with blank lines, and leaves out those that are empty."""
    return "\n\n".join(text.rstrip("\n") for text in texts if text)


def evidence_lines(evidence: Evidence, console: Console, room: Room) -> list[str]:
    """The pictures, side by side where they fit, with a legend under them."""
    blocks = []
    for grid in evidence.grids:
        blocks.append(_board(_fitted(grid, evidence.grids, console.width, room.grid_rows), console))
    compared = []
    for printout in printouts(evidence, room=room):
        if printout.role:
            compared.append(_printout(printout, console))
        else:
            blocks.append(_printout(printout, console))

    legend = []
    if any(grid.wrong for grid in evidence.grids):
        legend.append("[ ] marks a wrong square")
    if any(kind == "typed" for kind, _ in evidence.conversation):
        legend.append("< > marks what the check typed")
    if compared:  # the two stay together
        blocks.append(side_by_side(compared, console.width))
        line_end = room.symbols.get("\n", r"\n")
        legend.append(f"{room.symbols[' ']} is a space, {line_end} ends a line")
    return side_by_side(blocks, console.width) + [console.paint(line, "faint") for line in legend]


def _fitted(grid: Grid, beside: Sequence[Grid], width: int, most_rows: int) -> BoardView:
    """As many columns as fit, and at least one."""
    most_columns = max(1, min(MOST_SQUARES_A_SIDE, width // _NARROWEST_SQUARE))
    while True:
        view = view_board(grid, beside, most_rows, most_columns)
        sizes = _column_widths(view)
        needed = _ROW_NUMBERS + sum(sizes) + _BRACKETS * len(sizes)
        if needed <= width or len(sizes) <= 1:
            return view
        most_columns = len(sizes) - 1


def _column_widths(view: BoardView) -> list[int]:
    sizes = []
    for column in zip(*view.rows.values(), strict=True):
        widest = max(width_of(square.text) for square in column)
        sizes.append(max(1, widest))
    return sizes


def _board(view: BoardView, console: Console) -> list[str]:
    """Its title, its column numbers, and each row after its number."""
    sizes = _column_widths(view)
    margin = len(str(max(view.rows, default=0)))
    heading = " " * margin
    for column, size in zip(view.columns, sizes, strict=True):
        heading += f" {column:>{size + 1}}"

    title = console.safe(" ".join(view.title.split()))
    lines = [console.paint(title, "strong"), console.paint(heading, "faint")]
    for number, row in view.rows.items():
        line = console.paint(f"{number:>{margin}}|", "faint")
        for square, size in zip(row, sizes, strict=True):
            text = console.safe(" " * (size - width_of(square.text)) + square.text)
            if square.wrong:
                line += console.paint(f"[{text}]", "wrong")
            else:
                line += f" {console.paint(text, square.kind)} "
        lines.append(line)
    if view.part:
        lines.append(console.paint(f"({view.part})", "faint"))
    return lines


def _printout(printout: Printout, console: Console) -> list[str]:
    styles = _STYLES | {"differs": "wanted" if printout.role == "expected" else "wrong"}
    lines = [console.paint(printout.title, "strong")]
    for pieces in printout.lines:
        lines += _folded(pieces, styles, console)
    return lines


def _folded(pieces: list[Piece], styles: dict[str, str], console: Console) -> list[str]:
    """A long line is folded, not cut. Without colour, carets point at what differs."""
    rows = [""]
    carets = [""]
    for text, kind in pieces:
        if kind == "typed":
            text = f"<{text}>"
        under = "^" if kind == "differs" else " "
        for character in console.safe(text).expandtabs():
            if len(carets[-1]) >= console.width - 1:
                rows.append("")
                carets.append("")
            rows[-1] += console.paint(character, styles.get(kind, ""))
            carets[-1] += under * width_of(character)

    lines = []
    for row, pointers in zip(rows, carets, strict=True):
        lines.append(row)
        if "^" in pointers and not console.colour:
            lines.append(pointers.rstrip())
    return lines


def place_lines(place: Place, console: Console) -> list[str]:
    """One line of the student's code after its number, with a caret if the column is known."""
    margin = console.safe(f"{place.phrase} | ")
    indentation = len(place.text) - len(place.text.lstrip(" \t"))
    if place.column:
        indentation = min(indentation, place.column - 1)
        column = place.column - indentation
        room = max(_LEAST_CODE, console.width - width_of(margin) - _ROOM_FOR_DOTS)
    else:  # with no caret to line up, it may run on to a second row
        column = 1
        room = 2 * console.width
    before, after = map(console.safe, around_column(place.text[indentation:], column, room))
    lines = [console.paint(margin, "faint") + console.paint(before + after, "strong")]
    if place.column:
        lines.append(" " * width_of(margin + before) + console.paint("^", "strong", "bad"))
    return lines
