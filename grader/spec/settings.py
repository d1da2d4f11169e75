"""Reads a TOML file that an instructor typed, and words what is wrong with it."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import tomli

from grader.decoding import decode
from grader.errors import UsageError

T = TypeVar("T")

_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    list: "a list in [brackets]",
    dict: "a table",
}
_TYPING_ERRORS = {
    "[\u2018\u2019\u201c\u201d]": "Use straight quotes",
    "\xa0": "Retype its spaces, since one is a no-break space",
    r"=\s*\d+,\d": "Write decimals with a point",
    r"=\s*(True|False)\b": "Write true and false in lower case",
}
_LONGEST_QUOTE = 120


def read_settings(path: Path, build: Callable[["Table"], T]) -> T:
    """What `build` makes of the file's top table. It raises `ValueError` for a wrong setting."""
    try:
        return build(Table(_parse(decode(path.read_bytes()))))
    except (OSError, ValueError) as problem:
        raise UsageError(f"{path}: {problem}") from None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as problem:
        raise ValueError(f"{problem}{_about_line(text, problem)}") from None


def _about_line(text: str, problem: Exception) -> str:
    """Quotes the line. Before Python 3.14 only the message has its number, so this is an extra."""
    place = re.search(r"line (\d+)", str(problem))
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()
    quote = f": {line[:_LONGEST_QUOTE]!r}"
    for pattern, advice in _TYPING_ERRORS.items():
        if re.search(pattern, line):
            return f"{quote}. {advice}"
    return quote


class Table:
    """A TOML table whose values are taken one by one, so that a misspelt key is noticed."""

    def __init__(self, values: object, where: str = "") -> None:
        if not isinstance(values, dict):
            raise ValueError(f"`{where.rstrip('.')}` must be a table")
        self.values: dict[str, Any] = values
        self._where = where
        self._known: list[str] = []
        self._inner: list[Table] = []

    def take(self, key: str, kind: type, default: Any = None) -> Any:
        """The value, which is required unless it has a default. `float` is any number from 0."""
        self._known.append(key)
        value = self.values.get(key, default)
        if value is None:
            raise ValueError(f"`{self._where}{key}` is missing")
        if kind is float:
            if type(value) not in (int, float) or not 0 <= value < math.inf:
                raise ValueError(f"`{self._where}{key}` must be a number, 0 or more, not {value!r}")
        elif not isinstance(value, kind):
            raise ValueError(f"`{self._where}{key}` must be {_KINDS[kind]}, not {value!r}")
        return value

    def names(self, key: str) -> tuple[str, ...]:
        """A list of texts, which may be absent."""
        names = self.take(key, list, [])
        if not all(isinstance(name, str) for name in names):
            raise ValueError(f"`{self._where}{key}` must list names in quotes")
        return tuple(names)

    def table(self, key: str) -> "Table":
        """A table within this one, which may be absent."""
        self._inner.append(Table(self.take(key, dict, {}), f"{self._where}{key}."))
        return self._inner[-1]

    def refuse_unknown_keys(self) -> None:
        """Refuses any key that has not been taken, here or in a table within."""
        for table in self._inner:
            table.refuse_unknown_keys()
        for key in self.values:
            if key not in self._known:
                known = ", ".join(self._known)
                raise ValueError(f"`{self._where}{key}` is not a setting. There are: {known}")
