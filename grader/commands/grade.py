"""`minekit grade`: from a download of the whole class to its reports, class page and gradebook."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grader.course.adjustments import Adjustment
from grader.course.batch import grade_class
from grader.course.class_files import ClassFiles
from grader.course.copies import flag_copies
from grader.course.gradebook import read_gradebook
from grader.course.kept_adjustments import StaffTables
from grader.course.marking import flag_changed_work, write_marking_sheet
from grader.course.pages.overview import render_class_text
from grader.course.pages.summary import Summary
from grader.course.policy import terms_of
from grader.course.roster import read_roster
from grader.course.run import Run
from grader.reports.console import Console
from grader.spec.assignment import official_seed
from grader.texts import points

_GRADER_FAILED = 3  # the exit status


def run(options: argparse.Namespace) -> int:
    """Grades a class, and returns the exit status."""
    with tempfile.TemporaryDirectory(prefix="minekit-class-", ignore_cleanup_errors=True) as folder:
        this_run = Run(options, Path(folder))
        with contextlib.closing(this_run.output):
            summaries = _stages(this_run)
    return _GRADER_FAILED if any(summary.status == "error" for summary in summaries) else 0


def _stages(run: Run) -> list[Summary]:
    # Read the gradebook, the download, and what staff have decided.
    book = read_gradebook(run)
    roster = read_roster(run, book)
    tables = StaffTables(run, roster.students.values())
    everyone = []
    for id, student in roster.students.items():
        adjustment = tables.adjustments.get(id, Adjustment())
        everyone.append(terms_of(run, student, adjustment, roster.system))

    # Claim the output folder. Up to here, a wrong call has changed nothing.
    files, history = ClassFiles(run, roster, book), run.history
    files.claim()
    tables.keep()
    chosen = history.seed if run.options.seed is None else run.options.seed
    history.seed = official_seed(run.assignment, chosen)
    history.save(run.output)
    files.remove_stale()

    # Grade, apply the policy, and add the flags that no one result can tell.
    outcomes = grade_class(run, history.seed, everyone, files.names)
    summaries = flag_copies(run, outcomes, roster.students)
    summaries = [flag_changed_work(run, each, tables.rows[each.student]) for each in summaries]

    # Write what is about the whole class.
    _tell_of_changes(run, summaries)
    if run.assignment.marks:
        write_marking_sheet(run, tables, summaries)
    files.write(summaries)
    run.output.save_ledger()
    history.scores = {summary.student: summary.score for summary in summaries}
    history.save(run.output)
    print(render_class_text(run, summaries, files.links, Console.of(sys.stdout)), end="")
    return summaries


def _tell_of_changes(run: Run, summaries: Sequence[Summary]) -> None:
    before = dict(run.history.scores)
    if not before:
        return
    if before == {summary.student: summary.score for summary in summaries}:
        run.tell("No score changed since the last run.")
    for summary in summaries:
        if summary.student not in before:
            run.tell("New since the last run", [summary.label])
        elif (old := before.pop(summary.student)) != summary.score:
            change = ["no score" if each is None else points(each) for each in (old, summary.score)]
            run.tell("Scores that changed", [f"{summary.label} {' -> '.join(change)}"])
    run.tell("Gone since the last run, so their reports are removed", sorted(before))
