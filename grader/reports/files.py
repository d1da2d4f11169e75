"""Writes output files whole or not at all, and never over a file that the kit did not write."""

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from grader.errors import UsageError

LEDGER = ".minekit-files.json"


def claim(out: Path, names: Iterable[str]) -> None:
    """Enters files, named with "/" from `out`, in its ledger. Call it before writing any of them."""
    ours, wanted = claimed(out), set(names)
    for name in sorted(wanted - ours):
        if os.path.lexists(out / name):
            raise UsageError(f"{out / name} exists, and the kit did not write it. Move it, or choose another --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_atomically(out / LEDGER, json.dumps(sorted(ours | wanted), indent=0))
    except OSError as error:
        raise UsageError(f"Cannot write in {out}: {error.strerror}.") from None


def claimed(out: Path) -> set[str]:
    try:
        names = json.loads((out / LEDGER).read_bytes())
        return {name for name in names if not Path(name).anchor and ".." not in Path(name).parts}
    except (OSError, ValueError, TypeError):
        return set()


def remove_stale(out: Path, current: Iterable[str]) -> None:
    """Removes the kit's other files, and the folders that this leaves empty."""
    ours, kept = claimed(out), set(current)
    for name in ours - kept:
        with contextlib.suppress(OSError):
            (out / name).unlink(missing_ok=True)
            for folder in Path(name).parents[:-1]:
                (out / folder).rmdir()
    write_atomically(out / LEDGER, json.dumps(sorted(ours & kept), indent=0))


def write_atomically(path: Path, content: str | bytes) -> None:
    data = content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        unfinished.write_bytes(data)
        os.replace(unfinished, path)
    except BaseException:
        unfinished.unlink(missing_ok=True)
        raise
