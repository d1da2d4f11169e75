"""Grades the class in the pool, but only the work that has changed, and writes each one's files.

A grading process keeps nothing of one student for the next, and an error is never stored.
"""

import contextlib
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TextIO, TypeVar

from grader.course.copies.fingerprint import fingerprint
from grader.course.entries import Unpacker
from grader.course.output import CODE, REPORT, RESULT, STUDENTS, Output, digest
from grader.course.pages.paper import render_sheet
from grader.course.pages.summary import WORK_GONE, summarise
from grader.course.plan import Plan
from grader.course.policy import Terms, final_error, final_result
from grader.course.pool import Job, available_cores, most_jobs, run_pool
from grader.course.store import Outcome, Store, Stored, conditions
from grader.course.students import Student, folded, roster_order, safe_name
from grader.errors import GraderError, UsageError
from grader.grading import Grader, error_result
from grader.intake.submission import Submission
from grader.reports.console import Console
from grader.reports.html import render_report
from grader.reports.screen import render_screen
from grader.reports.text import counted
from grader.reports.writing import encoded
from grader.result import Listing, Result
from grader.spec.assignment import Assignment

T = TypeVar("T")

_BAR_WIDTH = 30  # characters; the whole line then fits 80 columns
_REDRAW_SECONDS = 0.1  # as often as the eye can follow
# The first students also pay for starting up, so an estimate waits for more time and more students.
_SECONDS_BEFORE_ESTIMATE = 2
_DONE_BEFORE_ESTIMATE = 2


def grade_class(
    plan: Plan,
    seed: int,
    everyone: Sequence[Terms],
    unpacker: Unpacker,
    output: Output,
    class_files: Sequence[str],
) -> list[Outcome]:
    """Brings each student's files up to date, and returns the outcomes in the roster's order.

    The `class_files` are removed before any report changes. Otherwise a run that stops halfway
    would leave old grades standing beside new reports.
    """
    _warn_of_older_python(plan.assignment)
    run_files = [plan.source, *plan.paperwork]
    same = conditions(plan.assignment, seed, run_files)
    batch = _Batch(plan.assignment, same, plan.afresh, unpacker, Store(output.path))
    batch.store.keep_only(terms.student.folder for terms in everyone)
    job = Job(plan.assignment, seed, [*run_files, unpacker.scratch], batch.grade, batch.reuse)

    progress = Progress(len(everyone), sys.stderr)
    answers = run_pool(job, everyone, _jobs(plan.jobs), partial(_warn_of_gaps, progress))
    outcomes = {}
    with contextlib.closing(answers):  # the pool must stop before the folder is unlocked
        for terms, done in progress.following(answers):
            if isinstance(done, GraderError):
                failed = error_result(plan.assignment, seed, terms.student.id, str(done))
                done = batch.lost(terms, failed)
            if done.files:
                output.remove(class_files)
                class_files = ()
                _write(output, terms.student.folder, done.files)
            outcomes[terms.student.id] = done.outcome
    return [outcomes[id] for id in sorted(outcomes, key=roster_order)]


def _write(output: Output, folder: str, files: dict[str, bytes]) -> None:
    output.remove(set(output.names_in(f"{CODE}/{folder}")) - files.keys())
    for name, content in files.items():
        try:
            output.write(name, content)
        except UsageError:
            if not name.startswith(CODE):  # no name that a student chose may stop the class
                raise


class _Done(NamedTuple):
    outcome: Outcome
    files: dict[str, bytes]  # none, if those in the output folder are up to date


class _NotStored(Exception):
    """There is no stored result for this work, and this process has no grader."""


@dataclass(frozen=True)
class _Batch:
    """What the grading of every student has in common."""

    assignment: Assignment
    conditions: str  # a digest; results from other conditions are never reused
    afresh: bool  # nor is any other
    unpacker: Unpacker
    store: Store

    def reuse(self, terms: Terms) -> _Done | None:
        """Returns None if the student's work needs grading."""
        try:
            return self.grade(None, terms)
        except _NotStored:
            return None

    def grade(self, grader: Grader | None, terms: Terms) -> _Done:
        """Reaches one student's result, with as little work as the store allows."""
        student = terms.student
        submissions = [self.unpacker.read(attempt.files) for attempt in student.attempts]
        inputs = self._inputs(terms, submissions)
        stored = None if self.afresh else self.store.load(student.folder)
        if stored and stored.inputs == inputs and self.store.is_intact(stored):
            return _Done(stored.outcome, {})

        results = _Results(self.conditions, grader, stored)
        result = final_result(self.assignment, terms, submissions, partial(results.of, student.id))
        if results.has_error:
            inputs = ""  # which nothing equals, so the next run tries again
        is_an_attempt = any(check.points for check in result.checks) or any(
            submission.holds_work(self.assignment) for submission in submissions
        )
        return self._rendered(student, result, results.graded, inputs, is_an_attempt)

    def lost(self, terms: Terms, error: Result) -> _Done:
        """Returns the outcome of a student on whose work the grading process was lost."""
        result = final_error(self.assignment, terms, error)
        return self._rendered(terms.student, result, {}, inputs="", is_an_attempt=True)

    def _inputs(self, terms: Terms, submissions: Sequence[Submission]) -> str:
        """The work counts by its content, wherever it lies in the download."""
        attempts = tuple(replace(attempt, files=()) for attempt in terms.student.attempts)
        terms = replace(terms, student=replace(terms.student, attempts=attempts))
        return digest(ascii((self.conditions, terms, submissions)))

    def _rendered(
        self,
        student: Student,
        result: Result,
        graded: dict[str, str],
        inputs: str,
        is_an_attempt: bool,
    ) -> _Done:
        folder = student.folder
        files = {
            f"{STUDENTS}/{folder}/{REPORT}": encoded(render_report(result)),
            f"{STUDENTS}/{folder}/{RESULT}": encoded(result.to_json()),
        }
        for name, text in code_files(result.listings, self.assignment).items():
            files[f"{CODE}/{folder}/{name}"] = encoded(text)
        outcome = Outcome(
            summarise(result, folder),
            fingerprint(result.listings, self.assignment),
            _work_digest(result),
            is_an_attempt,
        )
        digests = {name: digest(content) for name, content in files.items()}
        sheet, text = handed_back(student, result)
        self.store.save(folder, Stored(digests, sheet, text, graded, inputs, outcome))
        return _Done(outcome, files)


