"""Finds the steps of a recording that matter most to a failure, and the square that is wrong."""

import re
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.replay.look import Layout, shape_of, square_text
from grader.feedback.replay.run import Condition, RecordedStep, Rows, Run, State
from grader.result import Grid, Square
from grader.sandbox.replies import Fault
from grader.texts import shared_start

_DEEP_RECURSION = 20  # calls inside each other; helpers alone never nest so deeply
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?(e-[0-9]+)?")  # that a float holds well enough
_OUTPUT_DIFFERS = "Here the output differs from the expected text."


class Moment(NamedTuple):
    """A step that is worth jumping to."""

    position: int  # in the run's steps
    name: str
    remark: str = ""  # said after what the step did


class WrongSquare(NamedTuple):
    """The square that the failure marks, in the recorded list that ended up wrong."""

    identity: int
    square: Square
    last_write: int | None  # a position in the run's steps


def find_moments(
    run: Run, failure: Failure, wrong: WrongSquare | None, is_finished: bool
) -> list[Moment]:
    """The first is where the replay opens."""
    if not is_finished:
        endless = _endless_part(run)
        moments = [_past_the_end(run, endless) or _repeat(run, endless)]
    elif failure.fault:
        moments = [_stop(run, failure.fault)]
    elif wrong and wrong.last_write is not None:
        remark = "This is the last write to the wrong square."
        moments = [Moment(wrong.last_write, "Last write to the wrong square", remark)]
    else:
        moments = [_wrong_output(run, failure) or _ending(run, wrong)]

    wrap = _telling_wrap(run, moments[0].position)
    if wrap is not None:
        moments.append(Moment(wrap, "A negative index"))
    for position in reversed(range(moments[0].position)):
        decisions = run.steps[position].decisions
        if any(each.condition.keyword == "while" and not each.is_true for each in decisions):
            return [*moments, Moment(position, "The end of the loop")]
    return moments


def _telling_wrap(run: Run, before: int) -> int | None:
    """The last use of a negative index that changed a variable or let the code go on downwards.

    Most uses do neither: they find nothing, and the loop goes round again.
    """
    wraps = []
    for position in range(1, before):
        if any(reach.wraps for reach in run.steps[position].reaches):
            wraps.append(position)
    for position in reversed(wraps):
        previous, step, following = run.steps[position - 1 : position + 2]
        if step.states != previous.states or following.line == step.line + 1:
            return position
    return max(wraps, default=None)


def _stop(run: Run, fault: Fault) -> Moment:
    """The step that raised the error which ended the run. A `finally` may come after it."""
    remark = "It stopped here."
    if fault.kind != "exception":
        remark = f"Here it {fault.summary}."
    for position in reversed(range(len(run.steps))):
        step = run.steps[position]
        if step.kind == "raise" and (step.file, step.line) == (fault.file, fault.line):
            return Moment(position, "Where it stopped", remark)
    return Moment(len(run.steps) - 1, "The end")


def _ending(run: Run, wrong: WrongSquare | None) -> Moment:
    remark = ""
    if wrong:
        remark = "No step changed the wrong square."
    if run.steps[-1].kind == "return":
        return Moment(len(run.steps) - 1, "The return", remark)
    return Moment(len(run.steps) - 1, "The end", remark)


class _Compared(NamedTuple):
    """The two sides of a comparison of numbers, at one step."""

    position: int
    left: str
    right: str
    gap: float


def _past_the_end(run: Run, endless: list[int]) -> Moment | None:
    """Where a number goes past the one that should end a recursion or a loop, or away from it."""
    passing, leaving = [], []
    for (left, right), series in _comparisons_in(run, endless).items():
        moves = [after.gap - before.gap for before, after in pairwise(series)]
        if not moves or min(moves) <= 0 <= max(moves):  # it does not go steadily one way
            continue
        for before, after in pairwise(series):
            if after.gap * moves[0] <= 0:  # still on its way there
                continue
            has_passed = before.gap * after.gap <= 0
            remark = _movement_text(left, right, before, after, has_passed)
            if has_passed:
                passing.append(Moment(after.position, "Past the end", remark))
            else:
                leaving.append(Moment(after.position, "Away from the end", remark))
            break
    return min(passing or leaving, default=None)


