"""The wording of each named mistake, which is kept apart from its detection."""

import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


class Entry(NamedTuple):
    title: str
    explanation: str
    hint: str
    priority: int = 0  # which name is kept when one slip shows as several mistakes


@cache
def catalogue() -> dict[str, Entry]:
    entries = tomllib.loads(Path(__file__).with_name("mistakes.toml").read_text(encoding="utf-8"))
    return {id: Entry(**entry) for id, entry in entries.items()}
