"""Notices when work is gone, or is no longer what a marker read.

An entry is a mark or a score, together with the comment in its row. It belongs to the code that the
last run showed when the entry first arrived, so changing either cell marks the work again. A
`submitted` time is an entry too, but belongs to the code with which it arrived.
"""

from collections.abc import Sequence
from dataclasses import replace

from grader.course.history import History
from grader.course.pages.summary import WORK_GONE, Notice, Summary
from grader.course.policy.adjustments import Line
from grader.course.policy.assigning import RowsByStudent
from grader.course.records import digest
from grader.course.roster.joining import Roster
from grader.result import Flag

_TRUE_OF_ANY_CODE = ("due", "extra", "comment")
_GONE = Flag(
    WORK_GONE,
    "An earlier run had work under their id or login, but this download has none. "
    "Download the whole class again, or give a `score`.",
)


def flag_gone_work(roster: Roster, history: History) -> Roster:
    """Tells those whom a partial download left out from those who handed in nothing."""
    students = []
    handed_in = set()
    for student in roster.students:
        if student.attempts:
            handed_in.add(student.id)
            if student.id in roster.rows:
                handed_in.add(roster.rows[student.id].id_or_login)
        elif history.handed_in & {student.id, *student.logins}:
            student = replace(student, flags=(_GONE,))
        students.append(student)
    history.handed_in |= handed_in
    return replace(roster, students=students)


def flag_changed_work(
    summaries: Sequence[Summary], work: dict[str, str], rows: RowsByStudent, history: History
) -> tuple[list[Summary], list[Notice]]:
    """Flags each student whose marks were given for other code, and updates the history.

    `work` holds a digest of each student's code, which is empty where this run has not seen it.
    """
    flagged = []
    changed_while_unmarked = []
    for summary in summaries:
        id = summary.student
        if work[id]:
            outdated = _outdated_columns(id, work[id], rows.get(id, []), history)
            if outdated:
                summary = replace(summary, flags=(*summary.flags, _flag(outdated)))
            elif summary.is_unmarked and history.work.get(id, work[id]) != work[id]:
                changed_while_unmarked.append(summary.label)
            history.work[id] = work[id]
        flagged.append(summary)

    if not changed_while_unmarked:
        return flagged, []
    text = "New work since the last run, so tell whoever is marking it"
    return flagged, [Notice(text, tuple(changed_while_unmarked))]


def _outdated_columns(id: str, work: str, lines: Sequence[Line], history: History) -> list[str]:
    outdated = []
    for column, entries in _entries(lines).items():
        meant = history.work.get(id, work)
        if column == "submitted":
            meant = work
        columns = history.marked.setdefault(id, {})
        known = columns.get(column, {})
        columns[column] = {entry: known.get(entry, meant) for entry in entries}
        if work not in columns[column].values():
            outdated.append(column)
    return outdated


def _entries(lines: Sequence[Line]) -> dict[str, list[str]]:
    """Returns a digest of each entry, by column."""
    entries: dict[str, list[str]] = {}
    for line in lines:
        comment = " ".join(line.values.get("comment", "").split())
        for column, value in line.values.items():
            if column not in _TRUE_OF_ANY_CODE:
                entries.setdefault(column, []).append(digest(f"{value} {comment}"))
    return entries


def _flag(columns: Sequence[str]) -> Flag:
    named = " and ".join(f"`{column}`" for column in columns)
    return Flag(
        "work-changed",
        f"The work changed after {named} was given, and that still counts. "
        "Look again, then change that cell or the comment in its row.",
    )
