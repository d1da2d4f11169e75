"""Who is in the class and what each handed in, and the ways in which their names are spelled."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Generic, TypeVar

from grader.course.entries import Entry
from grader.course.times import without_accents
from grader.result import Flag

T = TypeVar("T")

_FORBIDDEN_IN_FOLDERS = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]|^[. ]|[. ]$')
_WINDOWS_DEVICE = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)", re.IGNORECASE
)
_THOUSANDS = re.compile(r"(?<=\d)[.,\s'](?=\d{3}\b)")
_LONGEST_FOLDER = 200  # bytes; file systems allow 255
_LONGEST_NUMBER = 20  # digits, which is enough for any 64-bit id
_STROKED_LETTERS = str.maketrans("łøđı", "lodi")  # Unicode does not count these as accented


@dataclass(frozen=True)
class Attempt:
    """One hand-in."""

    files: tuple[Entry, ...]  # under the names that the student gave them
    time: datetime | None = None  # with no zone, if the LMS gives none
    marked_late: bool | None = None  # by an LMS that says whether, but not how late


@dataclass(frozen=True)
class Student:
    """One person to grade. The download fills in the first fields, and the roster the rest."""

    id: str
    attempts: tuple[Attempt, ...]  # oldest first; none for someone who handed in nothing
    name: str = ""
    system: str = ""  # the LMS that `id` comes from
    logins: tuple[str, ...] = ()  # user names, addresses and student numbers
    nicknames: tuple[str, ...] = ()  # what else the download or the gradebook calls them
    feedback: str = ""  # the path in a feedback zip by which the LMS finds them
    flags: tuple[Flag, ...] = ()
    rough_name: str = ""  # such as "okaformira", shown when nothing gives a proper name
    shared_id: str = ""  # the download's id, where another submission has it too
    group: str = ""  # whose members all handed in these attempts
    group_id: str = ""  # the number that the download gives the group
    section: str = ""  # as the LMS writes it, which may name several
    due: datetime | None = None  # an extension or override in the LMS, with no zone
    is_excused: bool = False
    reason_for_no_zero: str = ""  # what shows that they may have work, though the download has none
    folder: str = ""  # under students/

    @property
    def download_id(self) -> str:
        """The id as the download gave it."""
        return self.shared_id or self.id

    def flagged(self, id: str, message: str) -> "Student":
        """Returns the student with one more remark for the instructor."""
        return replace(self, flags=(*self.flags, Flag(id, message)))


class Index(Generic[T]):
    """Things under the labels of each. Two labels are the same if their `spelling` is."""

    def __init__(self, labels: Mapping[T, Iterable[str]], spelling: Callable[[str], str] = str):
        self._spelling = spelling
        self._under: dict[str, list[T]] = {}
        for thing, own in labels.items():
            for key in set(map(spelling, own)) - {""}:
                self._under.setdefault(key, []).append(thing)

    def find(self, *labels: str) -> list[T]:
        """Returns all that are under any of the labels, once each."""
        found = []
        for label in labels:
            found += self._under.get(self._spelling(label), [])
        return list(dict.fromkeys(found))


def folded(text: str) -> str:
    """Is equal for texts that differ only in letter case or in how an accent is stored."""
    return unicodedata.normalize("NFC", text).casefold().strip()


def words_in(name: str) -> list[str]:
    """Returns a name's words in order, in lower case and without accents or apostrophes."""
    plain = without_accents(name.casefold()).translate(_STROKED_LETTERS)
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain))


def letters_of(text: str) -> str:
    """Is equal for texts that differ only in case, accents, spaces and punctuation."""
    return "".join(words_in(text))


def name_words(name: str) -> frozenset[str]:
    """Returns a name's words, to ask whether one name is part of another."""
    return frozenset(words_in(name))


def name_key(name: str) -> str:
    """Is equal for "Núñez, José" and "jose_nunez", but not "Lab 1 Team 2" and "Lab 2 Team 1"."""
    words = words_in(name)
    if not re.search(r"\d", name):
        words.sort()
    return " ".join(words)


def number_key(id: str) -> str:
    """Is equal for "04021", "4,021" and "4021.0", which a spreadsheet confuses. Else it is ""."""
    number = re.fullmatch(r"0*([0-9]+?)(?:[.,]00?)?", _THOUSANDS.sub("", id.strip()))
    return number[1] if number else ""


def roster_order(text: str) -> tuple[list[str], str]:
    """Is the key that sorts as people do: without case and accents, and with 9 before 10."""
    return words_in(re.sub(r"\d+", lambda number: number[0].zfill(_LONGEST_NUMBER), text)), text


def unused_id(id: str, taken: Container[str]) -> str:
    """Returns the id itself if it is free, or else the first free of "id (2)", "id (3)"..."""
    free, number = id, 1
    while free in taken:
        number += 1
        free = f"{id} ({number})"
    return free


def folder_names(ids: Iterable[str]) -> dict[str, str]:
    """Gives each id a folder: the id itself, unless Windows or macOS would refuse or confuse it."""
    safe = {id: safe_name(id) for id in ids}
    folders = {}
    taken = set()
    for id in sorted(safe, key=lambda id: (safe[id] != id, id)):  # the unchanged choose first
        folder, number = safe[id], 1
        while folded(folder) in taken:
            number += 1
            folder = f"{safe[id]}~{number}"
        taken.add(folded(folder))
        folders[id] = folder
    return folders


def safe_name(id: str) -> str:
    """Returns a name that every system accepts for a file or a folder."""
    short = id.encode("utf-8", "replace")[:_LONGEST_FOLDER].decode("utf-8", "ignore")
    name = _FORBIDDEN_IN_FOLDERS.sub("_", short)
    if not name or _WINDOWS_DEVICE.match(name):
        return f"_{name}"
    return name
