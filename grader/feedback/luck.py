"""Tries a winning edit on more inputs, since with a few examples a wrong edit often passes.

The inputs are small variations of the instructor's examples, and the solution gives their answers.
A variation may break a rule that the handout has for inputs. So it is counted, and never shown.
"""

import ast
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple

from grader.checks.calls import Call, MadeCall
from grader.checks.likeness import allowing_rounding
from grader.checks.student import StudentFunction
from grader.checks.task import CallTask, Task
from grader.feedback.parsed import Source
from grader.sandbox.replies import Outcome
from grader.sandbox.worker.requests import Batch

# What the solution makes of each call. It gives nothing where there is no solution.
Solution = Callable[[Sequence[Call]], list[Outcome]]
_Part = Callable[[Outcome], object]

_ENOUGH_CALLS = 5  # with four examples, most edits that passed had the wrong name
_MANY_MENDED = 30  # answers; beside so many, a smaller number left wrong may be of invalid inputs
_CLEANLY_MENDED = 10  # answers, with none changed in vain
_CLEAR_MAJORITY = 2  # to one
_MOST_EXAMPLES = 12
_MOST_VARIATIONS = 150
_MOST_TRIES = 1500  # most break a rule that the examples keep, or have been tried
_MOST_COMPARED = 8  # items of one value
_LONGEST_RECORD = 4  # items; a longer line is taken for a list
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Support(IntEnum):
    """How far the evidence bears out an edit that passes the checks."""

    REFUTED = 0  # it spoils an answer that the student had right, or leaves most of them wrong
    PARTIAL = 1  # beside the answers that it mends, it leaves some wrong
    THIN = 2  # there are too few cases to tell
    FIRM = 3


@dataclass
class Tally:
    """What an edit does to the answers on the variations."""

    calls: int = 0  # the checks' own too
    mended: int = 0
    spoiled: int = 0
    wrong: int = 0  # after the edit
    in_vain: int = 0  # changed from one wrong answer to another

    @property
    def support(self) -> Support:
        """For an edit that passes the checks. One that undoes the fault leaves no miss."""
        # If it changes many answers and all for the right ones, the rest may be of invalid inputs.
        left = self.wrong if self.in_vain or self.mended < _CLEANLY_MENDED else 0
        if self.spoiled or left > _CLEAR_MAJORITY * (self.mended + 2):
            return Support.REFUTED
        misses = left + self.in_vain  # a wrong answer that it changes counts twice
        if misses and self.mended < max(_MANY_MENDED, _CLEAR_MAJORITY * misses):
            return Support.PARTIAL
        return Support.THIN if self.calls < _ENOUGH_CALLS else Support.FIRM


class Answers(NamedTuple):
    """One call, with the solution's answer and with that of the code as it stands."""

    call: Call
    right: Outcome
    own: Outcome


