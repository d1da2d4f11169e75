"""Writes whatever a student made as JSON of a bounded size.

Lists and scalars stand as they are. Anything else is an object with one key, which names its type.
Values are read through the methods of the built-in types, so a subclass cannot pose as what it is
not.
"""

import datetime
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable
from json import JSONEncoder
from operator import countOf
from typing import Any, Protocol

from grader.sandbox.worker.recorder import Recorder

MOST_ITEMS = 100_000
LONGEST_RANGE = 1_000_000  # a check may well turn a range into a list
MOST_DEPTH = 100
_MOST_INT_BITS = 13_000  # Python refuses to write an int of over 4,300 digits
_MOST_CHARACTERS = 1_000_000
_CHARACTERS_PER_ITEM = 50  # a long text counts as several items
_LONGEST_TYPE_NAME = 60
_UNGUESSABLE_NUMBER = 7_340_192_856
_UNGUESSABLE_TEXT = "qzx7kv"
_TOO_LARGE = {"opaque": "value that is too large to read"}
_INTS_AND_BOOLS: set[type] = {int, bool}
_ALWAYS_PLAIN = {type(None), bool, float, str}
DICT_VIEWS = {type({}.keys()): "keys", type({}.values()): "values", type({}.items()): "items"}
_MOMENTS = (datetime.datetime, datetime.date, datetime.time)

dumps = JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Yielded:
    """What a generator or another iterator gave. It equals only another of its kind."""

    def __init__(self, items: Iterable[Any]) -> None:
        self.items = list(items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Yielded) and self.items == other.items

    def __repr__(self) -> str:
        return f"iter({self.items!r})"


class Keeper(Protocol):
    """Gives what is sent in the place of an object that cannot travel."""

    def must_keep(self, value: Any) -> bool:
        """Whether the value stays here even if it could be copied."""

    def keep(self, value: Any) -> Any:
        """The reference that stands for the value."""


class _TooLarge(Exception):
    pass


def to_json(value: Any, keeper: Keeper | None = None) -> str:
    """The value as JSON. One that is too large is written as a remark that says so."""
    if value is None:
        return "null"
    try:
        cells = _cells_of_rectangle(value)
        if not cells or not _INTS_AND_BOOLS.issuperset(map(type, cells)):
            value = plain(value, keeper=keeper)
        text = dumps(value)
    except (ValueError, RuntimeError, MemoryError):
        return dumps(_TOO_LARGE)
    if len(text) > _MOST_CHARACTERS:
        return dumps(_TOO_LARGE)
    return text


def to_packed_json(value: Any) -> str:
    """As `to_json`, but a rectangle of small ints, which is most of what is sent, is one string."""
    cells = _cells_of_rectangle(value)
    if not cells or countOf(map(type, cells), int) != len(cells):
        return to_json(value)
    try:
        return f'{{"grid":[{len(value[0])},"{bytearray(cells).hex()}"]}}'
    except ValueError:  # a number is not from 0 to 255
        return to_json(value)


def plain(value: Any, items: int = MOST_ITEMS, keeper: Keeper | None = None) -> Any:
    """A copy that JSON can hold, of at most `items` parts."""
    try:
        return _Copier(items, keeper).copy(value)
    except _TooLarge:
        return dict(_TOO_LARGE)


def spoiled(value: Any) -> Any:
    """A value like this one, which no code can give unless it looks at the test."""
    kind = type(value)
    if kind in (int, float):
        return kind(_UNGUESSABLE_NUMBER if value <= 0 else -_UNGUESSABLE_NUMBER)
    if kind is str:
        return value + _UNGUESSABLE_TEXT
    if kind in (list, tuple):
        return kind([*value[:-1], spoiled(value[-1] if value else 0)])
    if kind is dict:
        last = next(reversed(value), _UNGUESSABLE_TEXT)
        return value | {last: spoiled(value.get(last))}
    if kind in (set, frozenset):
        return value | {_UNGUESSABLE_NUMBER}
    return _UNGUESSABLE_TEXT


def _cells_of_rectangle(value: Any) -> list[Any]:
    """All that is in a list of equally long lists. Anything else, or too much, gives nothing."""
    if type(value) is not list or not value or type(value[0]) is not list:
        return []
    width = len(value[0])
    if width * len(value) > MOST_ITEMS:
        return []
    cells = []
    for row in value:
        if type(row) is not list or len(row) != width:
            return []
        cells += row
    return cells


