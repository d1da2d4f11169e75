"""Reads the gradebook that the instructor exported, and fills in a copy of it.

A grade is entered only where it is sure, and never over what a person typed. Every student who is
left out is named, with the reason.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from grader.course.entries import FILE_NOT_OPENED
from grader.course.lms import SYSTEMS
from grader.course.lms.interface import Column, Lms, Person, Sheet, read_points
from grader.course.pages.summary import WORK_GONE, Notice, Summary
from grader.course.students import Student
from grader.course.tables import Row, plain_title, read_table, write_workbook
from grader.errors import UsageError
from grader.reports.text import points
from grader.spec.assignment import POINT_DECIMALS, Assignment

# A cell that says so may hold the grade of an earlier attempt too: "Needs Grading(8.00)".
_AWAITING_A_GRADE = re.compile(
    r"(?:needs (?:grading|marking)|in progress)\s*(?:\((?P<grade>.*)\))?", re.IGNORECASE
)
_EXCUSED = ("ex", "excused", "exempt", "exempted", "n/a")
_PRECISION = Decimal("0.01")  # as every LMS shows a grade


@dataclass(frozen=True)
class Gradebook:
    """An LMS's export, with the column to fill in."""

    system: Lms
    sheet: Sheet
    column: Column
    assignment: Assignment

    @property
    def out_of(self) -> float:
        """The maximum of a final score, with the marks that staff give."""
        marks = sum(mark.points for mark in self.assignment.marks)
        return round(self.assignment.max_score + marks, POINT_DECIMALS)

    @property
    def column_key(self) -> str:
        """What tells the column from others, in this export and in later ones."""
        return self.column.id or plain_title(self.column.title)

    @property
    def file_names(self) -> list[str]:
        """The names of the filled-in copies. The first is to import, which no workbook is."""
        own = f"gradebook{self.sheet.table.path.suffix}"
        if self.sheet.table.is_workbook and own != "gradebook.csv":
            return ["gradebook.csv", own]
        return [own]

    def grade_of(self, person: Person) -> str:
        """Returns what the export has for a grade, which need not be a number, or else ""."""
        cell = person.row[self.column.index]
        awaiting = _AWAITING_A_GRADE.fullmatch(cell)
        if awaiting:
            return awaiting["grade"] or ""
        return "" if cell == "-" else cell

    def is_excused(self, person: Person) -> bool:
        """Tells whether the export has that in place of a grade."""
        return plain_title(self.grade_of(person)) in _EXCUSED

    def has_work_of(self, person: Person) -> bool:
        """Tells whether the export says that they handed something in."""
        return person.has_work or bool(_AWAITING_A_GRADE.fullmatch(person.row[self.column.index]))

    def as_the_lms_may_hold(self, grade: float) -> tuple[float, ...]:
        """Returns what a later export can show of an imported grade: rounded, perhaps capped."""
        maximum = self.column.maximum
        if maximum is not None and grade > maximum and self.sheet.advice_on_extra:
            return maximum, _rounded(grade)
        return (_rounded(grade),)

    def refuse_another_maximum(self, scale: bool | None) -> None:
        """Raises UsageError unless the maximums agree, or --scale or --no-scale settles it."""
        maximum = self.column.maximum
        column = f"The column {self.column.title!r}"
        if self.column.scale:
            return
        if scale and not (maximum and self.out_of):
            raise UsageError(
                f"{column} or the assignment has no maximum, so --scale cannot be used. "
                "To enter the points as they are, give --no-scale."
            )
        if scale is None and maximum not in (None, self.out_of):
            raise UsageError(
                f"{column} is out of {points(maximum)}, but {self.assignment.title} is out of "
                f"{points(self.out_of)}. If both are the right ones, add --scale to scale the "
                "grades, or --no-scale to enter the points as they are."
            )


def read_gradebook(
    path: Path, wanted: str | None, assignment: Assignment, due: datetime | None
) -> Gradebook:
    """Reads any system's export. `wanted` is --column, and `due` the course's deadline."""
    exports = " or ".join(system.export for system in SYSTEMS if system.sheet)
    table = read_table(path, lambda cells: bool(_systems_of(cells)), f"the columns of {exports}")
    system, kind = _systems_of(table.header)[-1]
    sheet = kind(table, due)
    if not sheet.people:
        raise UsageError(f"{path} lists no students. It should be {system.export}.")
    column = _chosen_column(sheet, wanted, assignment)
    if column.problem:
        raise UsageError(f"{path}: {column.problem}")
    return Gradebook(system, sheet, column, assignment)


