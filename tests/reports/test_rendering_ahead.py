"""A helper renders the result of a `check`, and nothing depends on its doing so."""

import subprocess
import sys

import pytest
from kit import ROOT

# In a process of its own, since the test runner's threads would rule out a fork.
SCRIPT = """
import os
from dataclasses import replace
from grader.reports import ahead

parent = os.getpid()

def render(result):
    in_helper = os.getpid() != parent
    {accident}
    return result.student, in_helper

def refuse():
    raise BlockingIOError

{beforehand}
with ahead.prepared_ahead(render) as prepared:
    print(*prepared(replace(ahead._BLANK, student="s" * 500_000))[0][-2:], end=" ")
with ahead.prepared_ahead(render) as prepared:
    print(prepared(replace(ahead._BLANK, student="s"))[1])
with ahead.prepared_ahead(render):
    pass
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize(
    ("accident", "beforehand", "in_helper"),
    [
        ("", "", True),
        ("if in_helper: os._exit(1)", "", False),
        ("if in_helper and result.student: 1 / 0", "", False),
        ("", "os.fork = refuse", False),
    ],
)
def test_the_answer_is_the_same_wherever_it_is_made(accident, beforehand, in_helper):
    script = SCRIPT.format(accident=accident, beforehand=beforehand)
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=60
    )
    assert (run.stdout, run.stderr) == (f"s s {in_helper}\n", "")
