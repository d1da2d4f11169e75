"""Mistakes in answering a click."""

import ast
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Finding, Place
from grader.minesweeper import boards
from grader.minesweeper.boards import MINE, Board, Square
from grader.minesweeper.clicking import Clicking
from grader.minesweeper.games import Game
from grader.minesweeper.mistakes.claims import claiming
from grader.minesweeper.window import window_calls
from grader.minesweeper.words import cell_text

_CLICKS_TO_BE_SURE = 4  # one square may hold its mirror image's clue by luck


def explain(experiments: Experiments[Clicking]) -> list[Finding]:
    """Names the mistakes of a function that answers a click."""
    if any(failure.fault for failure in experiments.failures):
        return []
    clicks = Clicks(experiments, experiments.failures[0].case.board)
    if clicks.are_mirrored():
        return [clicks.mirrored()]
    found = []
    for failure in experiments.failures:
        found += [claiming(experiments, each, failure.rule) for each in clicks.mistakes(failure)]
    return found


class Clicks:
    """Tries single clicks on one board."""

    def __init__(self, experiments: Experiments[Clicking], board: Board) -> None:
        self._experiments = experiments
        self._source = experiments.source
        self._board = board
        # Numbered squares whose mirror image across the diagonal differs, so that a swap shows.
        self._telling: list[Square] = []
        for (row, col), value in boards.values_of(board).items():
            if 0 < value < MINE and board[col][row] not in (value, MINE):
                self._telling.append((row, col))
        safe = self._telling or boards.holding(board, 0)
        self._safe = Game(board, (safe[0],))
        self._mine = Game(board, (boards.mines_of(board)[0],))

    def are_mirrored(self) -> bool:
        """Says whether it reads, or writes, the square that has the row and column swapped."""
        clicks = self._telling[:_CLICKS_TO_BE_SURE]
        return bool(clicks) and all(map(self._is_mirrored, clicks))

    def mirrored(self) -> Finding:
        """Explains a swap, on a click where it shows."""
        row, col = self._safe.clicks[0]
        seen = f"It mixes that square up with the one at row {col}, column {row}."
        failure = self._experiments.failure_on([self._safe])
        return Finding("rows-cols-mixed", failure, seen, guess=self._backwards())

    def mistakes(self, failure: Failure) -> list[Finding]:
        """Names what went wrong in one check."""
        game = failure.case
        if failure.symptom == "no-message":
            guess = self._call("show_message", game) or self._unmet_test(game)
            return [Finding("no-loss-message", failure, guess=guess or self._said_instead(game))]
        if failure.symptom == "message":
            guess = self._call("show_message", game)
            return [Finding("message-on-safe-square", failure, guess=guess)]
        if failure.symptom != "clue":
            return []
        guess = self._call("set_text", game) or self._said_instead(game)
        found = [Finding("clue-not-shown", failure, guess=guess)]
        if any(call[:1] == ["show_message"] for call in self._calls(game)):
            seen = "It shows a message for that square."
            guess = self._call("show_message", game)
            found.append(Finding("message-on-safe-square", failure, seen, guess=guess))
        return found

    def _calls(self, game: Game) -> list[list[Any]]:
        return window_calls(self._experiments.task.attempt(self._experiments.function, game))

    def _is_mirrored(self, click: Square) -> bool:
        row, col = click
        own, other = self._board[row][col], self._board[col][row]
        mirrored = [(col, row, own), (row, col, other), (col, row, other)]
        wanted = [list(map(str, arguments)) for arguments in mirrored]
        for call in self._calls(Game(self._board, (click,))):
            if [cell_text(value).strip("'") for value in call[1:]] in wanted:
                return True
        return False

    def _backwards(self) -> Place | None:
        """The first line that has the column before the row."""
        if len(self._source.parameters) < 3:
            return None
        row, col = self._source.parameters[1:3]
        for place, node in self._source.find(ast.expr):
            text = ast.unparse(node)
            if isinstance(node, ast.Subscript) and text.endswith(f"[{col}][{row}]"):
                return place
            if isinstance(node, ast.Call) and f"({col}, {row}," in text:
                return place
        return None

    def _call(self, method: str, game: Game) -> Place | None:
        """The first line that calls this method of the window in this game."""
        run = self._experiments.lines_run(game)
        return next((place for place in self._source.calls(method) if place in run), None)

    def _unmet_test(self, game: Game) -> Place | None:
        """An `if` that ran, and kept the message from being shown."""
        run = self._experiments.lines_run(game)
        for place, branch in self._source.find(ast.If):
            if place in run and any("show_message" in ast.unparse(line) for line in branch.body):
                return place
        return None

    def _said_instead(self, game: Game) -> Place | None:
        """A `print`, or a `return` with a value, that runs for this kind of square alone."""
        row, col = game.clicks[-1]
        other = self._mine
        if game.board[row][col] == MINE:
            other = self._safe
        shared = self._experiments.lines_run(other)
        returns = [place for place, node in self._source.find(ast.Return) if node.value]
        for place in self._experiments.lines_run(game):
            if place not in shared and place in self._source.calls("print") + returns:
                return place
        return None
