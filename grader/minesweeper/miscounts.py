"""Names the mistakes in a function's counts, by fitting a model of what it does to what it wrote.

The model starts as the rules of the game. Mistakes that are the same all over the board go into it
first. What it then leaves unexplained is put down to the border.
"""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.feedback.source import is_number
from grader.minesweeper import boards, mistakes
from grader.minesweeper.boards import MINE, SIDES, Board, Shape, Square
from grader.minesweeper.mistakes import claiming, place_of
from grader.minesweeper.showing import along, shape_words
from grader.sandbox.scopes import names_in

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments

Step = tuple[int, int]  # down, right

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
_AROUND = dict.fromkeys(_DIRECTIONS, 1)
_SIDEWAYS = {step: 1 for step in _AROUND if 0 in step}
_ITSELF = (0, 0)
_MOST_DIRECTIONS_TOLD = 3
_LOOPS_OVER_SQUARES = 2  # one for the rows and one for the columns; deeper ones visit neighbors


class Reading(NamedTuple):
    """The count that was written on one square of one board."""

    board: Board
    mines: frozenset[Square]
    square: Square
    value: int

    def near_mines(self, reach: int = 1) -> list[Square]:
        """Lists the mines that are at most so many steps away, or on the square itself."""
        row, col = self.square
        near = []
        for mine in self.mines:
            if abs(mine[0] - row) <= reach and abs(mine[1] - col) <= reach:
                near.append(mine)
        return near


class Survey(NamedTuple):
    """Readings from many boards of one shape, and a model that predicts them."""

    shape: Shape
    readings: list[Reading]
    weights: Mapping[Step, int] = _AROUND  # what a mine in each direction adds
    stops_at_one: bool = False

    def predicted(self, reading: Reading) -> int:
        """Gives the count that the model would have written."""
        row, col = reading.square
        total = 0
        for (down, right), weight in self.weights.items():
            if (row + down, col + right) in reading.mines:
                total += weight
        if self.stops_at_one:
            return min(total, 1)
        return total

    def excess(self, reading: Reading) -> int:
        """Gives how much higher a reading is than the model predicts."""
        return reading.value - self.predicted(reading)

    def errors(self) -> list[Reading]:
        """Lists the readings that the model does not predict."""
        return list(filter(self.excess, self.readings))

    def on_border(self, square: Square) -> bool:
        """Says whether a square is on an edge or in a corner."""
        row, col = square
        return row in (0, self.shape[0] - 1) or col in (0, self.shape[1] - 1)

    def core(self) -> Survey:
        """Keeps the readings that no handling of the border can affect."""
        kept = []
        for reading in self.readings:
            if not any(map(self.on_border, [reading.square, *reading.near_mines()])):
                kept.append(reading)
        return self._replace(readings=kept)

    def with_one_mine(self) -> list[Reading]:
        """Lists the readings from boards that have a single mine."""
        return [reading for reading in self.readings if len(reading.mines) == 1]

    def measured_weights(self) -> dict[Step, int]:
        """Measures what a mine in each direction adds, on squares that have just one near."""
        votes: dict[Step, Counter[int]] = defaultdict(Counter)
        for reading in self.readings:
            near = reading.near_mines()
            if len(near) == 1:
                step = (near[0][0] - reading.square[0], near[0][1] - reading.square[1])
                votes[step][reading.value] += 1
        weights = {}
        for step, vote in votes.items():
            [(weight, _)] = vote.most_common(1)
            if weight:
                weights[step] = weight
        return weights

    def across_the_edge(self, reading: Reading) -> int:
        """Counts the further mines that would touch the square if opposite edges met."""
        row, col = reading.square
        rows, cols = self.shape
        count = 0
        for down, right in _AROUND:
            beside = (row + down, col + right)
            wrapped = (beside[0] % rows, beside[1] % cols)
            if wrapped != beside and wrapped in reading.mines:
                count += 1
        return count

    def never_written(self) -> set[Square]:
        """Gives the squares that should get a count on some board, and stay 0 on all."""
        due = {reading.square for reading in self.readings if self.predicted(reading)}
        return due - {reading.square for reading in self.readings if reading.value > 0}

    def never_noticed(self) -> set[Square]:
        """Gives the squares on which a lone mine has no effect."""
        due: set[Square] = set()
        noticed: set[Square] = set()
        for reading in self.with_one_mine():
            if self.predicted(reading):
                due |= reading.mines
            if reading.value > 0:
                noticed |= reading.mines
        return due - noticed

    def only_ever_rises(self) -> bool:
        """Says whether the counts rise and never fall, along the rows or along the columns."""
        for axis in (0, 1):
            lines: dict[object, list[int]] = defaultdict(list)
            for reading in self.readings:
                lines[reading.mines, reading.square[axis]].append(reading.value)
            rises = []
            for values in lines.values():
                rises += [second - first for first, second in pairwise(values)]
            if rises and min(rises) >= 0 and max(rises) > 0:
                return True
        return False

    def pattern(self, wrong: list[Reading]) -> str:
        """Says in a sentence where these readings lie, or which mines they leave out."""
        start = f"On boards of {shape_words(self.shape)},"
        where = self._where({reading.square for reading in wrong})
        if where:
            return f"{start} this mistake shows only {where}."
        edges = self._edges_with_uncounted_mines(wrong)
        if edges:
            return f"{start} mines {along(edges)} are not counted."
        return ""

    def _where(self, squares: set[Square]) -> str:
        """Says where these squares lie, if they are all on the border."""
        sides = [boards.sides(square, self.shape) for square in squares]
        if not sides or not all(sides):
            return ""
        if len(sides) == 1 and len(sides[0]) == 2:
            return f"in the {'-'.join(sides[0])} corner"
        if all(len(own) == 2 for own in sides):
            return "in corners"
        edges = [side for side in SIDES if [side] in sides]
        if not edges or any(set(edges).isdisjoint(own) for own in sides):
            return "on the border"
        return along(edges)

    def _edges_with_uncounted_mines(self, low: list[Reading]) -> tuple[str, ...]:
        """Finds the fewest edges whose mines, left uncounted, account for just these readings."""
        for count in range(1, len(SIDES) + 1):
            for edges in combinations(SIDES, count):
                if all(self.excess(each) == -self._mines_on(edges, each) for each in low):
                    losing = [each for each in self.readings if self._mines_on(edges, each)]
                    if len(losing) == len(low):
                        return edges
        return ()

    def _mines_on(self, edges: tuple[str, ...], reading: Reading) -> int:
        touching = [mine for mine in reading.near_mines() if mine != reading.square]
        return sum(not set(edges).isdisjoint(boards.sides(mine, self.shape)) for mine in touching)


