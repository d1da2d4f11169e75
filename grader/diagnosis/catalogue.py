"""The wording of each named mistake, which is kept apart from its detection."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.settings import read_settings


class Entry(NamedTuple):
    title: str
    explanation: str
    hint: str
    priority: int = 0  # which name is kept when one slip shows as several mistakes


@cache
def catalogue() -> dict[str, Entry]:
    entries = read_settings(Path(__file__).with_name("mistakes.toml"), lambda top: top.values)
    return {id: Entry(**entry) for id, entry in entries.items()}
