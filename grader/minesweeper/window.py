"""What a player would see in the window, worked out from the calls that student code made on it."""

from typing import Any, NamedTuple

from grader.checks.wording import brief
from grader.minesweeper import boards
from grader.minesweeper.boards import MINE, Board, Square
from grader.minesweeper.words import square_words
from grader.sandbox.replies import Outcome

_WINDOW = 3  # its position among the arguments


class Objection(NamedTuple):
    """What is wrong with the answer to a click."""

    symptom: str
    what: str  # completes a sentence that starts with the function's name
    squares: tuple[Square, ...] = ()  # the buttons to mark, if not the one that was clicked


def window_calls(outcome: Outcome) -> list[list[Any]]:
    """Lists what one click did to the window, each call as [method, *arguments]."""
    if outcome.fault or type(outcome.args[_WINDOW]) is not list:
        return []
    return [call for call in outcome.args[_WINDOW] if type(call) is list]


class Window:
    """The buttons of one game. It follows the clicks, and objects to the first wrong answer."""

    def __init__(self, board: Board) -> None:
        self.texts: dict[Square, Any] = {}
        self._shape = boards.shape_of(board)
        self._values = boards.values_of(board)
        self._safe_squares = len(self._values) - len(boards.mines_of(board))
        self._wrong: set[Square] = set()

    def answer(self, click: Square, outcome: Outcome) -> Objection | None:
        """Shows what one click did, and judges it."""
        is_mine = self._values[click] == MINE
        missing = "showed no message"
        messages = []
        for call in window_calls(outcome):
            match call:
                case ["show_message", text] if _is_blank(text):
                    missing = "showed only a blank message"
                case ["show_message", text]:
                    if is_mine:
                        return None  # anything may be shown once the game is lost
                    messages.append(text)
                case ["set_text", row, col, text]:
                    if not self._is_button(row, col):
                        what = f"set the text of button {brief((row, col))}, which does not exist"
                        return Objection("no-button", what)
                    self._show((row, col), text)
        if is_mine:
            return Objection("no-message", missing)
        return self._judge_safe(click, messages)

    def _is_button(self, row: Any, col: Any) -> bool:
        return type(row) is int and type(col) is int and (row, col) in self._values

    def _show(self, square: Square, text: Any) -> None:
        self.texts[square] = text
        if _shows_clue(text, self._values[square]):
            self._wrong.discard(square)
        else:
            self._wrong.add(square)

    def _judge_safe(self, click: Square, messages: list[Any]) -> Objection | None:
        clue = self._values[click]
        if click not in self.texts:
            return Objection("clue", f"showed nothing there, but its clue is {clue}")
        if click in self._wrong:
            shown = brief(self.texts[click])
            return Objection("clue", f"showed {shown} there, but its clue is {clue}")
        if len(self.texts) - len(self._wrong) == self._safe_squares:
            return None  # anything may be shown once the game is won
        if self._wrong:
            others = tuple(sorted(self._wrong))
            shown, where = brief(self.texts[others[0]]), square_words(others[0], self._shape)
            return Objection("other", f"showed {shown} on {where}, which is not its clue", others)
        if messages:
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
