"""The part of a spec folder that travels in a bundle. No solution or wrong program is in it."""

import ast
import re
from pathlib import PurePosixPath

import tomli_w

from grader.bundles.files import Files, read_folder, within
from grader.bundles.hiding import without_tests
from grader.bundles.in_handout import KEY_FILE
from grader.decoding import decode
from grader.errors import UsageError
from grader.spec.assignment import Assignment, Check
from grader.spec.assignment_file import FILE_NAME
from grader.spec.settings import Table, read_settings

CHECKS_FILE = "checks.py"

_NEVER_DATA = (
    "solution",
    "mistakes",
    "samples",
    "sample-class",
    "starter",
    "handout.md",
    CHECKS_FILE,
    KEY_FILE,
    FILE_NAME,
)


def copy_spec(assignment: Assignment, *, with_hidden: bool) -> Files:
    """Gives assignment.toml, checks.py, the data files that it names, and an untouched starter."""
    left_out = []
    if not with_hidden:
        left_out = [check for check in assignment.checks if check.hidden]
    if len(left_out) == len(assignment.checks):
        raise UsageError(
            "Every check is hidden, so students would have nothing to run. "
            "Leave at least one visible."
        )
    all_checks = _read_checks(assignment)
    checks = all_checks
    if left_out:
        checks = without_tests(all_checks, {check.test_name for check in left_out})

    files = _data_files(assignment, checks, all_checks)
    files |= within("starter", starter_files(assignment))
    files[FILE_NAME] = _settings(assignment, left_out)
    files[CHECKS_FILE] = checks.encode()
    return files


def starter_files(assignment: Assignment) -> Files:
    """Gives the starter. If it lacks the student's file, that is made with empty functions."""
    files = {}
    if assignment.starter.is_dir():
        files = read_folder(assignment.starter, ["feedback"])
    parts = ["# Name:\n"]
    for name, parameters in assignment.functions.items():
        parts.append(f"def {name}({', '.join(parameters)}):\n    pass\n")
    files.setdefault(assignment.file, "\n\n".join(parts).encode())
    return files


def _read_checks(assignment: Assignment) -> str:
    source = decode(assignment.checks_file.read_bytes())
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise UsageError(
            f"{assignment.checks_file} cannot be loaded: line {error.lineno}: {error.msg}"
        ) from None
    return source


def _settings(assignment: Assignment, left_out: list[Check]) -> bytes:
    """assignment.toml, written afresh so that no comment tells of a hidden check."""

    def as_written(top: Table) -> Table:
        return top

    settings = read_settings(assignment.folder / FILE_NAME, as_written).values
    settings["name"] = assignment.name  # it may have come from the folder's name
    for check in left_out:
        del settings["checks"][check.id]
    if left_out:
        settings["hidden_points"] = sum(check.points for check in left_out)
    return tomli_w.dumps(settings).encode()


def _data_files(assignment: Assignment, checks: str, all_checks: str) -> Files:
    """The files and folders beside checks.py that the shipped `checks` name."""
    named = _file_names_in(checks)
    secret = _file_names_in(all_checks) - named
    unnamed = [path.name for path in assignment.folder.iterdir() if path.name not in named]
    files = {}
    for name, data in read_folder(assignment.folder, [*_NEVER_DATA, *unnamed]).items():
        if secret.isdisjoint(PurePosixPath(name).parts):
            files[name] = data
    return files


def _file_names_in(source: str) -> set[str]:
    """Whatever might name a file: each part of a string between slashes, and each import."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(value=str(text)):
                names.update(re.split(r"[/\\]", text))
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
                names.add(f"{module}.py")
    return names
