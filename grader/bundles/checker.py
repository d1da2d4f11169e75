"""The checker as it travels in a bundle: a folder that runs on any Python, with no install.

start.py          starts the checker, with only this folder and the standard library in reach
grader/           the parts of the kit that are listed below
site-packages/    the packages that those run on, as they are installed beside the kit
assignment/       the copy of the spec

A bundle must run on every supported Python and system. So it also gets the packages that only
other computers need, and nothing that was compiled for this one.
"""

import ast
import contextlib
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import PurePosixPath

import tomli_w
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from grader import DEFAULT_SEED, locations
from grader.bundles.packing import Files, read_folder, within
from grader.checks.sources import Sources
from grader.errors import UsageError
from grader.instructors_programs import Key
from grader.spec.assignment import Assignment, Check
from grader.spec.assignment_file import FILE_NAME
from grader.spec.settings import read_settings
from grader.texts import prose

# Files and folders under grader/. The modules at its top always come.
_GRADING = ("checks", "feedback", "intake", "reports", "sandbox", "spec")
_STARTING = ("bundles/__init__.py", "bundles/start.py")
_CHECK_COMMAND = ("commands/__init__.py", "commands/check.py")
_LATE_POLICY = ("course/__init__.py", "course/lateness.py", "course/times.py")
IN_A_HANDOUT = (*_GRADING, *_STARTING, *_CHECK_COMMAND, "bundles/in_handout.py")
ON_GRADESCOPE = (*_GRADING, *_STARTING, *_LATE_POLICY, "bundles/on_gradescope.py")
_GAME = "minesweeper"  # a folder that comes only if the spec's programs mention it

