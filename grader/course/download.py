"""Finds the students and their attempts in a download, whichever system made it.

`_Walker` goes through any wrapping folders and sections, and sorts what it finds. Where no LMS has
named the files, it goes by their names and by the `_Evidence` of a look into a few of them.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import HeaderParser
from email.utils import parseaddr, parsedate_to_datetime
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from grader.course.entries import Entry, Unpacker, open_zip
from grader.course.lms import SYSTEMS
from grader.course.lms.interface import Lms
from grader.course.output import is_output
from grader.course.pages.summary import Notice
from grader.course.students import Attempt, Student, name_words, with_distinct_ids
from grader.decoding import decode
from grader.errors import UsageError
from grader.intake import code, kinds, limits, notebooks
from grader.intake.submission import student_name
from grader.spec.assignment import Assignment

_SAMPLE = 10  # entries to look into: enough to find two students, and cheap for any class

_PAPERWORK = re.compile(
    r"\.(csv|tsv|xlsx?|ods|toml|ya?ml|json)$|^(readme(\.\w+)?|index\.html?|makefile)$",
    re.IGNORECASE,
)
_NAMED_FOR_A_CLASS = re.compile(r"submissions|^section|^(class|students|late)$", re.IGNORECASE)
_NUMBERED_SECTION = re.compile(r"section[\W_]*[^\W_]{1,3}", re.IGNORECASE)
# Folders within one student's work, and what one student calls their tries.
_PROJECT_PART = re.compile(
    r"src|code|lib|data|tests?|docs?|images?|old|backups?|feedback|screenshots?", re.IGNORECASE
)
_VERSION_WORDS = "old|new|final|draft|copy|backup|earlier|test|attempt|version|part|fixed"
_VERSION = re.compile(rf"(?<![a-z])(v\d|({_VERSION_WORDS})(?![a-z]))", re.IGNORECASE)


@dataclass(frozen=True)
class Download:
    """Everyone who handed something in."""

    system: Lms | None  # None for a plain folder
    students: list[Student]
    notices: list[Notice]


@dataclass
class _Layout:
    """Everything in a download, by what tells whose it is."""

    system: Lms | None = None  # the LMS that named some of it
    named_by_lms: list[Student] = field(default_factory=list)
    mail: list[Entry] = field(default_factory=list)
    plain: list[Entry] = field(default_factory=list)  # a file, folder or zip for each student
    loose: list[list[Entry]] = field(default_factory=list)  # one student's files, in no folder
    ignored: list[Entry] = field(default_factory=list)


def read_download(path: Path, unpacker: Unpacker, skipped: Sequence[Path]) -> Download:
    """Reads a folder or a zip of submissions.

    `skipped` are the run's tables and its output folder, which may lie among the submissions.
    """
    walker = _Walker(unpacker, skipped)
    walker.walk(_root(path))
    layout = walker.layout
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
    if entry.is_code or entry.is_mail:
        return Entry("", path, inside=[entry])
    return open_zip(path)


def _students(layout: _Layout, unpacker: Unpacker) -> list[Student]:
    senders, without_sender = _read_mail(layout.mail, unpacker)
    students = layout.named_by_lms + senders
    for attempt in without_sender:
        students.append(_by_name_line(attempt.files[0], attempt, unpacker))
    for entry in layout.plain:
        attempt = Attempt((entry,))
        if _is_anonymous(entry, unpacker.assignment):
            students.append(_by_name_line(entry, attempt, unpacker))
        else:
            students.append(Student(entry.stem, (attempt,)))
    for files in layout.loose:
        main = next(file for file in files if _is_anonymous(file, unpacker.assignment))
        students.append(_by_name_line(main, Attempt(tuple(files)), unpacker))
    return students


def _by_name_line(file: Entry, attempt: Attempt, unpacker: Unpacker) -> Student:
    """Returns the student whose only identity is the `# Name:` line in their code."""
    label = file.stem
    name = unpacker.read(attempt.files).name
    if name:
        return Student(name, (attempt,), name, nicknames=(label,))
    told = f"Neither the file name nor a `# Name:` line says whose work {label} is."
    return Student(label, (attempt,)).flagged("unidentified", told)


def _notices(layout: _Layout) -> list[Notice]:
    notices = []
    if layout.ignored:
        ignored = tuple(entry.name for entry in layout.ignored)
        notices.append(Notice("Not taken for submissions", ignored))
    for files in layout.loose:
        text = "This looks like one student's work, so it is graded as a class of one"
        notices.append(Notice(text, tuple(file.name for file in files)))
    return notices


class _Recognised(NamedTuple):
    system: Lms | None
    students: list[Student]
    rest: list[Entry]


class _Walker:
    def __init__(self, unpacker: Unpacker, skipped: Iterable[Path]) -> None:
        self._assignment = unpacker.assignment
        self._evidence = _Evidence(unpacker)
        self._skipped = {path.resolve() for path in skipped}
        self._above_skipped: set[Path] = set()
        for path in self._skipped:
            self._above_skipped.update(path.parents)
        self.layout = _Layout()

    def walk(self, folder: Entry) -> None:
        """Sorts a folder that is known to hold the class, or a part of it."""
        entries = self._children(folder)
        system, students, rest = self._recognise(entries)
        work, paperwork = [], []
        for entry in rest:
            if self._evidence.is_beside_the_work(entry):
                paperwork.append(entry)
            else:
                work.append(entry)
        if not system and self._evidence.is_one_submission(work):
            self.layout.loose.append(entries)
            return
        self.layout.ignored += paperwork
        self.layout.system = self.layout.system or system
        self.layout.named_by_lms += students
        subfolders = []
        if not system:
            subfolders = self._folders_that_hold_the_class(work, folder)
        if subfolders:
            self.layout.ignored += [entry for entry in work if entry.is_document]
            for subfolder in subfolders:
                self.walk(subfolder)
        else:
            for entry in work:
                self._sort(entry)

    def _sort(self, entry: Entry) -> None:
        folder = entry
        if _NAMED_FOR_A_CLASS.search(entry.stem):
            folder = _opened(entry)
        if entry.is_mail:
            self.layout.mail.append(entry)
        elif not _is_anonymous(entry, self._assignment) and self._is_a_section(folder):
            self.walk(folder)
        else:
            self.layout.plain.append(entry)

    def _recognise(self, entries: list[Entry]) -> _Recognised:
        """Finds the system whose naming fits about half of the entries, or more."""
        for system in SYSTEMS:
            students, rest = system.read_download(entries)
            if not students or len(rest) > len(entries) / 2 + 1:
                continue
            # lab_1_100234_okafor.py and lab_1_100235_lee.py are not the work of a user 1.
            may_be_chance = system.has_everyday_names and len(students) == 1
            files = students[0].attempts[0].files
            if not (may_be_chance and self._evidence.hold_several_students_work(files)):
                return _Recognised(system, students, rest)
        return _Recognised(None, [], entries)

    def _folders_that_hold_the_class(self, work: list[Entry], parent: Entry) -> list[Entry]:
        """Returns the one wrapper, or all the sections, or none if the entries are students."""
        candidates = [entry for entry in work if not entry.is_document]
        if len(candidates) != 1:
            return self._as_sections(candidates)
        folder = _opened(candidates[0])
        if self._is_a_wrapper(folder, parent):
            return [folder]
        return []

    def _is_a_wrapper(self, folder: Entry, parent: Entry) -> bool:
        """Tells whether a lone folder holds the class, or is the only student's own."""
        entries = self._children(folder)
        if not entries or self._evidence.is_one_submission(entries):
            return False
        if folder.name == parent.name or _NAMED_FOR_A_CLASS.search(folder.stem):
            return True
        if self._recognise(entries).system or self._evidence.may_be_several_students(entries):
            return True
        if len(entries) > 1:
            return False
        return entries[0].is_mail or self._is_a_wrapper(_opened(entries[0]), folder)

    def _as_sections(self, entries: list[Entry]) -> list[Entry]:
        """Each must hold several students, and no name may be in two, as "lab1" would be."""
        sections = []
        seen: set[str] = set()
        for folder in map(_opened, entries):
            inside = [entry for entry in self._children(folder) if not entry.is_document]
            own_names = {entry.name for entry in inside}
            if own_names & seen or not self._evidence.hold_several_students_work(inside):
                return []
            sections.append(folder)
            seen |= own_names
        return sections

    def _is_a_section(self, folder: Entry) -> bool:
        """Tells a folder of students among other entries. That takes more than a wrapper does."""
        entries = self._children(folder)
        if len(entries) == 1:
            is_the_work = _is_anonymous(entries[0], self._assignment)
            return bool(_NUMBERED_SECTION.fullmatch(folder.name)) and not is_the_work
        if not self._evidence.are_all_named_students(entries):
            return False
        if _NAMED_FOR_A_CLASS.search(folder.stem) or len(self._recognise(entries).students) > 1:
            return True
        return self._evidence.are_signed_by_different_people(entries)

    def _children(self, folder: Entry) -> list[Entry]:
        return [entry for entry in folder.children() if not self._belongs_to_this_run(entry)]

    def _belongs_to_this_run(self, entry: Entry) -> bool:
        """Tells the run's tables, an output folder, and a folder that holds only those."""
        if entry.is_zipped:
            return False
        if entry.path in self._skipped or (entry.is_folder and is_output(entry.path)):
            return True
        return entry.path in self._above_skipped and not self._children(entry)


