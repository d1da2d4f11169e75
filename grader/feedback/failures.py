"""Moved to `finding`."""

from grader.feedback.finding import place_of_fault

__all__ = ["place_of_fault"]
