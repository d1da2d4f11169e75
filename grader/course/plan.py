"""What one run of `grade` is asked to do."""

import argparse
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.course.lateness import deadline
from grader.course.roster.gradebook import Gradebook, read_gradebook
from grader.course.writing.output import Output
from grader.errors import UsageError
from grader.spec.assignment import Assignment
from grader.spec.assignment_file import load_assignment
from grader.spec.seeds import official_seed

_SAMPLE_CLASS = "sample-class"


@dataclass(frozen=True)
class Plan:
    """The command's options, checked, and with their defaults filled in."""

    assignment: Assignment
    seed: int
    due: datetime | None
    source: Path  # the submissions
    is_sample: bool
    book: Gradebook | None
    scale: bool
    adjustments: list[Path]
    output: Output
    afresh: bool
    jobs: int | None

    @property
    def paperwork(self) -> list[Path]:
        """The run's other files, any of which may lie among the submissions or in the spec."""
        paths = [self.output.path, *self.adjustments]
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
    output = Output(options.out or out, assignment.name)
    output.check_apart_from(source)

    return Plan(
        assignment=assignment,
        seed=official_seed(assignment, options.seed),
        due=deadline(assignment.late, options.due),
        source=source,
        is_sample=not options.submissions,
        book=_gradebook(options, assignment),
        scale=options.scale,
        adjustments=adjustments,
        output=output,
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


def _gradebook(options: argparse.Namespace, assignment: Assignment) -> Gradebook | None:
    if options.gradebook:
        return read_gradebook(options.gradebook, options.column, assignment)
    if options.column:
        raise UsageError("--column names a column of a gradebook. Give --gradebook too.")
    if options.scale:
        raise UsageError("--scale scales to a gradebook's column. Give --gradebook too.")
    return None
