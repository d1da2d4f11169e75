"""Explains failures in ways that hold for any function. It never changes a score."""
