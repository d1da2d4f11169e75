"""Finds work that is the same as someone else's. It tells the instructor, and changes no score.

Each student's code is boiled down to a fingerprint, to which names, comments, spacing and the order
of the functions make no difference. Each rule then goes over the class once or twice, so a large
class costs no more for each student.
"""

import builtins
import keyword
import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from grader.course.output import COPIES, digest
from grader.course.pages.summary import Summary, highlighted_files, template
from grader.course.run import Run
from grader.course.students import Student, name_words
from grader.decoding import decode
from grader.intake.submission import student_name
from grader.reports.listings import COMMENT, LONGEST_LINE, MOST_TO_LEX, STRING, tokens_of
from grader.reports.writing import encoded
from grader.result import Flag, Listing
from grader.spec.assignment import Assignment

# These keep a fingerprint to a few kilobytes. A first-course program has far fewer of each.
_MOST_PARTS, _MOST_DETAILS = 50, 300
_SHORTEST_TELLING_NAME = 3  # anyone might choose `i` or `dx`
_FEWEST_TOKENS = 100  # about 15 lines; in a real class, textbook sorts nearly that long coincided
_ALWAYS_FEW = 3  # students; so many can share their work in a class of any size
_MOST_NAMED = 3  # in a flag; the page names them all
_MOST_PAIRS, _MOST_SHARED = 4, 12  # on a page, and for each pair
_STUDENTS_PER_COINCIDENCE = 100  # what at most one in so many other students has is rare

Detail = tuple[str, str]  # "comment" or "name", and its text; a rare one is not shared by chance


class Fingerprint(NamedTuple):
    """What is needed to compare one student's work with the class's."""

    code: str = ""  # the digest of the whole, if there is any
    # Each function or class, and the rest: its digest, and its tokens outside the starter's lines.
    parts: tuple[tuple[str, int], ...] = ()
    details: tuple[int, ...] = ()  # the checksums of those that are not the starter's
    name_line: str = ""


class _Source:
    """Code as lines of tokens, whether or not it compiles. Docstrings count as comments."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        self.parts: list[list[list[str]]] = [[]]  # the first has all that is outside the others
        self.comments: list[str] = []
        self.unread = ""  # what there was no time for, which must match to the letter
        room = MOST_TO_LEX
        for listing in listings:
            read = Listing(listing.file, listing.text[:room])
            self._add(read)
            self.unread += "".join(line[LONGEST_LINE:] for line in read.text.splitlines())
            self.unread += listing.text[room:]
            room -= len(read.text)
        self.lines = list(chain(*self.parts))
        self._defined = {line[1] for line in self.lines if line[0] in ("def", "class") and line[1:]}

    def _add(self, listing: Listing) -> None:
        part = self.parts[0]
        for is_outermost, line in self._lines_of(listing):
            if len(line) == 1 and line[0].startswith('"'):
                self.comments += line[0].strip('"').split("\n")
                continue
            if is_outermost and line[0] in ("def", "class"):
                part = []
                self.parts.append(part)
            elif is_outermost:
                part = self.parts[0]
            part.append(line)

    def _lines_of(self, listing: Listing) -> list[tuple[bool, list[str]]]:
        """Returns each statement's tokens, and whether it starts at the margin."""
        lines: list[tuple[bool, list[str]]] = []
        gap, brackets = "\n", 0  # the white space since the last token, and how many are open
        for kind, run in groupby(tokens_of(listing), lambda token: token[0]):
            texts = [text for _, text in run]
            if kind == STRING:  # Pygments gives one in pieces. It gets one kind of quote here.
                texts = [re.sub("['\"]+", '"', '"' + "".join(texts))]
            for text in texts:
                if kind == COMMENT:
                    self.comments.append(text.strip("#"))
                elif not text.strip("\\; \t\n"):
                    gap += text.replace("\\\n", "")
                else:
                    if "\n" in gap and not brackets:
                        lines.append((gap.endswith("\n"), []))
                    line = lines[-1][1]
                    if text in ")]}" and line[-1:] == [","]:  # formatters add one to a split line
                        line.pop()
                    line.append(text)
                    gap, brackets = "", max(0, brackets + (text in "([{") - (text in ")]}"))
        return lines

    def tokens(self, lines: Iterable[list[str]]) -> Iterator[tuple[str, bool]]:
        """Yields each, and whether it may be a name of their own, as a called `len` is not."""
        for token, follower in pairwise(chain(*lines, [""])):
            is_name = token.isidentifier() and not keyword.iskeyword(token)
            yield token, is_name and (follower != "(" or token in self._defined)

    def details(self) -> list[Detail]:
        """Returns the comments and then the names, each once, without Python's and its modules'."""
        given = set(vars(builtins))
        for line in self.lines:
            given.update(line if line[0] in ("import", "from") else ())
            given.update(name for dot, name in pairwise(line) if dot == ".")
        details = [("comment", " ".join(text.split())) for text in self.comments if text.strip()]
        for token, is_own in self.tokens(self.lines):
            if is_own and len(token) >= _SHORTEST_TELLING_NAME and token not in given:
                details.append(("name", token))
        return list(dict.fromkeys(details))


