"""`minekit check`: one submission, with feedback in the terminal and in three files."""

import argparse
import json
import os
import stat
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader import DEFAULT_SEED, locations
from grader.errors import GraderError, UsageError
from grader.grading import error_result, load_assignment, open_grader
from grader.intake.files import Upload
from grader.intake.newer_python import notes_on_newer_python
from grader.intake.submission import (
    Submission,
    exact_names,
    read_submission,
    recorded_result,
    submission_of,
)
from grader.reports.console import Console
from grader.reports.html import render_report
from grader.reports.junit import render_junit
from grader.reports.screen import render_screen
from grader.reports.writing import cannot_write, not_ours, remove, write_atomically
from grader.result import Result
from grader.spec.assignment import Assignment
from grader.spec.assignment_file import bundled_names

REPORT = "report.html"
_OUTPUTS: dict[str, Callable[[Result], str]] = {
    "result.json": Result.to_json,
    REPORT: render_report,
    "junit.xml": render_junit,
}
_MARKER = ".minekit-check.json"  # shows that the reports in a folder are ours to replace
_ALL_PASSED, _POINTS_LOST, _GRADER_FAILED = 0, 1, 3


def run(options: argparse.Namespace) -> int:
    """Checks a submission, or replays a recorded grade, and gives the exit status."""
    earlier = recorded_result(options.path) if options.path else None
    assignment = _assignment(options.assignment, earlier)
    if options.reveal:
        assignment = assignment.revealed()
    path: Path = options.path or _default_path(assignment)
    out: Path = options.out or Path("feedback")
    seed = earlier.seed if earlier else DEFAULT_SEED
    if options.seed is not None:
        seed = options.seed

    submission, student = _work_at(path, earlier, assignment)
    _make_room(out, path)
    result = _graded(submission, student, assignment, seed, out)
    for name, render in _OUTPUTS.items():
        write_atomically(out / name, render(result))
    _show(render_screen(result, Console.of(sys.stdout), str(out / REPORT)))
    if earlier and result.status != "error":
        _show(_against(earlier, result))
    if os.environ.get("GITHUB_ACTIONS"):
        from grader.reports.github import publish

        publish(result, path)
    if result.status == "error":
        return _GRADER_FAILED
    return _POINTS_LOST if result.lost_points else _ALL_PASSED


def _work_at(path: Path, earlier: Result | None, assignment: Assignment) -> tuple[Submission, str]:
    """What a file, a folder, a zip or a recorded result holds, and whose it is."""
    if earlier:
        return submission_of(earlier, assignment), earlier.student
    try:
        if stat.S_ISREG(path.stat().st_mode):
            path.open("rb").close()
        elif not os.listdir(path):
            raise UsageError(f"{path} is an empty folder. Put {assignment.file} in it.")
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    named = Path(os.path.abspath(path))  # "." has no name
    submission = read_submission([Upload(named.name, path)], assignment, siblings=True)
    return submission, named.name if path.is_dir() else named.stem


def _make_room(out: Path, checked: Path) -> None:
    """Removes earlier reports, so that however this run ends, none passes for its own."""
    reports = [out / name for name in _OUTPUTS]
    if checked.is_file() and os.path.realpath(checked) in map(os.path.realpath, [out, *reports]):
        raise UsageError(f"The reports would be written over {checked}. Choose another --out.")
    for report in reports:
        if os.path.lexists(report) and not (out / _MARKER).exists():
            raise not_ours(report)
        try:
            remove(report)
        except OSError as error:
            raise cannot_write(report, error) from None
    write_atomically(out / _MARKER, json.dumps(list(_OUTPUTS)))


def _graded(work: Submission, student: str, assignment: Assignment, seed: int, out: Path) -> Result:
    try:
        with open_grader(assignment, seed, [out]) as grader:
            result = grader.grade(work, student)
    except GraderError as error:
        return error_result(assignment, seed, student, str(error))
    warnings = notes_on_newer_python(result.listings, assignment.python)
    return replace(result, notes=warnings + result.notes)


def _assignment(name: str | None, earlier: Result | None) -> Assignment:
    if not earlier:
        return load_assignment(name)
    if name or earlier.assignment in bundled_names():
        assignment = load_assignment(name or earlier.assignment)
        if assignment.name == earlier.assignment:
            return assignment
    raise UsageError(
        f"That result is for {earlier.assignment!r}. Give that spec folder as --assignment."
    )


def _against(earlier: Result, result: Result) -> str:
    """Says whether a replay came out as the recorded grade did."""
    recorded = {check.id: check.points for check in earlier.checks}
    changed = [check.id for check in result.checks if recorded.get(check.id) != check.points]
    if not changed:
        return "\nEvery check came out as recorded. Marks and lateness are not replayed.\n"
    return (
        f"\nThese checks came out otherwise than recorded: {', '.join(changed)}. The spec may have"
        f" changed. That grade came from kit {earlier.kit!a} on Python {earlier.python!a}.\n"
    )


def _default_path(assignment: Assignment) -> Path:
    found = list(filter(os.path.isfile, exact_names(assignment)))
    if found:  # the folder may hold anything, so it is read only if files have to be compared
        is_alone = len(found) == 1 and not any(map(os.path.isfile, assignment.protected))
        return Path(found[0]) if is_alone else Path()
    checkout = locations.STARTERS.parent
    if Path.cwd().resolve().is_relative_to(checkout) and assignment.starter.is_dir():
        return assignment.starter
    raise UsageError(
        f"There is no {assignment.file} in this folder. Say what to check: minekit check PATH"
    )


def _show(screen: str) -> None:
    try:
        print(screen, end="", flush=True)
    except BrokenPipeError:  # as under `| head`; Python would try again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
