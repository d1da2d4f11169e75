"""Writes the files that are about the whole class: its pages, and what goes back to the LMS."""

import io
import zipfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from grader.course.batch import handed_back
from grader.course.copies.flagging import CopyGroup
from grader.course.copies.pair_page import render_pair_page
from grader.course.gradebook import Filling
from grader.course.history import History
from grader.course.marking import MARKING_SHEET, MARKING_SHEETS
from grader.course.output import CODE, REPORT, RESULT, STUDENTS, Output
from grader.course.pages.grades_csv import render_grades
from grader.course.pages.page import Links, render_class_page
from grader.course.pages.paper import paper_order, render_paper
from grader.course.pages.summary import Notice, Summary
from grader.course.plan import Plan
from grader.course.roster import Roster
from grader.course.store import Store
from grader.course.students import Student
from grader.errors import UsageError
from grader.reports.text import printable
from grader.reports.writing import encoded

_CLASS_PAGE = "index.html"
_GRADES = "grades.csv"
_PAPER = "paper.html"
_FASTEST = 1  # of zlib's levels, since every regrade writes the zip again
_READABLE_FILE = 0o100644 << 16  # a zip keeps Unix permissions in the upper half


class ClassFiles:
    """The class page, grades.csv, the paper page, the gradebook and the zip of reports."""

    def __init__(self, plan: Plan, roster: Roster, output: Output) -> None:
        self._plan = plan
        self._roster = roster
        self._students = {student.id: student for student in roster.students}
        self._output = output
        self._links = Links(feedback="reports.zip", paper=_PAPER, code=CODE)
        if plan.assignment.marks:
            self._links = self._links._replace(marking=MARKING_SHEET)
        if roster.system and any(student.feedback for student in roster.students):
            self._links = self._links._replace(
                feedback=f"feedback-{roster.system.name.lower()}.zip",
                feedback_system=roster.system.name,
                where_to_upload=roster.system.where_to_upload,
            )
        self.names = [_CLASS_PAGE, _GRADES, _PAPER, self._links.feedback]
        if plan.book:
            self.names += plan.book.file_names

    def claim(self) -> None:
        """Claims the output folder, unless a file that this run reads would be written over."""
        ours = {(self._output.path / name).resolve() for name in self.names}
        for path in self._plan.paperwork:
            if path.resolve() in ours:
                raise UsageError(f"{path} is where the kit writes. Give a copy, saved elsewhere.")
        self._output.claim(self.names)

    def remove_stale(self) -> None:
        """Removes the files of earlier runs that this one has no use for."""
        folders = {student.folder for student in self._roster.students}

        def is_current(name: str) -> bool:
            top, *below = name.split("/")
            if top in (STUDENTS, CODE) and below:
                return below[0] in folders
            return name in self.names or fnmatchcase(name, MARKING_SHEETS)

        self._output.keep_only(is_current)

    def write_gradebook(
        self, summaries: Sequence[Summary], history: History, is_download_in_doubt: bool
    ) -> list[Notice]:
        """Fills in the gradebook, if there is one, and says what was left out."""
        plan, book = self._plan, self._plan.book
        if not book:
            return []
        filling = Filling(
            book,
            history.entered.setdefault(book.column_key, {}),
            scale=bool(plan.scale),
            zero_missing=plan.zero_missing,
            replace_grades=plan.replace_grades,
            is_download_in_doubt=is_download_in_doubt,
        )
        for summary in summaries:
            id = summary.student
            filling.enter(self._students[id], summary, self._roster.rows.get(id))
        if is_download_in_doubt and not filling.grades:
            self._output.remove(book.file_names)
            return [Notice("No gradebook is written. If a 0 is right, give it as a `score`.")]

        history.save(self._output)  # first, or a stop could leave grades that seem to be typed
        for name, content in filling.files().items():
            self._output.write(name, content)
        self._links = self._links._replace(
            gradebook=book.file_names[0],
            gradebook_system=book.system.name,
            where_to_import=book.system.where_to_import,
        )
        return filling.notices()

    def write_feedback(self, summaries: Sequence[Summary]) -> list[Notice]:
        """Zips the reports one at a time, and names those that the zip cannot carry."""
        left_out = []
        name = self._links.feedback
        with self._output.writing(name) as file, zipfile.ZipFile(file, "w") as archive:
            for summary in summaries:
                student = self._students[summary.student]
                has_news = student.attempts or summary.status == "graded" or summary.comment
                if not has_news or summary.status == "error":
                    continue
                path = student.feedback if self._links.feedback_system else f"{student.folder}.html"
                if path:
                    _add(archive, path, self._feedback(student))
                else:
                    left_out.append(summary.label)
        if not left_out:
            return []
        text = f"{name} cannot carry their reports, so hand those back from {STUDENTS}/ yourself"
        return [Notice(text, tuple(left_out))]

    def write_paper(self, summaries: Sequence[Summary]) -> None:
        """Gathers the students' sheets on one page."""
        students = [self._students[summary.student] for summary in paper_order(summaries)]
        sheets = (self._handed_back(student)[0] for student in students)
        with self._output.writing(_PAPER) as file:
            for part in render_paper(self._plan.assignment, sheets):
                file.write(encoded(part))

    def write_pair_pages(self, groups: Sequence[CopyGroup]) -> None:
        """Writes a page for each group of students with the same code."""
        for group in groups:
            page = render_pair_page(self._plan.assignment, group, self._output.result)
            self._output.write(group.page, page)

    def write_overview(self, summaries: Sequence[Summary], notices: list[Notice]) -> None:
        """Writes grades.csv and the class page. It adds to `notices` which files were edited."""
        assignment, output = self._plan.assignment, self._output
        output.write(_GRADES, render_grades(summaries, assignment.checks))
        output.remove([_CLASS_PAGE])
        if output.moved:
            text = "These may have been edited, so they are moved aside. Edits there do not count"
            notices.insert(0, Notice(text, tuple(output.moved)))
        page = render_class_page(assignment, summaries, notices, output.result, self._links)
        output.write(_CLASS_PAGE, page)

    def for_the_terminal(self) -> dict[str, Path]:
        """Returns what the instructor opens next, under a label for each."""
        links = self._links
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
        return {label: self._output.path / name for label, name in names.items()}

    def _feedback(self, student: Student) -> bytes:
        """An LMS may give it the name of the student's own file, so it must open as that kind."""
        if student.feedback.endswith(".txt"):
            return encoded(self._handed_back(student)[1])
        report = (self._output.path / STUDENTS / student.folder / REPORT).read_bytes()
        if not student.feedback.endswith(".zip"):
            return report
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            _add(archive, REPORT, report)
        return file.getvalue()

    def _handed_back(self, student: Student) -> tuple[str, str]:
        """Takes the sheet and the text from the store, if its entry still goes with the result."""
        written = Store(self._output.path).written(student.folder)
        name = f"{STUDENTS}/{student.folder}/{RESULT}"
        if written and written.files.get(name) in self._output.ledger.get(name, ()):
            return written.sheet, written.text
        return handed_back(student, self._output.result(student.folder))


def _add(archive: zipfile.ZipFile, path: str, content: bytes) -> None:
    entry = zipfile.ZipInfo(printable(path))  # with a fixed date, so that the bytes repeat
    entry.external_attr = _READABLE_FILE
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, _FASTEST)