class Miscounts:
    """Explains a survey's wrong readings.

    `showing` gives the failure that is about one reading. `recount` gives the readings of an edited
    function on some of the same boards.
    """

    def __init__(
        self,
        experiments: Experiments[Any],
        survey: Survey,
        showing: Callable[[Reading], Failure],
        recount: Callable[[StudentFunction, list[Board]], list[Reading]],
    ) -> None:
        self._experiments = experiments
        self._source = experiments.source
        self._survey = survey
        self._showing = showing
        self._recount = recount

    def mistakes(self) -> list[Finding]:
        """Names what the survey shows. A mistake that spoils every count hides all others."""
        errors = self._survey.errors()
        if not errors:
            return []
        found = self._constant_offset() or self._carried_over() or self._numbers_as_mines(errors)
        if found:
            return found
        inside = self._inside()
        if any(finding.id == UNRECOGNIZED for finding in inside):
            return inside  # a model so odd says nothing of the border
        return inside + self._at_the_border()

    def _mending(self, wrong: list[Reading], wraps: bool = False) -> Callable[..., bool]:
        """The test that an edit mends the plainest of these readings, and spoils no right one.

        Beside another mistake, an edit may lay bare a step over the edge. `wraps` forgives that.
        """
        survey, example = self._survey, self._plainest(wrong)
        right = [reading for reading in survey.readings if not survey.excess(reading)]
        wraps = wraps or len(wrong) + len(right) < len(survey.readings)

        def is_right_on(function: StudentFunction, readings: list[Reading]) -> bool:
            cases = list(dict.fromkeys(reading.board for reading in readings))
            now = {(each.board, each.square): each.value for each in self._recount(function, cases)}
            for reading in readings:
                least = most = survey.predicted(reading)
                if wraps and reading is not example:
                    most += survey.across_the_edge(reading)
                if now.get((reading.board, reading.square)) not in range(least, most + 1):
                    return False
            return True

        def is_mended(function: StudentFunction) -> bool:
            return is_right_on(function, [example]) and is_right_on(function, right)

        return is_mended

    def _plainest(self, readings: list[Reading]) -> Reading:
        def clutter(reading: Reading) -> tuple[int, int, int]:
            sides = boards.sides(reading.square, self._survey.shape)
            return len(reading.mines), self._survey.predicted(reading), len(sides)

        return min(readings, key=clutter)

    # Mistakes that are the same all over the board

    def _constant_offset(self) -> list[Finding]:
        offsets = set(map(self._survey.excess, self._survey.readings))
        if len(offsets) > 1:
            return []
        failure = self._showing(self._survey.readings[0])
        return [Finding(UNRECOGNIZED, failure, f"Every count is off by {offsets.pop()}.")]

    def _from_nowhere(self) -> list[Reading]:
        """The counts on inner squares that no mine touches."""
        survey = self._survey
        inside = [reading for reading in survey.errors() if not survey.on_border(reading.square)]
        return [reading for reading in inside if not reading.near_mines()]

    def _carried_over(self) -> list[Finding]:
        survey, from_nowhere = self._survey, self._from_nowhere()
        needs_a_mine = all(reading.mines for reading in survey.errors())
        if not (from_nowhere and needs_a_mine and survey.only_ever_rises()):
            return []
        # Nothing can have carried over into the first square.
        firsts = [reading for reading in survey.readings if reading.square == (0, 0)]
        firsts = [reading for reading in firsts if survey.excess(reading) > 0]
        failure, is_mended = self._showing(from_nowhere[0]), self._mending(from_nowhere)
        found = [Finding("counter-not-reset", failure, is_mended=is_mended)]
        if firsts and all(map(survey.across_the_edge, firsts)):
            found.append(self._claiming(self._wrap(firsts), firsts))
        return found

    def _numbers_as_mines(self, errors: list[Reading]) -> list[Finding]:
        survey = self._survey
        is_too_high = all(survey.excess(reading) > 0 and reading.mines for reading in errors)
        # A count that is taken for a mine makes further counts, ever farther from the mine.
        spreads = any(not reading.near_mines(reach=2) for reading in self._from_nowhere())
        adds_nines = all(each.value == MINE * survey.predicted(each) for each in survey.readings)
        # Adding up the values and dividing by 9 goes wrong only where clues crowd together.
        divides = any(is_number(node.right, MINE) for _, node in self._source.find(ast.BinOp))
        overflows = divides and all(len(reading.mines) > 1 for reading in errors)
        if adds_nines or (is_too_high and (spreads or overflows)) or self._adds_up_its_answers():
            failure, is_mended = self._showing(errors[0]), self._mending(errors)
            return [Finding("counts-clues-as-mines", failure, is_mended=is_mended)]
        return []

    def _adds_up_its_answers(self) -> bool:
        answers = set(self._source.parameters[1:2])
        for _, addition in self._source.find(ast.AugAssign):
            if isinstance(addition.value, ast.Subscript) and names_in(addition.value) & answers:
                return True
        return False

    def _inside(self) -> list[Finding]:
        """Changes the model, if one fits the squares away from the border, and names that."""
        core = self._survey.core()
        weights, errors = core.measured_weights(), core.errors()
        if not errors or not weights or min(weights.values()) < 0:
            return []
        is_mended = self._mending(errors, wraps=True)
        found = []
        weighted = core._replace(weights=weights)
        shortfalls = weighted.errors()
        if shortfalls:
            if not all(0 < each.value < weighted.predicted(each) for each in shortfalls):
                return []
            if weighted._replace(stops_at_one=True).errors():  # only some directions exclude others
                self._survey = self._survey._replace(readings=self._survey.with_one_mine())
            self._survey = self._survey._replace(stops_at_one=True)
            found.append(Finding("clue-capped-at-one", self._showing(shortfalls[0])))
        self._survey = self._survey._replace(weights=weights)
        lone = [reading for reading in errors if len(reading.near_mines()) == 1]
        found += _directions(weights, self._showing((lone + errors)[0]))
        if len(found) == 1:
            return [replace(found[0], is_mended=is_mended)]
        return found

    # Mistakes that depend on where a square is: at the border, or late in the loop

    def _at_the_border(self) -> list[Finding]:
        """One mistake for the counts that are too high, and one for those too low."""
        survey, errors = self._survey, self._survey.errors()
        high = [reading for reading in errors if survey.excess(reading) > 0]
        low = [reading for reading in errors if survey.excess(reading) < 0]
        if any(survey.excess(reading) > survey.across_the_edge(reading) for reading in high):
            return [self._claiming(self._special_case(errors), errors)]
        found = []
        if high:
            found.append(self._claiming(self._wrap(high), high))
        if low:
            found.append(self._claiming(self._too_low(low), low))
        return found

    def _claiming(self, finding: Finding, readings: list[Reading]) -> Finding:
        regions = {boards.region(reading.square, self._survey.shape) for reading in readings}
        return claiming(self._experiments, finding, *regions)

    def _about(self, readings: list[Reading], id: str) -> Finding:
        failure, pattern = self._showing(self._plainest(readings)), self._survey.pattern(readings)
        is_mended = self._mending(readings, wraps=id == "border-skipped")
        return Finding(id, failure, pattern, is_mended=is_mended)

    def _wrap(self, readings: list[Reading]) -> Finding:
        """Explains counts that include mines from the opposite edge."""
        finding = self._about(readings, "negative-index-wrap")
        assert finding.failure
        seen = mistakes.wrap(self._experiments, finding.failure)
        if seen:
            return replace(finding, place=seen.place, suspects=seen.suspects)
        if any(isinstance(node.op, ast.Mod) for _, node in self._source.find(ast.BinOp)):
            return finding.also_seen("With `%`, a step off any edge lands on the far side.")
        return self._special_case(readings)

    def _special_case(self, readings: list[Reading]) -> Finding:
        is_from_afar = any(not reading.near_mines(reach=2) for reading in readings)
        if is_from_afar or self._survey.core().errors():
            return replace(self._about(readings, UNRECOGNIZED), is_mended=None)
        return self._about(readings, "border-case-wrong")

    def _too_low(self, readings: list[Reading]) -> Finding:
        survey, experiments = self._survey, self._experiments
        unwritten, unnoticed = survey.never_written(), survey.never_noticed()
        exit = mistakes.exit_that_cuts_short(experiments, self._mending(readings))
        if not survey.core().errors():
            case = self._showing(readings[-1]).case
            for event in experiments.negative_indexes(case):
                if event.kind == "negative-slice":
                    finding = self._about(readings, "negative-slice-start")
                    return replace(finding, place=place_of(event))
            border = set(filter(survey.on_border, boards.squares(survey.shape)))
            if border in (unwritten, unnoticed):
                return self._about(readings, "border-skipped")
            place = exit or self._error_that_ends_a_loop(case)
            if place:
                return replace(self._about(readings, "gives-up-at-edge"), place=place)
        finding = self._about(readings, "stops-early")
        if (exit and unwritten | unnoticed) or self._is_unfinished(finding):
            return replace(finding, place=exit)
        return self._special_case(readings)

    def _error_that_ends_a_loop(self, case: Any) -> Place | None:
        """The line that raised inside a `try` which holds more than the look at one neighbor."""
        for event in self._experiments.events(case, "raised"):
            for node in self._source.at(place_of(event), ast.stmt):
                attempt = self._source.enclosing(node, ast.Try)
                if attempt and (
                    len(attempt.body) > 1 or isinstance(attempt.body[0], ast.For | ast.While)
                ):
                    return place_of(event)
        return None

    def _is_unfinished(self, finding: Finding) -> bool:
        """Whether a loop over the squares ends before the last row or the last column."""
        unwritten = self._survey.never_written()
        is_undone = self._holds_a_last_line(unwritten) and (0, 0) not in unwritten
        if not is_undone and not self._holds_a_last_line(self._survey.never_noticed()):
            return False
        # Either a loop ends too soon, or the test of the bounds is too strict.
        assert finding.failure
        repairs = self._experiments.mending(finding.failure)
        for repair in repairs:
            loops = self._source.loops_around(repair.place)
            if repair.place in loops[-1:] and len(loops) <= _LOOPS_OVER_SQUARES:
                return True
        return is_undone and not repairs

    def _holds_a_last_line(self, squares: set[Square]) -> bool:
        rows, cols = self._survey.shape
        last_row = {(rows - 1, col) for col in range(cols)}
        last_column = {(row, cols - 1) for row in range(rows)}
        return last_row <= squares or last_column <= squares


def _directions(weights: dict[Step, int], failure: Failure) -> list[Finding]:
    """Names what is odd in how much a mine in each direction adds."""
    around = dict(weights)
    itself = around.pop(_ITSELF, 0)
    if not around:
        return [Finding(UNRECOGNIZED, failure, "No mine beside a square adds to its count.")]
    if 1 not in around.values():
        return [Finding(UNRECOGNIZED, failure, _odd_directions(around))]
    found = []
    if itself == 1:
        found.append(Finding("counts-self", failure))
    if around == _SIDEWAYS:
        found.append(Finding("diagonals-missed", failure))
    elif around != _AROUND:
        found.append(Finding("neighbor-missed", failure, _odd_directions(around)))
    return found


def _odd_directions(weights: dict[Step, int]) -> str:
    sentences = []
    for step, words in _DIRECTIONS.items():
        if step not in weights:
            sentences.append(f"A mine {words} is not counted.")
        elif weights[step] > 1:
            sentences.append(f"A mine {words} adds {weights[step]} to the count.")
    return " ".join(sentences[:_MOST_DIRECTIONS_TOLD])
