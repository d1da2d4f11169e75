"""The answer key as a bundle carries it: recorded calls and answers, and none of the code."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks.calls import Call
from grader.checks.drawn import Answer, Question
from grader.checks.plain_checks import CheckCase
from grader.errors import GraderError
from grader.feedback.taught import Taught
from grader.instructors_programs import LiveKey, TaughtMistakes
from grader.sandbox.replies import Outcome
from grader.sandbox.values import from_plain, to_plain

if TYPE_CHECKING:
    from grader.checks.suite import Suite

FILE_NAME = "recorded-answers.json"


class RecordedKey:
    """Stands in for the solution where there is none."""

    def __init__(self, file: Path) -> None:
        self._drawn: dict[str, Sequence[Answer]] = {}
        self._taught: TaughtMistakes = {}
        try:
            recording = json.loads(file.read_bytes())
            for label, answers in recording["drawn"].items():
                self._drawn[label] = [Answer(*answer) for answer in from_plain(answers)]
            for digest, words in recording["taught"].items():
                self._taught[digest] = Taught(*words)
        except (ValueError, TypeError, LookupError, AttributeError):
            raise GraderError(f"{file} is damaged. Get a fresh copy of the handout.") from None

    def answers(self, question: Question) -> Sequence[Answer]:
        """The calls that were drawn when the bundle was made, each with its answer."""
        if question.label not in self._drawn:
            raise GraderError(f"No answers were recorded for like_solution in {question.label}.")
        return self._drawn[question.label]

    def outcomes(self, calls: Sequence[Call]) -> list[Outcome]:
        """None, since there is no solution to ask."""
        return []

    def trips(self, case: CheckCase, suite: "Suite") -> bool:
        """Never, since no bundle is made of checks that the solution does not pass."""
        return False

    def taught(self, suite: "Suite") -> TaughtMistakes:
        """The mistakes that the instructor taught by example."""
        return self._taught

    def close(self) -> None:
        """It has no process to end."""


def recording_of(key: LiveKey, suite: "Suite") -> bytes:
    """The file that `RecordedKey` reads, from a key that has been through every check."""
    taught = {
        digest: [each.id, each.title, each.hint] for digest, each in key.taught(suite).items()
    }
    drawn = {label: to_plain(list(map(tuple, answers))) for label, answers in key.drawn.items()}
    return json.dumps({"drawn": drawn, "taught": taught}).encode()
