"""One student's report.html. Each part that grows with what was handed in has a limit, so the page stays under 1 MB."""

from datetime import datetime

from markupsafe import Markup

from grader.reports import outline
from grader.reports.difference import compare
from grader.reports.listings import render_excerpt, render_listings
from grader.reports.templating import environment
from grader.result import Result

_MOST_BYTES = 900_000  # short of 1 MB by more than the last line and the file headings can add
_EVIDENCE_BYTES = 250_000


class _Room:
    """Lets evidence onto the page, from the top, for as long as it fits."""

    def __init__(self, size: int) -> None:
        self._left = size

    def fit(self, part: Markup) -> Markup:
        size = len(part.encode())
        if size > self._left:
            return Markup()
        self._left -= size
        return part


def render_report(result: Result) -> str:
    page = _render(result, _MOST_BYTES)
    if len(page.encode()) > _MOST_BYTES:  # the listings give way to the feedback
        page = _render(result, _MOST_BYTES - len(_render(result, 0).encode()))
    return page


def _render(result: Result, room_for_listings: int) -> str:
    page = environment().get_template("report.html")
    return page.render(
        result=result,
        outline=outline,
        listings=render_listings(result, room_for_listings),
        excerpt_of=render_excerpt,
        compare=compare,
        room=_Room(_EVIDENCE_BYTES),
        in_words=_time_in_words,
    )


def _time_in_words(moment: str) -> str:
    try:
        time = datetime.fromisoformat(moment)
    except ValueError:
        return moment
    return f"{time:%a} {time.day} {time:%b %Y, %H:%M}{f':{time:%S}' if time.second else ''} {time:%Z}".strip()
