"""All the adjustments of one run: which files apply, what they say, and what they replace."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.course.pages.summary import Notice
from grader.course.policy.adjustments import TABLE_SUFFIXES, Line, read_adjustments
from grader.course.policy.assigning import Assigner, RowsByStudent, cells_of, shown
from grader.course.policy.kept import KeptAdjustments, read_all
from grader.course.writing.output import is_output
from grader.errors import UsageError
from grader.spec.assignment import StaffMark

_OFFICE_LOCK = "~$"  # starts the name of the file that Excel keeps beside an open workbook


@dataclass(frozen=True)
class StaffTables:
    """What the tables in force say."""

    contents: dict[Path, bytes]  # as they were when they were read
    lines: list[Line]
    rows: RowsByStudent
    notices: list[Notice]


@dataclass(frozen=True)
class TableReader:
    """Reads adjustments for one assignment and one class."""

    marks: Sequence[StaffMark]
    due: datetime | None
    assigner: Assigner

    def read(self, paths: Sequence[Path]) -> StaffTables:
        """Reads the tables as one. A folder stands for the tables in it."""
        files, notices = _files_among(paths)
        contents = read_all(files)
        lines = []
        for file in files:
            its_lines, its_notices = self.lines_of(file)
            lines += its_lines
            notices += its_notices
        rows, doubts = self.assigner.assign(lines)
        return StaffTables(contents, lines, rows, notices + doubts)

    def lines_of(self, file: Path) -> tuple[list[Line], list[Notice]]:
        """Returns the rows of one table, and notices about it."""
        if self.due is None:
            return read_adjustments(file, self.marks)
        return read_adjustments(file, self.marks, self.due.tzinfo)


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
    return list(dict.fromkeys(files)), notices


def set_aside_replaced(
    kept: KeptAdjustments, tables: StaffTables, reader: TableReader
) -> list[Notice]:
    """Sets aside the kept copies that these tables replace, and says what is given up."""
    dropped = []
    places = []
    for path, content in read_all(kept.paths()).items():
        if content in tables.contents.values():
            continue
        place = kept.set_aside(path, content)
        try:
            lost = _dropped(reader.read([path]).rows, tables.rows)
        except UsageError:  # it no longer suits the assignment's marks
            lost = [f"all of {place.name}"]
        if lost:
            dropped += lost
            places.append(str(place))
    if not dropped:
        return []
    what = "These adjustments no longer apply, since no file given this time has them"
    remedy = "To have them back, give --adjustments once more for each of these too"
    return [Notice(what, tuple(dict.fromkeys(dropped))), Notice(remedy, tuple(places))]


def _dropped(before: RowsByStudent, now: RowsByStudent) -> list[str]:
    dropped = []
    for id, lines in before.items():
        in_force = cells_of(now.get(id, []))
        lost = []
        for title, value in cells_of(lines):
            if (title, value) not in in_force:
                lost.append(f"{title} {shown(value)}")
        if lost:
            dropped.append(f"{id} ({', '.join(lost)})")
    return dropped