def _systems_of(header: list[str]) -> list[tuple[Lms, type[Sheet]]]:
    return [(each, each.sheet) for each in SYSTEMS if each.sheet and each.sheet.is_header(header)]


def _chosen_column(sheet: Sheet, wanted: str | None, assignment: Assignment) -> Column:
    path = sheet.table.path
    titles = {column: sheet.table.header[column.index].strip() for column in sheet.columns()}
    if not titles:
        raise UsageError(f"{path} has no grade column. Add the assignment, then export again.")
    if wanted is None:
        problem = "several grade columns"
        ours = (plain_title(assignment.title), plain_title(assignment.name))
        named_as_ours = [column for column in titles if plain_title(column.title) in ours]
        tries = [list(titles), named_as_ours]
    else:
        problem = f"no one grade column called {wanted!r}"
        tries = _columns_called(wanted, titles)
    for fitting in tries:
        if len(fitting) == 1:
            return fitting[0]
    choices = "".join(f'\n  --column "{title}"' for title in titles.values())
    raise UsageError(f"{path} has {problem}. Choose one:{choices}")


def _columns_called(wanted: str, titles: dict[Column, str]) -> list[list[Column]]:
    """Returns those with that whole title, those with that name, and those that contain it."""
    # "Lab 1" is no part of "Lab 10".
    part = re.compile(rf"(?<!\d){re.escape(wanted)}(?!\d)", re.IGNORECASE)
    return [
        [column for column in titles if titles[column] == wanted],
        [column for column in titles if plain_title(column.title) == plain_title(wanted)],
        [column for column in titles if part.search(titles[column])],
    ]


