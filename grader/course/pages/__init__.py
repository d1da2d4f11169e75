"""The instructor's outputs about a whole class."""
