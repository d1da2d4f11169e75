"""What an assignment's `checks.py` may import."""

from grader.checks.drawn import like_solution
from grader.checks.failure import Failure
from grader.checks.student import Student
from grader.result import Evidence, Grid

__all__ = ["Evidence", "Failure", "Grid", "Student", "like_solution"]
