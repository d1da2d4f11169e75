"""Makes a `Replay` of bounded size from a recorded run."""

import json

from grader.checks.failure import Failure
from grader.feedback.replay import narration
from grader.feedback.replay.events import RecordedStep, Run, State
from grader.feedback.replay.look import BoardLook, Layout, changed_squares
from grader.feedback.replay.moments import Moment, find_moments
from grader.feedback.replay.wrong_square import WrongSquare, find_wrong_square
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

# The shares of a long run's steps that are kept, in each place.
_AT_THE_START = 0.15
_BEFORE_THE_OPENING = 0.5
_AFTER_A_MOMENT = 0.05
_BEFORE_ANOTHER_MOMENT = 0.1
_AT_THE_END = 0.1


def build_replay(
    run: Run, failure: Failure, look: BoardLook, is_finished: bool, note: str
) -> Replay | None:
    """`failure` is that of this very run. Steps are left out until the replay is small enough."""
    layout = Layout(run.states, look)
    wrong = find_wrong_square(run, failure, layout)
    moments = find_moments(run, failure, wrong, is_finished)
    most = _MOST_STEPS
    if not is_finished:
        most = _MOST_UNFINISHED_STEPS
    while most >= _FEWEST_STEPS:
        kept = _kept_positions(len(run.steps), moments, most, is_finished)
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
        most //= 2
    return None


def _kept_positions(count: int, moments: list[Moment], most: int, is_finished: bool) -> list[int]:
    """All the steps if they fit. Otherwise the start, the end and those around each moment."""
    opening = moments[0].position
    if not is_finished:
        count = min(count, opening + most // 2)
    if count <= most:
        return list(range(count))
    kept = set(range(int(most * _AT_THE_START)))
    kept.update(range(opening - int(most * _BEFORE_THE_OPENING), opening))
    for moment in moments:
        first = moment.position - int(most * _BEFORE_ANOTHER_MOMENT)
        kept.update(range(first, moment.position + int(most * _AFTER_A_MOMENT) + 1))
    if is_finished:
        kept.update(range(count - int(most * _AT_THE_END), count))
    return sorted(kept.intersection(range(count)))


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
        self._moments = {moment.position: moment for moment in moments}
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
        sentences = narration.index_texts(step, states, changes, self._layout)
        sentences.append(self._output_text(position))
        pairs = [(before, states[number]) for number, before in changes.items()]
        sentences += narration.change_texts(step, states, pairs)
        sentences += [narration.action_text(step), moment.remark]
        return ReplayStep(
            number=step.number,
            file=step.file,
            line=step.line,
            said=" ".join(filter(None, sentences)),
            calls=narration.calls_text(step),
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
        return narration.output_text(self._run.conversation, start, step.output)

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
