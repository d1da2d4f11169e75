"""What one run of `grade` is asked to do."""

import argparse
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.course.gradebook import Gradebook, read_gradebook
from grader.course.lateness import deadline
from grader.course.output import CODE, STUDENTS
from grader.errors import UsageError
from grader.grading import load_assignment
from grader.spec.assignment import Assignment

_SAMPLE_CLASS = "sample-class"


@dataclass(frozen=True)
class Plan:
    """The command's options, checked, and with their defaults filled in."""

    assignment: Assignment
    is_default_assignment: bool
    seed: int | None  # without one, the output folder keeps its own
    due: datetime | None
    source: Path  # the submissions
    is_sample: bool
    book: Gradebook | None
    scale: bool | None  # None if neither --scale nor --no-scale is given
    zero_missing: bool
    replace_grades: bool
    adjustments: list[Path]
    out: Path
    afresh: bool
    jobs: int | None

    @property
    def paperwork(self) -> list[Path]:
        """The run's other files, any of which may lie among the submissions or in the spec."""
        paths = [self.out, *self.adjustments]
        if self.book:
            paths.append(self.book.sheet.table.path)
        return paths


def plan_from(options: argparse.Namespace) -> Plan:
    """Returns the plan, or raises UsageError for a wrong call."""
    assignment = load_assignment(options.assignment)
    if options.reveal:
        assignment = assignment.revealed()

    source, out, adjustments = options.submissions, Path("graded"), options.adjustments
    if not options.submissions:
        source, out = _sample_class(assignment), Path("graded-sample")
        adjustments = adjustments or list(source.glob("adjustments.csv"))
    out = options.out or out
    _refuse_writing_among(source, out)
    due = deadline(assignment.late, options.due)

    return Plan(
        assignment=assignment,
        is_default_assignment=options.assignment is None,
        seed=options.seed,
        due=due,
        source=source,
        is_sample=not options.submissions,
        book=_gradebook(options, assignment, due),
        scale=options.scale,
        zero_missing=options.zero_missing,
        replace_grades=options.replace_grades,
        adjustments=adjustments,
        out=out,
        afresh=options.afresh,
        jobs=options.jobs,
    )


def _sample_class(assignment: Assignment) -> Path:
    folder = assignment.folder / _SAMPLE_CLASS
    if not folder.is_dir():
        raise UsageError(
            f"{assignment.name} has no sample class. Name a folder or zip of submissions."
        )
    return folder


def _refuse_writing_among(submissions: Path, out: Path) -> None:
    folder, source = out.resolve(), submissions.resolve()
    is_a_student = source in folder.parents and any(folder.glob("*.py"))
    is_written_over = any(source.is_relative_to(folder / own) for own in (STUDENTS, CODE))
    if folder == source or is_written_over or is_a_student:
        raise UsageError(
            f"--out {out} would write among the submissions. Choose a folder of its own."
        )


def _gradebook(
    options: argparse.Namespace, assignment: Assignment, due: datetime | None
) -> Gradebook | None:
    if options.gradebook:
        return read_gradebook(options.gradebook, options.column, assignment, due)
    given = {
        "--column": options.column,
        "--scale": options.scale,
        "--no-scale": options.scale is False,
        "--zero-missing": options.zero_missing,
        "--replace-grades": options.replace_grades,
    }
    for option, is_given in given.items():
        if is_given:
            raise UsageError(f"{option} is about filling in a gradebook. Give --gradebook too.")
    return None
