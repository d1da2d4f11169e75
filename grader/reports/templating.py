"""The Jinja environment that every HTML page is rendered in."""

import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from grader.reports.pictures import printouts, view_board
from grader.texts import counted, points, printable, prose

TEMPLATES = Path(__file__).parent / "templates"
_CODE = re.compile("`([^`]*)`")


@cache
def environment(*more_templates: Path) -> jinja2.Environment:
    """Makes it on first use. Everything is escaped, and an undefined name is an error."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(
        view_board=view_board,
        printouts=printouts,
        as_instructions=_as_instructions,
        points=points,
        counted=counted,
        printable=printable,
        plain=prose,
        prose=prose_with_code,
    )
    return pages


def prose_with_code(text: str) -> Markup:
    """Turns prose into HTML. `Backticks` mark code, if they all come in pairs."""
    escaped = str(escape(prose(text)))
    if escaped.count("`") % 2:
        return Markup(escaped)
    return Markup(_CODE.sub(r"<code>\1</code>", escaped))


def _as_instructions(snippet: str) -> list[str]:
    """A whole program's snippet is only comments, which say what to do. Any other gives nothing."""
    lines = snippet.splitlines()
    if not all(line.startswith("#") for line in lines):
        return []
    return [line.removeprefix("#").strip() for line in lines]
