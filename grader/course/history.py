"""What earlier runs into a folder saw, which lets a later run say what has changed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.course import records
from grader.course.pages.summary import Notice, Summary
from grader.course.writing.output import SCORES, Output
from grader.reports.text import points


@dataclass
class History:
    """The facts about one assignment. Unlike the store of results, --afresh keeps them."""

    # The ids that each name typed in the adjustments has fitted.
    fitted: dict[str, frozenset[str]] = field(default_factory=dict)
    # The ids of all whose work was in any run's download, and those of their gradebook rows.
    handed_in: frozenset[str] = frozenset()
    # A digest of each student's graded code, as the last run showed it to the markers.
    work: dict[str, str] = field(default_factory=dict)
    # By student, column and entry: the digest of the code for which staff made that entry.
    marked: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    # A digest of each marking sheet as the kit wrote it, by file name.
    sheets: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def load(output: Output) -> "History":
        """Returns the folder's history, or an empty one."""
        return records.load(History, output.path / _file_name(output)) or History()

    def save(self, output: Output) -> None:
        """Writes it for the next run."""
        output.write(_file_name(output), records.dumped(self))


def _file_name(output: Output) -> str:
    return f".minekit-history-{output.label}"


def save_scores(output: Output, summaries: Sequence[Summary]) -> None:
    """Call it only when a run is complete, so that an interrupted one hides no change."""
    scores = {summary.student: summary.score for summary in summaries}
    output.write(SCORES, json.dumps({output.assignment: scores}))


def score_changes(output: Output, summaries: Sequence[Summary]) -> list[Notice]:
    """Says how the scores differ from those of the last run into this folder."""
    try:
        ((assignment, scores),) = json.loads((output.path / SCORES).read_bytes()).items()
        before = {id: _shown(score) for id, score in scores.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return []
    if assignment != output.assignment:
        advice = "To keep both, give each its own --out."
        return [Notice(f"These results replace those for {assignment}. {advice}")]

    changed = []
    new = []
    for summary in summaries:
        old_score = before.pop(summary.student, None)
        if old_score is None:
            new.append(summary.label)
        elif old_score != _shown(summary.score):
            changed.append(f"{summary.label} {old_score} -> {_shown(summary.score)}")
    told = {
        "Scores that changed": changed,
        "New since the last run": new,
        "Gone since the last run, so their reports are removed": sorted(before),
    }
    notices = [Notice(text, tuple(who)) for text, who in told.items() if who]
    return notices or [Notice("No score changed since the last run.")]


def _shown(score: float | None) -> str:
    if score is None:
        return "no score"
    return points(score)
