"""One digest for all that a function answered, so that identical wrong answers can be matched."""

from collections.abc import Mapping, Sequence

from grader.checks.digests import digest
from grader.checks.scoring import Verdict
from grader.checks.student import StudentCode
from grader.feedback.source import is_stub
from grader.spec.assignment import Check


def wrong_answers(
    checks: Sequence[Check], verdicts: Mapping[str, Verdict], code: StudentCode
) -> dict[str, str]:
    """The digest for each function that is written and fails some of these checks."""
    digests = {}
    for wanted, function in code.functions.items():
        own = {check.id: verdicts[check.id] for check in checks if check.function == wanted}
        failures = [verdict.failure for verdict in own.values() if verdict.failure]
        is_missing = any(each.fault and each.fault.kind == "missing" for each in failures)
        if failures and not is_missing and not is_stub(code.program, function.name):
            digests[wanted] = digest({id: verdict.answers for id, verdict in own.items()})
    return digests
