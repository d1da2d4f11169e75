"""The exception by which a check says that student code is wrong."""

from typing import Any

from grader.result import Evidence
from grader.sandbox.replies import Fault


class Failure(AssertionError):
    """A failed check, with a message for the student and evidence to draw.

    The keyword arguments serve diagnosis. `case` is the input that failed, and two failures are "the same" when
    their `way` is equal.
    """

    def __init__(
        self,
        message: str,
        evidence: Evidence | None = None,
        *,
        way: str = "",
        case: Any = None,
        fault: Fault | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.evidence = evidence or Evidence()
        self.way = f"{fault.kind} {fault.type}" if fault else way
        self.case = case
        self.fault = fault
        self.is_smallest = False  # set where a smaller case would show something else
