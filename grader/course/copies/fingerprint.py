"""Boils one student's code down to a few digests, which stay the same when it is disguised.

Names, comments, spacing and the order of the functions make no difference. Anything else does.
"""

import builtins
import hashlib
import keyword
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from grader.decoding import decode
from grader.intake.submission import student_name
from grader.reports.listings import COMMENT, LONGEST_LINE, MOST_TO_LEX, STRING, Token, tokens_of
from grader.result import Listing
from grader.spec.assignment import Assignment

# These two keep a fingerprint to a few kilobytes. A first-course program has far fewer of each.
_MOST_PARTS = 50
_MOST_DETAILS = 300
_SHORTEST_TELLING_NAME = 3  # anyone might choose `i` or `dx`
_KEYWORDS = frozenset(keyword.kwlist)
_BUILT_IN = frozenset(vars(builtins))
_IMPORTING = ("import", "from")
_DEFINING = ("def", "class")
_OPENING_A_BLOCK = ("if", "elif", "else", "for", "while", "try", "except", "finally", "with")
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_QUOTES = re.compile("['\"]+")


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


class Statement(NamedTuple):
    """One statement, or the heading of a block."""

    depth: int  # how many blocks it is inside
    tokens: tuple[str, ...]


class _Source:
    """Code without its spacing, whether or not it compiles. Docstrings count as comments."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        self.statements: list[Statement] = []
        self.comments: list[str] = []  # one for each line of comment
        self.unread: list[str] = []  # what there was no time for, which must match to the letter
        self._tokens: list[str] = []  # of the statement that is being read
        self._indent = 0  # of that statement
        self._outer_indents: list[int] = []
        self._open_brackets = 0
        room = MOST_TO_LEX
        for listing in listings:
            read = Listing(listing.file, listing.text[:room])
            self._read(tokens_of(read))
            self.unread.append(listing.text[room:])
            self.unread += [line[LONGEST_LINE:] for line in read.text.splitlines()]
            room -= len(read.text)

    def _read(self, tokens: list[Token]) -> None:
        margin = ""  # the white space since the last line break, until some code follows
        for kind, text in _with_whole_strings(tokens):
            if kind == COMMENT:
                self._add_comment(text.strip("#"))
            elif text.strip("\\ \t\n"):
                if margin and not self._open_brackets:
                    self._end_statement()
                    self._indent = len(margin.rpartition("\n")[2].expandtabs())
                margin = ""
                self._take(text)
            elif "\\" not in text and (margin or "\n" in text):
                margin += text
        self._end_statement()
        self._indent = self._open_brackets = 0

    def _take(self, token: str) -> None:
        change = _BRACKETS.get(token, 0)
        self._open_brackets = max(0, self._open_brackets + change)
        if change < 0 and self._tokens[-1:] == [","]:  # formatters add one when they split a line
            self._tokens.pop()
        if token == ";":
            self._end_statement()
            return
        self._tokens.append(token)
        is_heading = self._tokens[0] in _OPENING_A_BLOCK + _DEFINING
        if token == ":" and is_heading and not self._open_brackets:
            self._end_statement()
            self._indent += 1  # for a body on the same line

    def _end_statement(self) -> None:
        tokens, self._tokens = self._tokens, []
        if len(tokens) == 1 and tokens[0].startswith('"'):
            for line in tokens[0].strip('"').split("\n"):
                self._add_comment(line)
        elif tokens:
            while self._outer_indents and self._outer_indents[-1] >= self._indent:
                self._outer_indents.pop()
            self.statements.append(Statement(len(self._outer_indents), tuple(tokens)))
            self._outer_indents.append(self._indent)

    def _add_comment(self, text: str) -> None:
        if text.strip():
            self.comments.append(" ".join(text.split()))


class _Starter(NamedTuple):
    lines: frozenset[tuple[str, ...]]
    details: frozenset[Detail]
    name_line: str


def fingerprint(listings: Sequence[Listing], assignment: Assignment) -> Fingerprint:
    """Returns the fingerprint of a student's graded files, of which the main one comes first."""
    if not listings:
        return Fingerprint(code="", parts=(), details=(), name_line="")
    starter = _starter(assignment.starter / assignment.file)
    source = _Source(listings)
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
        code=_digest([*sorted(sizes), "".join(source.unread)]),
        parts=tuple(Part(digest, sizes[digest]) for digest in largest),
        details=tuple(detail.number for detail in details[:_MOST_DETAILS]),
        name_line=name_line,
    )


def details_of(listings: Sequence[Listing]) -> list[Detail]:
    """Returns the comments and then the names in a student's files, each once."""
    return _details(_Source(listings))


@cache
def _starter(file: Path) -> _Starter:
    try:
        text = decode(file.read_bytes())
    except OSError:  # an assignment need not have a starter
        text = ""
    source = _Source([Listing(file.name, text)])
    lines = frozenset(statement.tokens for statement in source.statements)
    return _Starter(lines, frozenset(_details(source)), student_name(text))


def _with_whole_strings(tokens: list[Token]) -> Iterator[Token]:
    """Pygments gives a string in pieces. This joins them, with one kind of quote."""
    for is_string, run in groupby(tokens, lambda token: token[0] == STRING):
        if is_string:
            yield STRING, _QUOTES.sub('"', '"' + "".join(text for _, text in run))
        else:
            yield from run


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


def _details(source: _Source) -> list[Detail]:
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
