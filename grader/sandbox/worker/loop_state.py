"""Takes down everything on which the next rounds of a loop can depend.

Two equal records prove that the loop will repeat for ever, so a record must be complete. It is
made only of values whose whole state can be seen. Anything else, such as an iterator, a file,
`random`, a clock or `input`, raises `Unknowable`.
"""

import builtins
import math
from collections import defaultdict, deque
from collections.abc import Iterable
from opcode import opmap
from sys import getsizeof
from types import CodeType, FrameType, FunctionType, GetSetDescriptorType, MethodType
from typing import Any

_HARMLESS_BUILTINS = """
    abs all any bin bool chr dict divmod enumerate filter float format frozenset hex int isinstance
    iter len list map max min next object ord pow print range repr reversed round set slice sorted
    str sum super tuple type zip
"""
_SCALARS = {type(None), bool, int, str, bytes}
_ALIKE_WHEN_EQUAL: set[type] = {type(None), int, str}  # True equals 1, and 0.0 equals -0.0
# Which item these take or leave depends on a set's layout, which cannot be seen.
_SET_CHANGERS = {"pop", "remove", "discard"}
_ITEMS_PER_UNIT = 20  # of work, for a list that is copied in one go
_BYTES_PER_UNIT = 200  # of work, for a long text or number
_MOST_ITEMS = 100_000
_IMPORT = opmap["IMPORT_NAME"]


def _stateless_things() -> dict[int, Any]:
    things = [math, *vars(math).values()]
    things += [getattr(builtins, name) for name in _HARMLESS_BUILTINS.split()]
    for value in vars(builtins).values():
        if isinstance(value, type) and issubclass(value, BaseException):
            things.append(value)
    return {id(thing): thing for thing in things}


_STATELESS = _stateless_things()


class Unknowable(Exception):
    """The state cannot be seen in full, or not within the work that was allowed."""


class LoopState:
    """The state that a loop can reach through its `names`, as a list of `parts`."""

    def __init__(
        self, frame: FrameType, names: Iterable[str], files: frozenset[str], most_work: int
    ) -> None:
        self.parts: list[Any] = []
        self.work = 0
        self._files = files
        self._unread: list[Any] = []
        self._seen: dict[int, int] = {}  # each object's place, so that shared ones are told apart
        self._names: set[str] = set()
        self._has_set = False
        self._look_up(names, (frame.f_locals, frame.f_globals, frame.f_builtins))
        while self._unread:
            self.work += 1
            self._read(self._unread.pop())
            if self.work + len(self._unread) > most_work:
                raise Unknowable
        if self._has_set and not _SET_CHANGERS.isdisjoint(self._names):
            raise Unknowable

    def _look_up(self, names: Iterable[str], scopes: tuple[Any, ...]) -> None:
        for name in names:
            if name.startswith("__") and name != "__init__":
                raise Unknowable  # these lead to Python's insides
            self._names.add(name)
            for depth, scope in enumerate(scopes):
                if name in scope:
                    self.parts.append((name, depth))
                    self._unread.append(scope[name])
                    break

    def _read(self, value: Any) -> None:
        kind = type(value)
        if type(kind) is not type:
            raise Unknowable  # a metaclass can do anything
        if kind in _SCALARS:
            self.work += getsizeof(value) // _BYTES_PER_UNIT
            self.parts.append((kind, value))
        elif kind in (float, complex, range):
            self.parts.append((kind, repr(value)))
        elif id(value) in _STATELESS:
            self.parts.append(("stateless", id(value)))
        elif id(value) in self._seen:
            self.parts.append(("again", self._seen[id(value)]))
        else:
            self._seen[id(value)] = len(self.parts)
            self.parts.append(kind)
            self._read_parts(value, kind)

    def _read_parts(self, value: Any, kind: type) -> None:
        if kind in (list, tuple, set, frozenset):
            self._has_set = self._has_set or kind is set
            self._read_items(value)
        elif kind is deque:
            self.parts.append(value.maxlen)
            self._read_items(value)
        elif kind in (dict, defaultdict):
            self._unread.append(getattr(value, "default_factory", None))
            self._read_items(value.keys())
            self._read_items(value.values())
        elif kind is FunctionType:
            self._read_function(value)
        elif kind in (staticmethod, classmethod):
            self._unread.append(value.__func__)
        elif kind is MethodType:
            self._unread += [value.__func__, value.__self__]
        elif kind is property:
            self._unread += [value.fget, value.fset, value.fdel]
        elif kind is type:
            self._read_class(value)
        else:
            self._read_instance(value, kind)

    def _read_items(self, items: Any) -> None:
        self.work += len(items) // _ITEMS_PER_UNIT
        if len(items) > _MOST_ITEMS:
            raise Unknowable
        kinds = set(map(type, items))
        if kinds <= _ALIKE_WHEN_EQUAL or kinds == {bool}:
            self.parts.append((kinds, tuple(items)))
        else:
            self.parts.append(len(items))
            self._unread += items

    def _read_function(self, function: FunctionType) -> None:
        if function.__code__.co_filename not in self._files:
            raise Unknowable
        self.parts.append(function.__code__)
        self._unread += [function.__defaults__, function.__kwdefaults__]
        self._read_items([pair for pair in vars(function).items() if pair[0] != "run"])  # the kit's
        for cell in function.__closure__ or ():
            try:
                self._unread.append(cell.cell_contents)
            except ValueError:
                raise Unknowable from None
        scopes = (function.__globals__, getattr(function, "__builtins__", {}))
        self._look_up(_names_in(function.__code__), scopes)

    def _read_class(self, kind: type) -> None:
        """A class that is written in C has methods of unknown kinds, so it ends the attempt."""
        self.parts.append(id(kind))
        self._unread += kind.__bases__
        for name, member in vars(kind).items():
            if name == "__del__":
                raise Unknowable  # it runs whenever the collector happens to
            if type(member) is not GetSetDescriptorType or name not in ("__dict__", "__weakref__"):
                self.parts.append(name)
                self._unread.append(member)

    def _read_instance(self, value: Any, kind: type) -> None:
        ancestors = kind.__mro__[:-1]
        if not ancestors or any(id(ancestor) in _STATELESS for ancestor in ancestors):
            raise Unknowable  # it has the hidden state of an `enumerate`, say
        try:
            attributes = object.__getattribute__(value, "__dict__")
        except AttributeError:
            raise Unknowable from None
        self.parts.append(id(value))
        self._unread += [kind, attributes]


def _names_in(code: CodeType) -> list[str]:
    """The globals and attributes that a function names, in the functions within it too."""
    names: list[str] = []
    unread = [code]
    while unread:
        code = unread.pop()
        if _IMPORT in code.co_code[::2]:
            raise Unknowable
        names += code.co_names
        unread += [constant for constant in code.co_consts if type(constant) is CodeType]
    return names
