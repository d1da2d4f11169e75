"""Reaches one student's final result: which attempt counts, and the rest of the total.

The order is: points, bonus, marks, deductions, lateness, `extra`, and a score set by hand.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from grader.course.lateness import apply_lateness
from grader.course.policy.terms import Terms
from grader.course.policy.totals import with_extra, with_marks, with_score
from grader.course.students import Attempt
from grader.intake.submission import Submission
from grader.result import Flag, Result
from grader.spec.assignment import Assignment

_NO_WORK = Submission(problem="Nothing was handed in.")
_OWN_DEADLINE = "Your own deadline applies, as your instructor set it."

Grade = Callable[[Submission], Result]


def final_result(
    assignment: Assignment, terms: Terms, submissions: Sequence[Submission], grade: Grade
) -> Result:
    """Returns the student's result. `submissions` holds what was read from each attempt."""
    result = _Attempts(assignment, terms, submissions, grade).the_one_that_counts()
    return _finished(result, terms, assignment)


def final_error(assignment: Assignment, terms: Terms, error: Result) -> Result:
    """Returns the result of a student on whose work a grading process was lost."""
    return _finished(with_marks(error, terms.adjustment.marks, assignment), terms, assignment)


def _finished(result: Result, terms: Terms, assignment: Assignment) -> Result:
    student, adjustment = terms.student, terms.adjustment
    result = replace(
        result,
        name=student.name or result.name or student.rough_name,
        section=student.section,
        comment=adjustment.comment,
        revealed=assignment.is_revealed,
    )
    result = with_extra(result, adjustment.extra)
    result = with_score(result, adjustment.score, assignment)
    settled = []
    if result.status == "graded":  # which points from staff make even a missing result
        settled.append("missing")
    if result.by_hand:
        settled.append("no-submission")
    flags = tuple(flag for flag in student.flags + result.flags if flag.id not in settled)
    return replace(result, flags=flags)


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
            if result.status == "error":  # without this attempt's score, nobody knows which counts
                return result
            graded[number] = result
            is_late = any(flag.id == "late" for flag in result.flags)
            if not is_late or not self._assignment.late.costs_points:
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
        result = with_marks(self._grade(submission), terms.adjustment.marks, self._assignment)
        submitted = terms.submitted(attempt, is_last)
        result = apply_lateness(result, self._assignment.late, submitted, terms.due)
        if terms.own_due:  # the LMS's LATE is about the class's deadline
            return replace(result, own_deadline=True, notes=(*result.notes, _OWN_DEADLINE))
        if attempt.marked_late and not (submitted and terms.due):
            return replace(result, flags=(*result.flags, self._late_by_the_lms(bool(submitted))))
        return result

    def _late_by_the_lms(self, is_time_known: bool) -> Flag:
        if is_time_known:
            lack = "there is no deadline. For a penalty, give --due"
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
