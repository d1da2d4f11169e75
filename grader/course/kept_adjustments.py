"""Which adjustments are in force: this run's files, and a copy of each that an earlier run got.

A file that is given again replaces its own copy, and the old copy is set aside. Staff withdraw a
file by deleting its copy.
"""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from grader.course.adjustments import Doubt, Line, StudentFinder, added_up, read_adjustments, shown
from grader.course.output import REPLACED, free_path, is_output
from grader.course.run import KEPT, Run
from grader.course.students import Student, folded
from grader.errors import UsageError
from grader.reports.writing import write_atomically

_WORKBOOKS = (".xlsx", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS)


class StaffTables:
    """What staff have said about the class. Making one writes nothing."""

    def __init__(self, run: Run, students: Iterable[Student]) -> None:
        self._run = run
        self._originals = run.history.originals
        self.finder = StudentFinder(students, run.history.fitted)
        self.lines: list[Line] = []
        self.rows: dict[str, list[Line]] = defaultdict(list)  # by the student's id

        paths = [] if run.is_sample else run.output.path.glob(f"{KEPT}*")
        copies = sorted(filter(self._number, paths), key=self._number)
        files = {file.resolve(): file for file in self._files_given()}
        for copy in copies:  # which are in force anyway
            files.pop(copy.resolve(), None)
        self._given = self._by_copy(list(files.values()), copies)
        earlier = {copy: self._described(copy) for copy in copies if copy not in self._given}
        try:
            for copy in sorted([*earlier, *self._given], key=self._number):
                self._apply(self._given.get(copy, copy))
            self.adjustments = {id: added_up(lines) for id, lines in self.rows.items()}
        except UsageError as problem:
            named = [earlier[copy] for copy in earlier if str(copy) in str(problem)]
            if not named:
                raise
            advice = "Give its original again, corrected, or delete the copy to withdraw it."
            kept = f"{named[0]} is kept from an earlier run."
            raise UsageError(f"{problem} {kept} {advice}") from None
        text = "Adjustments from earlier runs still apply. To withdraw one, delete its copy"
        run.tell(text, earlier.values())
        for id, lines in self.rows.items():
            if sum("extra" in line.values for line in lines) > 1:
                total = f"{id} ({self.adjustments[id].extra:+g})"
                run.tell("Several rows give them `extra`, which comes to", [total])

    def read(self, file: Path) -> tuple[list[Line], list[str]]:
        """Returns a table's rows, and notices about it."""
        due = self._run.due
        return read_adjustments(file, self._run.assignment.marks, due.tzinfo if due else None)

    def keep(self) -> None:
        """Saves a copy of each given file, and says what the copies that they replace had."""
        if self._run.is_sample:
            return
        output = self._run.output
        for copy, file in self._given.items():
            # One path holds if the output folder is moved, and the other if the two move together.
            paths = [str(file.resolve())]
            with contextlib.suppress(ValueError):  # on another drive
                paths.append(os.path.relpath(file.resolve(), output.path.resolve()))
            self._originals[copy.name] = frozenset(paths)
            if copy.exists() and copy.read_bytes() != file.read_bytes():
                place = free_path(output.path / REPLACED / f"{output.label}{copy.suffix}")
                write_atomically(place, copy.read_bytes())
                lost = self._cells_of(copy).items() - _cells_in(self.lines).items()
                told = [f"{who} ({title} {shown(value)})" for (who, title, _), value in lost]
                self._run.tell(f"No longer in {file}, but saved in {place}", sorted(told))
            write_atomically(copy, file.read_bytes())

    def _apply(self, file: Path) -> None:
        lines, notices = self.read(file)
        self.lines += lines
        for notice in notices:
            self._run.tell(notice)
        for line in (each for each in lines if each.values):  # most of a marker's rows are blank
            try:
                ids, remark = self.finder.meant_by(line)
            except Doubt as doubt:
                self._run.tell("These rows are not applied", [f"{line.where}: {doubt}"])
                continue
            if remark:
                self._run.tell("Check whom these rows mean", [f"{line.where}: {remark}"])
            for id in ids:
                self.rows[id].append(line)

    def _files_given(self) -> Iterator[Path]:
        for path in self._run.adjustments:
            if is_output(path):  # its grades.csv would pass for scores set by hand
                raise UsageError(f"{path} is an output folder. Name the tables in it instead.")
            if not path.exists():
                raise UsageError(f"Cannot read {path}: it does not exist.")
            if not path.is_dir():
                yield path
            for entry in sorted(path.glob("*")):
                if entry.name.startswith((".", "~$")):  # Excel keeps one beside an open workbook
                    continue
                if entry.is_file() and entry.suffix.lower() in TABLE_SUFFIXES:
                    yield entry
                else:
                    self._run.tell(f"Not read as adjustments, in {path}", [entry.name])

    def _number(self, copy: Path) -> int:
        """Returns 1 for the first copy, and so on, or 0 for what is none of this assignment's."""
        match = re.fullmatch(rf"{KEPT}{self._run.output.label}(?:-(\d+))?", copy.stem)
        return int(match[1] or 1) if match and copy.suffix in TABLE_SUFFIXES else 0

    def _by_copy(self, files: list[Path], copies: list[Path]) -> dict[Path, Path]:
        """Returns each given file under the path of its copy, which may be a new one."""
        paired: dict[Path, Path] = {}
        for belong_together in (self._is_original, self._is_moved, self._is_revision):
            for file in list(files):
                for copy in copies:
                    if copy not in paired and belong_together(file, copy):
                        paired[copy] = file
                        files.remove(file)
                        break
        for number, file in enumerate(files, max(map(self._number, copies), default=0) + 1):
            stem = f"{KEPT}{self._run.output.label}" + (f"-{number}" if number > 1 else "")
            suffix = file.suffix.lower() if file.suffix.lower() in _WORKBOOKS else ".csv"
            paired[self._run.output.path / f"{stem}{suffix}"] = file
        return paired

    def _is_original(self, file: Path, copy: Path) -> bool:
        return any(map(file.samefile, self._originals_in_place(copy)))

    def _is_moved(self, file: Path, copy: Path) -> bool:
        """Tells the same content, unless the original still lies there under another name."""
        has_a_twin = any(path.name != file.name for path in self._originals_in_place(copy))
        return not has_a_twin and copy.read_bytes() == file.read_bytes()

    def _is_revision(self, file: Path, copy: Path) -> bool:
        """A copy with no known original goes to a table that fills in all of its cells again."""
        cells = {} if copy.name in self._originals else self._cells_of(copy)
        return bool(cells) and cells.keys() <= self._cells_of(file).keys()

    def _originals_in_place(self, copy: Path) -> list[Path]:
        paths = map(self._run.output.path.joinpath, self._originals.get(copy.name, ()))
        return list(filter(os.path.exists, paths))

    def _described(self, copy: Path) -> str:
        original = min(self._originals.get(copy.name, ()), default="")
        return f"{copy} (of {Path(original).name})" if original else str(copy)

    def _cells_of(self, file: Path) -> dict[tuple[str, str, str], object]:
        with contextlib.suppress(UsageError):  # an old copy may no longer suit the marks
            return _cells_in(self.read(file)[0])
        return {}


def _cells_in(lines: Sequence[Line]) -> dict[tuple[str, str, str], object]:
    """Returns each value by student and column. An `extra` is told from others by its comment."""
    cells = {}
    for line in lines:
        for title, value in line.values.items():
            reason = line.values.get("comment", "") if title == "extra" else ""
            cells[folded(line.student), title, reason] = value
    return cells
