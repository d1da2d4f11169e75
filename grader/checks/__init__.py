"""How code is judged. These five names are all that a `checks.py` imports of the core."""

from grader.sandbox.worker.authors import Evidence, Failure, Grid, Student, like_solution

__all__ = ["Evidence", "Failure", "Grid", "Student", "like_solution"]
