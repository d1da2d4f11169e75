"""The one folder in which a worker may write. It is emptied before each worker starts."""

import contextlib
import os
import shutil
import stat
import tempfile
from pathlib import Path

_MAX_ENTRIES = 10_000


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="minekit-")).resolve()

    def is_used(self) -> bool:
        try:
            return bool(os.listdir(self.path))
        except OSError:
            return True

    def holds_more_than(self, limit: float) -> bool:
        size = entries = 0
        paths = [str(self.path)]
        while paths and size <= limit and entries <= _MAX_ENTRIES:
            path = paths.pop()
            try:
                details = os.lstat(path)  # a listing's own sizes are stale on Windows while a file is open
                names = os.listdir(path) if stat.S_ISDIR(details.st_mode) else []
            except OSError as error:
                if os.name == "posix" and not isinstance(error, FileNotFoundError | NotADirectoryError):
                    return True  # locked or too deep to measure
                continue
            size += details.st_size if stat.S_ISREG(details.st_mode) else 0
            entries += len(names)
            paths += [os.path.join(path, name) for name in names]
        return size > limit or entries > _MAX_ENTRIES

    def empty(self) -> bool:
        """Whether it worked."""
        try:
            for entry in list(os.scandir(self.path)):
                if entry.is_dir(follow_symlinks=False):
                    shutil.rmtree(entry.path)
                else:
                    os.unlink(entry.path)
        except (OSError, RecursionError):
            return False
        return True

    def remove(self) -> None:
        with contextlib.suppress(RecursionError):
            shutil.rmtree(self.path, ignore_errors=True)
