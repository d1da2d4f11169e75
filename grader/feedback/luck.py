"""Tries a winning edit on more inputs, since with a few examples a wrong edit often passes.

The inputs are small variations of the instructor's examples, and the solution gives their answers.
A variation may break a rule that the handout has for inputs. So it can only take a claim away.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import product
from typing import Any

from grader.checks.calls import Call
from grader.checks.likeness import allowing_rounding
from grader.checks.student import StudentFunction
from grader.checks.task import CallTask, Task
from grader.sandbox.replies import Outcome

# What the solution makes of each call. It gives nothing where there is no solution.
Solution = Callable[[Sequence[Call]], list[Outcome]]
_Part = Callable[[Outcome], object]

_ENOUGH_CALLS = 5  # with four examples, most edits that passed had the wrong name
_MOST_EXAMPLES = 12
_MOST_VARIATIONS = 48
_NUMBERS_BETWEEN = 8  # the least and the greatest that the examples have in one position
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}")


class Support(IntEnum):
    """How far the evidence bears out an edit that passes the checks."""

    REFUTED = 0  # it spoils an answer that the student had right
    PARTIAL = 1  # it leaves other answers wrong
    THIN = 2  # there are too few cases to tell
    FIRM = 3


@dataclass
class Tally:
    """What an edit does to the answers on the variations."""

    calls: int  # the checks' own too
    mended: int = 0
    spoiled: int = 0
    wrong: int = 0  # after the edit
    in_vain: int = 0  # changed from one wrong answer to another

    @property
    def support(self) -> Support:
        """For an edit that passes the checks."""
        if self.spoiled:
            return Support.REFUTED
        if self.wrong:
            return Support.PARTIAL
        return Support.THIN if self.calls < _ENOUGH_CALLS else Support.FIRM


class MoreInputs:
    """The variations for one function, with the student's and the solution's answers."""

    def __init__(
        self, task: Task[Any], function: StudentFunction, wanted: str, solution: Solution | None
    ) -> None:
        self._task, self._function = task, function
        self._wanted, self._solution = wanted, solution
        self._examples: list[Call] = []

    def tally_of(self, edited: StudentFunction) -> Tally:
        """Holds an edited copy against the solution, and against the code as it stands."""
        if isinstance(self._task, CallTask):
            return Tally(calls=_ENOUGH_CALLS)  # its own cases are many already
        self._examples = self._examples or self._calls_made_on(edited)
        part = self._part_in_common(edited)
        tally = Tally(calls=len(self._examples))
        if part is None:
            return tally
        for call, right in self._variations:
            before, after = _outcome(self._function, call), _outcome(edited, call)
            was_right, is_right = _agree(before, right, part), _agree(after, right, part)
            is_same = before.fault == after.fault and (after.fault or _agree(before, after, part))
            tally.calls += 1
            tally.mended += is_right and not was_right
            tally.spoiled += was_right and not is_right
            tally.wrong += not is_right
            tally.in_vain += not (was_right or is_right or is_same)
        return tally

    def _part_in_common(self, edited: StudentFunction) -> _Part | None:
        """A check may leave the wording free. So the part that agrees on an example is compared."""
        answers = [(_outcome(edited, call), right) for call, right in self._answered_examples]
        for part in (_returned, _arguments, _words_printed, _numbers_printed):
            for own, right in answers:
                if part(right) not in (None, []) and _agree(own, right, part):
                    return part
        return None

    def _calls_made_on(self, edited: StudentFunction) -> list[Call]:
        """A check ends at its first wrong answer, so only a mended copy sees all its calls."""
        calls = []
        for case in self._task.cases(self._function.seed)[:_MOST_EXAMPLES]:
            self._task.attempt(edited, case)
            calls += [made.call for made in edited.code.calls]
        return calls

    @cached_property
    def _answered_examples(self) -> list[tuple[Call, Outcome]]:
        plain = []
        for call in self._examples:
            has_more = call.member or call.keywords or call.files
            if call.name == self._function.name and not has_more and _is_plain(call.args):
                plain.append(call)
        return self._answered(plain[:_MOST_EXAMPLES])

    @cached_property
    def _variations(self) -> list[tuple[Call, Outcome]]:
        examples = [call for call, _ in self._answered_examples]
        distinct = {repr(call): call for call in _varied_calls(examples) if call not in examples}
        counts = set.intersection(*map(_counts_in, examples))
        calls = [call for call in distinct.values() if counts <= _counts_in(call)]
        random.Random(0).shuffle(calls)
        return self._answered(calls[:_MOST_VARIATIONS])

    def _answered(self, calls: list[Call]) -> list[tuple[Call, Outcome]]:
        """A call that stops the solution is taken for an invalid one."""
        if self._solution is None or not calls:
            return []
        outcomes = self._solution([replace(call, name=self._wanted) for call in calls])
        return [pair for pair in zip(calls, outcomes, strict=False) if not pair[1].fault]


def _outcome(function: StudentFunction, call: Call) -> Outcome:
    return function.batch([(call.args, 1)], typed=call.typed)[0]


def _agree(own: Outcome, right: Outcome, part: _Part) -> bool:
    return not own.fault and bool(allowing_rounding(part(right)) == part(own))


def _returned(outcome: Outcome) -> object:
    return outcome.returned


def _arguments(outcome: Outcome) -> list[Any]:
    """They count only for a function that gives no other answer."""
    return [] if outcome.returned is not None or outcome.printed else outcome.args


def _words_printed(outcome: Outcome) -> list[str]:
    """Those after the last typed line, which leaves out the prompts."""
    words: list[str] = []
    for speaker, text in outcome.conversation:
        words += text.split()
        if speaker == "typed":
            words.clear()
    return words


def _numbers_printed(outcome: Outcome) -> list[str]:
    return _NUMBER.findall(" ".join(_words_printed(outcome)))


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, set):
        return all(map(_is_plain, value))
    if type(value) is dict:
        return _is_plain(list(value.items()))
    return value is None or type(value) in (bool, int, float, str)


def _counts_in(call: Call) -> set[tuple[int, int]]:
    """Which values give the length of which others. A variation must keep that true."""
    lines = call.typed or ()
    values = [*call.args, *(_as_value(word) for line in lines[:2] for word in line.split())]
    lengths = [len(lines) - 1, *(len(each) for each in call.args if isinstance(each, Sized))]
    for line in lines[1:3]:
        lengths += [len(line), len(line.split())]
    pairs = product(enumerate(values), enumerate(lengths))
    return {(one, other) for (one, value), (other, length) in pairs if value == length}


def _varied_calls(examples: list[Call]) -> Iterator[Call]:
    """Each example, with one argument or one typed line varied."""
    all_arguments = [call.args for call in examples]
    all_lines = [call.typed or () for call in examples]
    for call in examples:
        for arguments in _with_one_varied(call.args, all_arguments, _near):
            yield replace(call, args=arguments)
        for lines in _with_one_varied(call.typed or (), all_lines, _near_line):
            yield replace(call, typed=lines)


def _with_one_varied(
    values: tuple[Any, ...],
    examples: Sequence[tuple[Any, ...]],
    near: Callable[[Any, list[Any]], Iterator[Any]],
) -> Iterator[tuple[Any, ...]]:
    for position, value in enumerate(values):
        seen = [example[position] for example in examples if position < len(example)]
        for other in near(value, seen):
            yield (*values[:position], other, *values[position + 1 :])


def _near(value: Any, seen: list[Any]) -> Iterator[Any]:
    """Values that keep to what the examples have in common: their range, order and having items."""
    alike = [other for other in seen if type(other) is type(value)]
    if type(value) is int:
        least, most = min(alike), max(alike)
        stride = max(1, (most - least) // _NUMBERS_BETWEEN)
        for number in (value - 1, value + 1, *range(least, most, stride)):
            if least <= number <= most:
                yield number
    elif type(value) in (list, tuple, str) and len(value) > (1 if all(alike) else 0):
        for gap in {0, len(value) // 2, len(value) - 1}:
            yield value[:gap] + value[gap + 1 :]


def _near_line(line: str, seen: list[str]) -> Iterator[str]:
    """A typed line is varied as the numbers or the words that it holds."""
    examples = [tuple(map(_as_value, other.split(" "))) for other in seen]
    for values in _with_one_varied(tuple(map(_as_value, line.split(" "))), examples, _near):
        yield " ".join(map(str, values))


def _as_value(word: str) -> int | str:
    if _WHOLE_NUMBER.fullmatch(word):
        return int(word)
    return word
