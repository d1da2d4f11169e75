"""Makes a name in the working folder mean the same file on every system.

Windows ignores letter case and takes `\\` for `/`, and macOS ignores letter case and Unicode forms.
Here every system does all three. A name that exists as it is spelled is never changed.
"""

import builtins
import errno
import glob
import io
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial, update_wrapper
from itertools import islice

# These are bound now, so that neither a wrapper below nor a test's mock sees our own calls.
from os import fspath, getcwd, lstat, scandir
from os.path import isabs, join, normcase, normpath
from typing import Any
from unicodedata import normalize
from weakref import WeakSet

Function = Callable[..., Any]

_FUNCTIONS_OF_OS = "open stat lstat access listdir scandir chdir rmdir remove unlink truncate"
_MOST_ENTRIES = 200  # of a folder that is searched, or making many files would take ever longer
_SETS_OF_FUNCTIONS = ("supports_dir_fd", "supports_fd", "supports_follow_symlinks")

# Each folder with too many entries, and a few of those. It is not listed again while they last.
_crowded: dict[str, list[str]] = {}


def folded(name: str) -> str:
    """The same text for all the spellings of one name."""
    return normalize("NFD", name.replace("\\", "/")).casefold()


def absolute(path: str) -> str:
    """The whole path, in a form that can be compared. Links are not followed."""
    if not isabs(path):
        path = join(getcwd(), path)
    return normcase(normpath(path.removeprefix("\\\\?\\")))


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies in it. Both are as `absolute` gives them."""
    return path == folder or path.startswith(folder + os.sep)


def as_on_disk(folder: str, name: str) -> str:
    """A path from `folder`, with each part that exists spelled as it is there."""
    parts: list[str] = []
    for part in name.replace("\\", "/").split("/"):
        parent = join(folder, *parts)
        if not _exists(join(parent, part)):
            part = _alike_in(parent, part)
        parts.append(part)
    return "/".join(parts)


def _alike_in(folder: str, name: str) -> str:
    """Another spelling of the name that is in the folder, or else the name itself."""
    if folder in _crowded and all(map(_exists, _crowded[folder])):
        return name
    try:
        with scandir(folder) as listing:
            entries = list(islice(listing, _MOST_ENTRIES + 1))
    except (OSError, ValueError):
        return name
    if len(entries) > _MOST_ENTRIES:
        _crowded[folder] = [entry.path for entry in entries[-3:]]
        return name
    wanted = folded(name)
    return min((entry.name for entry in entries if folded(entry.name) == wanted), default=name)


def _exists(path: str) -> bool:
    try:
        lstat(path)
    except (OSError, ValueError):
        return False
    return True


class FileNames:
    """Wraps the functions on which `open`, `os`, `os.path`, `pathlib` and `shutil` rest."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.opened: WeakSet[Any] = WeakSet()
        self._wrap(builtins, "open", self._open)
        vars(io)["open"] = open
        for name in _FUNCTIONS_OF_OS.split():
            self._wrap(os, name, partial(self._call, "path"))
        self._wrap(os, "mkdir", self._make_folder)
        for name in ("rename", "replace"):
            self._wrap(os, name, self._rename)
        for name in ("chmod", "utime"):
            self._wrap(os, name, self._set_details)
        for name in ("copy", "copy2", "move"):  # each takes the name apart before it opens it
            self._wrap(shutil, name, partial(self._call, "src"))
        self._wrap(glob, "iglob", partial(self._call, "pathname"))
        if sys.platform == "win32":  # where these do not rest on `os.stat` and `open`
            for name in ("exists", "lexists", "isfile", "isdir"):
                self._wrap(os.path, name, partial(self._call, "path"))
            vars(sys.modules["_winapi"]).pop("CopyFile2", None)  # `shutil` then uses `open`

    def _wrap(self, module: Any, name: str, call: Function) -> None:
        original = getattr(module, name)
        wrapper = update_wrapper(_Wrapper(call, original), original)
        wrapper.__module__ = module.__name__
        setattr(module, name, wrapper)
        for set_name in _SETS_OF_FUNCTIONS:  # `shutil` looks functions up in these
            if original in getattr(os, set_name):
                getattr(os, set_name).add(wrapper)
        accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)  # Python 3.10
        if getattr(accessor, name, None) is original:
            setattr(accessor, name, wrapper)

    def _resolved(self, path: Any) -> Any:
        """The very same object, unless it is a name in the folder that needs another spelling."""
        try:
            name = fspath(path)
            if not isinstance(name, str) or _exists(name):
                return path
            name_here = name.replace("\\", os.sep)
            if not self._holds(name_here):
                return path
        except (TypeError, OSError):  # a descriptor, or something for the function to complain of
            return path
        start = name_here[: len(self._folder) + 1] if isabs(name_here) else ""
        spelled = start + as_on_disk(start or os.curdir, name_here.removeprefix(start))
        return path if normpath(spelled) == normpath(name) else spelled

    def _holds(self, name: str) -> bool:
        return is_within(absolute(name), absolute(self._folder))

    def _call(self, parameter: str, function: Function, /, *arguments: Any, **options: Any) -> Any:
        """For a function whose first parameter, of this name, is a path."""
        if not arguments and parameter in options:
            arguments = (options.pop(parameter),)
        if not arguments or options.get("dir_fd") is not None or options.get("root_dir"):
            return function(*arguments, **options)
        path, *rest = arguments
        resolved = self._resolved(path)
        try:
            return function(resolved, *rest, **options)
        except OSError as error:
            if error.filename == resolved and resolved is not path:
                error.filename = fspath(path)  # as the student wrote it
            raise

    def _open(self, function: Function, /, *arguments: Any, **options: Any) -> Any:
        self.opened.add(file := self._call("file", function, *arguments, **options))
        return file

    def _make_folder(self, mkdir: Function, /, path: Any, *arguments: Any, **options: Any) -> None:
        """`os.makedirs` and `pathlib` see no folders in `out\\week1`, and so make none."""
        resolved = self._resolved(path)
        if resolved is not path and "\\" in fspath(path) and os.sep == "/":
            os.makedirs(os.path.dirname(resolved.rstrip("/")) or os.curdir, exist_ok=True)
        self._call("path", mkdir, path, *arguments, **options)

    def _rename(self, rename: Function, /, src: Any, dst: Any, **options: Any) -> None:
        """A file may be given another spelling of its own name."""
        if not options:
            src, typed, dst = self._resolved(src), dst, self._resolved(dst)
            if dst is not typed and absolute(dst) == absolute(os.fsdecode(src)):
                dst = join(os.path.dirname(dst), fspath(typed).replace("\\", "/").split("/")[-1])
        rename(src, dst, **options)

    def _set_details(self, setter: Function, /, path: Any, *arguments: Any, **options: Any) -> None:
        """Seccomp cannot see whose file it is, so it refuses all changes of permissions and times.

        `shutil.copy` makes them in passing. In the working folder they are then left undone.
        """
        try:
            self._call("path", setter, path, *arguments, **options)
        except PermissionError as error:
            if error.errno != errno.EPERM or isinstance(path, int):
                raise
            if not self._holds(os.fsdecode(self._resolved(path))):
                raise
            lstat(self._resolved(path))  # a file that is not there is still an error


class _Wrapper(partial[Any]):
    """Like a built-in function, and unlike one of Python's, it is never bound as a method."""

    def __get__(self, *_: object) -> Any:
        return self

    def __reduce__(self) -> str:
        return str(vars(self)["__name__"])  # it is copied and pickled by name, as a function is
