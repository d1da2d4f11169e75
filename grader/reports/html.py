"""One student's report.html.

Each part that grows with what was handed in has a limit, so that the page stays under 1 MB.
"""

from markupsafe import Markup

from grader.reports import replay_view
from grader.reports.listings import render_excerpt, render_listings
from grader.reports.templating import environment
from grader.reports.view import view_of
from grader.result import Result

_MOST_BYTES = 900_000  # short of 1 MB by more than the last line and the file headings can add
_EVIDENCE_BYTES = 250_000
_REPLAY_BYTES = 300_000
_MOST_MISTAKES = 12
_MOST_NOTES = 12


class _Room:
    """Lets parts onto the page, from the top, for as long as they fit."""

    def __init__(self, size: int) -> None:
        self._left = size

    def fit(self, part: Markup) -> Markup:
        """Gives the part, or nothing if there is no room left for it."""
        size = len(part.encode())
        if size > self._left:
            return Markup()
        self._left -= size
        return part


def render_report(result: Result) -> str:
    """Gives the whole page, which needs no other file."""
    page = _render(result, _MOST_BYTES)
    if len(page.encode()) > _MOST_BYTES:  # the listings give way to the feedback
        feedback_bytes = len(_render(result, 0).encode())
        page = _render(result, _MOST_BYTES - feedback_bytes)
    return page


def _render(result: Result, room_for_listings: int) -> str:
    view = view_of(result)
    script = None
    if any(mistake.record.replay for mistake in view.mistakes):
        script = replay_view.player_script()
    page = environment().get_template("report.html")
    return page.render(
        result=result,
        view=view,
        most_mistakes=_MOST_MISTAKES,
        most_notes=_MOST_NOTES,
        listings=render_listings(view.files, room_for_listings),
        script=script,
        room=_Room(_EVIDENCE_BYTES),
        replay_room=_Room(_REPLAY_BYTES),
        excerpt_of=render_excerpt,
        view_replay=replay_view.view_replay,
    )
