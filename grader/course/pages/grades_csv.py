"""grades.csv: one row for each student, in a form that Excel opens properly."""

import codecs
import re
from collections.abc import Iterable, Sequence

from grader.course.pages.summary import Summary
from grader.course.tables import TextForm
from grader.spec.assignment import Assignment
from grader.texts import points, printable

_TITLES = ("student", "name", "status", "score", "max_score", "submitted", "flags", "mistakes")
_FOR_EXCEL = TextForm(codecs.BOM_UTF8)  # without the mark, it garbles accents
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\s")
_AFTER_SEPARATOR = re.compile(r"(?<=[;\t\n])")  # Excel in many countries splits rows at `;`


def render_grades(summaries: Sequence[Summary], assignment: Assignment) -> bytes:
    """Returns the whole file. New columns go at the end, since scripts may count the old ones."""
    titles = [*_TITLES, *(check.id for check in assignment.checks), "section"]
    titles += [f"{mark.id} (mark)" if mark.id in titles else mark.id for mark in assignment.marks]
    rows = [titles]
    for summary in summaries:
        flags = [flag.id for flag in summary.flags] + ["unmarked"] * summary.is_unmarked
        mistakes = [mistake.id for mistake in summary.mistakes]
        row = [summary.student, summary.name, summary.standing]
        row += [_number(summary.score), points(summary.max_score), summary.submitted or ""]
        row += [" ".join(dict.fromkeys(ids)) for ids in (flags, mistakes)]
        has_run = summary.passed is not None
        row += map(points, summary.earned) if has_run else [""] * len(assignment.checks)
        rows.append([*row, summary.section, *(_number(mark.points) for mark in summary.marks)])
    return as_csv(rows)


def _number(value: float | None) -> str:
    return "" if value is None else points(value)


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """Returns a file for a spreadsheet, in which no cell runs as a formula."""
    return _FOR_EXCEL.written([list(map(as_text, row)) for row in rows])


def as_text(cell: str) -> str:
    """Puts an apostrophe before each part of a cell that a spreadsheet could run as a formula."""
    first, *rest = _AFTER_SEPARATOR.split(printable(cell))
    guarded = (f"'{part}" if _FORMULA.match(part.strip(' "')) else part for part in rest)
    return (f"'{first}" if _FORMULA.match(first) else first) + "".join(guarded)
