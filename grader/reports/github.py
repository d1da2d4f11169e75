"""On GitHub Actions: a step summary, and annotations on the student's lines."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from grader.intake.kinds import is_clutter
from grader.reports.plain_text import mistake_text, paragraphs
from grader.reports.view import MistakeView, View, listing_named
from grader.result import Result
from grader.texts import printable, prose

_MOST_ANNOTATIONS = 10  # GitHub shows no more errors than this for one step
_MOST_BYTES = 1024 * 1024  # GitHub drops a longer summary
_SHORTEST_FENCE = 3  # backticks
_LEVELS = {"bad": "error", "warn": "warning", "calm": "notice"}
_STATES = {
    "passed": "✅ passed",
    "partial": "🟡 partly passed",
    "failed": "❌ failed",
    "skipped": "➖ not run",
    "open": "⬜ to do",
}
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>&~|#$@]")
# The characters that GitHub's workflow commands need escaped.
_SPECIAL_IN_MESSAGE = "%\n"
_SPECIAL_IN_PROPERTY = "%\n:,"


def publish(result: Result, submission_path: Path) -> None:
    """Prints the annotations, and adds the summary to the step's."""
    print(*annotations(result, submission_path), sep="\n")
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if not path:
        return
    try:
        with open(path, "ab") as file:
            file.write(summary(result).encode("utf-8", "backslashreplace")[:_MOST_BYTES])
    except OSError as error:
        print(f"minekit: the step summary was not written: {error}", file=sys.stderr)


def annotations(result: Result, submission_path: Path) -> Iterator[str]:
    """The workflow commands that put the score and each mistake on the commit."""
    view = View(result)
    if result.status != "graded":
        yield _command("error", view.message, title=view.headline)
        return
    sentences = [f"{view.score}.", view.headline, *view.provisos]
    yield _command("notice", " ".join(sentences), title="Score")
    for mistake in view.mistakes[:_MOST_ANNOTATIONS]:
        yield _annotation(result, mistake, submission_path)
    for cost, reason in view.deductions:
        yield _command("warning", reason, title=cost)


def _annotation(result: Result, mistake: MistakeView, submission_path: Path) -> str:
    """It stands on the line to look at, or else on the line where the code stopped."""
    said = mistake.record
    listing, line = listing_named(result, said.file), None
    if mistake.places:
        listing, line = mistake.places[0].listing, mistake.places[0].line
    file = listing and _path_in_repository(submission_path, listing.file)
    stops = [f"({place.phrase})" for place in mistake.places if not place.is_blamed]
    message = paragraphs(*map(prose, [said.message, *stops, said.explanation, said.hint]))
    level = _LEVELS[mistake.tone]
    return _command(level, message, file=file, line=file and line, title=said.title)


def summary(result: Result) -> str:
    """Markdown, in which nothing that the student wrote or printed acts as Markdown."""
    view = View(result)
    parts = [f"## {_literal(view.title)}: {view.score}", _literal(view.headline)]
    if result.status != "graded":
        return paragraphs(*parts, _fenced(prose(view.message))) + "\n\n"

    parts += [*view.provisos, view.warning, _table(view)]
    for mistake in view.mistakes:
        parts.append(f"### {mistake.heading}: {_literal(mistake.record.title)}")
        parts.append(_fenced(mistake_text(mistake)))
    parts += [f"**{cost}.** {_literal(reason)}" for cost, reason in view.deductions]
    parts += [f"**Note.** {_literal(note)}" for note in view.notes]
    return paragraphs(*parts) + "\n\n"


def _table(view: View) -> str:
    rows = ["| For | Check | Result | Points |", "|---|---|---|--:|"]
    for check in view.checks:
        function, label = _literal(check.record.function), _literal(check.tagged_label)
        rows.append(f"| {function} | {label} | {_STATES[check.state]} | {check.earned} |")
    return "\n".join(rows)


def _path_in_repository(submission: Path, name: str) -> str | None:
    """The file's path from the top of the repository. A file inside a zip has none."""
    candidates: Iterable[Path] = [] if submission.suffix == ".zip" else [submission.parent / name]
    if submission.is_dir():
        candidates = chain([submission / name], submission.rglob(glob.escape(name)))
    top = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    for path in map(Path.resolve, candidates):
        if path.is_file() and path.is_relative_to(top):
            found = path.relative_to(top).as_posix()
            if not is_clutter(found):
                return found
    return None


def _command(level: str, message: str, **properties: object) -> str:
    given = {key: str(value) for key, value in properties.items() if value}
    settings = [f"{key}={_escaped(text, _SPECIAL_IN_PROPERTY)}" for key, text in given.items()]
    return f"::{level} {','.join(settings)}::{_escaped(message, _SPECIAL_IN_MESSAGE)}"


def _escaped(text: str, specials: str) -> str:
    codes = {ord(character): f"%{ord(character):02X}" for character in specials}
    return printable(text).translate(codes)


def _literal(text: str) -> str:
    one_line = " ".join(prose(text).split())
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", one_line)


def _fenced(text: str) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return f"{fence}text\n{text}\n{fence}"
