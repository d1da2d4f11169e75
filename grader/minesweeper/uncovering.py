"""The check of a function that uncovers a square and spreads from zeros."""

from collections.abc import Collection, Iterator
from itertools import chain, compress
from typing import Any

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.replay.look import BoardLook
from grader.minesweeper import boards, digs, drawing, expected, snippets
from grader.minesweeper.boards import MINE, Shape, Square
from grader.minesweeper.digs import Dig
from grader.minesweeper.task import GameTask
from grader.minesweeper.words import square_words
from grader.result import Evidence, Grid
from grader.sandbox.replies import Fault, Outcome

_READ_ONLY = ("neighbors", "marked")  # the first two arguments


class Uncovering(GameTask[Dig]):
    """`f(neighbors, marked, uncovered, col, row)`, with every grid column first."""

    board_look = BoardLook(mine="", column_first=True, symbols_for=2)  # `uncovered`

    def arguments(self, case: Dig) -> list[Any]:
        """Gives the three grids and the square that is dug."""
        neighbors = boards.transposed(expected.counts(case.board))
        marked = _flags(case.shape, case.marked)
        uncovered = _flags(case.shape, digs.open_before(case))
        row, col = case.start
        return [neighbors, marked, uncovered, col, row]

    def cases(self, seed: int) -> list[Dig]:
        """Gives every dig."""
        return digs.dig_set(seed)

    def simpler(self, case: Dig) -> Iterator[Dig]:
        """Gives the digs with a row, a column, a mine or a mark less."""
        return digs.smaller_digs(case)

    def check(self, function: StudentFunction) -> None:
        """Checks that each dig opens just the squares that it should."""
        failure = self.first_failure(function, self.cases(function.seed))
        if failure:
            raise failure

    def uncovered(self, case: Dig, outcome: Outcome) -> frozenset[Square] | None:
        """Gives the squares that the call left open; None unless it left a grid of booleans."""
        rows, cols = case.shape
        if outcome.fault or not boards.has_shape(outcome.args[2], (cols, rows)):
            return None
        flags = list(chain(*boards.transposed(outcome.args[2])))
        if not set(map(type, flags)) <= {bool, int} or not set(flags) <= {False, True}:
            return None
        return frozenset(compress(boards.squares(case.shape), flags))

    def judge(self, name: str, case: Dig, outcome: Outcome) -> Failure | None:
        """Holds one call to the squares that it should open, and the grids that it only reads."""
        if outcome.fault:
            return self._failure(name, case, outcome.fault.summary, fault=outcome.fault)
        got = self.uncovered(case, outcome)
        if got is None:
            what = "left `uncovered` holding more than True and False"
            return self._failure(name, case, what, "shape")
        for grid, after, before in zip(
            _READ_ONLY, outcome.args, self.arguments(case), strict=False
        ):
            if not boards.is_unchanged(after, before):
                what = f"changed `{grid}`, which it should only read"
                return self._failure(name, case, what, f"changed {grid}")
        want = digs.open_after(case)
        if got == want:
            return None
        wrong = sorted(got ^ want)
        symptom, what = _objection(case, wrong[0], is_open=wrong[0] in got)
        answers = (_draw("Expected", case, want), _draw("Yours", case, got, wrong))
        return self._failure(name, case, what, symptom, answers)

    def lines_to_try(self, name: str, case: Dig) -> list[str]:
        """Writes the lines that make this dig, and print what is uncovered afterwards."""
        neighbors, marked, uncovered, col, row = self.arguments(case)
        return [
            "# Each inner list is a column.",
            *snippets.grid("neighbors", neighbors),
            *snippets.grid("marked", marked),
            *snippets.grid("uncovered", uncovered),
            f"{name}(neighbors, marked, uncovered, {col}, {row})",
            *snippets.print_columns("uncovered"),
        ]

    def _failure(
        self,
        name: str,
        case: Dig,
        what: str,
        symptom: str = "",
        answers: tuple[Grid, ...] = (),
        fault: Fault | None = None,
    ) -> Failure:
        grids = [_draw("Under the covers", case, set(boards.squares(case.shape)) - case.marked)]
        if case.earlier:
            grids.append(_draw("Before the call", case, digs.open_before(case)))
        lines = self.lines_to_try(name, case)
        if symptom.startswith("changed "):
            lines += snippets.print_columns(symptom.removeprefix("changed "))
        evidence = Evidence((*grids, *answers), reproduce=snippets.pasteable(lines))
        message = f"Called on {square_words(case.start, case.shape)} of this board, {name} {what}."
        return Failure(message, evidence, symptom=symptom, task=self, case=case, fault=fault)


def _flags(shape: Shape, raised: Collection[Square]) -> list[list[bool]]:
    columns = [[False] * shape[0] for _ in range(shape[1])]
    for row, col in raised:
        columns[col][row] = True
    return columns


def _objection(dig: Dig, square: Square, is_open: bool) -> tuple[str, str]:
    """The symptom of a wrong square, and words for what was done to it."""
    where = square_words(square, dig.shape)
    if square in digs.open_before(dig):
        return "covered again", f"covered {where} again, which an earlier dig had uncovered"
    if not is_open:
        return "missed", f"left {where} covered, but it should be open"
    if square in dig.marked:
        return "marked", f"uncovered {where}, but it is marked"
    return "extra", f"uncovered {where}, but the spread from the zeros does not reach it"


def _draw(title: str, dig: Dig, shown: Collection[Square], wrong: Collection[Square] = ()) -> Grid:
    clues = boards.values_of(expected.clued(dig.board))
    symbols = dict.fromkeys(dig.marked, drawing.MARKED)
    for square in shown:
        symbols[square] = str(clues[square]).replace(str(MINE), drawing.MINE_SYMBOL)
    return drawing.draw_symbols(title, dig.shape, symbols, wrong)
