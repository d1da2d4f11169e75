"""How the lists in a recording are drawn, and which of their squares a failure marks.

A square goes by the code's own order of indexes. Only a drawing is turned into rows from the top.
"""

from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.replay.steps import Run
from grader.result import Square
from grader.sandbox.worker.recorded_values import Rows, State


class BoardLook(NamedTuple):
    """A task may have one as its `board_look`. It is for grids shaped like the first one given."""

    mine: str | None = None  # as in `Grid`
    column_first: bool = False  # the code says `grid[column][row]`
    symbols_for: int | None = None  # the position of an argument that failures draw as symbols

    def of(self, state: State, run: Run) -> "BoardLook":
        """The look of one list, which is plain unless it has the board's shape."""
        shape = _shape_of(state.rows)
        if self == BoardLook() or state.is_flat or len(set(shape)) != 1:
            return BoardLook()
        board = next(each for each in run.states if each.rows and not each.is_flat)
        return self if shape == _shape_of(board.rows) else BoardLook()

    def rows(self, rows: Rows) -> Rows:
        """Turns a grid from the code's order into the drawing's, or back."""
        return tuple(zip(*rows, strict=False)) if self.column_first else rows

    def square(self, square: Square) -> Square:
        """The same for one square."""
        return square[::-1] if self.column_first else square


class WrongSquare(NamedTuple):
    """The square that the failure marks, in the recorded list that ended up wrong."""

    identity: int
    square: Square
    last_write: int | None  # a position in the run's steps


def find_wrong_square(run: Run, failure: Failure, look: BoardLook) -> WrongSquare | None:
    """Finds the recorded list that the failure's marked grid shows. In doubt, it gives None."""
    grid = next((grid for grid in failure.evidence.grids if grid.wrong), None)
    if failure.fault or not grid or not run.is_whole:
        return None
    rows, square = look.rows(grid.rows), look.square(grid.wrong[0])
    endings = {state.identity: state for step in run.steps for state in _lists_at(run, step.states)}
    alike = {each for each, state in endings.items() if _unquoted(state.rows) == _unquoted(rows)}
    arguments = run.steps[0].states
    given = {state.identity for state in _lists_at(run, arguments)}

    if look.symbols_for is not None:
        drawn = _lists_at(run, arguments[look.symbols_for :][:1])
        found = {state.identity for state in drawn if _shape_of(state.rows) == _shape_of(rows)}
    elif failure.mismatch and failure.mismatch.aspect == "returned":
        found = alike - given or {each for each in alike if _last_write(run, each, square)}
    elif alike & given or grid.mine is not None:  # a game's board is changed in place
        found = alike & given
    else:
        found = alike
    if len(found) > 1:  # a grid of one row looks like that row
        found = {each for each in found if not endings[each].is_flat}
    if len(found) != 1:
        return None
    return WrongSquare(min(found), square, _last_write(run, min(found), square))


def _last_write(run: Run, identity: int, square: Square) -> int | None:
    last, held = None, None
    for position, step in enumerate(run.steps):
        for state in _lists_at(run, step.states):
            if state.identity == identity:
                is_made_elsewhere = step.kind == "call" and held is None
                if text_at(state.rows, square) != held and not is_made_elsewhere:
                    last = position
                held = text_at(state.rows, square)
        for reach in step.reaches:  # a write may leave the square as it was
            state = run.states[reach.state]
            is_write = reach.kind == "written" and state.identity == identity
            if is_write and square in reach.squares_in(state):
                last = position
    return last


def _lists_at(run: Run, numbers: tuple[int, ...]) -> list[State]:
    return [run.states[number] for number in numbers if run.states[number].rows]


def _shape_of(rows: Rows) -> list[int]:
    return list(map(len, rows))


def _unquoted(rows: Rows) -> list[list[str]]:
    """A picture may leave out the quotes of strings."""
    return [[text.strip("'\"") for text in row] for row in rows]


def text_at(rows: Rows, square: Square) -> str | None:
    """What a square holds, or None if there is no such square."""
    row, column = square
    return rows[row][column] if row < len(rows) and column < len(rows[row]) else None
