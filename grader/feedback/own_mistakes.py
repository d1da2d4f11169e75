"""How an assignment adds mistakes of its own to those that the core can name."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # correct code does not wait for these
    from grader.feedback.edits.edit import Rule
    from grader.feedback.experiments import Experiments
    from grader.feedback.finding import Finding


class KnowsOwnMistakes(ABC):
    """Mixed into a task that can name mistakes which are peculiar to its kind of function.

    The task gives names. The core finds their lines, and makes one card of those that one edit
    mends. The cases of such a task must cover all that its checks ask for.
    """

    catalogue_file: Path  # the wording of those mistakes

    @abstractmethod
    def explain(self, experiments: Experiments[Any]) -> list[Finding]:
        """The mistakes that the evidence supports. The core explains the checks that they leave."""

    def edit_rules(self) -> Sequence[Rule]:
        """Edits that take knowing what the function is for. They join the core's in one search."""
        return ()
