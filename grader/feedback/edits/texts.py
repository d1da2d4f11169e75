"""Edits to the text in quotes, for answers whose wording is wrong."""

import ast
import difflib
import re
from collections.abc import Iterator

from grader.checks.calls import Mismatch
from grader.feedback.edits.edit import Edit, Rank, changed, replacing
from grader.feedback.source import Source
from grader.texts import shared_start

_LEAST_LIKENESS = 0.6  # difflib's own measure of a close match
_LONGEST_TEXT = 200  # characters of one string; comparing longer ones takes too long
_MOST_REPEATS = 12  # of one string in an answer, as when a loop prints it


def unfilled_braces(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`"{name}"` without its `f`."""
    if isinstance(source.parent(node), ast.JoinedStr | ast.Attribute | ast.Expr):
        return
    match node:
        case ast.Constant(value=str(written)) if re.search(r"\{[^\W\d]", written):
            yield replacing(node, f"f{written!r}", Rank.HABIT, "unfilled-braces")


def rewordings(mismatch: Mismatch | None, source: Source) -> Iterator[Edit]:
    """Each string that shows where the answer first differs, reworded as the check expects."""
    if mismatch is None or not mismatch.is_equality:
        return
    actual, expected = mismatch.actual, mismatch.expected
    if not isinstance(actual, str) or not isinstance(expected, str):
        return
    for _, node in source.find(ast.Constant):
        written = node.value
        if isinstance(written, str) and 0 < len(written) <= _LONGEST_TEXT:
            for wanted in _in_its_place(written, actual, expected):
                if _is_like(written, wanted):
                    reworded = changed(node, value=wanted)
                    yield replacing(node, reworded, Rank.LIKELY, "wrong-text")


def _in_its_place(written: str, actual: str, expected: str) -> Iterator[str]:
    """What the expected text may have where the actual one has this string."""
    first_difference = shared_start(actual, expected)
    earliest = max(0, first_difference - len(written))
    start = actual.find(written, earliest, first_difference + len(written))
    if start < 0:
        return
    lengths = set()
    # If the string is printed n times, each copy makes up 1/n of the difference in length.
    for repeats in range(1, _MOST_REPEATS + 1):
        growth, rest = divmod(len(expected) - len(actual), repeats)
        if not rest and len(written) + growth >= 0:
            lengths.add(len(written) + growth)
    for length in sorted(lengths):
        yield expected[start : start + length]


def _is_like(written: str, wanted: str) -> bool:
    """Another word or another number is more likely to come from a wrong decision or sum."""
    if len(wanted) > _LONGEST_TEXT or re.findall(r"\d", written) != re.findall(r"\d", wanted):
        return False
    letters, wanted_letters = _letters(written), _letters(wanted)
    return difflib.SequenceMatcher(None, letters, wanted_letters).ratio() >= _LEAST_LIKENESS


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


RULES = (unfilled_braces,)
