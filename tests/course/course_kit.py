"""Made-up downloads for the tests of `grade`."""

import json
import shutil
from email.message import EmailMessage

import pytest
from kit import FILE, GOOD, ROOT, replacing, write, zipped

from grader.course.download import read_download
from grader.course.entries import Unpacker
from grader.grading import load_assignment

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


def download_of(tmp_path, files, packed=True):
    source = (
        write(tmp_path / "lab.zip", zipped(files)) if packed else laid_out(tmp_path / "lab", files)
    )
    return read_download(source, Unpacker(LIBRARY, tmp_path), [])


def students_of(tmp_path, files, packed=True):
    return {student.id: student for student in download_of(tmp_path, files, packed).students}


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
