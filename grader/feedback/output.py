"""Watchers for text that is missing, or that is right in all but its form."""

import ast
import re

from grader.checks.failure import Failure
from grader.checks.wording import brief, counted
from grader.feedback.experiments import WatchedRun, place_of
from grader.feedback.finding import Finding, Place, call_of
from grader.feedback.source import called_name

_NUMBER_OR_WORD = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d]+")
_WORD = re.compile(r"[^\W\d]+")
_DECIMAL = re.compile(r"-?\d{1,15}(?:\.(\d+))?")
_LONGEST_TEXT = 5000  # characters


def unread_input(run: WatchedRun) -> Finding | None:
    """A script came to its end, and had not asked for all the lines that were typed."""
    call = call_of(run.failure)
    if call is None or not call.is_script or run.failure.fault or not run.lines:
        return None
    read = sum(speaker == "typed" for speaker, _ in run.outcome.conversation)
    left_early = any(run.nodes_run(ast.Break)) or run.places("raised")
    reads_otherwise = "stdin" in run.source.program.main_module.text or run.source.calls("open")
    if read >= len(call.typed or ()) or left_early or reads_otherwise:
        return None
    seen = f"It read {counted(read, 'line')}, of {len(call.typed or ())} typed."
    return Finding("unread-input", run.failure, seen)


def missing_answer(run: WatchedRun) -> Finding | None:
    """The answer has a word that cannot come from the input, and that is not in the code."""
    texts, call = _texts(run.failure), call_of(run.failure)
    if texts is None or call is None or run.source.calls("chr", "hex", "format", "join"):
        return None
    actual, expected = texts
    others = [_texts(failure) for failure in run.experiments.survey.failures]
    is_repeated = sum(each is not None and each[1] == expected for each in others) > 1
    given = repr([call.args, call.typed or (), dict(call.files)])
    if _WORD.search(given) and not is_repeated:
        return None
    written = [node for _, node in run.source.find(ast.Constant) if isinstance(node.value, str)]
    pieces = {word.lower() for node in written for word in _WORD.findall(str(node.value))}
    for word in _WORD.findall(expected):
        if word not in given and not any(piece in word.lower() for piece in pieces):
            instead = [node for node in run.nodes_run(ast.Constant) if node.value == actual]
            is_used = any(each and each[1] == actual for each in others)
            place = None
            if instead and not is_used and not _is_ever_right(actual, run):
                place = run.source.place_of(instead[0])
            seen = f"The word {word!r} stands nowhere in your code."
            return Finding("answer-not-in-code", run.failure, seen, place)
    return None


def _is_ever_right(text: str, run: WatchedRun) -> bool:
    experiments = run.experiments
    for case in experiments.survey.passed:
        outcome = experiments.task.attempt(experiments.function, case)
        if text in outcome.printed or outcome.returned == text:
            return True
    return False


def prints_nothing(run: WatchedRun) -> Finding | None:
    """No `print` ran, though the check looks for text."""
    mismatch, call, source = run.failure.mismatch, call_of(run.failure), run.source
    wants_text = mismatch.aspect == "printed" and mismatch.expected if mismatch else False
    is_silent_script = call and call.is_script and not run.outcome.printed.strip()
    if run.failure.fault or not run.lines or not (wants_text or is_silent_script):
        return None
    if set(run.places("printed")) - set(source.calls("input")):
        return None
    if source.calls("print", "write"):
        ran = set(source.calls("print", "write")).intersection(run.lines)
        return None if ran else Finding("prints-nothing", run.failure, "No `print` was reached.")
    last = run.lines[-1]
    if source.at(last, ast.Assign) and not source.loops_around(last):
        seen = f"There is no `print`, so nothing shows what line {last.line} works out."
        return Finding("prints-nothing", run.failure, seen, last)
    return Finding("prints-nothing", run.failure, "There is no `print` in this code.")


