"""Turns the ending of a failed test into a sentence about the student's own call."""

import ast
import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from grader.checks.assertions import ONE_SIDED, Side
from grader.checks.calls import Aspect, Call, MadeCall, Mismatch, made_call
from grader.checks.failure import Failure
from grader.checks.likeness import digest
from grader.checks.mismatches import EQUALITY, evidence_of, is_long, where_they_differ, wrong_answer
from grader.result import Evidence, Grid
from grader.sandbox.replies import Ending, Fault, Opaque, Outcome
from grader.sandbox.values import Named, Yielded
from grader.texts import brief

# What a comparison demands of the answer when that is on its left, and when it is on its right.
_DEMANDS = {
    "Eq": (EQUALITY, EQUALITY),
    "Is": (EQUALITY, EQUALITY),
    "About": ("about {} was expected", "about {} was expected"),
    "SameItems": ("it must have the items of {}, in any order",) * 2,
    "NotEq": ("it must not be {}", "it must not be {}"),
    "IsNot": ("it must not be {}", "it must not be {}"),
    "Lt": ("it must be less than {}", "it must be more than {}"),
    "Gt": ("it must be more than {}", "it must be less than {}"),
    "LtE": ("it must be at most {}", "it must be at least {}"),
    "GtE": ("it must be at least {}", "it must be at most {}"),
    "In": ("it must be in {}", "it must contain {}"),
    "NotIn": ("it must not be in {}", "it must not contain {}"),
    "startswith": ("it must start with {}", ""),
    "endswith": ("it must end with {}", ""),
    "IsInstance": ("it must be of the type {}", ""),
    "True": ("it must be true", ""),
    "False": ("it must be false", ""),
    "IsNone": ("None was expected", ""),
    "IsNotNone": ("it must not be None", ""),
}
_SAME_OBJECT = "it must be the very same object as `{}`, and not a copy"
_OTHER_OBJECT = "it must be a new object, and not `{}` itself"
_NONE_FOR_ITEMS = re.compile("is not iterable|has no len")
_MOST_CALLS_NAMED = 3
_LONGEST_QUOTE = 60  # characters of a test's own code that a beginner can take in
_LONGEST_WORDS = 400


class Value(NamedTuple):
    """One side of the assertion that failed."""

    side: Side
    value: Any
    shown: str  # by its own `repr`, if it is one of the student's objects
    is_attribute: bool  # of one of those


class Reading(NamedTuple):
    """One way to read a failed assertion."""

    answer: Value
    other: Value
    demand: str  # on the answer, with a gap for the other value


class Found(NamedTuple):
    """Which part of a call's outcome a value is, the verb for that, and the value to show."""

    aspect: Aspect
    verb: str
    value: Any


def failure_of(ending: Ending, sides: Sequence[Side]) -> Failure:
    """The failure for a case that did not pass. `sides` are those of its compiled tests."""
    calls = list(map(made_call, ending.calls))
    values = _values_in(ending, sides)
    if ending.fault:
        return _stopped(ending.fault, calls, values)
    crash = calls[-1].outcome.fault if calls and calls[-1].call.is_script else None
    if crash and crash.kind == "exception":  # in a process, from which the test read what it could
        return _stopped(crash, calls, [])
    if ending.failure:
        title, hint, evidence = ending.failure
        return Failure(ending.message, _evidence(evidence), title=title, hint=hint)
    if ending.example:
        return _wrong_example(calls, *ending.example)
    if not ending.is_assertion:
        return _rejected(calls, "does not have the form that the handout asks for", ending)
    # Otherwise they are left over from an assertion that the test caught.
    values = [each for each in values if ending.place in each.side.places]
    if any(each.side.operator == "Raises" for each in values):
        return _not_raised(calls, values)
    return _failed_assertion(calls, values, ending.message)


def _values_in(ending: Ending, sides: Sequence[Side]) -> list[Value]:
    """An attribute is written with the name that its object has in our calls, not in the test."""
    values = []
    owner = None
    for number, value, shown in ending.sides:
        if number not in range(len(sides)):
            continue
        side = sides[number]
        if side.operator == "Owner":
            owner = value
            continue
        is_attribute = isinstance(owner, Named)
        if is_attribute:
            side = side._replace(text=f"{owner!r}.{side.attribute}")
        values.append(Value(side, value, shown, is_attribute))
        owner = None
    return values