class _Results:
    """Gives the results of one student's attempts, from the store or else from the grader."""

    def __init__(self, conditions: str, grader: Grader | None, stored: Stored | None) -> None:
        self._conditions = conditions
        self._grader = grader
        self._earlier: dict[str, str] = {}
        if stored:
            self._earlier = stored.graded
        self.graded: dict[str, str] = {}  # those to store for the next run
        self.has_error = False

    def of(self, student: str, submission: Submission) -> Result:
        key = digest(ascii((self._conditions, student, submission)))
        if key in self._earlier:
            self.graded[key] = self._earlier[key]
            return Result.from_json(self._earlier[key])
        if self._grader is None:
            raise _NotStored
        result = self._grader.grade(submission, student)
        if result.status == "error":
            self.has_error = True
        else:
            self.graded[key] = result.to_json()
        return result


def _work_digest(result: Result) -> str:
    """Returns a digest of the code that a marker reads, or "" if this run has not seen it.

    File names are left out, since an LMS numbers each new upload of the same file.
    """
    if any(flag.id in ("grader-error", WORK_GONE) for flag in result.flags):
        return ""
    return digest(ascii([listing.text for listing in result.listings]))


def handed_back(student: Student, result: Result) -> tuple[str, str]:
    """Returns the student's sheet of paper, and their report as text if their LMS wants that."""
    text = ""
    if student.feedback.endswith(".txt"):
        text = render_screen(result, Console(symbols=False))
    return render_sheet(result), text


def code_files(listings: Sequence[Listing], assignment: Assignment) -> dict[str, str]:
    """Returns the text of each graded file, by a path that every system accepts.

    The main file gets the assignment's name, whatever it was handed in as. All end in `.py`, which
    is how MOSS, JPlag and compare50 know Python.
    """
    files: dict[str, str] = {}
    taken = set()
    for listing in listings:
        name = listing.file if files else assignment.file
        stem = "/".join(map(safe_name, name.removesuffix(".py").split("/")))
        while folded(stem) in taken:
            stem += "_"
        taken.add(folded(stem))
        files[f"{stem}.py"] = listing.text
    return files


def _jobs(wanted: int | None) -> int:
    if wanted and wanted > most_jobs():
        _warn(f"The limit on open files leaves room for {counted(most_jobs(), 'job')} only.")
    return wanted or available_cores()


def _warn_of_gaps(progress: "Progress", gaps: list[str]) -> None:
    if gaps:
        progress.clear()
        _warn(f"Not enforced on this machine: {'; '.join(gaps)}.")


def _warn_of_older_python(assignment: Assignment) -> None:
    if sys.version_info[:2] < assignment.python:
        promised = f"Python 3.{assignment.python[1]}"
        _warn(
            f"Warning: assignment.toml promises {promised}, but this is 3.{sys.version_info[1]}. "
            f"Correct code that uses newer features will lose points. Grade with {promised}."
        )


def _warn(message: str) -> None:
    print(message, file=sys.stderr)


class Progress:
    """Shows how many of `total` students are graded."""

    def __init__(self, total: int, stream: TextIO) -> None:
        self._total = total
        self._stream = stream
        self._started_at = time.monotonic()
        self._drawn_at = self._started_at
        self._drawn_width = 0

    def following(self, items: Iterable[T]) -> Iterator[T]:
        """Yields the items, counting each as one student, and removes the bar at the end."""
        try:
            self._draw(0)
            for done, item in enumerate(items, 1):
                is_stale = time.monotonic() - self._drawn_at > _REDRAW_SECONDS
                if is_stale or done in (1, self._total):
                    self._draw(done)
                yield item
        finally:
            self.clear()

    def clear(self) -> None:
        """Empties the line, so that something else can be printed there."""
        self._show("")

    def _draw(self, done: int) -> None:
        self._drawn_at = time.monotonic()
        bar = "#" * (_BAR_WIDTH * done // max(1, self._total))
        line = f"Grading [{bar:.<{_BAR_WIDTH}}] {done}/{self._total}"
        spent = self._drawn_at - self._started_at
        if spent > _SECONDS_BEFORE_ESTIMATE and done > _DONE_BEFORE_ESTIMATE:
            seconds_left = spent / done * (self._total - done)
            line += f", about {seconds_left:.0f} s left"
        self._show(line)

    def _show(self, line: str) -> None:
        if not self._stream.isatty():
            return
        line = line[: shutil.get_terminal_size().columns - 1]
        self._stream.write(f"\r{line:<{self._drawn_width}}\r")
        self._stream.flush()
        self._drawn_width = len(line)
