"""What a Minesweeper spec's `checks.py` imports: each kind of check, joined to its mistakes.

Instructors copy those files, so these names stay. The modules that name mistakes are imported only
once a check has failed, so that correct code does not wait for them.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.feedback.own_mistakes import KnowsOwnMistakes
from grader.minesweeper import (
    clicking,
    counting_layouts,
    dealing,
    placing,
    printed_board,
    printed_stats,
    uncovering,
)
from grader.minesweeper.mistakes.claims import shared_out

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments
    from grader.feedback.finding import Finding


class _KnowsTheGame(KnowsOwnMistakes):
    """Gives a kind of check the wording of this game's mistakes."""

    catalogue_file = Path(__file__).parent / "mistakes" / "minesweeper.toml"


class ShowBoard(printed_board.ShowBoard, _KnowsTheGame):
    """Checks a function that prints a board."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.printed_board import explain

        return shared_out(experiments, explain(experiments))


class ShowStats(printed_stats.ShowStats, _KnowsTheGame):
    """Checks a function that prints how often each value occurs."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.printed_stats import explain

        return shared_out(experiments, explain(experiments))


class Placing(placing.Placing, _KnowsTheGame):
    """Checks a function that places mines at random."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.placing import explain

        return shared_out(experiments, explain(experiments))


class CluesInPlace(counting_layouts.CluesInPlace, _KnowsTheGame):
    """Checks a function that writes the clues into a board of rows."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.counting import explain

        return shared_out(experiments, explain(experiments))


class CountsByColumn(counting_layouts.CountsByColumn, _KnowsTheGame):
    """Checks a function that writes every square's count into a grid of columns."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.counting import explain

        return shared_out(experiments, explain(experiments))


class Uncovering(uncovering.Uncovering, _KnowsTheGame):
    """Checks a function that uncovers a square and spreads from zeros."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.uncovering import explain

        return shared_out(experiments, explain(experiments))


class Dealing(dealing.Dealing, _KnowsTheGame):
    """Checks a function that places the mines and then writes the clues."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.dealing import explain

        return shared_out(experiments, explain(experiments))


class Clicking(clicking.Clicking, _KnowsTheGame):
    """Checks a function that answers a click on a button."""

    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names its mistakes."""
        from grader.minesweeper.mistakes.clicking import explain

        return shared_out(experiments, explain(experiments))


def subjects(**tasks: object) -> dict[str, object]:
    """Lets older copies of the specs set `SUBJECTS`, which nothing reads any more."""
    return tasks
