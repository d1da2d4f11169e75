"""Turns a failed `assert` or `pytest.raises` into a sentence about the student's own call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from grader.checks import differences
from grader.checks.assertions import Comparison, Side, Unraised
from grader.checks.calls import COMPARISONS, Aspect, Call, MadeCall, Mismatch
from grader.checks.digests import digest
from grader.checks.failure import Failure
from grader.checks.mismatches import EQUALITY, evidence_of, wrong_answer
from grader.checks.pytest_internals import without_approx
from grader.checks.wording import brief
from grader.sandbox.packing import InWorker
from grader.sandbox.replies import Outcome

# What a comparison demands of the answer when that is on its left, and when it is on its right.
_DEMANDS = {
    "Eq": (EQUALITY, EQUALITY),
    "Is": (EQUALITY, EQUALITY),
    "NotEq": ("it must not be {}", "it must not be {}"),
    "IsNot": ("it must not be {}", "it must not be {}"),
    "Lt": ("it must be less than {}", "it must be more than {}"),
    "Gt": ("it must be more than {}", "it must be less than {}"),
    "LtE": ("it must be at most {}", "it must be at least {}"),
    "GtE": ("it must be at least {}", "it must be at most {}"),
    "In": ("it must be in {}", "it must contain {}"),
    "NotIn": ("it must not be in {}", "it must not contain {}"),
}
_MOST_CALLS_NAMED = 3
_LONGEST_QUOTE = 60  # characters of a check's own code that a beginner can take in


class Found(NamedTuple):
    """Which part of a call's outcome a value is, the verb for that, and the value to show."""

    aspect: Aspect
    verb: str
    value: Any


def failed_assert(
    authors_words: str, calls: Sequence[MadeCall], comparison: Comparison | None
) -> Failure:
    """The failure for a plain `assert`. Any message that its author gave it comes first."""
    if not calls:
        return Failure(authors_words or "The result is not what the handout asks for.")
    failure = None
    if comparison:
        failure = (
            _about_objects(calls, comparison)
            or _about_an_answer(calls, comparison)
            or _worked_out(calls, comparison)
        )
    failure = failure or rejected(calls, "is not what the handout asks for")
    return failure.replaced(message=f"{authors_words} {failure.message}".strip())


def failed_raises(unraised: Unraised, calls: Sequence[MadeCall]) -> Failure:
    """The failure for code that raised nothing, another exception, or one with other words."""
    demand = f"but it should raise {unraised.expected}"
    if unraised.pattern:
        pattern = getattr(unraised.pattern, "pattern", unraised.pattern)
        demand += f" with a message that matches {brief(pattern)}"
    if not calls:
        return Failure(f"Nothing was raised, {demand}.")
    call, outcome = calls[-1]
    fault = outcome.fault
    if fault and fault.kind != "exception" and isinstance(unraised.raised, Failure):
        return unraised.raised
    what = "raised no exception"
    if fault and unraised.is_right_kind:
        what = f"raised {fault.type} with the message {brief(fault.text)}"
        fault = None  # raising was right, so this is no crash
    elif fault:
        what = fault.summary
    message = f"{call.opening} {what}, {demand}."
    evidence = evidence_of(calls)
    return Failure(message, evidence, symptom="unraised", fault=fault, calls=tuple(calls))


def rejected(calls: Sequence[MadeCall], why: str) -> Failure:
    """The failure for an answer of which nothing is known but that the check did not take it."""
    call, outcome = calls[-1]
    message = f"{call.opening} {_what_it_did(call, outcome)}, which {why}."
    if len(calls) > 1 or _left_traces(call, outcome):  # any of these may be what was wrong
        message = f"From {_named(calls)} the check got something that {why}."
    return Failure(message, evidence_of(calls), calls=tuple(calls))


def _left_traces(call: Call, outcome: Outcome) -> bool:
    """Whether the call did something besides returning and printing that a check may look at."""
    if outcome.status or any(call.files.get(name) != text for name, text in outcome.files.items()):
        return True
    return not call.is_script and digest(list(call.args)) != digest(list(outcome.args))


def _about_objects(calls: Sequence[MadeCall], comparison: Comparison) -> Failure | None:
    """The failure, if the student's own object was the one that did the comparing."""
    call, outcome = calls[-1]
    sides = (comparison.left.value, comparison.right.value)
    is_comparison = call.action in ("eq", "contains", *COMPARISONS)
    if not is_comparison or not any(isinstance(side, InWorker) for side in sides):
        return None
    mismatch = Mismatch(calls[-1], "returned", outcome.returned, outcome.returned is not True)
    return wrong_answer(mismatch, calls, "was")


