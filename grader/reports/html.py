"""One student's report.html."""

from grader.reports.templating import environment
from grader.result import Result


def render_report(result: Result) -> str:
    return environment().get_template("report.html").render(result=result)
