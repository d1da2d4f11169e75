"""Turns bytes into text, however an editor or a spreadsheet saved them."""

import contextlib
import math
from importlib.util import decode_source

from charset_normalizer import CharsetMatch, from_bytes

# With more to choose from, a few accented names are too little to go by.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251"]
_UNMARKED_UTF_16 = {0: ["utf_16_be"], 1: ["utf_16_le"]}  # by the place of the first zero byte


def best_reading(data: bytes) -> CharsetMatch | None:
    """The likeliest text, with its encoding. None if the bytes are in none of the encodings."""
    encodings = _UNMARKED_UTF_16.get(data.find(0), _ENCODINGS)
    # The library takes a board drawn with ┌─┐ or ■□ for noise, so it may rule nothing out, and
    # UTF-8 wins wherever it fits. It almost never fits by chance.
    readings = from_bytes(data, cp_isolation=encodings, threshold=math.inf)
    return min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)


def is_unicode(reading: CharsetMatch | None) -> bool:
    """Whether the encoding is certain. Any other is a guess."""
    return reading is not None and reading.encoding.startswith("utf")


def decode(data: bytes) -> str:
    """The text, with "\\n" ending each line, and no byte-order mark or Ctrl-Z. It never fails."""
    reading = best_reading(data)
    text = str(reading) if reading else data.decode(errors="replace")
    if not is_unicode(reading):
        with contextlib.suppress(SyntaxError, ValueError, LookupError):
            # Python itself reads such a file if it has a `# coding:` line, in any encoding.
            text = decode_source(data).encode().decode()
    text = text.replace("\ufeff", "").replace("\x1a", "").rstrip("\0")
    return text.replace("\r\n", "\n").replace("\r", "\n")
