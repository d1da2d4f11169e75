"""One run of `grade`: what it is asked to do, where it writes, and what it has to tell."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from grader.course.entries import Unpacker
from grader.course.history import read_history
from grader.course.lateness import deadline
from grader.course.output import CODE, STUDENTS, Output
from grader.errors import UsageError
from grader.grading import load_assignment


class Run:
    """What every stage needs. Making one raises UsageError for a wrong call, and writes nothing."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.assignment = load_assignment(options.assignment)
        if options.reveal:
            self.assignment = self.assignment.revealed()
        self.due = deadline(self.assignment.late, options.due)
        self.unpacker = Unpacker(self.assignment, scratch)
        self.notices: dict[str, list[str]] = {}  # each text, with whom or what it concerns

        self.is_sample = not options.submissions
        self.source: Path = options.submissions or self.assignment.folder / "sample-class"
        self.adjustments: list[Path] = options.adjustments
        if self.is_sample:
            if not self.source.is_dir():
                lack = f"{self.assignment.name} has no sample class."
                raise UsageError(f"{lack} Name a folder or zip of submissions.")
            self.tell(
                "This is the model-written sample class. Name a folder or zip to grade yours."
            )
            self.adjustments = self.adjustments or list(self.source.glob("adjustments.csv"))
        out = options.out or Path("graded-sample" if self.is_sample else "graded")
        _refuse_writing_among(self.source, out)
        # The run's other files, any of which may lie among the submissions or in the spec.
        self.paperwork: list[Path] = list(filter(None, [out, options.gradebook, *self.adjustments]))
        self.output = Output(out, self.assignment.name)
        self.history = read_history(self.output, self.assignment)

    def tell(self, text: str, about: Iterable[str] | None = None) -> None:
        """Adds a notice for the terminal and the class page, unless it is `about` nobody."""
        items = list(about or ())
        if items or about is None:
            self.notices.setdefault(text, []).extend(items)


def _refuse_writing_among(submissions: Path, out: Path) -> None:
    folder, source = out.resolve(), submissions.resolve()
    is_a_student = source in folder.parents and any(folder.glob("*.py"))
    is_written_over = any(source.is_relative_to(folder / own) for own in (STUDENTS, CODE))
    if folder == source or is_written_over or is_a_student:
        raise UsageError(f"--out {out} would write among the submissions. Choose another folder.")
