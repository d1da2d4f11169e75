"""The terms on which each student is graded, and the final result that they lead to.

The total is reached in this order: points, bonus, marks, deductions, lateness, `extra`, and a score
set by hand.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone

from grader.checks.scoring import totalled
from grader.course.adjustments import Adjustment
from grader.course.lateness import apply_lateness
from grader.course.lms.interface import Lms
from grader.course.pages.summary import WORK_GONE, Notice
from grader.course.students import Attempt, Student
from grader.course.times import in_course_zone
from grader.intake.submission import Submission
from grader.reports.text import points
from grader.result import BY_HAND, CheckResult, Flag, Mark, Result, Step
from grader.spec.assignment import POINT_DECIMALS, Assignment

_NO_WORK = Submission(problem="Nothing was handed in.")
_LAST_ZONE = timezone(timedelta(hours=-12))  # a time with no zone has passed once it has there
_EXCUSED = Flag("excused", "The gradebook has them as excused.")
_OWN_DEADLINE = "Your own deadline applies, as your instructor set it."

Grade = Callable[[Submission], Result]

_GRADER_FAILED = "The grader itself failed, so no check ran. That is not your mistake."


@dataclass(frozen=True)
class Terms:
    """One student, with everything but their code that decides their score."""

    student: Student
    adjustment: Adjustment
    class_due: datetime | None
    has_time_left: bool = False  # their deadline has not passed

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


def terms_of(
    student: Student, adjustment: Adjustment | None, assignment: Assignment, due: datetime | None
) -> Terms:
    """Returns the student's terms, as they are now. `due` is the class's deadline."""
    terms = Terms(student, adjustment or Adjustment(), due)
    deadline = terms.due or (student.due and student.due.replace(tzinfo=_LAST_ZONE))
    start_of_grace = datetime.now(timezone.utc) - timedelta(minutes=assignment.late.grace_minutes)
    return replace(terms, has_time_left=bool(deadline and deadline >= start_of_grace))


def notices_on_terms(
    everyone: Sequence[Terms], assignment: Assignment, due: datetime | None, system: Lms | None
) -> list[Notice]:
    """Returns the doubts about lateness and about points given by hand."""
    handed_in = [terms for terms in everyone if terms.student.attempts]
    notices = []
    if due:
        notices += _on_unknown_times(handed_in, due, system)
    elif assignment.late.costs_points and any(map(_has_time_but_no_deadline, handed_in)):
        text = "There is no deadline, so the late policy is not applied. Give --due."
        notices.append(Notice(text))
    return notices + _on_points(everyone, assignment)


def _has_time_but_no_deadline(terms: Terms) -> bool:
    submitted = terms.submitted(terms.student.attempts[-1], is_last=True)
    return submitted is not None and terms.due is None


def _on_unknown_times(
    handed_in: Sequence[Terms], due: datetime, system: Lms | None
) -> list[Notice]:
    is_any_zoneless = False
    unknown = []
    for terms in handed_in:
        if terms.adjustment.submitted:
            continue
        attempt = terms.student.attempts[-1]
        if attempt.time and not attempt.time.tzinfo:
            is_any_zoneless = True
        if not attempt.time and attempt.marked_late is None:
            unknown.append(terms.student)

    notices = []
    if is_any_zoneless:
        text = f"The LMS's times have no zone. They are read in the deadline's, {due.tzinfo}."
        notices.append(Notice(text))
    if unknown:
        remedy = "`submitted` in --adjustments"
        if system and system.has_times_in_export:
            remedy = f"{system.export} as --gradebook, or {remedy}"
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


def final_result(
    assignment: Assignment, terms: Terms, submissions: Sequence[Submission], grade: Grade
) -> Result:
    """Returns the student's result. `submissions` holds what was read from each attempt."""
    result = _Attempts(assignment, terms, submissions, grade).the_one_that_counts()
    return _finished(result, terms, assignment)


def final_error(assignment: Assignment, terms: Terms, error: Result) -> Result:
    """Returns the result of a student on whose work a grading process was lost."""
    return _finished(_with_marks(error, terms.adjustment.marks, assignment), terms, assignment)


def _finished(result: Result, terms: Terms, assignment: Assignment) -> Result:
    student, adjustment = terms.student, terms.adjustment
    result = replace(
        result,
        name=student.name or result.name or student.rough_name,
        section=student.section,
        comment=adjustment.comment,
        revealed=assignment.is_revealed,
    )
    result = _with_extra(result, adjustment.extra)
    result = _with_score(result, adjustment.score, assignment)
    settled = []
    if result.status == "graded":  # which points from staff make even a missing result
        settled.append("missing")
    if result.by_hand:
        settled.append("no-submission")
    flags = tuple(flag for flag in student.flags + result.flags if flag.id not in settled)
    result = replace(result, flags=flags)
    if result.by_hand or result.status == "error":
        return result
    if student.is_excused and student.attempts and result.status == "graded":
        return replace(result, flags=(*flags, _EXCUSED))
    return _without_a_score_if_none_is_owed(result, terms)


def _without_a_score_if_none_is_owed(result: Result, terms: Terms) -> Result:
    student = terms.student
    gone = [flag for flag in student.flags if flag.id == WORK_GONE]
    if student.is_excused:
        flag, message = _EXCUSED, "Excused."
    elif gone:
        flag, message = gone[0], "This download lacks your earlier work."
    elif terms.has_time_left and not student.attempts:
        message = f"Not due until {terms.due or student.due:%Y-%m-%d %H:%M}."
        flag = Flag("not-yet-due", message)
    else:
        return result
    unscored = replace(result, status="missing", score=None, steps=(), notes=())
    return replace(unscored, message=message, flags=(flag,))


