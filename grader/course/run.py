"""One run of `grade`: what it is asked to do, what earlier runs did, and what it has to tell."""

import argparse
import contextlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.course.entries import Unpacker
from grader.course.lateness import deadline
from grader.course.output import (
    CODE,
    LIST_OF_NAMES,
    STORE,
    STUDENTS,
    Output,
    digest_of_file,
    load_record,
    save_record,
)
from grader.errors import UsageError
from grader.grading import load_assignment
from grader.spec.assignment import Assignment

KEPT = "kept-adjustments-"  # how the names of their copies start
_FILE, _OLD_SCORES = ".minekit-history", ".minekit-scores.json"


class Run:
    """What every stage needs. Making one raises UsageError for a wrong call, and writes nothing."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.assignment = load_assignment(options.assignment)
        if options.reveal:
            self.assignment = self.assignment.revealed()
        self.due = deadline(self.assignment.late, options.due)
        self.unpacker = Unpacker(self.assignment, scratch)
        self.notices: dict[str, list[str]] = {}  # each text, with whom or what it concerns

        self.is_sample = not options.submissions
        self.source: Path = options.submissions or self.assignment.folder / "sample-class"
        self.adjustments: list[Path] = options.adjustments
        if self.is_sample:
            if not self.source.is_dir():
                lack = f"{self.assignment.name} has no sample class."
                raise UsageError(f"{lack} Name a folder or zip of submissions.")
            self.tell(
                "This is the model-written sample class. Name a folder or zip to grade yours."
            )
            self.adjustments = self.adjustments or list(self.source.glob("adjustments.csv"))
        out = options.out or Path("graded-sample" if self.is_sample else "graded")
        _refuse_writing_among(self.source, out)
        # The run's other files, any of which may lie among the submissions or in the spec.
        self.paperwork: list[Path] = list(filter(None, [out, options.gradebook, *self.adjustments]))
        self.output = Output(out, self.assignment.name)
        self.history = read_history(self.output, self.assignment)

    def tell(self, text: str, about: Iterable[str] | None = None) -> None:
        """Adds a notice for the terminal and the class page, unless it is `about` nobody."""
        items = list(about or ())
        if items or about is None:
            self.notices.setdefault(text, []).extend(items)


def _refuse_writing_among(submissions: Path, out: Path) -> None:
    folder, source = out.resolve(), submissions.resolve()
    is_a_student = source in folder.parents and any(folder.glob("*.py"))
    is_written_over = any(source.is_relative_to(folder / own) for own in (STUDENTS, CODE))
    if folder == source or is_written_over or is_a_student:
        raise UsageError(f"--out {out} would write among the submissions. Choose another folder.")


@dataclass
class History:
    """The facts about one assignment. Unlike the store of results, --afresh keeps them."""

    assignment: str = ""
    # The assignment's functions, or else its file. Two spec folders may well have one name.
    subjects: frozenset[str] = frozenset()
    seed: int | None = None
    # Those of the last run that was complete, so that a stopped one hides no change.
    scores: dict[str, float | None] = field(default_factory=dict)
    # The ids that each name typed in the adjustments has fitted.
    fitted: dict[str, frozenset[str]] = field(default_factory=dict)
    # Everyone whose work was in any run's download: by their id and by their gradebook row's, the
    # id that the work had.
    uploaders: dict[str, str] = field(default_factory=dict)
    # A digest of each student's graded code, as the last run showed it to the markers.
    work: dict[str, str] = field(default_factory=dict)
    # By student, column and entry: the digest of the code for which staff made that entry.
    marked: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    # By gradebook column and row: the kit's grades that the LMS may hold, oldest first.
    entered: dict[str, dict[str, tuple[float, ...]]] = field(default_factory=dict)
    # By student: the scores from which an earlier release, which kept no such record, filled one.
    entered_before: dict[str, float | None] = field(default_factory=dict)
    # By a kept copy's name: the paths of the adjustments that it is a copy of.
    originals: dict[str, frozenset[str]] = field(default_factory=dict)

    def save(self, output: Output) -> None:
        """Writes it for the next run."""
        save_record(output.path / _FILE, self)


def read_history(output: Output, assignment: Assignment) -> History:
    """Returns the folder's history. It raises UsageError if the folder holds another's results.

    Results without a single point are what a wrong call leaves, so they may be replaced.
    """
    history = load_record(History, output.path / _FILE) or _of_an_earlier_release(output)
    subjects = frozenset(assignment.functions or [assignment.file])
    other = history.assignment if history.assignment != assignment.name else ""
    if not other and history.subjects and history.subjects.isdisjoint(subjects):
        other = f"another assignment called {assignment.name}"
    if other and any(history.scores.values()):
        raise UsageError(
            f"{output.path} holds the results of {other}, and this is {assignment.name}. "
            "Name the right --assignment, or give this one an --out of its own."
        )
    if other:
        history = History()
    history.assignment, history.subjects = assignment.name, subjects
    return history


def _of_an_earlier_release(output: Output) -> History:
    """Gathers the history, and fills in the ledger, of a folder that only lists its files' names.

    Its stored results have the digests of most. A file without one counts as edited, and is kept.
    """
    old_file = output.path / f"{_FILE}-{output.label}"
    history, old = load_record(History, old_file) or History(), _json_in(old_file)
    history.uploaders = {id: id for id in old.get("handed_in", ())}
    for name, scores in _json_in(output.path / _OLD_SCORES).items():
        history.assignment, history.scores = name, scores
    for folder in sorted(output.path.glob(f"{STUDENTS}/*")):
        with contextlib.suppress(OSError, ValueError, TypeError):
            result = output.result(folder.name)
            history.assignment, history.seed = result.assignment, result.seed
            break

    digests = dict.fromkeys(_json_in(output.path / LIST_OF_NAMES), "") | old.get("sheets", {})
    if any(name.startswith("gradebook.") for name in digests):
        history.entered_before = dict(history.scores)
    for entry in output.path.glob(f"{STORE}/*"):
        digests |= _json_in(entry).get("files", {})
    for name in (old_file.name, _OLD_SCORES, LIST_OF_NAMES, ".minekit-code.json"):
        digests[name] = digest_of_file(output.path / name)  # so that they go, as stale files do
    for name, digest in digests.items():
        if not name.startswith(KEPT):
            output.record(name, digest)
    return history


def _json_in(path: Path) -> Any:
    """Skips a digest on the first line. A file that is absent or damaged holds nothing."""
    with contextlib.suppress(OSError, ValueError):
        return json.loads(path.read_text("utf-8").lstrip("0123456789abcdef"))
    return {}
