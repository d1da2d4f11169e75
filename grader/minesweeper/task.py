"""What all the checks of this game have in common."""

from __future__ import annotations

import random
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.checks.task import CallTask, Case
from grader.feedback.own_mistakes import KnowsOwnMistakes
from grader.feedback.replay.look import BoardLook
from grader.minesweeper import boards, showing
from grader.minesweeper.boards import MINE, Board
from grader.minesweeper.mistakes import shared_out

if TYPE_CHECKING:
    from grader.feedback.edits.edit import Rule
    from grader.feedback.experiments import Experiments
    from grader.feedback.finding import Finding

Kept = TypeVar("Kept")

_STAND_INS = 12  # for each listed board; no board of up to four squares has more arrangements
_SHUFFLES = 200  # enough to find every arrangement of a board that has so few


class Draw(NamedTuple):
    """What decides the boards of a check.

    A handout carries the boards that are listed in this package, and reports show those of the
    visible checks. So a hidden check has chance of its own, and stand-ins for the listed boards.
    """

    seed: int
    is_hidden: bool = False

    @staticmethod
    def of(function: StudentFunction) -> Draw:
        """Gives the draw of the check that is now running on this function."""
        return Draw(function.seed, function.code.has_secret_inputs)

    def chance(self, topic: str) -> random.Random:
        """Gives the same random numbers for every student."""
        if self.is_hidden:
            topic = f"hidden {topic}"
        return random.Random(f"{topic} {self.seed}")

    def listed(self, text: str) -> list[Board]:
        """Reads boards that have `|` between them. A hidden check gets their squares shuffled."""
        found = list(map(boards.parse, text.split("|")))
        if not self.is_hidden:
            return found
        chance = self.chance(text)
        stand_ins: list[Board] = []
        for board in found:
            stand_ins += _rearranged(board, chance)
        return stand_ins


def _rearranged(board: Board, chance: random.Random) -> list[Board]:
    shape, values = boards.shape_of(board), list(chain(*board))
    arrangements: list[Board] = []
    for _ in range(_SHUFFLES):
        chance.shuffle(values)
        arranged = boards.from_values(shape, values)
        if arranged not in arrangements:
            arrangements.append(arranged)
        if len(arrangements) == _STAND_INS:
            break
    return arrangements


class Shared(Generic[Kept]):
    """Holds what a function has answered, so that several checks need only one run of it."""

    def __init__(self, empty: Callable[[], Kept]) -> None:
        self._empty = empty
        self._kept: WeakKeyDictionary[StudentFunction, dict[Draw, Kept]] = WeakKeyDictionary()

    def of(self, function: StudentFunction) -> Kept:
        """Gives the answers so far, for the caller to add to."""
        by_draw = self._kept.setdefault(function, {})
        return by_draw.setdefault(Draw.of(function), self._empty())


class GameTask(CallTask[Case], KnowsOwnMistakes):
    """A function of the game: its cases, how each is written out to paste, and its mistakes."""

    constants = (MINE,)
    board_look = BoardLook(mine=str(MINE))
    catalogue_file = Path(__file__).with_name("mistakes.toml")

    @abstractmethod
    def lines_to_try(self, name: str, case: Case) -> list[str]:
        """Writes the lines that call the function on one case, and print what came of it."""

    @abstractmethod
    def mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names what the function's behavior shows. The core's search for an edit finds lines."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Gives the mistakes, each with the checks that it accounts for."""
        return shared_out(experiments, self.mistakes(experiments))

    def edit_rules(self) -> Sequence[Rule]:
        """Gives the edits that take knowing what a board is."""
        from grader.minesweeper.board_edits import RULES  # correct code does not wait for these

        return RULES

    def snippet(self, name: str, cases: Sequence[Case]) -> str:
        """Writes lines to paste, which try these cases in turn."""
        lines = []
        for case in cases:
            lines += self.lines_to_try(name, case)
        return showing.pasteable(lines)


@contextmanager
def applying(rule: str) -> Iterator[None]:
    """Notes on a check's failure which rule it broke, so that each mistake claims its own."""
    try:
        yield
    except Failure as failure:
        raise failure.replaced(rule=rule) from None