def _failed_assertion(calls: list[MadeCall], values: list[Value], words: str) -> Failure:
    """Any message that the author gave it comes first."""
    if values and values[-1].side.operator == "Words":
        words = str(values.pop().value or "")
    elif values and values[-1].side.is_of_unittest:
        words = ""  # they are unittest's, and ours take their place
    readings = _readings(values)
    failure = None
    if readings:
        failure = _about_objects(calls, readings[0]) or _about_an_answer(calls, readings)
        failure = failure or _worked_out(calls, readings)
    if failure is None and words:
        failure = Failure(
            f"The check had called {_named(calls)}." if calls else "", evidence_of(calls)
        )
    failure = failure or _rejected(calls, "is not what the handout asks for")
    words = words[:_LONGEST_WORDS].strip()
    if words and words[-1] not in ".!?:" and failure.message:
        words += "."
    return failure.replaced(message=f"{words} {failure.message}".strip())


def _stopped(fault: Fault, calls: list[MadeCall], values: list[Value]) -> Failure:
    if fault.kind == "missing":
        return Failure(f"{fault.text or 'It'} {fault.summary}.", fault=fault)
    if not calls:
        return Failure(f"Your code {fault.summary}.", fault=fault)
    if not calls[-1].outcome.fault:
        return Failure(f"After {_named(calls)}, the check {fault.summary}.", fault=fault)
    demand = ""
    if fault.kind == "exception" and any(each.side.operator == "Raises" for each in values):
        demand = _demand_to_raise(values)
    message = f"{calls[-1].call.opening} {fault.summary}{demand}."
    return Failure(message, evidence_of(calls), fault=fault)


def _demand_to_raise(values: list[Value]) -> str:
    demand = ""
    for side, value, *_ in values:
        if side.operator == "Raises":
            kinds = value if isinstance(value, tuple) else (value,)
            names = [repr(kind) if isinstance(kind, Named) else side.text for kind in kinds]
            demand = f", but it should raise {' or '.join(dict.fromkeys(names))}"
        elif side.operator == "Match" and isinstance(value, str):
            demand += f" with a message that matches {brief(value)}"
    return demand


def _not_raised(calls: list[MadeCall], values: list[Value]) -> Failure:
    """The failure for code that raised nothing, or the right exception with other words."""
    demand = _demand_to_raise(values)
    if not calls:
        return Failure(f"Your code raised no such exception{demand}.", symptom="unraised")
    call, outcome = calls[-1]
    what = "raised no exception"
    if outcome.fault:
        what = f"raised {outcome.fault.type} with the message {brief(outcome.fault.text)}"
    return Failure(f"{call.opening} {what}{demand}.", evidence_of(calls), symptom="unraised")


def _wrong_example(calls: list[MadeCall], source: str, got: str, want: str) -> Failure:
    """The failure of a doctest, whose examples show a value as `repr` writes it."""
    got, want = got.rstrip("\n"), want.rstrip("\n")
    if calls and not calls[-1].outcome.fault:
        made = calls[-1]
        if made.outcome.printed.rstrip("\n") == got and made.outcome.printed:
            return wrong_answer(Mismatch(made, "printed", got, want), calls, "printed")
        shown = "" if made.outcome.returned is None else repr(made.outcome.returned)
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
            mismatch = Mismatch(made, "returned", made.outcome.returned, ast.literal_eval(want))
            if shown == got and mismatch.actual != mismatch.expected:
                return wrong_answer(mismatch, calls, "returned")
    evidence = replace(evidence_of(calls), expected_text=want, actual_text=got)
    gave, expected = (
        f"`{text.splitlines()[-1][:_LONGEST_WORDS]}`" if text else "nothing" for text in (got, want)
    )
    message = f"The example `{source.strip()}` gave {gave}, but {expected} was expected."
    if "\n" in want and not want.startswith("Traceback"):
        message = f"The example `{source.strip()}` gave other lines than were expected."
    return Failure(message, evidence, symptom="example")


