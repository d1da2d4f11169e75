"""Short digests of answers. Equal answers give equal digests, on any computer and any Python."""

import hashlib
from typing import Any

from grader.sandbox.values import Yielded

_LENGTH = 16  # hex digits: enough that no two of a class's answers share one by chance
_FLOAT_DIGITS = 9  # two ways to one wrong float differ only in the digits after these


def digest(value: Any) -> str:
    """The digest of plain data."""
    text = _canonical(value).encode(errors="backslashreplace")
    return hashlib.sha256(text).hexdigest()[:_LENGTH]


def _canonical(value: Any) -> str:
    """Like `repr`, but free of the order of sets and dicts, and never running student code."""
    kind = type(value).__name__
    if isinstance(value, float):
        return f"{value:.{_FLOAT_DIGITS}g}"
    if value is None or isinstance(value, int | str | bytes):
        return ascii(value)
    if isinstance(value, list | tuple):
        return f"{kind}({','.join(map(_canonical, value))})"
    if isinstance(value, dict):
        return f"{kind}({','.join(sorted(map(_canonical, value.items())))})"
    if isinstance(value, set | frozenset):
        return f"{kind}({','.join(sorted(map(_canonical, value)))})"
    if isinstance(value, Yielded):
        return f"{kind}({_canonical(value.items)})"
    return kind
