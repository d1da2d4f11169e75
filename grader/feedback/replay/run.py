"""A recorded run, as read from a worker. Student code can forge any of it, so all is checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.sandbox.replies import Event, Garbled, shaped

# Each limit is a little above what an honest worker sends.
_LONGEST_TEXT = 600
_LONGEST_NAME = 80
_MOST_SQUARES = 400
_MOST_ITEMS = 50  # variables, reaches, indexes or decisions of one step
_MOST_EVENTS = 60_000
_LARGEST_NUMBER = 10**9
_STEP_KINDS = ("call", "line", "raise", "return")
_REACH_KINDS = ("read", "written", "missed")

LONGEST_TOLD = 60  # characters of code, or of a value, that a sentence quotes
_MOST_OPERANDS_TOLD = 4

Rows = tuple[tuple[str, ...], ...]


class State(NamedTuple):
    """One variable with one value."""

    name: str
    text: str
    rows: Rows  # in place of the text, for a list that is drawn; in the code's own order
    is_flat: bool
    identity: int  # of a drawn list; the same under any name

    @property
    def written(self) -> str:
        """The value as text, even if it is drawn."""
        rows = [f"[{', '.join(row)}]" for row in self.rows]
        if self.is_flat:
            return rows[0]
        if rows:
            return f"[{', '.join(rows)}]"
        return self.text


class Reach(NamedTuple):
    """One use of a chain of indexes, such as `board[-1][0]`."""

    state: int  # of the variable that it starts from
    kind: str
    indexes: tuple[int, ...]
    lengths: tuple[int, ...]  # of what each index was applied to

    @property
    def positions(self) -> tuple[int, ...]:
        """Where the indexes really led. Not for a reach that missed."""
        pairs = zip(self.indexes, self.lengths, strict=True)
        return tuple(index % length for index, length in pairs)

    @property
    def wraps(self) -> bool:
        """Whether a negative index led to the far end."""
        return self.kind != "missed" and min(self.indexes) < 0


class Condition(NamedTuple):
    """The test of an `if`, `elif` or `while`. Its code is as the student wrote it."""

    file: str
    line: int
    keyword: str
    code: str
    operands: tuple[str, ...]  # the code of each part that has a value of its own, but literals
    comparisons: tuple[tuple[str, str], ...]  # the code on the two sides of each


class Decision(NamedTuple):
    """How a condition came out, one time."""

    condition: Condition
    is_true: bool
    values: tuple[tuple[str, str], ...]  # each operand that Python worked out, and its value then

    def told(self, verb: str) -> str:
        """Such as "`count` was `0`, so `count > 1` was False.", for the verb "was"."""
        code = self.condition.code
        facts = []
        for operand, value in dict.fromkeys(self.values):
            is_plain = operand == value or (operand, value) == (code, str(self.is_true))
            if _can_be_quoted(operand) and _can_be_quoted(value) and not is_plain:
                facts.append(f"`{operand}` {verb} `{value}`")
        facts = facts[-_MOST_OPERANDS_TOLD:]  # the last are those that settled it
        because = " and ".join(filter(None, [", ".join(facts[:-1]), *facts[-1:]]))
        if because and self.condition.operands == (code,):
            return f"{because}, which counts as {self.is_true}."
        subject = f"`{code}`" if _can_be_quoted(code) else "the condition"
        if because:
            return f"{because}, so {subject} {verb} {self.is_true}."
        return f"{subject[0].upper()}{subject[1:]} {verb} {self.is_true}."


def _can_be_quoted(text: str) -> bool:
    """Backticks mark code in a sentence."""
    return len(text) <= LONGEST_TOLD and "`" not in text


class RecordedStep(NamedTuple):
    """Something that happened, and the variables just after it."""

    number: int
    kind: str
    file: str
    line: int
    text: str  # the value that was returned, or the name of the error
    frame: int  # the same for all the steps of one call
    depth: int
    names: tuple[str, ...]  # of the innermost functions that were running
    states: tuple[int, ...]
    reaches: tuple[Reach, ...]
    decisions: tuple[Decision, ...]
    output: int  # characters printed and typed so far


@dataclass
class Run:
    """The recordings of one or more calls, joined end to end."""

    steps: list[RecordedStep] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    conversation: list[tuple[str, str]] = field(default_factory=list)
    is_cut: bool = False  # the recording ended before the call did

    @property
    def is_whole(self) -> bool:
        """Whether no step was only counted."""
        return self.steps[-1].number == len(self.steps)

    @property
    def decisions(self) -> list[Decision]:
        """In order. Even a run that is not whole has each condition's first True and False."""
        return [decision for step in self.steps for decision in step.decisions]

    def variables(self, step: RecordedStep) -> dict[str, str]:
        """The text of each variable, just after the step."""
        return {self.states[number].name: self.states[number].written for number in step.states}


