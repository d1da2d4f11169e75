"""Marking by hand: the blank sheet that staff fill in, and work that changes after they read it.

marking.csv is there to be typed in, so it is the one edited file that stays in its place. Students
who join after that get a sheet of their own: marking-2.csv, and so on.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.course.adjustments import Doubt, Line
from grader.course.kept_adjustments import TABLE_SUFFIXES, StaffTables
from grader.course.output import digest, digest_of_file
from grader.course.pages.grades_csv import as_csv
from grader.course.pages.summary import Summary
from grader.course.run import Run
from grader.errors import UsageError
from grader.result import Flag

MARKING_SHEET = "marking.csv"
_TRUE_OF_ANY_CODE = ("due", "extra", "comment")


def write_marking_sheet(run: Run, tables: StaffTables, summaries: Sequence[Summary]) -> None:
    """Gives each student a row in some sheet. It is blank, or an old copy would revive marks."""
    output, marks = run.output, [mark.id for mark in run.assignment.marks]
    listed = _listed_in_edited_sheets(run, tables)
    name, numbers = MARKING_SHEET, itertools.count(2)
    while (output.path / name).exists() and not output.is_untouched(name):
        name = f"marking-{next(numbers)}.csv"
    if name != MARKING_SHEET:
        summaries = [summary for summary in summaries if summary.student not in listed]
        text = f"{MARKING_SHEET} may be in use, so it is left as it is. {name} has rows for"
        run.tell(text, (summary.label for summary in summaries))
    rows = [[each.student, each.name, each.section, *[""] * len(marks), ""] for each in summaries]
    content = as_csv([["student", "name", "section", *marks, "comment"], *rows])
    try:
        if not rows:
            output.remove([name])
        elif digest_of_file(output.path / name) != digest(content):
            output.write(name, content)
    except UsageError as problem:  # on Windows, while it is open in Excel
        run.tell(f"The marking sheet is out of date. {problem}")


def _listed_in_edited_sheets(run: Run, tables: StaffTables) -> set[str]:
    """Returns who can be marked in those, and tells of typing there that does not count yet."""
    applied = {(line.student, *cell) for line in tables.lines for cell in line.values.items()}
    listed: set[str] = set()
    for path in sorted(run.output.path.glob("marking*")):
        if path.suffix.lower() not in TABLE_SUFFIXES or run.output.is_untouched(path.name):
            continue
        try:
            lines, _ = tables.read(path)
        except UsageError as problem:
            run.tell(f"{path.name} is left as it is, and not applied. {problem}")
            continue
        for line in lines:
            if any((line.student, *cell) not in applied for cell in line.values.items()):
                text = f"What is typed in {path} does not count until you give it"
                run.tell(f"{text} with --adjustments", [line.student])
            if all(mark.id in line.columns for mark in run.assignment.marks):
                with contextlib.suppress(Doubt):
                    listed.update(tables.finder.meant_by(line)[0])
    return listed


def flag_changed_work(run: Run, summary: Summary, lines: Sequence[Line]) -> Summary:
    """Flags a student whose marks were given for other code, and updates the history.

    An entry is a mark or a score, with the comment in its row. It belongs to the code that the last
    run showed when the entry first arrived, so changing either cell marks the work again. A
    `submitted` time is an entry too, but belongs to the code with which it arrived.
    """
    id, work, history = summary.student, summary.work, run.history
    if not work:
        return summary
    shown_last, history.work[id] = history.work.get(id, work), work
    entries = defaultdict(list)  # their digests, by column
    for line in lines:
        comment = " ".join(line.values.get("comment", "").split())
        for column, value in line.values.items():
            if column not in _TRUE_OF_ANY_CODE:
                entries[column].append(digest(f"{value} {comment}"))

    outdated = []
    for column in entries:
        meant = work if column == "submitted" else shown_last
        marked = history.marked.setdefault(id, {})
        marked[column] = {each: marked.get(column, {}).get(each, meant) for each in entries[column]}
        if work not in marked[column].values():
            outdated.append(f"`{column}`")
    if outdated:
        told = f"The work changed after {' and '.join(outdated)} was given, and that still counts."
        advice = "Look again, then change that cell or the comment in its row."
        return replace(summary, flags=(*summary.flags, Flag("work-changed", f"{told} {advice}")))
    if summary.is_unmarked and shown_last != work:
        run.tell("New work since the last run, so tell whoever is marking it", [summary.label])
    return summary
