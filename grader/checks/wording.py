"""Puts values into sentences."""

import reprlib

_MOST_CHARACTERS = 200
_MOST_ITEMS = 30
_MOST_IN_ALL = 1000  # characters; lists within lists would multiply the limits above

_shortener = reprlib.Repr()
_shortener.maxstring = _shortener.maxother = _shortener.maxlong = _MOST_CHARACTERS
_shortener.maxlist = _shortener.maxtuple = _shortener.maxdict = _shortener.maxset = _MOST_ITEMS


def brief(value: object) -> str:
    """The value as Python would write it, shortened with dots if it is long."""
    text = _shortener.repr(value)
    if len(text) > _MOST_IN_ALL:
        return text[:_MOST_IN_ALL] + "..."
    return text


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as "1 item" or "3 items"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