def read_run(
    recordings: Sequence[Sequence[Event]],
    line_counts: Mapping[str, int],
    conditions: Sequence[Condition],
) -> Run:
    """Raises `Garbled` for anything that no honest worker sends."""
    if sum(map(len, recordings)) > _MOST_EVENTS:
        raise Garbled
    run = Run()
    for events in recordings:
        reader = _Reader(run, line_counts, conditions)
        for event in events:
            reader.read(event)
    return run


class _Reader:
    """Adds one call's events to a run, numbering on from what the run already holds."""

    def __init__(
        self, run: Run, line_counts: Mapping[str, int], conditions: Sequence[Condition]
    ) -> None:
        self._run = run
        self._line_counts = line_counts
        self._conditions = conditions
        self._earlier_states = len(run.states)
        self._earlier_steps = 0
        self._earlier_output = 0
        if run.steps:
            self._earlier_steps = run.steps[-1].number
            self._earlier_output = run.steps[-1].output
        self._last_number = 0

    def read(self, event: Event) -> None:
        if event.kind == "variable":
            self._run.states.append(self._state(event.detail))
        elif event.kind == "step":
            self._run.steps.append(self._step(event))
        elif event.kind == "cut":
            self._run.is_cut = True
        elif event.kind == "output":
            kind, text = shaped(event.detail, str, str)
            _require(kind in ("printed", "typed"))
            self._run.conversation.append((kind, text))

    def _state(self, detail: Any) -> State:
        name, text, rows, is_flat, identity = shaped(detail, str, str, list, bool, int)
        _require(all(type(row) is list for row in rows))
        width = max(map(len, rows), default=0)
        _require(not rows or 0 < len(rows) * width <= _MOST_SQUARES)
        _require(len(rows) == 1 or not is_flat)
        squares = tuple(_texts(row, _MOST_SQUARES) for row in rows)
        identity += self._earlier_states
        return State(name[:_LONGEST_NAME], text[:_LONGEST_TEXT], squares, is_flat, identity)

    def _step(self, event: Event) -> RecordedStep:
        parts = shaped(event.detail, int, str, str, int, int, list, list, list, list, int)
        number, kind, text, frame, depth, names, numbers, reaches, decisions, output = parts
        _require(self._last_number < number < _LARGEST_NUMBER and kind in _STEP_KINDS)
        _require(0 <= depth < _LARGEST_NUMBER and 0 <= output < _LARGEST_NUMBER)
        _require(0 < event.line <= self._line_counts.get(event.file, 0))
        _require(len(reaches) <= _MOST_ITEMS and len(decisions) <= _MOST_ITEMS)
        self._last_number = number
        states = tuple(self._earlier_states + each for each in _numbers(numbers))
        _require(not states or (min(states) >= 0 and max(states) < len(self._run.states)))
        return RecordedStep(
            number=self._earlier_steps + number,
            kind=kind,
            file=event.file,
            line=event.line,
            text=text[:_LONGEST_TEXT],
            frame=self._earlier_steps + frame,
            depth=depth,
            names=_texts(names, _MOST_ITEMS),
            states=states,
            reaches=tuple(_reach(reach, states) for reach in reaches),
            decisions=tuple(map(self._decision, decisions)),
            output=self._earlier_output + output,
        )

    def _decision(self, detail: Any) -> Decision:
        number, is_true, operands = shaped(detail, int, bool, list)
        _require(0 <= number < len(self._conditions))
        condition = self._conditions[number]
        _require(len(operands) <= len(condition.operands))
        values = []
        for operand in operands:
            position, text = shaped(operand, int, str)
            _require(0 <= position < len(condition.operands))
            values.append((condition.operands[position], text[:_LONGEST_TEXT]))
        return Decision(condition, is_true, tuple(values))


def _reach(detail: Any, states: tuple[int, ...]) -> Reach:
    position, kind, indexes, lengths = shaped(detail, int, str, list, list)
    _require(0 <= position < len(states) and kind in _REACH_KINDS)
    reach = Reach(states[position], kind, _numbers(indexes), _numbers(lengths))
    _require(0 < len(indexes) == len(lengths))
    _require(kind == "missed" or min(lengths) > 0)
    return reach


def _numbers(items: list[Any]) -> tuple[int, ...]:
    _require(len(items) <= _MOST_ITEMS and set(map(type, items)) <= {int})
    return tuple(items)


def _texts(items: list[Any], most: int) -> tuple[str, ...]:
    _require(len(items) <= most and set(map(type, items)) <= {str})
    return tuple(text[:_LONGEST_NAME] for text in items)


def _require(is_honest: bool) -> None:
    if not is_honest:
        raise Garbled
