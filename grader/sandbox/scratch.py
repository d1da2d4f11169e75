"""The one folder in which a worker may write. It is emptied before each worker starts."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

_MAX_ENTRIES = 2000


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="minekit-")).resolve()

    def holds_more_than(self, limit: float) -> bool:
        size = entries = 0
        folders = [str(self.path)]
        while folders and size <= limit and entries <= _MAX_ENTRIES:
            with contextlib.suppress(OSError), os.scandir(folders.pop()) as listing:
                for entry in listing:
                    entries += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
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
