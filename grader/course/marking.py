"""Reaches one student's final result: which attempt counts, lateness, then a score set by hand."""

from dataclasses import replace
from datetime import datetime

from grader.course.adjustments import Adjustment
from grader.course.lateness import apply_lateness
from grader.course.students import Attempt, Student
from grader.course.times import in_course_zone
from grader.course.unpacking import Unpacker
from grader.engine.grading import Grader
from grader.intake.submission import Submission
from grader.result import Flag, Result, Step


def mark(grader: Grader, unpacker: Unpacker, student: Student, adjustment: Adjustment, due: datetime | None) -> Result:
    """Attempts are graded from the last backwards, and only while lateness could make an earlier one worth more."""
    policy, own_due = grader.assignment.late, adjustment.due or due
    graded: dict[int, Result] = {}
    last = None
    for number, attempt in reversed(list(enumerate(student.attempts, 1))):
        submission = unpacker.read(attempt.files)
        last = last or submission
        if not submission.sources:
            continue
        time = (not graded and adjustment.submitted) or in_course_zone(attempt.time, due or own_due)
        result = apply_lateness(grader.grade(submission, student.id), policy, time, own_due)
        if result.status == "error":  # without this attempt's score, nobody knows which counts
            return finished(result, student, adjustment)
        graded[number] = _with_doubts(result, attempt, student, adjustment)
        if not (policy.tiers or policy.percent_per_day) or not any(flag.id == "late" for flag in result.flags):
            break
    if not graded:
        time = student.attempts[-1].time if student.attempts else None
        result = grader.grade(last or Submission(problem="Nothing was handed in."), student.id)
        time = adjustment.submitted or in_course_zone(time, due or own_due)
        return finished(apply_lateness(result, policy, time, own_due), student, adjustment)
    counts = max(graded, key=lambda number: (graded[number].score, number))
    return finished(_with_choice(graded[counts], counts, max(graded), len(student.attempts)), student, adjustment)


def finished(result: Result, student: Student, adjustment: Adjustment) -> Result:
    flags = student.flags + result.flags
    result = replace(result, name=student.name or result.name, flags=flags, comment=adjustment.comment)
    if adjustment.score is None:
        return result
    # `missing` always means 0 and `error` no score, so a result with the instructor's score is `graded`.
    notes = (*result.notes, result.message) if result.status == "missing" else result.notes
    steps = (*result.steps, Step("Set by your instructor", adjustment.score))
    return replace(result, status="graded", score=adjustment.score, steps=steps, notes=notes, message="")


def _with_doubts(result: Result, attempt: Attempt, student: Student, adjustment: Adjustment) -> Result:
    if adjustment.due:
        result = replace(result, notes=(*result.notes, "Your own deadline applies, as your instructor set it."))
    if attempt.marked_late and not result.submitted:
        message = f"{student.system} marks it LATE but gives no time. For a penalty, give `submitted` in --adjustments."
        return replace(result, flags=(*result.flags, Flag("late", message)))
    return result


def _with_choice(result: Result, counts: int, last_gradable: int, attempts: int) -> Result:
    if attempts == 1:
        return result
    if counts == attempts:
        return replace(result, notes=(*result.notes, f"The last of {attempts} attempts counts."))
    reason = "a later one is late and worth less" if counts < last_gradable else "the last has nothing to grade"
    told = f"Attempt {counts} of {attempts} counts, because {reason}."
    return replace(result, notes=(*result.notes, told), flags=(*result.flags, Flag("earlier-attempt", told)))