def _rejected(calls: Sequence[MadeCall], why: str, ending: Ending | None = None) -> Failure:
    """The failure for an answer of which nothing is known but that the test did not take it."""
    is_one_answer = len(calls) == 1 and not _left_traces(*calls[0])
    error = f"{ending.error}: {ending.message[:_LONGEST_WORDS]}" if ending else ""
    if is_one_answer and calls[0].outcome.returned is None and "NoneType" in error:
        # Otherwise the None may be the test's own, from a search of the output.
        if _NONE_FOR_ITEMS.search(error) and not calls[0].call.is_script:
            mismatch = Mismatch(calls[0], "returned", None, None, is_equality=False)
            return wrong_answer(mismatch, calls, "returned", "the check needs an answer")
    elif error and (not is_one_answer or error.startswith(("TypeError", "AttributeError"))):
        # Python's own words then name the parameter, the method or the key that is lacking.
        after = f"After {_named(calls)}, the" if calls else "The"
        message = f"{after} check could not go on with your code ({error})."
        return Failure(message, evidence_of(calls))
    if not calls:
        return Failure("The result is not what the handout asks for.")
    call, outcome = calls[-1]
    message = f"{call.opening} {_what_it_did(call, outcome)}, which {why}."
    if not is_one_answer:  # any of these may be what was wrong
        message = f"{_from(calls)} the check got something that {why}."
    return Failure(message, evidence_of(calls))


def _left_traces(call: Call, outcome: Outcome) -> bool:
    """Whether the call did something besides returning and printing that a test may look at."""
    if outcome.status or outcome.files:
        return True
    return not call.is_script and digest(list(call.args)) != digest(list(outcome.args))


def _readings(values: list[Value]) -> list[Reading]:
    """The student's side is the one that more surely comes from their code. It may be either."""
    operator = values[-1].side.operator if values else ""
    if operator in ONE_SIDED:
        return [Reading(values[-1], values[-1], _DEMANDS[operator][0])]
    if operator not in _DEMANDS or len(values) < 2:
        return []
    left, right = values[-2:]
    on_the_left, on_the_right = _DEMANDS[operator]
    is_an_object = isinstance(left.value, list | dict | set | Opaque)
    if is_an_object and operator == "IsNot":
        on_the_left, on_the_right = _naming(right, _OTHER_OBJECT), _naming(left, _OTHER_OBJECT)
    elif is_an_object and operator == "Is" and left.value == right.value:
        on_the_left, on_the_right = _naming(right, _SAME_OBJECT), _naming(left, _SAME_OBJECT)
    readings = []
    if left.side.origin >= right.side.origin or not on_the_right:
        readings.append(Reading(left, right, on_the_left))
    if right.side.origin >= left.side.origin and on_the_right:
        readings.append(Reading(right, left, on_the_right))
    return readings


def _naming(other: Value, demand: str) -> str:
    """The demand with the other side's code in its gap, so that no gap is left for its value."""
    return demand.format(other.side.text).replace("{", "{{").replace("}", "}}")


def _about_objects(calls: Sequence[MadeCall], reading: Reading) -> Failure | None:
    """The failure, if the student's own `==` or the like did the comparing."""
    answer, other, _ = reading
    while calls and calls[-1].call.member in ("__repr__", "__str__"):  # for unittest's message
        calls = calls[:-1]
    if not calls or not calls[-1].call.is_comparison or not isinstance(answer.value, Named):
        return None
    made = calls[-1]
    if made.outcome.returned not in (True, False):
        return None
    message = f"After {_named(calls[:-1])}, `{made.call.text}`" if calls[:-1] else made.call.text
    message += f" was {brief(made.outcome.returned)}, and the check expected the opposite."
    if answer.shown:
        other_shown = other.shown or brief(other.value)
        message += f" The two are shown as {answer.shown} and {other_shown}."
    mismatch = Mismatch(made, "returned", made.outcome.returned, not made.outcome.returned)
    return Failure(message, evidence_of(calls), symptom="returned", mismatch=mismatch)


