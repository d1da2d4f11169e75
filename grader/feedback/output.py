"""Holds a text that was printed or returned against the expected one, and names the difference."""

import ast
import re

from grader.checks.calls import Mismatch
from grader.checks.failure import Failure
from grader.feedback.experiments import WatchedRun
from grader.feedback.finding import Finding, Place, call_of, place_of, texts_given
from grader.feedback.luck import last_printed
from grader.feedback.parsed import Source
from grader.texts import brief

NUMBER_OR_WORD = re.compile(r"-?\d+(?:\.\d+)?|[^\W\d]+")
_DECIMAL = re.compile(r"-?\d{1,15}(?:\.(\d+))?")
# It takes a number whole, with its sign. Any choice in that would make a search exponential.
_ANY_NUMBER = r"(?:-|(?<!-))\d+(?:\.\d+)?(?!\.?\d)"
_NUMBER = re.compile(rf"(?<!\w){_ANY_NUMBER}")  # and not the end of a word, as in "Q4"
_LONGEST_FLOAT = 20  # characters; no format can show more digits truly
_LONGEST_TEXT = 5000  # characters
_WORD = re.compile(r"[^\W\d_]{3,}")


def prints_nothing(run: WatchedRun) -> Finding | None:
    """No `print` ran, though the check looks for text."""
    mismatch, call, source = run.failure.mismatch, call_of(run.failure), run.source
    if run.failure.fault or not run.lines or {*run.places("printed")} - {*source.calls("input")}:
        return None
    wants_text = mismatch.aspect == "printed" and mismatch.expected if mismatch else False
    if call and call.is_script and not mismatch:  # the check has picked out a part
        wants_text = any(last_printed(x).strip() for x in run.experiments.copies.answers([call]))
    is_silent_script = call and call.is_script and not run.outcome.printed.strip()
    if not (wants_text or is_silent_script):
        return None
    last = run.lines[-1]
    if source.calls("print", "write"):
        ran = set(source.calls("print", "write")).intersection(run.lines)
        if not ran and source.at(last, ast.If) and not source.loops_around(last):
            return Finding("no-branch-prints", run.failure)
        return None if ran else Finding("prints-nothing", run.failure, "No `print` was reached.")
    works_out = any(isinstance(each, ast.Assign | ast.Expr) for each in source.at(last, ast.stmt))
    if works_out and not source.loops_around(last):
        seen = f"There is no `print`, so nothing shows what line {last.line} works out."
        return Finding("prints-nothing", run.failure, seen, last)
    return Finding("prints-nothing", run.failure, "There is no `print` in this code.")


