"""The steps of a total that staff add: marks, `extra`, and a score set by hand."""

from dataclasses import replace

from grader.checks.scoring import totalled
from grader.result import BY_HAND, CheckResult, Mark, Result, Step
from grader.spec.assignment import Assignment

_GRADER_FAILED = "The grader itself failed, so no check ran. That is not your mistake."
_DECIMALS = 6  # enough to hide the rounding of binary fractions


def with_marks(result: Result, given: dict[str, float], assignment: Assignment) -> Result:
    """Adds the staff's marks to the total and to the maximum. A mark not given stays blank."""
    if not assignment.marks:
        return result
    marks = []
    for mark in assignment.marks:
        marks.append(Mark(mark.id, mark.label, given.get(mark.id), mark.points))
    max_score = round(assignment.max_score + sum(mark.max_points for mark in marks), _DECIMALS)
    result = replace(result, marks=tuple(marks), max_score=max_score, staff_points=0)
    if result.status == "missing" and any(given.values()):
        result = _as_graded(result)
    if result.status == "graded":
        return totalled(result)
    return result


def with_extra(result: Result, extra: float) -> Result:
    """Adds or takes points, never going below 0."""
    if result.status == "missing" and extra > 0:
        result = _as_graded(result)
    if not extra or result.status != "graded" or result.score is None:
        return result
    score = max(0.0, round(result.score + extra, _DECIMALS))
    step = Step(f"From your instructor, {extra:+g}", score)
    return replace(result, score=score, steps=(*result.steps, step))


def with_score(result: Result, score: float | None, assignment: Assignment) -> Result:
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