def _about_an_answer(calls: Sequence[MadeCall], readings: list[Reading]) -> Failure | None:
    """The failure, if one side of the comparison is just what a call gave. The latest is meant."""
    ways = [_as_output, _as_leftover]
    if readings[0].answer.side.is_stale and any(_left_traces(*made) for made in calls):
        ways.reverse()  # it is the changed argument, even if that was returned too
    for find, (answer, other, demand) in product(ways, readings):
        givers = []
        for count, made in enumerate(calls, 1):
            found = find(answer, made)
            if found:
                givers.append((count, made, found))
        if not givers:
            continue
        is_on_both_sides = answer is not other and _is_same(answer.value, other.value)
        if (answer.side.is_stale or is_on_both_sides) and find is _as_output and len(givers) > 1:
            return None  # several calls gave this very value
        count, made, (aspect, verb, actual) = givers[-1]
        mismatch = Mismatch(made, aspect, actual, other.value, demand == EQUALITY)
        if answer is other:
            wanted = {"it must be true": True, "it must be false": False}.get(demand)
            is_equality = type(actual) is bool and wanted is not None
            mismatch = mismatch._replace(expected=wanted, is_equality=is_equality)
            demand = EQUALITY if is_equality else demand
        return wrong_answer(mismatch, calls[:count], verb, demand)
    return None


def _is_same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and repr(one) == repr(other)


def _as_output(answer: Value, made: MadeCall) -> Found | None:
    side, value, *_ = answer
    call, outcome = made
    if side.attribute == "status" and call.is_script and value == outcome.status:
        return Found("returned", "ended with the exit status", value)
    if outcome.fault:
        reads_the_error = side.text.endswith(("value)", "[0]", "exception)"))
        if reads_the_error and outcome.fault.text == value:
            return Found("args", f"raised {outcome.fault.type} with the message", value)
        return None
    # An attribute of an object may hold what a call returned, and yet be something else.
    is_an_operator = call.member.startswith("__")  # such as `+`, or what `len` calls
    may_be_its_answer = is_an_operator or not side.is_computed
    if side.attribute in ("", "returned") and may_be_its_answer and not call.is_script:
        if _is_same(value, outcome.returned):
            return Found("returned", "returned" if call.is_written_as_call else "was", value)
        if isinstance(outcome.returned, Yielded) and _is_same(value, outcome.returned.items):
            return Found("args", "yielded", value)
    if type(value) is str and side.attribute != "printed":
        for name, text in outcome.files.items():
            if value == text and value:
                return Found("args", f"left the file {name} holding", value)
    is_printed = type(value) is str and value in (outcome.printed, outcome.printed.strip())
    # An empty text may have come from anywhere, so the test must say that it is the output.
    names_the_output = re.search(r"\.(printed|out|stdout|getvalue)\b", side.text)
    if is_printed and side.attribute != "stderr" and (value or names_the_output or call.is_script):
        return Found("printed", "printed", value)
    return None


def _as_leftover(answer: Value, made: MadeCall) -> Found | None:
    value = answer.value
    equals_the_files = made.outcome.files and value == made.outcome.files
    if isinstance(value, dict) and (answer.side.attribute == "files" or equals_the_files):
        return Found("args", "left the folder holding", sorted(value))
    if type(value) in (list, dict, set) and f"{made.call.name}(" not in answer.side.text:
        for argument in made.outcome.args:
            if _is_same(argument, value):
                return Found("args", f"left its {type(value).__name__} as", value)
    return None


