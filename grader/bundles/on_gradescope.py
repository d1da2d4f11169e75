"""What `run_autograder` runs: grades ROOT/submission, and writes ROOT/results/results.json.

Whatever this prints is shown to staff only.
"""

import json
import sys
import traceback
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from grader import locations
from grader.bundles.start import open_installed_packages
from grader.checks.scoring import totalled
from grader.course.lateness import apply_lateness
from grader.course.times import read_typed_time
from grader.decoding import decode
from grader.grading import load_assignment, open_grader
from grader.intake.submission import submission_at
from grader.reports.gradescope_results import render_fault, render_results
from grader.reports.writing import write_atomically
from grader.result import Flag, Result
from grader.spec.assignment import Assignment, LatePolicy
from grader.texts import prose

_KIT = locations.PACKAGE.parent
_METADATA = "submission_metadata.json"


def main(arguments: list[str]) -> int:
    """Takes the autograder's root folder. With `--trial` after it, only tries the starter."""
    root = Path(arguments[0])
    if "--trial" in arguments:
        return _try_starter(root)
    try:
        assignment = _load(root)
        result = _grade(root / "submission", assignment, root)
        result = _as_gradescope_needs(result, assignment.late, root / _METADATA)
        for flag in result.flags:
            print(f"{flag.id}: {prose(flag.message)}")
        text = render_results(result)
    except Exception as error:
        traceback.print_exc()
        text = render_fault(f"{type(error).__name__}: {error}")
    write_atomically(root / "results" / "results.json", text)
    return 0


def _as_gradescope_needs(result: Result, policy: LatePolicy, metadata: Path) -> Result:
    """Gradescope must show some score. So where a check is broken, the others keep their points."""
    if result.status != "error":
        return with_lateness(result, policy, metadata)
    if all(check.status == "skipped" for check in result.checks):
        return result
    so_far = totalled(replace(result, status="graded"))
    return replace(with_lateness(so_far, policy, metadata), status="error")


def _try_starter(root: Path) -> int:
    """Stops the image's build if the grader cannot run on it, before any student finds that out."""
    assignment = _load(root)
    result = _grade(assignment.starter, assignment, root)
    if result.status == "error":
        print(f"The grader does not work on this image: {result.message}", file=sys.stderr)
        return 3
    print(f"The autograder is ready, on Python {result.python}.")
    return 0


def _load(root: Path) -> Assignment:
    assignment = load_assignment(str(_KIT / "assignment"))
    if assignment.packages:
        sys.path.append(str(root / "site-packages"))  # where setup.sh puts those that were missing
        open_installed_packages()
    return assignment


def _grade(folder: Path, assignment: Assignment, root: Path) -> Result:
    seed = int((_KIT / "seed.txt").read_text(encoding="utf-8"))
    submission = submission_at(folder, assignment)
    private = [folder, root / _METADATA, root / "results", _KIT / "seed.txt"]
    with open_grader(assignment, seed, private) as grader:
        gaps = grader.gaps()
        if gaps:
            print(f"Not enforced on this machine: {'; '.join(gaps)}.")
        return grader.grade(submission, folder.name)


def with_lateness(result: Result, policy: LatePolicy, metadata: Path) -> Result:
    """Applies the late policy by Gradescope's times. If those cannot be read, it costs nothing."""
    try:
        facts = json.loads(decode(metadata.read_bytes()))
        submitted = read_typed_time(facts["created_at"])
        due = _deadline(facts, policy)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        note = (
            "The hand-in time or the deadline could not be read, "
            "so this score takes no account of lateness."
        )
        flag = Flag("lateness-unknown", f"{metadata.name}: {error!r}")
        return replace(result, notes=(*result.notes, note), flags=(*result.flags, flag))
    return apply_lateness(result, policy, submitted, due)


def _deadline(facts: dict[str, Any], policy: LatePolicy) -> datetime | None:
    """A student may have a deadline of their own. A group gets the latest of its members'."""
    general = _due_date(facts) or policy.due
    deadlines = []
    for user in facts.get("users") or [{}]:
        due = _due_date(user) or general
        if due:
            deadlines.append(read_typed_time(due))
    return max(deadlines, default=None)


def _due_date(record: dict[str, Any]) -> str | None:
    assignment: dict[str, str | None] = record.get("assignment") or {}
    return assignment.get("due_date")
