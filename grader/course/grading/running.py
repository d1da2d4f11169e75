"""Runs the batch with a progress bar, and with warnings about this machine."""

import contextlib
import sys
from collections.abc import Sequence
from functools import partial

from grader.course.download.unpacking import Unpacker
from grader.course.grading.batch import Batch
from grader.course.grading.conditions import conditions
from grader.course.grading.pool import available_cores, most_jobs
from grader.course.grading.store import Outcome
from grader.course.pages.progress import Progress
from grader.course.plan import Plan
from grader.course.policy.terms import Terms
from grader.course.students import roster_order
from grader.reports.text import counted
from grader.spec.assignment import Assignment


def grade_class(
    plan: Plan, everyone: Sequence[Terms], unpacker: Unpacker, class_files: Sequence[str]
) -> list[Outcome]:
    """Brings each student's files up to date, and returns the outcomes in the roster's order.

    The `class_files` are removed once any report changes. Otherwise a run that stops halfway would
    leave old grades standing beside new reports.
    """
    _warn_of_older_python(plan.assignment)
    run_files = [plan.source, *plan.paperwork]
    same = conditions(plan.assignment, plan.seed, run_files)
    batch = Batch(plan.assignment, plan.seed, same, plan.afresh, unpacker, plan.output)
    batch.store.keep_only(terms.student.folder for terms in everyone)

    progress = Progress(len(everyone), sys.stderr)
    finishing = batch.run(everyone, _jobs(plan.jobs), run_files, partial(_warn_of_gaps, progress))
    outcomes = {}
    with contextlib.closing(finishing):  # the pool must stop before the folder is unlocked
        for done in progress.following(finishing):
            outcomes[done.outcome.summary.student] = done.outcome
            if done.is_written:
                plan.output.remove(class_files)
                class_files = ()
    return [outcomes[id] for id in sorted(outcomes, key=roster_order)]


def _jobs(wanted: int | None) -> int:
    if wanted and wanted > most_jobs():
        _warn(f"The limit on open files leaves room for {counted(most_jobs(), 'job')} only.")
    return wanted or available_cores()


def _warn_of_gaps(progress: Progress, gaps: list[str]) -> None:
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