def fingerprint(listings: Sequence[Listing], assignment: Assignment) -> Fingerprint:
    """Returns the fingerprint of a student's graded files, of which the main one comes first."""
    if not listings:
        return Fingerprint()
    given_lines, given_details, given_name = _starter(assignment.starter / assignment.file)
    source = _Source(listings)
    sizes = {}
    for part in source.parts:
        numbers: dict[str, str] = {}  # for its names, in the order of their first use
        tokens = [
            numbers.setdefault(token, f"name{len(numbers)}") if is_own else token
            for token, is_own in source.tokens(part)
        ]
        size = sum(len(line) for line in part if tuple(line) not in given_lines)
        sizes[digest("\0".join(tokens))[:24]] = size
    details = [_checksum(each) for each in source.details() if each not in given_details]
    name_line = student_name(listings[0].text)
    return Fingerprint(
        code=digest("\0".join([*sorted(sizes), source.unread])),
        parts=tuple(Counter(sizes).most_common(_MOST_PARTS)),
        details=tuple(details[:_MOST_DETAILS]),
        name_line="" if name_line == given_name else name_line,
    )


@cache
def _starter(file: Path) -> tuple[set[tuple[str, ...]], set[Detail], str]:
    text = decode(file.read_bytes()) if file.is_file() else ""
    source = _Source([Listing(file.name, text)])
    return set(map(tuple, source.lines)), set(source.details()), student_name(text)


def _checksum(detail: Detail) -> int:
    return zlib.crc32(encoded(" ".join(detail)))  # which takes less memory than the text


class _Work(NamedTuple):
    summary: Summary
    fingerprint: Fingerprint
    roster_name: str  # from the LMS, never from the file
    author: tuple[str, str]  # the members of a group that handed in together are one

    def is_called(self, name: frozenset[str]) -> bool:
        """Whether the roster, or else the id, agrees. Either may leave out some of the words."""
        known = name_words(self.roster_name or self.summary.student)
        return bool(known) and (known <= name or name <= known)

    def details(self) -> set[int]:
        """Returns the checksums of its comments, its names and its mistakes."""
        mistakes = {_checksum(("mistake", mistake.kind)) for mistake in self.summary.mistakes}
        return mistakes.union(self.fingerprint.details)


def flag_copies(
    run: Run, outcomes: Sequence[tuple[Summary, Fingerprint]], students: Mapping[str, Student]
) -> list[Summary]:
    """Returns the summaries with their new flags, and writes a page for each set of students.

    The flags are in no `Result`, so they cannot reach a student's report or change a score.
    """
    works = []
    for summary, own in outcomes:
        student = students[summary.student]
        author = student.group, student.group or student.id
        works.append(_Work(summary, own, student.name, author))
    # How many can share something before it is simply what the class does. The square root grows
    # as a circle of friends does: it is 5 of 25 students, 17 of 300 and 71 of 5,000.
    few = max(_ALWAYS_FEW, round(math.sqrt(len(_authors(works)))))
    found = [*_same_code(works, few), *_other_names(works, few)]
    in_class = Counter(chain.from_iterable(map(_Work.details, works if found else ())))

    summaries = {summary.student: summary for summary, _ in outcomes}
    pages: dict[frozenset[str], str] = {}  # one for a set of students, even if they match twice
    for name, sharing in found:
        with_code = [work for work in sharing if work.fingerprint.code]
        who = frozenset(work.summary.student for work in with_code)
        if len(_authors(with_code)) > 1 and who not in pages:
            pages[who] = f"{COPIES}/{len(pages) + 1}.html"
            page = _render_pairs(run, with_code, in_class, len(works), is_same_code=not name)
            run.output.write(pages[who], page)
        for work in with_code:
            summary, flag = summaries[work.summary.student], _flag(work, sharing, name)
            links = summary.page_about | {flag: pages.get(who, "")}
            flags = (*summary.flags, flag)
            summaries[summary.student] = replace(summary, flags=flags, page_about=links)
    return list(summaries.values())


