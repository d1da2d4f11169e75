"""Makes runnable copies of one student's function, edited or not, and holds them to the checks."""

from collections.abc import Callable
from functools import cached_property

from grader.checks.failure import Failure
from grader.checks.student import StudentCode, StudentFunction
from grader.errors import GraderError
from grader.feedback.budget import Budget, BudgetedCode
from grader.feedback.taught import is_broken_rule
from grader.sandbox.program import Program

# Runs the visible checks of the function with that name in the handout. Gives failures by check id.
Recheck = Callable[[StudentCode, str], dict[str, Failure]]


class Variants:
    """The source of every copy that is run for one function's diagnosis. They share one budget."""

    def __init__(self, code: StudentCode, wanted: str, recheck: Recheck) -> None:
        self.code = code
        self.wanted = wanted
        self._recheck = recheck
        self._budget = Budget(code.runner)
        self._made: list[StudentCode] = []

    @cached_property
    def lean_program(self) -> Program:
        """The program without its demo code, which would run again for each edit."""
        return self.code.program.without_demos()

    def of(
        self, program: Program, count_steps: bool = True, least_steps: int = 0
    ) -> StudentFunction:
        """The function as it is in that program."""
        code = BudgetedCode(self.code, program, self._budget, count_steps, least_steps)
        self._made.append(code)
        return code.functions[self.wanted]

    def checks_failed_by(self, function: StudentFunction, wanted: str = "") -> dict[str, Failure]:
        """Runs the visible checks of this function, or of another, on a copy.

        Rules about what the source may hold are left out, since no edit is meant to mend those.
        """
        try:
            failures = self._recheck(function.code, wanted or self.wanted)
        except GraderError as error:  # edited code can give answers that break the check itself
            return {"": Failure(str(error))}
        return {check: each for check, each in failures.items() if not is_broken_rule(each)}

    def renew_budget(self) -> None:
        """Gives later copies a budget of their own."""
        self._budget = Budget(self.code.runner)

    def release(self) -> None:
        """Frees every copy, with the answers that it has kept."""
        for code in self._made:
            code.release()
        self._made.clear()