def _opened(entry: Entry) -> Entry:
    """Returns a zip on disk as a folder, and anything else as it is."""
    if entry.is_zipped or not entry.is_zip:
        return entry
    try:
        return open_zip(entry.path)
    except UsageError:  # then it is one student's damaged zip, and their report says so
        return entry


class _Evidence:
    """Answers questions about the entries of one folder."""

    def __init__(self, unpacker: Unpacker) -> None:
        self._unpacker = unpacker
        self._assignment = unpacker.assignment

    def is_beside_the_work(self, entry: Entry) -> bool:
        """Tells paperwork, and an environment that holds nothing of anyone's own."""
        if entry.is_folder and entry.has_environment():
            return all(child.is_document for child in entry.children())
        return _is_paperwork(entry, self._assignment)

    def is_one_submission(self, entries: Sequence[Entry]) -> bool:
        """Tells the assignment's own file, beside nothing that could be another student's."""
        main_files = self._main_files(entries)
        return len(main_files) == 1 and self._count_others(entries, main_files) == 0

    def may_be_several_students(self, entries: Sequence[Entry]) -> bool:
        """Tells whether a lone folder with these entries wraps a class, or is a class of one."""
        main_files = self._main_files(entries)
        signatures = {student_name(_code_in(file)) for file in main_files} - {""}
        return len(signatures) > 1 or self._count_others(entries, main_files) > 1

    def are_all_named_students(self, entries: Sequence[Entry]) -> bool:
        """Is stricter: no entry may be named as the assignment's own file is."""
        if any(_is_anonymous(entry, self._assignment) for entry in entries):
            return False
        return self.may_be_several_students(entries)

    def hold_several_students_work(self, entries: Sequence[Entry]) -> bool:
        """Is stricter still: two hold work, and are not named as one student's versions."""
        if not self.are_all_named_students(entries):
            return False
        people = [entry for entry in entries if not _VERSION.search(entry.name)]
        holding_work = 0
        for entry in people[:_SAMPLE]:
            holding_work += self._unpacker.read([entry]).holds_work(self._assignment)
        return holding_work > 1

    def are_signed_by_different_people(self, entries: Sequence[Entry]) -> bool:
        """Tells whether two `# Name:` lines have no word in common."""
        signatures = [name_words(self._unpacker.read([each]).name) for each in entries[:_SAMPLE]]
        pairs = combinations(filter(None, signatures), 2)
        return any(one.isdisjoint(other) for one, other in pairs)

    def _main_files(self, entries: Sequence[Entry]) -> list[Entry]:
        code_files = [entry for entry in entries if entry.is_code]
        return [file for file in code_files if _is_anonymous(file, self._assignment)]

    def _count_others(self, entries: Sequence[Entry], main_files: list[Entry]) -> int:
        """Counts the other entries that could each be a student's. It stops at two."""
        imported = set()
        for file in main_files or [entry for entry in entries if entry.is_code][:_SAMPLE]:
            imported |= code.imported_names(_code_in(file))
        main_names = {file.name for file in main_files}
        count = 0
        for entry in entries:
            if entry.name in main_names or entry.stem in imported:
                continue
            count += self._could_be_a_student(entry, beside_a_main_file=bool(main_files))
            if count == 2:
                break
        return count

    def _could_be_a_student(self, entry: Entry, beside_a_main_file: bool) -> bool:
        if self.is_beside_the_work(entry):
            return False
        if entry.is_folder:
            return not _PROJECT_PART.fullmatch(entry.name)
        if entry.is_code and beside_a_main_file:
            return bool(code.defined_functions(_code_in(entry), self._assignment.functions))
        return not entry.is_document


