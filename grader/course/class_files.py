"""Writes the files that are about the whole class: its pages, and what goes back to the LMS."""

import io
import zipfile
from collections.abc import Sequence

from grader.course.batch import Handback
from grader.course.gradebook import Gradebook
from grader.course.marking import MARKING_SHEET
from grader.course.output import CODE, REPORT, STORE, STUDENTS, load_record
from grader.course.pages.grades_csv import render_grades
from grader.course.pages.overview import CLASS_PAGE, GRADES, Links, render_class_page
from grader.course.pages.paper import PAPER, paper_order, render_paper
from grader.course.pages.summary import Summary
from grader.course.roster import Roster
from grader.course.run import Run
from grader.course.students import Student
from grader.errors import GraderError, UsageError
from grader.reports.writing import encoded
from grader.texts import printable

_FASTEST = 1  # of zlib's levels, since every regrade writes the zip again
_READABLE_FILE = 0o100644 << 16  # a zip keeps Unix permissions in the upper half
_FEWEST_ATTEMPTS = 1 / 4  # of the uploads; a student or two may hand in the wrong lab's file


class ClassFiles:
    """The class page, grades.csv, the paper page, the gradebook and the zip of reports."""

    def __init__(self, run: Run, roster: Roster, book: Gradebook | None) -> None:
        self._run, self._output, self._roster, self._book = run, run.output, roster, book
        self.links = Links(marking=MARKING_SHEET if run.assignment.marks else "")
        if roster.system and any(student.feedback for student in roster.students.values()):
            self.links.feedback = f"feedback-{roster.system.name.lower()}.zip"
            self.links.feedback_system = roster.system
        self.names = [CLASS_PAGE, GRADES, PAPER, self.links.feedback]
        self.names += book.file_names if book else []

    def claim(self) -> None:
        """Claims the output folder, unless a file that this run reads would be written over."""
        ours = {(self._output.path / name).resolve() for name in self.names}
        for path in self._run.paperwork:
            if path.resolve() in ours:
                raise UsageError(f"{path} is where the kit writes. Give a copy, saved elsewhere.")
        self._output.claim(self.names)

    def remove_stale(self) -> None:
        """Removes the files of earlier runs that this one has no use for."""
        folders = {student.folder for student in self._roster.students.values()}
        for name in list(self._output.ledger):
            top, _, below = name.partition("/")
            is_a_students = top in (STUDENTS, CODE) and below.partition("/")[0] in folders
            if not (is_a_students or name in self.names or name.startswith("marking")):
                self._output.remove([name])
        for entry in self._output.path.glob(f"{STORE}/*"):
            if entry.name not in folders:
                entry.unlink()

    def write(self, summaries: Sequence[Summary]) -> None:
        """Writes them all. The class page comes last, since it has the others' notices."""
        run, output = self._run, self._output
        is_in_doubt = self._doubts_the_download(summaries)
        if self._book:
            self._write_gradebook(self._book, summaries, is_in_doubt)
        self._write_feedback(summaries)
        sheets = (self._handback(summary.folder).sheet for summary in paper_order(summaries))
        with output.writing(PAPER) as file:
            file.writelines(map(encoded, render_paper(run.assignment, sheets)))
        output.write(GRADES, render_grades(summaries, run.assignment))
        output.remove([CLASS_PAGE])
        text = "These may have been edited, so they are moved aside. Edits there do not count"
        run.tell(text, output.moved)
        output.write(CLASS_PAGE, render_class_page(run, summaries, self.links))

    def _doubts_the_download(self, summaries: Sequence[Summary]) -> bool:
        """Gives the likely cause if nobody earns a point, or if next to nobody even tries."""
        assignment, students = self._run.assignment, self._roster.students
        graded = [each for each in summaries if students[each.student].attempts]
        has_failed_on_all = all(summary.status == "error" for summary in graded)
        if has_failed_on_all or not any(check.points for check in assignment.checks):
            return False
        attempts = sum(summary.holds_work or any(summary.earned) for summary in graded)
        is_anothers = attempts < _FEWEST_ATTEMPTS * len(graded)
        if not any(any(summary.earned) for summary in graded):
            seen = f"Nobody earns a point from the checks of {assignment.title}."
        elif is_anothers:
            seen = f"Only {attempts} of {len(graded)} uploads hold work on {assignment.title}."
        else:
            return False
        cause = "Are the checks right? `minekit verify` tries them on the solution."
        if is_anothers and not self._run.options.assignment:
            cause = "Did you forget --assignment, or is this another assignment's download?"
        elif is_anothers:
            cause = f"Is this another assignment's download? This one asks for {assignment.file}."
        self._run.tell(f"{seen} {cause}")
        return True

    def _write_gradebook(
        self, book: Gradebook, summaries: Sequence[Summary], in_doubt: bool
    ) -> None:
        run, roster = self._run, self._roster
        for summary in summaries:
            if person := roster.rows.get(summary.student):
                book.enter(roster.students[summary.student], summary, person, in_doubt)
        if in_doubt and not book.grades:
            run.output.remove(book.file_names)
            run.tell("No gradebook is written. If a 0 is right, give it as a `score`.")
            return
        run.history.save(run.output)  # first, or a stop could leave grades that seem to be typed
        for name, content in book.files().items():
            run.output.write(name, content)
        self.links.gradebook, self.links.gradebook_system = book.file_names[0], book.system

    def _write_feedback(self, summaries: Sequence[Summary]) -> None:
        """Zips the reports one at a time, and names those that the zip cannot carry."""
        name = self.links.feedback
        text = f"{name} cannot carry their reports, so hand those back from {STUDENTS}/ yourself"
        with self._output.writing(name) as file, zipfile.ZipFile(file, "w") as archive:
            for summary in summaries:
                student = self._roster.students[summary.student]
                has_news = student.attempts or summary.status == "graded" or summary.comment
                if not has_news or summary.status == "error":
                    continue
                path = student.feedback if self.links.feedback_system else f"{student.folder}.html"
                if path:
                    _add(archive, path, self._feedback(student))
                else:
                    self._run.tell(text, [summary.label])

    def _feedback(self, student: Student) -> bytes:
        """An LMS may give it the name of the student's own file, so it must open as that kind."""
        if student.feedback.endswith(".txt"):
            return encoded(self._handback(student.folder).text)
        report = (self._output.path / STUDENTS / student.folder / REPORT).read_bytes()
        if not student.feedback.endswith(".zip"):
            return report
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            _add(archive, REPORT, report)
        return file.getvalue()

    def _handback(self, folder: str) -> Handback:
        handback = load_record(Handback, self._output.path / STORE / folder)
        if not handback:
            raise GraderError(f"{self._output.path} changed during the run. Run it again.")
        return handback


def _add(archive: zipfile.ZipFile, path: str, content: bytes) -> None:
    entry = zipfile.ZipInfo(printable(path))  # with a fixed date, so that the bytes repeat
    entry.external_attr = _READABLE_FILE
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, _FASTEST)
