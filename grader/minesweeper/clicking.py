"""The exercise that answers a click on a button: its games, checks and mistakes."""

import random
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import AS_USUAL, StudentFunction, recorder
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Finding
from grader.minesweeper import boards, expected, showing
from grader.minesweeper.boards import MINE, Board, Square
from grader.minesweeper.game_task import Draw, GameTask, applying, demand
from grader.minesweeper.mistakes import SWAPS, claiming, mended_by
from grader.minesweeper.showing import cell_text, square_words
from grader.sandbox.replies import Outcome
from grader.sandbox.worker.requests import Batch
from grader.texts import brief

_SHAPE = (10, 10)
_MINES = 10
_CLICKS_BEFORE_THE_LOSS = 3
_RARE_CLUES = [(8, 2), (7, 3), (6, 4), (5, 5)]  # the ten mines of one board make each pair

_WINDOW = 3  # its position among the arguments
_SETUP_STEPS = 50_000  # lines for a setup known to hang: ten times what dealing a board takes
_BUTTON_WIDTH = 6  # characters that are drawn of a button's text
_PRINTING_WINDOW = [
    "class Window:",
    "    def set_text(self, row, col, text):",
    "        print('set_text', row, col, repr(text))",
    "    def show_message(self, text):",
    "        print('show_message', repr(text))",
]
_MISTAKES = {  # by symptom, each with the window's method that it is about
    "no-message": ("no-loss-message", "show_message"),
    "message": ("message-on-safe-square", "show_message"),
    "clue": ("clue-not-shown", "set_text"),
    "mine": ("mine-given-away", "set_text"),
}


# The games


class Game(NamedTuple):
    """A board with its clues, and the squares that are clicked in turn."""

    board: Board
    clicks: tuple[Square, ...]


class Games(NamedTuple):
    """All the games of the checks."""

    safe: list[Game]  # every square and every clue is clicked; the first two are played to the end
    lost: list[Game]  # these end on a mine
    each_mine: list[Game]  # one click on a mine, for every square of the board


@cache
def game_set(draw: Draw) -> Games:
    """Draws the games."""
    chance = draw.chance("games")
    planted = [_planted(clues, chance) for clues in _RARE_CLUES]
    crowded = planted[0]
    free = sorted(set(boards.squares(_SHAPE)) - set(boards.mines_of(crowded.board)))
    usual = _board(chance.sample(free, _MINES))
    safe = [_to_the_end(Game(usual, ()), chance), _to_the_end(crowded, chance), *planted[1:]]

    # A click on a zero may open all that is safe, and end the game.
    numbered = [click for click in safe[0].clicks if usual[click[0]][click[1]]]
    first, second = chance.sample(boards.mines_of(usual), 2)
    lost = [Game(usual, (first,)), Game(usual, (*numbered[:_CLICKS_BEFORE_THE_LOSS], second))]

    squares = chance.sample(boards.squares(_SHAPE), boards.area(_SHAPE))
    each_mine = []
    for start in range(0, len(squares), _MINES):
        mines = squares[start : start + _MINES]
        board = _board(mines)
        each_mine += [Game(board, (mine,)) for mine in mines]
    return Games(safe, lost, each_mine)


def _board(mines: Collection[Square]) -> Board:
    return expected.clued(boards.with_mines(_SHAPE, mines))


def _planted(clues: tuple[int, int], chance: random.Random) -> Game:
    """A game of two clicks, on squares far apart that have these clues."""
    columns = [chance.randint(1, 3), chance.randint(6, 8)]
    chance.shuffle(columns)
    mines, clicks = [], []
    for clue, col in zip(clues, columns, strict=True):
        row = chance.randint(1, 8)
        clicks.append((row, col))
        around = [(row + down - 1, col + right - 1) for down, right in boards.squares((3, 3))]
        around.remove((row, col))
        mines += chance.sample(around, clue)
    return Game(_board(mines), tuple(clicks))


def _to_the_end(game: Game, chance: random.Random) -> Game:
    """The game goes on until every safe square has been clicked."""
    done = {*game.clicks, *boards.mines_of(game.board)}
    rest = [square for square in boards.squares(_SHAPE) if square not in done]
    chance.shuffle(rest)
    return Game(game.board, (*game.clicks, *rest))


