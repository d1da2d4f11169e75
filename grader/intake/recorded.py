"""Moved to `grader.intake.submission`."""

from grader.intake.submission import recorded_result, submission_of

__all__ = ["recorded_result", "submission_of"]
