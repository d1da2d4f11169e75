"""Finds the students in a download, whichever system made it."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.course import layout, mail
from grader.course.entries import Entry, open_zip
from grader.course.lms import DOWNLOADS
from grader.course.students import Attempt, Student, name_words, with_distinct_ids
from grader.course.unpacking import Unpacker, is_mail
from grader.errors import UsageError
from grader.reports.files import LEDGER
from grader.reports.summary import Notice
from grader.result import Flag


@dataclass(frozen=True)
class Download:
    system: str  # empty for a plain folder
    students: list[Student]
    notices: list[Notice]


def read_download(path: Path, unpacker: Unpacker, skipped: Sequence[Path]) -> Download:
    """`skipped` are the run's other files and its output folder, which may lie among the submissions."""
    reader = _Reader(unpacker, {path.resolve() for path in skipped})
    download = reader.read(_root(path))
    if not download.students:
        raise UsageError(f"{path} holds no submissions. Put a folder, file or zip in it for each student.")
    return Download(download.system, with_distinct_ids(download.students), download.notices)


def _root(path: Path) -> Entry:
    if not path.exists():
        raise UsageError(f"{path} does not exist. Name a folder of submissions, or a zip from your LMS.")
    path = path.resolve()
    if path.is_dir():
        return Entry(path.name, path, is_folder=True)
    if path.suffix.lower() in (".py", ".eml"):
        return Entry("", path, inside=[Entry(path.name, path)])
    return open_zip(path)


@dataclass(frozen=True)
class _Reader:
    unpacker: Unpacker
    skipped: set[Path]

    def read(self, folder: Entry) -> Download:
        assignment, entries = self.unpacker.assignment, self._children(folder)
        system, students, rest = _recognised(entries)
        ignored = [entry for entry in rest if layout.is_paperwork(entry, assignment)]
        work = [entry for entry in rest if not layout.is_paperwork(entry, assignment)]
        if not system and layout.is_one_submission(work, assignment):
            main = next(entry for entry in work if layout.is_anonymous(entry, assignment))
            notice = Notice("This looks like one student's work, so it is graded as a class of one.")
            return Download("", [self._signed(layout.stem(main), Attempt(tuple(entries)))], [notice])
        lone = [entry for entry in work if not layout.is_document(entry)]
        if not system and len(lone) == 1 and (wrapper := self._wrapper(lone[0], folder)):
            ignored += [entry for entry in work if entry is not lone[0]]
            parts = [self.read(wrapper)]
        else:
            mailed, unsent = mail.read_mail([entry for entry in work if is_mail(entry)], self.unpacker)
            students += mailed + [self._signed(layout.stem(attempt.files[0]), attempt) for attempt in unsent]
            parts = [Download(system, students, []), *(self._plain(entry) for entry in work if not is_mail(entry))]
        notices = [Notice("Not taken for submissions", tuple(entry.name for entry in ignored))] if ignored else []
        return Download(
            next((part.system for part in parts if part.system), ""),
            [student for part in parts for student in part.students],
            notices + [notice for part in parts for notice in part.notices],
        )

    def _plain(self, entry: Entry) -> Download:
        id, attempt = layout.stem(entry), Attempt((entry,))
        if layout.is_anonymous(entry, self.unpacker.assignment):
            return Download("", [self._signed(id, attempt)], [])
        return self.read(entry) if self._is_section(entry) else Download("", [Student(id, (attempt,))], [])

    def _wrapper(self, entry: Entry, parent: Entry) -> Entry | None:
        """The lone entry as a folder to look in, unless it is the only student's own."""
        if not entry.zipped and not entry.is_folder and entry.name.lower().endswith(".zip"):
            with contextlib.suppress(UsageError):
                entry = open_zip(entry.path)
        assignment, entries = self.unpacker.assignment, self._children(entry)
        if not entries or layout.is_one_submission(entries, assignment):
            return None
        wraps = (
            entry.name == parent.name
            or layout.is_named_for_a_class(entry)
            or _recognised(entries)[0]
            or layout.holds_several_students(entries, assignment)
            or (len(entries) == 1 and (is_mail(entries[0]) or self._wrapper(entries[0], entry)))
        )
        return entry if wraps else None

    def _is_section(self, entry: Entry) -> bool:
        """A folder of students among other entries. That takes better evidence than a lone wrapper does."""
        entries = self._children(entry)
        if len(entries) < 2 or any(layout.is_anonymous(each, self.unpacker.assignment) for each in entries):
            return False
        if not layout.holds_several_students(entries, self.unpacker.assignment):
            return False
        if layout.is_named_for_a_class(entry) or len(_recognised(entries)[1]) > 1:
            return True
        names = [name_words(self.unpacker.read([each]).name) for each in entries[:10]]
        return any(one and other and one.isdisjoint(other) for one in names for other in names)

    def _children(self, folder: Entry) -> list[Entry]:
        return [entry for entry in folder.children() if entry.zipped or not self._is_ours(entry)]

    def _is_ours(self, entry: Entry) -> bool:
        if entry.path in self.skipped or (entry.is_folder and (entry.path / LEDGER).is_file() and _is_graded(entry)):
            return True
        return any(entry.path in path.parents for path in self.skipped) and not self._children(entry)

    def _signed(self, label: str, attempt: Attempt) -> Student:
        """A submission whose only identity is its `# Name:` line."""
        if name := self.unpacker.read(attempt.files).name:
            return Student(name, (attempt,), name, nicknames=(label,))
        flag = Flag("unidentified", f"Neither the file name nor a `# Name:` line says whose work {label} is.")
        return Student(label, (attempt,), flags=(flag,))


def _is_graded(folder: Entry) -> bool:
    """An earlier run's output. A student who ran `check --out .` has a ledger too, but no such folder."""
    return (folder.path / "students").is_dir()


def _recognised(entries: list[Entry]) -> tuple[str, list[Student], list[Entry]]:
    """The system whose naming fits at least half of the entries, its students, and the entries left over."""
    for system, read in DOWNLOADS.items():
        students, rest = read(entries)
        if students and len(rest) <= len(entries) / 2 + 1:
            return system, students, rest
    return "", [], entries
