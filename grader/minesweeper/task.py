"""What all the checks of this game have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from grader.checks.failure import Failure
from grader.checks.task import CallTask, Case
from grader.feedback.replay.look import BoardLook
from grader.minesweeper import snippets
from grader.minesweeper.boards import MINE


class GameTask(CallTask[Case]):
    """A function of the game, whose every case can be written out as lines to paste."""

    constants = (MINE,)
    board_look = BoardLook(mine=str(MINE))

    @abstractmethod
    def lines_to_try(self, name: str, case: Case) -> list[str]:
        """Writes the lines that call the function on one case, and print what came of it."""

    def snippet(self, name: str, cases: Sequence[Case]) -> str:
        """Writes lines to paste, which try these cases in turn."""
        lines = []
        for case in cases:
            lines += self.lines_to_try(name, case)
        return snippets.pasteable(lines)


@contextmanager
def applying(rule: str) -> Iterator[None]:
    """Notes on a check's failure which rule it broke, so that each mistake claims its own."""
    try:
        yield
    except Failure as failure:
        raise failure.replaced(rule=rule) from None