# What a player would see in the window


class Objection(NamedTuple):
    """What is wrong with the answer to a click."""

    symptom: str
    what: str  # completes a sentence that starts with the function's name
    squares: tuple[Square, ...] = ()  # the buttons to mark, if not the one that was clicked


class Window:
    """The buttons of one game. It follows the clicks, and objects to the first wrong answer."""

    def __init__(self, board: Board) -> None:
        self.texts: dict[Square, Any] = {}
        self._values = boards.values_of(board)
        self._wrong: set[Square] = set()

    def answer(self, click: Square, outcome: Outcome) -> Objection | None:
        """Shows what one click did, and judges it."""
        if outcome.fault:
            return Objection("", outcome.fault.summary)
        is_mine = self._values[click] == MINE
        calls = outcome.args[_WINDOW]  # each is [method, *arguments]
        missing = "showed no message"
        messages = []
        for call in calls if type(calls) is list else []:
            match call:
                case ["show_message", text] if _is_blank(text):
                    missing = "showed only a blank message"
                case ["show_message", text]:
                    if is_mine:
                        return None  # anything may be shown once the game is lost
                    messages.append(text)
                case ["set_text", row, col, text]:
                    if {type(row), type(col)} != {int} or (row, col) not in self._values:
                        what = f"set the text of button ({cell_text(row)}, {cell_text(col)})"
                        return Objection("no-button", f"{what}, which does not exist")
                    self._show((row, col), text)
        if is_mine:
            return Objection("no-message", missing)
        return self._judge_safe(click, messages)

    def _show(self, square: Square, text: Any) -> None:
        self.texts[square] = text
        self._wrong.discard(square)
        if self._values[square] == MINE and _is_blank(text):
            del self.texts[square]  # it looks as covered as before
        elif not _shows_clue(text, self._values[square]):
            self._wrong.add(square)

    def _judge_safe(self, click: Square, messages: list[Any]) -> Objection | None:
        clue = self._values[click]
        if click not in self.texts:
            return Objection("clue", f"showed nothing there, but its clue is {clue}")
        if click in self._wrong:
            shown = brief(self.texts[click])
            return Objection("clue", f"showed {shown} there, but its clue is {clue}")
        if self._wrong:
            others = tuple(sorted(self._wrong))
            shown, where = brief(self.texts[others[0]]), square_words(others[0], _SHAPE)
            if self._values[others[0]] == MINE:
                return Objection("mine", f"showed {shown} on {where}, which is a mine", others)
            return Objection("other", f"showed {shown} on {where}, which is not its clue", others)
        if messages and len(self.texts) < boards.area(_SHAPE) - _MINES:
            what = f"showed the message {brief(messages[0])}, though the game is not over"
            return Objection("message", what)
        return None


def _is_blank(text: Any) -> bool:
    return text is None or (type(text) is str and not text.strip())


def _shows_clue(text: Any, clue: int) -> bool:
    if clue == MINE or type(text) not in (int, str):
        return False
    shown = str(text).strip() or "0"  # a zero may be blank
    return shown == str(clue)


# The checks


