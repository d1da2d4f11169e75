"""The terms on which each student is graded, and what the instructor should know about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.course.lms import canvas, moodle
from grader.course.pages.summary import Notice
from grader.course.policy.assigning import Adjustment, RowsByStudent, added_up
from grader.course.students import Attempt, Student
from grader.course.times import in_course_zone
from grader.reports.text import points
from grader.spec.assignment import Assignment


@dataclass(frozen=True)
class Terms:
    """One student, with everything but their code that decides their score."""

    student: Student
    adjustment: Adjustment
    class_due: datetime | None

    @property
    def own_due(self) -> datetime | None:
        """An extension from the adjustments, or else from the LMS."""
        if self.adjustment.due:
            return self.adjustment.due
        from_lms = in_course_zone(self.student.due, self.class_due)
        if from_lms and from_lms.tzinfo:
            return from_lms
        return None

    @property
    def due(self) -> datetime | None:
        """The deadline that applies to this student."""
        return self.own_due or self.class_due

    def submitted(self, attempt: Attempt, is_last: bool) -> datetime | None:
        """Returns when an attempt was handed in. The adjustments speak of the last one only."""
        if is_last and self.adjustment.submitted:
            return self.adjustment.submitted
        return in_course_zone(attempt.time, self.class_due or self.own_due)


def terms_of(students: Sequence[Student], rows: RowsByStudent, due: datetime | None) -> list[Terms]:
    """Returns the terms of each student. Rows that contradict each other are refused."""
    return [Terms(student, added_up(rows.get(student.id, [])), due) for student in students]


def notices_on_terms(
    everyone: Sequence[Terms], assignment: Assignment, due: datetime | None
) -> list[Notice]:
    """Returns the doubts about lateness and about points given by hand."""
    handed_in = [terms for terms in everyone if terms.student.attempts]
    notices = []
    if due:
        notices += _on_unknown_times(handed_in, due)
    elif assignment.late.costs_points and any(map(_has_time_but_no_deadline, handed_in)):
        text = "There is no deadline, so the late policy is not applied. Give --due."
        notices.append(Notice(text))
    return notices + _on_points(everyone, assignment)


def _has_time_but_no_deadline(terms: Terms) -> bool:
    submitted = terms.submitted(terms.student.attempts[-1], is_last=True)
    return submitted is not None and terms.due is None


def _on_unknown_times(handed_in: Sequence[Terms], due: datetime) -> list[Notice]:
    is_any_zoneless = False
    unknown = []
    for terms in handed_in:
        if terms.adjustment.submitted:
            continue
        time = terms.student.attempts[-1].time
        if time and not time.tzinfo:
            is_any_zoneless = True
        if not time and terms.student.system != canvas.NAME:  # Canvas marks late work itself
            unknown.append(terms.student)

    notices = []
    if is_any_zoneless:
        text = f"The LMS's times have no zone. They are read in the deadline's, {due.tzinfo}."
        notices.append(Notice(text))
    if unknown:
        remedy = "`submitted` in --adjustments"
        if unknown[0].system == moodle.NAME:
            remedy = f"Moodle's worksheet as --gradebook, or {remedy}"
        text = f"No hand-in time is known, so they count as on time (give {remedy})"
        notices.append(Notice(text, tuple(student.id for student in unknown)))
    return notices


def _on_points(everyone: Sequence[Terms], assignment: Assignment) -> list[Notice]:
    """175 is likelier a slip for 17.5 than a gift."""
    most = sum(check.points for check in assignment.checks)
    most += sum(mark.points for mark in assignment.marks)
    limit = f"the {points(most)} that can be earned"
    told: dict[str, list[str]] = {}
    for terms in everyone:
        score, extra = terms.adjustment.score, terms.adjustment.extra
        texts = []
        if score is not None and score > most:
            texts.append(f"The score set by hand is more than {limit}")
        if abs(extra) > most:
            texts.append(f"`extra` is more than {limit}")
        if score is not None and extra:
            texts.append("`extra` changes nothing, because a `score` is set too")
        for text in texts:
            told.setdefault(text, []).append(terms.student.id)
    return [Notice(text, tuple(ids)) for text, ids in told.items()]
