"""Checks of the functions that print a board or its statistics. Content and form count apart."""

import random
import string
from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.minesweeper import boards, drawing, snippets
from grader.minesweeper.boards import LONGEST_SIDE, MINE, Board
from grader.minesweeper.task import GameTask
from grader.result import Evidence
from grader.sandbox.replies import Outcome

_FIXED = """
    0 | 9 | 91 | 9 1 | 00 00 | 19 11 | 191 111 | 11 91 11 | 999 989 999 | 0123 4567 8900
    | 22119100 99111100 22101110 11101910 19101110
"""
_DRAWN_SHAPES = [(3, 3), (5, 5), (7, 4), (1, 12), (12, 1), (2, LONGEST_SIDE), (LONGEST_SIDE, 2)]
_ALL_ZEROS = (16, 17)  # one value occurs more often than a byte can count
_LARGEST_DRAWN = 2 * LONGEST_SIDE  # rows or columns of a board that the function has made grow


@cache
def board_set(seed: int) -> list[Board]:
    """Gives the boards that are printed, the smallest first."""
    chance = random.Random(f"printing {seed}")
    found = list(map(boards.parse, _FIXED.split("|")))
    for rows, cols in _DRAWN_SHAPES:
        found.append(boards.frozen([chance.choices(range(MINE + 1), k=cols) for _ in range(rows)]))
    found.append(boards.with_mines(_ALL_ZEROS, []))
    return sorted(found, key=boards.size_of)


class Printing(GameTask[Board]):
    """The rules that both printers share. A case is a board of any digits."""

    prints = True

    def __init__(self) -> None:
        self._printed: WeakKeyDictionary[StudentFunction, list[tuple[Board, Outcome]]]
        self._printed = WeakKeyDictionary()

    @abstractmethod
    def wanted(self, board: Board) -> str:
        """Gives the text as the handout shows it."""

    @abstractmethod
    def has_content(self, board: Board, printed: str) -> bool:
        """Says whether the right values are there, in whatever form."""

    @abstractmethod
    def has_form(self, board: Board, printed: str) -> bool:
        """Says whether it is laid out as the handout says, with whatever values."""

    @abstractmethod
    def difference(self, board: Board, printed: str) -> str:
        """Says what is wrong with the content, in words that follow the function's name."""

    def arguments(self, case: Board) -> list[Any]:
        """Gives the board as lists."""
        return [boards.as_lists(case)]

    def cases(self, seed: int) -> list[Board]:
        """Gives every board."""
        return board_set(seed)

    def simpler(self, case: Board) -> Iterator[Board]:
        """Gives the boards with a row, a column or a value less."""
        return boards.smaller_boards(case)

    def judge(self, name: str, case: Board, outcome: Outcome) -> Failure | None:
        """Holds one call to its content, and then to its form."""
        return self._content_failure(name, case, outcome) or self._form_failure(name, case, outcome)

    def lines_to_try(self, name: str, case: Board) -> list[str]:
        """Writes the lines that give the function this board."""
        return [*snippets.grid("board", case), f"{name}(board)"]

    def check_content(self, function: StudentFunction) -> None:
        """Checks that the right values are printed, and that the board is left as it was."""
        for board, outcome in self._outcomes_of(function):
            failure = self._content_failure(function.name, board, outcome)
            if failure:
                raise failure.replaced(rule="content")

    def check_form(self, function: StudentFunction) -> None:
        """Checks the layout and the wording. Output that ignores the board does not earn this."""
        texts = set()
        for board, outcome in self._outcomes_of(function):
            failure = self._form_failure(function.name, board, outcome)
            if failure:
                raise failure.replaced(rule="form")
            texts.add(outcome.printed)
        characters = set("".join(texts)) - set(string.whitespace)
        if len(texts) == 1 or len(characters) == 1:
            self.check_content(function)

    def _outcomes_of(self, function: StudentFunction) -> list[tuple[Board, Outcome]]:
        """The boards are run once, for both checks. The list ends at a call that failed."""
        if function not in self._printed:
            cases = board_set(function.seed)
            self._printed[function] = list(zip(cases, self.outcomes(function, cases), strict=False))
        return self._printed[function]

    def _content_failure(self, name: str, board: Board, outcome: Outcome) -> Failure | None:
        if outcome.fault or not self.has_content(board, outcome.printed):
            what = self.difference(board, outcome.printed)
            return self._failure(name, board, outcome, what, "content")
        if outcome.packed_args[0] != boards.packed(board):
            return self._changed_board(name, board, outcome.args[0])
        return None

    def _form_failure(self, name: str, board: Board, outcome: Outcome) -> Failure | None:
        is_exact = outcome.printed == self.wanted(board)
        if not outcome.fault and (is_exact or self.has_form(board, outcome.printed)):
            return None
        what = "printed something that is not in the handout's form"
        return self._failure(name, board, outcome, what, "form")

    def _changed_board(self, name: str, board: Board, after: Any) -> Failure:
        grids = [drawing.draw("Given", board)]
        if _can_be_drawn(after):
            grids.append(drawing.draw("Afterwards", after))
        lines = self.lines_to_try(name, board) + snippets.print_rows("board")
        evidence = Evidence(tuple(grids), reproduce=snippets.pasteable(lines))
        message = f"{name} changed this board, which it should only read."
        return Failure(message, evidence, symptom="input", task=self, case=board)

    def _failure(
        self, name: str, board: Board, outcome: Outcome, what: str, symptom: str
    ) -> Failure:
        grids = (drawing.draw("Given", board),)
        reproduce = self.snippet(name, [board])
        fault = outcome.fault
        if fault:
            what = fault.summary
            evidence = Evidence(grids, reproduce=reproduce)
        else:
            if not outcome.printed.strip():
                what, symptom = "printed nothing", "nothing"
            evidence = Evidence(grids, self.wanted(board), outcome.printed, reproduce)
        message = f"For this board {name} {what}."
        return Failure(message, evidence, symptom=symptom, task=self, case=board, fault=fault)


def _can_be_drawn(value: Any) -> bool:
    if type(value) is not list or not 0 < len(value) <= _LARGEST_DRAWN:
        return False
    return all(type(row) is list and 0 < len(row) <= _LARGEST_DRAWN for row in value)