def _code_in(file: Entry) -> str:
    text = decode(file.peek(kinds.bytes_wanted(file.name)))
    if notebooks.is_notebook(text):
        return notebooks.code_of(text, limits.MAX_SOURCE_BYTES) or ""
    return text


def _is_anonymous(entry: Entry, assignment: Assignment) -> bool:
    """Tells what is named after the assignment's file and so after nobody: "homework (2).py"."""
    return _letters(kinds.intended_stem(entry.stem)) == _letters(assignment.module)


def _is_paperwork(entry: Entry, assignment: Assignment) -> bool:
    """Tells a file that lies beside the submissions without being one."""
    if entry.is_folder or entry.name == assignment.file:
        return False
    if entry.name in assignment.data:
        return True
    if entry.is_code:
        return os.path.isfile(assignment.starter / entry.name)
    return bool(_PAPERWORK.search(entry.name))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _read_mail(entries: Sequence[Entry], unpacker: Unpacker) -> tuple[list[Student], list[Attempt]]:
    """Returns the senders, and the messages that name none."""
    attempts = defaultdict(list)
    names: dict[str, str] = {}
    for entry in entries:
        headers = HeaderParser().parsestr(decode(entry.peek()).partition("\n\n")[0])
        name, address = _sender(headers)
        names[address] = name or names.get(address, "")
        attempts[address].append(Attempt((entry,), _arrival(headers)))
    without_sender = attempts.pop("", [])
    students = []
    for address, sent in attempts.items():
        students += _students_at(address, names[address], sorted(sent, key=_sent_at), unpacker)
    return students, without_sender


