"""Pairs the students of a download with the rows of a gradebook. A doubtful pair is no pair."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from grader.course.gradebook import Gradebook
from grader.course.lms.interface import BY_NUMBER, Index, Match, Person, Sheet, one_of
from grader.course.students import Student, folded, name_key, number_key

_BY_NAME_LINE = "Matched only by the `# Name:` line in their code"


_SEPARATOR = re.compile(r"[-_ ]")
_ASSIGNMENT = re.compile(
    r"[-_ ]?(lab|hw|homework|assignment|project|pset|ps|task|exercise|week)[-_ ]?\d+[a-z]?[-_ ]?",
    re.IGNORECASE,
)
_BRANCH = re.compile(r"-(main|master)$")  # GitHub's zip of a repository has it after the name

_Affix = tuple[str, str]  # what stands before the login, and what stands after it


def match_rows(
    students: Sequence[Student], book: Gradebook, name_line: Callable[[Student], str]
) -> dict[str, Match]:
    """Returns each student's match by id. `name_line` is asked only when nothing else tells."""
    directory = _Directory(book.sheet)
    plain_ids = [student.download_id for student in students if not student.system]
    clone_logins = _clone_logins(plain_ids, directory.knows)
    matches = {}
    for student in students:
        match = None
        if student.system == book.system.name:
            match = book.sheet.match(student)
        clone_login = clone_logins.get(student.download_id, "")
        matches[student.id] = match or directory.by_likeness(student, clone_login, name_line)
    return _without_rivals(matches)


class _Evidence(NamedTuple):
    people: list[Person]
    remark: str = ""


class _Directory:
    """A gradebook's people, under everything by which a submission could name them."""

    def __init__(self, sheet: Sheet) -> None:
        def logins(person: Person) -> tuple[str, ...]:
            return (person.id, *person.logins) if sheet.has_lasting_ids else person.logins

        def mailboxes(person: Person) -> list[str]:
            return [login.partition("@")[0] for login in person.logins if "@" in login]

        self._exact = Index(sheet.people, logins)
        self._any_case = Index(sheet.people, logins, folded)
        self._numbers = Index(sheet.people, logins, number_key)
        self._mailboxes = Index(sheet.people, mailboxes, folded)
        self._names = Index(sheet.people, lambda person: [person.name], name_key)

    def knows(self, text: str) -> bool:
        """Tells whether the text is somebody's login."""
        return bool(self._mailboxes.find(text) or self._any_case.find(text))

    def by_likeness(
        self, student: Student, clone_login: str, name_line: Callable[[Student], str]
    ) -> Match:
        """The strongest evidence gives the candidates. Weaker evidence can only narrow them."""
        candidates: list[Person] = []
        for weakness, evidence in enumerate(self._evidence(student, clone_login, name_line), 2):
            if candidates:
                agreeing = [person for person in candidates if person in evidence.people]
                candidates = agreeing or candidates
            else:
                candidates = evidence.people
            if len(candidates) == 1:
                return self._unless_named_otherwise(
                    student, one_of(candidates, evidence.remark, weakness)
                )
        return one_of(candidates) if candidates else Match(may_be_anyones=True)

    def _evidence(
        self, student: Student, clone_login: str, name_line: Callable[[Student], str]
    ) -> Iterator[_Evidence]:
        """Yields the people that each kind of evidence points to, from the strongest down."""
        logins = student.logins
        # Another LMS's own number means nothing here, and could equal someone's student number.
        if not student.system:
            logins = (student.download_id, *logins)
        yield _Evidence(self._exact.find(*logins[:1]))
        yield _Evidence(self._any_case.find(*logins))
        yield _Evidence(self._mailboxes.find(*logins))
        yield _Evidence(self._numbers.find(*logins), BY_NUMBER)
        yield _Evidence(self._any_case.find(clone_login) or self._mailboxes.find(clone_login))
        yield _Evidence(self._names.find(student.name or student.download_id))
        yield _Evidence(self._names.find(clone_login))
        if not student.name:
            yield _Evidence(self._names.find(name_line(student)), _BY_NAME_LINE)

    def _unless_named_otherwise(self, student: Student, match: Match) -> Match:
        """alee@example.com may be some other Lee than the gradebook's alee."""
        (person,) = match.people
        named = self._names.find(student.name)
        if named and person not in named:
            labels = ", ".join(each.label for each in named)
            doubt = f"Its login fits {person.label}, but its name fits {labels}"
            return Match(doubt=doubt, candidates=[person, *named])
        return match


def _without_rivals(matches: dict[str, Match]) -> dict[str, Match]:
    """Leaves a row to a submission only if every other that fits it has weaker evidence."""
    claims = defaultdict(list)
    for id, match in matches.items():
        for person in match.people:
            claims[person].append(id)
    settled = dict(matches)
    for person, ids in claims.items():
        best = min(matches[id].weakness for id in ids)
        strongest = [id for id in ids if matches[id].weakness == best]
        for id in ids:
            if strongest != [id]:
                doubt = f"Another submission also fits {person.label}"
                settled[id] = Match(doubt=doubt, may_be_anyones=True)
    return settled


def _clone_logins(ids: Sequence[str], is_known: Callable[[str], bool]) -> dict[str, str]:
    """Returns the login in each id such as `lab1-alee`, as Classroom and its like name clones.

    The assignment's name is what most ids share, or what looks like one: `mary-lee` is not the
    clone of `lee`. Where several could be it, the one that leaves the most known logins is.
    """
    names = {id: id for id in ids}
    if all(map(_BRANCH.search, ids)):
        names = {id: _BRANCH.sub("", id) for id in ids}
    shared: Counter[_Affix] = Counter()
    known: Counter[_Affix] = Counter()
    for name in names.values():
        for affix, rest in _splits(name):
            shared[affix] += 1
            known[affix] += is_known(rest)
    for affix, _ in known.most_common():
        most_share_it = shared[affix] > max(1, len(ids) / 2)
        if most_share_it or _ASSIGNMENT.fullmatch("".join(affix)):
            return _without(affix, names)
    return {}


def _splits(id: str) -> Iterator[tuple[_Affix, str]]:
    for separator in _SEPARATOR.finditer(id):
        start, end = separator.span()
        yield (id[:end].casefold(), ""), id[end:]
        yield ("", id[start:].casefold()), id[:start]


def _without(affix: _Affix, names: dict[str, str]) -> dict[str, str]:
    logins = {}
    for id, name in names.items():
        rests = dict(_splits(name))
        if affix in rests:
            logins[id] = rests[affix]
    return logins
