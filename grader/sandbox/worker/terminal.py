"""Leads the less usual ways to the screen and the keyboard to the worker's own."""

import contextlib
import io
import os
from typing import Any
from weakref import WeakSet

from grader.sandbox.worker import keyboard, output
from grader.sandbox.worker.keyboard import Keyboard
from grader.sandbox.worker.output import Output

_SIZE = os.terminal_size((80, 24))
_SCREEN = (output.DESCRIPTOR, "/dev/stdout", "/dev/fd/1", "/dev/tty", "CON", "CONOUT$")
_KEYBOARD = (keyboard.DESCRIPTOR, "/dev/stdin", "/dev/fd/0", "/dev/tty", "CON", "CONIN$")
_ERRORS = ("/dev/stderr", "/dev/fd/2")
_write, _read = os.write, os.read


class Terminal:
    """Stands in for `open` and for a few functions of `os`."""

    def __init__(self, screen: Output, keys: Keyboard) -> None:
        self._screen = screen
        self._keys = keys
        self._open = open  # as the confinement has wrapped it
        self._open_files: WeakSet[Any] = WeakSet()

    def install(self, builtins: dict[str, Any]) -> None:
        """Puts the stand-ins in place."""
        builtins["open"] = vars(io)["open"] = self.open
        vars(os).update(write=self._write, read=self._read, get_terminal_size=_terminal_size)

    def open(self, file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        """Opens a file as usual, unless it names the screen or the keyboard."""
        is_reading = "r" in mode
        if is_reading and file in _KEYBOARD:
            reader = io.BufferedReader(self._keys.new_reader())
            if "b" in mode:
                return reader
            return io.TextIOWrapper(reader, encoding="utf-8")
        if not is_reading and file in _SCREEN:
            writer: Any = self._screen.new_writer()
            if "b" in mode:
                return writer
            return io.TextIOWrapper(writer, encoding="utf-8", newline="\n", write_through=True)
        if file in _ERRORS:
            file = os.devnull
        opened = self._open(file, mode, *args, **options)
        self._open_files.add(opened)
        return opened

    def flush_files(self) -> None:
        """Writes out the files that were left open, as the end of a program would."""
        for file in list(self._open_files):
            with contextlib.suppress(OSError, ValueError):
                file.flush()

    def close_files(self) -> None:
        """Closes what an earlier run left open. Windows could not remove those files."""
        for file in list(self._open_files):
            with contextlib.suppress(OSError, ValueError):
                file.close()

    def _write(self, descriptor: int, data: Any) -> int:
        if descriptor != output.DESCRIPTOR:
            return _write(descriptor, data)
        self._screen.share_descriptor()
        self._screen.add(data)
        return len(data)

    def _read(self, descriptor: int, size: int) -> bytes:
        if descriptor != keyboard.DESCRIPTOR:
            return _read(descriptor, size)
        return self._keys.read(size)


def _terminal_size(descriptor: int = output.DESCRIPTOR) -> os.terminal_size:
    return _SIZE
