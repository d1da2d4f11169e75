"""Gradescope's results.json. All of it is marked as plain text, since the default renders HTML."""

import json
from typing import Any

from grader.reports.plain_text import evidence_text, mistake_text, paragraphs
from grader.reports.text import counted, prose
from grader.reports.view import CheckView, MistakeView, View, view_of
from grader.result import Result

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
    view = view_of(result)
    tests = [_test(view, check) for check in view.checks]
    output = _overview(result, view)
    return _document(score=result.score, output=output, tests=tests, extra_data=facts)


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
    lines = [f"Your total, and {checks}, are shown when grades are published."]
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
        "visibility": "after_published" if record.hidden else "visible",
        "extra_data": {"id": record.id},
    }
    if record.bonus:  # Gradescope counts a score above the maximum as extra credit
        test.update(max_score=0)
    if view.has_failed and record.status == "skipped":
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
    evidence = evidence_text(record.evidence)
    return paragraphs(check.share, prose(record.message), evidence, *told_elsewhere)


def _first_check_failed_by(mistake: MistakeView, view: View) -> CheckView | None:
    for check in view.checks:
        record = check.record
        if record.id in mistake.record.checks and check.state != "passed" and not record.hidden:
            return check
    return None
