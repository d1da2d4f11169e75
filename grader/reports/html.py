"""One student's report.html, with a player for each replay and a table that needs no script.

Each part that grows with what was handed in has a limit, so that the page stays under 1 MB.
"""

import base64
import hashlib
import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup

from grader.feedback.replay.steps import between
from grader.reports.listings import Code, render_excerpt, render_lines, render_listings
from grader.reports.templating import TEMPLATES, environment, prose_with_code
from grader.reports.view import View, lines_of, listing_named
from grader.result import Replay, ReplayStep, Result
from grader.texts import printable, prose

_MOST_BYTES = 900_000  # short of 1 MB by more than the last line and the file headings can add
_EVIDENCE_BYTES = 250_000
_REPLAY_BYTES = 300_000
_MOST_MISTAKES = 12
_MOST_NOTES = 12
_TABLE_STEPS = 6  # enough for one round of a short loop
_LONGEST_CODE = 120
_LONGEST_CALLS = 200


@dataclass
class _Room:
    """Lets parts onto the page, from the top, for as long as they fit."""

    left: int  # bytes

    def fit(self, part: Markup) -> Markup:
        """Gives the part, or nothing if there is no room left for it."""
        size = len(part.encode())
        if size > self.left:
            return Markup()
        self.left -= size
        return part


def render_report(result: Result) -> str:
    """Gives the whole page, which needs no other file."""
    page = _render(result, _MOST_BYTES)
    if len(page.encode()) > _MOST_BYTES:  # the listings give way to the feedback
        feedback_bytes = len(_render(result, 0).encode())
        page = _render(result, _MOST_BYTES - feedback_bytes)
    return page


def _render(result: Result, room_for_listings: int) -> str:
    view = View(result)
    script = ""
    if any(mistake.replay for mistake in view.mistakes):
        script = (TEMPLATES / "replay.js").read_text(encoding="utf-8")
    page = environment().get_template("report.html")
    return page.render(
        result=result,
        view=view,
        most_mistakes=_MOST_MISTAKES,
        most_notes=_MOST_NOTES,
        listings=render_listings(view.files, room_for_listings),
        script=Markup(script),
        # By this, the page's security policy allows the player and no other script.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        room=_Room(_EVIDENCE_BYTES),
        replay_room=_Room(_REPLAY_BYTES),
        excerpt_of=render_excerpt,
        view_replay=_view_replay,
    )


class _ReplayView(NamedTuple):
    """All that replay.html draws."""

    replay: Replay
    files: list[Code]  # the lines that the steps ran
    data: Markup  # JSON for replay.js
    rows: list[tuple[int, ReplayStep, str]]  # the table: steps left out above, a step, its code


def _view_replay(result: Result, replay: Replay) -> _ReplayView | None:
    """Gives None if its code is not listed."""
    texts = {}
    files = []
    for file in dict.fromkeys(step.file for step in replay.steps):
        listing = listing_named(result, file)
        numbers = {step.line for step in replay.steps if step.file == file}
        if listing is None or max(numbers) > len(lines_of(listing)):
            return None
        texts[file] = lines_of(listing)
        files.append(render_lines(listing, numbers))

    # The table has the last steps up to the one that matters most, after any earlier moment.
    rows = []
    previous = 0
    for position, step in enumerate(replay.steps[: replay.opens_at + 1]):
        if step.moment or position > replay.opens_at - _TABLE_STEPS:
            code = prose(texts[step.file][step.line - 1].strip(), _LONGEST_CODE)
            rows.append((step.number - previous - 1, step, code))
            previous = step.number
    data = json.dumps(_player_data(replay, list(texts)), separators=(",", ":"))
    # With no "<" in the data, nothing can end the element that holds it.
    return _ReplayView(replay, files, Markup(data.replace("<", r"\u003c")), rows)


def _player_data(replay: Replay, files: list[str]) -> dict[str, Any]:
    kept_output = sum(len(text) for _, text in replay.conversation)
    steps = []
    previous = ReplayStep(0, "", 0)
    for step in replay.steps:
        output = between(replay.conversation, previous.output, step.output)
        aside = _steps_left_out(previous.number + 1, step.number - 1)
        if step is replay.steps[-1] and not replay.finished:
            aside += " The replay ends here, but your code was still running."
        shown = {
            "file": files.index(step.file),
            "html": prose_with_code(step.said),
            "aside": aside.strip(),
            "calls": prose(step.calls, _LONGEST_CALLS),
            "output": [(kind, printable(text.replace("\r", ""))) for kind, text in output],
            "isOutputCut": step.output > kept_output,
        }
        as_they_are = ("number", "line", "variables", "changed", "read", "written")
        steps.append(shown | {name: getattr(step, name) for name in as_they_are})
        previous = step
    total = previous.number if replay.finished else None
    return {"steps": steps, "opensAt": replay.opens_at, "total": total}


def _steps_left_out(first: int, last: int) -> str:
    if first == last:
        return f"Step {first} is left out."
    return f"Steps {first} to {last} are left out." if first < last else ""
