"""Finds the students in a download, whichever system made it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course.download import names
from grader.course.download.entries import Entry, open_zip
from grader.course.download.layout import Layout, find_layout
from grader.course.download.mail import read_mail
from grader.course.download.unpacking import Unpacker
from grader.course.pages.summary import Notice
from grader.course.students import Attempt, Student, with_distinct_ids
from grader.errors import UsageError


@dataclass(frozen=True)
class Download:
    """Everyone who handed something in."""

    system: str  # empty for a plain folder
    students: list[Student]
    notices: list[Notice]


def read_download(path: Path, unpacker: Unpacker, skipped: Sequence[Path]) -> Download:
    """Reads a folder or a zip of submissions.

    `skipped` are the run's tables and its output folder, which may lie among the submissions.
    """
    layout = find_layout(_root(path), unpacker, skipped)
    students = _students(layout, unpacker)
    if not students:
        raise UsageError(
            f"{path} holds no submissions. Put a folder, file or zip in it for each student."
        )
    return Download(layout.system, with_distinct_ids(students), _notices(layout))


def _root(path: Path) -> Entry:
    if not path.exists():
        raise UsageError(
            f"{path} does not exist. Name a folder of submissions, or a zip from your LMS."
        )
    path = path.resolve()
    entry = Entry(path.name, path, is_folder=path.is_dir())
    if entry.is_folder:
        return entry
    if names.is_code(entry) or names.is_mail(entry):
        return Entry("", path, inside=[entry])
    return open_zip(path)


def _students(layout: Layout, unpacker: Unpacker) -> list[Student]:
    senders, without_sender = read_mail(layout.mail, unpacker)
    students = layout.named_by_lms + senders
    for attempt in without_sender:
        students.append(_by_name_line(attempt.files[0], attempt, unpacker))
    for entry in layout.plain:
        attempt = Attempt((entry,))
        if names.is_anonymous(entry, unpacker.assignment):
            students.append(_by_name_line(entry, attempt, unpacker))
        else:
            students.append(Student(names.stem(entry), (attempt,)))
    for files in layout.loose:
        main = next(file for file in files if names.is_anonymous(file, unpacker.assignment))
        students.append(_by_name_line(main, Attempt(tuple(files)), unpacker))
    return students


def _by_name_line(file: Entry, attempt: Attempt, unpacker: Unpacker) -> Student:
    """Returns the student whose only identity is the `# Name:` line in their code."""
    label = names.stem(file)
    name = unpacker.read(attempt.files).name
    if name:
        return Student(name, (attempt,), name, nicknames=(label,))
    told = f"Neither the file name nor a `# Name:` line says whose work {label} is."
    return Student(label, (attempt,)).flagged("unidentified", told)


def _notices(layout: Layout) -> list[Notice]:
    notices = []
    if layout.ignored:
        ignored = tuple(entry.name for entry in layout.ignored)
        notices.append(Notice("Not taken for submissions", ignored))
    for files in layout.loose:
        text = "This looks like one student's work, so it is graded as a class of one"
        notices.append(Notice(text, tuple(file.name for file in files)))
    return notices
