"""Grades the class in the pool. Each process writes its students' files, and sends back little."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.course.copies.code_folder import code_files
from grader.course.copies.fingerprint import fingerprint
from grader.course.download.unpacking import Unpacker
from grader.course.grading.pool import Job, PlainJob, run_pool
from grader.course.grading.store import Outcome, Store, Stored
from grader.course.pages.paper import render_sheet
from grader.course.pages.summary import WORK_GONE, summarise
from grader.course.policy.final_result import final_error, final_result
from grader.course.policy.terms import Terms
from grader.course.records import digest
from grader.course.writing.output import CODE, REPORT, RESULT, STUDENTS, Output
from grader.errors import GraderError, UsageError
from grader.grading import Grader, error_result
from grader.intake.submission import Submission
from grader.reports.files import encoded
from grader.reports.html import render_report
from grader.result import Result
from grader.spec.assignment import Assignment

# Starting a process takes about as long as rendering this many reports again.
_REUSED_PER_PROCESS = 100


@dataclass(frozen=True)
class Done:
    """One student's outcome, as the pool reports it."""

    outcome: Outcome
    is_written: bool  # their files were written in this run


@dataclass(frozen=True)
class _Unwritten:
    """One student's final result, with what the store is to keep beside it."""

    folder: str
    result: Result
    graded: dict[str, str]
    inputs: str


class _NotStored(Exception):
    """There is no stored result for this work, and this process has no grader."""


@dataclass(frozen=True)
class Batch:
    """What the grading of every student has in common."""

    assignment: Assignment
    seed: int
    conditions: str  # a digest; results from other conditions are never reused
    afresh: bool  # nor is any other
    unpacker: Unpacker
    output: Output

    @property
    def store(self) -> Store:
        """The results of earlier runs."""
        return Store(self.output)

    def run(
        self,
        everyone: Sequence[Terms],
        jobs: int,
        private: Sequence[Path],
        on_gaps: Callable[[list[str]], None],
    ) -> Generator[Done, None, None]:
        """Yields each student as they are done: first those who need no grading, then the rest."""
        waiting = {terms.student.folder: terms for terms in everyone}
        known = []
        if not self.afresh:
            known = [waiting[folder] for folder in sorted(self.store.folders() & waiting.keys())]
        # Even a known student's files are read in the pool, where no accident can stop the class.
        processes = min(jobs, 1 + len(known) // _REUSED_PER_PROCESS)
        for terms, reused in run_pool(PlainJob(self._reuse), known, processes):
            if isinstance(reused, Done):
                del waiting[terms.student.folder]
                yield reused

        private = [*private, self.unpacker.scratch, self.output.path]
        job = Job(self.assignment, self.seed, private, self._settle, self._finish)
        for terms, answer in run_pool(job, list(waiting.values()), jobs, on_gaps):
            if isinstance(answer, GraderError):
                yield self._write_error(terms, answer)
            else:
                yield answer

    def _reuse(self, terms: Terms) -> Done | None:
        try:
            return self._finish(self._settle(None, terms))
        except _NotStored:
            return None

    def _settle(self, grader: Grader | None, terms: Terms) -> Done | _Unwritten:
        """Reaches one student's result, with as little work as the store allows."""
        student = terms.student
        submissions = [self.unpacker.read(attempt.files) for attempt in student.attempts]
        inputs = self._inputs(terms, submissions)
        stored = None
        if not self.afresh:
            stored = self.store.load(student.folder)
        if stored and stored.inputs == inputs and self.store.is_intact(stored):
            return Done(stored.outcome, is_written=False)

        results = _Results(self.conditions, grader, stored)
        grade = partial(results.of, student.id)
        result = final_result(self.assignment, terms, submissions, grade)
        if results.has_error:
            inputs = ""  # which nothing equals, so the next run tries again
        return _Unwritten(student.folder, result, results.graded, inputs)

    def _finish(self, settled: Done | _Unwritten) -> Done:
        if isinstance(settled, Done):
            return settled
        return self._write(settled)

    def _inputs(self, terms: Terms, submissions: Sequence[Submission]) -> str:
        """The work counts by its content, wherever it lies in the download."""
        attempts = tuple(replace(attempt, files=()) for attempt in terms.student.attempts)
        terms = replace(terms, student=replace(terms.student, attempts=attempts))
        return digest(ascii((self.conditions, terms, submissions)))

    def _write_error(self, terms: Terms, error: GraderError) -> Done:
        failed = error_result(self.assignment, self.seed, terms.student.id, str(error))
        result = final_error(self.assignment, terms, failed)
        return self._write(_Unwritten(terms.student.folder, result, graded={}, inputs=""))

    def _write(self, unwritten: _Unwritten) -> Done:
        folder, result = unwritten.folder, unwritten.result
        digests = {}

        def write(name: str, text: str) -> None:
            content = encoded(text)
            digests[name] = digest(content)
            self.output.write(name, content)

        write(f"{STUDENTS}/{folder}/{REPORT}", render_report(result))
        write(f"{STUDENTS}/{folder}/{RESULT}", result.to_json())
        self.output.remove_code(folder)
        for name, text in code_files(result.listings, self.assignment).items():
            with contextlib.suppress(UsageError):  # no name that a student chose may stop the class
                write(f"{CODE}/{folder}/{name}", text)

        outcome = Outcome(
            summarise(result, folder),
            fingerprint(result.listings, self.assignment),
            _work_digest(result),
        )
        stored = Stored(digests, render_sheet(result), unwritten.graded, unwritten.inputs, outcome)
        self.store.save(folder, stored)
        return Done(outcome, is_written=True)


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
