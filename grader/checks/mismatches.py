"""Words a wrong answer for a beginner: the call, what came of it, and what was wanted."""

from collections.abc import Sequence
from dataclasses import replace

from grader.checks import differences
from grader.checks.calls import MadeCall, Mismatch, snippet
from grader.checks.failure import Failure
from grader.checks.tolerance import exactly
from grader.checks.wording import brief
from grader.result import Evidence

EQUALITY = "{} was expected"
_LONGEST_SNIPPET = 20_000  # characters; a snippet is whole or absent, since a part would not run
_MOST_SHOWN_CHARACTERS = 20_000  # of a text; reports show only the lines around the difference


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
    if is_equality and differences.is_long(actual, expected):
        what = "the wrong text" if isinstance(actual, str) else "something else than was expected"
        message = f"{start} {what}. {differences.where_they_differ(actual, expected)}".strip()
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
    given = [differences.as_grid("Given", arg) for arg in call.args if differences.is_grid(arg)]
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
    if not differences.is_grid(expected):
        return evidence
    grids = [*evidence.grids, differences.as_grid("Expected", expected)]
    if differences.is_grid(actual):
        grids.append(differences.as_grid("Yours", actual, expected))
    return replace(evidence, grids=tuple(grids))
