"""Builds spec folders for the tests of authoring."""

import json
import textwrap

from kit import ROOT, contents, grade_sources, write

PAGE = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
EXAMPLES = ROOT / "specs" / "examples"
# A spec as the first release's manual had instructors write it.
EXAMPLE = {name: data.decode() for name, data in contents(ROOT / "tests/data/plain-spec").items()}
ANSWER = EXAMPLE["solution/scores.py"]


def build_example(folder, changes=None):
    """`changes` gives other text for some files, or None to leave one out."""
    for name, text in (EXAMPLE | (changes or {})).items():
        if text is not None:
            write(folder / name, text)
    return folder


def edited(name, old, new):
    assert old in EXAMPLE[name]
    return {name: EXAMPLE[name].replace(old, new)}


def small_spec(folder, body, solution=None, options="", more="", imports=""):
    """A spec with one check, worth 4, of a function `f(x)` in work.py."""
    settings = 'file = "work.py"\n[functions]\nf = ["x"]\n[checks]\n'
    write(
        folder / "assignment.toml",
        f'{settings}f = {{ function = "f", points = 4{options} }}\n{more}',
    )
    header = f"import pytest\nfrom grader.checks import *\n{imports}\n"
    write(folder / "checks.py", f"{header}def test_f(student):\n    {body}\n")
    if solution:
        write(folder / "solution" / "work.py", solution)
    return folder


def spec_of_tests(folder, files, solution=None, settings=""):
    """A spec whose `tests` are those of the files that are called test_*."""
    listed = [name for name in files if name.rpartition("/")[2].startswith("test_")]
    write(folder / "assignment.toml", f'file = "work.py"\ntests = {json.dumps(listed)}\n{settings}')
    for name, text in files.items():
        write(folder / name, textwrap.dedent(text))
    if solution:
        write(folder / "solution" / "work.py", solution)
    return folder


def scores(spec, **sources):
    return [result.score for result in grade_sources(sources, spec).values()]
