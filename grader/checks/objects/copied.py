"""Values that travel as copies: keeping a check's own in step with the worker's."""

import copy
from collections import deque
from collections.abc import Mapping
from typing import Any

from grader.checks.calls import Call
from grader.checks.failure import Failure


class FilesLeft(dict[str, str]):
    """The working folder after a call. To ask for a file that is not there fails the check."""

    def __init__(self, files: Mapping[str, str], call: Call) -> None:
        super().__init__(files)
        self._call = call

    def __missing__(self, name: str) -> str:
        raise Failure(f"{self._call.opening} left no file called {name!r}.")


def copy_of(value: Any) -> Any:
    """The value as it is now, safe from later changes."""
    try:
        return copy.deepcopy(value)
    except (TypeError, RecursionError):  # a view of a dict, or what cannot be sent anyway
        return value


def copy_back(theirs: Any, ours: Any) -> None:
    """Makes the check's own list, dict or set what the student's code made of its copy."""
    if isinstance(ours, list | bytearray) and isinstance(theirs, type(ours)):
        ours[:] = theirs
    elif isinstance(ours, deque) and isinstance(theirs, deque):
        ours.clear()
        ours.extend(theirs)
    elif isinstance(ours, dict | set) and isinstance(ours, type(theirs)):
        ours.clear()
        ours.update(theirs)
