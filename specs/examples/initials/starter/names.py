# Name:


def initials(name):
    """Returns the first letter of each part of the name, as a capital with a dot."""


def surname_first(name):
    """Returns the last part of the name, a comma, and the other parts."""
