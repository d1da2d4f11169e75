"""index.html: the instructor's page about the whole class."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from grader.course.pages import attention
from grader.course.pages.examples import compare_for_the_class
from grader.course.pages.reteach import what_to_reteach
from grader.course.pages.scores import out_of, pass_rates, scores_of
from grader.course.pages.summary import Notice, ResultOf, Summary, marks_of
from grader.reports.templating import environment
from grader.spec.assignment import Assignment


class Links(NamedTuple):
    """The other files of the output folder. A name is empty if that file was not written."""

    gradebook: str = ""
    gradebook_system: str = ""
    feedback: str = ""
    feedback_system: str = ""  # empty for a plain folder's zip of reports
    marking: str = ""
    paper: str = ""
    code: str = ""
    where_to_import: str = ""  # the LMS's own menus, such as "Grades, Import"
    where_to_upload: str = ""


def render_class_page(
    assignment: Assignment,
    summaries: Sequence[Summary],
    notices: Sequence[Notice],
    result_of: ResultOf,
    links: Links,
) -> str:
    """Returns the page. It reads about a dozen whole results, however large the class."""
    page = environment().get_template("class.html")
    return page.render(
        assignment=assignment,
        summaries=summaries,
        notices=notices,
        links=links,
        out_of=out_of(assignment, summaries),
        scores=scores_of(assignment, summaries),
        rates=pass_rates(summaries, result_of),
        reteach=what_to_reteach(summaries, result_of),
        mistakes_folder=assignment.folder.resolve() / "mistakes",
        marks=marks_of(summaries),
        names=_short_names(summaries),
        attention=attention,
        compare=compare_for_the_class,
    )


def _short_names(summaries: Sequence[Summary]) -> dict[str, str]:
    """Returns what to call each student in a list: their name, with their id if it is needed."""
    bearers = Counter(summary.name.casefold() for summary in summaries)
    names = {}
    for summary in summaries:
        if summary.name and bearers[summary.name.casefold()] == 1:
            names[summary.student] = summary.name
        else:
            names[summary.student] = summary.label
    return names
