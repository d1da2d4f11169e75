"""Moved to `crashes`."""

from grader.feedback.crashes import bad_index

__all__ = ["bad_index"]
