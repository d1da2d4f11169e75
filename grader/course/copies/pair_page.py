"""The page that shows matching work side by side, with the rare things that it shares."""

from typing import NamedTuple

from grader.course.copies.fingerprint import Detail, details_of
from grader.course.copies.flagging import SAME_CODE, CopyGroup, Work, one_per_author
from grader.course.pages.rendering import highlighted_files, template
from grader.course.pages.summary import ResultOf, Summary
from grader.reports.listings import Code
from grader.result import Listing
from grader.spec.assignment import Assignment

# The first student is shown beside this many others, so a page is small however large the group.
_MOST_PAIRS = 4
_MOST_SHARED = 12  # comments and names for each pair
_STUDENTS_PER_COINCIDENCE = 100  # what at most one in so many other students has is rare


class Shared(NamedTuple):
    """Something that both students have, and how many outside their group have it too."""

    kind: str
    text: str
    elsewhere: int


class Side(NamedTuple):
    """One student's half of a pair."""

    summary: Summary
    listings: tuple[Listing, ...]
    files: list[Code]
    details: list[Detail]


class Pair(NamedTuple):
    """Two students' work, and what it has in common."""

    sides: tuple[Side, Side]
    is_identical: bool  # to the letter
    shared: list[Shared]


def render_pair_page(assignment: Assignment, group: CopyGroup, result_of: ResultOf) -> str:
    """Returns the page that belongs at `group.page`."""
    first, *others = one_per_author(group.works)
    left = _side(first, result_of)
    pairs = []
    for other in others[:_MOST_PAIRS]:
        right = _side(other, result_of)
        shared = _rare_details(group, left, right) + _same_mistakes(group, left, right)
        pairs.append(Pair((left, right), _texts(left) == _texts(right), shared))
    page = template("pair.html")
    return page.render(
        assignment=assignment,
        is_same_code=group.flag_id == SAME_CODE,
        students=[work.summary for work in group.works],
        pairs=pairs,
        not_shown=len(others) - len(pairs),
    )


def _side(work: Work, result_of: ResultOf) -> Side:
    result = result_of(work.summary.folder)
    files = highlighted_files(result)
    return Side(work.summary, result.listings, files, details_of(result.listings))


def _texts(side: Side) -> list[str]:
    return [listing.text for listing in side.listings]


def _rare_details(group: CopyGroup, left: Side, right: Side) -> list[Shared]:
    """Returns the rarest first. The starter's comments and names are in no count, so never rare."""
    most_elsewhere = group.class_size // _STUDENTS_PER_COINCIDENCE
    on_the_right = set(right.details)
    rare = []
    for detail in left.details:
        elsewhere = group.details_elsewhere.get(detail.number)
        if detail in on_the_right and elsewhere is not None and elsewhere <= most_elsewhere:
            rare.append(Shared(detail.kind, detail.text, elsewhere))
    rare.sort(key=lambda shared: shared.elsewhere)
    return rare[:_MOST_SHARED]


def _same_mistakes(group: CopyGroup, left: Side, right: Side) -> list[Shared]:
    titles = {mistake.kind: mistake.title for mistake in left.summary.mistakes}
    on_the_right = {mistake.kind for mistake in right.summary.mistakes}
    shared = []
    for kind, title in titles.items():
        if kind in on_the_right:
            shared.append(Shared("mistake", title, group.mistakes_elsewhere[kind]))
    return shared
