"""Words a wrong answer for a beginner: the call, what came of it, and where that differs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.checks.calls import MadeCall, Mismatch, snippet
from grader.checks.failure import Failure
from grader.checks.likeness import exactly
from grader.result import Evidence, Grid
from grader.sandbox.values import About
from grader.texts import brief, counted, shared_start

EQUALITY = "{} was expected"
_LONGEST_SNIPPET = 20_000  # characters; a snippet is whole or absent, since a part would not run
_MOST_SHOWN_CHARACTERS = 20_000  # of a text; reports show only the lines around the difference
_LONGEST_AT_A_GLANCE = 70  # characters; two longer values are hard to compare by eye
_MOST_GRID_SIDE = 100  # reports draw only a part of even this much
_WIDEST_SQUARE = 12
_TEXT_AROUND = 20  # characters kept on each side of the first that differs
_SQUARES = (int, float, bool, str, type(None), About)


def wrong_answer(
    mismatch: Mismatch, calls: Sequence[MadeCall], verb: str, demand: str = EQUALITY
) -> Failure:
    """The failure for a rejected answer.

    `calls` lead up to it. `verb` says how the answer came, such as "returned", and `demand` is a
    clause with a gap for the expected value.
    """
    made, aspect, actual, expected, is_equality = mismatch
    start = f"{made.call.opening} {verb}"
    shown = "nothing" if aspect == "printed" and actual == "" else brief(actual)
    message = f"{start} {shown}, but {demand.format(brief(expected))}."
    if is_equality and is_long(actual, expected):
        what = "the wrong text" if isinstance(actual, str) else "something else than was expected"
        message = f"{start} {what}. {where_they_differ(actual, expected)}".strip()
    if aspect == "returned" and actual is None and made.outcome.printed:
        message += " It printed something, but printing is not returning."
    evidence = evidence_of(calls)
    if aspect == "args" and len(calls) == 1:
        evidence = replace(evidence, reproduce=_showing_argument(mismatch) or evidence.reproduce)
    return Failure(
        message,
        _with_values(evidence, mismatch),
        symptom=aspect,
        calls=tuple(calls),
        mismatch=mismatch._replace(expected=exactly(expected)),
    )


def evidence_of(calls: Sequence[MadeCall], then_print: str = "") -> Evidence:
    """What shows these calls: lines that make them again, and the last one's grids and typing."""
    if not calls:
        return Evidence()
    call, outcome = calls[-1]
    given = [as_grid("Given", arg) for arg in call.args if is_grid(arg)]
    conversation = outcome.conversation if call.typed or call.is_script else ()
    lines = snippet(calls, then_print)
    if len(lines) > _LONGEST_SNIPPET:
        lines = ""
    return Evidence(tuple(given[:2]), reproduce=lines, conversation=conversation)


def _showing_argument(mismatch: Mismatch) -> str:
    """Lines that print what a plain call made of an argument, which its result would not show."""
    call, outcome = mismatch.made
    if call.keywords or call.typed or call.files or call.target is not None:
        return ""
    for position, afterwards in enumerate(outcome.args):
        if type(afterwards) is type(mismatch.actual) and afterwards == mismatch.actual:
            written = list(map(repr, call.args))
            before, written[position] = written[position], "given"
            return f"given = {before}\n{call.name}({', '.join(written)})\nprint(given)"
    return ""


def _with_values(evidence: Evidence, mismatch: Mismatch) -> Evidence:
    actual, expected = mismatch.actual, mismatch.expected
    if not mismatch.is_equality:
        return evidence
    if isinstance(actual, str) and isinstance(expected, str):
        most = _MOST_SHOWN_CHARACTERS
        return replace(evidence, expected_text=expected[:most], actual_text=actual[:most])
    if not is_grid(expected):
        return evidence
    grids = [*evidence.grids, as_grid("Expected", expected)]
    if is_grid(actual):
        grids.append(as_grid("Yours", actual, expected))
    return replace(evidence, grids=tuple(grids))


def is_long(*values: Any) -> bool:
    """Whether a sentence should say where these values differ, and not list them whole."""
    return any(
        len(brief(value)) > _LONGEST_AT_A_GLANCE or "..." in brief(value) for value in values
    )


