"""The two ways in which the assignments store mines and their counts."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.replay.look import BoardLook
from grader.minesweeper import boards, drawing, expected, snippets
from grader.minesweeper.boards import CACHED_BOARDS, MINE, Board, Rows, Shape, Square
from grader.minesweeper.counting import Answer, Counting
from grader.minesweeper.words import cell_text, square_words
from grader.result import Evidence, Grid
from grader.sandbox.replies import Outcome

_LEAST_JUNK = 20  # no count, right or wrong, comes near this
_JUNK_VALUES = 60  # enough that neighboring squares differ, and few enough to keep to two digits


class CluesInPlace(Counting):
    """`f(board)`: rows of 0s and 9s, in which each safe square gets its clue."""

    def arguments(self, case: Board) -> list[Any]:
        """Gives the board as lists."""
        return [boards.as_lists(case)]

    def wanted(self, board: Board) -> Board:
        """Gives the board with its clues."""
        return expected.clued(board)

    def counts_left(self, shape: Shape, outcome: Outcome) -> Rows | None:
        """Gives the board afterwards."""
        after: Rows = outcome.args[0]
        if not boards.has_shape(after, shape):
            return None
        return after

    def is_perfect(self, board: Board, outcome: Outcome) -> bool:
        """Says whether the clues and the mines are all right."""
        return bool(outcome.packed_args[0] == boards.packed(self.wanted(board)))

    def harm_to_mines(self, name: str, answer: Answer) -> Failure | None:
        """Fails an answer in which a mine is no longer the int 9."""
        if answer.is_perfect or answer.got is None:
            return None
        board, after = answer.board, boards.values_of(answer.got)
        lost = []
        for mine in boards.mines_of(board):
            if type(after[mine]) is not int or after[mine] != MINE:
                lost.append(mine)
        if not lost:
            return None
        where, value = square_words(lost[0], boards.shape_of(board)), cell_text(after[lost[0]])
        message = f"On this board {where} was a mine, and afterwards it says {value}."
        evidence = self.evidence(name, board, answer.got, lost)
        return Failure(message, evidence, symptom="mine", task=self, case=board)

    def draw_given(self, board: Board) -> Grid:
        """Draws the 0s and 9s."""
        return drawing.draw("Given", board)

    def draw_counts(self, title: str, rows: Rows, wrong: Collection[Square] = ()) -> Grid:
        """Draws the clues among the mines."""
        return drawing.draw(title, rows, wrong)

    def lines_to_try(self, name: str, case: Board) -> list[str]:
        """Writes the lines that give the function this board, and print it afterwards."""
        return [*snippets.grid("board", case), f"{name}(board)", *snippets.print_rows("board")]


class CountsByColumn(Counting):
    """`f(mines, neighbors)`: column first, booleans in, and every count written over junk."""

    board_look = BoardLook(mine="", column_first=True)

    def arguments(self, case: Board) -> list[Any]:
        """Gives the mines and the junk, each as a list of columns."""
        return [_mine_columns(case), boards.transposed(junk(boards.shape_of(case)))]

    def wanted(self, board: Board) -> Board:
        """Gives the count of every square."""
        return expected.counts(board)

    def counts_left(self, shape: Shape, outcome: Outcome) -> Rows | None:
        """Gives `neighbors` afterwards, turned into rows."""
        rows, cols = shape
        if not boards.has_shape(outcome.args[1], (cols, rows)):
            return None
        return boards.transposed(outcome.args[1])

    def is_perfect(self, board: Board, outcome: Outcome) -> bool:
        """Says whether the counts are all right."""
        columns = boards.frozen(boards.transposed(self.wanted(board)))
        return bool(outcome.packed_args[1] == boards.packed(columns))

    def harm_to_mines(self, name: str, answer: Answer) -> Failure | None:
        """Fails an answer in which `mines` has changed."""
        board, outcome = answer.board, answer.outcome
        if outcome.fault or boards.is_unchanged(outcome.args[0], _mine_columns(board)):
            return None
        evidence = Evidence((self.draw_given(board),), reproduce=self.snippet(name, [board]))
        message = f"On this board {name} changed `mines`, which it should only read."
        return Failure(message, evidence, symptom="input", task=self, case=board)

    def objection(self, value: Any, want: int) -> tuple[str, str]:
        """Also says where a number that large came from."""
        symptom, why = super().objection(value, want)
        if type(value) is int and value >= _LEAST_JUNK:
            return "junk", f"{why} (`neighbors` arrived full of such junk)"
        return symptom, why

    def draw_given(self, board: Board) -> Grid:
        """Draws the mines on an empty field."""
        shape = boards.shape_of(board)
        symbols = dict.fromkeys(boards.squares(shape), drawing.EMPTY)
        symbols.update(dict.fromkeys(boards.mines_of(board), drawing.MINE_SYMBOL))
        return drawing.draw_symbols("Mines", shape, symbols)

    def draw_counts(self, title: str, rows: Rows, wrong: Collection[Square] = ()) -> Grid:
        """Draws the counts alone."""
        return drawing.draw_counts(title, rows, wrong)

    def lines_to_try(self, name: str, case: Board) -> list[str]:
        """Writes the lines that give the function these mines, and print both grids afterwards."""
        mines, neighbors = self.arguments(case)
        return [
            "# Each inner list is a column.",
            *snippets.grid("mines", mines),
            *snippets.grid("neighbors", neighbors),
            f"{name}(mines, neighbors)",
            *snippets.print_columns("mines"),
            *snippets.print_columns("neighbors"),
        ]


@lru_cache(maxsize=CACHED_BOARDS)
def junk(shape: Shape) -> Board:
    """Gives what `neighbors` holds on arrival, which is never a possible count."""
    values = {}
    for row, col in boards.squares(shape):
        values[row, col] = _LEAST_JUNK + (7 * row + 13 * col) % _JUNK_VALUES
    return boards.filled(shape, values)


def _mine_columns(board: Board) -> list[list[bool]]:
    return [list(map(bool, column)) for column in zip(*board, strict=True)]
