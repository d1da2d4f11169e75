"""A student's code, as it is shown inside one of the instructor's pages."""

from dataclasses import replace

from grader.reports.listings import Code, render_listings
from grader.result import Result

_MOST_BYTES = 60_000  # of HTML, which is about 300 lines; the student's report has the rest


def highlighted_files(result: Result) -> list[Code]:
    """Returns the files without marked lines, whose anchors would repeat among students."""
    return render_listings(replace(result, mistakes=()), _MOST_BYTES)
