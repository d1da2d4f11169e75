"""Moved to `grader.intake.submission`."""

from grader.intake.submission import provided_by

__all__ = ["provided_by"]
