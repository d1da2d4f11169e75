"""paper.html: the whole class to print and hand back, each student from a new sheet.

A sheet is drawn from one result alone, so it can be made while grading and kept. The page is then
written sheet by sheet, and memory stays flat however large the class.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from grader.course.pages.summary import Summary
from grader.course.students import words_in
from grader.reports import outline
from grader.reports.places import lines_of, places_of
from grader.reports.plain_text import evidence_text
from grader.reports.templating import environment
from grader.reports.text import printable
from grader.result import CheckResult, Listing, Mistake, Result
from grader.spec.assignment import Assignment

# One student's pasted data must not empty the printer's tray. Together these allow about 10 sides.
_MOST_LINES = 600
_MOST_CHARACTERS = 30_000
_MOST_DIGITS = 12  # of a number in a name
_MOST_LINES_OF_EVIDENCE = 24  # a third of a side, for each mistake


class PrintedFile(NamedTuple):
    """As much of a file as is printed."""

    name: str
    html: Markup
    lines_left_out: int


def render_sheet(result: Result) -> str:
    """Returns one student's part of the page. It is theirs to keep, so it holds no flags."""
    sheet = environment().get_template("paper_sheet.html")
    return sheet.render(
        result=result,
        lost=_checks_not_passed(result),
        outline=outline,
        places_of=places_of,
        evidence_of=_printed_evidence,
        files=_printed_files(result),
    )


def render_paper(assignment: Assignment, sheets: Iterable[str]) -> Iterator[str]:
    """Yields the page in pieces, given what `render_sheet` returned for each student."""
    page = environment().get_template("paper.html")
    return page.generate(assignment=assignment, sheets=map(Markup, sheets))


def paper_order(summaries: Iterable[Summary]) -> list[Summary]:
    """Returns the class by section and name, so that each section's sheets are one pile."""

    def place(summary: Summary) -> tuple[object, ...]:
        name = summary.name or summary.student
        return not summary.section, _as_people_sort(summary.section), _as_people_sort(name)

    return sorted(summaries, key=place)


def _as_people_sort(text: str) -> list[str]:
    """Ignores case and accents, and puts "Lab 9" before "Lab 10"."""
    return words_in(re.sub(r"\d+", lambda number: number[0].zfill(_MOST_DIGITS), text))


def _checks_not_passed(result: Result) -> list[CheckResult]:
    """They are not listed if none could run."""
    if all(check.status == "skipped" for check in result.checks):
        return []
    return [check for check in result.checks if check.status != "passed"]


def _printed_evidence(mistake: Mistake) -> str:
    if mistake.id == outline.NOT_WRITTEN:
        return ""
    lines = evidence_text(mistake.evidence).replace("\n\n", "\n").split("\n")
    if len(lines) > _MOST_LINES_OF_EVIDENCE:
        lines[_MOST_LINES_OF_EVIDENCE:] = ["(The rest is in your report.)"]
    return "\n".join(lines)


def _printed_files(result: Result) -> list[PrintedFile]:
    files = []
    lines_left, characters_left = _MOST_LINES, _MOST_CHARACTERS
    for listing in result.listings:
        shown = Listing(listing.file, listing.text[:characters_left])
        lines = lines_of(shown)[:lines_left]
        left_out = len(lines_of(listing)) - len(lines)
        html = _numbered(lines, _marked_lines(result, listing))
        files.append(PrintedFile(listing.file, html, left_out))
        lines_left -= len(lines)
        characters_left -= len(shown.text)
    return files


def _marked_lines(result: Result, listing: Listing) -> set[int]:
    lines = set()
    for mistake in result.mistakes:
        for place in places_of(result, mistake):
            if place.listing is listing:
                lines.add(place.line)
    return lines


def _numbered(lines: list[str], marked: set[int]) -> Markup:
    """Uses no colours, which would cost more time than all the rest, and more ink."""
    rows = []
    for number, line in enumerate(lines, 1):
        text = escape(printable(line), quote=False)
        if number in marked:
            rows.append(f'<li class="marked">{text}')
        else:
            rows.append(f"<li>{text}")
    return Markup("".join(rows))
