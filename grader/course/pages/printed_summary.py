"""The few lines that `grade` prints when it has finished."""

from collections.abc import Sequence
from pathlib import Path

from grader.course.pages.page import scores_of
from grader.course.pages.reteach import idle_hints
from grader.course.pages.summary import Notice, Summary, by_heading
from grader.reports.console import Console
from grader.reports.text import counted, points
from grader.spec.assignment import Assignment

# These keep the summary to about one screen. The class page has everything.
_MOST_NAMED = 12
_MOST_NOTICES = 25

_REVEALED = (
    "--reveal: these reports hold the inputs of hidden checks. "
    "Grade again without it before you hand them to the class."
)


def render_class_text(
    assignment: Assignment,
    summaries: Sequence[Summary],
    notices: Sequence[Notice],
    files: dict[str, Path],
    console: Console,
) -> str:
    """Returns the summary: the median, who needs attention, the notices, and the files written."""
    lines = [console.paint(console.safe(_heading(assignment, summaries)), "strong")]
    for warning in _warnings(summaries) + idle_hints(assignment, summaries):
        lines.append(_line(warning, console, "warn"))
    failure = _first_grader_error(summaries)
    if failure:
        lines += console.wrapped(f"The grader failed with: {failure}")

    for notice in notices[:_MOST_NOTICES]:
        lines.append(_line(notice, console))
    if len(notices) > _MOST_NOTICES:
        lines.append(f"  The class page has {len(notices) - _MOST_NOTICES} more.")

    lines.append("")
    width = max(map(len, files))
    for label, path in files.items():
        lines.append(f"{label:<{width}}  {console.safe(str(path))}")
    return console.finished("\n".join(lines) + "\n")


def _heading(assignment: Assignment, summaries: Sequence[Summary]) -> str:
    heading = f"{assignment.title}: {counted(len(summaries), 'student')}"
    scores = scores_of(assignment, summaries)
    if scores.values:
        heading += f", median {points(scores.median)} / {points(scores.out_of)}"
        if not scores.are_final:
            heading += " from the checks alone"
    return heading


def _warnings(summaries: Sequence[Summary]) -> list[Notice]:
    warnings = []
    if any(summary.revealed for summary in summaries):
        warnings.append(Notice(_REVEALED))
    for heading, flagged in by_heading(summaries).items():
        labels = dict.fromkeys(summary.label for summary, _ in flagged)
        warnings.append(Notice(heading, tuple(labels)))
    unmarked = tuple(summary.label for summary in summaries if summary.is_unmarked)
    if unmarked:
        warnings.append(Notice("Unmarked", unmarked))
    return warnings


def _first_grader_error(summaries: Sequence[Summary]) -> str:
    for summary in summaries:
        for flag in summary.flags:
            if flag.id == "grader-error":
                return flag.message
    return ""


def _line(notice: Notice, console: Console, *styles: str) -> str:
    """Returns one line, however long, so that a search of the output finds a whole name."""
    line = "  " + console.paint(_on_one_line(notice.text, console), *styles)
    if notice.items:
        line += ": " + _on_one_line("; ".join(notice.items[:_MOST_NAMED]), console)
    if len(notice.items) > _MOST_NAMED:
        line += f"; and {len(notice.items) - _MOST_NAMED} more on the class page"
    return line


def _on_one_line(text: str, console: Console) -> str:
    return console.safe(text.replace("\n", " "))
