"""Captures what student code prints, up to a limit, and where typing came in between."""

import contextlib
import io
import os
import sys
from os import lseek
from typing import Any

DESCRIPTOR = 1
DIRECT_FILE = ".printed"  # only Windows shows it, since it cannot remove a file that is open
_MOST_WRAPPERS = 20


class _Sink(io.RawIOBase):
    def __init__(self, output: "Output") -> None:
        self._output = output

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        self._output.share_descriptor()
        return DESCRIPTOR

    def write(self, data: Any) -> int:
        self._output.add(data)
        return len(data)


class Output:
    """One stream serves every call, since student code may hold on to `sys.stdout`.

    Most printing stays in memory. What is written straight to the descriptor lands in a file
    without a name, and is fetched from there.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._kept = bytearray()
        self._taken = 0
        self._typing: list[tuple[int, str]] = []  # each typed line, after so many printed bytes
        self.stream = self._new_stream()
        self._wrappers: list[Any] = []  # kept alive: collecting one would close the stream under it
        self._direct = -1
        self._is_descriptor_shared = False
        self._followed: Any = None  # a test's own stream, and how much of it has been read
        self._followed_length = 0

    def install(self) -> None:
        """Points the descriptor at a new file in the working folder."""
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
        self._direct = os.open(DIRECT_FILE, flags)
        if os.name == "posix":
            os.unlink(DIRECT_FILE)
        os.dup2(self._direct, DESCRIPTOR)

    def new_writer(self) -> io.RawIOBase:
        """Another way into the same output, for code that opens the descriptor itself."""
        self.share_descriptor()
        return _Sink(self)

    def share_descriptor(self) -> None:
        """From now on lines are passed on one by one, as in a terminal, to keep their order."""
        self._is_descriptor_shared = True
        with contextlib.suppress(ValueError):
            self.stream.reconfigure(line_buffering=True)

    @property
    def closed(self) -> bool:
        """Whether student code has closed `sys.stdout`."""
        try:
            return self.stream.closed
        except ValueError:  # detached, in order to be wrapped anew
            return False

    @property
    def is_redirected(self) -> bool:
        """Whether `print` goes to something of the student's own."""
        return getattr(sys, "stdout", None) is not self.stream

    def begin(self) -> None:
        """Gives the next piece of student code a working `sys.stdout`, whatever the last did."""
        if sys.stdout is not self.stream:
            self._wrappers = [*self._wrappers[-_MOST_WRAPPERS:], sys.stdout]
        self.reopen()
        if self._is_descriptor_shared:
            os.dup2(self._direct, DESCRIPTOR)  # it may have been closed
        sys.stdout = sys.__stdout__ = self.stream  # type: ignore[misc]

    def reopen(self) -> None:
        """Replaces the stream if student code has closed it."""
        try:
            self.stream.flush()
        except ValueError:
            closed, self.stream = self.stream, self._new_stream()
            if sys.stdout is closed:
                sys.stdout = self.stream

    def follow_redirection(self, follows: bool) -> None:
        """Whether to note too what goes to a stream that a test has put in `sys.stdout`."""
        self._followed = None
        if follows and self.is_redirected and hasattr(sys.stdout, "getvalue"):
            self._followed = sys.stdout
            self._followed_length = len(self._followed.getvalue())

    def add(self, data: Any) -> None:
        """Notes printed bytes."""
        self._fetch_direct()
        self._kept += data[: self._limit - len(self._kept)]

    def add_typing(self, line: str) -> None:
        """Notes a line that was typed, after all that has been printed."""
        self._flush()
        self._typing.append((len(self._kept), line))

    def size(self) -> int:
        """A number that grows whenever something is printed or typed."""
        self._flush()
        return len(self._kept) + len(self._typing)

    def take(self) -> str:
        """What was printed since the last `take`. It stays part of the call's output."""
        self._flush()
        text = _decoded(self._kept[self._taken :])
        self._taken = len(self._kept)
        return text

    def conversation(self) -> list[tuple[str, str]]:
        """The call so far, as ("printed", text) and ("typed", line without its end)."""
        self._flush()
        parts = []
        start = 0
        for end, line in self._typing:
            if end > start:
                parts.append(("printed", _decoded(self._kept[start:end])))
            parts.append(("typed", line))
            start = end
        if len(self._kept) > start:
            parts.append(("printed", _decoded(self._kept[start:])))
        return parts

    def finish(self) -> list[tuple[str, str]]:
        """Gives the whole conversation, and starts an empty one."""
        if not self.size():
            return []
        parts = self.conversation()
        self._kept.clear()
        self._typing.clear()
        self._taken = 0
        return parts

    def mark(self) -> int:
        """A place in the output for `forget_since`."""
        self._flush()
        return len(self._kept)

    def forget_since(self, mark: int) -> None:
        """Drops what was printed after the mark."""
        self._flush()
        del self._kept[mark:]
        self._taken = min(self._taken, mark)

    def _new_stream(self) -> io.TextIOWrapper:
        buffer = io.BufferedWriter(_Sink(self))
        return io.TextIOWrapper(buffer, encoding="utf-8", errors="replace", newline="\n")

    def _flush(self) -> None:
        try:  # noqa: SIM105  (this runs for every call, and `suppress` is slow)
            self.stream.flush()
        except Exception:
            pass
        if sys.stdout is not self.stream:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
                if self._followed is not None:
                    text = self._followed.getvalue()
                    self.add(text[self._followed_length :].encode("utf-8", "replace"))
                    self._followed_length = len(text)
        self._fetch_direct()

    def _fetch_direct(self) -> None:
        if self._direct < 0 or not lseek(self._direct, 0, os.SEEK_CUR):
            return
        lseek(self._direct, 0, os.SEEK_SET)
        data = os.read(self._direct, self._limit - len(self._kept))
        self._kept += data.replace(os.linesep.encode(), b"\n")
        lseek(self._direct, 0, os.SEEK_SET)
        os.ftruncate(self._direct, 0)


def _decoded(data: bytearray) -> str:
    return data.decode("utf-8", "replace")
