"""Minesweeper Kit: assignments, an autograder and feedback for a first programming course."""

__version__ = "1.0.0"
DEFAULT_SEED = 1
