"""Decides whose fault a check's exception is, and words a plain `assert` for a beginner."""

import traceback
from dataclasses import dataclass
from typing import Any

import pytest

from grader.errors import GraderError
from grader.result import CheckStatus, Evidence
from grader.sandbox.failure import Failure
from grader.sandbox.proxy import StudentFunction, brief

Comparison = tuple[str, Any, Any]  # operator, left, right


@dataclass(frozen=True)
class Verdict:
    status: CheckStatus
    failure: Failure | None = None
    reason: str = ""  # why it was skipped


def verdict_on(error: BaseException, function: StudentFunction, comparison: Comparison | None) -> Verdict:
    """Raises `GraderError` unless the exception says something about the student's code."""
    if isinstance(error, GraderError):
        raise error
    if isinstance(error, Failure):
        return Verdict("failed", error)
    if isinstance(error, pytest.skip.Exception):
        return Verdict("skipped", reason=str(error.msg))
    if isinstance(error, AssertionError):
        return Verdict("failed", _from_assert(str(error), function, comparison))
    if isinstance(error, pytest.fail.Exception):
        if "pytest-timeout" in str(error.msg):
            raise GraderError("A check ran into the backstop time limit (`backstop_seconds`).")
        return Verdict("failed", Failure(str(error.msg)))
    if function.calls and isinstance(error, TypeError | AttributeError):
        call, outcome = function.calls[-1]
        if f"'{type(outcome.returned).__name__}'" in str(error):
            return Verdict("failed", Failure(f"{call} returned {brief(outcome.returned)}, the wrong kind of value."))
    raise GraderError("A check failed to run:\n" + "".join(traceback.format_exception(error, limit=-3)))


def _from_assert(text: str, function: StudentFunction, comparison: Comparison | None) -> Failure:
    authors_words = "" if text.startswith("assert ") else text.partition("\nassert ")[0] + " "
    if not function.calls:
        return Failure(authors_words.strip() or "The result is not what the handout asks for.")
    call, outcome = function.calls[-1]
    operator, actual, expected = comparison or ("", None, None)
    if operator not in ("==", "is"):
        seen = f"printed {brief(outcome.printed)}" if outcome.printed else f"returned {brief(outcome.returned)}"
        return Failure(f"{authors_words}{call} {seen}, which is not what the handout asks for.")
    if actual is not outcome.returned and (expected is outcome.returned or expected is outcome.printed):
        actual, expected = expected, actual
    verb = "returned" if actual is outcome.returned else "printed" if actual is outcome.printed else "gave"
    want, got = (expected, actual) if isinstance(actual, str) and isinstance(expected, str) else (None, None)
    evidence = Evidence((), want, got, f"print({call})" if verb == "returned" else call)
    return Failure(f"{authors_words}{call} {verb} {brief(actual)}, but {brief(expected)} was expected.", evidence)
