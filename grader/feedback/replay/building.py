"""Makes a `Replay` of bounded size from a run: chooses its steps, and says what each one did.

Every sentence comes from the recording alone.
"""

import json
import math
from collections.abc import Collection

from grader.checks.failure import Failure
from grader.feedback.replay.look import Layout, changed_squares, square_text
from grader.feedback.replay.moments import Moment, WrongSquare, find_moments, find_wrong_square
from grader.feedback.replay.run import LONGEST_TOLD, Reach, RecordedStep, Run, State
from grader.result import (
    Conversation,
    Grid,
    Replay,
    ReplayStep,
    Square,
    Variable,
    VariableSquare,
    stored_fields,
)

_MOST_STEPS = 240  # all the steps of counting a 2 by 3 board, and more than anyone goes through
_MOST_UNFINISHED_STEPS = 60  # a few rounds of a loop that never ends
_FEWEST_STEPS = 10
_MOST_BYTES = 50_000  # in result.json
_MOST_OUTPUT_CHARACTERS = 4000
_MOST_CHANGES = 3  # that are told; the picture marks them all
_MOST_INDEXES = 2

# The shares of a long run's steps that are kept around its moments. Rare steps get the rest.
_BEFORE_THE_OPENING = 0.25
_AROUND_A_MOMENT = 0.04
_COST_OF_LEADING_UP = 8  # for each step by which one comes before a step that is kept


def build_replay(
    run: Run, failure: Failure, layout: Layout, is_finished: bool, note: str
) -> Replay | None:
    """`failure` is that of this very run. Steps are left out until the replay is small enough."""
    wrong = find_wrong_square(run, failure, layout)
    moments = find_moments(run, failure, wrong, is_finished)
    most = _MOST_STEPS
    if not is_finished:
        most = _MOST_UNFINISHED_STEPS
    while most >= _FEWEST_STEPS:
        kept = _kept_positions(run.steps, moments, most, is_finished)
        builder = _StepBuilder(run, layout, wrong, moments)
        steps = tuple(builder.step_at(position) for position in kept)
        replay = Replay(
            steps=steps,
            opens_at=kept.index(moments[0].position),
            variables=tuple(builder.variables),
            conversation=_shortened(run.conversation, steps[-1].output),
            finished=is_finished,
            note=note,
        )
        if len(json.dumps(replay, default=stored_fields)) <= _MOST_BYTES:
            return replay
        most = most * 3 // 4
    return None


