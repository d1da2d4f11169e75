"""Makes a `Replay` of bounded size from a run: chooses its steps, and says what each one did.

Every sentence comes from the recording alone.
"""

import json
import math

from grader.feedback.replay.look import BoardLook, WrongSquare, text_at
from grader.feedback.replay.moments import Moment
from grader.feedback.replay.steps import LONGEST_TOLD, Reach, RecordedStep, Run, between
from grader.result import Grid, Replay, ReplayStep, Square, Variable, stored_fields
from grader.sandbox.worker.recorded_values import Rows, State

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

Changes = dict[State, State | None]  # each state that a step brought about, and the one before


def build_replay(
    run: Run, moments: list[Moment], wrong: WrongSquare | None, look: BoardLook, is_finished: bool
) -> Replay | None:
    """It opens at the first moment. Steps are left out until it is small enough."""
    most = _MOST_STEPS if is_finished else _MOST_UNFINISHED_STEPS
    while most >= _FEWEST_STEPS:
        kept = _kept_positions(run.steps, moments, most, is_finished)
        builder = _StepBuilder(run, look, wrong, moments)
        steps = tuple(map(builder.step_at, kept))
        output = between(run.conversation, 0, min(steps[-1].output, _MOST_OUTPUT_CHARACTERS))
        opens_at = kept.index(moments[0].position)
        replay = Replay(steps, opens_at, tuple(builder.variables), output, is_finished)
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


class _StepBuilder:
    """Builds steps, and gathers the variables that they show."""

    def __init__(
        self, run: Run, look: BoardLook, wrong: WrongSquare | None, moments: list[Moment]
    ) -> None:
        self._run = run
        self._look = look
        self._wrong = wrong
        self._moments = {moment.position: moment for moment in reversed(moments)}
        self.variables: dict[Variable, int] = {}

    def step_at(self, position: int) -> ReplayStep:
        """Builds the step at this position in the run."""
        step = self._run.steps[position]
        changes = self._changes(position)
        shown = {state: self._shown_as(position, state) for state in self._run.states_at(step)}
        read, written = [], []
        for state, variable in shown.items():
            look = self._look.of(state, self._run)
            was_read, was_written = self._squares_used(step, state, changes.get(state))
            read += [(variable, *look.square(square)) for square in sorted(was_read - was_written)]
            written += [(variable, *look.square(square)) for square in sorted(was_written)]

        moment = self._moments.get(position, Moment(position, ""))
        sentences = self._index_texts(step, changes) + self._output_texts(position)
        sentences += [decision.told("is") for decision in step.decisions[:_MOST_CHANGES]]
        sentences += [*self._change_texts(step, changes), _action_text(step), moment.remark]
        outer_calls = [f"({step.depth - len(step.names)} more)"] * (step.depth > len(step.names))
        return ReplayStep(
            number=step.number,
            file=step.file,
            line=step.line,
            said=" ".join(filter(None, sentences)),
            calls=" → ".join([*outer_calls, *step.names]),
            variables=tuple(shown.values()),
            changed=tuple(shown[state] for state in changes),
            read=tuple(read),
            written=tuple(written),
            output=step.output,
            moment=moment.name,
        )

    def _changes(self, position: int) -> Changes:
        """They are known only if no step since the call's last one was merely counted."""
        run, step = self._run, self._run.steps[position]
        earlier = {}
        for distance, last in enumerate(reversed(run.steps[:position]), 1):
            if last.number != step.number - distance:
                return {}
            if last.frame == step.frame:
                earlier = {state.name: state for state in run.states_at(last)}
                break
        else:
            if step.frame != 0:  # only a program's top level starts with no variables
                return {}
        changes = {}
        for state in run.states_at(step):
            before = earlier.get(state.name)
            if before is None or before.written != state.written:
                changes[state] = before
        return changes

    def _shown_as(self, position: int, state: State) -> int:
        """The position among the replay's variables of the one that shows this state."""
        variable = Variable(state.name, state.text)
        if state.rows:
            look, wrong = self._look.of(state, self._run), self._wrong
            marked = []
            # Only from its last write on is the square known to be wrong.
            if wrong and wrong.identity == state.identity:
                since = len(self._run.steps) - 1 if wrong.last_write is None else wrong.last_write
                marked = [look.square(wrong.square)] if position >= since else []
            title = f"{state.name}[column][row]" if look.column_first else state.name
            grid = Grid(title, look.rows(state.rows), tuple(marked), look.mine)
            variable = Variable(state.name, grid=grid, is_flat=state.is_flat)
        return self.variables.setdefault(variable, len(self.variables))

    def _squares_used(
        self, step: RecordedStep, state: State, before: State | None
    ) -> tuple[set[Square], set[Square]]:
        """The squares that the step read, and those that it wrote."""
        read: set[Square] = set()
        written: set[Square] = set()
        for reach in step.reaches:
            if self._run.states[reach.state].identity == state.identity:
                (written if reach.kind == "written" else read).update(reach.squares_in(state))
        if before and before.identity == state.identity:
            written.update(_changed_squares(before.rows, state.rows))
        return read, written

    def _index_texts(self, step: RecordedStep, changes: Changes) -> list[str]:
        """Tells of indexes that were out of range or led to the far end, or else of the reads."""
        wraps, misses, reads = [], [], []
        for reach in dict.fromkeys(step.reaches):
            state = self._run.states[reach.state]
            asked, squares = _indexed(state.name, reach.indexes), reach.squares_in(state)
            is_one_square = bool(squares) and len(reach.indexes) == (1 if state.is_flat else 2)
            value = None
            if is_one_square and reach.kind == "read" and state not in changes:
                value = text_at(state.rows, squares[0])
            if reach.kind == "missed":
                misses.append(f"There is no `{asked}`: {_extent_text(state, reach)}.")
            elif reach.wraps:
                reached = _indexed(state.name, reach.positions)
                text = f"`{asked}` counts from the far end, so it is `{reached}`"
                if len(squares) == 1 and self._look.of(state, self._run).column_first:
                    text += f", at row {squares[0][1]}, column {squares[0][0]}"
                wraps.append(f"{text}, which holds {_code(value)}." if value else f"{text}.")
            elif value:
                reads.append(f"`{asked}` holds {_code(value)}.")
        if wraps or misses:
            return [*list(dict.fromkeys(wraps))[:_MOST_INDEXES], *misses[-1:]]
        return [] if len(reads) > _MOST_INDEXES or step.decisions else reads  # those tell values

    def _output_texts(self, position: int) -> list[str]:
        step, previous = self._run.steps[position], self._run.steps[:position][-1:]
        number, start = (previous[0].number, previous[0].output) if previous else (0, 0)
        if number != step.number - 1 or step.kind == "call":
            return []  # a step that was only counted may have printed, or the caller has
        sentences = []
        for kind, text in between(self._run.conversation, start, step.output)[:_MOST_CHANGES]:
            if len(text) > LONGEST_TOLD:
                sentences.append(f"Some text is {kind}.")
            elif kind == "typed":
                sentences.append(f"{_code(repr(text[:-1]))} is typed.")
            else:
                sentences.append(f"It prints {_code(repr(text))}.")
        return sentences

    def _change_texts(self, step: RecordedStep, changes: Changes) -> list[str]:
        told = {value for decision in step.decisions for value in decision.values}
        texts = []
        for after, before in changes.items():
            if (after.name, after.written) not in told:
                texts.append(_change_text(before, after))
        for reach in step.reaches:
            state = self._run.states[reach.state]
            if reach.kind == "written" and state not in changes:
                # A write may leave the picture as it was, and still be the step that matters.
                texts.append(f"It writes to `{_indexed(state.name, reach.positions)}`.")
        return texts[:_MOST_CHANGES]


