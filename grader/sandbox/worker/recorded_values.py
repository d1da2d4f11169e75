"""The variables that a recorded step shows, as short text, without running any student code.

No text holds a memory address, so the same run always gives the same recording.
"""

import contextlib
import marshal
import sys
from collections import deque
from collections.abc import Iterable
from itertools import islice
from types import (
    BuiltinFunctionType,
    FrameType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

from grader.sandbox.values import Recorder

LONGEST_TEXT = 160  # characters of a value that is not drawn as squares
MOST_SQUARES = 400  # a board of 20 by 20
_LONGEST_SQUARE = 24
_MOST_IN_A_ROW = 40  # items of a simple list that is drawn
_DEEPEST = 4  # levels of nesting; this also ends a list that contains itself
_MOST_INT_BITS = 2000  # writing a longer int is slow
_FUNCTIONS = (FunctionType, BuiltinFunctionType, MethodType)
_NOT_DATA = (ModuleType, *_FUNCTIONS)
_SIMPLE_TYPES = frozenset([type(None), bool, int, float, complex, range])
_MODULES_WITH_PLAIN_REPR = ("decimal", "fractions", "datetime")
_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", deque: "[]", set: "{}", frozenset: "{}"}

Rows = tuple[tuple[str, ...], ...]


class State(NamedTuple):
    """One variable with one value."""

    name: str
    text: str
    rows: Rows = ()  # in place of the text, for a list that is drawn; in the code's own order
    is_flat: bool = False  # the one row is a simple list
    identity: int = 0  # of a drawn list; the same under any name

    @property
    def written(self) -> str:
        """The value as text, even if it is drawn."""
        rows = ", ".join(f"[{', '.join(row)}]" for row in self.rows)
        return self.text or (rows if self.is_flat else f"[{rows}]")


def variables_of(frame: FrameType) -> dict[str, Any]:
    """Parameters, other locals, then the globals that the code names.

    The student's objects and classes are opened up, into `self.name` and `Dog.count`.
    """
    own = frame.f_locals
    named = {name: own[name] for name in frame.f_code.co_varnames if name in own}  # in order
    named.update(own)
    for name in frame.f_code.co_names:
        if name not in named and name in frame.f_globals:
            named[name] = frame.f_globals[name]

    found = {}
    for name, value in named.items():
        if type(name) is not str or name.startswith(("__", ".")):
            continue
        kind = type(value)
        if issubclass(kind, type):
            found.update(_class_attributes(value))
        elif _is_students(kind):
            found.update(_opened(name, value) | _class_attributes(kind))
        elif not issubclass(kind, _NOT_DATA):
            found[name] = value
    return found


def _opened(name: str, value: Any) -> dict[str, Any]:
    attributes = _attributes_of(value)
    is_enum = "_name_" in attributes
    if not attributes or is_enum or issubclass(type(value), (dict, Exception, *_BRACKETS)):
        return {name: value}
    return {f"{name}.{attribute}": item for attribute, item in attributes.items()}


def _class_attributes(kind: type) -> dict[str, Any]:
    """The data that a class and its bases hold, which all their objects share."""
    found = {}
    for base in filter(_is_students, kind.__mro__):
        own = vars(base)
        if "_member_map_" in own or "_fields" in own:  # an Enum or a named tuple
            continue
        defaults = own.get("__dataclass_fields__", {}).keys() & own.get("__match_args__", ())
        for name, value in own.items():
            if name.startswith(("__", "_abc_")) or name in defaults:
                continue
            is_method_or_property = hasattr(type(value), "__get__")
            if not is_method_or_property and not issubclass(type(value), (type, *_NOT_DATA)):
                found[f"{base.__name__}.{name}"] = value
    return found


def _is_students(kind: type) -> bool:
    """Whether the student wrote this class."""
    package = kind.__module__.partition(".")[0] if type(kind.__module__) is str else "grader"
    return package not in sys.stdlib_module_names and package not in ("grader", "numpy")


def _attributes_of(value: Any) -> dict[str, Any]:
    """What an object stores. Properties are left out, since reading one would run it."""
    found = {}
    for base in type(value).__mro__:
        for name, member in vars(base).items():
            if type(member) is MemberDescriptorType and not name.startswith("__"):
                with contextlib.suppress(AttributeError):  # a slot may have no value yet
                    found[name] = member.__get__(value)
    with contextlib.suppress(AttributeError):
        found.update(object.__getattribute__(value, "__dict__"))
    return {name: item for name, item in found.items() if type(name) is str}


class States:
    """Numbers the states in the order first seen, so that a step holds only their numbers."""

    def __init__(self) -> None:
        self.numbers: dict[State, int] = {}
        self.characters = 0  # in all the states together
        self._squares: dict[object, Rows] = {}  # most were seen a step ago, and are slow to write
        self._lists: dict[int, tuple[int, Any]] = {}  # each is kept, so its `id` is not reused

    def number_of(self, name: str, value: Any) -> int:
        """The number of this state."""
        is_flat = not _is_grid(value)
        rows: Rows = ()
        if not is_flat or (type(value) is list and 0 < len(value) <= _MOST_IN_A_ROW):
            rows = self._squares_of([value] if is_flat else value)
        if rows:
            identity, _ = self._lists.setdefault(id(value), (len(self._lists) + 1, value))
            state = State(name, "", rows, is_flat, identity)
        else:
            state = State(name, text_of(value, LONGEST_TEXT))
        if state not in self.numbers:
            self.numbers[state] = len(self.numbers)
            self.characters += len(str(state))
        return self.numbers[state]

    def _squares_of(self, grid: list[list[Any]]) -> Rows:
        """Nothing, if an item is too long for a square."""
        fingerprint = None
        with contextlib.suppress(ValueError):  # it may hold more than plain data
            fingerprint = hash(marshal.dumps(grid))
        if fingerprint is None or fingerprint not in self._squares:
            rows = tuple(tuple(text_of(item, _LONGEST_SQUARE + 1) for item in row) for row in grid)
            fits = all(len(text) <= _LONGEST_SQUARE for row in rows for text in row)
            self._squares[fingerprint] = rows if fits else ()
        return self._squares[fingerprint]


def _is_grid(value: Any) -> bool:
    if type(value) is not list or len(value) > MOST_SQUARES or set(map(type, value)) != {list}:
        return False
    return 0 < len(value) * max(map(len, value)) <= MOST_SQUARES


def text_of(value: Any, room: int) -> str:
    """The value in about `room` characters. Dots stand for what is left out."""
    return _Writer(room).write(value, 0)


class _Writer:
    """Writes one value, and counts down the room that is left for it."""

    def __init__(self, room: int) -> None:
        self._room = room

    def write(self, value: Any, depth: int) -> str:
        kind = type(value)
        if kind is int and value.bit_length() > _MOST_INT_BITS:
            text = "<an enormous int>"
        elif kind is str or kind is bytes:
            kept = value[: max(self._room, 1)]
            text = repr(value) if kept == value else f"{kept!r}..."
        elif kind in _SIMPLE_TYPES or kind.__module__ in _MODULES_WITH_PLAIN_REPR:
            text = repr(value)
        elif issubclass(kind, type):
            text = str(value.__name__)
        elif kind in _FUNCTIONS:
            text = f"<function {getattr(value, '__name__', '')}>"
        else:
            return self._compound(value, depth + 1) if depth < _DEEPEST else "..."
        self._room -= len(text)
        return text

    def _compound(self, value: Any, depth: int) -> str:
        kind = type(value)

        def write(item: Any) -> str:
            return self.write(item, depth)

        if issubclass(kind, dict):
            pairs = self._joined(f"{write(key)}: {write(item)}" for key, item in dict.items(value))
            return f"{{{pairs}}}" if kind is dict else f"{kind.__name__}({{{pairs}}})"
        for base, brackets in _BRACKETS.items():
            if issubclass(kind, base):
                is_set = brackets == "{}"
                items = self._joined(map(write, base.__iter__(value)), in_order=not is_set)
                if base is tuple and tuple.__len__(value) == 1:
                    items += ","
                text = "" if is_set and not items else brackets[0] + items + brackets[1]
                return text if text and kind in (list, tuple, set) else f"{kind.__name__}({text})"
        if kind is Recorder:  # a stand-in, such as the window, is shown as what was asked of it
            calls = value.calls_so_far()
            asked = self._joined(f"{name}({self._joined(map(write, a))})" for name, *a in calls)
            return f"<after {asked}>" if asked else "<not used yet>"
        if issubclass(kind, BaseException):
            arguments = vars(BaseException)["args"].__get__(value)
            return f"{kind.__name__}({self._joined(map(write, arguments))})"
        if _is_students(kind):
            attributes = _attributes_of(value)
            if type(attributes.get("_name_")) is str:  # a member of an Enum
                return f"{kind.__name__}.{attributes['_name_']}"
            inside = self._joined(f"{name}={write(item)}" for name, item in attributes.items())
            return f"{kind.__name__}({inside})"
        if kind.__module__ == "numpy" and hasattr(kind, "tolist") and value.size <= MOST_SQUARES:
            return self.write(value.tolist(), depth - 1)
        return f"<{kind.__name__}>"

    def _joined(self, texts: Iterable[str], in_order: bool = True) -> str:
        """Takes texts, each of which is written only when it is taken, while there is room."""
        remaining = iter(texts)
        taken = []
        for text in remaining:
            taken.append(text)
            self._room -= len(", ")
            if self._room <= 0:
                break
        if not in_order:  # a set's order can depend on addresses; short first suits numbers
            taken.sort(key=lambda text: (len(text), text))
        return ", ".join(taken + ["..." for _ in islice(remaining, 1)])