def _has_flag(result: Result, id: str) -> bool:
    return any(flag.id == id for flag in result.flags)


class _Attempts:
    """One student's attempts, which are numbered from 1."""

    def __init__(
        self, assignment: Assignment, terms: Terms, submissions: Sequence[Submission], grade: Grade
    ) -> None:
        self._assignment = assignment
        self._terms = terms
        self._grade = grade
        self._attempts = dict(enumerate(terms.student.attempts, 1))
        self._submissions = dict(enumerate(submissions, 1))

    def the_one_that_counts(self) -> Result:
        """Grades from the last back, while lateness could make an earlier one worth more."""
        graded: dict[int, Result] = {}
        for number, submission in reversed(self._submissions.items()):
            if not submission.unreadable and not submission.holds_work(self._assignment):
                continue
            result = self._total(submission, self._attempts[number], is_last=not graded)
            if result.status == "error" or _has_flag(result, "tampering"):
                return result  # without this attempt's score, nobody knows which counts
            graded[number] = result
            if not _has_flag(result, "late") or not self._assignment.late.costs_points:
                break
        if not graded:
            return self._without_work()
        # Of two equal scores, the later attempt wins.
        _, best = max((result.score, number) for number, result in graded.items())
        return self._with_choice(graded[best], best, last_with_work=max(graded))

    def _without_work(self) -> Result:
        """Reports on the last attempt that has any code, or else on the last."""
        if not self._attempts:
            return self._total(_NO_WORK, Attempt(()), is_last=True)
        with_code = [number for number, each in self._submissions.items() if each.sources]
        number = max(with_code or self._attempts)
        return self._total(self._submissions[number], self._attempts[number], is_last=True)

    def _total(self, submission: Submission, attempt: Attempt, is_last: bool) -> Result:
        terms = self._terms
        result = _with_marks(self._grade(submission), terms.adjustment.marks, self._assignment)
        submitted = terms.submitted(attempt, is_last)
        result = apply_lateness(result, self._assignment.late, submitted, terms.due)
        if terms.own_due:
            result = replace(result, own_deadline=True, notes=(*result.notes, _OWN_DEADLINE))
        is_settled = (submitted and terms.due) or (terms.own_due and terms.has_time_left)
        if attempt.marked_late and not is_settled:
            result = replace(result, flags=(*result.flags, self._late_by_the_lms(bool(submitted))))
        return result

    def _late_by_the_lms(self, is_time_known: bool) -> Flag:
        if is_time_known:
            lack = "there is no deadline. For a penalty, give --due"
        elif self._terms.own_due:
            lack = (
                "gives no time to hold against their extension. Give `submitted` in --adjustments"
            )
        else:
            lack = "gives no time. For a penalty, give `submitted` in --adjustments"
        return Flag("late", f"{self._terms.student.system} marks it LATE but {lack}.")

    def _with_choice(self, result: Result, number: int, last_with_work: int) -> Result:
        count = len(self._attempts)
        if count == 1:
            return result
        if number == count:
            return replace(result, notes=(*result.notes, f"The last of {count} attempts counts."))
        reason = "the last has nothing to grade"
        if number < last_with_work:
            reason = "a later one is late and worth less"
        told = f"Attempt {number} of {count} counts, because {reason}."
        flag = Flag("earlier-attempt", told)
        return replace(result, notes=(*result.notes, told), flags=(*result.flags, flag))


def _with_marks(result: Result, given: dict[str, float], assignment: Assignment) -> Result:
    """Adds the staff's marks to the total and to the maximum. A mark not given stays blank."""
    if not assignment.marks:
        return result
    marks = []
    for mark in assignment.marks:
        marks.append(Mark(mark.id, mark.label, given.get(mark.id), mark.points))
    max_score = round(assignment.max_score + sum(mark.max_points for mark in marks), POINT_DECIMALS)
    result = replace(result, marks=tuple(marks), max_score=max_score, staff_points=0)
    if result.status == "missing" and any(given.values()):
        result = _as_graded(result)
    if result.status == "graded":
        return totalled(result)
    return result


def _with_extra(result: Result, extra: float) -> Result:
    """Adds or takes points, never going below 0."""
    if result.status == "missing" and extra > 0:
        result = _as_graded(result)
    if not extra or result.status != "graded" or result.score is None:
        return result
    score = max(0.0, round(result.score + extra, POINT_DECIMALS))
    step = Step(f"From your instructor, {extra:+g}", score)
    return replace(result, score=score, steps=(*result.steps, step))


def _with_score(result: Result, score: float | None, assignment: Assignment) -> Result:
    """Replaces the total, even where nothing was handed in or the grader failed."""
    if score is None:
        return result
    if result.status == "missing":
        result = _as_graded(result)
    elif result.status == "error":
        notes = (*result.notes, _GRADER_FAILED)
        result = replace(result, status="graded", message="", notes=notes)
        result = replace(result, checks=_all_skipped(assignment))
    return replace(result, score=score, steps=(*result.steps, Step(BY_HAND, score)))


def _as_graded(missing: Result) -> Result:
    """`missing` always means 0, so a result to which staff give points is `graded`."""
    notes = (*missing.notes, missing.message)
    return replace(missing, status="graded", message="", notes=notes)


def _all_skipped(assignment: Assignment) -> tuple[CheckResult, ...]:
    skipped = []
    for check in assignment.checks:
        skipped.append(
            CheckResult(
                id=check.id,
                function=check.function,
                label=check.id,
                status="skipped",
                points=0,
                max_points=check.points,
                bonus=check.bonus,
                hidden=check.hidden,
            )
        )
    return tuple(skipped)