def _action_text(step: RecordedStep) -> str:
    """What the step did besides changing variables."""
    function = "".join(step.names[-1:])
    if step.kind == "call":
        return f"`{function}` starts."
    if not step.text:
        return ""
    if step.kind == "raise":
        return f"This line raises `{step.text}`."
    return f"`{function}` {'returns' if step.kind == 'return' else 'yields'} {_code(step.text)}."


def _extent_text(state: State, reach: Reach) -> str:
    container, length = _indexed(state.name, reach.indexes[:-1]), reach.lengths[-1]
    if length == 0:
        return f"`{container}` is empty"
    return f"the last index of `{container}` is {length - 1}"


def _change_text(before: State | None, after: State) -> str:
    """Names the one square that changed, or else the whole variable."""
    name, value = after.name, after.written
    if before and before.identity == after.identity and before.is_flat == after.is_flat:
        squares = _changed_squares(before.rows, after.rows)
        overwritten_or_removed = _changed_squares(after.rows, before.rows)
        if len(squares) == 1 and overwritten_or_removed in ([], squares):
            outer, inner = squares[0]
            name = _indexed(name, (inner,) if after.is_flat else (outer, inner))
            value = after.rows[outer][inner]
    if len(value) > LONGEST_TOLD:
        return f"`{name}` has changed."
    return f"`{name}` is now {_code(value)}."


def _changed_squares(before: Rows, after: Rows) -> list[Square]:
    """The squares of `after` that are new, or hold something else than before."""
    squares = [(row, column) for row, texts in enumerate(after) for column in range(len(texts))]
    return [square for square in squares if text_at(before, square) != text_at(after, square)]


def _indexed(name: str, indexes: tuple[int, ...]) -> str:
    return name + "".join(f"[{index}]" for index in indexes)


def _code(text: str) -> str:
    """Backticks mark code in a sentence, so a value that holds one must go without."""
    return "text with a backtick in it" if "`" in text else f"`{text}`"
