"""What an assignment itself provides to every submission. It is read once, not for each student."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.decoding import decode
from grader.spec.assignment import Assignment


class Provided(NamedTuple):
    """The starter's programs and data files."""

    programs: dict[str, str]  # the text of each, by its file name in lower case
    data: dict[str, bytes]
    own_text: str  # of the checks and the solution, which name the files that they deal with


def provided_by(assignment: Assignment) -> Provided:
    """The assignment's provided files."""
    solution = assignment.solution / assignment.file
    return _read(
        assignment.starter, assignment.file, assignment.data, assignment.checks_file, solution
    )


@cache
def _read(starter: Path, file: str, data: tuple[str, ...], *own_files: Path) -> Provided:
    programs = {}
    for path in sorted(starter.glob("*.py")):
        if path.name != file:
            programs[path.name.lower()] = decode(path.read_bytes())
    contents = {name: (starter / name).read_bytes() for name in data}
    texts = [decode(path.read_bytes()) for path in own_files if path.is_file()]
    return Provided(programs, contents, "\n".join(texts))
