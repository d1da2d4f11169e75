"""The checker as it travels in a bundle: a folder that runs on any Python, with no install.

start.py          starts the checker, with only this folder and the standard library in reach
grader/           the parts of the kit that are listed below
site-packages/    the packages that those run on, as they are installed beside the kit
assignment/       the copy of the spec
checksums.json    added last, by `with_checksums`

A bundle must run on every supported Python and system. So it also gets the packages that only
other computers need, and nothing that was compiled for this one.
"""

import json
import sys
import zlib
from collections.abc import Iterable, Iterator
from importlib import metadata
from itertools import product
from pathlib import PurePosixPath
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from grader import locations
from grader.bundles.packing import Files, read_folder, within
from grader.errors import UsageError
from grader.reports.text import prose
from grader.spec.assignment import Assignment

CHECKSUMS = "checksums.json"


class Contents(NamedTuple):
    """What one kind of bundle carries."""

    parts: tuple[str, ...]  # files and folders under grader/; the modules at its top always come
    packages: tuple[str, ...]  # whatever these require comes along


_GRADING = ("checks", "feedback", "intake", "reports", "sandbox", "spec")
_STARTING = ("bundles/__init__.py", "bundles/start.py")
_CHECK_COMMAND = ("commands/__init__.py", "commands/check.py")
_PACKAGES = (
    "charset-normalizer",
    "colorama",
    "gradescope-utils",
    "jinja2",
    "landlockpy",
    "pytest",
    "pytest-timeout",
    "seccompy",
    "tomli",
)
IN_A_HANDOUT = Contents(
    (*_GRADING, *_STARTING, *_CHECK_COMMAND, "bundles/in_handout.py"), _PACKAGES
)
ON_GRADESCOPE = Contents(
    (*_GRADING, *_STARTING, "course", "bundles/on_gradescope.py"),  # `course` has the late policy
    (*_PACKAGES, "tzdata"),  # the image has no time zones, and a deadline may name one
)
_GAME = "minesweeper"  # a folder that comes only if the spec's programs mention it

# Most of Pygments is for other languages. Of these folders, only the named modules come.
_THINNED = {
    "pygments/lexers": ("__init__", "_mapping", "diff", "python"),
    "pygments/formatters": ("__init__", "_mapping", "html", "terminal"),
    "pygments/styles": ("__init__", "_mapping", "default"),
}
# Some packages come compiled, and each of those falls back on its .py files.
_UNWANTED_ENDINGS = (".so", ".pyd", ".dll", ".dylib", ".pyc", ".c", ".pyi")
# These tell how the package was installed here, which is untrue of the copy.
_INSTALLERS_NOTES = ("RECORD", "INSTALLER", "REQUESTED", "WHEEL", "direct_url.json")

_PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14", "3.15")
_SYSTEMS = (
    {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
)


def copy_checker(spec: Files, contents: Contents) -> Files:
    """Gives the checker's folder."""
    parts = list(contents.parts)
    if any(_GAME.encode() in data for name, data in spec.items() if name.endswith(".py")):
        parts.append(_GAME)
    kit = {}
    for name, data in read_folder(locations.PACKAGE, ["bundled"]).items():  # it holds solutions
        if "/" not in name or any(map(PurePosixPath(name).is_relative_to, parts)):
            kit[name] = data

    files = {"start.py": kit["bundles/start.py"]} | within("grader", kit)
    for package in _with_requirements(contents.packages):
        files |= within("site-packages", _files_of(package))
    return files | within("assignment", spec)


def with_checksums(files: Files, folder: str) -> Files:
    """Adds the checksum of every file, in the checker's `folder`.

    They tell an edited handout from an untouched one, and one version of a bundle from the next.
    """
    checksums = {name: zlib.crc32(data) for name, data in sorted(files.items())}
    return files | {f"{folder}/{CHECKSUMS}": json.dumps(checksums, indent=0).encode()}


def show_warnings(assignment: Assignment, more: Iterable[str] = ()) -> None:
    """Prints the warnings that hold for any bundle, and then `more`."""
    warnings = list(_version_warnings())
    if not assignment.has_solution:
        warnings.append(
            f"there is no {assignment.solution / assignment.file}, "
            "so nothing shows that the checks can be passed."
        )
    for warning in (*warnings, *more):
        print(f"Warning: {prose(warning)}", file=sys.stderr)


def _version_warnings() -> Iterator[str]:
    """Names each installed package that is too new for the oldest Python that students may have."""
    oldest = _PYTHONS[0]
    for package in _with_requirements(_PACKAGES):
        for needed in package.metadata.get_all("Requires-Python", []):
            if f"{oldest}.99" not in SpecifierSet(needed):  # its latest patch release
                yield (
                    f"{package.name} {package.version} needs Python {needed}, so this bundle may "
                    f"not run on {oldest}. Make it with a kit that is installed on {oldest}."
                )


def _with_requirements(names: Iterable[str]) -> list[metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = list(names)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in found:
            continue
        found[name] = _installed(name)
        for line in found[name].requires or []:
            requirement = Requirement(line)
            if _is_needed_somewhere(requirement):
                waiting.append(requirement.name)
    return list(found.values())


def _installed(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise UsageError(
            f"A bundle carries the package {name}, which is not installed here. "
            f"Run `python -m pip install {name}`, or install the kit again."
        ) from None


def _is_needed_somewhere(requirement: Requirement) -> bool:
    if requirement.marker is None:
        return True
    for python, system in product(_PYTHONS, _SYSTEMS):
        computer = {"python_version": python, "python_full_version": f"{python}.0", "extra": ""}
        if requirement.marker.evaluate(computer | system):
            return True
    return False


def _files_of(package: metadata.Distribution) -> Files:
    files = {}
    try:
        for path in package.files or []:
            is_command = ".." in path.parts  # such as ../../../bin/pytest
            if is_command or path.suffix in _UNWANTED_ENDINGS or path.name in _INSTALLERS_NOTES:
                continue
            wanted = _THINNED.get(path.parent.as_posix())
            if wanted is None or path.stem in wanted:
                files[path.as_posix()] = path.read_binary()
    except OSError as error:
        raise UsageError(
            f"Cannot copy {error.filename}: {error.strerror}. Install {package.name} again."
        ) from None
    if not any(name.endswith(".py") for name in files):
        raise UsageError(
            f"{package.name} was installed without a list of its files, so it cannot be copied. "
            "Install the kit with pip, in a virtual environment."
        )
    return files
