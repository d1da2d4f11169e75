"""Made-up downloads, and a quick way through `minekit grade` for the tests that need many runs.

`run` is the whole command, but no student's code is run in it. Each submission says what it is
worth, so a test can follow it to a row and to feedback.
"""

import csv
import io
import json
import re
import tempfile
import zipfile
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path
from unittest.mock import patch

import pytest
from kit import (
    FILE,
    GOOD,
    copy_of_spec,
    minekit_here,
    read_result,
    replacing,
    settings_of,
    told_by,
    write,
    write_all,
    zipped,
)
from records import CheckResult, Flag, Listing, Result

NO_STATS = replacing("show_stats", "pass")  # 18 with the bonus
zipped_or_not = pytest.mark.parametrize("packed", [True, False], ids=["zip", "folder"])
DUE = "2026-03-06 23:59 America/New_York"
BROKEN = "x = ("


def signed(name, source=GOOD):
    return f"# Name: {name}\n{source.replace('# Name:', '#')}"


UNSIGNED = signed("")


PASSED = tuple(
    CheckResult(id, check["function"], id, "passed", check["points"], check["points"])
    for id, check in settings_of("library")["checks"].items()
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
        flags = submission.flags
        if submission.unreadable:
            flags += (Flag("grader-error", submission.problem),)
            unscored = {"status": "error", "score": None}
            return absentee(student, message=submission.problem, flags=flags, **unscored)
        if not submission.sources:
            return absentee(student, message=submission.problem, flags=flags)
        listings = tuple(Listing(*source) for source in submission.sources.values())
        score = worth(listings[0].text)
        data = submission.data_files.items()
        return result(
            student,
            name=submission.name,
            score=score,
            listings=listings,
            data_files=tuple(Listing(name, content.decode("latin-1")) for name, content in data),
            notes=(f"worth {score}", *submission.notes),
            deductions=submission.deductions,
            flags=flags,
        )

    def run_pool(self, job, items, jobs):
        return ((item, job.work(lambda: self, item)) for item in items)


def standing_in(made_up=(), gaps=()):
    """Within this, `minekit grade` has a `StandIn` for its pool of graders."""
    grader = StandIn({each.student: each for each in made_up}, gaps)
    return patch("grader.course.batch.run_pool", grader.run_pool)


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
    """Grades `files`, which may be a path. Exit status 2 is raised as `Refused`."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    if isinstance(files, dict):
        lab = folder / "lab"
        files = write(folder / "lab.zip", zipped(files)) if packed else write_all(lab, files)
    out = out or folder / "out"
    arguments = ["grade", files, "--out", out, *options]
    if book is not None:
        arguments += ["--gradebook", write(folder / name, book)]
    for number, table in enumerate(tables, 1):
        arguments += ["--adjustments", write(folder / f"ta{number}.csv", table)]
    with standing_in(made_up, gaps):
        told = told_by(minekit_here(*arguments))
    assert "Traceback" not in told, told
    return Graded(out, told)


def taken_in(tmp_path, files, *options):
    """The result.json of a student whose folder holds these files."""
    download = {f"José [late] (2)/{name}": content for name, content in files.items()}
    graded = run(tmp_path, download | {f"other/{FILE}": work(0)}, None, *options, packed=False)
    return read_result(graded.out / "students/José [late] (2)/result.json")


def code_in(result):
    """The files that were graded, with the main one first."""
    return {listing.file: listing.text for listing in result.listings}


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
    copy_of_spec("library", folder)
    text = (
        (folder / "assignment.toml")
        .read_text(encoding="utf-8")
        .replace("packages = []", before or "packages = []")
    )
    write(folder / "assignment.toml", text + settings)
    return folder
