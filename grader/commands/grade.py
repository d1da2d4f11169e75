"""`minekit grade`: from a download of the whole class to its reports, class page and gradebook."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grader.course.copies.flagging import flag_copies
from grader.course.download.reading import read_download
from grader.course.download.unpacking import Unpacker
from grader.course.grading.running import grade_class
from grader.course.grading.store import Outcome
from grader.course.history import History, save_scores, score_changes
from grader.course.pages.summary import Notice, Summary
from grader.course.pages.terminal import render_class_text
from grader.course.plan import Plan, plan_from
from grader.course.policy.changed_work import flag_changed_work, flag_gone_work
from grader.course.policy.class_policy import ClassPolicy
from grader.course.roster.joining import match_roster
from grader.course.writing.class_files import ClassFiles
from grader.course.writing.lock import FolderLock
from grader.course.writing.marking_sheet import MarkingSheets
from grader.reports.console import Console

_SAMPLE_NOTICE = "This is the model-written sample class. Name a folder or zip to grade your own."
_GRADER_FAILED = 3  # the exit status


def run(options: argparse.Namespace) -> int:
    """Grades a class, and returns the exit status."""
    plan = plan_from(options)
    scratch = tempfile.TemporaryDirectory(prefix="minekit-class-", ignore_cleanup_errors=True)
    with scratch, FolderLock(plan.output.path) as lock:
        summaries = _stages(plan, Unpacker(plan.assignment, Path(scratch.name)), lock)
    if any(summary.status == "error" for summary in summaries):
        return _GRADER_FAILED
    return 0


def _stages(plan: Plan, unpacker: Unpacker, lock: FolderLock) -> list[Summary]:
    # Read the download, match the roster, and read what staff have decided.
    download = read_download(plan.source, unpacker, plan.paperwork)
    roster = match_roster(download, plan.book, unpacker, plan.due)
    history = History.load(plan.output)
    roster = flag_gone_work(roster, history)
    policy = ClassPolicy(plan, roster.students, history)
    notices = download.notices + roster.notices + policy.notices

    # Claim the output folder. Up to here, a wrong call has changed nothing.
    files = ClassFiles(plan.assignment, roster, plan.book, plan.output)
    plan.output.check_free(files.names())
    lock.take()
    plan.output.prepare(files.names(), [student.folder for student in roster.students])

    # Grade, and apply the policy. The pool does both for a few students at a time.
    outcomes = grade_class(plan, policy.terms, unpacker, files.names())
    summaries, new_work = _flagged(outcomes, policy, files)

    # Write what is about the whole class.
    _write(plan, summaries, policy, files, new_work + notices)
    return summaries


def _flagged(
    outcomes: Sequence[Outcome], policy: ClassPolicy, files: ClassFiles
) -> tuple[list[Summary], list[Notice]]:
    """Adds the flags that no one result can tell: outdated marks, and the same code twice."""
    summaries = [outcome.summary for outcome in outcomes]
    work = {outcome.summary.student: outcome.work for outcome in outcomes}
    summaries, notices = flag_changed_work(summaries, work, policy.tables.rows, policy.history)

    fingerprints = {outcome.summary.student: outcome.fingerprint for outcome in outcomes}
    summaries, groups = flag_copies(summaries, files.roster.students, fingerprints)
    files.write_pair_pages(groups)
    return summaries, notices


def _write(
    plan: Plan,
    summaries: Sequence[Summary],
    policy: ClassPolicy,
    files: ClassFiles,
    remarks: list[Notice],
) -> None:
    # The terminal shows only the first notices, so those about staff's own work lead.
    notices = score_changes(plan.output, summaries) + policy.set_aside_replaced()
    if plan.is_sample:
        notices.append(Notice(_SAMPLE_NOTICE))
    if plan.assignment.marks:
        sheets = MarkingSheets(plan.output, policy.reader, policy.history)
        notices += sheets.update(summaries, policy.tables.lines)
    notices += remarks
    notices += files.write_gradebook(summaries, plan.scale)
    files.write_reports(summaries)
    files.write_overview(summaries, notices)

    # These come last, so that the next run still has the news if this one is stopped.
    policy.keep()
    save_scores(plan.output, summaries)
    paths = files.for_the_terminal()
    console = Console.of(sys.stdout)
    print(render_class_text(plan.assignment, summaries, notices, paths, console), end="")
