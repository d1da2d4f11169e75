"""A guard made of Python's audit hooks, for a system that lacks Landlock or seccomp.

It refuses what those would, with the same errors. It runs in the student's own process, so it stops
accidents and shortcuts, and not code that is written to get round it.
"""

import contextlib
import errno
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from os.path import dirname, isabs, isdir, lexists, realpath
from traceback import walk_stack
from types import FrameType
from typing import Any, NoReturn

from grader.sandbox.worker.world.file_names import absolute, is_within

_ALWAYS_REFUSED = """
    os.system os.exec os.fork os.forkpty os.spawn os.posix_spawn os.startfile os.kill os.killpg
    subprocess.Popen cpython.PyInterpreterState_New os.link os.symlink
    socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr socket.getnameinfo socket.sendto
    _winapi.CreateProcess _winapi.OpenProcess _winapi.TerminateProcess _winapi.CreateFile
    _winapi.CreateJunction winreg.ConnectRegistry winreg.CreateKey winreg.DeleteKey
    winreg.DeleteValue winreg.LoadKey winreg.SaveKey winreg.SetValue
"""
_CHANGES_OF_A_FILE = """
    os.remove os.truncate os.chmod os.chown os.chflags os.utime os.setxattr os.removexattr
"""
_STANDARD_STREAMS = (os.devnull, "/dev/fd/0", "/dev/fd/1", "/dev/fd/2")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# What students call through ctypes on Windows, for colours and for sharp windows.
_HARMLESS_C_FUNCTION = re.compile(r"GetStdHandle|GetLastError|\w*(Console|Dpi|DPI)\w*")


class Guard:
    """Code may read `readable` except for `private`, and may change only the working `folder`."""

    def __init__(self, folder: str, readable: Sequence[str], private: Sequence[str]) -> None:
        self._folder = absolute(folder)
        self._readable = {absolute(realpath(path)) for path in readable}
        # In lower case, since macOS takes any spelling.
        self._private = {absolute(realpath(path)).lower() for path in private}
        self._rules: dict[str, Callable[..., None]] = {
            **dict.fromkeys(_ALWAYS_REFUSED.split(), _refuse),
            **dict.fromkeys(_CHANGES_OF_A_FILE.split(), self._change),
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.mkdir": self._make,
            "os.rmdir": self._take_away,
            "os.rename": self._rename,
            "socket.__new__": _use_socket,
            "socket.bind": _use_socket,
            "socket.connect": _use_socket,
            "sqlite3.connect": self._open_database,
            "ctypes.dlsym": self._find_c_function,
        }
        self._cover_what_is_not_audited()

    def install(self) -> None:
        """Guards this process for good."""
        rules = self._rules

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in rules:
                rules[event](*arguments)

        sys.addaudithook(hook)

    def _cover_what_is_not_audited(self) -> None:
        """`multiprocessing` starts children with `fork_exec`, and `shelve` uses `dbm`.

        Windows' `CopyFile2` is not audited either, and `FileNames` removes it.
        """
        for name in ("mkfifo", "mknod"):
            if hasattr(os, name):
                vars(os)[name] = _refuse
        with contextlib.suppress(ImportError):
            vars(importlib.import_module("_posixsubprocess"))["fork_exec"] = _refuse
        for name in ("_dbm", "_gdbm"):
            with contextlib.suppress(ImportError):
                module = vars(importlib.import_module(name))
                module["open"] = self._making_its_file(module["open"])

    def _making_its_file(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(path: Any, *arguments: Any) -> Any:
            self._make(path)
            return function(path, *arguments)

        return call

    def _open(self, path: Any, mode: str | None, flags: int) -> None:
        outside = self._outside(path)
        if not outside or outside in _STANDARD_STREAMS:
            return
        if flags & os.O_CREAT:
            self._make(path)
        # With a folder's descriptor, its files could be removed by names that look like our own.
        elif flags & _WRITING or not self._may_read(outside) or isdir(outside):
            _deny(path, needed=outside)

    def _list(self, path: Any) -> None:
        outside = self._outside(os.curdir if path is None else path)
        if outside and not any(is_within(outside, root) for root in self._readable):
            _deny(path, needed=outside)

    def _make(self, path: Any, *_: object) -> None:
        if outside := self._outside(path):
            _deny(path, needed=dirname(outside))

    def _change(self, path: Any, *_: object) -> None:
        if outside := self._outside(path):
            _deny(path, needed=outside)

    def _take_away(self, path: Any, *_: object) -> None:
        self._change(path)
        if absolute(os.fsdecode(path)) == self._folder:
            _deny(path, needed=self._folder)

    def _rename(self, source: Any, destination: Any, *_: object) -> None:
        self._take_away(source)
        self._make(destination)

    def _open_database(self, database: Any) -> None:
        name = os.fsdecode(database)
        if name.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            name = re.sub(r"^/(?=\w:)", "", unquote(urlsplit(name).path))  # as in /C:/course
        self._make(name)

    def _find_c_function(self, library: object, name: object) -> None:
        """No call of it is audited, so only Python and the listed packages may look one up."""
        if _HARMLESS_C_FUNCTION.fullmatch(str(name)):
            return
        for frame in _callers():
            if frame.f_code.co_name not in ("__getattr__", "__getitem__"):  # ctypes' own
                file = frame.f_code.co_filename
                if isabs(file) and self._may_read(absolute(realpath(file))):
                    return
                break
        _refuse()

    def _outside(self, path: Any) -> str:
        """Where the path really leads, or "" if that is in the working folder, which has no links.

        A descriptor counts as inside: it was judged when it was opened.
        """
        if isinstance(path, int):
            return ""
        name = os.fsdecode(path)
        if is_within(absolute(name), self._folder):
            return ""
        real = absolute(realpath(name))
        return "" if is_within(real, self._folder) else real

    def _may_read(self, path: str) -> bool:
        """As with Landlock, a readable folder may lie within a private one."""
        for root in self._readable:
            if is_within(path, root):
                closed = [each for each in self._private if is_within(each, root.lower())]
                if not any(is_within(path.lower(), each) for each in closed):
                    return True
        return False


def _use_socket(*_: object) -> None:
    """`asyncio` needs a pair of sockets that are joined to each other, which reach nothing else."""
    for frame in _callers():
        if frame.f_globals.get("__name__") != "socket":
            break
        if frame.f_code.co_name.endswith("socketpair"):
            return
    _refuse()


def _callers() -> Iterator[FrameType]:
    """The frames of the code that caused the event, innermost first."""
    return (frame for frame, _ in walk_stack(sys._getframe()) if frame.f_globals is not globals())


def _deny(path: Any, needed: str) -> NoReturn:
    """What is not there is "not found" as usual, since correct code may catch just that error."""
    number = errno.EACCES if lexists(needed) else errno.ENOENT
    raise OSError(number, os.strerror(number), os.fspath(path or os.curdir))


def _refuse(*_: object, **__: object) -> NoReturn:
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
