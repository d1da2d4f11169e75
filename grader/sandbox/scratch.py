"""The one folder in which a worker may write. It is emptied before each worker starts."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from grader.sandbox.worker.folder import TEMPORARY, is_full
from grader.sandbox.worker.output import DIRECT_FILE

# A student's file may have a name that this system refuses. These errors are the machine's.
_MACHINE_ERRORS = (errno.ENOSPC, errno.EMFILE, errno.ENFILE, errno.EROFS, errno.EDQUOT, errno.EIO)
_SMALL_FILE_BYTES = 65536


def is_inside(name: object) -> bool:
    """Whether a relative path stays within the folder that it starts from."""
    if not isinstance(name, str) or "\0" in name or os.path.splitdrive(name)[0]:
        return False
    parts = name.replace("\\", "/").split("/")
    return "" not in parts and ".." not in parts


class Scratch:
    """A temporary folder. `owner` is the user and group of a worker that does not run as we do."""

    def __init__(self, owner: tuple[int, int] | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="minekit-")).resolve()
        self._given_bytes = 0
        self._owner = owner
        self._given_names: set[str] = set()
        self._hand_over(self.path)

    def fill(self, files: Mapping[str, bytes]) -> None:
        """Writes the student's code and data, before any of that code runs."""
        self._given_bytes = sum(map(len, files.values()))
        for name, content in files.items():
            try:
                if is_inside(name):
                    self._write(name, content)
            except UnicodeError:
                continue
            except OSError as error:
                if error.errno in _MACHINE_ERRORS:
                    raise
        self._given_names = {DIRECT_FILE, TEMPORARY, *os.listdir(self.path)}

    def is_littered(self) -> bool:
        """Whether student code has added files or folders of its own."""
        try:
            return not self._given_names.issuperset(os.listdir(self.path))
        except OSError:
            return True

    def holds_over(self, limit_mb: float, thorough: bool = True) -> bool:
        """Whether student code has added more than this to what it was given."""
        return is_full(str(self.path), limit_mb + self._given_bytes / 2**20, thorough)

    def is_disk_full(self) -> bool:
        """Whether the disk itself has no room, or no inodes, for one small file."""
        try:
            with tempfile.TemporaryFile(dir=self.path.parent, buffering=0) as trial:
                trial.write(bytes(_SMALL_FILE_BYTES))
        except OSError as error:
            return error.errno in (errno.ENOSPC, errno.EDQUOT)
        return False

    def empty(self) -> bool:
        """Removes all that is in the folder, and says whether that worked."""
        self._given_bytes = 0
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
        """Removes the folder itself, as far as that is possible."""
        with contextlib.suppress(RecursionError):
            shutil.rmtree(self.path, ignore_errors=True)

    def _write(self, name: str, content: bytes) -> None:
        *folders, base_name = name.split("/")
        path = str(self.path)
        for folder in folders:
            path = os.path.join(path, folder)
            os.makedirs(path, exist_ok=True)
            self._hand_over(path)
        path = os.path.join(path, base_name)
        with open(path, "xb") as file:
            file.write(content)
        self._hand_over(path)

    def _hand_over(self, path: str | Path) -> None:
        if self._owner:
            with contextlib.suppress(PermissionError):  # the worker then stays as we are
                shutil.chown(path, *self._owner)