def _worked_out(calls: Sequence[MadeCall], readings: list[Reading]) -> Failure | None:
    """The failure, if the test worked one side out from the answers and was given the other."""
    answer, other, demand = readings[0]
    if len(readings) > 1 and demand != EQUALITY:
        return None
    actual, expected = answer.value, other.value
    texts = _as_printed(actual), _as_printed(expected)
    is_by_lines = "lines" in answer.side.text and demand == EQUALITY and len(calls) == 1
    lines = re.sub(r"(?m)(?<! ) +$", "", calls[0].outcome.printed) if is_by_lines else ""
    if is_by_lines and texts[0] == lines.rstrip() and texts[0] != texts[1]:
        return wrong_answer(Mismatch(calls[0], "printed", *texts), calls, "printed")
    start = f"{_from(calls)} the check"
    if len(calls) == 1 and calls[0].call.is_script:
        start = f"{calls[0].call.opening} {_what_it_did(*calls[0])}. From that run the check"
    start += " worked out"
    evidence = evidence_of(calls, then_print=answer.side.text if answer.is_attribute else "")
    got, wanted = answer.shown or brief(actual), other.shown or brief(expected)
    if len(readings) > 1:  # either side may be the student's
        return Failure(f"{start} {got} and {wanted}, which must be equal.", evidence)
    quote = _quoted(answer.side)
    message = f"{start} {got}{quote and f' as {quote}'}, but {demand.format(wanted)}."
    if quote and "(" not in quote:
        after = f"After {_named(calls)}, " if calls else ""
        message = f"{after}{quote} was {got}, but {demand.format(wanted)}."
    if demand == EQUALITY and is_long(actual, expected):
        message = f"{start} something else than was expected. {where_they_differ(actual, expected)}"
    if demand == EQUALITY and type(actual) is type(expected) is str:
        evidence = replace(evidence, expected_text=expected, actual_text=actual)
    is_about_text = demand == EQUALITY or type(expected) is str
    if len(calls) == 1 and is_about_text and _is_from_the_output(actual, calls[0]):
        mismatch = Mismatch(calls[0], "printed", *texts, is_equality=demand == EQUALITY)
        return Failure(message, evidence, mismatch=mismatch)
    return Failure(message, evidence)


def _is_from_the_output(value: Any, made: MadeCall) -> bool:
    """Whether it is all that was printed, or some of a script's words, such as its last line."""
    words, printed = _as_printed(value).split(), made.outcome.printed.split()
    if words == printed:
        return bool(words) or made.call.is_script
    is_text = type(value) in (str, list) and all(type(part) is str for part in value)
    return made.call.is_script and is_text and bool(words) and set(words) <= set(printed)


def _as_printed(value: Any) -> str:
    """A test may take the output apart, into its words or its lines."""
    return "\n".join(map(str, value)) if type(value) is list else str(value)


def _quoted(side: Side) -> str:
    """Says what a value stands for, if the test works it out in a few words."""
    is_short = len(side.text) <= _LONGEST_QUOTE and "`" not in side.text
    repeats_a_call = re.search(r"(student|program)\..*\(", side.text)  # calls are named already
    is_telling = side.attribute or "(" in side.text or side.text.isupper()
    if is_short and is_telling and not repeats_a_call:
        return f"`{side.text.removeprefix('student.')}`"
    return ""


def _named(calls: Sequence[MadeCall]) -> str:
    texts = [made.call.text for made in calls[-_MOST_CALLS_NAMED:]]
    if len(calls) > len(texts):
        texts.insert(0, "other calls")
    return ", ".join(texts).replace(",,", ",").rstrip(",")


def _from(calls: Sequence[MadeCall]) -> str:
    if not calls:
        return "From your code"
    has_an_aside = calls[-1].call.text.endswith(",")  # such as "with 'a' typed,"
    return f"From {_named(calls)}," if has_an_aside else f"From {_named(calls)}"


def _what_it_did(call: Call, outcome: Outcome) -> str:
    if outcome.fault:
        return outcome.fault.summary
    if outcome.returned is not None and not call.is_script:
        return f"returned {brief(outcome.returned)}"
    if outcome.printed:
        return f"printed {brief(outcome.printed)}"
    return "printed nothing" if call.is_script else "printed nothing and returned None"


def _evidence(parts: dict[str, Any]) -> Evidence:
    """The author's evidence, which has come through the student's worker and may be anything."""
    try:
        grids = []
        for grid in parts["grids"]:
            rows = tuple(tuple(map(str, row)) for row in grid["rows"])
            wrong = tuple((int(row), int(column)) for row, column in grid["wrong"])
            mine = None if grid["mine"] is None else str(grid["mine"])
            grids.append(Grid(str(grid["title"]), rows, wrong, mine, bool(grid["tally"])))
        texts = [
            None if parts[key] is None else str(parts[key])
            for key in ("expected_text", "actual_text")
        ]
        return Evidence(tuple(grids), texts[0], texts[1], str(parts["reproduce"]))
    except (TypeError, ValueError, LookupError, OverflowError):
        return Evidence()
