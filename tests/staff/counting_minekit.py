"""`minekit`, but each submission that is really graded adds a letter to graded.log."""

import sys

from grader.cli import main
from grader.grading import Grader

grade = Grader.grade


def counted(*arguments):
    with open("graded.log", "a") as log:
        log.write("x")
    return grade(*arguments)


Grader.grade = counted

if __name__ == "__main__":
    sys.exit(main())
