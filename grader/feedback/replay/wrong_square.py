"""Finds the square that a failure marks among the recorded lists, and the step that wrote it."""

from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.replay.events import Rows, Run, State
from grader.feedback.replay.look import Layout, shape_of, square_text
from grader.result import Grid, Square


class WrongSquare(NamedTuple):
    """The square that the failure marks, in the recorded list that ended up wrong."""

    identity: int
    square: Square
    last_write: int | None  # a position in the run's steps


def find_wrong_square(run: Run, failure: Failure, layout: Layout) -> WrongSquare | None:
    """Finds the recorded list that the failure's marked grid shows. In doubt, it gives None."""
    marked = [grid for grid in failure.evidence.grids if grid.wrong]
    if failure.fault or not marked or not run.is_whole:
        return None
    grid = marked[0]
    last_writes, endings = _follow_square(run, grid.wrong[0], layout)
    given = _lists_given(run)
    alike = set()
    for identity, ending in endings.items():
        if _is_picture_of(grid, layout.rows_of(ending)):
            alike.add(identity)

    if layout.look.symbols_for is not None:
        candidates = _argument_drawn(run, layout.look.symbols_for, grid, layout)
    elif failure.mismatch and failure.mismatch.aspect == "returned":
        candidates = (alike - given) or (alike & last_writes.keys())
    elif alike & given or grid.mine is not None:  # a game's board is changed in place
        candidates = alike & given
    else:
        candidates = alike
    if len(candidates) > 1:  # a grid of one row looks like that row
        candidates = {identity for identity in candidates if not endings[identity].is_flat}
    if len(candidates) != 1:
        return None
    identity = candidates.pop()
    return WrongSquare(identity, grid.wrong[0], last_writes.get(identity))


def _lists_given(run: Run) -> set[int]:
    """The identities of the drawn lists that were there at the first step."""
    states = [run.states[number] for number in run.steps[0].states]
    return {state.identity for state in states if state.rows}


def _argument_drawn(run: Run, position: int, grid: Grid, layout: Layout) -> set[int]:
    """The identity of that argument, if it has the grid's shape."""
    parameters = run.steps[0].states
    if position >= len(parameters):
        return set()
    state = run.states[parameters[position]]
    if shape_of(layout.rows_of(state)) != shape_of(grid.rows):
        return set()
    return {state.identity}


def _is_picture_of(grid: Grid, rows: Rows) -> bool:
    """A picture may leave out the quotes of strings."""
    if shape_of(rows) != shape_of(grid.rows):
        return False
    for drawn_row, row in zip(grid.rows, rows, strict=True):
        for drawn, text in zip(drawn_row, row, strict=True):
            if drawn not in (text, text.strip("'\"")):
                return False
    return True


def _follow_square(
    run: Run, square: Square, layout: Layout
) -> tuple[dict[int, int], dict[int, State]]:
    """For each drawn list, by identity: the last step that wrote the square, and its last state."""
    texts = [square_text(layout.rows_of(state), square) for state in run.states]
    last_writes: dict[int, int] = {}
    endings: dict[int, State] = {}
    latest_text: dict[int, str | None] = {}
    for position, step in enumerate(run.steps):
        for number in step.states:
            state = run.states[number]
            if not state.rows:
                continue
            if step.kind == "call":  # a list that is first seen here was made elsewhere
                latest_text.setdefault(state.identity, texts[number])
            if latest_text.get(state.identity) != texts[number]:
                last_writes[state.identity] = position
            latest_text[state.identity] = texts[number]
            endings[state.identity] = state
        for reach in step.reaches:
            state = run.states[reach.state]
            if reach.kind == "written" and square in layout.squares_reached(state, reach):
                last_writes[state.identity] = position
    return last_writes, endings
