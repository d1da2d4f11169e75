"""Checks of a function that answers a click on a button."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction, recorder
from grader.minesweeper import boards, drawing, snippets
from grader.minesweeper.boards import MINE
from grader.minesweeper.games import SHAPE, Game, game_set
from grader.minesweeper.task import GameTask
from grader.minesweeper.window import Objection, Window
from grader.minesweeper.words import cell_text, square_words
from grader.result import Evidence
from grader.sandbox.replies import Fault, Outcome

_SETUP_STEPS = 50_000  # lines for a setup known to hang: ten times what dealing a board takes
_BUTTON_WIDTH = 6  # characters that are drawn of a button's text
_PRINTING_WINDOW = [
    "class Window:",
    "    def set_text(self, row, col, text):",
    "        print('set_text', row, col, repr(text))",
    "    def show_message(self, text):",
    "        print('show_message', repr(text))",
]


class Clicking(GameTask[Game]):
    """`f(board, row, col, window)`. Each game loads the module afresh and calls `setup` first."""

    def __init__(self, setup: str) -> None:
        self._setup = setup

    def arguments(self, case: Game) -> list[Any]:
        """Gives the arguments of the game's last click."""
        window = recorder(set_text=("row", "col", "text"), show_message=("text",))
        return [boards.as_lists(case.board), *case.clicks[-1], window]

    def cases(self, seed: int) -> list[Game]:
        """Gives the games that are won, and then those that are lost."""
        games = game_set(seed)
        return games.won + games.lost

    def simpler(self, case: Game) -> Iterator[Game]:
        """Gives the game without some of its first clicks."""
        count = len(case.clicks)
        for kept in sorted({1, 2, count // 2, count - 1}):
            if 0 < kept < count:
                yield Game(case.board, case.clicks[-kept:])

    def check_safe(self, function: StudentFunction) -> None:
        """Checks every click of the games that are won."""
        failure = self.first_failure(function, game_set(function.seed).won)
        if failure:
            raise failure.replaced(rule="safe")

    def check_mine(self, function: StudentFunction) -> None:
        """Checks the last click of the games that are lost, whatever came of the clicks before."""
        for game in game_set(function.seed).lost:
            failure = self.judge(function.name, game, self.attempt(function, game, stop=False))
            if failure:
                raise failure.replaced(rule="mine")

    def attempt(self, function: StudentFunction, case: Game, **options: Any) -> Outcome:
        """Plays a game, and gives the outcome of its last click."""
        return self._play(function, case, **options)[-1]

    def first_failure(self, function: StudentFunction, cases: Sequence[Game]) -> Failure | None:
        """Plays the games, up to the first click that gets a wrong answer."""
        for game in cases:
            window = Window(game.board)
            for count, outcome in enumerate(self._play(function, game), 1):
                so_far = Game(game.board, game.clicks[:count])
                failure = self._judge_click(function.name, so_far, outcome, window)
                if failure:
                    return failure
        return None

    def judge(self, name: str, case: Game, outcome: Outcome) -> Failure | None:
        """Judges the game's last click by itself."""
        return self._judge_click(name, case, outcome, Window(case.board))

    def lines_to_try(self, name: str, case: Game) -> list[str]:
        """Writes the lines that play this game in a window which only prints."""
        return [
            *_PRINTING_WINDOW,
            "try:",
            f"    {self._setup}({snippets.blank_grid(SHAPE)})",
            "except Exception:",
            f"    pass  # {name} is checked whatever comes of this",
            *snippets.grid("board", case.board),
            "window = Window()",
            f"for row, col in {list(case.clicks)}:",
            f"    {name}(board, row, col, window)",
        ]

    def _play(self, function: StudentFunction, game: Game, **options: Any) -> list[Outcome]:
        function.reload()
        function.call_other(self._setup, boards.blank(SHAPE), steps=_SETUP_STEPS)
        board, _, _, window = self.arguments(game)
        calls = [([board, row, col, window], 1) for row, col in game.clicks]
        return self.call(function, calls, linked=True, **options)

    def _judge_click(
        self, name: str, game: Game, outcome: Outcome, window: Window
    ) -> Failure | None:
        if outcome.fault:
            crash = Objection("", outcome.fault.summary)
            return self._failure(name, game, window, crash, outcome.fault)
        objection = window.answer(game.clicks[-1], outcome)
        if objection:
            return self._failure(name, game, window, objection)
        return None

    def _failure(
        self,
        name: str,
        game: Game,
        window: Window,
        objection: Objection,
        fault: Fault | None = None,
    ) -> Failure:
        row, col = click = game.clicks[-1]
        texts = {square: _button_text(text) for square, text in window.texts.items()}
        grids = (
            drawing.draw("Given", game.board),
            drawing.draw_symbols("Your buttons", SHAPE, texts, objection.squares or [click]),
        )
        evidence = Evidence(grids, reproduce=self.snippet(name, [game]))
        kind = "safe"
        if game.board[row][col] == MINE:
            kind = "a mine"
        where = square_words(click, SHAPE)
        message = f"After a click on {where}, which is {kind}, {name} {objection.what}."
        symptom = objection.symptom
        return Failure(message, evidence, symptom=symptom, task=self, case=game, fault=fault)


def _button_text(text: Any) -> str:
    if type(text) is str:
        return text[:_BUTTON_WIDTH]
    return cell_text(text)