class Clicking(GameTask[Game]):
    """`f(board, row, col, window)`. Each game loads the module afresh and calls `setup` first."""

    def __init__(self, setup: str) -> None:
        self._setup = setup

    def arguments(self, case: Game) -> list[Any]:
        """Gives the arguments of the game's last click."""
        window = recorder(set_text=("row", "col", "text"), show_message=("text",))
        return [boards.as_lists(case.board), *case.clicks[-1], window]

    def cases(self, seed: int) -> list[Game]:
        """Gives the games of safe clicks, and then those that are lost."""
        games = game_set(Draw(seed))
        return games.safe + games.lost

    def simpler(self, case: Game) -> Iterator[Game]:
        """Gives the game without some of its first clicks."""
        count = len(case.clicks)
        for kept in sorted({1, 2, count // 2, count - 1}):
            if 0 < kept < count:
                yield Game(case.board, case.clicks[-kept:])

    def check_safe(self, function: StudentFunction) -> None:
        """Checks every click on a safe square."""
        with applying("safe"):
            demand(self.first_failure(function, game_set(Draw.of(function)).safe))

    def check_mine(self, function: StudentFunction) -> None:
        """Checks the last click of the games that are lost, whatever came of the clicks before."""
        games = game_set(Draw.of(function))
        with applying("mine"):
            for game in chain(games.lost, self._in_doubt(function, games.each_mine)):
                outcome = self.attempt(function, game, Batch(stop=False))
                demand(self.judge(function.name, game, outcome))

    def attempt(self, function: StudentFunction, case: Game, how: Batch = AS_USUAL) -> Outcome:
        """Plays a game, and gives the outcome of its last click."""
        return self._play(function, [case], how)[-1]

    def first_failure(self, function: StudentFunction, cases: Sequence[Game]) -> Failure | None:
        """Plays the games, up to the first click that gets a wrong answer."""
        for game in cases:
            window = Window(game.board)
            for count, outcome in enumerate(self._play(function, [game]), 1):
                so_far = Game(game.board, game.clicks[:count])
                failure = self.judge(function.name, so_far, outcome, window)
                if failure:
                    return failure
        return None

    def judge(
        self, name: str, case: Game, outcome: Outcome, window: Window | None = None
    ) -> Failure | None:
        """Judges the game's last click, in the `window` of the earlier ones or else by itself."""
        window = window or Window(case.board)
        row, col = click = case.clicks[-1]
        objection = window.answer(click, outcome)
        if not objection:
            return None
        texts = {square: _button_text(text) for square, text in window.texts.items()}
        grids = (
            showing.draw("Given", case.board),
            showing.draw_symbols("Your buttons", _SHAPE, texts, objection.squares or [click]),
        )
        kind = "a mine" if case.board[row][col] == MINE else "safe"
        where = square_words(click, _SHAPE)
        message = f"After a click on {where}, which is {kind}, {name} {objection.what}."
        return self.failed(name, case, message, objection.symptom, *grids, fault=outcome.fault)

    def lines_to_try(self, name: str, case: Game) -> list[str]:
        """Writes the lines that play this game in a window which only prints."""
        return [
            *_PRINTING_WINDOW,
            "try:",
            f"    {self._setup}({showing.blank_grid(_SHAPE)})",
            "except Exception:",
            f"    pass  # {name} is checked whatever comes of this",
            *showing.grid("board", case.board),
            "window = Window()",
            f"for row, col in {list(case.clicks)}:",
            f"    {name}(board, row, col, window)",
        ]

    def mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names a mix-up of row and column, or else what went wrong in each check."""
        if any(failure.fault for failure in experiments.failures):
            return []
        found = []
        for failure in experiments.failures:
            if failure.symptom in _MISTAKES:
                id, method = _MISTAKES[failure.symptom]
                # Its line is the one that called this method in the failing click, if just one did.
                lines = set(experiments.source.calls(method)) & set(
                    experiments.lines_run(failure.case)
                )
                place = lines.pop() if len(lines) == 1 else None
                found.append(claiming(experiments, Finding(id, failure, place=place), failure.rule))
        if mended_by(experiments, experiments.failures[0], SWAPS):
            return [Finding("rows-cols-mixed")]
        return found

    def _in_doubt(self, function: StudentFunction, games: list[Game]) -> Iterator[Game]:
        """Makes the click of every game after one setup, which is far quicker than one for each.

        Code may rightly ignore clicks once a game is lost. So this only leaves out those games
        whose click got a message.
        """
        outcomes = self._play(function, games)
        for game, outcome in zip_longest(games, outcomes):  # the outcomes end at a call that failed
            if not outcome or Window(game.board).answer(game.clicks[0], outcome):
                yield game

    def _play(
        self, function: StudentFunction, games: list[Game], how: Batch = AS_USUAL
    ) -> list[Outcome]:
        """Sets up once, and then makes the clicks of all these games."""
        function.reload()
        function.call_other(self._setup, boards.blank(_SHAPE), steps=_SETUP_STEPS)
        window = self.arguments(games[0])[_WINDOW]
        lists = {game.board: boards.as_lists(game.board) for game in games}
        calls = []
        for game in games:
            calls += [([lists[game.board], row, col, window], 1) for row, col in game.clicks]
        return self.call(function, calls, how._replace(linked=True))


def _button_text(text: Any) -> str:
    return text[:_BUTTON_WIDTH] if type(text) is str else cell_text(text)
