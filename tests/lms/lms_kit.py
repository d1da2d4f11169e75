"""Takes a made-up download and gradebook through every stage but grading.

These are the tests of matching and of each system's files, which need hundreds of runs. So no code
is run: each submission says what it is worth, so a test can follow it to a row and to feedback.
"""

import csv
import io
import re
import tempfile
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

from kit import FILE, write, zipped

from grader.course.class_files import ClassFiles
from grader.course.download import read_download
from grader.course.entries import Unpacker
from grader.course.gradebook import Filling, read_gradebook
from grader.course.history import History
from grader.course.output import Output
from grader.course.pages.summary import Summary
from grader.course.roster import Roster, match_roster
from grader.course.times import read_typed_time
from grader.grading import load_assignment
from grader.result import Result

LIBRARY = load_assignment("library")
MOST = 20
DUE = read_typed_time("2026-03-06 23:59 Europe/Berlin")


def work(score, name=""):
    return f"# Name: {name}\n# worth {score}\ndef show_mines(board):\n    pass\n"


def worth(text):
    return float(re.search(r"worth ([\d.]+)", text)[1])


def in_moodle(folders):
    """A Moodle download, from {"Name_number": score}."""
    return {f"{name}_assignsubmission_file/{FILE}": work(score) for name, score in folders.items()}


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@dataclass
class Run:
    folder: Path
    roster: Roster
    summaries: list
    files: dict
    notices: list

    @property
    def students(self):
        return {student.id: student for student in self.roster.students}

    @property
    def text(self):
        return self.files["gradebook.csv"].decode("utf-8-sig")

    @property
    def told(self):
        return "\n".join(f"{notice.text}: {'; '.join(notice.items)}" for notice in self.notices)

    def cells(self, key, column):
        rows = csv.DictReader(io.StringIO(self.text, newline=""))
        return {row[key]: row[column] for row in rows if row[key]}

    def flags(self, id):
        return {flag.id: flag.message for flag in self.students[id].flags}

    def feedback_zip(self, left_out=()):
        for summary in self.summaries:
            folder, remark = self.folder / "students" / summary.folder, f"worth {summary.score}"
            result = Result(
                assignment="library",
                title="Lab",
                student=summary.student,
                status="missing",
                score=0,
                max_score=MOST,
                comment=remark,
                seed=1,
            )
            write(folder / "result.json", result.to_json())
            write(folder / "report.html", remark)
        summaries = [
            replace(each, status="error") if each.student in left_out else each
            for each in self.summaries
        ]
        self.notices += self._class_files.write_feedback(summaries)
        return (self.folder / self.feedback_name).read_bytes()

    @property
    def feedback_name(self):
        return self._class_files.names[-1]

    @property
    def _class_files(self):
        plan = SimpleNamespace(assignment=LIBRARY, book=None)
        return ClassFiles(plan, self.roster, Output(self.folder, "library"))

    def feedback(self):
        """The score that each file of the feedback zip speaks of."""
        files = unzipped(self.feedback_zip())
        return {name: worth(content.decode()) for name, content in files.items()}


def run(tmp_path, files, book=None, *, name="book.csv", column=None, due=DUE, scale=False, **each):
    """As with --zero-missing. `each` changes the summaries of those who handed something in."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    unpacker = Unpacker(LIBRARY, folder)
    download = read_download(write(folder / "lab.zip", zipped(files)), unpacker, [])
    if book is not None:
        book = read_gradebook(write(folder / name, book), column, LIBRARY, due)
        book.refuse_another_maximum(scale)
    roster = match_roster(download, book, unpacker, History())
    summaries = []
    for student in roster.students:
        summary = Summary(student.id, student.name, student.folder, "missing", 0, MOST)
        if student.attempts:
            _, code = unpacker.read(student.attempts[-1].files).sources[LIBRARY.module]
            summary = replace(
                summary, **({"status": "graded", "score": worth(code), "has_code": True} | each)
            )
        summaries.append(summary)
    if not book:
        return Run(folder, roster, summaries, {}, roster.notices)
    filling = Filling(book, {}, scale, zero_missing=True)
    for student, summary in zip(roster.students, summaries, strict=True):
        filling.enter(student, summary, roster.rows.get(student.id))
    return Run(folder, roster, summaries, filling.files(), roster.notices + filling.notices())
