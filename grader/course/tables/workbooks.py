"""Moved to `grader.course.tables`."""

from grader.course.tables import write_workbook

__all__ = ["write_workbook"]
