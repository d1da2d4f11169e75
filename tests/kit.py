"""What the tests share: correct code to vary, and two ways to run the grader."""

import io
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

from grader import DEFAULT_SEED
from grader.grading import load_assignment, with_grader
from grader.intake.submission import Submission
from grader.spec.assignment import Assignment

ROOT = Path(__file__).resolve().parent.parent
FILE = "minesweeper_library.py"
CORRECT = (
    ROOT / "tests" / "data" / "correct"
)  # what tests vary, so that solution/ can be reworded freely
GOOD = (CORRECT / FILE).read_text(encoding="utf-8")
FULL = 22


def replacing(function, body, parameters="board", base=GOOD):
    """Correct code, with one function defined again at the end."""
    indented = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return f"{base}\n\ndef {function}({parameters}):\n{indented}\n"


def grade_sources(sources, assignment="library", seed=DEFAULT_SEED):
    """Grades {student: text, or {file name: text}} in this process; gives {student: Result}."""
    assignment = (
        assignment if isinstance(assignment, Assignment) else load_assignment(str(assignment))
    )

    def submission(source):
        files = {assignment.file: source} if isinstance(source, str) else source
        return Submission({name.removesuffix(".py"): (name, text) for name, text in files.items()})

    def work(grader):
        return {
            student: grader.grade(submission(source), student)
            for student, source in sources.items()
        }

    return with_grader(assignment, seed, [], work)


def grade_source(source, assignment="library", seed=DEFAULT_SEED):
    return grade_sources({"student": source}, assignment, seed)["student"]


def minekit(*arguments, timeout=120, **options):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    options = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", "errors": "replace"} | options
    return subprocess.run(command, capture_output=True, timeout=timeout, **options)


def lost_checks(result):
    return {check.id for check in result.checks if check.status != "passed"}


def failing_functions(result):
    return {
        check.function for check in result.checks if check.status != "passed" and not check.bonus
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