class MoreInputs:
    """The variations for one function, with the student's and the solution's answers."""

    def __init__(
        self, task: Task[Any], function: StudentFunction, source: Source, solution: Solution
    ) -> None:
        self._task, self._function, self._solution = task, function, solution
        # A number or a text in the code marks a case that the student had in mind.
        self._literals: list[Any] = [node.value for _, node in source.find(ast.Constant)]
        self._made: list[MadeCall] = []
        self._random = random.Random(0)

    def tally_of(self, edited: StudentFunction) -> Tally:
        """Holds an edited copy against the solution, and against the code as it stands."""
        if isinstance(self._task, CallTask):
            return Tally(calls=_ENOUGH_CALLS)  # its own cases are many already
        part = self._part_in_common(edited)
        if part is None:  # with yes or no, a wrong edit still has every other answer right
            answers = {repr((made.outcome.returned, made.outcome.printed)) for made in self._made}
            return Tally(calls=len(self._made) // (2 if len(answers) == 2 else 1))
        tally = Tally(calls=len(self._made))
        for call, right, before in self._variations:
            after = _outcome(edited, call)
            was_right, is_right = _agree(before, right, part), _agree(after, right, part)
            is_same = before.fault == after.fault and (after.fault or _agree(before, after, part))
            tally.calls += 1
            tally.mended += is_right and not was_right
            tally.spoiled += was_right and not is_right
            has_no_answer = after.fault or (after.returned is None and not part(after))
            tally.wrong += not (is_right or (is_same and has_no_answer))  # that is another fault
            tally.in_vain += not (was_right or is_right or is_same)
            if tally.spoiled:
                break
        return tally

    @cached_property
    def answers(self) -> list[Answers]:
        """The examples, and then their variations."""
        self._part_in_common(self._function)  # this notes the calls that the checks make
        return self._with_own(self._examples) + self._variations

    @cached_property
    def wrong_answers(self) -> list[Answers]:
        """Those in which the code differs from the solution."""
        return [each for each in self.answers if not self.are_alike(each.own, each.right)]

    def are_alike(self, own: Outcome, other: Outcome) -> bool:
        """Whether two programs give one answer, be it right or wrong, or both give none."""
        if own.fault and other.fault:
            return own.fault.kind == other.fault.kind
        return not other.fault and _agree(own, other, self._answer_part)

    @cached_property
    def _answer_part(self) -> _Part:
        """Unless an example passes, nothing shows that the check leaves any wording free."""
        given = (part for part in _PARTS for _, x in self._examples if part(x) not in (None, []))
        agreed = self._task.survey(self._function).passed and self._part_in_common(self._function)
        return agreed or next(given, _PARTS[0])

    def _part_in_common(self, edited: StudentFunction) -> _Part | None:
        """A check may leave the wording free. So the part that agrees on an example is compared."""
        if not self._made:  # a check ends at its first wrong answer, so a mended copy sees more
            for case in self._task.cases(edited.seed)[:_MOST_EXAMPLES]:
                self._task.attempt(edited, case)
                self._made += edited.code.calls
        answers = [(_outcome(edited, call), right) for call, right in self._examples]
        for part, (own, right) in product(_PARTS, answers):
            if part(right) not in (None, []) and _agree(own, right, part):
                return part
        return None

    @cached_property
    def _examples(self) -> list[tuple[Call, Outcome]]:
        """The calls of the function itself that take nothing but plain data and typed lines."""
        own = [made.call for made in self._made if made.call.name == self._function.name]
        plain = [call for call in own if not (call.member or call.keywords or call.files)]
        return self._answered([call for call in plain if _is_plain(call.args)][:_MOST_EXAMPLES])

    @cached_property
    def _variations(self) -> list[Answers]:
        inputs = [_inputs_of(call) for call, _ in self._examples]
        known = set().union(*map(_facts_about, inputs))
        calls = [call for call, _ in self._examples]
        tried = set(map(repr, inputs))
        for _ in range(_MOST_TRIES if calls else 0):
            call = self._random.choice(calls)  # so a variation may be varied again
            varied = self._varied(_inputs_of(call), inputs, is_record=True)
            if repr(varied) not in tried and _facts_about(varied) <= known:
                calls.append(_with_inputs(call, varied))
            tried.add(repr(varied))
            if len(calls) == len(inputs) + _MOST_VARIATIONS:
                break
        return self._with_own(self._answered(calls[len(inputs) :]))

    def _with_own(self, answered: list[tuple[Call, Outcome]]) -> list[Answers]:
        return [Answers(call, right, _outcome(self._function, call)) for call, right in answered]

    def _answered(self, calls: list[Call]) -> list[tuple[Call, Outcome]]:
        """A call that stops the solution, or leaves a script silent, is taken to be invalid."""
        answers = zip(calls, self._solution(calls), strict=False)
        ended = [(call, outcome) for call, outcome in answers if not outcome.fault]
        return [(call, outcome) for call, outcome in ended if outcome.printed or not call.is_script]

    def _varied(self, value: Any, seen: list[Any], is_record: bool = False) -> Any:
        """A value like those `seen` in this position. In a record, each position has a meaning."""
        choice = self._random.choice
        seen = [other for other in seen if type(other) is type(value)] or [value]
        literals = [other for other in self._literals if type(other) is type(value)]
        if type(value) is int:
            close = choice([value, choice(literals or seen)]) + choice([-1, 0, 1])
            anywhere = self._random.randint(min(seen), max(seen))
            return choice([close, anywhere]) if min(seen) <= close <= max(seen) else anywhere
        # Where the code knows most of these texts by name, any other is no valid input.
        is_a_keyword = sum(other in literals for other in seen) > len(seen) / 2
        if type(value) not in (list, tuple, str) or not value or is_a_keyword:
            return choice(seen)
        lengths = set(map(len, seen))
        is_record = is_record or (type(value) is not list and len(lengths) == 1)
        at = self._random.randrange(len(value))
        before, item, after = value[:at], value[at : at + 1], value[at + 1 :]
        others = [x for other in seen for x in (other[at : at + 1] if is_record else other)]
        if type(value) is str:
            options = [before + choice(others or [item]) + after, choice(literals or seen)]
            numbers = [each for each in self._literals if type(each) is int] or [0]
            options.append(re.sub(r"\d+", lambda old: f"{choice(numbers):0{len(old[0])}}", value))
        else:
            options = [before + type(value)([self._varied(item[0], others)]) + after]
        if not is_record:
            swapped = before + after[:1] + item + after[1:]
            options.append(choice([swapped, before + after, before + item + item + after]))
        varied = choice(options)
        return varied if min(lengths) <= len(varied) <= max(lengths) else value


def _inputs_of(call: Call) -> tuple[Any, ...]:
    """The arguments, and then each typed line. One with numbers is taken apart."""
    lines = [line.split(" ") if _NUMBER.search(line) else [line] for line in call.typed or ()]
    return (*call.args, *(tuple(map(_as_value, line)) for line in lines))


def typed_values(call: Call) -> list[float | str]:
    """Each typed line as a text or, if it has a number, as its numbers and words."""
    lines = [_words(line) if _NUMBER.search(line) else [line] for line in call.typed or ()]
    return [value for line in lines for value in line]


def _as_value(word: str) -> int | str:
    return int(word) if re.fullmatch(r"0|-?[1-9]\d{0,18}", word) else word


def _with_inputs(call: Call, inputs: tuple[Any, ...]) -> Call:
    lines = [" ".join(map(str, line)) for line in inputs[len(call.args) :]]
    return replace(call, args=inputs[: len(call.args)], typed=call.typed and tuple(lines))


def _facts_about(inputs: tuple[Any, ...]) -> set[tuple[object, ...]]:
    """How numbers and lengths compare, and which values are unsorted, ragged or have repeats.

    An item is held against the first line, which often gives its limits, and against its own line
    if that is short. Other items compare as they do only by chance.
    """
    facts: set[tuple[object, ...]] = set()
    overall = _sizes(dict(enumerate(inputs[:_MOST_COMPARED]))) | {"lines": len(inputs) - 1}
    pairs = list(combinations(overall.items(), 2))
    for at, value in enumerate(inputs[:_MOST_COMPARED]):
        if type(value) is tuple:
            items = _sizes({(at, inner): item for inner, item in enumerate(value[:_MOST_COMPARED])})
            pairs += product(overall.items(), items.items())
            pairs += combinations(items.items(), 2) if len(value) <= _LONGEST_RECORD else ()
            overall |= items if at == 0 else {}
        if type(value) in (list, tuple):
            falls = any(type(a) is type(b) is int and a > b for a, b in pairwise(value))
            widths = {len(row) for row in value if type(row) is list}
            facts.add((at, "repeats", len(set(map(repr, value))) < len(value)))
            facts |= {(at, "falls", falls), (at, "ragged", len(widths) > 1)}
    return facts | {(one, other, a < b, a > b) for (one, a), (other, b) in pairs}


def _sizes(values: dict[object, Any]) -> dict[object, int]:
    kept = {key: each for key, each in values.items() if type(each) in (int, list, tuple, str)}
    return {key: each if type(each) is int else len(each) for key, each in kept.items()}


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, set, dict):
        return all(map(_is_plain, value.items() if type(value) is dict else value))
    return value is None or type(value) in (bool, int, float, str)


def _outcome(function: StudentFunction, call: Call) -> Outcome:
    return function.batch([(call.args, 1)], Batch(typed=call.typed))[0]


def _agree(own: Outcome, right: Outcome, part: _Part) -> bool:
    return not own.fault and bool(allowing_rounding(part(right)) == part(own))


def last_printed(outcome: Outcome) -> str:
    """What follows the last typed line, which leaves out the prompts."""
    text = ""
    for speaker, more in outcome.conversation:
        text = "" if speaker == "typed" else text + more
    return text


def _words(text: str) -> list[float | str]:
    """A number is compared by its value, since the last digits of a right one may differ."""
    return [float(word) if _NUMBER.fullmatch(word) else word for word in text.split()]


_PARTS: tuple[_Part, ...] = (
    lambda outcome: outcome.returned,
    lambda outcome: [] if outcome.returned is not None or outcome.printed else outcome.args,
    lambda outcome: _words(outcome.printed),
    lambda outcome: _words(last_printed(outcome)),
    lambda outcome: list(map(float, _NUMBER.findall(last_printed(outcome)))),
    lambda outcome: list(map(float, _NUMBER.findall(last_printed(outcome))))[-1:],
)
