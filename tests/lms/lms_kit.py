"""Takes a made-up download and gradebook through every stage but grading.

Each submission says what it is worth, so a test can follow it to a row and to a feedback file.
"""

import csv
import io
import re
import tempfile
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

from kit import FILE, write, zipped

from grader.course.download.reading import read_download
from grader.course.download.unpacking import Unpacker
from grader.course.pages.summary import Summary
from grader.course.roster.filling import fill_in
from grader.course.roster.gradebook import read_gradebook
from grader.course.roster.joining import Roster, match_roster
from grader.course.times import read_typed_time
from grader.course.writing.feedback import write_feedback
from grader.result import Result
from grader.spec.assignment_file import load_assignment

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
        file = io.BytesIO()
        write_feedback(file, self.roster, self.folder / "students", left_out)
        return file.getvalue()

    def feedback(self):
        """The score that each file of the feedback zip speaks of."""
        files = unzipped(self.feedback_zip())
        return {name: worth(content.decode()) for name, content in files.items()}


def run(tmp_path, files, book=None, *, name="book.csv", column=None, due=DUE, scale=False, **each):
    """`each` changes the summaries of those who handed something in."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    unpacker = Unpacker(LIBRARY, folder)
    download = read_download(write(folder / "lab.zip", zipped(files)), unpacker, [])
    if book is not None:
        book = read_gradebook(write(folder / name, book), column, LIBRARY)
    roster = match_roster(download, book, unpacker, due)
    summaries = []
    for student in roster.students:
        summary = Summary(student.id, student.name, student.folder, "missing", 0, MOST)
        if student.attempts:
            _, code = unpacker.read(student.attempts[-1].files).sources[LIBRARY.module]
            summary = replace(summary, **({"status": "graded", "score": worth(code)} | each))
        summaries.append(summary)
    written, notices = fill_in(book, roster, summaries, scale) if book else ({}, [])
    return Run(folder, roster, summaries, written, roster.notices + notices)
