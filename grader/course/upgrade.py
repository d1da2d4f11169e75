"""Takes over an output folder from before the ledger, which only lists the names of its files.

Most files' digests are in its stored results. One without any counts as edited, and is kept.
"""

import json
from pathlib import Path
from typing import Any

from grader.course.gradebook import grade_for, read_gradebook
from grader.course.history import History, history_file, last_scores
from grader.course.kept_adjustments import KEPT
from grader.course.lms.interface import read_points
from grader.course.output import LIST_OF_NAMES, Output, digest_of_file
from grader.course.store import STORE
from grader.errors import UsageError
from grader.spec.assignment import Assignment


def upgrade(output: Output, history: History, assignment: Assignment) -> None:
    """Fills in the ledger and the history from such a folder. It writes nothing."""
    if output.ledger or not (output.path / LIST_OF_NAMES).exists():
        return
    for name in _json_in(output.path / LIST_OF_NAMES):
        if not name.startswith((KEPT, ".")):
            output.record(name, "")
    digests = dict(_json_in(history_file(output), below_a_digest=True).get("sheets", {}))
    for entry in output.path.glob(f"{STORE}/*"):
        digests |= _json_in(entry, below_a_digest=True).get("files", {})
    for name in (LIST_OF_NAMES, ".minekit-code.json"):  # so that they go, as stale files do
        digests[name] = digest_of_file(output.path / name)
    for name, digest in digests.items():
        output.record(name, digest)

    for name in output.ledger:
        if name.startswith("gradebook."):
            _recall_grades(output.path / name, output, history, assignment)


def _json_in(path: Path, below_a_digest: bool = False) -> Any:
    try:
        content = path.read_bytes()
        return json.loads(content.partition(b"\n")[2] if below_a_digest else content)
    except (OSError, ValueError):
        return {}


def _recall_grades(path: Path, output: Output, history: History, assignment: Assignment) -> None:
    """A grade in the last filled-in gradebook is the kit's if it is that run's score too."""
    name, scores = last_scores(output)
    try:
        book = read_gradebook(path, None, assignment, None)
    except UsageError:
        return
    if name != assignment.name:
        return
    grades = {}
    for id, score in scores.items():
        if score is not None:
            grades[id] = {grade_for(score, book, scale) for scale in (False, True)}
    anyones = set().union(*grades.values())  # for a row that was matched by name

    entered = history.entered.setdefault(book.column_key, {})
    for person in book.sheet.people:
        ids = [id for id in (person.id, *person.logins) if id in scores]
        grade = read_points(book.grade_of(person))
        if grade in (grades.get(ids[0], set()) if ids else anyones):
            entered[person.id_or_login] = book.as_the_lms_may_hold(grade)
