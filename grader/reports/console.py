"""What a terminal can show, how text is made harmless to it, and how wide that text is."""

import os
import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import TextIO

from grader.texts import printable, prose

_STYLES = {  # ANSI codes, for tones and for the kinds of square in `pictures`
    "strong": "1",
    "faint": "2",
    "good": "32",
    "bad": "31",
    "warn": "33",
    "calm": "36",
    "wrong": "1;7;31",
    "wanted": "1;4;32",
    "mine": "1;35",
    "covered": "2",
    "marked": "1;33",
    "n1": "94",
    "n2": "32",
    "n3": "31",
}
_SYMBOLS = "✓✗○·→↵"
_LOOKALIKES = str.maketrans({"×": "x", "…": "...", "–": "-", "—": "-"})
# GitHub obeys "::" after leading space, and it or Azure "##[" and "##vso[" anywhere in a line.
_CI_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\w*\[)", re.MULTILINE)
_USUAL_WIDTH = 80
_NARROWEST = 40
_WIDEST = 100  # longer lines of prose are hard to read
_LEAST_ROOM = 20  # for text after an indent
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_GAP = 4  # spaces between blocks
_WIDE = ("W", "F")  # Unicode's classes of characters that take two columns


@dataclass(frozen=True)
class Console:
    """The abilities of the place where text is shown."""

    width: int = _USUAL_WIDTH
    colour: bool = False
    encoding: str = "utf-8"
    symbols: bool = True  # whether it can draw _SYMBOLS

    @staticmethod
    def of(stream: TextIO) -> "Console":
        """Finds out what a stream can show. A pipe or a file gets no colour."""
        encoding = stream.encoding or "utf-8"
        symbols = _can_draw_symbols(encoding)
        if not stream.isatty():
            return Console(encoding=encoding, symbols=symbols)
        columns = shutil.get_terminal_size().columns - 1  # writing in the last one may wrap
        width = max(_NARROWEST, min(_WIDEST, columns))
        wants_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return Console(width, wants_colour and _enable_colour(stream), encoding, symbols)

    def paint(self, text: str, *styles: str) -> str:
        """Colours the text, if there is colour. Unknown styles are ignored."""
        codes = [_STYLES[style] for style in styles if style in _STYLES]
        if not (self.colour and codes and text):
            return text
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m"

    def safe(self, text: str) -> str:
        """The text as it will appear, so that it can be measured."""
        return self.finished(printable(text))

    def wrapped(self, text: str, *styles: str, first: str = "  ", rest: str = "  ") -> list[str]:
        """Breaks prose into lines. `first` goes before the first, and `rest` before the others."""
        if not self.symbols:
            text = text.translate(_LOOKALIKES)
        room = max(_LEAST_ROOM, self.width - len(rest))
        lines = []
        indent = first
        for paragraph in self.safe(prose(text)).split("\n"):
            for line in textwrap.wrap(paragraph, room, break_on_hyphens=False):
                lines.append(self.paint(indent + line, *styles))
                indent = rest
        return lines

    def finished(self, screen: str) -> str:
        """Disarms CI commands. It comes last, since wrapping can bring one to a line's start."""
        encodable = screen.encode(self.encoding, "backslashreplace").decode(self.encoding)
        return _CI_COMMAND.sub(r"\g<0> ", encodable)


def _can_draw_symbols(encoding: str) -> bool:
    is_modern_terminal = "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    if sys.platform == "win32" and not is_modern_terminal:
        return False  # the old console's font lacks them
    return _SYMBOLS.encode(encoding, "ignore").decode(encoding) == _SYMBOLS


def _enable_colour(stream: TextIO) -> bool:
    if sys.platform == "win32":
        from colorama.winterm import enable_vt_processing

        return bool(enable_vt_processing(stream.fileno()))
    return True


def width_of(text: str) -> int:
    """How many columns the text takes in a terminal."""
    seen = [each for each in _COLOUR.sub("", text) if not unicodedata.combining(each)]
    return len(seen) + sum(unicodedata.east_asian_width(each) in _WIDE for each in seen)


def padded(text: str, width: int) -> str:
    """Fills the text out with spaces to `width` columns."""
    return text + " " * (width - width_of(text))


def side_by_side(blocks: Iterable[list[str]], width: int) -> list[str]:
    """Puts each block to the right of the last one, or below if it does not fit."""
    lines: list[str] = []
    band: list[str] = []  # the blocks that stand beside one another
    for block in blocks:
        start = max(map(width_of, band)) + _GAP if band else 0
        if band and start + max(map(width_of, block)) > width:
            lines += [*band, ""]
            band, start = [], 0
        pairs = zip_longest(band, block, fillvalue="")
        band = [(padded(left, start) + right).rstrip() for left, right in pairs]
    return lines + band
