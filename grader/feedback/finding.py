"""A cause that the evidence supports, before it is put into words."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from grader.checks.failure import Failure
from grader.feedback.catalogue import Catalogue, Entry
from grader.result import Evidence, Mistake, Replay
from grader.sandbox.replies import RUNAWAY

UNRECOGNIZED = "unrecognized"


class Place(NamedTuple):
    """One line of one of the student's files."""

    file: str
    line: int


@dataclass(frozen=True)
class Finding:
    """One mistake, with what shows it."""

    id: str
    failure: Failure | None = None  # one that shows it; by default the first that the checks saw
    seen: str = ""  # a pattern or a detail, told after the failure
    place: Place | None = None  # the line to look at, where that is known
    guess: Place | None = None  # the line, unless a single edit shows a better one
    is_smallest: bool = False  # set where a smaller case would show something else
    suspects: tuple[Place, ...] = ()  # preferred, where edits on several lines mend it
    checks: tuple[str, ...] | None = None  # the ids of the checks that it fails; None for all
    wording: Entry | None = None  # the instructor's, in place of the catalogue's
    replay: Replay | None = None

    def also_seen(self, sentence: str) -> "Finding":
        """The same finding, with one more sentence after the others."""
        return replace(self, seen=f"{self.seen} {sentence}".strip())

    def worded(
        self, catalogue: Catalogue, function: str | None, checks: tuple[str, ...]
    ) -> Mistake:
        """The finding as the student reads it."""
        entry = self.wording or catalogue[self.id]
        mistake = Mistake(
            id=entry.told_as or self.id,
            function=function,
            title=entry.title,
            message=self.seen.strip(),
            explanation=entry.explanation,
            hint=entry.hint,
            checks=checks,
            replay=self.replay,
        )
        if self.place:
            mistake = replace(mistake, file=self.place.file, line=self.place.line)
        if self.failure:
            mistake = _showing(mistake, self.failure)
        return mistake


def _showing(mistake: Mistake, failure: Failure) -> Mistake:
    message = f"{failure.message} {mistake.message}".strip()
    evidence: Evidence = failure.evidence
    fault = failure.fault
    if fault and fault.kind in RUNAWAY:
        evidence = replace(evidence, hangs=bool(evidence.reproduce))
    elif fault and fault.file and fault.line:
        mistake = replace(mistake, stopped_file=fault.file, stopped_line=fault.line)
    return replace(mistake, message=message, evidence=evidence)
