"""Fills in the gradebook, and says what it did and did not enter."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from grader.course.download.unpacking import FILE_NOT_OPENED
from grader.course.lms.sheet import Person
from grader.course.pages.summary import WORK_GONE, Notice, Summary
from grader.course.roster.absence import Absences
from grader.course.roster.gradebook import Gradebook
from grader.course.roster.joining import Roster
from grader.course.students import Student
from grader.course.tables import Row, plain_title, read_number
from grader.course.tables.workbooks import write_workbook
from grader.reports.text import points

# What a grade's cell can hold other than a grade, as `plain_title` spells it.
_AWAITING_A_GRADE = ("needsgrading", "needsmarking", "inprogress")
_EXEMPT = ("ex", "excused", "exempt", "exempted", "n/a")
_PRECISION = Decimal("0.01")  # as every LMS shows a grade


def fill_in(
    book: Gradebook, roster: Roster, summaries: Sequence[Summary], scale: bool
) -> tuple[dict[str, bytes], list[Notice]]:
    """Returns the filled-in copies by file name. `scale` scales to the column's maximum."""
    filler = _Filler(book, roster, scale)
    students = {student.id: student for student in roster.students}
    for summary in summaries:
        filler.enter(students[summary.student], summary)
    notices = [Notice(remark, tuple(who)) for remark, who in filler.remarks.items()]
    if summaries:
        notices += _notices_on_the_column(book, summaries[0].max_score, scale)
    advice = book.sheet.import_advice()
    if advice:
        notices.append(Notice(advice))
    return _files(book, filler.grades), notices


class _Filler:
    """Decides each student's grade, and gathers the students under each remark."""

    def __init__(self, book: Gradebook, roster: Roster, scale: bool) -> None:
        self._book = book
        self._rows = roster.rows
        self._absences = Absences(roster)
        self._scale = scale
        has_nothing_to_scale_to = scale and not book.column.maximum
        self._takes_points = not (book.column.scale or has_nothing_to_scale_to)
        self.grades: dict[int, float] = {}  # by the line of the row
        self.remarks: dict[str, list[str]] = defaultdict(list)

    def enter(self, student: Student, summary: Summary) -> None:
        """Enters the student's grade, or notes why not."""
        person = self._rows.get(student.id)
        if person is None:
            self._tell("Not found in the gradebook, or not for certain", summary)
        elif summary.score is None:
            self._tell("Left out of the gradebook, because the grader failed", summary)
        elif self._takes_points:
            objection = self._objection(student, summary, person)
            if objection:
                self._tell(objection, summary)
            else:
                self.grades[person.row.line] = self._grade(summary.score, summary, person)

    def _objection(self, student: Student, summary: Summary, person: Person) -> str:
        """Returns why the score must not be entered, if there is a reason."""
        cell = plain_title(person.row[self._book.column.index])
        if person.is_locked:
            return f"Locked in {self._book.sheet.system}, so left as they are"
        if summary.by_hand:
            return ""
        if cell in _EXEMPT:
            return "Excused in the gradebook, so left as they are"
        if summary.has_flag(WORK_GONE):
            return "Left out of the gradebook, because this download lacks their earlier work"
        if summary.status == "graded" and not student.attempts:
            return "Points from staff but no submission, so not entered (give a `score`)"
        if summary.is_unmarked:
            return "Left out of the gradebook until they are marked"
        if person.is_draft and student.system == self._book.sheet.system:
            return "Only a draft in Moodle, so not entered (submit it there, or give a `score`)"
        if summary.status == "missing":
            return self._objection_to_a_zero(student, summary, person)
        return ""

    def _objection_to_a_zero(self, student: Student, summary: Summary, person: Person) -> str:
        cell = plain_title(person.row[self._book.column.index])
        if cell and cell not in _AWAITING_A_GRADE:
            return "Nothing to grade, so the gradebook's grade stays"
        if summary.has_flag(FILE_NOT_OPENED):
            return "No 0 is entered, because a file in the download could not be opened"
        if student.attempts:
            return ""
        if person.has_work or cell in _AWAITING_A_GRADE:
            doubt = "the gradebook says that they handed something in"
        elif summary.own_deadline or student.due or person.unread_date:
            doubt = "they have a deadline of their own"
        else:
            doubt = self._absences.doubt(student)
        if doubt:
            return f"No submission, but no 0 is entered, because {doubt}"
        return ""

    def _grade(self, score: float, summary: Summary, person: Person) -> float:
        sheet, maximum = self._book.sheet, self._book.column.maximum
        if self._scale and maximum and summary.max_score:
            score = _scaled(score, summary.max_score, maximum)
        if maximum is not None and score > maximum:
            limit = f"the maximum of {points(maximum)}"
            if sheet.refuses_extra:
                score = maximum
                self._tell(f"Capped at {limit}, because {sheet.system} refuses more", summary)
            elif sheet.advice_on_extra:
                self._tell(f"Above {limit} ({sheet.advice_on_extra})", summary)
        if score == 0:
            self._tell(f"A zero is entered ({sheet.advice_on_zeros})", summary)
        cell = person.row[self._book.column.index]
        if plain_title(cell) not in ("", *_AWAITING_A_GRADE) and read_number(cell) != score:
            self._tell("A different grade in the gradebook is replaced", summary)
        return score

    def _tell(self, remark: str, summary: Summary) -> None:
        self.remarks[remark].append(summary.label)


def _scaled(score: float, most: float, maximum: float) -> float:
    """Rounds a half up, as a student who checks the sum would."""
    exact = Decimal(str(score)) * Decimal(str(maximum)) / Decimal(str(most))
    return float(exact.quantize(_PRECISION, ROUND_HALF_UP))


def _notices_on_the_column(book: Gradebook, most: float, scale: bool) -> list[Notice]:
    column = book.column
    if column.scale:
        text = "No grade is entered, because the column takes no points but this scale"
        return [Notice(text, column.scale)]
    if not column.maximum:
        if scale:
            return [Notice("No grade is entered, because the column has no maximum to scale to.")]
        return []
    if column.maximum == most:
        return []
    maxima = f"The column is out of {points(column.maximum)} and the assignment {points(most)}."
    if scale:
        return [Notice(f"{maxima} The gradebook's grades are scaled; the reports' are not.")]
    return [Notice(f"{maxima} Nothing is scaled. To scale the grades, add --scale.")]


def _files(book: Gradebook, grades: dict[int, float]) -> dict[str, bytes]:
    """Writes who each student is and the one grade, since an import posts every column it gets."""
    sheet, table, column = book.sheet, book.sheet.table, book.column
    kept = sorted({*sheet.identity_columns(), column.index})
    grade_place = kept.index(column.index)
    decimal_mark = table.decimal_mark()
    rows = [[table.header[index] for index in kept]]
    for row in table.rows:
        cells = [_as_exported(row, index) for index in kept]
        if row.line in grades:
            cells[grade_place] = points(grades[row.line]).replace(".", decimal_mark)
            rows.append(cells)
        elif sheet.keeps_ungraded_row(row, column):
            rows.append(cells)
    rows = sheet.finished(rows)
    files = {book.import_name: table.form.written(rows)}
    if book.file_name not in files:
        files[book.file_name] = write_workbook(table.path.suffix, rows, grade_place)
    return files


def _as_exported(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""
