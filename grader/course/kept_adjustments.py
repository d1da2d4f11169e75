"""Which adjustments are in force: this run's files, and a copy of each that an earlier run got.

A file that is given again replaces its own copy, and the old copy is set aside. Staff withdraw a
file by deleting its copy.
"""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.adjustments import (
    TABLE_SUFFIXES,
    Assigner,
    Line,
    added_up,
    read_adjustments,
    shown,
)
from grader.course.history import History
from grader.course.output import Output, free_path, is_output, write_file
from grader.course.pages.summary import Notice
from grader.course.plan import Plan
from grader.course.students import Student, folded
from grader.errors import UsageError

KEPT = "kept-adjustments-"

_REPLACED = "replaced-adjustments"
_OFFICE_LOCK = "~$"  # starts the name of the file that Excel keeps beside an open workbook


@dataclass(frozen=True)
class _Table:
    path: Path
    content: bytes  # as it was when it was read
    lines: list[Line]
    notices: list[Notice]


class StaffTables:
    """What staff have said about the class. Making one writes nothing."""

    def __init__(
        self, plan: Plan, students: Sequence[Student], output: Output, history: History
    ) -> None:
        self._plan = plan
        self._output = output
        self._history = history
        self.assigner = Assigner(students, history.fitted)

        files, self.notices = _files_among(plan.adjustments)
        copies = [] if plan.is_sample else self._copies()
        in_force_anyway = {copy.resolve() for copy in copies}
        given = [self.read(file) for file in files if file.resolve() not in in_force_anyway]
        self._given = self._by_copy(given, copies)
        earlier = [copy for copy in copies if copy not in self._given]
        try:
            in_force = {copy: self.read(copy) for copy in earlier} | self._given
            self.lines = []
            for copy in sorted(in_force, key=self._number):
                self.lines += in_force[copy].lines
                self.notices += in_force[copy].notices
            self.rows, doubts = self.assigner.assign(self.lines)
            self.adjustments = {id: added_up(lines) for id, lines in self.rows.items()}
        except UsageError as problem:
            named = [copy for copy in earlier if str(copy) in str(problem)]
            if not named:
                raise
            advice = "Give its original again, corrected, or delete the copy to withdraw it"
            kept = f"{self._described(named[0])} is kept from an earlier run"
            raise UsageError(f"{problem} {kept}. {advice}.") from None
        self.notices += doubts + self._on_several_extras()
        if earlier:
            text = "Adjustments from earlier runs still apply. To withdraw one, delete its copy"
            self.notices.append(Notice(text, tuple(map(self._described, earlier))))

    def read(self, file: Path) -> _Table:
        """Reads one table."""
        zone = self._plan.due.tzinfo if self._plan.due else None
        lines, notices = read_adjustments(file, self._plan.assignment.marks, zone)
        return _Table(file, file.read_bytes(), lines, notices)

    def keep(self) -> list[Notice]:
        """Saves a copy of each given file, and says what the copies that they replace had."""
        if self._plan.is_sample:
            return []
        notices = []
        for copy, table in self._given.items():
            self._history.originals[copy.name] = self._paths_of(table.path)
            if not copy.exists():
                write_file(copy, table.content)
            elif copy.read_bytes() != table.content:
                notices += self._set_aside(copy, table)
                write_file(copy, table.content)
        return notices

    def _on_several_extras(self) -> list[Notice]:
        totals = []
        for id, lines in self.rows.items():
            if sum("extra" in line.values for line in lines) > 1:
                totals.append(f"{id} ({self.adjustments[id].extra:+g})")
        if not totals:
            return []
        return [Notice("Several rows give them `extra`, which comes to", tuple(totals))]

    def _copies(self) -> list[Path]:
        paths = self._output.path.glob(f"{KEPT}*")
        copies = [path for path in paths if path.suffix in TABLE_SUFFIXES and self._number(path)]
        return sorted(copies, key=self._number)

    def _number(self, copy: Path) -> int:
        """Returns 1 for the first copy, and so on, or 0 for what is none of this assignment's."""
        match = re.fullmatch(rf"{KEPT}{self._output.label}(?:-(\d+))?", copy.stem)
        return int(match[1] or 1) if match else 0

    def _by_copy(self, given: list[_Table], copies: list[Path]) -> dict[Path, _Table]:
        """Returns each given table under the path of its copy, which may be a new one."""
        paired: dict[Path, _Table] = {}
        for belong_together in (self._is_original, self._is_moved, self._is_revision):
            for table in list(given):
                for copy in copies:
                    if copy not in paired and belong_together(table, copy):
                        paired[copy] = table
                        given.remove(table)
                        break
        first_number = max(map(self._number, copies), default=0) + 1
        for number, table in enumerate(given, first_number):
            stem = f"{KEPT}{self._output.label}" + (f"-{number}" if number > 1 else "")
            suffix = table.path.suffix.lower()
            if suffix not in (".xlsx", ".xls", ".ods"):
                suffix = ".csv"
            paired[self._output.path / f"{stem}{suffix}"] = table
        return paired

    def _is_original(self, table: _Table, copy: Path) -> bool:
        return any(map(table.path.samefile, self._originals_in_place(copy)))

    def _is_moved(self, table: _Table, copy: Path) -> bool:
        """Tells the same content, unless the original still lies there under another name."""
        has_a_twin = any(path.name != table.path.name for path in self._originals_in_place(copy))
        return not has_a_twin and copy.read_bytes() == table.content

    def _originals_in_place(self, copy: Path) -> list[Path]:
        paths = [self._output.path / each for each in self._history.originals.get(copy.name, ())]
        return [path for path in paths if os.path.exists(path)]

    def _is_revision(self, table: _Table, copy: Path) -> bool:
        """A copy with no known original goes to a table that fills in all of its cells again."""
        if copy.name in self._history.originals:
            return False
        try:
            cells = _cells_in(self.read(copy).lines)
        except UsageError:
            return False
        return bool(cells) and cells.keys() <= _cells_in(table.lines).keys()

    def _paths_of(self, file: Path) -> frozenset[str]:
        """One holds if the output folder is moved, and the other if the two are moved together."""
        path = file.resolve()
        paths = {str(path)}
        with contextlib.suppress(ValueError):  # on another drive
            paths.add(os.path.relpath(path, self._output.path.resolve()))
        return frozenset(paths)

    def _described(self, copy: Path) -> str:
        for original in self._history.originals.get(copy.name, ()):
            return f"{copy} (of {Path(original).name})"
        return str(copy)

    def _set_aside(self, copy: Path, table: _Table) -> list[Notice]:
        place = free_path(self._output.path / _REPLACED / f"{self._output.label}{copy.suffix}")
        write_file(place, copy.read_bytes())
        try:
            before = _cells_in(self.read(copy).lines)
        except UsageError:  # it no longer suits the assignment's marks
            return [Notice(f"{table.path} replaces its earlier copy, which is now {place}.")]
        now = _cells_in(self.lines)
        lost = []
        for cell, value in before.items():
            student, title, _ = cell
            if now.get(cell) != value:
                lost.append(f"{student} ({title} {shown(value)})")
        if not lost:
            return []
        return [Notice(f"No longer in {table.path}, but saved in {place}", tuple(lost))]


def _cells_in(lines: Sequence[Line]) -> dict[tuple[str, str, str], object]:
    """Returns each value by student and column. An `extra` is told from others by its comment."""
    cells = {}
    for line in lines:
        for title, value in line.values.items():
            reason = line.values.get("comment", "") if title == "extra" else ""
            cells[folded(line.student), title, reason] = value
    return cells


def _files_among(paths: Sequence[Path]) -> tuple[list[Path], list[Notice]]:
    files = []
    notices = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        if is_output(path):  # its grades.csv would pass for scores set by hand
            raise UsageError(f"{path} is an output folder. Give --adjustments the tables by name.")
        others = []
        for entry in sorted(path.iterdir()):
            if entry.name.startswith((".", _OFFICE_LOCK)):
                continue
            if entry.is_file() and entry.suffix.lower() in TABLE_SUFFIXES:
                files.append(entry)
            else:
                others.append(entry.name)
        if others:
            notices.append(Notice(f"Not read as adjustments, in {path}", tuple(others)))
    return list({file.resolve(): file for file in files}.values()), notices
