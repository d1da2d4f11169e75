"""The two ways in which a command fails. A student's mistake is neither: it is a result."""


class UsageError(Exception):
    """A wrong call or unreadable input: one message and exit status 2."""


class GraderError(Exception):
    """The grader's own fault: status `error` and exit status 3, never lost points."""
