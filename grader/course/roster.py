"""Joins the download and the gradebook into the class. A doubtful pair is no pair."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from grader.course.download import read_download
from grader.course.gradebook import Gradebook
from grader.course.lms.interface import BY_NUMBER, Lms, Match, Person, one_of
from grader.course.pages.summary import WORK_GONE
from grader.course.run import Run
from grader.course.students import (
    Index,
    Student,
    folded,
    folder_names,
    name_key,
    number_key,
    unused_id,
)
from grader.result import Flag

_ASSIGNMENT = re.compile(
    r"[-_ ]?(lab|hw|homework|assignment|project|pset|ps|task|exercise|week)[-_ ]?\d+[a-z]?[-_ ]?"
)
_BRANCH = re.compile(r"-(main|master)$")  # GitHub's zip of a repository has it after the name
_GONE = Flag(
    WORK_GONE,
    "An earlier run had work under their id or login, but this download has none. "
    "Download the whole class again, or give a `score`.",
)


@dataclass
class Roster:
    """Everyone who handed in work or has a row in the gradebook."""

    system: Lms | None  # that the download comes from
    students: dict[str, Student] = field(default_factory=dict)  # by id
    rows: dict[str, Person] = field(default_factory=dict)  # by id, for those who have one

    def add(self, student: Student, person: Person | None = None) -> None:
        """Adds a student under an id of their own, with what their row says of them."""
        student = replace(student, id=unused_id(student.id, self.students))
        if person:
            self.rows[student.id] = person
            student = replace(
                student,
                name=student.name or person.name,
                logins=tuple(dict.fromkeys(student.logins + person.logins)),
                nicknames=(*student.nicknames, *person.nicknames, person.name),
                section=person.section,
                due=person.due,
            )
        self.students[student.id] = student


def read_roster(run: Run, book: Gradebook | None) -> Roster:
    """Returns the class, and adds those who handed in work to the history."""
    system, uploads = read_download(run)
    roster = Roster(system)
    if system and system.without_export and not (book and book.system is system):
        uploads, notice = system.without_export(uploads)
        run.tell(notice)
    if book:
        _join(run, roster, uploads, book)
    else:
        roster.students = {student.id: student for student in uploads}

    uploaders, folders = run.history.uploaders, folder_names(roster.students)
    earlier = dict(uploaders)
    for id, student in roster.students.items():
        person = roster.rows.get(id)
        known_as = [earlier[each] for each in (id, *student.logins) if each in earlier]
        if student.attempts:
            uploaders |= {id: id, person.id_or_login if person else id: id}
        elif known_as:  # by which staff may still call them
            student = replace(student, flags=(_GONE,), nicknames=(*student.nicknames, known_as[0]))
        is_excused = bool(book and person and book.is_excused(person))
        roster.students[id] = replace(student, folder=folders[id], is_excused=is_excused)
    return roster


def _join(run: Run, roster: Roster, uploads: list[Student], book: Gradebook) -> None:
    """Adds the matched first, so that they keep their ids, and last those with no upload."""
    sheet = book.sheet
    matches = _Matcher(run, book).matches(uploads)
    for upload in sorted(uploads, key=lambda each: not matches[each.id].people):
        match = matches[upload.id]
        students = sheet.as_listed(upload, match) if upload.system == book.system.name else [upload]
        if not match.people:
            told = f"{match.doubt}, so no grade is entered."
            roster.add(students[0].flagged("not-in-gradebook", told))
        for student, person in zip(students, match.people, strict=False):
            if match.remark:
                run.tell(match.remark, [f"{upload.id} as {person.label}"])
            if sheet.has_lasting_ids:
                student = replace(student, nicknames=(*student.nicknames, person.id))
            roster.add(student, person)

    matched = set(roster.rows.values())
    candidates = {person for match in matches.values() for person in match.candidates}
    for person in (each for each in sheet.people if each not in matched):
        reason = ""
        if book.has_work_of(person):
            reason = "the gradebook says that they handed something in"
        elif person in candidates or not matched:
            reason = "work that matched no row could be theirs"
        elif person.unread_date:
            reason = "their deadline cannot be read"
        student = Student(person.id_or_login, (), reason_for_no_zero=reason)
        told = "In the gradebook, but no submission was matched to them."
        roster.add(student.flagged("no-submission", told), person)
    for notice in sheet.notices(roster.system is book.system):
        run.tell(notice)


class _Matcher:
    """A gradebook's people, under everything by which a submission could name them."""

    def __init__(self, run: Run, book: Gradebook) -> None:
        self._run, self._book = run, book
        logins, mailboxes = {}, {}
        for person in book.sheet.people:
            logins[person] = (person.id if book.sheet.has_lasting_ids else "", *person.logins)
            mailboxes[person] = [each.partition("@")[0] for each in person.logins if "@" in each]
        self._exact = Index(logins)
        self._any_case = Index(logins, folded)
        self._numbers = Index(logins, number_key)
        self._mailboxes = Index(mailboxes, folded)
        self._names = Index({person: [person.name] for person in logins}, name_key)

    def matches(self, uploads: Sequence[Student]) -> dict[str, Match]:
        """A row goes to a submission only if every other that fits it has weaker evidence."""
        clones = self._clone_logins([each.download_id for each in uploads if not each.system])
        matches = {}
        claims = defaultdict(list)
        for upload in uploads:
            is_native = upload.system == self._book.system.name
            match = self._book.sheet.match(upload) if is_native else None
            match = match or self._by_likeness(upload, clones.get(upload.download_id, ""))
            matches[upload.id] = match
            for person in match.people:
                claims[person].append((match.weakness, upload.id))
        for person, claimed in claims.items():
            best, *others = sorted(claimed)
            is_clear = not others or best[0] < others[0][0]
            for _, id in others if is_clear else claimed:
                doubt = f"Another submission also fits {person.label}"
                rivals = [*matches[id].people, *matches[id].candidates]
                matches[id] = Match(doubt=doubt, candidates=rivals)
        return matches

    def _by_likeness(self, student: Student, clone_login: str) -> Match:
        """The strongest evidence gives the candidates. Weaker evidence can only narrow them."""
        candidates: list[Person] = []
        for weakness, (people, remark) in enumerate(self._evidence(student, clone_login), 2):
            candidates = [each for each in candidates if each in people] or candidates or people
            if len(candidates) != 1:
                continue
            named = self._names.find(student.name)
            if named and candidates[0] not in named:  # alee@example.com may be some other Lee
                labels = ", ".join(each.label for each in named)
                doubt = f"Its login fits {candidates[0].label}, but its name fits {labels}"
                return Match(doubt=doubt, candidates=candidates + named)
            return one_of(candidates, remark, weakness)
        return one_of(candidates)

    def _evidence(self, student: Student, clone_login: str) -> Iterator[tuple[list[Person], str]]:
        """Yields whom each kind points to, from the strongest down, with a remark if it is weak."""
        # Another LMS's own number means nothing here, and could equal someone's student number.
        logins = student.logins if student.system else (student.download_id, *student.logins)
        yield self._exact.find(*logins[:1]), ""
        yield self._any_case.find(*logins), ""
        yield self._mailboxes.find(*logins), ""
        yield self._numbers.find(*logins), BY_NUMBER
        yield self._with_login(clone_login), ""
        yield self._names.find(student.name or student.download_id), ""
        yield self._names.find(clone_login), ""
        if not student.name:
            lines = (self._run.unpacker.read(each.files).name for each in student.attempts[::-1])
            line = next(filter(None, lines), "")
            yield self._names.find(line), "Matched only by the `# Name:` line in their code"

    def _with_login(self, text: str) -> list[Person]:
        return self._any_case.find(text) or self._mailboxes.find(text)

    def _clone_logins(self, ids: Sequence[str]) -> dict[str, str]:
        """Returns the login in each id such as `lab1-alee`, as Classroom and its like name clones.

        The assignment's name is what most ids share, or what looks like one: `mary-lee` is not the
        clone of `lee`. Where several could be it, the one that leaves the most known logins is.
        """
        has_branches = all(map(_BRANCH.search, ids))
        splits: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)  # by prefix and suffix
        for id in ids:
            name = _BRANCH.sub("", id) if has_branches else id
            for separator in re.finditer(r"[-_ ]", name):
                start, end = separator.span()
                splits[name[:end].casefold(), ""][id] = name[end:]
                splits["", name[start:].casefold()][id] = name[:start]
        known: Counter[tuple[str, str]] = Counter()
        for affix, logins in splits.items():
            if len(logins) > max(1, len(ids) / 2) or _ASSIGNMENT.fullmatch("".join(affix)):
                known[affix] = sum(bool(self._with_login(login)) for login in logins.values())
        return splits[max(known, key=known.__getitem__)] if known else {}
