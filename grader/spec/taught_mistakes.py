"""Mistakes that an instructor teaches by example: wrong programs in the spec's `mistakes/`."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from grader.decoding import decode
from grader.errors import UsageError
from grader.spec.assignment import Assignment

_DIGITS = 6  # of a digest; enough to keep one function's groups apart
_GROUP_ID = re.compile(rf"wrong-(.+-)?[0-9a-f]{{{_DIGITS}}}")


class WrongProgram(NamedTuple):
    """A file of `mistakes/`, or a folder with the graded file and its helpers.

    Its name is the id, and its docstring gives the title and hint.
    """

    id: str
    title: str
    hint: str
    path: Path

    def may_teach(self, function: str) -> bool:
        """Whether its hint can be about this function. A group's hint is about just one."""
        return not is_for_a_group(self.id) or self.id[:-_DIGITS] == group_id(function, "")


def group_id(function: str, answers: str) -> str:
    """The name that the class page offers to a group, given the digest of their wrong answers."""
    words = re.findall(r"[^\W_]+", function.lower())
    return "-".join(["wrong", *words, answers[:_DIGITS]])


def is_for_a_group(id: str) -> bool:
    """Whether it is a student's program, saved for those who share one of its unnamed faults."""
    return bool(_GROUP_ID.fullmatch(id))


def wrong_programs(assignment: Assignment) -> list[WrongProgram]:
    """The assignment's wrong programs, by name."""
    programs = []
    for path in sorted((assignment.folder / "mistakes").glob("*")):
        if path.name.startswith((".", "__")):
            continue
        if (path / assignment.file).is_file():
            programs.append(WrongProgram(path.name, *_title_and_hint(path / assignment.file), path))
        elif path.suffix == ".py":
            programs.append(WrongProgram(path.stem, *_title_and_hint(path), path))
    return programs


def _title_and_hint(path: Path) -> tuple[str, str]:
    try:
        docstring = ast.get_docstring(ast.parse(decode(path.read_bytes())))
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{path} does not compile: {error}") from None
    if not docstring:
        raise UsageError(
            f'{path} must start with a docstring: """A title, then a hint on the next lines."""'
            " If it is a helper, put it in a folder with the program that imports it."
        )
    title, _, hint = docstring.partition("\n")
    return title.strip(), " ".join(hint.split())
