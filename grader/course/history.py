"""What earlier runs into a folder saw and did, which a later run keeps to or compares with."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.output import STUDENTS, Output, load_record, save_record, write_file
from grader.course.pages.summary import Notice, Summary
from grader.errors import UsageError
from grader.reports.text import points
from grader.spec.assignment import Assignment

_SCORES = ".minekit-scores.json"


@dataclass
class History:
    """The facts about one assignment. Unlike the store of results, --afresh keeps them."""

    seed: int | None = None
    # The assignment's functions, or else its file. Two spec folders may well have one name.
    subjects: frozenset[str] = frozenset()
    # The ids that each name typed in the adjustments has fitted.
    fitted: dict[str, frozenset[str]] = field(default_factory=dict)
    # The ids of all whose work was in any run's download, and those of their gradebook rows.
    handed_in: frozenset[str] = frozenset()
    # By gradebook row: the id that its student's work had, by which staff may still call them.
    ids: dict[str, str] = field(default_factory=dict)
    # A digest of each student's graded code, as the last run showed it to the markers.
    work: dict[str, str] = field(default_factory=dict)
    # By student, column and entry: the digest of the code for which staff made that entry.
    marked: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    # By gradebook column and row: the kit's grades that the LMS may hold, oldest first.
    entered: dict[str, dict[str, tuple[float, ...]]] = field(default_factory=dict)
    # By a kept copy's name: the paths of the adjustments that it is a copy of.
    originals: dict[str, frozenset[str]] = field(default_factory=dict)

    @staticmethod
    def load(output: Output) -> "History":
        """Returns the folder's history, or an empty one."""
        return load_record(History, history_file(output)) or History()

    def save(self, output: Output) -> None:
        """Writes it for the next run."""
        save_record(history_file(output), self)


def history_file(output: Output) -> Path:
    """Returns where the history lies."""
    return output.path / f".minekit-history-{output.label}"


def refuse_another_assignment(output: Output, history: History, assignment: Assignment) -> None:
    """Raises UsageError if the folder holds another's results. Otherwise it is this one's now.

    Results without a single point are what a wrong call leaves, so they may be replaced.
    """
    name, scores = last_scores(output)
    subjects = frozenset(assignment.functions or [assignment.file])
    has_other_subjects = bool(history.subjects) and history.subjects.isdisjoint(subjects)
    if any(scores.values()) and (name != assignment.name or has_other_subjects):
        other = name if name != assignment.name else f"another assignment called {name}"
        raise UsageError(
            f"{output.path} holds the results of {other}, and this is {assignment.name}. "
            "Name the right --assignment, or give this one an --out of its own."
        )
    history.subjects = subjects


def seed_of_the_results(output: Output) -> int | None:
    """Returns the seed that the folder's results were graded with, for a history that has none."""
    for folder in sorted(output.path.glob(f"{STUDENTS}/*")):
        try:
            result = output.result(folder.name)
        except (OSError, ValueError, TypeError):
            continue
        return result.seed if result.assignment == output.assignment else None
    return None


def last_scores(output: Output) -> tuple[str, dict[str, float | None]]:
    """Returns the assignment and the scores of the last complete run, if there was one."""
    try:
        ((assignment, scores),) = json.loads((output.path / _SCORES).read_bytes()).items()
        return assignment, {id: score and float(score) for id, score in scores.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return "", {}


def save_scores(output: Output, summaries: Sequence[Summary]) -> None:
    """Call it only when a run is complete, so that an interrupted one hides no change."""
    scores = {summary.student: summary.score for summary in summaries}
    write_file(output.path / _SCORES, json.dumps({output.assignment: scores}))


def score_changes(output: Output, summaries: Sequence[Summary]) -> list[Notice]:
    """Says how the scores differ from those of the last run into this folder."""
    assignment, before = last_scores(output)
    if assignment != output.assignment:
        return []
    changed = []
    new = []
    for summary in summaries:
        if summary.student not in before:
            new.append(summary.label)
            continue
        old_score = _shown(before.pop(summary.student))
        if old_score != _shown(summary.score):
            changed.append(f"{summary.label} {old_score} -> {_shown(summary.score)}")
    told = {
        "Scores that changed": changed,
        "New since the last run": new,
        "Gone since the last run, so their reports are removed": sorted(before),
    }
    notices = [Notice(text, tuple(who)) for text, who in told.items() if who]
    return notices or [Notice("No score changed since the last run.")]


def _shown(score: float | None) -> str:
    return "no score" if score is None else points(score)
