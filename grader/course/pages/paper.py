"""paper.html: the whole class to print and hand back, each student from a new sheet.

A sheet is drawn from one result alone, so it can be made while grading and kept. The page is then
written sheet by sheet, and memory stays flat however large the class.
"""

from collections.abc import Iterable, Iterator
from html import escape

from markupsafe import Markup

from grader.course.pages.summary import Summary, template
from grader.course.students import roster_order
from grader.reports.plain_text import evidence_text
from grader.reports.view import MarkedFile, View, lines_of
from grader.result import Evidence, Listing, Result
from grader.spec.assignment import Assignment
from grader.texts import printable, prose

PAPER = "paper.html"

# One student's pasted data must not empty the printer's tray. Together these allow about 10 sides.
_MOST_LINES = 600
_MOST_CHARACTERS = 30_000
_MOST_LINES_OF_EVIDENCE = 24  # a third of a side, for each mistake


def render_sheet(result: Result) -> str:
    """Returns one student's part of the page. It is theirs to keep, so it holds no flags."""
    view = View(result)
    return template("paper_sheet.html").render(
        result=result, view=view, evidence_of=_printed_evidence, files=_printed_files(view.files)
    )


def render_paper(assignment: Assignment, sheets: Iterable[str]) -> Iterator[str]:
    """Yields the page in pieces, given what `render_sheet` returned for each student."""
    return template("paper.html").generate(assignment=assignment, sheets=map(Markup, sheets))


def paper_order(summaries: Iterable[Summary]) -> list[Summary]:
    """Returns the class by section and name, so that each section's sheets are one pile."""
    by_name = sorted(summaries, key=lambda each: roster_order(each.name or each.student))
    return sorted(by_name, key=lambda each: (not each.section, roster_order(each.section)))


def _printed_evidence(evidence: Evidence) -> str:
    lines = evidence_text(evidence).replace("\n\n", "\n").split("\n")
    if len(lines) > _MOST_LINES_OF_EVIDENCE:
        lines[_MOST_LINES_OF_EVIDENCE:] = ["(The rest is in your report.)"]
    return "\n".join(lines)


def _printed_files(files: list[MarkedFile]) -> Iterator[tuple[str, Markup, int]]:
    """Yields each one's name, as much of it as is printed, and how many lines are not."""
    lines_left, characters_left = _MOST_LINES, _MOST_CHARACTERS
    for file in files:
        shown = Listing(file.listing.file, file.listing.text[:characters_left])
        lines = lines_of(shown)[:lines_left]
        yield shown.file, _numbered(lines, file), len(lines_of(file.listing)) - len(lines)
        lines_left -= len(lines)
        characters_left -= len(shown.text)


def _numbered(lines: list[str], file: MarkedFile) -> Markup:
    """Uses no colours, which would only cost ink."""
    rows = []
    for number, line in enumerate(lines, 1):
        is_marked = number in file.blamed or number in file.stopped
        rows.append('<li class="marked">' if is_marked else "<li>")
        rows.append(escape(printable(line), quote=False))
        for comment in file.comments.get(number, []):
            rows.append(f'<p class="comment">{escape(prose(comment))}</p>')
    return Markup("".join(rows))