def _sender(headers: Message) -> tuple[str, str]:
    name, address = parseaddr(headers.get("From", ""))
    if "@" not in address:
        return "", ""
    try:
        return str(make_header(decode_header(name))), address.lower()
    except (HeaderParseError, LookupError, ValueError):  # an unknown character set
        return name, address.lower()


def _arrival(headers: Message) -> datetime | None:
    """Prefers the receiving server's stamp, since the sender's own clock writes `Date`."""
    received = headers.get("Received", "").rpartition(";")[2]
    for text in (received, headers.get("Date", "")):
        try:
            time = parsedate_to_datetime(text.strip())
        except (ValueError, OverflowError):
            continue
        if "-0000" in text:  # UTC, from a sender who does not say where they are
            return time.replace(tzinfo=timezone.utc)
        return time
    return None


def _sent_at(attempt: Attempt) -> float:
    return attempt.time.timestamp() if attempt.time else 0


def _students_at(address: str, name: str, sent: list[Attempt], unpacker: Unpacker) -> list[Student]:
    """One address can send several students' work, as when an assistant forwards it."""
    by_author = {}
    if len(sent) > 1:
        by_author = _by_author(sent, unpacker)
    if len(by_author.keys() - {""}) < 2:
        return [Student(address, tuple(sent), name, logins=(address.partition("@")[0],))]
    told = f"{address} sent work under several names. Each is graded apart."
    students = []
    for author, attempts in by_author.items():
        student = Student(author or address, tuple(attempts), author)
        students.append(student.flagged("shared-address", told))
    return students


def _by_author(attempts: list[Attempt], unpacker: Unpacker) -> dict[str, list[Attempt]]:
    """Goes by the `# Name:` lines. "Sam" counts as the longest name that contains it."""
    signatures = [unpacker.read(attempt.files).name for attempt in attempts]
    longest_first = sorted(dict.fromkeys(signatures), key=len, reverse=True)
    words = {name: name_words(name) for name in longest_first}
    by_author = defaultdict(list)
    for signature, attempt in zip(signatures, attempts, strict=True):
        author = ""
        if signature:
            author = next(name for name in longest_first if words[signature] <= words[name])
        by_author[author].append(attempt)
    return by_author