def _kept_positions(
    steps: list[RecordedStep], moments: list[Moment], most: int, is_finished: bool
) -> list[int]:
    """All the steps if they fit. Otherwise those around each moment, and then the rarest."""
    opening = moments[0].position
    if not is_finished:
        steps = steps[: opening + most // 2]
    everything = range(len(steps))
    kept = {0, *everything[max(0, opening - int(most * _BEFORE_THE_OPENING)) : opening]}
    around = int(most * _AROUND_A_MOMENT)
    for moment in moments:
        kept.update(everything[max(0, moment.position - around) : moment.position + around + 1])
    for position in sorted(everything, key=_dullness(steps).__getitem__):
        if len(kept) < most:
            kept.add(position)
    return sorted(kept)


def _dullness(steps: list[RecordedStep]) -> list[float]:
    """For each step, how little would be lost with it.

    Steps are alike if they ran one line with one outcome. The first and last of a kind cost
    nothing, so each loop keeps its end, and a kind that is rare is kept whole before a common one.
    """
    kinds: dict[object, list[int]] = {}
    for position, step in enumerate(steps):
        outcomes = tuple(decision.is_true for decision in step.decisions)
        kinds.setdefault((step.kind, step.file, step.line, outcomes), []).append(position)
    costs = [0.0] * len(steps)
    for alike in kinds.values():
        for earlier, position in enumerate(alike):
            later = len(alike) - 1 - earlier
            costs[position] = min(earlier, later) * math.sqrt(len(alike))
    for position in reversed(range(len(steps) - 1)):
        costs[position] = min(costs[position], costs[position + 1] + _COST_OF_LEADING_UP)
    return costs


def _shortened(conversation: list[tuple[str, str]], length: int) -> Conversation:
    room = min(length, _MOST_OUTPUT_CHARACTERS)
    kept = []
    for kind, text in conversation:
        if room > 0 and text:
            kept.append((kind, text[:room]))
        room -= len(text)
    return tuple(kept)


class _StepBuilder:
    """Builds steps, and gathers the variables that they show."""

    def __init__(
        self, run: Run, layout: Layout, wrong: WrongSquare | None, moments: list[Moment]
    ) -> None:
        self._run = run
        self._layout = layout
        self._wrong = wrong
        self._moments = {moment.position: moment for moment in reversed(moments)}
        self._previous = _previous_states(run)
        self.variables: dict[Variable, int] = {}

    def step_at(self, position: int) -> ReplayStep:
        """Builds the step at this position in the run."""
        step = self._run.steps[position]
        states = self._run.states
        changes = self._changes(position)
        shown = {number: self._shown_as(position, states[number]) for number in step.states}
        read: list[VariableSquare] = []
        written: list[VariableSquare] = []
        for number, variable in shown.items():
            was_read, was_written = self._squares_used(step, states[number], changes.get(number))
            read += [(variable, *square) for square in was_read]
            written += [(variable, *square) for square in was_written]

        moment = self._moments.get(position, Moment(position, ""))
        sentences = _index_texts(step, states, changes, self._layout)
        sentences.append(self._output_text(position))
        sentences += [decision.told("is") for decision in step.decisions[:_MOST_CHANGES]]
        pairs = [(before, states[number]) for number, before in changes.items()]
        sentences += _change_texts(step, states, pairs)
        sentences += [_action_text(step), moment.remark]
        return ReplayStep(
            number=step.number,
            file=step.file,
            line=step.line,
            said=" ".join(filter(None, sentences)),
            calls=_calls_text(step),
            variables=tuple(shown.values()),
            changed=tuple(shown[number] for number in changes),
            read=tuple(read),
            written=tuple(written),
            output=step.output,
            moment=moment.name,
        )

    def _output_text(self, position: int) -> str:
        step = self._run.steps[position]
        start = 0
        if position > 0:
            previous = self._run.steps[position - 1]
            if previous.number != step.number - 1:  # a step that was only counted may have printed
                return ""
            start = previous.output
        if step.output == start or step.kind == "call":  # a caller printed before this began
            return ""
        return _output_text(self._run.conversation, start, step.output)

    def _changes(self, position: int) -> dict[int, State | None]:
        """From each state that the step brought about, to the one that its variable had before."""
        if position not in self._previous:
            return {}
        states = self._run.states
        earlier = {states[number].name: states[number] for number in self._previous[position]}
        changes = {}
        for number in self._run.steps[position].states:
            before = earlier.get(states[number].name)
            if before is None or not _looks_the_same(before, states[number]):
                changes[number] = before
        return changes

    def _shown_as(self, position: int, state: State) -> int:
        """The position among the replay's variables of the one that shows this state."""
        variable = Variable(state.name, state.text)
        if state.rows:
            look = self._layout.look_of(state)
            title = state.name
            if look.column_first:
                title += "[column][row]"
            rows = self._layout.rows_of(state)
            grid = Grid(title, rows, self._wrong_squares(position, state), look.mine)
            variable = Variable(state.name, grid=grid, is_flat=state.is_flat)
        return self.variables.setdefault(variable, len(self.variables))

    def _squares_used(
        self, step: RecordedStep, state: State, before: State | None
    ) -> tuple[list[Square], list[Square]]:
        """The squares that the step only read, and those that it wrote."""
        if not state.rows:
            return [], []
        read: set[Square] = set()
        written: set[Square] = set()
        for reach in step.reaches:
            if self._run.states[reach.state].identity != state.identity:
                continue
            squares = self._layout.squares_reached(state, reach)
            if reach.kind == "written":
                written.update(squares)
            else:
                read.update(squares)
        if before and before.identity == state.identity:
            rows_of = self._layout.rows_of
            written.update(changed_squares(rows_of(before), rows_of(state)))
        return sorted(read - written), sorted(written)

    def _wrong_squares(self, position: int, state: State) -> tuple[Square, ...]:
        """The square is marked from its last write on, since only then is it known to be wrong."""
        wrong = self._wrong
        if wrong is None or wrong.identity != state.identity:
            return ()
        marked_from = len(self._run.steps) - 1
        if wrong.last_write is not None:
            marked_from = wrong.last_write
        if position < marked_from:
            return ()
        return (wrong.square,)


def _looks_the_same(before: State, after: State) -> bool:
    return (before.text, before.rows) == (after.text, after.rows)


def _previous_states(run: Run) -> dict[int, tuple[int, ...]]:
    """For each step, the states of its call's variables before it, where those are known."""
    previous = {}
    latest: dict[int, tuple[int, ...]] = {0: ()}  # a program's top level starts with no variables
    last_number = 0
    for position, step in enumerate(run.steps):
        if step.number != last_number + 1:  # the steps between were only counted
            latest.clear()
        if step.frame in latest and step.kind != "call":
            previous[position] = latest[step.frame]
        latest[step.frame] = step.states
        last_number = step.number
    return previous


def _calls_text(step: RecordedStep) -> str:
    """The functions that were running, such as "main → count"."""
    names = list(step.names)
    if step.depth > len(names):
        names.insert(0, f"({step.depth - len(names)} more)")
    return " → ".join(names)


def _action_text(step: RecordedStep) -> str:
    """What the step did besides changing variables."""
    function = "".join(step.names[-1:])
    if step.kind == "call":
        return f"`{function}` starts."
    if step.kind == "return":
        return f"`{function}` returns {_code(step.text)}."
    if step.kind == "raise" and step.text:
        return f"This line raises `{step.text}`."
    return ""


def _index_texts(
    step: RecordedStep, states: list[State], changed: Collection[int], layout: Layout
) -> list[str]:
    """Tells of indexes that were out of range or led to the far end, or else of the last read."""
    wraps = []
    misses = []
    reads = []
    for reach in dict.fromkeys(step.reaches):
        state = states[reach.state]
        value = None
        if reach.kind == "read" and reach.state not in changed:  # or it may have held another
            value = _value_reached(state, reach, layout)
        if reach.kind == "missed":
            misses.append(_miss_text(state, reach))
        elif reach.wraps:
            wraps.append(_wrap_text(state, reach, value, layout))
        elif value:
            reads.append(f"`{_indexed(state.name, reach.indexes)}` holds {_code(value)}.")
    if wraps or misses:
        return [*list(dict.fromkeys(wraps))[:_MOST_INDEXES], *misses[-1:]]
    if len(reads) > _MOST_INDEXES or step.decisions:  # a decision tells its own values
        return []
    return reads


def _value_reached(state: State, reach: Reach, layout: Layout) -> str | None:
    """The text of the square, if the indexes lead to just that."""
    dimensions = 2
    if state.is_flat:
        dimensions = 1
    squares = layout.squares_reached(state, reach)
    if not squares or len(reach.indexes) != dimensions:
        return None
    return square_text(layout.rows_of(state), squares[0])


def _miss_text(state: State, reach: Reach) -> str:
    asked = _indexed(state.name, reach.indexes)
    container = _indexed(state.name, reach.indexes[:-1])
    length = reach.lengths[-1]
    if length == 0:
        return f"There is no `{asked}`: `{container}` is empty."
    return f"There is no `{asked}`: the last index of `{container}` is {length - 1}."


def _wrap_text(state: State, reach: Reach, value: str | None, layout: Layout) -> str:
    asked = _indexed(state.name, reach.indexes)
    reached = _indexed(state.name, reach.positions)
    text = f"`{asked}` counts from the far end, so it is `{reached}`"
    squares = layout.squares_reached(state, reach)
    if len(squares) == 1 and layout.look_of(state).column_first:
        text += f", at row {squares[0][0]}, column {squares[0][1]}"
    if value:
        text += f", which holds {_code(value)}"
    return text + "."


def _change_texts(
    step: RecordedStep, states: list[State], changes: list[tuple[State | None, State]]
) -> list[str]:
    """Tells of new values. `changes` holds each changed variable before and after the step."""
    told = {value for decision in step.decisions for value in decision.values}
    texts = []
    for before, after in changes:
        if (after.name, after.written) not in told:
            texts.append(_change_text(before, after))
    changed_names = {after.name for _, after in changes}
    for reach in step.reaches:
        state = states[reach.state]
        if reach.kind == "written" and state.name not in changed_names:
            # A write may leave the picture as it was, and still be the step that matters.
            texts.append(f"It writes to `{_indexed(state.name, reach.positions)}`.")
    return texts[:_MOST_CHANGES]


def _change_text(before: State | None, after: State) -> str:
    if before and before.identity == after.identity and before.is_flat == after.is_flat:
        squares = changed_squares(before.rows, after.rows)
        overwritten_or_removed = changed_squares(after.rows, before.rows)
        if len(squares) == 1 and overwritten_or_removed in ([], squares):
            outer, inner = squares[0]
            return _new_value_text(_square_name(after, outer, inner), after.rows[outer][inner])
    return _new_value_text(after.name, after.written)


def _new_value_text(name: str, value: str) -> str:
    if len(value) > LONGEST_TOLD:
        return f"`{name}` has changed."
    return f"`{name}` is now {_code(value)}."


def _output_text(conversation: list[tuple[str, str]], start: int, end: int) -> str:
    """Tells of what was printed and typed between two offsets in the conversation."""
    sentences = []
    offset = 0
    for kind, text in conversation:
        part = text[max(0, start - offset) : max(0, end - offset)]
        offset += len(text)
        if not part:
            continue
        if len(part) > LONGEST_TOLD:
            sentences.append(f"Some text is {kind}.")
        elif kind == "typed":
            line = part.removesuffix("\n")
            sentences.append(f"{_code(repr(line))} is typed.")
        else:
            sentences.append(f"It prints {_code(repr(part))}.")
    return " ".join(sentences[:_MOST_CHANGES])


def _square_name(state: State, outer: int, inner: int) -> str:
    if state.is_flat:
        return _indexed(state.name, (inner,))
    return _indexed(state.name, (outer, inner))


def _indexed(name: str, indexes: tuple[int, ...]) -> str:
    return name + "".join(f"[{index}]" for index in indexes)


def _code(text: str) -> str:
    """Backticks mark code in a sentence, so a value that holds one must go without."""
    if "`" in text:
        return "text with a backtick in it"
    return f"`{text}`"