@dataclass
class Filling:
    """Decides each student's grade, and gathers the students under each remark."""

    book: Gradebook
    # By row, the kit's grades that the LMS may hold, oldest first. This run's are added.
    entered: dict[str, tuple[float, ...]]
    scale: bool = False
    zero_missing: bool = False
    replace_grades: bool = False
    is_download_in_doubt: bool = False  # it may be another assignment's

    def __post_init__(self) -> None:
        self.grades: dict[int, float] = {}  # by the line of the row
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def enter(self, student: Student, summary: Summary, person: Person | None) -> None:
        """Enters the student's grade in the person's row, or notes why not."""
        if person is None:
            self._tell("Not found in the gradebook, or not for certain", summary)
            return
        if self.book.column.scale:
            return
        exported = self.book.grade_of(person)
        is_the_kits = self._recognise(person, read_points(exported))
        objection = self._objection(student, summary, person)
        if objection or summary.score is None:
            self._tell(objection, summary)
            if is_the_kits and not summary.has_flag(WORK_GONE):
                self._tell("An earlier run's grade stays in the gradebook", summary)
            return

        grade = grade_for(summary.score, self.book, self.scale)
        if not exported or is_the_kits:
            self._put(grade, summary, person)
        elif read_points(exported) == _rounded(grade):  # so nothing changes, and it stays theirs
            self.grades[person.row.line] = grade
        elif summary.by_hand or self.replace_grades:
            self._tell("A grade that the kit did not enter is replaced", summary, exported)
            self._put(grade, summary, person)
        else:
            remark = "The kit did not enter their grade, so it stays (to change it, give a `score`"
            self._tell(
                f"{remark} or --replace-grades)", summary, f"{exported}, not {points(grade)}"
            )

    def notices(self) -> list[Notice]:
        """Says what was left out, and what to check."""
        notices = [Notice(remark, tuple(who)) for remark, who in self._remarks.items()]
        column, out_of = self.book.column, self.book.out_of
        if column.scale:
            text = "No grade is entered, because the column takes no points but this scale"
            notices.append(Notice(text, column.scale))
        elif self.scale and column.maximum and column.maximum != out_of:
            text = f"The grades are scaled from {points(out_of)} to {points(column.maximum)}"
            notices.append(Notice(f"{text} in the gradebook, but not in the reports."))
        return notices

    def files(self) -> dict[str, bytes]:
        """Returns the copies by name. An import posts every column, so they have just the one."""
        sheet, table, column = self.book.sheet, self.book.sheet.table, self.book.column
        kept = sorted({*sheet.identity_columns(), column.index})
        grade_place = kept.index(column.index)
        decimal_mark = table.decimal_mark()
        rows = [[table.header[index] for index in kept]]
        for row in table.rows:
            cells = [_as_exported(row, index) for index in kept]
            if row.line in self.grades:
                cells[grade_place] = points(self.grades[row.line]).replace(".", decimal_mark)
                rows.append(cells)
            elif sheet.keeps_ungraded_row(row, column):
                rows.append(cells)
        rows = sheet.finished(rows)
        to_import, *workbooks = self.book.file_names
        files = {to_import: table.form.written(rows)}
        for name in workbooks:
            files[name] = write_workbook(table.path.suffix, rows, grade_place)
        return files

    def _recognise(self, person: Person, exported: float | None) -> bool:
        """Tells a grade of the kit's. The ones before it can now come back only by being typed."""
        grades = self.entered.get(person.id_or_login, ())
        if exported is None or _rounded(exported) not in grades:
            return False
        self.entered[person.id_or_login] = grades[grades.index(_rounded(exported)) :]
        return True

    def _objection(self, student: Student, summary: Summary, person: Person) -> str:
        """Returns why the score must not be entered, if there is a reason."""
        system = self.book.system.name
        left_out = "Left out of the gradebook"
        if person.is_locked:
            return f"Locked in {system}, so left as they are"
        if summary.by_hand:
            return ""
        if student.is_excused:
            return "Excused in the gradebook, so left as they are"
        if summary.status == "error":
            return f"{left_out}, because the grader failed"
        if not student.attempts:
            return self._objection_without_upload(student, summary)
        if summary.has_flag("tampering"):
            return f"{left_out} until you have looked at their tampering, and given a `score`"
        if self.is_download_in_doubt and not any(summary.earned):
            return f"{left_out}, because the download may be another assignment's"
        if summary.is_unmarked:
            return f"{left_out} until they are marked"
        if person.is_draft and student.system == system:
            return f"Only a draft in {system}, so not entered (submit it there, or give a `score`)"
        if summary.has_flag(FILE_NOT_OPENED) and not summary.has_code:
            return f"{left_out}, because a file in the download could not be opened"
        return ""

    def _objection_without_upload(self, student: Student, summary: Summary) -> str:
        if summary.has_flag(WORK_GONE):
            return "Left out of the gradebook, because this download lacks their earlier work"
        if summary.score is None:
            return "No upload and no grade, because their deadline has not passed"
        if summary.status == "graded":
            return "Points from staff but no submission, so not entered (give a `score`)"
        if student.reason_for_no_zero:
            return f"No upload, but no 0 is entered, because {student.reason_for_no_zero}"
        if self.is_download_in_doubt:
            return "No upload, in a download that may be another assignment's"
        if not self.zero_missing:
            return "No upload, so no grade (if the download is whole, --zero-missing enters 0)"
        return ""

    def _put(self, grade: float, summary: Summary, person: Person) -> None:
        sheet, maximum = self.book.sheet, self.book.column.maximum
        score = summary.score or 0
        if maximum is not None and (_scaled(score, self.book) if self.scale else score) > maximum:
            limit = f"the maximum of {points(maximum)}"
            if sheet.refuses_extra:
                self._tell(f"Capped at {limit}, as {self.book.system.name} refuses more", summary)
            elif sheet.advice_on_extra:
                self._tell(f"Above {limit} ({sheet.advice_on_extra})", summary)
        if grade == 0:
            self._tell(f"A zero is entered ({sheet.advice_on_zeros})", summary)
        self.grades[person.row.line] = grade
        new = self.book.as_the_lms_may_hold(grade)
        earlier = [each for each in self.entered.get(person.id_or_login, ()) if each not in new]
        self.entered[person.id_or_login] = (*earlier, *new)

    def _tell(self, remark: str, summary: Summary, detail: str = "") -> None:
        self._remarks[remark].append(f"{summary.label} has {detail}" if detail else summary.label)


def grade_for(score: float, book: Gradebook, scale: bool) -> float:
    """Returns what goes into the column for a score."""
    grade = _scaled(score, book) if scale else score
    if book.sheet.refuses_extra and book.column.maximum is not None:
        return min(grade, book.column.maximum)
    return grade


def _scaled(score: float, book: Gradebook) -> float:
    if not book.column.maximum or not book.out_of:
        return score
    share = Decimal(str(score)) * Decimal(str(book.column.maximum)) / Decimal(str(book.out_of))
    return _rounded(share)


def _rounded(grade: float | Decimal) -> float:
    """Rounds a half up, as an LMS or a student who checks the sum would."""
    return float(Decimal(str(grade)).quantize(_PRECISION, ROUND_HALF_UP))


def _as_exported(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""