def wrong_form(run: WatchedRun) -> Finding | None:
    """In most wrong answers, only capitals, spacing or order are amiss. Or in all, the digits."""
    texts, mistake = _texts(run.failure), _fault_of_form(run.failure)
    if texts is None or not mistake:
        return None
    others = [_fault_of_form(x) for x in run.experiments.survey.failures if x.mismatch or x.fault]
    if others.count("") > (0 if mistake == "number-format" else len(others) // 2):
        return None
    place = _line_that_prints(texts[1], run)
    has_words = any(_words(text.value) for text in run.source.at(place, ast.Constant))
    is_made_elsewhere = mistake in ("wrong-capitals", "parts-out-of-order") and not has_words
    match run.source.at(place, ast.Call):
        case [ast.Call(args=[ast.Name()])] if mistake == "wrong-spacing":
            # All that `print(line)` adds is a line break, or the brackets of a list.
            own_breaks, wanted_breaks = (each.strip().count("\n") for each in texts)
            is_made_elsewhere = own_breaks == wanted_breaks and not re.search(r"[\[({]", texts[0])
    return Finding(mistake, run.failure, place=None if is_made_elsewhere else place)


def _fault_of_form(failure: Failure) -> str:
    """The mistake, if the answer is right in all but its form."""
    texts = _texts(failure)
    if texts is None:
        return ""
    actual, expected = texts
    own, wanted = NUMBER_OR_WORD.findall(actual), NUMBER_OR_WORD.findall(expected)
    # A stray sign that is in the input too is data that went astray, not punctuation.
    strays = set("".join(actual.split())) ^ set("".join(expected.split()))
    given = "".join(texts_given(failure))
    is_punctuation = wanted and "".join(own) == "".join(wanted) and strays.isdisjoint(given)
    if is_punctuation or "".join(actual.split()) == "".join(expected.split()):
        return "wrong-spacing"
    if own != wanted and " ".join(own).casefold() == " ".join(wanted).casefold():
        return "wrong-capitals"
    if own != wanted and sorted(own) == sorted(wanted):
        return "parts-out-of-order"
    return "number-format" if _differ_in_digits_shown(actual, expected) else ""


def prints_too_much(run: WatchedRun) -> Finding | None:
    """The expected words are all there, beside more."""
    texts = _texts(run.failure)
    if texts is None or not texts[1].strip():
        return None
    actual, expected = texts
    shown = _without_prompts(run)
    if "".join(text for _, text in shown).split() == expected.split():
        for place, text in _pieces(run):
            if (place, text) not in shown and text.strip() and text.strip() in actual:
                seen = f"The question {brief(text)} on line {place.line} is printed too."
                return Finding("prompt-in-output", run.failure, seen, place)
    failures = run.experiments.survey.failures
    is_usual = sum(map(_has_extra_lines, failures)) > len(failures) / 2
    is_believed = is_usual and len(shown) > 1 and _has_extra_lines(run.failure)
    return Finding("prints-too-much", run.failure) if is_believed else None


def _has_extra_lines(failure: Failure) -> bool:
    """Whether it has more lines than expected, with all the expected words in their order."""
    actual, expected = (text.strip() for text in _texts(failure) or ("", ""))
    words = iter(actual.split())  # so each search goes on from the last
    return actual.count("\n") > expected.count("\n") and all(x in words for x in expected.split())


def _texts(failure: Failure) -> tuple[str, str] | None:
    """The actual and the expected text. If a part is sought, the last that is like it."""
    mismatch = failure.mismatch
    if mismatch is None or {type(mismatch.actual), type(mismatch.expected)} != {str}:
        return None
    actual, expected = mismatch.actual, mismatch.expected
    if max(len(actual), len(expected)) > _LONGEST_TEXT:
        return None
    if mismatch.is_equality:
        return actual, expected
    tokens = NUMBER_OR_WORD.findall(expected)
    if expected in actual or not tokens:
        return None
    loosely = [_ANY_NUMBER if _DECIMAL.fullmatch(x) else re.escape(x) for x in tokens]
    spaced = r"\s*".join(map(re.escape, "".join(expected.split())))
    parts = re.findall(r"(?<!\w)" + r"\W*?".join(loosely), actual)
    parts = parts or re.findall(spaced, actual, re.IGNORECASE)
    return (parts[-1], expected) if parts else None


def _differ_in_digits_shown(actual: str, expected: str) -> bool:
    """As 5.0 and 5 do, or 0.6666 and 0.67."""
    own, wanted = NUMBER_OR_WORD.findall(actual), NUMBER_OR_WORD.findall(expected)
    if own == wanted or len(own) != len(wanted):
        return False
    for one, other in zip(own, wanted, strict=True):
        numbers = _DECIMAL.fullmatch(one), _DECIMAL.fullmatch(other)
        if numbers[0] and numbers[1] and len(other) <= _LONGEST_FLOAT:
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
    wanted = f"\n{expected}\n{expected.strip()}\n"
    prints = run.source.calls("print")
    places = {place for place, text in _pieces(run) if place in prints and text not in wanted}
    return places.pop() if len(places) == 1 else None


def wrong_words(run: WatchedRun) -> Finding | None:
    """A text has words that no right answer has, or an expected word is in no text of the code."""
    mismatch, source, solution = run.failure.mismatch, run.source, run.experiments.solution
    if mismatch is None or {type(mismatch.actual), type(mismatch.expected)} != {str}:
        return None
    call, written = mismatch.made.call, _words_in(source)
    given = set(_words((call.args, call.typed, call.files, True, False, None)))
    theirs = _words_in(solution) if solution else {}
    actual = set(_words(mismatch.actual))
    if solution and (place := _line_with(actual - given - set(theirs), mismatch, run)):
        seen = f"The text on line {place.line} has words that the expected one does not."
        return Finding("wrong-text", run.failure, seen, place)
    if not actual <= {*written, *given} or source.calls("open"):
        return None  # code that builds or reads its words may be meant to get one so
    answers = [_words(x.mismatch.expected) for x in run.experiments.survey.failures if x.mismatch]
    for word in _WORD.findall(mismatch.expected):
        is_at_hand = word.casefold() in given or any(part in word.casefold() for part in written)
        if not is_at_hand and sum(word.casefold() in each for each in [*answers, theirs]) > 1:
            seen = f"No text in this code has the word {brief(word)}."
            return Finding("missing-text", run.failure, seen)
    return None


def _line_with(strays: set[str], mismatch: Mismatch, run: WatchedRun) -> Place | None:
    """The last that gives one of these words. The numbers and the branch must be right."""
    actual, expected = ({*_words(x), *_NUMBER.findall(x)} for x in mismatch[2:4])
    prompts = run.source.calls("input")
    texts = {word for word, place in _words_in(run.source).items() if place not in prompts}
    if any(not word.isalpha() or word in texts for word in expected - actual):
        return None
    passed = run.experiments.survey.passed
    harmless = set(prompts).union(*map(run.experiments.lines_run, passed))
    never_right = mismatch.is_equality and not passed
    for text in run.nodes_run(ast.Constant):
        place, words = run.source.place_of(text), set(_words(text.value))
        is_judged = words & expected or never_right  # or it is a greeting, or another branch's
        if place not in harmless and words <= actual and words & (strays - expected) and is_judged:
            return place
    return None


def _words_in(source: Source) -> dict[str, Place]:
    """The words of its texts, without those of a docstring, which may quote the handout."""
    docstring = source.function and ast.get_docstring(source.function, clean=False)
    texts = source.find(ast.Constant, lambda text: text.value != docstring)
    return {word: place for place, text in texts for word in _words(text.value)}


def _words(value: object) -> list[str]:
    return _WORD.findall(str(value).replace("\\n", " ").casefold())  # as `repr` ends a line


def line_of_wrong_number(run: WatchedRun) -> Place | None:
    """The line that printed or returned the first wrong number, if there are as many as wanted."""
    mismatch, final = run.failure.mismatch, run.final_return
    for made in run.failure.calls[-1:] if run.source.is_script and not mismatch else ():
        for right in run.experiments.copies.answers([made.call]):  # the check picked out a number
            if len(_NUMBER.findall(last_printed(right))) == 1:  # several may come in any order
                mismatch = Mismatch(made, "printed", made.outcome.printed, last_printed(right))
    if mismatch is None or type(mismatch.actual) not in (int, float, str):
        return None
    pieces = _without_prompts(run) if mismatch.aspect == "printed" else []
    if final and mismatch.aspect == "returned":
        pieces = [(run.source.place_of(final), str(mismatch.actual))]
    own = [(place, number) for place, text in pieces for number in _NUMBER.findall(text)]
    wanted = _NUMBER.findall(str(mismatch.expected))
    for (place, one), other in zip(own, wanted, strict=True) if len(own) == len(wanted) else ():
        if float(one) != float(other) and not _differ_in_digits_shown(one, other):
            return place
    return None


def _without_prompts(run: WatchedRun) -> list[tuple[Place, str]]:
    prompts = set(run.source.calls("input")) - set(run.source.calls("print"))
    return [(place, text) for place, text in _pieces(run) if place not in prompts]
