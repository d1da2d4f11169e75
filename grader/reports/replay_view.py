"""Prepares a `Replay` for the page: the data for its player, and a table that needs no script."""

import base64
import hashlib
import json
from bisect import bisect_right
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from grader.reports.listings import Code, render_lines
from grader.reports.templating import TEMPLATES, prose_with_code
from grader.reports.text import printable, prose
from grader.reports.view import checks_of, is_withheld, lines_of, listing_named
from grader.result import Conversation, Listing, Mistake, Replay, ReplayStep, Result, Variable

_TABLE_STEPS = 6  # enough for one round of a short loop
_LONGEST_CODE = 120
_LONGEST_CALLS = 200


class Script(NamedTuple):
    """The player, and the hash by which the page's security policy allows it and no other."""

    text: Markup
    hash: str


class TableRow(NamedTuple):
    """One step of the table."""

    step: ReplayStep
    code: str
    left_out: int  # steps between this row and the one above


class ReplayView(NamedTuple):
    """All that replay.html draws."""

    replay: Replay
    files: list[Code]  # the lines that the steps ran
    data: Markup  # JSON for replay.js
    rows: list[TableRow]
    last_values: list[Variable]  # at the table's last row


@cache
def player_script() -> Script:
    """Reads replay.js."""
    text = (TEMPLATES / "replay.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Script(Markup(text), f"sha256-{digest}")


def view_replay(result: Result, mistake: Mistake) -> ReplayView | None:
    """Gives None if there is no replay, or it is of a hidden check, or its code is not listed."""
    replay = mistake.replay
    checks = checks_of(result, mistake)
    if replay is None or (checks and all(is_withheld(result, check) for check in checks)):
        return None

    listings: dict[str, Listing] = {}
    files = []
    for file in dict.fromkeys(step.file for step in replay.steps):
        listing = listing_named(result, file)
        lines = {step.line for step in replay.steps if step.file == file}
        if listing is None or max(lines) > len(lines_of(listing)):
            return None
        listings[file] = listing
        files.append(render_lines(listing, lines))

    opening = replay.steps[replay.opens_at]
    return ReplayView(
        replay=replay,
        files=files,
        data=_as_script_json(_player_data(replay, list(listings))),
        rows=_table_rows(replay, listings),
        last_values=[replay.variables[position] for position in opening.variables],
    )


def _player_data(replay: Replay, files: list[str]) -> dict[str, Any]:
    pieces = _output_pieces(replay)
    ends = list(accumulate(len(text) for _, text in pieces))
    output = [(kind, printable(text.replace("\r", ""))) for kind, text in pieces]
    steps = []
    for position, step in enumerate(replay.steps):
        shown = {
            "number": step.number,
            "file": files.index(step.file),
            "line": step.line,
            "html": prose_with_code(step.said),
            "aside": _aside(replay, position),
            "calls": prose(step.calls, _LONGEST_CALLS),
            "variables": step.variables,
            "changed": step.changed,
            "read": step.read,
            "written": step.written,
            "output": bisect_right(ends, step.output),
            "isOutputCut": step.output > max(ends, default=0),
        }
        steps.append(shown)
    total = None
    if replay.finished:
        total = replay.steps[-1].number
    return {"steps": steps, "opensAt": replay.opens_at, "total": total, "output": output}


def _output_pieces(replay: Replay) -> Conversation:
    """Splits the conversation wherever a step left it, so that each step shows whole pieces."""
    stops = sorted({step.output for step in replay.steps})
    pieces = []
    start = 0
    for kind, text in replay.conversation:
        cuts = [stop - start for stop in stops if start < stop < start + len(text)]
        for first, last in pairwise([0, *cuts, len(text)]):
            pieces.append((kind, text[first:last]))
        start += len(text)
    return tuple(pieces)


def _aside(replay: Replay, position: int) -> str:
    """Tells of the steps that are missing on either side of this one."""
    number = replay.steps[position].number
    previous = 0
    if position > 0:
        previous = replay.steps[position - 1].number
    sentences = []
    if number - previous == 2:
        sentences.append(f"Step {number - 1} is left out.")
    elif number - previous > 2:
        sentences.append(f"Steps {previous + 1} to {number - 1} are left out.")
    if position == len(replay.steps) - 1 and not replay.finished:
        sentences.append("The replay ends here, but your code was still running.")
    return " ".join(sentences)


def _as_script_json(data: dict[str, Any]) -> Markup:
    """With no "<" in it, nothing can end the element that holds it."""
    return Markup(json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"))


def _table_rows(replay: Replay, listings: dict[str, Listing]) -> list[TableRow]:
    """The last steps up to the one that matters most, after any earlier moment."""
    first = max(0, replay.opens_at + 1 - _TABLE_STEPS)
    steps = [step for step in replay.steps[:first] if step.moment]
    steps += replay.steps[first : replay.opens_at + 1]
    rows = []
    previous = 0
    for step in steps:
        code = lines_of(listings[step.file])[step.line - 1].strip()
        rows.append(TableRow(step, prose(code, _LONGEST_CODE), step.number - previous - 1))
        previous = step.number
    return rows
