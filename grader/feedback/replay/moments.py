"""Finds the steps of a recording that matter most to a failure."""

import re
from bisect import bisect_left
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.replay.look import WrongSquare
from grader.feedback.replay.steps import Condition, RecordedStep, Run, between
from grader.sandbox.replies import Fault

_DEEP_RECURSION = 20  # calls inside each other; helpers alone never nest so deeply
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?(e-[0-9]+)?")  # that a float holds well enough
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
        endless = endless_part(run)
        moments = [_past_the_end(run, endless) or _repeat(run, endless)]
    elif failure.fault:
        moments = [_stop(run, failure.fault)]
    elif wrong and wrong.last_write is not None:
        remark = "This is the last write to the wrong square."
        moments = [Moment(wrong.last_write, "Last write to the wrong square", remark)]
    else:
        moments = [_wrong_output(run, failure) or _ending(run, wrong)]

    earlier = list(reversed(range(1, moments[0].position)))
    wraps = [each for each in earlier if any(reach.wraps for reach in run.steps[each].reaches)]
    if wraps:
        telling = max(wraps, key=lambda each: _had_an_effect(*run.steps[each - 1 : each + 2]))
        moments.append(Moment(telling, "A negative index"))
    for position in earlier:
        decisions = run.steps[position].decisions
        if any(each.condition.keyword == "while" and not each.is_true for each in decisions):
            return [*moments, Moment(position, "The end of the loop")]
    return moments


def _had_an_effect(previous: RecordedStep, step: RecordedStep, following: RecordedStep) -> bool:
    """Most uses of a negative index find nothing, and the loop goes round again."""
    return step.states != previous.states or following.line == step.line + 1


def _stop(run: Run, fault: Fault) -> Moment:
    """The step that raised the error which ended the run. A `finally` may come after it."""
    remark = "It stopped here." if fault.kind == "exception" else f"Here it {fault.summary}."
    for position in reversed(range(len(run.steps))):
        step = run.steps[position]
        if step.kind == "raise" and (step.file, step.line) == (fault.file, fault.line):
            return Moment(position, "Where it stopped", remark)
    return Moment(len(run.steps) - 1, "The end")


def _ending(run: Run, wrong: WrongSquare | None) -> Moment:
    name = "The return" if run.steps[-1].kind == "return" else "The end"
    return Moment(len(run.steps) - 1, name, "No step changed the wrong square." if wrong else "")


_Comparison = tuple[Condition, tuple[str, str]]  # with the code of its two sides


class _Compared(NamedTuple):
    """The two sides of a comparison of numbers, at one step."""

    position: int
    left: str
    right: str
    gap: float


def _past_the_end(run: Run, endless: list[int]) -> Moment | None:
    """Where a number goes past the one that should end a recursion or a loop, or away from it."""
    found = []
    for (_, (left, right)), series in _comparisons_in(run, endless).items():
        moves = [after.gap - before.gap for before, after in pairwise(series)]
        if moves and not min(moves) <= 0 <= max(moves):  # it goes steadily one way
            beyond = [pair for pair in pairwise(series) if pair[1].gap * moves[0] > 0]
            found += [_missed_end(left, right, *pair) for pair in beyond[:1]]
    return min(found, key=lambda each: (each.name != "Past the end", each.position), default=None)


def _comparisons_in(run: Run, endless: list[int]) -> dict[_Comparison, list[_Compared]]:
    """Those that could end it: a loop's own, or any of a recursion."""
    frames = {run.steps[position].frame for position in endless}
    is_recursion = len(frames) > 1
    series: dict[_Comparison, list[_Compared]] = {}
    for position in range(len(run.steps)) if is_recursion else endless:
        step = run.steps[position]
        for condition, _, values in step.decisions if step.frame in frames else ():
            for sides in condition.comparisons:
                left, right = (dict(values).get(side, side) for side in sides)
                are_numbers = _NUMBER.fullmatch(left) and _NUMBER.fullmatch(right)
                if are_numbers and (is_recursion or condition.keyword == "while"):
                    compared = _Compared(position, left, right, float(left) - float(right))
                    series.setdefault((condition, sides), []).append(compared)
    return series


def _missed_end(left: str, right: str, before: _Compared, after: _Compared) -> Moment:
    way = "past" if before.gap * after.gap <= 0 else "away from"
    remark = f"`{left}` and `{right}` have moved {way} each other."
    if before.right == after.right:
        remark = f"`{left}` went from `{before.left}` to `{after.left}`, {way} `{after.right}`."
    elif before.left == after.left:
        remark = f"`{right}` went from `{before.right}` to `{after.right}`, {way} `{after.left}`."
    return Moment(after.position, f"{way.capitalize()} the end", remark)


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
        # Values that are shortened may look the same and not be.
        if earlier != step.number and not any("..." in each.text for each in run.states_at(step)):
            remark = f"The line and the values shown are the same as at step {earlier}."
            return Moment(position, "The repeat", remark)
        earlier = first_at_place.setdefault(place, step.number)
        if earlier != step.number and second_round is None:
            remark = f"It was on this line at step {earlier} too."
            second_round = Moment(position, "The repeat", remark)
    return second_round or Moment(0, "")


def endless_part(run: Run) -> list[int]:
    """The steps of the loop, or of the chain of calls, that was going at the recording's end.

    A loop that did end is no part of it, nor is a helper that is called twice with the same values.
    """
    steps = [step for count, step in enumerate(run.steps, 1) if step.number == count]  # to a gap
    unreturned: list[int] = []
    for position, step in enumerate(steps):
        if step.kind == "call":
            unreturned[step.depth - 1 :] = [position]
    if len(unreturned) >= _DEEP_RECURSION or not steps:
        return unreturned

    second_half = steps[len(steps) // 2 :]
    frame = min(second_half, key=attrgetter("depth")).frame
    places = {(frame, _place(step)) for step in second_half if step.frame == frame}
    return [position for position, step in enumerate(steps) if (step.frame, _place(step)) in places]


def _place(step: RecordedStep) -> tuple[str, str, int]:
    return step.kind, step.file, step.line


def _wrong_output(run: Run, failure: Failure) -> Moment | None:
    """The step that printed the first character which the expected text does not have."""
    expected, actual = failure.evidence.expected_text, failure.evidence.actual_text

    def printed_by(step: RecordedStep) -> str:
        so_far = between(run.conversation, 0, step.output)
        return "".join(text for kind, text in so_far if kind == "printed")

    if expected is None or not actual or not run.is_whole:
        return None
    is_loose = failure.mismatch and not failure.mismatch.is_equality
    if is_loose or _unspaced(printed_by(run.steps[-1])) != _unspaced(actual):
        return None
    # Spacing counts only if nothing else differs, as in the report's comparison.
    seen = str.rstrip if _unspaced(expected) == _unspaced(actual) else _unspaced

    def has_strayed(step: RecordedStep) -> bool:
        return not seen(expected).startswith(seen(printed_by(step)))

    if not has_strayed(run.steps[-1]):
        return None
    position = bisect_left(run.steps, True, key=has_strayed)
    return Moment(position, "Where the output differs", _OUTPUT_DIFFERS)


def _unspaced(text: str) -> str:
    return "".join(text.split())
