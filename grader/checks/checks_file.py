"""Loads an assignment's `checks.py`, and says on which line a broken one fails."""

import ast
import functools
import inspect
import random
import sys
import traceback
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import pytest

from grader.checks.assertions import Observer, observed
from grader.decoding import decode
from grader.errors import UsageError

_MODULE = "checks"
_OBSERVER = "__observer__"


def load_checks(file: Path, observer: Observer) -> ModuleType:
    """Runs the file as a module whose asserts report to `observer`."""
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    vars(module).update({"__file__": str(file), _OBSERVER: observer})
    random.seed(0)  # for inputs that the file draws as it loads
    try:
        tree = observed(ast.parse(decode(file.read_bytes()), str(file)), _OBSERVER)
        # Under `python -O` there would be no asserts, and everyone would pass.
        exec(compile(tree, str(file), "exec", dont_inherit=True, optimize=0), vars(module))
    except (Exception, SystemExit, pytest.skip.Exception) as error:
        raise cannot_load(file, error) from None
    return module


@functools.cache
def names_used_by(test: object) -> frozenset[str]:
    """The globals and attributes that a test names, itself or in its helpers in `checks.py`."""
    names: set[str] = set()
    waiting = [test]
    known = vars(sys.modules[_MODULE])
    while waiting:
        part = waiting.pop()
        if isinstance(part, FunctionType) and part.__module__ == _MODULE:
            waiting.append(inspect.unwrap(part).__code__)
        elif isinstance(part, CodeType):
            waiting += part.co_consts  # its inner functions are among these
            waiting += [known.get(name) for name in set(part.co_names) - names]
            names.update(part.co_names)
    return frozenset(names)


def cannot_load(file: Path, error: BaseException) -> UsageError:
    """The message for a file that cannot be run, or whose tests cannot be collected."""
    line = line_in(file, error)
    what = str(error)
    if isinstance(error, SyntaxError):
        line = line or error.lineno
        what = error.msg
    where = f", line {line}," if line else ""
    return UsageError(f"{file}{where} cannot be loaded: {type(error).__name__}: {what}")


def line_in(file: Path, error: BaseException) -> int | None:
    """The last line of the file that was running when the error was raised."""
    last = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == str(file):
            last = line
    return last
