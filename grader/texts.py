"""Small jobs with text that several parts of the kit share."""

import reprlib
from collections.abc import Sequence
from itertools import islice

_MOST_CHARACTERS = 200
_MOST_ITEMS = 30
_MOST_IN_ALL = 1000  # characters; lists within lists would multiply the limits above


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters, or words, the two have in common at their start."""
    for position, (ours, theirs) in enumerate(zip(one, other, strict=False)):
        if ours != theirs:
            return position
    return min(len(one), len(other))


def points(value: float) -> str:
    """A number without needless zeros, such as 3 or 2.5."""
    return f"{value:.6f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    """A number with its noun, such as "1 point" or "2 points"."""
    return f"1 {noun}" if count == 1 else f"{points(count)} {noun}s"


def listed(items: Sequence[str], word: str = "and", most: int | None = None) -> str:
    """Such as "a, b and c", or "a, b and 3 more" if `most` is 2."""
    if most and len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


class _Shortener(reprlib.Repr):
    def repr_dict(self, x: dict[object, object], level: int) -> str:
        """`reprlib` would sort the keys, but their order can change a function's answer."""
        pairs = islice(x.items(), self.maxdict if level > 0 else 0)
        shown = [": ".join(self.repr1(part, level - 1) for part in pair) for pair in pairs]
        rest = ["..."] if len(shown) < len(x) else []
        return "{" + ", ".join(shown + rest) + "}"


_shortener = _Shortener()
_shortener.maxstring = _shortener.maxother = _shortener.maxlong = _MOST_CHARACTERS
_shortener.maxlist = _shortener.maxtuple = _shortener.maxdict = _shortener.maxset = _MOST_ITEMS


def brief(value: object) -> str:
    """The value as Python would write it, shortened with dots if it is long."""
    text = _shortener.repr(value)
    if len(text) > _MOST_IN_ALL:
        return text[:_MOST_IN_ALL] + "..."
    return text
