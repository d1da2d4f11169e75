"""Mistakes in a function that both places the mines and writes the clues."""

import ast
from dataclasses import replace

from grader.feedback.experiments import Experiments
from grader.feedback.finding import UNRECOGNIZED, Finding
from grader.minesweeper.boards import MINE
from grader.minesweeper.dealing import Dealing, OwnClues
from grader.minesweeper.deals import Deal, Placed
from grader.minesweeper.mistakes import effects, repairs
from grader.minesweeper.mistakes.placing import Placements
from grader.minesweeper.mistakes.written import Written
from grader.minesweeper.placer import follows_the_seed, seeded_deals

_BOARDS = 40  # enough for two mines to touch, or to coincide
# These leave stray 9s or none at all, so the placing cannot be judged beside them.
_SPOIL_THE_MINES = ("counter-not-reset", "counts-clues-as-mines", "returns-new-board")


def explain(experiments: Experiments[Dealing]) -> list[Finding]:
    """Names the mistakes of a function that deals a whole game."""
    task = experiments.task
    series = task.series(experiments.function, task.shape, _BOARDS)
    if not series[-1].is_board:
        return []
    overwritten = _overwritten_mines(experiments, series)
    if overwritten:
        return [overwritten]
    about_clues = _clue_mistakes(experiments)
    if any(finding.id in _SPOIL_THE_MINES for finding in about_clues):
        return about_clues  # a count that reaches 9 passes for a mine
    about_mines = Placements(experiments).mistakes([task.shape])
    if not about_mines:
        return about_clues
    return about_mines + [finding for finding in about_clues if finding.id != UNRECOGNIZED]


def _overwritten_mines(experiments: Experiments[Dealing], series: list[Placed]) -> Finding | None:
    task = experiments.task
    place = effects.line_that_loses_a_mine(experiments, Deal(task.shape))
    is_short = any(placed.total < task.count(task.shape) for placed in series)
    if not is_short or not (place or _adds_to_mines(series)):
        return None
    place = place or experiments.source.first(ast.AugAssign, _adds_to_a_square)
    return Finding("mine-overwritten", seen="Mines were placed and then written over.", guess=place)


def _adds_to_mines(series: list[Placed]) -> bool:
    """A mine that is added to ends a little over 9. Two mines on one square would make 18."""
    values: set[int] = set()
    for placed in series:
        values.update(cell for cell in effects.cells(placed.outcome.args[0]) if type(cell) is int)
    return bool(values & {MINE + 1, MINE + 2}) and max(values) < 2 * MINE


def _adds_to_a_square(addition: ast.AugAssign) -> bool:
    return isinstance(addition.target, ast.Subscript)


def _clue_mistakes(experiments: Experiments[Dealing]) -> list[Finding]:
    """Each board gets a seed of its own, so that the one which is drawn can be dealt again."""
    task, function = experiments.task, experiments.function
    answers, deals = [], {}
    for deal in seeded_deals(task.shape):
        outcome = task.attempt(function, deal)
        if not task.read(task.shape, outcome).is_board:
            return []
        answers.append(task.answer(outcome))
        if follows_the_seed(function):
            deals[answers[-1].board] = deal
    found = Written(experiments, OwnClues(task, deals), answers).mistakes()
    return [_sharpened(experiments, finding) for finding in found]


def _sharpened(experiments: Experiments[Dealing], finding: Finding) -> Finding:
    """Swapped indexes cannot crash on this square board, so only a repair shows them."""
    if finding.id == UNRECOGNIZED and finding.failure:
        test = repairs.mends_all(experiments, finding.failure)
        place = repairs.line_with_a_swap(experiments, test)
        if place:
            finding = replace(finding, id="rows-cols-mixed", place=place)
    return replace(finding, is_smallest=True)
