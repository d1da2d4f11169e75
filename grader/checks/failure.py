"""The exception by which a check says that student code is wrong."""

from typing import Any, Final

from grader.checks.calls import MadeCall, Mismatch
from grader.result import Evidence
from grader.sandbox.replies import Fault


class Failure(AssertionError):
    """A failed check, with a message for the student and evidence to draw.

    A `title` names the mistake, and a `hint` goes with it. The other keywords are the kit's own.
    They carry what diagnosis needs: the `task` that can try the function again, the `case` that
    failed, and the `symptom` by which two failures count as the same. A failure never changes;
    `replaced` makes a new one.
    """

    def __init__(
        self,
        message: str,
        evidence: Evidence | None = None,
        *,
        title: str = "",
        hint: str = "",
        task: Any = None,
        case: Any = None,
        symptom: str = "",
        fault: Fault | None = None,
        calls: tuple[MadeCall, ...] = (),
        mismatch: Mismatch | None = None,
        place: tuple[str, int] | None = None,
        rule: str = "",
        answers: str = "",
    ) -> None:
        super().__init__(message)
        if fault:
            symptom = f"{fault.kind} {fault.type}"
        self.message: Final = str(message)
        self.evidence: Final = evidence or Evidence()
        self.title: Final = str(title)
        self.hint: Final = str(hint)
        self.task: Final = task
        self.case: Final = case
        self.symptom: Final = symptom
        self.fault: Final = fault
        self.calls: Final = calls  # those that the check made before it failed
        self.mismatch: Final = mismatch
        self.place: Final = place  # the file and line, where the check itself knows them
        self.rule: Final = rule  # which of its task's rules the check was applying
        self.answers: Final = answers  # a digest, if the check saw more than this one answer

    def replaced(self, **changes: Any) -> "Failure":
        """A copy in which the named parts differ."""
        return Failure(**(vars(self) | changes))
