"""Gradescope's results.json. All of it is marked as plain text, since the default renders HTML."""

import json
import math
from collections.abc import Iterator
from typing import Any

from grader.reports.plain_text import check_text, mistake_text, paragraphs
from grader.reports.view import CheckView, MistakeView, View
from grader.result import Result
from grader.texts import counted, prose

_SETTINGS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",
    "stdout_visibility": "hidden",
}
_APOLOGY = (
    "The grader itself failed, so your work has not been graded, and any 0 shown here is not your "
    "score. This is not your mistake: please tell your instructor."
)
_NOT_GRADED = "The grader failed on this check, not your code. It has not been graded yet."


def render_results(result: Result) -> str:
    """Gives the file for a graded submission, with a test for each check."""
    if result.score is None:
        return render_fault(result.message)
    facts = {
        "status": result.status,
        "seed": result.seed,
        "python": result.python,
        "kit": result.kit,
        "submitted": result.submitted,
        "due": result.due,
        "flags": [flag.id for flag in result.flags],
    }
    view = View(result)
    return _document(
        score=result.score,
        output=_overview(result, view),
        tests=[_test(view, check) for check in view.checks],
        leaderboard=list(_leaderboard(result)),
        extra_data=facts,
    )


def _leaderboard(result: Result) -> Iterator[dict[str, Any]]:
    """What tests have put there with gradescope-utils' `leaderboard`."""
    for notes in (check.for_gradescope for check in result.checks):
        if math.isfinite(notes.get("leaderboard_value", math.nan)):
            name, order = notes["leaderboard_column"], notes["leaderboard_sort_order"]
            yield {"name": name, "value": notes["leaderboard_value"], "order": order}


def render_fault(cause: str) -> str:
    """Gives the file for the grader's own failure.

    Gradescope rejects a file with neither a total nor scored tests, and the student would then
    not see whose fault it is. So this has no total, and one failed test that is worth nothing.
    """
    test = {
        "name": "Not graded: the grader failed, not your code",
        "score": 0,
        "max_score": 0,
        "status": "failed",
        "output": prose(cause),
    }
    output = paragraphs(_APOLOGY, prose(cause))
    return _document(output=output, tests=[test], extra_data={"status": "error"})


def _document(**fields: Any) -> str:
    return json.dumps(fields | _SETTINGS, indent=1) + "\n"


def _overview(result: Result, view: View) -> str:
    """The text above the tests: the score, and whatever belongs to no one test."""
    parts = ["\n".join(_score_lines(result, view) + view.provisos)]
    if not view.has_failed:  # then it may quote a hidden check
        parts.append(prose(view.message))
    for mistake in view.mistakes[:1]:
        parts.append(f"{mistake.heading}: {prose(mistake.record.title)}")
    for mistake in view.mistakes:
        if _first_check_failed_by(mistake, view) is None:
            parts.append(mistake_text(mistake))
    parts += [f"{cost}: {prose(reason)}" for cost, reason in view.deductions]
    parts += [f"Note: {prose(note)}" for note in view.notes]
    return paragraphs(*parts)


def _score_lines(result: Result, view: View) -> list[str]:
    hidden = [check for check in result.checks if check.hidden]
    if not hidden:
        steps = [f"  {label}: {score}" for label, score in view.steps]
        return [f"{view.score}. {view.headline}", *steps]
    # Any total would tell how those went.
    checks = counted(len(hidden), "hidden check")
    lines = [f"Your total is not given here, since it includes {checks}."]
    if view.has_failed:
        lines.insert(0, view.headline)
    return lines + [flag.message for flag in result.flags if flag.id == "late"]


def _test(view: View, check: CheckView) -> dict[str, Any]:
    record = check.record
    name = prose(f"{record.function}: {check.tagged_label}")
    test = {
        "name": name,
        "score": record.points,
        "max_score": record.max_points,
        "status": "passed",
        "output": "",
        "visibility": "visible",
        "extra_data": {"id": record.id},
    }
    notes = record.for_gradescope
    test.update({key: notes[key] for key in ("number", "tags") if key in notes})
    if record.hidden:
        is_chosen = notes.get("visibility") in ("hidden", "after_due_date")
        test.update(visibility=notes["visibility"] if is_chosen else "after_published")
    if record.bonus:  # Gradescope counts a score above the maximum as extra credit
        test.update(max_score=0)
    if view.has_failed and record.status == "skipped" and not record.bonus:
        test.update(name=f"{name} (not graded)", status="failed", output=_NOT_GRADED)
    elif check.state != "passed":
        test.update(status="failed", output=_feedback(view, check))
    return test


def _feedback(view: View, check: CheckView) -> str:
    """A cause is told in full at the first check that it fails, and only named at the others."""
    record = check.record
    told_here, told_elsewhere = [], []
    for mistake in view.mistakes:
        if record.hidden or record.id not in mistake.record.checks:
            continue
        title = prose(mistake.record.title)
        if _first_check_failed_by(mistake, view) is check:
            told_here += [title, mistake_text(mistake)]
        else:
            told_elsewhere.append(f"The cause is explained above: {title}")
    if told_here:
        return paragraphs(check.share, *told_here)
    return paragraphs(check_text(check), *told_elsewhere)


def _first_check_failed_by(mistake: MistakeView, view: View) -> CheckView | None:
    for check in view.checks:
        record = check.record
        if record.id in mistake.record.checks and check.state != "passed" and not record.hidden:
            return check
    return None
