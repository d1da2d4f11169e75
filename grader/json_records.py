"""Turns dataclasses into what JSON can hold, and rebuilds them from it by their type hints."""

import dataclasses
import types
import typing
from functools import cache
from typing import Any, TypeVar

Record = TypeVar("Record")

_hints = cache(typing.get_type_hints)


def plain(value: Any) -> Any:
    """For `json.dumps(record, default=plain)`. It writes named tuples as lists by itself."""
    if isinstance(value, frozenset):
        return sorted(value)
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def rebuilt(kind: type[Record], value: Any) -> Record:
    """The record that `json.loads` gave as `value`. Raises TypeError if it has another form.

    A field that is absent takes its default, and a key that is no field is left out.
    """
    record = _rebuilt(kind, value)
    if not isinstance(record, kind):
        raise TypeError(f"This is no {kind.__name__}.")
    return record


def _rebuilt(kind: Any, value: Any) -> Any:
    if kind is Any or not isinstance(value, list | dict):
        return value
    container, parts = typing.get_origin(kind), typing.get_args(kind)
    if container in (types.UnionType, typing.Union):
        return _rebuilt(parts[0], value)  # the other is None
    if container is dict:
        return {key: _rebuilt(parts[1], item) for key, item in dict(value).items()}
    if isinstance(value, dict):
        hints = _hints(kind)
        return kind(**{name: _rebuilt(hints[name], value[name]) for name in hints if name in value})
    if container is None:  # a named tuple
        return kind(*map(_rebuilt, _hints(kind).values(), value))
    if container is tuple and parts[-1] is not ...:
        return tuple(map(_rebuilt, parts, value))
    return container(_rebuilt(parts[0], item) for item in value)