def _about_an_answer(calls: Sequence[MadeCall], comparison: Comparison) -> Failure | None:
    """The failure, if one side of the comparison is just what a call gave. The latest is meant."""
    for find, (answer, other, demand) in product(_FINDERS, _readings(comparison)):
        givers = []
        for count, made in enumerate(calls, 1):
            found = find(answer, made)
            if found:
                givers.append((count, made, found))
        if not givers:
            continue
        may_be_earlier = answer.is_stale or answer.value is other.value
        if may_be_earlier and find is _as_output and len(givers) > 1:
            return None  # several calls gave this very value
        count, made, (aspect, verb, actual) = givers[-1]
        mismatch = Mismatch(made, aspect, actual, without_approx(other.value), demand == EQUALITY)
        return wrong_answer(mismatch, calls[:count], verb, demand)
    return None


def _readings(comparison: Comparison) -> Iterator[tuple[Side, Side, str]]:
    """Each way to read it: the student's side, the other side, and the demand on the first."""
    left, right = comparison.left, comparison.right
    on_the_left, on_the_right = _DEMANDS[comparison.operator]
    if left.origin >= right.origin:
        yield left, right, on_the_left
    if right.origin >= left.origin:
        yield right, left, on_the_right


def _as_output(side: Side, made: MadeCall) -> Found | None:
    value = side.value
    call, outcome = made
    if side.attribute == "status" and call.is_script and value == outcome.status:
        return Found("returned", "ended with the exit status", value)
    if value is outcome.returned and not call.is_script:
        is_call = call.action in ("", "method")
        return Found("returned", "returned" if is_call else "was", value)
    if type(value) is str and side.attribute != "printed":
        for name, text in outcome.files.items():
            if value is text:
                return Found("args", f"left the file {name} holding", value)
    if type(value) is str and value in (outcome.printed, outcome.printed.strip()):
        return Found("printed", "printed", value)
    return None


def _as_leftover(side: Side, made: MadeCall) -> Found | None:
    value = side.value
    if value is made.outcome.files and side.attribute == "files":
        return Found("args", "left the folder holding", sorted(value))
    if type(value) in (list, dict, set):
        for argument in made.outcome.args:
            if type(argument) is type(value) and argument == value:
                return Found("args", f"left its {type(value).__name__} as", value)
    return None


_FINDERS = (_as_output, _as_leftover)


def _worked_out(calls: Sequence[MadeCall], comparison: Comparison) -> Failure | None:
    """The failure, if the check worked one side out from the answers and was given the other."""
    readings = list(_readings(comparison))
    if len(readings) > 1 and comparison.operator != "Eq":
        return None
    answer, other, demand = readings[0]
    actual, expected = without_approx(answer.value), without_approx(other.value)
    start = f"From {_named(calls)} the check worked out"
    call, outcome = calls[-1]
    if len(calls) == 1 and call.is_script:
        start = f"{call.opening} {_what_it_did(call, outcome)}. From that run the check worked out"
    message = f"{start} {brief(actual)}{_written_as(answer)}, but {demand.format(brief(expected))}."
    evidence = evidence_of(calls)
    if len(readings) > 1:  # either side may be the student's
        message = f"{start} {brief(actual)} and {brief(expected)}, which must be equal."
        return Failure(message, evidence, calls=tuple(calls))
    if demand == EQUALITY and differences.is_long(actual, expected):
        message = f"{start} a wrong value. {differences.where_they_differ(actual, expected)}"
    if demand == EQUALITY and type(actual) is type(expected) is str:
        evidence = replace(evidence, expected_text=expected, actual_text=actual)
    return Failure(message, evidence, calls=tuple(calls))


def _written_as(side: Side) -> str:
    """Says what a number stands for, if the check works it out in a few words."""
    is_short = len(side.text) <= _LONGEST_QUOTE and "`" not in side.text
    if is_short and "(" in side.text and "student." not in side.text:  # calls are named already
        return f" as `{side.text}`"
    return ""


def _named(calls: Sequence[MadeCall]) -> str:
    texts = [made.call.text for made in calls[-_MOST_CALLS_NAMED:]]
    return ", ".join(texts).replace(",,", ",")


def _what_it_did(call: Call, outcome: Outcome) -> str:
    if outcome.fault:
        return outcome.fault.summary
    if outcome.returned is not None and not call.is_script:
        return f"returned {brief(outcome.returned)}"
    if outcome.printed:
        return f"printed {brief(outcome.printed)}"
    return "printed nothing" if call.is_script else "printed nothing and returned None"
