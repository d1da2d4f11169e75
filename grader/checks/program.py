"""The `program` of a check: the student's file, run from top to bottom as a script."""

from collections.abc import Iterable, Mapping

from grader.checks.student import StudentCode
from grader.errors import GraderError
from grader.sandbox.replies import Outcome
from grader.spec.assignment import WHOLE_PROGRAM


class StudentProgram:
    """Runs the student's file as `python FILE` would."""

    def __init__(self, code: StudentCode) -> None:
        self._code = code

    def run(
        self,
        typed: Iterable[object] = (),
        args: Iterable[object] = (),
        files: Mapping[str, str] | None = None,
    ) -> Outcome:
        """Gives `printed`, `status`, `files` and `conversation`. A crash or a hang fails the check.

        `typed` are the lines that the program can read, `args` follow its name on the command line,
        and `files` are added to its working folder.
        """
        if isinstance(args, str):
            raise GraderError(f"A check gives args={args!r}, which must be a list of words.")
        if WHOLE_PROGRAM not in self._code.functions:
            self._code.add_function(WHOLE_PROGRAM)
        script = self._code.functions[WHOLE_PROGRAM]
        return script.run(*map(str, args), typed=typed, files=files)
