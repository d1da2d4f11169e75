"""Says in words what one step did. Every sentence comes from the recording alone."""

from collections.abc import Collection

from grader.feedback.replay.events import Reach, RecordedStep, State
from grader.feedback.replay.look import Layout, changed_squares, square_text

_MOST_CHANGES = 3  # that are told; the picture marks them all
_MOST_INDEXES = 2
_LONGEST_VALUE = 60  # characters of a value that is told in a sentence


def calls_text(step: RecordedStep) -> str:
    """The functions that were running, such as "main → count"."""
    names = list(step.names)
    if step.depth > len(names):
        names.insert(0, f"({step.depth - len(names)} more)")
    return " → ".join(names)


def action_text(step: RecordedStep) -> str:
    """What the step did besides changing variables."""
    function = "".join(step.names[-1:])
    if step.kind == "call":
        return f"`{function}` starts."
    if step.kind == "return":
        return f"`{function}` returns {_code(step.text)}."
    if step.kind == "raise" and step.text:
        return f"This line raises `{step.text}`."
    return ""


def index_texts(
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
    if len(reads) > _MOST_INDEXES:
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


def change_texts(
    step: RecordedStep, states: list[State], changes: list[tuple[State | None, State]]
) -> list[str]:
    """Tells of new values. `changes` holds each changed variable before and after the step."""
    texts = []
    for before, after in changes:
        texts.append(_change_text(before, after))
    changed_names = {after.name for _, after in changes}
    for reach in step.reaches:
        state = states[reach.state]
        if reach.kind == "written" and state.name not in changed_names:
            # A write may leave the picture as it was, and still be the step that matters.
            texts.append(f"It writes to `{_indexed(state.name, reach.positions)}`.")
    return texts[:_MOST_CHANGES]


def _change_text(before: State | None, after: State) -> str:
    if not after.rows:
        return _new_value_text(after.name, after.text)
    if before and before.identity == after.identity and before.is_flat == after.is_flat:
        squares = changed_squares(before.rows, after.rows)
        overwritten_or_removed = changed_squares(after.rows, before.rows)
        if len(squares) == 1 and overwritten_or_removed in ([], squares):
            outer, inner = squares[0]
            return _new_value_text(_square_name(after, outer, inner), after.rows[outer][inner])
    return _new_value_text(after.name, _list_text(after))


def _new_value_text(name: str, value: str) -> str:
    if len(value) > _LONGEST_VALUE:
        return f"`{name}` has changed."
    return f"`{name}` is now {_code(value)}."


def output_text(conversation: list[tuple[str, str]], start: int, end: int) -> str:
    """Tells of what was printed and typed between two offsets in the conversation."""
    sentences = []
    offset = 0
    for kind, text in conversation:
        part = text[max(0, start - offset) : max(0, end - offset)]
        offset += len(text)
        if not part:
            continue
        if len(part) > _LONGEST_VALUE:
            sentences.append(f"Some text is {kind}.")
        elif kind == "typed":
            line = part.removesuffix("\n")
            sentences.append(f"{_code(repr(line))} is typed.")
        else:
            sentences.append(f"It prints {_code(repr(part))}.")
    return " ".join(sentences[:_MOST_CHANGES])


def _list_text(state: State) -> str:
    rows = [f"[{', '.join(row)}]" for row in state.rows]
    if state.is_flat:
        return rows[0]
    return f"[{', '.join(rows)}]"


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
