"""Writes the files that are about the whole class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.copies.flagging import CopyGroup
from grader.course.copies.pair_page import render_pair_page
from grader.course.grading.store import Store
from grader.course.pages.grades_csv import render_grades
from grader.course.pages.page import Links, render_class_page
from grader.course.pages.paper import render_paper, render_sheet
from grader.course.pages.summary import Notice, Summary
from grader.course.roster.filling import fill_in
from grader.course.roster.gradebook import Gradebook
from grader.course.roster.joining import Roster
from grader.course.writing.feedback import feedback_name, feedback_system, write_feedback
from grader.course.writing.marking_sheet import MARKING_SHEET
from grader.course.writing.output import CODE, STUDENTS, Output
from grader.reports.files import encoded
from grader.spec.assignment import Assignment

_CLASS_PAGE = "index.html"
_GRADES = "grades.csv"
_PAPER = "paper.html"


@dataclass(frozen=True)
class ClassFiles:
    """The class page, grades.csv, the paper page, and the files that go back to the LMS."""

    assignment: Assignment
    roster: Roster
    book: Gradebook | None
    output: Output

    def names(self) -> list[str]:
        """Returns the names of all that can be known before grading."""
        names = [_CLASS_PAGE, _GRADES, _PAPER, feedback_name(self.roster)]
        if self.book:
            names += self.book.file_names
        return names

    def for_the_terminal(self) -> dict[str, Path]:
        """Returns what the instructor opens next, under a label for each."""
        links = self._links()
        names = {"Class page": _CLASS_PAGE, "Grades": _GRADES}
        if links.marking:
            names["Marking sheet"] = links.marking
        if links.gradebook:
            names[f"To import into {links.gradebook_system}"] = links.gradebook
        if links.feedback_system:
            names[f"To upload to {links.feedback_system}"] = links.feedback
        else:
            names["To hand back"] = links.feedback
        names["Reports"] = STUDENTS
        return {label: self.output.path / name for label, name in names.items()}

    def write_gradebook(self, summaries: Sequence[Summary], scale: bool) -> list[Notice]:
        """Fills in the gradebook, if there is one, and says what was left out."""
        if not self.book:
            return []
        files, notices = fill_in(self.book, self.roster, summaries, scale)
        for name, content in files.items():
            self.output.write(name, content)
        return notices

    def write_reports(self, summaries: Sequence[Summary]) -> None:
        """Gathers the students' reports, to hand back as a zip or on paper."""
        failed = {summary.student for summary in summaries if summary.status == "error"}
        with self.output.writing(feedback_name(self.roster)) as file:
            write_feedback(file, self.roster, self.output.path / STUDENTS, failed)
        with self.output.writing(_PAPER) as file:
            for part in render_paper(self.assignment, self._sheets(summaries)):
                file.write(encoded(part))

    def write_pair_pages(self, groups: Sequence[CopyGroup]) -> None:
        """Writes a page for each group of students with the same code."""
        self.output.claim([group.page for group in groups])
        for group in groups:
            page = render_pair_page(self.assignment, group, self.output.result)
            self.output.write(group.page, page)

    def write_overview(self, summaries: Sequence[Summary], notices: Sequence[Notice]) -> None:
        """Writes grades.csv and the class page."""
        self.output.write(_GRADES, render_grades(summaries, self.assignment.checks))
        page = render_class_page(
            self.assignment, summaries, notices, self.output.result, links=self._links()
        )
        self.output.write(_CLASS_PAGE, page)

    def _links(self) -> Links:
        links = Links(
            feedback=feedback_name(self.roster),
            feedback_system=feedback_system(self.roster),
            paper=_PAPER,
            code=CODE,
        )
        if self.book:
            system = self.book.sheet.system
            links = links._replace(gradebook=self.book.import_name, gradebook_system=system)
        if self.assignment.marks:
            links = links._replace(marking=MARKING_SHEET)
        return links

    def _sheets(self, summaries: Sequence[Summary]) -> Iterator[str]:
        store = Store(self.output)
        for summary in summaries:
            yield store.sheet(summary.folder) or render_sheet(self.output.result(summary.folder))
