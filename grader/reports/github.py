"""On GitHub Actions: a step summary, and annotations on the student's lines."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from grader.result import Result

_MOST_ANNOTATIONS = 10  # GitHub shows no more errors than this for one step
_MOST_BYTES = 1024 * 1024  # GitHub drops a longer summary


def publish(result: Result, submission_path: Path) -> None:
    """Does nothing anywhere else."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        print(*annotations(result, submission_path), sep="\n")
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "ab") as file:
                file.write(summary(result).encode("utf-8", "backslashreplace")[:_MOST_BYTES])
        except OSError as error:
            print(f"minekit: the step summary was not written: {error}", file=sys.stderr)


def annotations(result: Result, submission_path: Path) -> Iterator[str]:
    if result.status != "graded":
        yield _command("error", result.message, title=_headline(result))
        return
    yield _command("notice", _headline(result), title="Score")
    required = {check.id for check in result.checks if not check.bonus}
    for mistake in result.mistakes[:_MOST_ANNOTATIONS]:
        level = "warning" if mistake.checks and required.isdisjoint(mistake.checks) else "error"
        file = _in_repository(submission_path, mistake.file or (result.listings[0].file if result.listings else ""))
        message = "\n".join(filter(None, (mistake.message, mistake.explanation, mistake.hint)))
        yield _command(level, message, file=file, line=mistake.line if file else None, title=mistake.title)
    for deduction in result.deductions:
        yield _command("warning", deduction.message, title=f"Deduction, -{deduction.points:g}")


def summary(result: Result) -> str:
    return f"## {_literal(_headline(result))}\n"


def _headline(result: Result) -> str:
    if result.score is None:
        return f"{result.title}: not graded, because the grader itself failed"
    return f"{result.title}: {result.score:g} / {result.max_score:g}"


def _in_repository(submission: Path, name: str) -> str | None:
    """The file's path from the top of the repository. A file inside a zip has none."""
    if not name:
        return None
    if submission.is_dir():
        folders = ((Path(folder), files) for folder, _, files in os.walk(submission))
        found = (folder / name for folder, files in folders if name in files)
    else:
        found = (path for path in [submission.with_name(name)] if path.is_file() and submission.suffix != ".zip")
    try:
        return next(found).resolve().relative_to(Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()).as_posix()
    except (StopIteration, ValueError):
        return None


def _command(level: str, message: str, **properties: object) -> str:
    def escaped(text: str, special: str) -> str:
        text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029]", "\ufffd", text)
        return "".join(f"%{ord(character):02X}" if character in special else character for character in text)

    listed = ",".join(f"{key}={escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{escaped(message, _IN_MESSAGE)}"


_IN_MESSAGE = "%\r\n"
_IN_PROPERTY = "%\r\n:,"


def _literal(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))
