"""Boils one student's code down to a few digests, which stay the same when it is disguised.

Names, comments, spacing and the order of the functions make no difference. Anything else does.
"""

import builtins
import hashlib
import keyword
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from grader.course.copies.statements import Source, Statement, read_source
from grader.decoding import decode
from grader.intake.submission import student_name
from grader.result import Listing
from grader.spec.assignment import Assignment

# About 1,000 lines, which take some 20 ms. Whatever comes after them must match to the letter.
_MOST_CHARACTERS = 40_000
# These two keep a fingerprint to a few kilobytes. A first-course program has far fewer of each.
_MOST_PARTS = 50
_MOST_DETAILS = 300
_SHORTEST_TELLING_NAME = 3  # anyone might choose `i` or `dx`
_KEYWORDS = frozenset(keyword.kwlist)
_BUILT_IN = frozenset(vars(builtins))
_IMPORTING = ("import", "from")
_DEFINING = ("def", "class")


class Part(NamedTuple):
    """A function, a class, or all the code outside them."""

    digest: str
    size: int  # in tokens, without the lines that the starter has


class Fingerprint(NamedTuple):
    """What is needed to compare one student's work with the class's. It can be stored as JSON."""

    code: str  # the digest of the whole; empty if there is no code
    parts: tuple[Part, ...]
    details: tuple[int, ...]  # a number for each comment and name that is not the starter's
    name_line: str  # what follows `# Name:`


class Detail(NamedTuple):
    """A comment or a name. Two students who share a rare one are unlikely to by chance."""

    kind: str
    text: str

    @property
    def number(self) -> int:
        """A checksum, which takes less memory than the text."""
        return zlib.crc32(_encoded(f"{self.kind} {self.text}"))


class _Starter(NamedTuple):
    lines: frozenset[tuple[str, ...]]
    details: frozenset[Detail]
    name_line: str


def fingerprint(listings: Sequence[Listing], assignment: Assignment) -> Fingerprint:
    """Returns the fingerprint of a student's graded files, of which the main one comes first."""
    if not listings:
        return Fingerprint(code="", parts=(), details=(), name_line="")
    starter = _starter(assignment.starter / assignment.file)
    source, unread = _read(listings)
    defined = _defined_names(source.statements)

    sizes = {}
    for part in _parts(source.statements):
        own_lines = [line for line in part if line.tokens not in starter.lines]
        sizes[_digest(_without_names(part, defined))] = sum(len(line.tokens) for line in own_lines)
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_PARTS]

    details = [detail for detail in _details(source) if detail not in starter.details]
    name_line = student_name(listings[0].text)
    if name_line == starter.name_line:
        name_line = ""
    return Fingerprint(
        code=_digest([*sorted(sizes), unread]),
        parts=tuple(Part(digest, sizes[digest]) for digest in largest),
        details=tuple(detail.number for detail in details[:_MOST_DETAILS]),
        name_line=name_line,
    )


def details_of(listings: Sequence[Listing]) -> list[Detail]:
    """Returns the comments and then the names in a student's files, each once."""
    source, _ = _read(listings)
    return _details(source)


@cache
def _starter(file: Path) -> _Starter:
    try:
        text = decode(file.read_bytes())
    except OSError:  # an assignment need not have a starter
        text = ""
    source = read_source(text)
    lines = frozenset(statement.tokens for statement in source.statements)
    return _Starter(lines, frozenset(_details(source)), student_name(text))


def _read(listings: Sequence[Listing]) -> tuple[Source, str]:
    """Returns all the files as one source, and the text that there was no time to read."""
    text = "\n".join(listing.text for listing in listings)
    return read_source(text[:_MOST_CHARACTERS]), text[_MOST_CHARACTERS:]


def _parts(statements: Sequence[Statement]) -> list[list[Statement]]:
    """Returns each top-level function or class, and one more part with everything else."""
    everything_else: list[Statement] = []
    parts = [everything_else]
    current = everything_else
    for statement in statements:
        if statement.depth == 0 and statement.tokens[0] in _DEFINING:
            current = []
            parts.append(current)
        elif statement.depth == 0:
            current = everything_else
        current.append(statement)
    return parts


def _defined_names(statements: Sequence[Statement]) -> set[str]:
    """Returns the names of the student's own functions and classes."""
    names: set[str] = set()
    for statement in statements:
        if statement.tokens[0] in _DEFINING:
            names.update(statement.tokens[1:2])
    return names


def _without_names(part: Sequence[Statement], defined: set[str]) -> list[str]:
    """Returns the tokens of a part, with its names numbered in the order of their first use."""
    numbers: dict[str, str] = {}
    tokens = []
    for statement in part:
        tokens.append(f"\n{statement.depth}")
        for token, is_chosen in _marking_chosen_names(statement, defined):
            if is_chosen:
                token = numbers.setdefault(token, f"name{len(numbers)}")
            tokens.append(token)
    return tokens


def _details(source: Source) -> list[Detail]:
    details = [Detail("comment", comment) for comment in dict.fromkeys(source.comments)]
    defined = _defined_names(source.statements)
    given = _BUILT_IN | _names_from_modules(source.statements)
    names = {}  # a dict, because it keeps their order
    for statement in source.statements:
        for token, is_chosen in _marking_chosen_names(statement, defined):
            if is_chosen and len(token) >= _SHORTEST_TELLING_NAME and token not in given:
                names[token] = Detail("name", token)
    return [*details, *names.values()]


def _names_from_modules(statements: Sequence[Statement]) -> set[str]:
    """Returns what is imported, and what is reached through that, as `stdout` is through `sys`."""
    names: set[str] = set()
    for statement in statements:
        tokens = statement.tokens
        if tokens[0] in _IMPORTING:
            names.update(tokens)
        if "." not in tokens:
            continue
        for owner, dot, name in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if dot == "." and owner in names:
                names.add(name)
    return names


def _marking_chosen_names(statement: Statement, defined: set[str]) -> Iterator[tuple[str, bool]]:
    """Yields each token, and whether it is a name that the student may have chosen.

    They did not choose the name of a function that they call but do not define, such as `len`.
    """
    for token, follower in pairwise((*statement.tokens, "")):
        is_name = token.isidentifier() and token not in _KEYWORDS
        yield token, is_name and (follower != "(" or token in defined)


def _digest(tokens: Iterable[str]) -> str:
    return hashlib.blake2b(_encoded("\0".join(tokens)), digest_size=12).hexdigest()


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
