"""Decides whose each row of the adjustments is, and adds up one student's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from grader.course.pages.summary import Notice
from grader.course.policy.adjustments import Line
from grader.course.roster.finding import StudentFinder
from grader.course.students import Student, folded, name_key
from grader.errors import UsageError
from grader.reports.text import points, prose

_LONGEST_QUOTE = 60  # characters of a comment, in a message about it

RowsByStudent = dict[str, list[Line]]


@dataclass(frozen=True)
class Adjustment:
    """All that staff have said about one student."""

    due: datetime | None = None
    submitted: datetime | None = None
    score: float | None = None
    extra: float = 0
    comment: str = ""
    marks: dict[str, float] = field(default_factory=dict)


class _Doubt(Exception):
    """A row cannot be given to anyone for certain. The message says why."""


class Assigner:
    """Finds the students whom rows mean.

    `fitted` holds the ids that each typed name has fitted in any run, and is added to. Without it,
    a row for one of two namesakes would go to the other as soon as the first left the class.
    """

    def __init__(self, students: Sequence[Student], fitted: dict[str, frozenset[str]]) -> None:
        self.finder = StudentFinder(students)
        self._students = {student.id: student for student in students}
        self._names: set[str] = set()
        for student in students:
            self._names |= _names_of(student)
        self._fitted = fitted

    def assign(self, lines: Sequence[Line]) -> tuple[RowsByStudent, list[Notice]]:
        """Returns the rows of each student, and a notice for each row that is in doubt."""
        rows: RowsByStudent = {}
        notices = []
        for line in lines:
            if not line.values:
                continue  # as most rows are, in one marker's copy of the marking sheet
            try:
                ids, remark = self._meant_by(line)
            except _Doubt as doubt:
                notices.append(Notice(f"{line.where}: {doubt}, so the row is not applied."))
                continue
            if remark:
                notices.append(Notice(f"{line.where}: {remark}."))
            for id in ids:
                rows.setdefault(id, []).append(line)
        return rows, notices

    def _meant_by(self, line: Line) -> tuple[tuple[str, ...], str]:
        found = self.finder.find(line.student)
        if len(found.ids) > 1:  # the members of a group
            return found.ids, found.remark
        typed = folded(line.student)
        earlier = self._fitted.get(typed, frozenset())
        self._fitted[typed] = earlier.union(found.ids, found.candidates)
        if not found.ids:
            raise _Doubt(found.remark)

        student = self._students[found.ids[0]]
        others = earlier - {student.id, *student.logins, *student.nicknames}
        if others and line.student != student.id:
            raise _Doubt(
                f"{line.student!r} could be {student.id} or {' or '.join(sorted(others))}, "
                "whom it fitted in an earlier run (write the id)"
            )
        if self._names_someone_else(line, student):
            raise _Doubt(f"{line.student!r} is {student.name}, but the row's name is {line.name}")
        return found.ids, found.remark

    def _names_someone_else(self, line: Line, student: Student) -> bool:
        """A spreadsheet may alter an id or sort one column, and a group's may be a student's."""
        if not student.name:
            return False
        named = name_key(line.name)
        return named in self._names and named not in _names_of(student)


def _names_of(student: Student) -> set[str]:
    return {name_key(student.name), name_key(student.group)} - {""}


def added_up(lines: Sequence[Line]) -> Adjustment:
    """Returns one student's rows as one. Comments are joined, and any other conflict is refused."""
    comments = []
    first_with: dict[str, Line] = {}  # by column
    for line in lines:
        for title, value in line.values.items():
            if title == "comment":
                comments.append(value)
                continue
            first = first_with.setdefault(title, line)
            if first.values[title] != value:
                raise UsageError(
                    f"{line.where} gives {line.student} a second `{title}`, {shown(value)}, "
                    f"where {first.where} gives {shown(first.values[title])}. Keep one of them."
                )

    values = {title: first_with[title].values[title] for title in sorted(first_with)}
    return Adjustment(
        due=values.pop("due", None),
        submitted=values.pop("submitted", None),
        score=values.pop("score", None),
        extra=values.pop("extra", 0),
        comment="\n".join(dict.fromkeys(comments)),
        marks=values,
    )


def cells_of(lines: Sequence[Line]) -> list[tuple[str, Any]]:
    """Returns each column and value that the rows fill in, once."""
    cells: list[tuple[str, Any]] = []
    for line in lines:
        cells += line.values.items()
    return list(dict.fromkeys(cells))


def shown(value: object) -> str:
    """Returns a cell's value as a message quotes it."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes")
    if isinstance(value, float):
        return points(value)
    return repr(prose(str(value), _LONGEST_QUOTE))
