"""Runs the instructor's programs before a spec is bundled.

The solution must pass and the starter must not. The answers of the solution and of the wrong
programs are recorded, since their code stays behind.
"""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.bundles.packing import Files, read_folder, within, write_folder
from grader.errors import GraderError, UsageError
from grader.grading import Grader, load_assignment, record_answers, with_grader
from grader.intake.files import Upload
from grader.intake.submission import read_submission
from grader.reports.text import prose
from grader.result import Result
from grader.spec.assignment import RECORDING_FILE, Assignment


@contextlib.contextmanager
def unpacked(spec: Files, original: Assignment) -> Iterator[Assignment]:
    """Loads a bundle's copy of a spec from a temporary folder. Errors name the original folder."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        write_folder(folder, spec)
        try:
            # Under the name `library`, the kit's own solution would stand in. A bundle has none.
            yield replace(load_assignment(str(folder)), name="trial")
        except (UsageError, GraderError) as error:
            message = str(error).replace(str(folder), str(original.folder))
            if "FileNotFoundError" in message:
                message += ". A bundle holds only the data files whose names stand in the tests."
            raise UsageError(message) from None


def with_answers(spec: Files, original: Assignment, seed: int) -> Files:
    """Adds the recorded answers to a copy of a spec, once the solution has passed every check.

    They are recorded with the copy's own checks.py, so none belongs to a check that was left out.
    """
    if not original.has_solution:
        return spec
    _try_original(original, seed)
    programs = within("solution", read_folder(original.solution))
    if (original.folder / "mistakes").is_dir():
        programs |= within("mistakes", read_folder(original.folder / "mistakes"))
    with unpacked(spec | programs, original) as complete:
        return spec | {RECORDING_FILE: record_answers(complete, seed)}


def _try_original(assignment: Assignment, seed: int) -> None:
    def work(grader: Grader) -> None:
        _try_solution(grader, assignment)

    with_grader(assignment.revealed(), seed, [], work)


def try_copy(copy: Assignment, original: Assignment, seed: int) -> dict[str, str]:
    """Refuses a copy that the solution fails or the starter passes. Gives each check's label."""

    def work(grader: Grader) -> Result:
        starter = _grade_folder(grader, copy.starter)
        _try_solution(grader, original)
        return starter

    starter = with_grader(copy.revealed(), seed, [], work)
    if starter.score and not _lost_checks(starter):
        raise UsageError(
            f"{original.starter / original.file} passes the checks. "
            "Put the empty starter back first."
        )
    return {check.id: check.label for check in starter.checks}


def _try_solution(grader: Grader, original: Assignment) -> None:
    if not original.has_solution:
        return
    result = _grade_folder(grader, original.solution)
    problems = _lost_checks(result)
    for deduction in result.deductions:
        if deduction.id != "no-name":  # a solution is nobody's
            problems.append(deduction.message)
    if problems:
        raise UsageError(
            f"{original.solution / original.file} does not get full marks, so students could not "
            f"either. {_first_line(problems[0])} Run `minekit verify` to see more."
        )


def _grade_folder(grader: Grader, folder: Path) -> Result:
    submission = read_submission([Upload(folder.name, folder)], grader.assignment)
    result = grader.grade(submission, folder.name)
    if result.status == "error":
        cause = result.message.strip().splitlines()[-1]
        raise UsageError(f"No bundle was made, since the {folder.name} cannot be graded: {cause}")
    return result


def _lost_checks(result: Result) -> list[str]:
    """A sentence for each check that was not passed, other than a bonus that was not attempted."""
    lost = []
    for check in result.checks:
        is_untried_bonus = check.bonus and check.status == "skipped"
        if check.status != "passed" and not is_untried_bonus:
            lost.append(f"It loses the check {check.id}: {check.message}")
    return lost


def _first_line(text: str) -> str:
    return prose(text).partition("\n")[0]
