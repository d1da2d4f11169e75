"""Decides whose fault a check's exception is: the student's, or the grader's."""

import traceback
from collections.abc import Sequence
from pathlib import Path

import pytest

from grader import locations
from grader.checks import assert_wording
from grader.checks.assertions import Unraised
from grader.checks.backstop import BackstopReached
from grader.checks.calls import MadeCall
from grader.checks.checks_file import line_in
from grader.checks.failure import Failure
from grader.checks.plugin import Raised
from grader.checks.scoring import Verdict
from grader.errors import GraderError, Interruption

# No answer can cause these: they are a slip in the check, or trouble with the computer.
_NEVER_THE_STUDENTS = (ImportError, OSError, SystemExit, pytest.PytestWarning)
_FRAMES_SHOWN = 3


def verdict_on(raised: Raised, calls: Sequence[MadeCall], checks_file: Path) -> Verdict:
    """The verdict for a test that raised, or `GraderError` if no student can be at fault."""
    error = raised.error
    if isinstance(error, GraderError | Interruption):
        raise error
    if isinstance(error, BackstopReached):
        raise GraderError("A check ran into the backstop time limit (`backstop_seconds`).")
    if isinstance(error, pytest.skip.Exception):
        return Verdict("skipped", reason=str(error.msg))
    if isinstance(error, Failure):
        return Verdict("failed", error)
    if isinstance(error, Unraised):
        return Verdict("failed", assert_wording.failed_raises(error, calls))
    if isinstance(error, pytest.fail.Exception):
        return Verdict("failed", Failure(str(error.msg)))
    if isinstance(error, AssertionError):
        return Verdict("failed", assert_wording.failed_assert(str(error), calls, raised.comparison))
    if not calls or _is_evidently_not_the_students(error, checks_file):
        raise failed_to_run(error)
    failure = assert_wording.rejected(calls, "does not have the form that the handout asks for")
    how = f"{type(error).__name__} on line {line_in(checks_file, error)} of {checks_file.name}"
    return Verdict("failed", failure, tripped=how)


def failed_to_run(error: BaseException) -> GraderError:
    """The error for a check that crashed by its own fault."""
    lines = traceback.format_exception(error, limit=-_FRAMES_SHOWN)
    return GraderError("A check failed to run:\n" + "".join(lines))


def _is_evidently_not_the_students(error: BaseException, checks_file: Path) -> bool:
    # An UnboundLocalError is not among them: a loop over an empty answer sets no variable.
    if type(error) is NameError or isinstance(error, _NEVER_THE_STUDENTS):
        return True
    frames = list(traceback.walk_tb(error.__traceback__))
    for frame, _ in reversed(frames):
        file = Path(frame.f_code.co_filename)
        if file == checks_file:
            return False
        if file.is_relative_to(locations.PACKAGE):
            return True
    return True
