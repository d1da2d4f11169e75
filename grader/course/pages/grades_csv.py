"""grades.csv: one row for each student, in a form that Excel opens properly."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from grader.course.pages.summary import Summary, marks_of
from grader.reports.text import points, printable
from grader.spec.assignment import Check

_TITLES = ("student", "name", "status", "score", "max_score", "submitted", "flags", "mistakes")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\s")
_AFTER_SEPARATOR = re.compile(r"(?<=[;\t\n])")  # Excel in many countries splits rows at `;`


def render_grades(summaries: Sequence[Summary], checks: Sequence[Check]) -> bytes:
    """Returns the whole file. New columns go at the end, since scripts may count the old ones."""
    mark_ids = [mark.id for mark in marks_of(summaries)]
    titles = [*_TITLES, *(check.id for check in checks), "section"]
    for mark_id in mark_ids:
        titles.append(_untaken_title(mark_id, titles))
    rows = [_row(summary, checks, mark_ids) for summary in summaries]
    return as_csv([titles, *rows])


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """Returns a file for a spreadsheet, in which no cell runs as a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(map(as_text, row))
    return text.getvalue().encode("utf-8-sig")  # without the byte order mark, Excel garbles accents


def _untaken_title(mark_id: str, titles: Sequence[str]) -> str:
    if mark_id in titles:
        return f"{mark_id} (mark)"
    return mark_id


def _row(summary: Summary, checks: Sequence[Check], mark_ids: Sequence[str]) -> list[str]:
    flag_ids = [flag.id for flag in summary.flags]
    if summary.is_unmarked:
        flag_ids.append("unmarked")
    row = [
        summary.student,
        summary.name,
        summary.standing,
        _number(summary.score),
        points(summary.max_score),
        summary.submitted or "",
        _each_once(flag_ids),
        _each_once(mistake.id for mistake in summary.mistakes),
    ]
    if summary.passed is None or not summary.earned:
        row += [""] * len(checks)
    else:
        row += map(points, summary.earned)
    row.append(summary.section)
    given = {mark.id: mark.points for mark in summary.marks}
    for mark_id in mark_ids:
        row.append(_number(given.get(mark_id)))
    return row


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return points(value)


def _each_once(ids: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(ids))


def as_text(cell: str) -> str:
    """Puts an apostrophe before each part of a cell that a spreadsheet could run as a formula."""
    first, *rest = _AFTER_SEPARATOR.split(printable(cell))
    if _FORMULA.match(first):
        first = f"'{first}"
    parts = [first]
    for part in rest:
        if _FORMULA.match(part.strip(' "')):
            part = f"'{part}"
        parts.append(part)
    return "".join(parts)
