"""Moved to grader.course.lateness."""

from grader.course.lateness import apply_lateness, deadline

__all__ = ["apply_lateness", "deadline"]
