"""Gives each object that a worker holds its handle and its name."""

import builtins
import keyword
import re
from collections import deque
from collections.abc import Iterable, ValuesView
from typing import Any

from grader.checks.objects.handle import Caller, StudentObject
from grader.sandbox.values import Held, PackedGrid

_COLLECTIONS = (list, tuple, set, frozenset, deque)
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class Handles:
    """The objects of one run of one check. The same object always has the same handle."""

    def __init__(self, caller: Caller, taken_names: Iterable[str]) -> None:
        self._caller = caller
        self._by_number: dict[int, StudentObject] = {}
        self._times_used = dict.fromkeys([*taken_names, "result"], 1)
        self.count = 0

    def put_into(self, value: Any, origin: str) -> Any:
        """The value, with a handle in place of each object that the worker holds."""
        kind = type(value)
        if kind is Held:
            return self._handle(value, origin)
        if isinstance(value, dict):
            pairs = [self.put_into(pair, origin) for pair in value.items()]
            return kind(dict(pairs))
        if isinstance(value, ValuesView):
            return dict(enumerate(self.put_into(list(value), origin))).values()
        if kind is PackedGrid or not isinstance(value, _COLLECTIONS):
            return value
        items = [self.put_into(item, origin) for item in value]
        if hasattr(kind, "_make"):
            return kind._make(items)
        return kind(items)

    def _handle(self, held: Held, origin: str) -> StudentObject:
        if held.number not in self._by_number:
            name = self._new_name(held.description)
            self._by_number[held.number] = StudentObject(self._caller, origin, held, name)
            self.count = max(self.count, held.number + 1)
        return self._by_number[held.number]

    def _new_name(self, class_name: str) -> str:
        """`bank_account` for a `BankAccount`, and then `bank_account2`."""
        name = _WORD_BOUNDARY.sub("_", class_name).lower()
        if not name.isidentifier() or keyword.iskeyword(name):
            name = "thing"
        if hasattr(builtins, name):
            name = f"my_{name}"
        times = self._times_used[name] = self._times_used.get(name, 0) + 1
        if times == 1:
            return name
        return f"{name}{times}"
