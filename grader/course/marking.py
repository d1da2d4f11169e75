"""Marking by hand: the blank sheet that staff fill in, and work that changes after they read it.

marking.csv is there to be typed in, so it is the one edited file that stays in its place. Students
who join after that get a sheet of their own: marking-2.csv, and so on.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.adjustments import TABLE_SUFFIXES, Line, RowsByStudent
from grader.course.history import History
from grader.course.kept_adjustments import StaffTables
from grader.course.output import Output, digest, digest_of_file
from grader.course.pages.grades_csv import as_csv
from grader.course.pages.summary import Notice, Summary
from grader.errors import UsageError
from grader.result import Flag
from grader.spec.assignment import StaffMark

MARKING_SHEET = "marking.csv"
MARKING_SHEETS = "marking*"

_TRUE_OF_ANY_CODE = ("due", "extra", "comment")


def _rendered(summaries: Sequence[Summary], marks: Sequence[StaffMark]) -> bytes:
    """Returns a row for each student. Marks stay blank, or an old copy would bring them back."""
    to_fill_in = [*(mark.id for mark in marks), "comment"]
    blanks = [""] * len(to_fill_in)
    rows = [["student", "name", "section", *to_fill_in]]
    for summary in summaries:
        rows.append([summary.student, summary.name, summary.section, *blanks])
    return as_csv(rows)


@dataclass(frozen=True)
class MarkingSheets:
    """The sheets in the output folder, and any copies that staff saved beside them."""

    output: Output
    marks: Sequence[StaffMark]
    tables: StaffTables

    def update(self, summaries: Sequence[Summary]) -> list[Notice]:
        """Gives each student a row in some sheet, and tells of typing that does not count yet."""
        notices = []
        listed: set[str] = set()
        for path in sorted(self.output.path.glob(MARKING_SHEETS)):
            if path.suffix.lower() not in TABLE_SUFFIXES or self.output.is_untouched(path.name):
                continue
            try:
                lines = self.tables.read(path).lines
            except UsageError as problem:
                notices.append(Notice(f"{path.name} is left as it is, and not applied. {problem}"))
                continue
            notices += _not_applied(path, lines, self.tables.lines)
            listed |= self._who_can_be_marked_in(lines)

        name = self._first_free_name()
        if name == MARKING_SHEET:
            return notices + self._write(name, summaries)
        unlisted = [summary for summary in summaries if summary.student not in listed]
        if unlisted:
            text = f"{MARKING_SHEET} may be in use, so it is left as it is. {name} has rows for"
            notices.append(Notice(text, tuple(summary.label for summary in unlisted)))
            return notices + self._write(name, unlisted)
        self.output.remove([name])
        return notices

    def _who_can_be_marked_in(self, lines: Sequence[Line]) -> set[str]:
        """Nobody can in a sheet from before a mark was added, or for another assignment."""
        marks = {mark.id for mark in self.marks}
        ids: set[str] = set()
        for line in lines:
            if marks.issubset(line.columns):
                ids.update(self.tables.assigner.finder.find(line.student).ids)
        return ids

    def _first_free_name(self) -> str:
        name = MARKING_SHEET
        for number in itertools.count(2):
            path = self.output.path / name
            if not path.exists() or self.output.is_untouched(path.name):
                break
            name = f"marking-{number}.csv"
        return name

    def _write(self, name: str, summaries: Sequence[Summary]) -> list[Notice]:
        content = _rendered(summaries, self.marks)
        if digest_of_file(self.output.path / name) == digest(content):
            return []
        try:
            self.output.write(name, content)
        except UsageError as problem:  # on Windows, while it is open in Excel
            return [Notice(f"The marking sheet is out of date. {problem}")]
        return []


def _not_applied(path: Path, lines: Sequence[Line], in_force: Sequence[Line]) -> list[Notice]:
    applied = set()
    for line in in_force:
        applied |= _typed_in(line)
    waiting = [line.student for line in lines if _typed_in(line) - applied]
    if not waiting:
        return []
    text = f"What is typed in {path} does not count until you give it with --adjustments"
    return [Notice(text, tuple(waiting))]


def _typed_in(line: Line) -> set[tuple[str, str, object]]:
    return {(line.student, column, value) for column, value in line.values.items()}


def flag_changed_work(
    summaries: Sequence[Summary], work: dict[str, str], rows: RowsByStudent, history: History
) -> tuple[list[Summary], list[Notice]]:
    """Flags each student whose marks were given for other code, and updates the history.

    An entry is a mark or a score, with the comment in its row. It belongs to the code that the last
    run showed when the entry first arrived, so changing either cell marks the work again. A
    `submitted` time is an entry too, but belongs to the code with which it arrived.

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