def where_they_differ(actual: Any, expected: Any, path: str = "") -> str:
    """A sentence about the first place at which two unequal values differ."""
    subject = f"Its item {path}" if path else "It"

    def both_are(*kinds: type) -> bool:  # a Counter can equal a dict, and a named tuple a tuple
        return isinstance(actual, kinds) and isinstance(expected, kinds)

    if both_are(list) or both_are(tuple):
        return _in_sequences(actual, expected, path, subject)
    if both_are(dict):
        return _in_dicts(actual, expected, path, subject)
    if both_are(set, frozenset):
        return _in_sets(actual, expected, subject)
    if is_long(actual, expected):
        if both_are(str):
            return _in_texts(actual, expected, subject)
        return f"{subject} is {_kind(actual)}, but {_kind(expected)} was expected."
    return f"{subject} is {brief(actual)}, but {brief(expected)} was expected."


def is_grid(value: Any) -> bool:
    """Whether the value is a list of rows that can be drawn as squares."""
    if type(value) is not list or not 0 < len(value) <= _MOST_GRID_SIDE:
        return False
    for row in value:
        if type(row) is not list or len(row) > _MOST_GRID_SIDE:
            return False
        if not all(type(square) in _SQUARES for square in row):
            return False
    return any(value)


def as_grid(title: str, rows: Sequence[Sequence[Any]], expected: Any = None) -> Grid:
    """Draws the rows. With `expected`, the squares that differ from it are marked."""
    texts = tuple(tuple(map(_square_text, row)) for row in rows)
    wrong = _wrong_squares(rows, expected) if expected else []
    return Grid(title, texts, tuple(wrong))


def _square_text(value: Any) -> str:
    text = brief(value)
    if len(text) > _WIDEST_SQUARE:
        return text[: _WIDEST_SQUARE - 2] + ".."
    return text


def _wrong_squares(rows: Sequence[Sequence[Any]], expected: Any) -> list[tuple[int, int]]:
    wrong = []
    for row, squares in enumerate(rows):
        wanted = expected[row] if row < len(expected) else []
        for column, square in enumerate(squares):
            if column >= len(wanted) or wanted[column] != square:
                wrong.append((row, column))
    return wrong


def _in_sequences(actual: Sequence[Any], expected: Sequence[Any], path: str, subject: str) -> str:
    lengths = ""
    if len(actual) != len(expected):
        lengths = f"{subject} has {counted(len(actual), 'item')}, but should have {len(expected)}. "
    for index, (got, wanted) in enumerate(zip(actual, expected, strict=False)):
        if wanted != got:
            return lengths + where_they_differ(got, wanted, f"{path}[{index}]")
    if len(actual) < len(expected):
        return f"{lengths}The first that is missing is {brief(expected[len(actual)])}."
    if len(actual) > len(expected):
        return f"{lengths}The first that is extra is {brief(actual[len(expected)])}."
    return ""


def _in_dicts(actual: dict[Any, Any], expected: dict[Any, Any], path: str, subject: str) -> str:
    for key, wanted in expected.items():
        if key not in actual:
            return f"{subject} lacks the key {brief(key)}."
        if wanted != actual[key]:
            return where_they_differ(actual[key], wanted, f"{path}[{brief(key)}]")
    for key in actual:
        if key not in expected:
            return f"{subject} has the key {brief(key)}, which does not belong there."
    return ""


def _in_sets(actual: set[Any], expected: set[Any], subject: str) -> str:
    if expected - actual:
        return f"{subject} lacks {min(map(brief, expected - actual))}."
    return f"{subject} has {min(map(brief, actual - expected))}, which does not belong there."


def _in_texts(actual: str, expected: str, subject: str) -> str:
    same = shared_start(actual, expected)
    line = actual.count("\n", 0, same) + 1
    place = f"in its line {line}" if "\n" in expected else f"at position {same}"
    line_start = actual.rfind("\n", 0, same) + 1
    start = line_start if same - line_start <= 2 * _TEXT_AROUND else same - _TEXT_AROUND
    own, wanted = (_excerpt(text, start, same) for text in (actual, expected))
    return f"{subject} first differs {place}: there it has {own!r}, but {wanted!r} was expected."


def _excerpt(text: str, start: int, difference: int) -> str:
    """It ends with the line that differs, since a scrap of the next would draw the eye away."""
    rest, _, _ = text[difference + 1 : difference + 2 * _TEXT_AROUND].partition("\n")
    return text[start : difference + 1] + rest


def _kind(value: Any) -> str:
    if type(value) in (list, tuple, dict, set):
        return f"a {type(value).__name__} of {counted(len(value), 'item')}"
    if type(value) is str:
        return f"a string of {counted(len(value), 'character')}"
    return brief(value)
