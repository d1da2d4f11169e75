"""`minekit grade`: from a download of the whole class to its reports, class page and gradebook."""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.course.batch import grade_class
from grader.course.class_files import ClassFiles
from grader.course.copies.flagging import flag_copies
from grader.course.download import read_download
from grader.course.entries import Unpacker
from grader.course.history import (
    History,
    refuse_another_assignment,
    save_scores,
    score_changes,
    seed_of_the_results,
)
from grader.course.kept_adjustments import StaffTables
from grader.course.marking import MarkingSheets, flag_changed_work
from grader.course.output import Output
from grader.course.pages.printed_summary import render_class_text
from grader.course.pages.summary import Notice, Summary
from grader.course.plan import Plan, plan_from
from grader.course.policy import notices_on_terms, terms_of
from grader.course.roster import Roster, match_roster, sections_in
from grader.course.store import Outcome
from grader.course.upgrade import upgrade
from grader.reports.console import Console
from grader.spec.seeds import official_seed

_SAMPLE_NOTICE = "This is the model-written sample class. Name a folder or zip to grade your own."
_GRADER_FAILED = 3  # the exit status
_FEWEST_ATTEMPTS = 1 / 4  # of the uploads; a student or two may hand in the wrong lab's file


def run(options: argparse.Namespace) -> int:
    """Grades a class, and returns the exit status."""
    plan = plan_from(options)
    scratch = tempfile.TemporaryDirectory(prefix="minekit-class-", ignore_cleanup_errors=True)
    with scratch, Output(plan.out, plan.assignment.name) as output:
        summaries = _stages(plan, Unpacker(plan.assignment, Path(scratch.name)), output)
    if any(summary.status == "error" for summary in summaries):
        return _GRADER_FAILED
    return 0


def _stages(plan: Plan, unpacker: Unpacker, output: Output) -> list[Summary]:
    assignment = plan.assignment
    history = _history(plan, output)
    if plan.book:
        plan.book.refuse_another_maximum(plan.scale)

    # Read the download, match the roster, and read what staff have decided.
    download = read_download(plan.source, unpacker, plan.paperwork)
    roster = match_roster(download, plan.book, unpacker, history)
    tables = StaffTables(plan, roster.students, output, history)
    everyone = []
    for student in roster.students:
        everyone.append(terms_of(student, tables.adjustments.get(student.id), assignment, plan.due))

    # Claim the output folder. Up to here, a wrong call has changed nothing.
    files = ClassFiles(plan, roster, output)
    files.claim()
    replaced = tables.keep()
    seed = history.seed = official_seed(assignment, history.seed)
    history.save(output)
    files.remove_stale()

    # Grade, apply the policy, and add the flags that no one result can tell.
    outcomes = grade_class(plan, seed, everyone, unpacker, output, files.names)
    work = {outcome.summary.student: outcome.work for outcome in outcomes}
    summaries, new_work = flag_changed_work(_listed(outcomes, roster), work, tables.rows, history)
    fingerprints = {outcome.summary.student: outcome.fingerprint for outcome in outcomes}
    summaries, copies = flag_copies(summaries, roster.students, fingerprints)

    # Write what is about the whole class. The terminal shows only the first notices.
    doubts = _doubts_about_the_download(plan, outcomes, roster)
    notices = doubts + score_changes(output, summaries) + replaced
    if plan.is_sample:
        notices.append(Notice(_SAMPLE_NOTICE))
    if assignment.marks:
        notices += MarkingSheets(output, assignment.marks, tables).update(summaries)
    notices += new_work + files.write_gradebook(summaries, history, bool(doubts))
    notices += roster.notices + tables.notices
    notices += notices_on_terms(everyone, assignment, plan.due, roster.system)
    notices += files.write_feedback(summaries)
    files.write_paper(summaries)
    files.write_pair_pages(copies)
    files.write_overview(summaries, notices)

    # The scores come last, so that the next run still has the news if this one is stopped.
    output.save_ledger()
    history.save(output)
    save_scores(output, summaries)
    paths, console = files.for_the_terminal(), Console.of(sys.stdout)
    print(render_class_text(assignment, summaries, notices, paths, console), end="")
    return summaries


def _history(plan: Plan, output: Output) -> History:
    """Returns what the folder knows of earlier runs, with the seed to keep to, if there is one."""
    history = History.load(output)
    refuse_another_assignment(output, history, plan.assignment)
    upgrade(output, history, plan.assignment)
    if plan.seed is not None:
        history.seed = plan.seed
    elif history.seed is None:
        history.seed = seed_of_the_results(output)
    return history


def _listed(outcomes: Sequence[Outcome], roster: Roster) -> list[Summary]:
    """Returns the summaries, with what the class page finds a student by."""
    students = {student.id: student for student in roster.students}
    sections = sections_in(student.section for student in roster.students)
    summaries = []
    for outcome in outcomes:
        student = students[outcome.summary.student]
        logins = student.logins
        if student.id in roster.rows:
            logins = tuple(dict.fromkeys(logins + roster.rows[student.id].logins))
        summaries.append(
            replace(outcome.summary, logins=logins, sections=sections[student.section])
        )
    return summaries


def _doubts_about_the_download(
    plan: Plan, outcomes: Sequence[Outcome], roster: Roster
) -> list[Notice]:
    """Gives the likely cause if nobody earns a point, or if next to nobody even tries."""
    assignment = plan.assignment
    uploaded = {student.id for student in roster.students if student.attempts}
    graded = [
        outcome
        for outcome in outcomes
        if outcome.summary.student in uploaded and outcome.summary.status != "error"
    ]
    if not graded or not any(check.points for check in assignment.checks):
        return []
    attempts = sum(outcome.is_an_attempt for outcome in graded)
    is_anothers = attempts < _FEWEST_ATTEMPTS * len(graded)
    if not any(any(outcome.summary.earned) for outcome in graded):
        seen = f"Nobody earns a point from the checks of {assignment.title}."
    elif is_anothers:
        seen = f"Only {attempts} of {len(graded)} uploads hold work on {assignment.title}."
    else:
        return []

    cause = "Are the checks right? `minekit verify` tries them on the solution."
    if plan.is_default_assignment and is_anothers:
        cause = "Did you forget --assignment, or is this another assignment's download?"
    elif is_anothers:
        cause = f"Is this another assignment's download? This one asks for {assignment.file}."
    return [Notice(f"{seen} {cause}")]
