"""Finds the line of one counting mistake in a function that has several.

No single edit makes such a function right. But one may mend some counts and spoil none.
"""

from typing import Any

from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Place
from grader.minesweeper.counting import Counting
from grader.minesweeper.mistakes import landmarks
from grader.minesweeper.mistakes.survey import Reading, Survey


def line_that_mends(
    experiments: Experiments[Any], survey: Survey, wrong: list[Reading]
) -> Place | None:
    """Finds the one line on which an edit mends the simplest of these readings, and spoils none."""
    task = experiments.task
    if not isinstance(task, Counting):
        return None  # a function that places its own mines cannot be given the same boards again
    simplest = [reading for reading in wrong if len(reading.mines) == 1]
    example = (simplest or wrong)[0]
    errors = set(survey.errors())
    right = [reading for reading in survey.readings if reading not in errors]
    may_wrap = len(wrong) < len(errors)  # an edit can lay a wrap bare, if that is the other mistake

    def is_right_on(function: StudentFunction, readings: list[Reading]) -> bool:
        cases = list(dict.fromkeys(reading.board for reading in readings))
        outcomes = task.outcomes(function, cases)
        grids = {answer.board: answer.got for answer in map(task.read, cases, outcomes)}
        for reading in readings:
            grid = grids.get(reading.board)
            least = most = survey.predicted(reading)
            if may_wrap:
                most += survey.across_the_edge(reading)
            row, col = reading.square
            if not grid or grid[row][col] not in range(least, most + 1):
                return False
        return True

    def test(function: StudentFunction) -> bool:
        return is_right_on(function, [example]) and is_right_on(function, right)

    return landmarks.only(experiments.lines_where(test))
