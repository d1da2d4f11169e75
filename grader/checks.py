"""What an assignment's `checks.py` may import."""

from grader.result import Evidence, Grid
from grader.sandbox.failure import Failure
from grader.sandbox.proxy import Student

__all__ = ["Evidence", "Failure", "Grid", "Student"]
