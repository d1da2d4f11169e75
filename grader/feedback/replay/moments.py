"""Finds the steps of a recording that matter most to a failure."""

from operator import attrgetter
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.replay.events import RecordedStep, Run
from grader.feedback.replay.wrong_square import WrongSquare
from grader.sandbox.replies import Fault
from grader.texts import shared_start

_DEEP_RECURSION = 20  # calls inside each other; helpers alone never nest so deeply
_OUTPUT_DIFFERS = "Here the output differs from the expected text."


class Moment(NamedTuple):
    """A step that is worth jumping to."""

    position: int  # in the run's steps
    name: str
    remark: str = ""  # said after what the step did


def find_moments(
    run: Run, failure: Failure, wrong: WrongSquare | None, is_finished: bool
) -> list[Moment]:
    """The first is where the replay opens."""
    if not is_finished:
        moments = [_repeat(run)]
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


def _repeat(run: Run) -> Moment:
    """The first step of the endless part that looks just like an earlier one.

    If the values never come round again, it is the first step of the second round.
    """
    first_alike: dict[object, int] = {}
    first_at_place: dict[object, int] = {}
    second_round = None
    for position in _endless_part(run):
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
