"""The part of a spec folder that travels in a bundle. No solution or wrong program is in it."""

import ast

import tomli_w

from grader.bundles.packing import Files, read_folder, within
from grader.checks.sources import Sources
from grader.errors import UsageError
from grader.spec.assignment import Assignment, Check
from grader.spec.assignment_file import FILE_NAME
from grader.spec.settings import Table, read_settings


def copy_spec(assignment: Assignment, *, with_hidden: bool) -> Files:
    """Gives assignment.toml, the tests, the files that they use, and an untouched starter."""
    left_out = []
    if not with_hidden:
        left_out = [check for check in assignment.checks if check.hidden]
    if len(left_out) == len(assignment.checks):
        raise UsageError(
            "Every check is hidden, so students would have nothing to run. "
            "Leave at least one visible."
        )
    files = _tests(assignment, left_out) | within("starter", starter_files(assignment))
    listed = [path for path in assignment.tests if path in files]
    files[FILE_NAME] = _settings(assignment, left_out, listed)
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


def _tests(assignment: Assignment, left_out: list[Check]) -> Files:
    """Where tests are left out, the files are written afresh, so that no comment tells of one."""
    sources = Sources(assignment)
    hidden = [check.test for check in left_out]
    trees = sources.without(hidden, [check.test for check in assignment.visible_checks])
    files = sources.data_for(trees)
    for file, tree in trees.items():
        listed = sources.doctests.get(file)
        has_hidden = any(test.startswith(f"{file}::") for test in hidden)
        if listed is None:
            files[file] = (f"{ast.unparse(tree)}\n" if hidden else sources.texts[file]).encode()
        elif not has_hidden:
            files[listed] = assignment.path_of_test(listed).read_bytes()
        elif listed.startswith("starter/"):
            raise UsageError(f"The examples in {listed} cannot be hidden, since students get it.")
    return files


def _settings(assignment: Assignment, left_out: list[Check], listed: list[str]) -> bytes:
    """assignment.toml, written afresh so that no comment tells of a hidden check."""

    def as_written(top: Table) -> Table:
        return top

    settings = read_settings(assignment.folder / FILE_NAME, as_written).values
    settings["name"] = assignment.name  # it may have come from the folder's name
    for check in left_out:
        settings.get("checks", {}).pop(check.id, None)
    if assignment.tests:
        settings["tests"] = listed
    if left_out:
        settings["hidden_points"] = sum(check.points for check in left_out)
    return tomli_w.dumps(settings).encode()