_PACKAGES = (  # whatever these require comes along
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

# Most of Pygments is for other languages. Of these folders, only the named modules come.
_THINNED = {
    "pygments/lexers": ("__init__", "_mapping", "diff", "python"),
    "pygments/formatters": ("__init__", "_mapping", "html", "terminal"),
    "pygments/styles": ("__init__", "_mapping", "default"),
}
# Some of those packages come compiled, and each falls back on its .py files.
_COMPILED = (".so", ".pyd", ".dll", ".dylib")
_UNWANTED_ENDINGS = (*_COMPILED, ".pyc", ".c", ".pyi")
# These tell how the package was installed here, which is untrue of the copy.
_INSTALLERS_NOTES = ("RECORD", "INSTALLER", "REQUESTED", "WHEEL", "direct_url.json")
_OLDEST_PYTHON = "3.10"


def copy_checker(spec: Files, kit_parts: tuple[str, ...], assignment: Assignment) -> Files:
    """Gives the checker's folder."""
    parts = list(kit_parts)
    if any(_GAME.encode() in data for name, data in spec.items() if name.endswith(".py")):
        parts.append(_GAME)
    kit = {}
    for name, data in read_folder(locations.PACKAGE, ["bundled"]).items():  # it holds solutions
        if "/" not in name or any(map(PurePosixPath(name).is_relative_to, parts)):
            kit[name] = data

    files = {"start.py": kit["bundles/start.py"]} | within("grader", kit)
    # Gradescope's image has no time zones, and a deadline may name one.
    zones = ["tzdata"] if kit_parts == ON_GRADESCOPE else []
    for package in _with_requirements([*_PACKAGES, *zones, *_needed_by_tests(assignment)]):
        files |= within("site-packages", _files_of(package))
    return files | within("assignment", spec)


def copy_spec(assignment: Assignment, left_out: list[Check]) -> Files:
    """Gives assignment.toml, the tests, the files that they use, and an untouched starter.

    Where checks are left out, files are written afresh, so that no comment tells of one.
    """
    sources = Sources(assignment)
    hidden = [check.test for check in left_out]
    trees = sources.without(hidden, [check.test for check in assignment.visible_checks])
    files = sources.data_for(trees)
    if hidden and files:
        with Key(assignment, DEFAULT_SEED) as key:
            files = sources.data_for(trees, key.plan.files_only_of(hidden))
    for file, tree in trees.items():
        listed = sources.doctests.get(file)
        if listed is None:
            files[file] = (f"{ast.unparse(tree)}\n" if hidden else sources.texts[file]).encode()
        elif not any(test.startswith(f"{file}::") for test in hidden):
            files[listed] = assignment.path_of_test(listed).read_bytes()
    for listed in assignment.tests:
        if listed.startswith("starter/") and listed not in files:
            raise UsageError(f"The examples in {listed} cannot be hidden, since students get it.")

    settings = read_settings(assignment.folder / FILE_NAME, lambda top: top).values
    settings["name"] = assignment.name  # it may have come from the folder's name
    for check in left_out:
        settings.get("checks", {}).pop(check.id, None)
    if assignment.tests:
        settings["tests"] = [path for path in assignment.tests if path in files]
    if left_out:
        settings["hidden_points"] = sum(check.points for check in left_out)
    files[FILE_NAME] = tomli_w.dumps(settings).encode()
    return files | within("starter", starter_files(assignment))


def starter_files(assignment: Assignment) -> Files:
    """Gives the starter. If it lacks the student's file, that is made with empty functions."""
    parts = ["# Name:\n"]
    for name, parameters in assignment.functions.items():
        parts.append(f"def {name}({', '.join(parameters)}):\n    pass\n")
    blank = {assignment.file: "\n\n".join(parts).encode()}
    return blank | read_folder(assignment.starter, ["feedback"])


def show_warnings(assignment: Assignment, more: Iterable[str] = ()) -> None:
    """Prints the warnings that hold for any bundle, and then `more`."""
    warnings = []
    for package in _with_requirements(_PACKAGES):
        needed = "".join(package.metadata.get_all("Requires-Python", []))
        if f"{_OLDEST_PYTHON}.99" not in SpecifierSet(needed):  # its latest patch release
            warnings.append(
                f"{package.name} {package.version} needs Python {needed}, so this bundle may not "
                f"run on {_OLDEST_PYTHON}. Make it with a kit that is installed on that Python."
            )
    if not assignment.has_solution:
        solution = assignment.solution / assignment.file
        warnings.append(f"there is no {solution}, so nothing shows that the checks can be passed.")
    for warning in (*warnings, *more):
        print(f"Warning: {prose(warning)}", file=sys.stderr)


def _needed_by_tests(assignment: Assignment) -> Iterator[str]:
    """The installed packages that the tests import, but for those that students install."""
    ours = {package.name for package in _with_requirements(_PACKAGES)}
    imported = {name.partition(".")[0] for name in Sources(assignment).imports}
    imported -= {name.partition(".")[0] for name in assignment.packages}
    for module in sorted(imported - sys.stdlib_module_names):
        for package in _with_requirements(metadata.packages_distributions().get(module, [])):
            is_compiled = any(path.suffix in _COMPILED for path in package.files or [])
            if is_compiled and package.name not in ours:
                raise UsageError(
                    f"The tests import {module}, which a bundle cannot carry, since it needs "
                    f'compiled code. Add "{module}" to `packages` in {FILE_NAME}.'
                )
            yield package.name


def _with_requirements(names: Iterable[str]) -> list[metadata.Distribution]:
    """What only other systems and Pythons need comes too, since the kit itself requires it."""
    found: dict[str, metadata.Distribution] = {}
    waiting = list(map(Requirement, names))
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if name in found or "extra" in str(requirement.marker):
            continue
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = metadata.distribution(name)
            waiting += map(Requirement, found[name].requires or [])
        if name not in found and not requirement.marker:
            raise UsageError(
                f"A bundle carries the package {name}, which is not installed here. "
                f"Run `python -m pip install {name}`, or install the kit again."
            )
    return list(found.values())


def _files_of(package: metadata.Distribution) -> Files:
    files = {}
    for path in package.files or []:
        is_command = ".." in path.parts  # such as ../../../bin/pytest
        if is_command or path.suffix in _UNWANTED_ENDINGS or path.name in _INSTALLERS_NOTES:
            continue
        if path.stem in _THINNED.get(path.parent.as_posix(), [path.stem]):
            files[path.as_posix()] = path.read_binary()
    if not any(name.endswith(".py") for name in files):
        raise UsageError(
            f"{package.name} was installed without a list of its files, so it cannot be copied. "
            "Install the kit with pip, in a virtual environment."
        )
    return files
