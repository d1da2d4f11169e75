"""Finds the lines of the student's code that a mistake points at."""

from typing import NamedTuple

from grader.result import Listing, Mistake, Result


class Place(NamedTuple):
    """A line of the student's code that a mistake points at."""

    listing: Listing
    line: int
    text: str
    column: int | None
    is_blamed: bool  # it is the line to look at
    is_stop: bool  # a crash stopped there

    @property
    def label(self) -> str:
        """Why the line is shown."""
        if self.is_blamed and self.is_stop:
            return "Look here, where it stopped"
        if self.is_blamed:
            return "Look here"
        return "It stopped here"


def places_of(result: Result, mistake: Mistake) -> list[Place]:
    """The line to look at, then the line where it stopped if that is another one."""
    blamed = _find(result, mistake.file, mistake.line)
    stop = _find(result, mistake.stopped_file, mistake.stopped_line)
    places = []
    if blamed:
        places.append(Place(*blamed, mistake.column, is_blamed=True, is_stop=stop == blamed))
    if stop and stop != blamed:
        places.append(Place(*stop, None, is_blamed=False, is_stop=True))
    return places


def _find(result: Result, file: str | None, line: int | None) -> tuple[Listing, int, str] | None:
    listing = listing_named(result, file)
    if listing is None or line is None:
        return None
    lines = lines_of(listing)
    if not 0 < line <= len(lines):
        return None
    return listing, line, lines[line - 1]


def listing_named(result: Result, file: str | None) -> Listing | None:
    """A place that names no file is in the graded one, which comes first."""
    for listing in result.listings:
        if file is None or file == listing.file:
            return listing
    return None


def lines_of(listing: Listing) -> list[str]:
    """Splits as Python numbers lines: a form feed, for one, ends no line."""
    lines = listing.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines
