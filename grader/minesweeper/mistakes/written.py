"""Mistakes in how a counting function writes its squares.

Each one that is found is taken out of the readings, so that a second can show. `sums` and
`borders` examine what is left.
"""

import ast
from dataclasses import replace
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.minesweeper import boards
from grader.minesweeper.boards import MINE, REGIONS, Board
from grader.minesweeper.counting import Answer, Counting
from grader.minesweeper.counting_layouts import CountsByColumn, junk
from grader.minesweeper.mistakes import effects
from grader.minesweeper.mistakes.claims import claiming
from grader.minesweeper.mistakes.landmarks import LOOPS_OVER_SQUARES
from grader.minesweeper.mistakes.sums import Sums
from grader.minesweeper.mistakes.survey import Reading, Survey
from grader.sandbox.scopes import names_in

_MOST_DIGITS = 4  # of text that is read as a count


class Written:
    """Examines what a function left on boards of one shape, none of which made it crash."""

    def __init__(
        self, experiments: Experiments[Any], task: Counting, answers: list[Answer]
    ) -> None:
        self._experiments = experiments
        self._task = task
        self._answers = {answer.board: answer for answer in answers}
        self._shape = boards.shape_of(answers[0].board)
        self._has_own_grid = isinstance(task, CountsByColumn)
        self._position = int(self._has_own_grid)  # of the argument that is written

    def mistakes(self) -> list[Finding]:
        """Names what the answers show, if any is wrong."""
        answers = list(self._answers.values())
        failing = list(filter(self._is_wrong, answers))
        if not failing:
            return []
        if all(map(self._is_untouched, answers)):
            return [self._nothing_written(failing)]
        found = [
            claiming(self._experiments, each, "mines") for each in self._harm_to_mines(answers)
        ]
        if found:
            answers = [answer for answer in answers if len(boards.mines_of(answer.board)) == 1]
            if self._has_own_grid or not answers or any(map(_has_no_mine_left, answers)):
                return found  # the counts were made from other mines than those given
        found += self._wrong_types(answers)
        readings = self._readings(answers)
        if self._has_own_grid and readings:
            readings = self._without_mine_squares(readings, found)
            readings = self._without_junk(readings, found)
        found += Sums(self._experiments, Survey(self._shape, readings), self._showing).mistakes()
        named = [finding for finding in found if finding.id != UNRECOGNIZED]
        told = named or found[:1]
        return [self._completed(finding, told) for finding in told]

    def _completed(self, finding: Finding, told: list[Finding]) -> Finding:
        """Adds its checks. Where two mistakes look alike, a smaller board might show the other."""
        symptoms = [each.failure.symptom for each in told if each.failure]
        if finding.failure and symptoms.count(finding.failure.symptom) > 1:
            finding = replace(finding, is_smallest=True)
        if finding.checks is not None:
            return finding
        return claiming(self._experiments, finding, *REGIONS)

    def _showing(self, reading: Reading) -> Failure:
        """The failure that is about this very square, unless mistakes cancel out on it."""
        answer = self._answers[reading.board]
        if reading.square not in self._task.wrong_squares(answer):
            return self._failure_on(reading.board)
        return self._task.wrong_square(self._experiments.name, answer, reading.square)

    def _failure_on(self, board: Board) -> Failure:
        answer, name = self._answers[board], self._experiments.name
        failure = self._task.wrong_count(name, answer, REGIONS)
        return failure or self._task.harm_to_mines(name, answer) or self._experiments.failures[0]

    def _is_wrong(self, answer: Answer) -> bool:
        return bool(self._task.judge(self._experiments.name, answer.board, answer.outcome))

    def _is_untouched(self, answer: Answer) -> bool:
        before = self._task.arguments(answer.board)[self._position]
        return bool(answer.outcome.args[self._position] == before)

    def _nothing_written(self, failing: list[Answer]) -> Finding:
        crowded = self._failure_on(failing[-1].board)
        copy = effects.work_in_a_copy(self._experiments, crowded, self._position)
        simplest = self._failure_on(failing[0].board)
        return copy or Finding(UNRECOGNIZED, simplest, "It left every square as it was.")

    def _harm_to_mines(self, answers: list[Answer]) -> list[Finding]:
        for answer in answers:
            failure = self._task.harm_to_mines(self._experiments.name, answer)
            if not failure:
                continue
            if self._has_own_grid:
                return [effects.changed_input(self._experiments, failure, 1)]
            after = boards.values_of(answer.got or ())
            if all(_as_count(after[mine]) == MINE for mine in boards.mines_of(answer.board)):
                return []  # each is still a 9 of some type
            guess = effects.line_that_loses_a_mine(self._experiments, answer.board)
            return [Finding("mine-overwritten", failure, guess=guess)]
        return []

    def _counts_in(self, answer: Answer) -> dict[boards.Square, Any]:
        """What stands on each square that should have a count."""
        values = boards.values_of(answer.got or ())
        if not self._has_own_grid:
            for mine in boards.mines_of(answer.board):
                del values[mine]
        return values

    def _wrong_types(self, answers: list[Answer]) -> list[Finding]:
        for answer in answers:
            if any(type(value) not in (int, bool) for value in self._counts_in(answer).values()):
                failure = self._failure_on(answer.board)
                return [effects.wrong_type(self._experiments, failure, self._position)]
        return []

    def _readings(self, answers: list[Answer]) -> list[Reading]:
        """The squares as plain counts; none if some square holds nothing like a count."""
        readings = []
        for answer in answers:
            mines = frozenset(boards.mines_of(answer.board))
            for square, value in self._counts_in(answer).items():
                count = _as_count(value)
                if count is None:
                    return []
                readings.append(Reading(answer.board, mines, square, count))
        return readings

    def _without_mine_squares(self, readings: list[Reading], found: list[Finding]) -> list[Reading]:
        """Leaves out the mine squares, and adds that to `found`, if they get no count."""
        on_mines = [reading for reading in readings if reading.square in reading.mines]
        safe = [reading for reading in readings if reading.square not in reading.mines]
        is_skipped = not _varies(on_mines) or not any(map(self._beyond_junk, on_mines))
        if not is_skipped or not _varies(safe):
            return readings
        failure = self._showing(on_mines[0])
        found.append(Finding("mine-squares-skipped", failure, guess=self._test_of_mines()))
        return safe

    def _without_junk(self, readings: list[Reading], found: list[Finding]) -> list[Reading]:
        """Takes the junk off the counts, and adds that to `found`, if it shows through."""
        is_added_to = all(0 <= self._beyond_junk(reading) <= MINE for reading in readings)
        untouched = [reading for reading in readings if self._beyond_junk(reading) == 0]
        is_left_for_zero = untouched and not any(map(_touches_a_mine, untouched))
        if is_added_to or is_left_for_zero:
            place = self._experiments.line_that_changes(readings[-1].board, bool)
            failure = self._failure_on(readings[0].board)
            found.append(Finding("junk-not-cleared", failure, guess=place))
        cleared = []
        for reading in readings:
            if is_added_to or self._beyond_junk(reading) == 0:
                reading = reading._replace(value=self._beyond_junk(reading))
            cleared.append(reading)
        return cleared

    def _beyond_junk(self, reading: Reading) -> int:
        row, col = reading.square
        return reading.value - junk(self._shape)[row][col]

    def _test_of_mines(self) -> Place | None:
        source = self._experiments.source
        for place, branch in source.find(ast.If):
            is_about_mines = names_in(branch.test).intersection(source.parameters[:1])
            if is_about_mines and len(source.loops_around(place)) <= LOOPS_OVER_SQUARES:
                return place
        return None


def _as_count(value: Any) -> int | None:
    """Reads 2, "2" and 2.0 alike, and blank text as 0."""
    if isinstance(value, int):
        return int(value)
    if type(value) not in (str, float):
        return None
    text = str(value).strip().removesuffix(".0") or "0"
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    return None


def _has_no_mine_left(answer: Answer) -> bool:
    return not any(type(cell) is int and cell >= MINE for cell in effects.cells(answer.got))


def _varies(readings: list[Reading]) -> bool:
    return len({reading.value for reading in readings}) > 1


def _touches_a_mine(reading: Reading) -> bool:
    return any(mine != reading.square for mine in reading.near_mines())
