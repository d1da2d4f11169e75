"""What a Minesweeper spec's `checks.py` imports. Instructors copy those files, so these names stay."""

from collections.abc import Callable
from typing import Any

from grader.diagnosis.diagnose import Subject
from grader.diagnosis.task import Task
from grader.minesweeper.clicking import Clicking
from grader.minesweeper.counting import CluesInPlace, CountsByColumn
from grader.minesweeper.dealing import Dealing
from grader.minesweeper.mistakes import clicking, counting, dealing, placing, printing, uncovering
from grader.minesweeper.placing import Placing
from grader.minesweeper.printing import ShowBoard, ShowStats
from grader.minesweeper.uncovering import Uncovering

__all__ = [
    "Clicking", "CluesInPlace", "CountsByColumn", "Dealing", "Placing", "ShowBoard", "ShowStats", "Uncovering",
    "subjects",
]  # fmt: skip

_EXPLAINERS: dict[type, Callable[..., Any]] = {
    Clicking: clicking.explain,
    CluesInPlace: counting.explain,
    CountsByColumn: counting.explain,
    Dealing: dealing.explain,
    Placing: placing.explain,
    ShowBoard: printing.explain_board,
    ShowStats: printing.explain_stats,
    Uncovering: uncovering.explain,
}


def subjects(**tasks: Task[Any]) -> dict[str, Subject]:
    """The value of `SUBJECTS`: it tells diagnosis what each of the student's functions is for."""
    return {function: Subject(task, _EXPLAINERS[type(task)]) for function, task in tasks.items()}
