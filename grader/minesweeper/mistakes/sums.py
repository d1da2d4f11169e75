"""Counting mistakes that are the same all over the board: what is added up, and from where."""

import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.feedback.source import is_number
from grader.minesweeper.boards import MINE
from grader.minesweeper.counting_layouts import CountsByColumn
from grader.minesweeper.mistakes import landmarks
from grader.minesweeper.mistakes.borders import Borders
from grader.minesweeper.mistakes.partial_repairs import line_that_mends
from grader.minesweeper.mistakes.survey import AROUND, Reading, Step, Survey
from grader.sandbox.scopes import names_in

_DIRECTIONS = {
    (-1, -1): "above and to the left",
    (-1, 0): "above",
    (-1, 1): "above and to the right",
    (0, -1): "to the left",
    (0, 1): "to the right",
    (1, -1): "below and to the left",
    (1, 0): "below",
    (1, 1): "below and to the right",
}
_SIDEWAYS = {step: 1 for step in AROUND if 0 in step}
_ITSELF = (0, 0)
_MOST_DIRECTIONS_TOLD = 3


class Sums:
    """Fits a model to the counts away from the border, and hands what is left to `Borders`."""

    def __init__(
        self, experiments: Experiments[Any], survey: Survey, showing: Callable[[Reading], Failure]
    ) -> None:
        self._experiments = experiments
        self._source = experiments.source
        self._survey = survey
        self._showing = showing
        self._errors = survey.errors()
        self._from_nowhere = list(filter(self._is_inside_and_alone, self._errors))

    def mistakes(self) -> list[Finding]:
        """Names what the survey shows. A mistake that spoils every count hides all others."""
        if not self._errors:
            return []
        found = self._constant_offset() or self._carried_over() or self._numbers_as_mines()
        if found:
            return found
        by_the_rules = self._survey
        inside = self._fit_the_inside()
        at_borders = Borders(self._experiments, self._survey, self._showing).mistakes()
        if len(inside) == 1 and at_borders and not inside[0].guess:
            # No one edit mends both mistakes, so the core would find no line for this one.
            guess = line_that_mends(self._experiments, by_the_rules, by_the_rules.core().errors())
            inside = [replace(inside[0], guess=guess)]
        return inside + at_borders

    def _is_inside_and_alone(self, reading: Reading) -> bool:
        return not self._survey.on_border(reading.square) and not reading.near_mines()

    def _constant_offset(self) -> list[Finding]:
        offsets = set(map(self._survey.excess, self._survey.readings))
        if len(offsets) > 1:
            return []
        failure = self._showing(self._errors[0])
        return [Finding(UNRECOGNIZED, failure, f"Every count is off by {offsets.pop()}.")]

    def _carried_over(self) -> list[Finding]:
        survey = self._survey
        if not self._from_nowhere or not _only_ever_rises(survey):
            return []
        starts = landmarks.starts_of_counts(self._source)
        too_seldom = [place for place, each_square in starts.items() if not each_square]
        if starts and not too_seldom:
            return []
        failure = self._showing(self._from_nowhere[0])
        found = [Finding("counter-not-reset", failure, guess=landmarks.only(too_seldom))]
        # Nothing can have carried over into the first square.
        firsts = [reading for reading in self._errors if reading.square == (0, 0)]
        firsts = [reading for reading in firsts if survey.excess(reading) > 0]
        if firsts and all(map(survey.across_the_edge, firsts)):
            found.append(Borders(self._experiments, survey, self._showing).wrap(firsts))
        return found

    def _numbers_as_mines(self) -> list[Finding]:
        place = self._adds_up_its_answers()
        if not (place or self._counts_spread() or self._adds_nines() or self._overflows()):
            return []
        failure = self._showing(self._errors[0])
        guess = landmarks.what_is_counted(self._source)
        return [Finding("counts-clues-as-mines", failure, place=place, guess=guess)]

    def _is_only_too_high(self) -> bool:
        return all(self._survey.excess(reading) > 0 and reading.mines for reading in self._errors)

    def _counts_spread(self) -> bool:
        """A count that is taken for a mine makes further counts, ever farther from the mine."""
        is_far = any(not reading.near_mines(reach=2) for reading in self._from_nowhere)
        return is_far and self._is_only_too_high()

    def _adds_nines(self) -> bool:
        survey = self._survey
        return all(each.value == MINE * survey.predicted(each) for each in survey.readings)

    def _overflows(self) -> bool:
        """Adding up the values and dividing by 9 goes wrong only where clues crowd together."""
        divides = any(is_number(node.right, MINE) for _, node in self._source.find(ast.BinOp))
        is_crowded = all(len(reading.mines) > 1 for reading in self._errors)
        return divides and is_crowded and self._is_only_too_high()

    def _adds_up_its_answers(self) -> Place | None:
        if not isinstance(self._experiments.task, CountsByColumn):
            return None
        answers = set(self._source.parameters[1:2])
        for place, addition in self._source.find(ast.AugAssign):
            if isinstance(addition.value, ast.Subscript) and names_in(addition.value) & answers:
                return place
        return None

    def _fit_the_inside(self) -> list[Finding]:
        """Changes the model, if one fits the squares away from the border, and names that."""
        core = self._survey.core()
        weights, errors = core.measured_weights(), core.errors()
        if not errors or not weights or min(weights.values()) < 0:
            return []
        found = []
        weighted = replace(core, weights=weights)
        shortfalls = weighted.errors()
        if shortfalls:
            if replace(weighted, stops_at_one=True).errors():
                if not self._some_directions_exclude_others(weighted):
                    return []
                self._survey = replace(self._survey, readings=self._survey.with_one_mine())
            self._survey = replace(self._survey, stops_at_one=True)
            found.append(self._capped(shortfalls[0]))
        self._survey = replace(self._survey, weights=weights)
        lone = [reading for reading in errors if len(reading.near_mines()) == 1]
        return found + self._directions(weights, self._showing((lone + errors)[0]))

    def _some_directions_exclude_others(self, core: Survey) -> bool:
        if not landmarks.exclusive_tests(self._source):
            return False
        return all(0 < reading.value < core.predicted(reading) for reading in core.errors())

    def _capped(self, reading: Reading) -> Finding:
        source = self._source
        guess = landmarks.store_of_one(source) or landmarks.exclusive_tests(source)
        return Finding("clue-capped-at-one", self._showing(reading), guess=guess)

    def _directions(self, weights: dict[Step, int], failure: Failure) -> list[Finding]:
        found = []
        around = dict(weights)
        if around.pop(_ITSELF, 0):
            guess = landmarks.only_increment(self._source) or self._source.first(ast.Slice)
            found.append(Finding("counts-self", failure, guess=guess))
        guess = landmarks.list_of_directions(self._source)
        if around == _SIDEWAYS:
            found.append(Finding("diagonals-missed", failure, guess=guess))
        elif 1 not in around.values():
            found.append(Finding(UNRECOGNIZED, failure, "Each mine adds more than 1."))
        elif around != AROUND:
            found.append(Finding("neighbor-missed", failure, _odd_directions(around), guess=guess))
        return found


def _odd_directions(weights: dict[Step, int]) -> str:
    sentences = []
    for step, words in _DIRECTIONS.items():
        if step not in weights:
            sentences.append(f"A mine {words} is not counted.")
        elif weights[step] > 1:
            sentences.append(f"A mine {words} adds {weights[step]} to the count.")
    return " ".join(sentences[:_MOST_DIRECTIONS_TOLD])


def _only_ever_rises(survey: Survey) -> bool:
    """Whether the counts rise and never fall, along the rows or along the columns."""
    for axis in (0, 1):
        lines: dict[object, list[int]] = defaultdict(list)
        for reading in survey.readings:
            lines[reading.mines, reading.square[axis]].append(reading.value)
        rises = []
        for values in lines.values():
            rises += [second - first for first, second in pairwise(values)]
        if rises and min(rises) >= 0 and max(rises) > 0:
            return True
    return False
