"""Describes why student code stopped, in terms of the student's own lines."""

import errno
import sys
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any

from grader.sandbox import values

_LONGEST_NAME = 60
LONGEST_TEXT = 300
MOST_BASES = 12
_MOST_VARIABLES = 40
_MOST_ITEMS_IN_VARIABLE = 1200
_FRAMES_WITH_VARIABLES = 3  # a comprehension has a frame of its own, so one would be too few
_RESERVE = [bytes(4 * 2**20)]  # never touched; freeing it leaves room to report that memory ran out


class OutOfSteps(BaseException):
    """A call has run more lines than it was allowed."""


def describe(error: BaseException, files: frozenset[str]) -> dict[str, Any]:
    """The fault that an exception amounts to, placed on the last of the student's lines."""
    if isinstance(error, MemoryError):
        _RESERVE.clear()
    fault: dict[str, Any] = {"kind": _kind(error), "type": type(error).__name__[:_LONGEST_NAME]}
    steps = [step for step in walk_tb(error.__traceback__) if step[0].f_code.co_filename in files]
    if steps:
        frame, line = steps[-1]
        fault.update(file=frame.f_code.co_filename, line=line or 0)
    if fault["kind"] == "input":
        fault.update(type="", text=vars(error)["shortage"])
    if fault["kind"] in ("exception", "exit"):
        fault["text"] = text_of(error)
        fault["bases"] = [base.__name__ for base in type(error).__mro__[:-1]][:MOST_BASES]
    if fault["kind"] == "exception":
        fault["variables"] = {}
        for frame, _ in steps[-_FRAMES_WITH_VARIABLES:]:
            fault["variables"].update(variables(frame))
    return fault


def here(kind: str, files: frozenset[str]) -> dict[str, Any]:
    """A fault on the line of the student's that is running now."""
    for frame, line in walk_stack(sys._getframe()):
        if frame.f_code.co_filename in files:
            return {"kind": kind, "file": frame.f_code.co_filename, "line": line or 0}
    return {"kind": kind}


def our_own(error: Exception) -> str:
    """One line on an error in the worker's own code."""
    *_, (frame, line) = walk_tb(error.__traceback__)
    return f"{type(error).__name__}: {text_of(error)} (in {frame.f_code.co_name}, line {line})"


def variables(frame: FrameType) -> dict[str, str]:
    """The locals, and the globals that the code names, each as JSON."""
    found = {}
    for name in frame.f_code.co_names:
        if name in frame.f_globals:
            found[name] = frame.f_globals[name]
    found.update(frame.f_locals)
    described = {}
    for name, value in found.items():
        if type(value) is values.Recorder:  # it is the kit's, and reading it would empty it
            continue
        if type(name) is str and name.isidentifier() and not name.startswith("__"):
            described[name] = values.dumps(values.plain(value, _MOST_ITEMS_IN_VARIABLE))
        if len(described) == _MOST_VARIABLES:
            break
    return described


def _kind(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT):
        return "disk"
    if type(error) is EOFError and "shortage" in vars(error):
        return "input"
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, SystemExit):
        return "exit"
    if isinstance(error, OutOfSteps):
        return "cpu"
    return "exception"


def text_of(error: BaseException, most: int = LONGEST_TEXT) -> str:
    """The start of an exception's message."""
    try:
        return str(error)[:most]
    except BaseException:  # the student's own `__str__` may do anything
        return ""
