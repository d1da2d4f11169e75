"""Reads the values that a worker writes, and stores plain values as JSON in the same form."""

import datetime
import json
from collections import Counter, OrderedDict, deque, namedtuple
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.sandbox.worker import values as writing
from grader.sandbox.worker.values import Yielded

__all__ = [
    "Garbled",
    "About",
    "Named",
    "Opaque",
    "PackedGrid",
    "Yielded",
    "from_plain",
    "parse",
    "to_plain",
]

_LONGEST_DESCRIPTION = 100
_MOST_TUPLE_CLASSES = 200  # each takes a fraction of a millisecond to make, and is kept
_MOST_FIELDS = 100
_FEW_KEYS = 500  # so few cannot make a set slow, whatever their hashes
_MOST_KEYS_PER_HASH = 10  # on average; real data has about one


class Garbled(Exception):
    """A reply that no honest worker sends."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for a value that is not plain data. It equals nothing."""

    description: str

    def __repr__(self) -> str:
        return f"<{self.description}>"


@dataclass(frozen=True, repr=False)
class Named(Opaque):
    """One of the student's objects, functions or classes, by the name that it has in a test."""

    is_defined: bool  # the name means something without the test's earlier calls

    def __repr__(self) -> str:
        return self.description


class About:
    """Stands for a number or a set of them, and equals whatever `is_close` accepts."""

    def __init__(self, number: Any, is_close: Callable[[Any], object]) -> None:
        self.number = number
        self._is_close = is_close

    def __eq__(self, other: object) -> bool:
        return bool(self._is_close(other))

    def __repr__(self) -> str:
        return repr(self.number)


class PackedGrid(NamedTuple):
    """A rectangle of lists of ints from 0 to 255. It is far quicker to compare than the lists."""

    width: int
    cells: bytes

    def as_lists(self) -> list[list[int]]:
        """The rows, as the student's code had them."""
        starts = range(0, len(self.cells), self.width)
        return [list(self.cells[start : start + self.width]) for start in starts]


def parse(text: bytes | str) -> Any:
    """The value that a worker wrote. Anything that it cannot have written raises `Garbled`."""
    try:
        if isinstance(text, bytes):
            text = text.decode("ascii")
        return _decoder.decode(text)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        raise Garbled from None


def to_plain(value: Any) -> Any:
    """The value in a form that `json` can write. Raises `ValueError` if it is not plain data."""
    return json.loads(writing.to_json(value), object_hook=_for_storing)


def from_plain(data: Any) -> Any:
    """The value that `to_plain` was given. Raises `ValueError` if the data is damaged."""
    try:
        return parse(json.dumps(data))
    except Garbled:
        raise ValueError("this is not a stored value") from None


def _for_storing(tagged: dict[str, Any]) -> dict[str, Any]:
    ((tag, content),) = tagged.items()
    if tag == "opaque":
        raise ValueError(f"a value that is not plain data cannot be stored ({content})")
    if tag in ("set", "frozenset"):
        content.sort(key=json.dumps)  # their order changes from run to run
    return tagged


def _grid(width: int, cells_in_hex: str) -> PackedGrid:
    cells = bytes.fromhex(cells_in_hex)
    if type(width) is not int or width < 1 or len(cells) % width:
        raise ValueError
    return PackedGrid(width, cells)


def _named(name: str, is_defined: bool) -> Named:
    return Named(str(name)[:_LONGEST_DESCRIPTION], bool(is_defined))


def _about(number: float, tolerance: float) -> About:
    least, most = number - tolerance, number + tolerance
    return About(number, lambda other: type(other) in (int, float) and least <= other <= most)


def _range(start: int, stop: int, step: int) -> range:
    numbers = range(start, stop, step)
    if numbers[writing.LONGEST_RANGE :]:
        raise ValueError
    return numbers


def _fraction(numerator: Any, denominator: Any) -> Any:
    from fractions import Fraction  # seldom needed, and slow to import

    if isinstance(numerator, Opaque) or isinstance(denominator, Opaque):
        return Opaque("enormous Fraction")
    return Fraction(int(numerator), int(denominator))


def _decimal(text: str) -> Any:
    from decimal import Decimal  # seldom needed, and slow to import

    number = Decimal(str(text))
    if number.is_snan() or abs(number.adjusted()) > writing.MOST_ITEMS:
        return Opaque("Decimal")  # merely comparing or rounding these would raise, or take long
    return number


def _named_tuple(name: str, fields: list[str], items: list[Any]) -> Any:
    if len(fields) > _MOST_FIELDS:
        return tuple(items)
    key = (name, tuple(fields))
    if key not in _tuple_classes:
        if len(_tuple_classes) >= _MOST_TUPLE_CLASSES or not str(name).isidentifier():
            return tuple(items)
        _tuple_classes[key] = namedtuple(name, fields, rename=True)
    return _tuple_classes[key](*items)


def _well_spread(keys: Iterable[Any]) -> None:
    """Keys that were chosen to share a hash would take quadratic time to put in a set."""
    hashes = list(map(hash, keys))
    if len(hashes) > _MOST_KEYS_PER_HASH * len(set(hashes)):
        raise ValueError


def _set(items: list[Any]) -> set[Any]:
    if len(items) > _FEW_KEYS:
        _well_spread(items)
    return set(items)


def _dict(pairs: list[Any]) -> dict[Any, Any]:
    if len(pairs) > _FEW_KEYS:
        _well_spread(key for key, _ in pairs)
    return dict(pairs)


_tuple_classes: dict[tuple[str, tuple[str, ...]], Any] = {}
_SETS: dict[str, Callable[[Any], Any]] = {"set": set, "frozenset": frozenset}
_DICTS: dict[str, Callable[[Any], Any]] = {
    "dict": dict,
    "Counter": Counter,
    "OrderedDict": OrderedDict,
    "items": dict.items,
}
_SEQUENCES: dict[str, Callable[[Any], Any]] = {"tuple": tuple, "deque": deque, "yielded": Yielded}
_MADE_FROM_PARTS: dict[str, Callable[..., Any]] = {
    "grid": _grid,
    "named": _named,
    "about": _about,
    "namedtuple": _named_tuple,
    "bytes": bytes.fromhex,
    "bytearray": bytearray.fromhex,
    "complex": complex,
    "range": _range,
    "Fraction": _fraction,
    "Decimal": _decimal,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": datetime.timedelta,
}


def _untagged(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag == "opaque":
        return Opaque(str(content)[:_LONGEST_DESCRIPTION])
    if type(content) is not list:
        raise ValueError
    if tag in _MADE_FROM_PARTS:
        return _MADE_FROM_PARTS[tag](*content)
    if tag in _DICTS:
        return _DICTS[tag](_dict(content))
    if tag in _SETS:
        return _SETS[tag](_set(content))
    if tag == "keys":
        return _dict([(key, None) for key in content]).keys()
    if tag == "values":
        return dict(enumerate(content)).values()
    return _SEQUENCES[tag](content)


_decoder = json.JSONDecoder(object_hook=_untagged)
