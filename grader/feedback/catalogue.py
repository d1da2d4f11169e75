"""The wording of each named mistake, which is kept apart from its detection."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.feedback.own_mistakes import KnowsOwnMistakes
from grader.spec.settings import read_settings

_WORDING = Path(__file__).with_name("wording")


class Entry(NamedTuple):
    """The words for one mistake. The explanation gives the idea and the hint asks, with no fix."""

    title: str
    explanation: str
    hint: str
    priority: int = 0  # which name is kept when one slip shows as several mistakes
    clue: str = ""  # a plain fact about the code, with {line} and {code} to fill in
    told_as: str = ""  # the id in results, where this is other words for an older mistake


Catalogue = dict[str, Entry]


@cache
def catalogue(own: Path | None = None) -> Catalogue:
    """The core's entries by id, with those of an assignment's `own` file laid over them."""
    if own:
        return catalogue() | _read(own)
    entries: Catalogue = {}
    for file in sorted(_WORDING.glob("*.toml")):
        entries.update(_read(file))
    return entries


def catalogue_for(task: object) -> Catalogue:
    """The entries that hold for the failures of one task."""
    if isinstance(task, KnowsOwnMistakes):
        return catalogue(task.catalogue_file)
    return catalogue()


def _read(file: Path) -> Catalogue:
    tables = read_settings(file, lambda top: top.values)
    return {id: Entry(**table) for id, table in tables.items()}
