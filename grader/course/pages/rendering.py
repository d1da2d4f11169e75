"""What the instructor's pages share: their templates, and a student's code inside them."""

from pathlib import Path

import jinja2

from grader.reports.listings import Code, render_listings
from grader.reports.templating import environment
from grader.reports.view import MarkedFile
from grader.result import Result

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_BYTES = 60_000  # of HTML, which is about 300 lines; the student's report has the rest


def template(name: str) -> jinja2.Template:
    """Returns one of these pages. It may use the templates of a student's report."""
    return environment(_TEMPLATES).get_template(name)


def highlighted_files(result: Result) -> list[Code]:
    """Returns the files without marked lines, whose anchors would repeat among students."""
    return render_listings([MarkedFile(listing) for listing in result.listings], _MOST_BYTES)
