"""Made-up downloads, and a quick way through `minekit grade` for the tests that need many runs.

`run` is the whole command, but no student's code is run in it. Each submission says what it is
worth, so a test can follow it to a row and to feedback.
"""

import contextlib
import csv
import io
import json
import re
import shutil
import tempfile
import zipfile
from dataclasses import dataclass, replace
from email.message import EmailMessage
from pathlib import Path
from unittest.mock import patch

import pytest
from kit import FILE, GOOD, ROOT, replacing, write, zipped

from grader.cli import main
from grader.errors import UsageError
from grader.grading import error_result, load_assignment
from grader.result import CheckResult, Listing, Result

LIBRARY = load_assignment("library")
NO_STATS = replacing("show_stats", "pass")  # 18 with the bonus
zipped_or_not = pytest.mark.parametrize("packed", [True, False], ids=["zip", "folder"])
DUE = "2026-03-06 23:59 America/New_York"
BROKEN = "x = ("


def signed(name, source=GOOD):
    return f"# Name: {name}\n{source.replace('# Name:', '#')}"


UNSIGNED = signed("")


def laid_out(folder, files):
    for name, content in files.items():
        write(folder / name, content)
    return folder


PASSED = tuple(
    CheckResult(check.id, check.function, check.id, "passed", check.points, check.points)
    for check in LIBRARY.checks
)


def work(score, name=""):
    return f"# Name: {name}\n# worth {score}\ndef show_mines(board):\n    pass\n"


def worth(text):
    found = re.search(r"worth ([\d.]+)", text)
    return float(found[1]) if found else 20.0


def result(student, code=GOOD, **fields):
    usual = {"assignment": "library", "title": "Library", "status": "graded", "seed": 1}
    usual |= {"score": 18.0, "max_score": 20, "checks": PASSED, "listings": (Listing(FILE, code),)}
    return Result(student=student, **(usual | fields))


def absentee(student, **fields):
    usual = {"status": "missing", "score": 0.0, "checks": (), "listings": ()}
    return result(student, **(usual | fields))


@dataclass
class StandIn:
    """A grader that gives the `made_up` results, and otherwise believes the code."""

    made_up: dict
    unenforced: tuple = ()

    def gaps(self):
        return list(self.unenforced)

    def grade(self, submission, student):
        if student in self.made_up:
            return self.made_up[student]
        if submission.unreadable:
            return error_result(LIBRARY, 1, student, submission.problem)
        if not submission.sources:
            return absentee(student, message=submission.problem, flags=submission.flags)
        listings = tuple(Listing(*source) for source in submission.sources.values())
        score = worth(submission.sources[LIBRARY.module][1])
        graded = result(student, score=score, listings=listings, notes=(f"worth {score}",))
        data = tuple(Listing(name, "") for name in submission.data_files)
        return replace(graded, name=submission.name, flags=submission.flags, data_files=data)

    def run_pool(self, job, items, jobs):
        return ((item, job.work(lambda: self, item)) for item in items)


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


@dataclass
class Graded:
    """What a run wrote and said."""

    out: Path
    told: str

    @property
    def students(self):
        return results_in(self.out)

    @property
    def files(self):
        return {path.name: path.read_bytes() for path in self.out.glob("gradebook.*")}

    @property
    def text(self):
        return self.files["gradebook.csv"].decode("utf-8-sig")

    @property
    def page(self):
        return (self.out / "index.html").read_text("utf-8")

    @property
    def grades(self):
        with open(self.out / "grades.csv", encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    @property
    def feedback_name(self):
        (path,) = self.out.glob("*.zip")
        return path.name

    def cells(self, key, column):
        rows = csv.DictReader(io.StringIO(self.text, newline=""))
        return {row[key]: row[column] for row in rows if row[key]}

    def each(self, field):
        return {id: result[field] for id, result in self.students.items()}

    def flags(self, id):
        return {flag["id"]: flag["message"] for flag in self.students[id]["flags"]}

    def feedback_files(self):
        return unzipped((self.out / self.feedback_name).read_bytes())

    def feedback(self):
        """The score that each file of the feedback zip speaks of."""
        return {name: worth(data.decode()) for name, data in self.feedback_files().items()}


def run(
    tmp_path, files, book=None, *options,
    name="book.csv", tables=(), packed=True, made_up=(), gaps=(), out=None,
):  # fmt: skip
    """Grades `files`, which may be a path. A refusal is raised as a UsageError with its message."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    if isinstance(files, dict):
        lab = folder / "lab"
        files = write(folder / "lab.zip", zipped(files)) if packed else laid_out(lab, files)
    out = out or folder / "out"
    arguments = ["grade", files, "--out", out, *options]
    if book is not None:
        arguments += ["--gradebook", write(folder / name, book)]
    for number, table in enumerate(tables, 1):
        arguments += ["--adjustments", write(folder / f"ta{number}.csv", table)]
    grader = StandIn({each.student: each for each in made_up}, gaps)
    told = io.StringIO()
    with (
        patch("grader.course.batch.run_pool", grader.run_pool),
        contextlib.redirect_stdout(told),
        contextlib.redirect_stderr(told),
    ):
        status = main(list(map(str, arguments)))
    if status == 2:
        raise UsageError(told.getvalue().strip())
    assert "Traceback" not in told.getvalue(), told.getvalue()
    return Graded(out, told.getvalue())


def in_moodle(folders):
    """A Moodle download, from {"Name_number": score}."""
    return {f"{name}_assignsubmission_file/{FILE}": work(score) for name, score in folders.items()}


def mailed(sender, source=GOOD, date="Fri, 06 Mar 2026 21:05:33 -0500", **headers):
    message = EmailMessage()
    for title, value in ({"From": sender, "Date": date} | headers).items():
        if value:
            message[title] = value
    message.set_content("Attached.")
    if source:
        message.add_attachment(source.encode(), maintype="text", subtype="x-python", filename=FILE)
    return message.as_bytes()


def blackboard_attempt(name, user, day, source, saved_as=None):
    start = f"Lab_1_{user}_attempt_2026-03-{day:02}-20-00-00"
    saved_as = saved_as or f"{start}_{FILE}"
    receipt = f"Name: {name} ({user})\nAssignment: Lab_1\n"
    receipt += f"Date Submitted: Friday, March {day}, 2026 9:05:33 PM EST\n"
    if source is None:
        return {f"{start}.txt": receipt}
    return {
        f"{start}.txt": f"{receipt}\nFiles:\n\tOriginal filename: {FILE}\n\tFilename: {saved_as}\n",
        saved_as: source,
    }


def results_in(out):
    results = [json.loads(path.read_bytes()) for path in out.glob("students/*/result.json")]
    return {result["student"]: result for result in results}


def flags_of(result):
    return [flag["id"] for flag in result["flags"]]


def spec_with(folder, settings, before=""):
    shutil.copytree(ROOT / "specs" / "library", folder, ignore=shutil.ignore_patterns("sample*"))
    text = (
        (folder / "assignment.toml")
        .read_text(encoding="utf-8")
        .replace("packages = []", before or "packages = []")
    )
    write(folder / "assignment.toml", text + settings)
    return folder
