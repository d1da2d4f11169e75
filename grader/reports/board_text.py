"""Draws boards as plain lines of text. A wrong square stands in [brackets]."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from grader.reports.board_view import BoardView, Square, first_wrong, view_board
from grader.result import Grid

Paint = Callable[[str, Square], str]
_GAP = "    "


def board_lines(grid: Grid) -> list[str]:
    """The title, the column numbers, then each row after its number."""
    return boards_side_by_side([grid], width=400)


def boards_side_by_side(
    grids: Sequence[Grid], width: int = 80, most_rows: int = 50, paint: Paint = lambda text, _: text
) -> list[str]:
    """Boards that do not fit beside the others go below them. `paint` may add colour, which takes no width."""
    bands: list[list[list[str]]] = []
    room = 0
    for grid in grids:
        size = max((len(square.text) for row in view_board(grid).rows.values() for square in row), default=1)
        view = view_board(grid, first_wrong([grid, *grids]), most_rows, max(1, (width - 3) // (size + 2)))
        block = _block(view, paint)
        needed = len(block[0]) + len(_GAP)
        if needed > room:
            bands.append([])
            room = width + len(_GAP)
        bands[-1].append(block)
        room -= needed
    lines = []
    for band in bands:
        lines.append("")
        for parts in zip_longest(*band):
            padded = (part or " " * len(block[0]) for part, block in zip(parts, band, strict=True))
            lines.append(_GAP.join(padded).rstrip())
    return lines[1:]


def _block(view: BoardView, paint: Paint) -> list[str]:
    """Lines of equal width on the screen, the first without colour."""
    size = max([1, *(len(square.text) for row in view.rows.values() for square in row)])
    margin = len(str(max(view.rows, default=0)))
    drawn_width = margin + 1 + len(view.columns) * (size + 2)
    title, part = " ".join(view.title.split()), f"({view.part})" if view.part else ""
    width = max(drawn_width, len(title), len(part))

    def cell(square: Square) -> str:
        text = square.text.rjust(size)
        return paint(f"[{text}]" if square.wrong else f" {text} ", square)

    def ruler(text: str) -> str:
        return paint(text, Square(text, "ruler", False))

    numbers = "".join(f"{column:>{size + 1}} " for column in view.columns)
    drawn = [ruler(f"{'':{margin}} {numbers}")]
    drawn += [ruler(f"{number:>{margin}}|") + "".join(map(cell, row)) for number, row in view.rows.items()]
    lines = [title.ljust(width), *(line + " " * (width - drawn_width) for line in drawn)]
    return [*lines, part.ljust(width)] if part else lines
