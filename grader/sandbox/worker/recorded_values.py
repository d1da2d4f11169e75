"""The variables that a recorded step shows, as short text, without running any student code.

No text holds a memory address, so the same run always gives the same recording.
"""

import marshal
import sys
from collections import deque
from collections.abc import Iterable
from types import (
    BuiltinFunctionType,
    FrameType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

from grader.sandbox.worker.recorder import Recorder

LONGEST_TEXT = 160  # characters of a value that is not drawn as squares
_LONGEST_SQUARE = 24
_LONGEST_NAME = 60
_MOST_IN_A_ROW = 40  # items of a simple list that is drawn
_MOST_SQUARES = 400  # a board of 20 by 20
_LONGEST_FINGERPRINT = 20_000  # bytes; a larger list is quicker to shorten than to fingerprint
_FUNCTIONS = (FunctionType, BuiltinFunctionType, MethodType)
_NOT_DATA = (ModuleType, type, *_FUNCTIONS)
_EVERYDAY_TYPES = frozenset([int, bool, float, str, list, tuple, dict, set, type(None)])
_DEEPEST = 4  # levels of nesting; this also ends a list that contains itself
_MOST_INT_BITS = 2000  # writing a longer int is slow
_MOST_ARRAY_ITEMS = 400
_SIMPLE_TYPES = frozenset([type(None), bool, float, complex, range])
_MODULES_WITH_PLAIN_REPR = ("decimal", "fractions", "datetime")
_COLLECTIONS: dict[Any, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    deque: ("[", "]"),
    set: ("{", "}"),
    frozenset: ("{", "}"),
}


class State(NamedTuple):
    """One variable with one value."""

    name: str
    text: str
    rows: tuple[tuple[str, ...], ...] = ()  # in place of the text, for a list that is drawn
    is_flat: bool = False  # the one row is a simple list
    identity: int = 0  # of a drawn list; the same under any name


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
        if type(value) in _EVERYDAY_TYPES:
            found[name] = value
        elif issubclass(type(value), type):
            found.update(_class_attributes(value))
        elif not issubclass(type(value), _NOT_DATA):
            found.update(_opened(name, value))
            found.update(_class_attributes(type(value)))
    return found


def _opened(name: str, value: Any) -> dict[str, Any]:
    kind = type(value)
    if not _is_students(kind) or issubclass(kind, (list, tuple, dict, set, Exception)):
        return {name: value}
    attributes = _attributes_of(value)
    if not attributes or "_name_" in attributes:  # the second is a member of an Enum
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
            if not is_method_or_property and not issubclass(type(value), _NOT_DATA):
                found[f"{base.__name__}.{name}"] = value
    return found


class States:
    """Numbers the states in the order first seen, so that a step holds only their numbers."""

    def __init__(self) -> None:
        self.numbers: dict[State, int] = {}
        self.characters = 0  # in all the states together
        self._by_shortcut: dict[object, int] = {}
        self._identities: dict[int, int] = {}
        self._kept_alive: list[Any] = []  # so that no other list is given the same `id`
        self._too_large: set[int] = set()

    def number_of(self, name: str, value: Any) -> int:
        """The number of this state. Most were seen a step ago, and are not written again."""
        shortcut = self._shortcut(name, value)
        if shortcut in self._by_shortcut:
            return self._by_shortcut[shortcut]
        state = self._state(name[:_LONGEST_NAME], value)
        if state not in self.numbers:
            self.numbers[state] = len(self.numbers)
            self.characters += len(str(state))
        if shortcut:
            self._by_shortcut[shortcut] = self.numbers[state]
        return self.numbers[state]

    def _shortcut(self, name: str, value: Any) -> object:
        """A key that is quick to make and is equal only for equal states, or else None."""
        kind = type(value)
        if kind is int and -(2**63) < value < 2**63:
            return name, value
        if kind is not list or len(value) > _MOST_SQUARES or id(value) in self._too_large:
            return None
        try:
            fingerprint = marshal.dumps(value)
        except ValueError:  # it holds something that is not plain data
            return None
        if len(fingerprint) > _LONGEST_FINGERPRINT:
            self._too_large.add(id(value))
            return None
        return name, id(value), fingerprint

    def _state(self, name: str, value: Any) -> State:
        if _is_grid(value):
            rows, is_flat = value, False
        elif type(value) is list and 0 < len(value) <= _MOST_IN_A_ROW:
            rows, is_flat = [value], True
        else:
            return State(name, text_of(value, LONGEST_TEXT))

        texts = []
        for row in rows:
            row_texts = tuple(text_of(item, _LONGEST_SQUARE + 1) for item in row)
            if max(map(len, row_texts), default=0) > _LONGEST_SQUARE:
                return State(name, text_of(value, LONGEST_TEXT))
            texts.append(row_texts)
        return State(name, "", tuple(texts), is_flat, self._identity(value))

    def _identity(self, value: Any) -> int:
        if id(value) not in self._identities:
            self._kept_alive.append(value)
            self._identities[id(value)] = len(self._kept_alive)
        return self._identities[id(value)]


def _is_grid(value: Any) -> bool:
    if type(value) is not list or not 0 < len(value) <= _MOST_SQUARES:
        return False
    if any(type(row) is not list for row in value):
        return False
    return 0 < len(value) * max(map(len, value)) <= _MOST_SQUARES


def text_of(value: Any, room: int) -> str:
    """The value in about `room` characters. Dots stand for what is left out."""
    return _Writer(room).write(value, 0)


def _is_students(kind: type) -> bool:
    """Whether the student wrote this class."""
    module = kind.__module__
    if type(module) is not str:
        return False
    package = module.partition(".")[0]
    return package not in sys.stdlib_module_names and package not in ("grader", "numpy")


def _attributes_of(value: Any) -> dict[str, Any]:
    """What an object stores. Properties are left out, since reading one would run it."""
    found = {}
    for base in type(value).__mro__:
        for name, member in vars(base).items():
            if type(member) is MemberDescriptorType and not name.startswith("__"):
                try:
                    found[name] = member.__get__(value)
                except AttributeError:  # a slot that has no value yet
                    continue
    try:
        stored = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return found
    for name, item in stored.items():
        if type(name) is str:
            found[name] = item
    return found


class _Writer:
    """Writes one value, and counts down the room that is left for it."""

    def __init__(self, room: int) -> None:
        self._room = room

    def write(self, value: Any, depth: int) -> str:
        text = self._simple(value)
        if text is not None:
            self._room -= len(text)
            return text
        if depth >= _DEEPEST:
            return "..."
        return self._compound(value, depth + 1)

    def _simple(self, value: Any) -> str | None:
        kind = type(value)
        if kind is int and value.bit_length() > _MOST_INT_BITS:
            return "<an enormous int>"
        if kind is str or kind is bytes:
            kept = value[: max(self._room, 1)]
            if len(kept) < len(value):
                return f"{kept!r}..."
            return repr(value)
        if kind is int or kind in _SIMPLE_TYPES or kind.__module__ in _MODULES_WITH_PLAIN_REPR:
            return repr(value)
        if issubclass(kind, type):
            return str(value.__name__)
        if kind in _FUNCTIONS:
            return f"<function {getattr(value, '__name__', '')}>"
        return None

    def _compound(self, value: Any, depth: int) -> str:
        kind = type(value)
        if issubclass(kind, dict):
            return _named(kind, dict, "{" + self._pairs(dict.items(value), depth) + "}")
        for base in _COLLECTIONS:
            if issubclass(kind, base):
                return self._collection(value, base, depth)
        if kind is Recorder:
            return self._calls_on(value, depth)
        if issubclass(kind, BaseException):
            arguments = vars(BaseException)["args"].__get__(value)
            return f"{kind.__name__}({', '.join(self._each(arguments, depth))})"
        if _is_students(kind):
            return self._object(value, depth)
        is_array = kind.__module__ == "numpy" and hasattr(kind, "tolist")
        if is_array and value.size <= _MOST_ARRAY_ITEMS:
            return self.write(value.tolist(), depth - 1)
        return f"<{kind.__name__}>"

    def _collection(self, value: Any, base: Any, depth: int) -> str:
        parts = self._each(base.__iter__(value), depth)
        if base in (set, frozenset):
            if not parts:
                return f"{base.__name__}()"
            parts.sort(key=_dots_last)  # the order of a set can depend on memory addresses
        inside = ", ".join(parts)
        if base is tuple and tuple.__len__(value) == 1:
            inside += ","
        opening, closing = _COLLECTIONS[base]
        if base in (deque, frozenset):
            return f"{type(value).__name__}({opening}{inside}{closing})"
        return _named(type(value), base, opening + inside + closing)

    def _each(self, items: Iterable[Any], depth: int) -> list[str]:
        parts: list[str] = []
        for item in items:
            if self._room <= 0:
                return [*parts, "..."]
            self._room -= len(", ")
            parts.append(self.write(item, depth))
        return parts

    def _pairs(self, pairs: Iterable[tuple[Any, Any]], depth: int) -> str:
        parts = []
        for key, item in pairs:
            if self._room <= 0:
                parts.append("...")
                break
            self._room -= len(": , ")
            parts.append(f"{self.write(key, depth)}: {self.write(item, depth)}")
        return ", ".join(parts)

    def _object(self, value: Any, depth: int) -> str:
        class_name = type(value).__name__
        attributes = _attributes_of(value)
        if type(attributes.get("_name_")) is str:  # a member of an Enum
            return f"{class_name}.{attributes['_name_']}"
        parts = []
        for name, item in attributes.items():
            if self._room <= 0:
                parts.append("...")
                break
            self._room -= len(name)
            parts.append(f"{name}={self.write(item, depth)}")
        return f"{class_name}({', '.join(parts)})"

    def _calls_on(self, stand_in: Recorder, depth: int) -> str:
        """A stand-in, such as the window, is shown as what has been asked of it."""
        parts = []
        for method, *arguments in stand_in.calls_so_far():
            if self._room <= 0:
                parts.append("...")
                break
            self._room -= len(method)
            parts.append(f"{method}({', '.join(self._each(arguments, depth))})")
        if not parts:
            return "<not used yet>"
        return f"<after {', '.join(parts)}>"


def _named(kind: type, base: type, text: str) -> str:
    if kind is base:
        return text
    return f"{kind.__name__}({text})"


def _dots_last(text: str) -> tuple[bool, int, str]:
    """Shorter texts come first, which also puts whole numbers in order."""
    return text == "...", len(text), text