def wrong_form(run: WatchedRun) -> Finding | None:
    """The words and the numbers are right, and their capitals, spacing or digits are not."""
    texts = _texts(run.failure)
    if texts is None:
        return None
    actual, expected = texts
    own, wanted = _NUMBER_OR_WORD.findall(actual), _NUMBER_OR_WORD.findall(expected)
    if wanted and (own == wanted or "".join(actual.split()) == "".join(expected.split())):
        return Finding("wrong-spacing", run.failure, place=_line_that_prints(expected, run))
    if wanted and " ".join(own).casefold() == " ".join(wanted).casefold():
        return Finding("wrong-capitals", run.failure, place=_line_with_text(texts, run))
    others = [_texts(failure) for failure in run.experiments.survey.failures]
    if all(each and _differ_in_digits_shown(*each) for each in [texts, *others]):
        return Finding("number-format", run.failure, place=_line_that_prints(expected, run))
    return None


def prints_too_much(run: WatchedRun) -> Finding | None:
    """The expected text is there, from lines of its own, beside more."""
    texts = _texts(run.failure)
    if texts is None or not texts[1].strip():
        return None
    actual, expected = texts
    pieces = _pieces(run)
    prompts = set(run.source.calls("input")) - set(run.source.calls("print"))
    if "".join(text for place, text in pieces if place not in prompts).split() == expected.split():
        for place, text in pieces:
            if place in prompts and text.strip() and text.strip() in actual:
                seen = f"The question {brief(text)} on line {place.line} is printed too."
                return Finding("prompt-in-output", run.failure, seen, place)
    lines = iter(actual.splitlines())
    has_all = all(line in lines for line in expected.splitlines())
    shown = [(place, text.strip()) for place, text in pieces if place not in prompts]
    if not has_all or len(shown) < 2 or actual.split() == expected.split():
        return None
    (place, first), (other_place, second) = shown[-2:]
    seen = f"Line {place.line} printed {brief(first)}, and then"
    seen += f" line {other_place.line} printed {brief(second)}."
    return Finding("prints-too-much", run.failure, seen)


def _texts(failure: Failure) -> tuple[str, str] | None:
    """The actual and the expected text, if the check compares two. A part stands for its line."""
    mismatch = failure.mismatch
    if mismatch is None or {type(mismatch.actual), type(mismatch.expected)} != {str}:
        return None
    actual, expected = mismatch.actual, mismatch.expected
    if max(len(actual), len(expected)) > _LONGEST_TEXT:
        return None
    if mismatch.is_equality:
        return actual, expected
    start = actual.lower().find(expected.lower())
    if expected in actual or start < 0:
        return None
    return actual[start : start + len(expected)], expected


def _differ_in_digits_shown(actual: str, expected: str) -> bool:
    """As 5.0 and 5 do, or 0.6666 and 0.67."""
    own, wanted = _NUMBER_OR_WORD.findall(actual), _NUMBER_OR_WORD.findall(expected)
    if own == wanted or len(own) != len(wanted):
        return False
    for one, other in zip(own, wanted, strict=True):
        numbers = _DECIMAL.fullmatch(one), _DECIMAL.fullmatch(other)
        if numbers[0] and numbers[1]:
            places = min(len(number[1] or "") for number in numbers if number) or 9
            one, other = f"{float(one):.{places}f}", f"{float(other):.{places}f}"
        if one != other:
            return False
    return True


def _pieces(run: WatchedRun) -> list[tuple[Place, str]]:
    """Each piece of the output, with the line that printed it."""
    events = [event for event in run.outcome.events if event.kind == "printed"]
    return [(place_of(event), event.detail) for event in events if type(event.detail) is str]


def _line_that_prints(expected: str, run: WatchedRun) -> Place | None:
    """The one `print` whose own output is not in the expected text."""
    wanted = f"\n{expected.strip()}\n"
    prints = run.source.calls("print")
    places = {place for place, text in _pieces(run) if place in prints and text not in wanted}
    return places.pop() if len(places) == 1 else None


def _line_with_text(texts: tuple[str, str], run: WatchedRun) -> Place | None:
    """The line that ran, and has the wrong capitals in its quotes."""
    actual, expected = texts
    for node in run.nodes_run(ast.Constant):
        holder = run.source.parent(node)
        is_shown = not isinstance(holder, ast.Compare) and called_name(holder) != "input"
        if isinstance(node.value, str) and is_shown and len(node.value) > 1:
            written = node.value.strip()
            if written in actual and written not in expected:
                return run.source.place_of(node)
    return None
