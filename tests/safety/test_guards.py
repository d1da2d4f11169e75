"""The same things are refused, and the same things work, whatever the kernel lacks."""

import errno
import os
import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from kit import minekit, write
from sandbox_kit import linux_only, skip_unless_confined
from try_the_guards import try_probes

pytestmark = linux_only
LANDLOCK, SECCOMP = "landlock_create_ruleset", "seccomp"
GAPS = "reading deleting network permissions stopping leaving"


def without(calls):
    """Makes this process's kernel answer as one that lacks these system calls."""
    from seccompy import Filter

    kernel = Filter()
    for call in calls:
        kernel.errno(call, errno.ENOSYS)
    kernel.load()


@pytest.mark.parametrize(
    ("absent", "abi", "spawn", "gaps"),
    [
        ((), None, "", ""),
        ((), 1, "1", ""),
        ((LANDLOCK,), None, "", "reading deleting"),
        (("landlock_restrict_self",), None, "", "reading deleting"),
        ((SECCOMP,), 2, "", "network permissions stopping leaving"),
        ((LANDLOCK, SECCOMP), None, "1", GAPS),
    ],
)
def test_the_probes_and_the_gaps_that_are_named(tmp_path, absent, abi, spawn, gaps):
    import landlockpy

    skip_unless_confined()
    if abi:  # a library that sees an older kernel asks this one for no more than that would give
        if landlockpy.abi_version() < abi:
            pytest.skip(f"needs Landlock ABI {abi}")
        copy = shutil.copytree(Path(landlockpy.__file__).parent, tmp_path / "old" / "landlockpy")
        calls = copy / "_syscall.py"
        write(calls, f"{calls.read_text()}\nabi_version = lambda: {abi}\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "old"), "MINEKIT_SPAWN": spawn}
    run = partial(minekit, cwd=tmp_path, env=environment, preexec_fn=partial(without, absent))
    wrong, warned = try_probes(tmp_path, run)
    assert wrong == []
    assert re.findall("|".join(GAPS.split()), warned) == gaps.split()
    assert ("not code written to get round it" in warned) == bool(gaps)
