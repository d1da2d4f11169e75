"""What a Minesweeper spec's `checks.py` imports. Instructors copy those, so these names stay."""

from grader.minesweeper.clicking import Clicking
from grader.minesweeper.counting import CluesInPlace, CountsByColumn
from grader.minesweeper.dealing import Dealing
from grader.minesweeper.placing import Placing
from grader.minesweeper.printing import ShowBoard, ShowStats
from grader.minesweeper.uncovering import Uncovering

__all__ = [
    "Clicking",
    "CluesInPlace",
    "CountsByColumn",
    "Dealing",
    "Placing",
    "ShowBoard",
    "ShowStats",
    "Uncovering",
]
