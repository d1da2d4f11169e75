"""Builds spec folders for the tests of authoring."""

import re

from kit import ROOT, write

PAGE = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
EXAMPLE = dict(re.findall(r"^`([\w./-]+)`\n\n```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
ANSWER = EXAMPLE["solution/scores.py"]


def build_example(folder, changes=None):
    """The example of docs/authoring.md. `changes` gives other text for some files, or None to leave one out."""
    for name, text in (EXAMPLE | (changes or {})).items():
        if text is not None:
            write(folder / name, text)
    return folder


def edited(name, old, new):
    assert old in EXAMPLE[name]
    return {name: EXAMPLE[name].replace(old, new)}
