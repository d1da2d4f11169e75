"""Puts values into sentences, and makes anyone's text safe to show and short enough."""

import re
import reprlib
from collections.abc import Sequence
from itertools import islice

_MOST_CHARACTERS = 200
_MOST_ITEMS = 30
_MOST_IN_ALL = 1000  # characters; lists within lists would multiply the limits above
# Control codes, halves of surrogate pairs, what XML forbids, and what reorders or breaks the text
# around it.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LONGEST_PROSE = 1500  # characters; about half a screen
_TAB = "    "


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


def printable(text: str) -> str:
    """Spells out the characters that would act on a screen. Tabs and newlines stay."""
    return _UNSAFE.sub(lambda found: spelled(found[0]), text)


def spelled(character: str) -> str:
    """The character as a Python escape."""
    return ascii(character)[1:-1]


def prose(text: str, longest: int = _LONGEST_PROSE) -> str:
    """Makes text printable and cuts out its middle if it is long.

    Both ends are kept, since an error's last line is the one that names it.
    """
    text = printable(text.replace("\r\n", "\n"))
    if len(text) <= longest:
        return text
    third = longest // 3
    return f"{text[: 2 * third]} ... {text[-third:]}"


def window(size: int, focus: int, most: int) -> range:
    """At most `most` of the positions below `size`, with `focus` among them.

    They begin at 0 if that leaves some room after the focus. Otherwise it is in their middle.
    """
    start = 0
    if focus >= most * 3 // 4:
        start = max(0, min(focus - most // 2, size - most))
    return range(start, min(size, start + most))


def around_column(line: str, column: int, most: int) -> tuple[str, str]:
    """Splits a line of code before `column` (from 1), and cuts it to about `most` characters."""
    split = max(0, min(column - 1, len(line)))
    kept = window(len(line), split, most)
    before = line[kept.start : split]
    after = line[split : kept.stop]
    if kept.start > 0:
        before = "..." + before
    if kept.stop < len(line):
        after += "..."
    return _with_nothing_unseen(before), _with_nothing_unseen(after)


def _with_nothing_unseen(code: str) -> str:
    code = code.replace("\t", _TAB)
    return "".join(each if each.isprintable() else spelled(each) for each in code)