def _comparisons_in(run: Run, endless: list[int]) -> dict[tuple[str, str], list[_Compared]]:
    """Those that could end it, by the code of their sides: a loop's own, or any of a recursion."""
    frames = {run.steps[position].frame for position in endless}
    is_recursion = len(frames) > 1
    positions = endless
    if is_recursion:
        positions = [position for position, step in enumerate(run.steps) if step.frame in frames]
    series: dict[tuple[Condition, tuple[str, str]], list[_Compared]] = {}
    for position in positions:
        for condition, _, values in run.steps[position].decisions:
            if not is_recursion and condition.keyword != "while":
                continue
            for sides in condition.comparisons:
                left, right = (dict(values).get(side, side) for side in sides)
                if _NUMBER.fullmatch(left) and _NUMBER.fullmatch(right):
                    compared = _Compared(position, left, right, float(left) - float(right))
                    series.setdefault((condition, sides), []).append(compared)
    return {sides: found for (_, sides), found in series.items()}


def _movement_text(
    left: str, right: str, before: _Compared, after: _Compared, has_passed: bool
) -> str:
    way = "past" if has_passed else "away from"
    if before.right == after.right:
        return f"`{left}` went from `{before.left}` to `{after.left}`, {way} `{after.right}`."
    if before.left == after.left:
        return f"`{right}` went from `{before.right}` to `{after.right}`, {way} `{after.left}`."
    return f"`{left}` and `{right}` have moved {way} each other."


def _repeat(run: Run, endless: list[int]) -> Moment:
    """The first step of the endless part that looks just like an earlier one.

    If the values never come round again, it is the first step of the second round.
    """
    first_alike: dict[object, int] = {}
    first_at_place: dict[object, int] = {}
    second_round = None
    for position in endless:
        step = run.steps[position]
        place = _place(step)
        earlier = first_alike.setdefault((place, step.states), step.number)
        if earlier != step.number and _is_shown_whole(run, step):
            remark = f"The line and the values shown are the same as at step {earlier}."
            return Moment(position, "The repeat", remark)
        earlier = first_at_place.setdefault(place, step.number)
        if earlier != step.number and second_round is None:
            remark = f"It was on this line at step {earlier} too."
            second_round = Moment(position, "The repeat", remark)
    return second_round or Moment(0, "")


def _is_shown_whole(run: Run, step: RecordedStep) -> bool:
    """Values that are shortened may look the same and not be."""
    return not any("..." in run.states[number].text for number in step.states)


def _endless_part(run: Run) -> list[int]:
    """The steps of the loop, or of the chain of calls, that was going at the recording's end.

    A loop that did end is no part of it, nor is a helper that is called twice with the same values.
    """
    steps: list[RecordedStep] = []
    for step in run.steps:
        if step.number == len(steps) + 1:  # those after a gap are left out
            steps.append(step)
    if not steps:
        return []

    unreturned: list[int] = []
    for position, step in enumerate(steps):
        if step.kind == "call":
            unreturned[step.depth - 1 :] = [position]
    if len(unreturned) >= _DEEP_RECURSION:
        return unreturned

    second_half = steps[len(steps) // 2 :]
    outermost = min(second_half, key=attrgetter("depth"))
    places = {_place(step) for step in second_half if step.frame == outermost.frame}
    positions = []
    for position, step in enumerate(steps):
        if step.frame == outermost.frame and _place(step) in places:
            positions.append(position)
    return positions


def _place(step: RecordedStep) -> tuple[str, str, int]:
    return step.kind, step.file, step.line


def _wrong_output(run: Run, failure: Failure) -> Moment | None:
    """The step that printed the first character which the expected text does not have."""
    expected, actual = failure.evidence.expected_text, failure.evidence.actual_text
    printed = "".join(text for kind, text in run.conversation if kind == "printed")
    if expected is None or not printed or printed != actual or not run.is_whole:
        return None
    if failure.mismatch and not failure.mismatch.is_equality:
        return None
    offset = _first_difference(expected, printed)
    if offset >= len(printed):
        return None
    before = 0
    for kind, text in run.conversation:
        if kind == "typed" and before <= offset:
            offset += len(text)
        before += len(text)
    for position, step in enumerate(run.steps):
        if step.output > offset:
            return Moment(position, "Where the output differs", _OUTPUT_DIFFERS)
    return None


def _first_difference(expected: str, printed: str) -> int:
    """Spacing counts only if nothing else differs, as in the report's comparison."""
    wanted_letters = "".join(expected.split())
    offsets = [offset for offset, letter in enumerate(printed) if not letter.isspace()]
    printed_letters = "".join(printed[offset] for offset in offsets)
    if printed_letters == wanted_letters:
        return shared_start(expected, printed)
    same = shared_start(wanted_letters, printed_letters)
    if same == len(offsets):
        return len(printed)
    return offsets[same]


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