_Match = tuple[frozenset[str], list[_Work]]  # the words of a shared name, or none for shared code


def _same_code(works: Sequence[_Work], few: int) -> Iterator[_Match]:
    """Yields the sets of equal code, where enough of it is neither the starter's nor common."""
    uses = Counter(part for work in _authors(works) for part, _ in work.fingerprint.parts)
    by_code = defaultdict(list)
    for work in works:
        rare_tokens = sum(size for part, size in work.fingerprint.parts if uses[part] <= few)
        if rare_tokens >= _FEWEST_TOKENS:
            by_code[work.fingerprint.code].append(work)
    return ((frozenset(), equal) for equal in by_code.values() if len(_authors(equal)) > 1)


def _other_names(works: Sequence[_Work], few: int) -> Iterator[_Match]:
    """Yields the students who share a name, where some of them have it only in their file.

    Namesakes on the roster are no match. Nor is a name that much of the class left in its files,
    such as the instructor's.
    """
    by_name = defaultdict(list)
    for work in works:
        names = map(name_words, [work.fingerprint.name_line, work.roster_name])
        for name in filter(None, dict.fromkeys(names)):
            by_name[name].append(work)
    for name, sharing in by_name.items():
        authors = {work.author for work in sharing}
        owners = {work.author for work in sharing if work.is_called(name)}
        # If the only file is on no roster, it may well be the named absentee's own.
        is_unmatched = [work.roster_name for work in sharing if work.fingerprint.code] == [""]
        if owners < authors and 1 < len(authors) <= few and not is_unmatched:
            yield name, sharing


def _authors(works: Sequence[_Work]) -> list[_Work]:
    """Returns one work of each student or group that has code."""
    return list({work.author: work for work in works if work.fingerprint.code}.values())


def _flag(work: _Work, sharing: list[_Work], name: frozenset[str]) -> Flag:
    others = [other for other in sharing if other.author != work.author]
    if not name:
        told = f"The same code as {_listed(others)}, apart from names, comments and spacing."
        return Flag("same-code", told)
    says = f"The `# Name:` line says {work.fingerprint.name_line}"
    if work.is_called(name):
        strangers = [other for other in others if not other.is_called(name)]
        told = f"This student's name is on the `# Name:` line of {_listed(strangers)}."
    elif owners := [other for other in others if other.is_called(name)]:
        told = f"{says}, who is another student: {_listed(owners)}."
    else:
        told = f"{says}, as does that of {_listed(others)}."
    return Flag("other-name", told)


def _listed(works: Sequence[_Work]) -> str:
    """Without a roster, a student's name came from a file, which is just what is in doubt."""
    names = [work.summary.label if work.roster_name else work.summary.student for work in works]
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def _render_pairs(
    run: Run, group: list[_Work], in_class: Counter[int], class_size: int, is_same_code: bool
) -> str:
    """Shows the first student beside a few others, with the rare things that each pair shares."""
    in_group = Counter(chain.from_iterable(map(_Work.details, group)))
    elsewhere = Counter({key: in_class[key] - count for key, count in in_group.items()})
    first, *others = _authors(group)
    left = run.output.result(first.summary.folder)
    pairs = []
    for other in others[:_MOST_PAIRS]:
        right = run.output.result(other.summary.folder)
        in_both = first.details() & other.details()
        rare = []
        for detail in _Source(left.listings).details():
            count = elsewhere[_checksum(detail)]
            if _checksum(detail) in in_both and count <= class_size // _STUDENTS_PER_COINCIDENCE:
                rare.append((*detail, count))
        shared = sorted(rare, key=lambda each: each[-1])[:_MOST_SHARED]
        for kind, title in {each.kind: each.title for each in first.summary.mistakes}.items():
            if _checksum(("mistake", kind)) in in_both:
                shared.append(("mistake", title, elsewhere[_checksum(("mistake", kind))]))
        sides = [
            (first.summary, highlighted_files(left)),
            (other.summary, highlighted_files(right)),
        ]
        left_texts, right_texts = ([file.text for file in each.listings] for each in (left, right))
        pairs.append((sides, left_texts == right_texts, shared))
    return template("pair.html").render(
        assignment=run.assignment,
        is_same_code=is_same_code,
        students=[work.summary for work in group],
        pairs=pairs,
        not_shown=len(others) - len(pairs),
    )
