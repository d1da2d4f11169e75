"""The seed behind official grades, which decides the random inputs."""

import hashlib
from pathlib import Path

from grader.decoding import decode
from grader.spec.assignment import Assignment

_SEED_BYTES = 4  # short enough to type in an appeal


def official_seed(assignment: Assignment, chosen: int | None = None) -> int:
    """The seed that was `chosen`, or else one that is the same on every run and computer.

    It is worked out from the solution, which no handout holds, so students cannot learn the inputs.
    """
    if chosen is not None:
        return chosen
    files = [assignment.solution / assignment.file, assignment.checks_file]
    secret = next(filter(Path.is_file, files), assignment.folder / "assignment.toml")
    text = assignment.name + decode(secret.read_bytes())
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return int.from_bytes(digest[:_SEED_BYTES], "big")
