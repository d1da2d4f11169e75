"""marking.csv: the blank sheet of which staff fill in copies.

A sheet is written again only while it is exactly as the kit left it. Once it has been typed in or
saved, students who join later get a sheet of their own: marking-2.csv, and so on.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.history import History
from grader.course.pages.grades_csv import as_csv
from grader.course.pages.summary import Notice, Summary
from grader.course.policy.adjustments import TABLE_SUFFIXES, Line
from grader.course.policy.staff_tables import TableReader
from grader.course.records import digest
from grader.course.writing.output import Output
from grader.errors import UsageError
from grader.spec.assignment import StaffMark

MARKING_SHEET = "marking.csv"


def render_marking_sheet(summaries: Sequence[Summary], marks: Sequence[StaffMark]) -> bytes:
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
    reader: TableReader
    history: History

    def update(self, summaries: Sequence[Summary], in_force: Sequence[Line]) -> list[Notice]:
        """Gives each student a row in some sheet, and tells of typing that does not count yet."""
        notices = []
        listed: set[str] = set()
        for path in sorted(self.output.path.glob("marking*")):
            if path.suffix.lower() not in TABLE_SUFFIXES or self._is_untouched(path):
                continue
            try:
                lines, _ = self.reader.lines_of(path)
            except UsageError as problem:
                notices.append(Notice(f"{path.name} is left as it is, and not applied. {problem}"))
                continue
            notices += _not_applied(path, lines, in_force)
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
        marks = {mark.id for mark in self.reader.marks}
        ids: set[str] = set()
        for line in lines:
            if marks.issubset(line.columns):
                ids.update(self.reader.assigner.finder.find(line.student).ids)
        return ids

    def _first_free_name(self) -> str:
        name = MARKING_SHEET
        for number in itertools.count(2):
            path = self.output.path / name
            if not path.exists() or self._is_untouched(path):
                break
            name = f"marking-{number}.csv"
        return name

    def _is_untouched(self, path: Path) -> bool:
        try:
            return digest(path.read_bytes()) == self.history.sheets.get(path.name)
        except OSError:
            return False

    def _write(self, name: str, summaries: Sequence[Summary]) -> list[Notice]:
        content = render_marking_sheet(summaries, self.reader.marks)
        is_there = (self.output.path / name).exists()
        if is_there and self.history.sheets.get(name) == digest(content):
            return []
        try:
            self.output.write(name, content)
        except UsageError as problem:  # on Windows, while it is open in Excel
            return [Notice(f"The marking sheet is out of date. {problem}")]
        self.history.sheets[name] = digest(content)
        self.history.save(self.output)  # or a run that stops here would leave it looking typed in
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
