"""The exercise that deals a whole game: it places the mines and then writes the clues."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.finding import UNRECOGNIZED, Finding, Place
from grader.minesweeper import boards, expected, mistakes, showing
from grader.minesweeper.boards import MINE, REGIONS, Board, Shape, Square
from grader.minesweeper.counting import Answer, CluesInPlace, Written
from grader.minesweeper.deals import Deal, Placed, follows_the_seed, packed_board, seeded_deals
from grader.minesweeper.placing import Placements, Placing
from grader.minesweeper.task import Shared, applying
from grader.result import Grid
from grader.sandbox.replies import Outcome

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments

BOARDS = 200  # each corner then has each of its neighbors mined about twenty times
_BOARDS_TO_JUDGE_AN_EDIT = (1, 4, 20, 80)  # in stages, since most edits fail at once
_BOARDS_TO_EXAMINE = 40  # enough for two mines to touch, or to coincide
_DEALS_TO_WATCH = 3
# These leave stray 9s or none at all, so the placing cannot be judged beside them.
_SPOIL_THE_MINES = ("counter-not-reset", "counts-clues-as-mines", "returns-new-board")


class Dealing(Placing):
    """`f(board)` on one fixed shape. The clues are judged against the function's own mines."""

    allowed_values = bytes(range(MINE + 1))
    large_shapes = ()

    def __init__(self, shape: Shape, mines: int) -> None:
        super().__init__()
        self.shape = shape
        self.reach_shapes = [shape]
        self.unlucky_deal = self.unlucky_deal._replace(shape=shape)
        self.quick_samples = [(shape, _BOARDS_TO_JUDGE_AN_EDIT[-1])]
        self.clues = OwnClues(self, {})
        self._mines = mines
        self._judged: Shared[dict[str, list[Answer]]] = Shared(dict)

    def count(self, shape: Shape) -> int:
        """Gives the fixed number of mines."""
        return self._mines

    def cases(self, seed: int) -> list[Deal]:
        """Gives the one shape."""
        return [Deal(self.shape)]

    def simpler(self, case: Deal) -> Iterator[Deal]:
        """There is no smaller board, but a single deal can be repeated."""
        if case.seed is None:
            yield from seeded_deals(self.shape)

    def read(self, shape: Shape, outcome: Outcome) -> Placed:
        """Reads the mines alone: what the safe squares hold is for the clue checks."""
        placed = super().read(shape, outcome)
        if placed.strays:
            return placed._replace(strays=())
        return placed

    def judge(self, name: str, case: Deal, outcome: Outcome) -> Failure | None:
        """Holds one board to the number of mines, and then to its clues."""
        failure = super().judge(name, case, outcome)
        if failure or self._is_perfect(outcome):
            return failure
        answer = self.answer(outcome)
        return OwnClues(self, {answer.board: case}).wrong_count(name, answer, REGIONS)

    def is_right(self, function: StudentFunction, earlier: Failure) -> bool:
        """Holds an edited function to its clues too."""
        for size in _BOARDS_TO_JUDGE_AN_EDIT:
            for placed in self.series(function, self.shape, size):
                if self.judge(function.name, Deal(self.shape), placed.outcome):
                    return False
        return super().is_right(function, earlier)

    def answer(self, outcome: Outcome) -> Answer:
        """Reads a dealt board as the answer to its own mines.

        A value above 9 is a mine that was added to. That costs the count, and not the clues too.
        """
        mines = []
        for square, value in boards.values_of(outcome.args[0]).items():
            if type(value) is int and value >= MINE:
                mines.append(square)
        return self.clues.read(boards.with_mines(self.shape, mines), outcome)

    def check_mines(self, function: StudentFunction) -> None:
        """Checks that every board has exactly the right number of mines."""
        self.check_exact(function, {self.shape: BOARDS})

    def check_randomness(self, function: StudentFunction) -> None:
        """Checks that the boards vary, and that any square can get a mine."""
        self.check_variety(function, self.shape)
        self.check_reach(function)

    def check_clues(self, function: StudentFunction, region: str) -> None:
        """Checks the clues in one region."""
        with applying(region):
            for answer in self._faulty_answers(function):
                failure = self.clues.wrong_count(function.name, answer, [region])
                if failure:
                    raise failure

    def mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names the mistakes in the clues, and those in the mines that can be seen beside them."""
        series = self.series(experiments.function, self.shape, _BOARDS_TO_EXAMINE)
        if not series[-1].is_board:
            return []
        if any(placed.total < self._mines for placed in series):
            place = self._line_that_loses_a_mine(experiments)
            if place:
                seen = "Mines were placed and then written over."
                return [Finding("mine-overwritten", seen=seen, place=place)]
        about_clues = self._clue_mistakes(experiments)
        if any(finding.id in _SPOIL_THE_MINES for finding in about_clues):
            return about_clues  # a count that reaches 9 passes for a mine
        about_mines = Placements(experiments).mistakes([self.shape])
        if not about_mines:
            return about_clues
        return about_mines + [finding for finding in about_clues if finding.id != UNRECOGNIZED]

    def _line_that_loses_a_mine(self, experiments: Experiments[Any]) -> Place | None:
        """Watches a few deals that end short. A mine may be lost only where two touch."""
        watched = 0
        for deal in seeded_deals(self.shape):
            placed = self.read(self.shape, self.attempt(experiments.function, deal))
            if placed.total < self._mines:
                watched += 1
                place = mistakes.line_that_loses_a_mine(experiments, deal)
                if place or watched == _DEALS_TO_WATCH:
                    return place
        return None

    def _clue_mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Each board gets a seed of its own, so that the one which is drawn can be dealt again."""
        answers, deals = [], {}
        for deal in seeded_deals(self.shape):
            outcome = self.attempt(experiments.function, deal)
            if not self.read(self.shape, outcome).is_board:
                return []
            answers.append(self.answer(outcome))
            if follows_the_seed(experiments.function):
                deals[answers[-1].board] = deal
        found = Written(experiments, OwnClues(self, deals), answers).mistakes()
        return [replace(finding, is_smallest=True) for finding in found]

    def _faulty_answers(self, function: StudentFunction) -> list[Answer]:
        found = self.sample(function, self.shape, BOARDS)
        judged = self._judged.of(function)
        if not judged:
            if not any(map(self._takes_counting, found)):
                raise self.failure(function.name, Deal(self.shape), found[0])
            faulty = [placed for placed in found if not self._is_perfect(placed.outcome)]
            judged["faulty"] = [self.answer(placed.outcome) for placed in faulty]
        return judged["faulty"]

    def _takes_counting(self, placed: Placed) -> bool:
        """The clues of a board with no mines, or with little else, are no work."""
        mines = boards.mines_of(self.answer(placed.outcome).board)
        return 0 < len(mines) < boards.area(self.shape) / 2

    def _is_perfect(self, outcome: Outcome) -> bool:
        grid = packed_board(self.shape, outcome)
        return grid is not None and grid == expected.packed_clues(grid)


class OwnClues(CluesInPlace):
    """Judges the clues of a dealt board. Its case is that board's mines, which were not given."""

    def __init__(self, dealing: Dealing, deals: Mapping[Board, Deal]) -> None:
        """`deals` says which deal gave which mines, as far as that is known."""
        super().__init__()
        self._dealing = dealing
        self._deals = deals

    def wrong_square(self, name: str, answer: Answer, square: Square) -> Failure:
        """Fails the deal, since these mines cannot be given to the function."""
        failure = super().wrong_square(name, answer, square)
        return failure.replaced(task=self._dealing, case=self._deal_of(answer.board))

    def arguments(self, case: Board) -> list[Any]:
        """Gives an empty board."""
        return [boards.blank(boards.shape_of(case))]

    def draw_given(self, board: Board) -> Grid:
        """Draws the mines that the function placed."""
        return showing.draw("Your mines", board)

    def lines_to_try(self, name: str, case: Board) -> list[str]:
        """Writes the lines that deal these mines."""
        return self._dealing.lines_to_try(name, self._deal_of(case))

    def _deal_of(self, board: Board) -> Deal:
        return self._deals.get(board, Deal(self._dealing.shape))
