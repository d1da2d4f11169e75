"""How code is judged. These five names are all that an assignment's `checks.py` may import."""

from grader.sandbox.worker.authors import Evidence, Failure, Grid, Student, like_solution

__all__ = ["Evidence", "Failure", "Grid", "Student", "like_solution"]
