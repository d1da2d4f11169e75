"""How the lists in a recording are drawn, and which squares an index reached."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from grader.result import Square

if TYPE_CHECKING:  # correct code does not wait for these
    from grader.feedback.replay.run import Reach, Rows, State


class BoardLook(NamedTuple):
    """A task may have one as its `board_look`. It is for grids shaped like the first one given."""

    mine: str | None = None  # as in `Grid`
    column_first: bool = False  # the code says `grid[column][row]`
    symbols_for: int | None = None  # the position of an argument that failures draw as symbols


class Layout:
    """Turns a list from the code's own order into rows from the top, as the report draws boards."""

    def __init__(self, states: list[State], look: BoardLook) -> None:
        self.look = look
        self._board_shape = None
        for state in states:
            if state.rows and not state.is_flat:
                if len(set(shape_of(state.rows))) == 1:
                    self._board_shape = shape_of(state.rows)
                break

    def look_of(self, state: State) -> BoardLook:
        """Only a grid of the board's shape is drawn as a board."""
        if state.is_flat or shape_of(state.rows) != self._board_shape:
            return BoardLook()
        return self.look

    def rows_of(self, state: State) -> Rows:
        """The squares as they are drawn."""
        if self.look_of(state).column_first:
            return tuple(zip(*state.rows, strict=True))
        return state.rows

    def squares_reached(self, state: State, reach: Reach) -> list[Square]:
        """The squares to mark. There are none if the list has since changed its length.

        A whole inner list is marked only if that is news, which `len(board[0])` is not.
        """
        if not state.rows or reach.kind == "missed":
            return []
        outer, *inner = reach.positions
        if state.is_flat:
            if reach.lengths[0] != len(state.rows[0]):
                return []
            return [(0, outer)]
        if reach.lengths[0] != len(state.rows):
            return []
        inner_positions = inner[:1]
        if not inner and (reach.wraps or reach.kind == "written"):
            inner_positions = list(range(len(state.rows[outer])))
        if self.look_of(state).column_first:
            return [(position, outer) for position in inner_positions]
        return [(outer, position) for position in inner_positions]


def shape_of(rows: Rows) -> tuple[int, ...]:
    """The length of each row."""
    return tuple(map(len, rows))


def square_text(rows: Rows, square: Square) -> str | None:
    """What a square holds, or None if there is no such square."""
    row, column = square
    if 0 <= row < len(rows) and 0 <= column < len(rows[row]):
        return rows[row][column]
    return None


def changed_squares(before: Rows, after: Rows) -> list[Square]:
    """The squares of `after` that are new, or hold something else than before."""
    changed = []
    for row, texts in enumerate(after):
        for column, text in enumerate(texts):
            if square_text(before, (row, column)) != text:
                changed.append((row, column))
    return changed
