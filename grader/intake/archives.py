"""Moved to `grader.intake.zips`."""

from grader.intake.zips import Unzipper

__all__ = ["Unzipper"]