class _Copier:
    def __init__(self, items: int, keeper: Keeper | None) -> None:
        self._items_left = items
        self._keeper = keeper
        self._inside: set[int] = set()  # the containers around the part that is being copied

    def copy(self, value: Any) -> Any:
        kind = type(value)
        self._items_left -= 1
        if kind is str:
            self._items_left -= len(value) // _CHARACTERS_PER_ITEM
        if self._items_left < 0 or len(self._inside) > MOST_DEPTH:
            raise _TooLarge
        if kind in _ALWAYS_PLAIN:
            return value
        if kind is int:
            return _whole_number(value)
        if self._keeper and self._keeper.must_keep(value):
            return self._keeper.keep(value)
        if issubclass(kind, int | float | str):
            return self._scalar_of_subclass(value, kind)
        if id(value) in self._inside:
            return {"opaque": f"{kind.__name__} that contains itself"}
        self._inside.add(id(value))
        copy = self._compound(value, kind)
        self._inside.remove(id(value))
        return copy

    def _all(self, parts: Iterable[Any]) -> list[Any]:
        return [self.copy(part) for part in parts]

    def _scalar_of_subclass(self, value: Any, kind: Any) -> Any:
        """A subclass with its own idea of equality is no number and no text."""
        readers: dict[type, Callable[[Any], Any]]
        readers = {int: int.__int__, float: float.__float__, str: str.__str__}
        for base, read in readers.items():
            if issubclass(kind, base) and (kind.__eq__ is base.__eq__ or _is_numpy(kind)):
                return self.copy(read(value))
        return _opaque(kind)

    def _compound(self, value: Any, kind: type) -> Any:
        if issubclass(kind, list):
            return self._all(list.__iter__(value))
        if issubclass(kind, dict):
            return self._dict(value, kind)
        if issubclass(kind, tuple):
            return self._tuple(value, kind)
        for base in (set, frozenset, deque):
            if issubclass(kind, base):
                return {base.__name__: self._all(base.__iter__(value))}
        if kind in DICT_VIEWS:
            return {DICT_VIEWS[kind]: self._all(value)}
        if kind is Yielded:
            return {"yielded": self._all(value.items)}
        if kind is Recorder:
            return self.copy(Recorder.take(value))
        if _is_numpy(kind) and value.size <= self._items_left:
            return self.copy(value.tolist())
        parts = _parts_of_simple(value, kind)
        if parts is not None:
            return {kind.__name__: self._all(parts)}
        if self._keeper:
            return self._keeper.keep(value)
        return _opaque(kind)

    def _dict(self, value: Any, kind: type) -> Any:
        tag = "dict"
        pairs: Iterable[tuple[Any, Any]] = dict.items(value)
        if issubclass(kind, Counter):
            tag = "Counter"
        elif issubclass(kind, OrderedDict):
            tag, pairs = "OrderedDict", OrderedDict.items(value)
        return {tag: [self._all(pair) for pair in pairs]}

    def _tuple(self, value: Any, kind: type) -> Any:
        items = self._all(tuple.__iter__(value))
        fields = getattr(kind, "_fields", None)
        if type(fields) is tuple and len(fields) == len(items):
            return {"namedtuple": [kind.__name__, self._all(fields), items]}
        return {"tuple": items}


def _whole_number(value: int) -> Any:
    if value.bit_length() > _MOST_INT_BITS:
        return {"opaque": "enormous int"}
    return value


def _opaque(kind: type) -> dict[str, str]:
    return {"opaque": kind.__name__[:_LONGEST_TYPE_NAME]}


def _is_numpy(kind: type) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(kind, numpy.generic | numpy.ndarray)


def _is_standard(kind: type, module: str, name: str) -> bool:
    """Tells a class of the standard library without the cost of importing its module."""
    return kind is getattr(sys.modules.get(module), name, None)


def _parts_of_simple(value: Any, kind: type) -> list[Any] | None:
    """The numbers or text from which a simple value of the standard library can be made again."""
    if kind is bytes or kind is bytearray:
        return [value.hex()]
    if kind is complex:
        return [value.real, value.imag]
    if kind is range and not value[LONGEST_RANGE:]:
        return [value.start, value.stop, value.step]
    if kind is datetime.timedelta:
        return [value.days, value.seconds, value.microseconds]
    if kind in _MOMENTS:
        return [value.isoformat()]
    if _is_standard(kind, "fractions", "Fraction"):
        return [value.numerator, value.denominator]
    if _is_standard(kind, "decimal", "Decimal"):
        return [str(value)]
    return None
