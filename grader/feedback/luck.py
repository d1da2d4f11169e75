"""Tries a winning edit on more inputs, since with a few examples a wrong edit often passes.

The inputs are small variations of the instructor's examples, and the solution gives their answers.
A variation may break a rule that the handout has for inputs. So it can only take a claim away.
"""

import ast
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise, product
from typing import Any

from grader.checks.calls import Call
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
_MOST_EXAMPLES = 12
_MOST_VARIATIONS = 60
_MOST_VARIED = 8  # items of one value, or numbers between the least and the greatest seen
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Support(IntEnum):
    """How far the evidence bears out an edit that passes the checks."""

    REFUTED = 0  # it spoils an answer that the student had right
    PARTIAL = 1  # beside the answers that it mends, it leaves many wrong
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
        """For an edit that passes the checks."""
        if self.spoiled:
            return Support.REFUTED
        if self.wrong + self.in_vain > self.mended / 2:
            return Support.PARTIAL
        return Support.THIN if self.calls < _ENOUGH_CALLS else Support.FIRM


class MoreInputs:
    """The variations for one function, with the student's and the solution's answers."""

    def __init__(
        self, task: Task[Any], function: StudentFunction, source: Source, solution: Solution
    ) -> None:
        self._task, self._function, self._solution = task, function, solution
        # A number or a text in the code marks a case that the student had in mind.
        self._literals: list[Any] = [node.value for _, node in source.find(ast.Constant)]
        self._made: list[Call] = []

    def tally_of(self, edited: StudentFunction) -> Tally:
        """Holds an edited copy against the solution, and against the code as it stands."""
        if isinstance(self._task, CallTask):
            return Tally(calls=_ENOUGH_CALLS)  # its own cases are many already
        if not self._made:  # a check ends at its first wrong answer, so a mended copy sees more
            for case in self._task.cases(edited.seed)[:_MOST_EXAMPLES]:
                self._task.attempt(edited, case)
                self._made += [made.call for made in edited.code.calls]
        tally = Tally(calls=len(self._made))
        part = self._part_in_common(edited)
        if part is None:
            return tally
        for call, right, before in self._variations:
            after = _outcome(edited, call)
            was_right, is_right = _agree(before, right, part), _agree(after, right, part)
            is_same = before.fault == after.fault and (after.fault or _agree(before, after, part))
            tally.calls += 1
            tally.mended += is_right and not was_right
            tally.spoiled += was_right and not is_right
            tally.wrong += not is_right
            tally.in_vain += not (was_right or is_right or is_same)
            if tally.spoiled:
                break
        return tally

    def _part_in_common(self, edited: StudentFunction) -> _Part | None:
        """A check may leave the wording free. So the part that agrees on an example is compared."""
        answers = [(_outcome(edited, call), right) for call, right in self._examples]
        for part, (own, right) in product(_PARTS, answers):
            if part(right) not in (None, []) and _agree(own, right, part):
                return part
        return None

    @cached_property
    def _examples(self) -> list[tuple[Call, Outcome]]:
        """The calls of the function itself that take nothing but plain data and typed lines."""
        own = [call for call in self._made if call.name == self._function.name]
        plain = [call for call in own if not (call.member or call.keywords or call.files)]
        return self._answered([call for call in plain if _is_plain(call.args)][:_MOST_EXAMPLES])

    @cached_property
    def _variations(self) -> list[tuple[Call, Outcome, Outcome]]:
        """Each with the solution's answer, and with that of the code as it stands."""
        inputs = [_inputs_of(call) for call, _ in self._examples]
        always_true = set.intersection(*map(_facts_about, inputs))
        calls = {}
        for (call, _), given in zip(self._examples, inputs, strict=True):
            for varied in self._near(given, inputs, is_record=True):
                if varied not in inputs and always_true <= _facts_about(varied):
                    calls[repr(varied)] = _with_inputs(call, varied)
        chosen = random.Random(0).sample(list(calls.values()), min(len(calls), _MOST_VARIATIONS))
        return [(*pair, _outcome(self._function, pair[0])) for pair in self._answered(chosen)]

    def _answered(self, calls: list[Call]) -> list[tuple[Call, Outcome]]:
        """A call that stops the solution is taken for an invalid one."""
        answers = zip(calls, self._solution(calls), strict=False)
        return [(call, outcome) for call, outcome in answers if not outcome.fault]

    def _near(self, value: Any, seen: list[Any], is_record: bool = False) -> Iterator[Any]:
        """Values like those `seen` in this position. In a record, each position has a meaning."""
        seen = [other for other in seen if type(other) is type(value)]
        literals = [other for other in self._literals if type(other) is type(value)]
        if type(value) is int:
            least, most = min(seen), max(seen)
            between = range(least, most, max(1, (most - least) // _MOST_VARIED))
            close = [number + step for number in (value, *literals) for step in (-1, 0, 1)]
            yield from (number for number in (*close, *between) if least <= number <= most)
        if type(value) not in (list, tuple, str):
            return
        lengths = set(map(len, seen))
        is_record = is_record or (type(value) is tuple and len(lengths) == 1)
        if type(value) is str:
            yield from (text for text in literals if len(text) in lengths)
            for digits in re.finditer(r"\d{1,9}", value):  # a number within a word
                start, end = value[: digits.start()], value[digits.end() :]
                numbers = [each for each in self._literals if type(each) is int]
                yield from (f"{start}{number:0{len(digits[0])}}{end}" for number in numbers)
        for at in range(min(len(value), _MOST_VARIED)):
            before, item, after = value[:at], value[at : at + 1], value[at + 1 :]
            if not is_record:
                yield before + after[:1] + item + after[1:]
                yield from [before + after] if min(lengths) < len(value) else []
            others = [x for other in seen for x in (other[at : at + 1] if is_record else other)]
            for other in () if type(value) is str else self._near(item[0], others):
                yield before + type(value)([other]) + after


def _inputs_of(call: Call) -> tuple[Any, ...]:
    """The arguments, and then each typed line as the numbers and the words that it holds."""
    lines = [tuple(map(_as_value, line.split(" "))) for line in call.typed or ()]
    return (*call.args, *lines)


def _as_value(word: str) -> int | str:
    return int(word) if re.fullmatch(r"0|-?[1-9]\d{0,18}", word) else word


def _with_inputs(call: Call, inputs: tuple[Any, ...]) -> Call:
    lines = [" ".join(map(str, line)) for line in inputs[len(call.args) :]]
    return replace(call, args=inputs[: len(call.args)], typed=call.typed and tuple(lines))


def _facts_about(inputs: tuple[Any, ...]) -> set[tuple[object, ...]]:
    """How the first numbers and lengths compare, and which values are sorted or have no repeats."""
    numbers: dict[object, int] = {"lines": len(inputs) - 1}
    facts: set[tuple[object, ...]] = set()
    for at, value in enumerate(inputs[:_MOST_VARIED]):
        parts: dict[object, Any] = {at: value}
        if type(value) is tuple:
            parts |= {(at, inner): item for inner, item in enumerate(value[:_MOST_VARIED])}
        for key, part in parts.items():
            if type(part) in (int, list, tuple, str):
                numbers[key] = part if type(part) is int else len(part)
        if type(value) in (list, tuple) and len(set(map(repr, value))) == len(value):
            facts.add((at, "distinct"))
        if type(value) in (list, tuple) and all(type(item) is int for item in value):
            facts |= {(at, "sorted")} if all(a <= b for a, b in pairwise(value)) else set()
    for (one, a), (other, b) in product(numbers.items(), repeat=2):
        facts |= {(one, sign, other) for sign, holds in (("<=", a <= b), ("!=", a != b)) if holds}
    return facts


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, set, dict):
        return all(map(_is_plain, value.items() if type(value) is dict else value))
    return value is None or type(value) in (bool, int, float, str)


def _outcome(function: StudentFunction, call: Call) -> Outcome:
    return function.batch([(call.args, 1)], Batch(typed=call.typed))[0]


def _agree(own: Outcome, right: Outcome, part: _Part) -> bool:
    return not own.fault and bool(allowing_rounding(part(right)) == part(own))


def _last_printed(outcome: Outcome) -> str:
    """What follows the last typed line, which leaves out the prompts."""
    text = ""
    for speaker, more in outcome.conversation:
        text = "" if speaker == "typed" else text + more
    return text


_PARTS: tuple[_Part, ...] = (
    lambda outcome: outcome.returned,
    lambda outcome: [] if outcome.returned is not None or outcome.printed else outcome.args,
    lambda outcome: _last_printed(outcome).split(),
    lambda outcome: _NUMBER.findall(_last_printed(outcome)),
)
