"""Follows a call line by line, for diagnosis. A count of lines, unlike a time, is repeatable.

Each watcher has a `trace` for `sys.settrace`, and `events` as [kind, file, line, detail as JSON].
"""

import dis
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType
from typing import Any, NoReturn

from grader.sandbox import values
from grader.sandbox.worker import faults
from grader.sandbox.worker.world.terminal import Terminal

Tracer = Callable[[FrameType, str, Any], Any]

# These keep the events of one call within what the judge reads quickly.
_MOST_DETAILED_EVENTS = 400
_LONGEST_SNAPSHOT = 4800  # characters of JSON: a grid of about 50 by 50 digits
_LONGEST_PRINT = 500
_CHANGEABLE = (list, dict, set)


class StepLimit:
    """Raises `OutOfSteps` once the code in `files` has run so many lines. 0 is no limit."""

    def __init__(self, files: frozenset[str], steps: int) -> None:
        self.events: list[list[Any]] = []

        def count(frame: FrameType, event: str, argument: Any) -> Tracer:
            nonlocal steps
            steps -= 1
            if steps < 0:
                raise faults.OutOfSteps
            return count

        self._count = count if steps else None
        self._files = files

    def trace(self, frame: FrameType, event: str, argument: Any) -> Tracer | None:
        """The function for `sys.settrace`."""
        return self._count if frame.f_code.co_filename in self._files else None


class Uses:
    """Notes what of Python's library the student's code really uses, under whatever name.

    Each event is of the kind `uses`, and its detail is a word that a rule may name.
    """

    def __init__(self, files: frozenset[str]) -> None:
        self._files = files
        self._seen: dict[str, tuple[str, int]] = {}
        self._entered: set[CodeType] = set()

    @property
    def events(self) -> list[list[Any]]:
        """The first use of each word."""
        return [["uses", *place, values.dumps(word)] for word, place in self._seen.items()]

    def trace(self, frame: FrameType, event: str, argument: Any) -> None:
        """The function for `sys.settrace`. Only a profiler is told of calls of built-ins."""
        code, caller = frame.f_code, frame.f_back
        sys.setprofile(self._note_built_in)
        if code.co_filename in self._files and code not in self._entered:
            self._entered.add(code)
            self._note_other_names(frame)
        elif caller and caller.f_code.co_filename in self._files:
            self._note(frame.f_globals.get("__name__"), code.co_name, caller, caller.f_lineno)

    def _note_built_in(self, frame: FrameType, event: str, function: Any) -> None:
        if event != "c_call" or frame.f_code.co_filename not in self._files:
            return
        owner = function.__module__
        for kind in type(function.__self__).__mro__ if owner is None else ():
            if function.__name__ in vars(kind):
                owner = kind.__name__
        self._note(owner, function.__name__, frame, frame.f_lineno, is_method=True)

    def _note_other_names(self, frame: FrameType) -> None:
        """A class, or a function that is only handed on, is never reported as called."""
        line = frame.f_code.co_firstlineno
        lines = dict(dis.findlinestarts(frame.f_code))
        for instruction in dis.get_instructions(frame.f_code):
            line = lines.get(instruction.offset) or line
            if instruction.opname == "LOAD_GLOBAL":
                value = frame.f_globals.get(instruction.argval)
                if isinstance(value, type | BuiltinFunctionType | FunctionType):
                    self._note(value.__module__, value.__name__, frame, line)

    def _note(
        self, owner: Any, name: str, frame: FrameType, line: int | None, is_method: bool = False
    ) -> None:
        owner = str(owner).lstrip("_")  # as in `_heapq`
        is_library = is_method or owner.partition(".")[0] in sys.stdlib_module_names
        if is_library and not name.startswith("_"):
            words = [name, f"{owner}.{name}"]
            if owner in sys.stdlib_module_names:
                words.append(owner)
            for word in words:
                self._seen.setdefault(word, (frame.f_code.co_filename, line or 0))


class Watcher:
    """Notes what a call does.

    The kinds are `line`, `printed`, `changed` (the arguments), `raised`, `gave-none` (any of the
    student's functions), `returned` (the outermost, with its variables) and those of `note_index`.
    """

    def __init__(
        self,
        files: frozenset[str],
        steps: int,
        arguments: list[Any],
        terminal: Terminal,
        abandon: Callable[[dict[str, Any]], NoReturn],
        announce: Callable[[str, Any], None] | None,
    ) -> None:
        self._files, self._steps, self._arguments = files, steps, arguments
        self._terminal, self._abandon, self._announce = terminal, abandon, announce
        self._state = self._snapshot()
        self._place = ("", 0)
        self._depth = 0
        self._is_unwinding = False
        self._detailed = 0
        self.events: list[list[Any]] = []

    def trace(self, frame: FrameType, event: str, argument: Any) -> Tracer | None:
        """The function for `sys.settrace`."""
        if frame.f_code.co_filename not in self._files:
            return None
        self._note_effects()
        self._place = (frame.f_code.co_filename, frame.f_lineno or 0)
        if event == "call":
            self._depth += 1
        elif event == "line":
            self._is_unwinding = False
            self._step()
        elif event == "exception":
            self._is_unwinding = True
            self._note("raised", values.dumps(argument[0].__name__))
        elif event == "return":
            self._leave(frame, argument)
        return self.trace

    def _leave(self, frame: FrameType, returned: Any) -> None:
        self._depth -= 1
        is_named_function = not frame.f_code.co_name.startswith("<")
        if returned is None and is_named_function and not self._is_unwinding:
            self.events.append(["gave-none", *self._place, "null"])
        caller = frame.f_back
        if self._depth == 0 and is_named_function:  # a script has a frame for each statement
            self.events.append(["returned", *self._place, values.to_json(faults.variables(frame))])
        elif self._depth and caller and caller.f_code.co_filename in self._files:
            self._place = (caller.f_code.co_filename, caller.f_lineno or 0)

    def note_index(self, index: Any, file: str, line: int, kind: str) -> Any:
        """Diagnosis wraps this around each index in the student's code."""
        if type(index) is int and index < 0:
            self.events.append([kind, file, line, "null"])
        return index

    def _step(self) -> None:
        self.events.append(["line", *self._place, "null"])
        if self._announce:
            self._announce("line", list(self._place))
        self._steps -= 1
        if self._steps < 0:
            self._abandon({"kind": "cpu", "file": self._place[0], "line": self._place[1]})

    def _note_effects(self) -> None:
        if self._detailed >= _MOST_DETAILED_EVENTS:
            return
        text = self._terminal.take()
        if text:
            self._note("printed", values.dumps(text[:_LONGEST_PRINT]))
        state = self._snapshot()
        if state != self._state:
            self._state = state
            self._note("changed", state)

    def _snapshot(self) -> str:
        """The arguments that a function can change."""
        parts = [
            values.to_json(arg if type(arg) in _CHANGEABLE else None) for arg in self._arguments
        ]
        if sum(map(len, parts)) > _LONGEST_SNAPSHOT:
            self._detailed = _MOST_DETAILED_EVENTS
            return "[]"
        return f"[{','.join(parts)}]"

    def _note(self, kind: str, detail: str) -> None:
        self._detailed += 1
        self.events.append([kind, *self._place, detail])
