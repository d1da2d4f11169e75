"""The one folder in which a worker may write. It is emptied before each worker starts."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="minekit-")).resolve()

    def is_used(self) -> bool:
        try:
            return bool(os.listdir(self.path))
        except OSError:
            return True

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
