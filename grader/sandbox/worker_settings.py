"""What a worker is told when it starts: its limits, and what it may import and read."""

import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader import locations
from grader.errors import GraderError
from grader.spec.assignment import Assignment

_ALWAYS_AT_HAND = {"pytest", "pytest_timeout", "gradescope_utils"}  # the template imports these
_SITE_FOLDER = "-packages"  # as in site-packages and dist-packages
_EXTENSION_FOLDERS = ("lib-dynload", "DLLs")


def settings_for(
    assignment: Assignment, private: Sequence[Path], imported_by_tests: Sequence[str] | None
) -> dict[str, Any]:
    """The settings, as JSON can hold them. `private` names more folders that are to be closed."""
    imported = {name.partition(".")[0] for name in imported_by_tests or ()}
    installed = sorted(imported - sys.stdlib_module_names - _ALWAYS_AT_HAND)
    packages = _folders_with([*assignment.packages, *installed])
    secrets = [locations.PACKAGE, locations.SPECS, locations.SOLUTIONS, assignment.folder, *private]
    for folder in _installation_folders():
        if folder in packages:
            secrets.append(Path(folder, "grader"))
        else:
            secrets.append(Path(folder))
    return {
        "limits": vars(assignment.limits),
        "packages": assignment.packages,
        "runs_tests": imported_by_tests is not None,
        "imported_by_tests": list(imported_by_tests or ()),
        "student_path": [*_standard_path(), *packages],
        "readable": [*_standard_path(), os.path.join(sys.base_prefix, "lib"), *packages],
        "private": [os.path.abspath(path) for path in secrets],
    }


def boot_path() -> list[str]:
    """Where a new process finds the worker's own modules."""
    return [*_standard_path(), str(locations.PACKAGE.parent), *_package_path()]


def other_user() -> tuple[int, int] | None:
    """The user and group that `MINEKIT_WORKER_USER` names, if we are root and can become them."""
    name = os.environ.get("MINEKIT_WORKER_USER")
    if sys.platform == "win32" or not name or os.geteuid() != 0:
        return None
    import pwd

    try:
        user = pwd.getpwnam(name)
    except KeyError:
        raise GraderError(f"MINEKIT_WORKER_USER is {name!r}, but there is no such user.") from None
    return user.pw_uid, user.pw_gid


def _folders_with(packages: Sequence[str]) -> list[str]:
    """A folder on PYTHONPATH may be the course's own, so it counts only if a package is in it."""
    if not packages:
        return []
    folders = []
    for folder in _package_path():
        if folder.endswith(_SITE_FOLDER) or any(_holds(folder, package) for package in packages):
            folders.append(folder)
    return folders


def _holds(folder: str, package: str) -> bool:
    name = package.partition(".")[0]
    return Path(folder, name).is_dir() or Path(folder, f"{name}.py").is_file()


def _installation_folders() -> set[str]:
    """All the places where the kit could be installed, in this environment or in its base."""
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    in_base = [*site.getsitepackages([sys.base_prefix]), sysconfig.get_path("purelib", vars=base)]
    return {*_package_path(), *in_base}


def _standard_path() -> list[str]:
    extensions = [path for path in sys.path if os.path.basename(path) in _EXTENSION_FOLDERS]
    return [os.path.dirname(os.__file__), *extensions]


def _package_path() -> list[str]:
    """Where other packages are: the site folders and PYTHONPATH."""
    python_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    named = set(map(os.path.abspath, python_path))
    folders = map(os.path.abspath, filter(None, sys.path))
    return [folder for folder in folders if folder.endswith(_SITE_FOLDER) or folder in named]
