"""The lines that a check types, served to `input` and `sys.stdin`."""

import io
import sys
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from grader.sandbox.worker.output import Output

DESCRIPTOR = 0
_MOST_ENDS = 50  # code that reads on after being told this often that the input has ended is lost
_LONGEST_PROMPT = 80


class NothingMoreTyped(EOFError):
    """What `input` raises after the last typed line. Student code sees an `EOFError`."""

    shortage = ""


NothingMoreTyped.__name__ = NothingMoreTyped.__qualname__ = "EOFError"


class _Source(io.RawIOBase):
    def __init__(self, keyboard: "Keyboard") -> None:
        self._keyboard = keyboard

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return DESCRIPTOR

    def readinto(self, buffer: Any) -> int:
        data = self._keyboard.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Keyboard:
    """Gives out one line at a time, as a terminal does, so each is seen where it was asked for.

    `interrupt` stops student code that waits in vain. It takes the fault's text.
    """

    def __init__(self, output: Output, interrupt: Callable[[str], NoReturn]) -> None:
        self._output = output
        self._interrupt = interrupt
        self._typed: Sequence[str] | None = None
        self._lines_left: deque[str] = deque()
        self._rest_of_line = b""
        self._ends = 0
        self._stream = self._new_stream()
        self._last_prompt = ""

    def new_reader(self) -> io.RawIOBase:
        """Another way to the same lines, for code that opens the descriptor itself."""
        return _Source(self)

    def begin(self, typed: Sequence[str] | None) -> None:
        """Sets what the next call can read. None means that nobody is at the keyboard."""
        if self._typed is not None:
            self._discard_unread()
        if typed is not None:
            self._lines_left = deque(typed)
        self._typed = typed
        self._ends = 0
        self._last_prompt = ""
        sys.stdin = sys.__stdin__ = self._stream  # type: ignore[misc]

    def set_aside(self) -> tuple[Sequence[str] | None, list[str]]:
        """What `resume` needs: all the lines of this call, and those not yet read."""
        return self._typed, list(self._lines_left)

    def resume(self, typed: Sequence[str] | None, lines_left: list[str]) -> None:
        """Goes on with a call that was set aside."""
        self._typed = typed
        self._lines_left = deque(lines_left)

    def input(self, prompt: object = "", /) -> str:
        """Stands in for the built-in `input`."""
        sys.stdout.write(str(prompt))
        line: str = sys.stdin.readline()
        if not line:
            error = NothingMoreTyped("EOF when reading a line")
            error.shortage = self.shortage()
            if sys.stdin is not self._stream:  # a test has put its own lines there
                error.shortage = "all that was typed had been read"
            raise error
        if sys.stdin is not self._stream:
            self._output.add_typing(line.removesuffix("\n"))
        return line.removesuffix("\n")

    def read(self, size: int) -> bytes:
        """At most `size` bytes of one line, and none at the end."""
        if self._typed is None:
            self._interrupt("")
        if not self._rest_of_line:
            self._rest_of_line = self._next_line()
        data = self._rest_of_line[:size]
        self._rest_of_line = self._rest_of_line[size:]
        return data

    def shortage(self) -> str:
        """Says how much there was to read, and what was asked for beyond that."""
        count = len(self._typed or ())
        typed = {0: "nothing was typed", 1: "only 1 line was typed"}
        text = typed.get(count, f"only {count} lines were typed")
        if self._last_prompt:
            text += f" (it was asking {self._last_prompt!r})"
        return text

    def _next_line(self) -> bytes:
        if self._lines_left:
            line = self._lines_left.popleft()
            self._output.add_typing(line)
            return line.encode("utf-8", "replace") + b"\n"
        self._ends += 1
        if self._ends == 1:
            self._last_prompt = self._prompt()
        if self._ends > _MOST_ENDS:
            self._interrupt(self.shortage())
        return b""

    def _prompt(self) -> str:
        """The last line that was printed since the last typing."""
        conversation = self._output.conversation()
        if not conversation or conversation[-1][0] == "typed":
            return ""
        last_line = conversation[-1][1].rstrip().rpartition("\n")[2]
        return last_line.strip()[-_LONGEST_PROMPT:]

    def _discard_unread(self) -> None:
        """Empties the stream and keeps it, since student code may hold on to `sys.stdin`."""
        self._lines_left.clear()
        self._rest_of_line = b""
        self._ends = 1
        try:
            self._stream.read()
        except ValueError:  # closed or detached
            self._stream = self._new_stream()

    def _new_stream(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BufferedReader(_Source(self)), encoding="utf-8")
