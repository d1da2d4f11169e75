"""Joins the download, the gradebook and the adjustments into the list of who is graded, and on what terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.course.adjustments import Adjustment, Line, assign
from grader.course.gradebook import Gradebook
from grader.course.lms import canvas, moodle
from grader.course.matching import informed, match
from grader.course.students import Student, folded, folder_names
from grader.reports.summary import Notice


@dataclass(frozen=True)
class Seat:
    student: Student
    folder: str  # under students/
    adjustment: Adjustment


def seat(students: list[Student], book: Gradebook | None, lines: Sequence[Line]) -> tuple[list[Seat], list[Notice]]:
    if book:
        pairs = match(students, book.people, book.sheet.system)
        students = [informed(student, pairs.get(student.id, ())) for student in students]
        students += _scored_absentees(book, {row.row.line for rows in pairs.values() for row in rows}, students, lines)
    adjustments, notices = assign(lines, students)
    folders = folder_names(student.id for student in students)
    return [Seat(each, folders[each.id], adjustments.get(each.id, Adjustment())) for each in students], notices


def _scored_absentees(book: Gradebook, taken: set[int], known: list[Student], lines: Sequence[Line]) -> list[Student]:
    """Those in the gradebook who handed in nothing, but have a score set by hand."""
    scored = {folded(line.student) for line in lines if "score" in line.values}
    scored -= {folded(student.id) for student in known}
    ids = {student.id for student in known}
    absent = []
    for person in book.people:
        labels = [label for label in (person.id, *person.logins) if label]
        if person.row.line not in taken and labels[0] not in ids and scored.intersection(map(folded, labels)):
            ids.add(labels[0])
            absent.append(Student(labels[0], (), person.name, book.sheet.system, person.logins))
    return absent


def notices_on_times(seats: Sequence[Seat], due: datetime | None, has_policy: bool) -> list[Notice]:
    """What the instructor should know about where lateness could not be judged, or was judged on an assumption."""
    handed = [(seat, seat.student.attempts[-1]) for seat in seats if seat.student.attempts]
    if due is None:
        timed = any(attempt.time or seat.adjustment.submitted for seat, attempt in handed if not seat.adjustment.due)
        return [Notice("There is no deadline, so the late policy is not applied. Give --due.")] * (has_policy and timed)
    untold = [(seat.student, attempt) for seat, attempt in handed if not seat.adjustment.submitted]
    notices = []
    if any(attempt.time and not attempt.time.tzinfo for _, attempt in untold):
        notices.append(Notice(f"The LMS's times have no zone. They are read in the deadline's, {due.tzinfo}."))
    unknown = [student for student, attempt in untold if not attempt.time and student.system != canvas.NAME]
    if unknown:
        source = "Moodle's English worksheet as --gradebook, or " * (unknown[0].system == moodle.NAME)
        text = f"No hand-in time is known, so they count as on time (give {source}`submitted` in --adjustments)"
        notices.append(Notice(text, tuple(student.id for student in unknown)))
    return notices
