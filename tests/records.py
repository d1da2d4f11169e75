"""Results made by hand, and every output of one. They depend on no wording but their own.

A real submission cannot give most of these cases, or only at great cost. Tests take a result's
parts and the layouts from here, so that no other file knows where the kit keeps them.
"""

import html
import re
from dataclasses import replace

from grader.reports.console import Console
from grader.reports.github import annotations, summary
from grader.reports.gradescope_results import render_results
from grader.reports.html import render_report
from grader.reports.junit import render_junit
from grader.reports.screen import render_screen
from grader.result import (
    CheckResult,
    Deduction,
    Evidence,
    Flag,
    Grid,
    Listing,
    Mark,
    Mistake,
    Replay,
    ReplayStep,
    Result,
    Step,
    Variable,
)

__all__ = ["annotations", "render_junit", "render_results", "render_screen", "summary", "Console"]

SOURCE = "def show(board):\n    print(board)\n\ndef count(board):\n\treturn board[-1]  # <b>\n"
NASTY = (
    "<img src=x onerror=alert(1)>\"'&]]>\x1b[2J\x00\x9b\u202e\udcff\uffff🎉\n"
    "::error::x\n  ::debug::y ##[group]z"
)


def page(result):
    """The words of report.html."""
    body = render_report(result).partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def grid(title, text, wrong=(), mine="9", **options):
    return Grid(title, tuple(tuple(row) for row in text.split()), tuple(wrong), mine, **options)


def check(id, function, status="passed", worth=2, **options):
    return CheckResult(
        id, function, f"Label of {id}", status, worth * (status == "passed"), worth, **options
    )


def result(checks, **options):
    score = float(sum(each.points for each in checks))
    total = sum(each.max_points for each in checks if not each.bonus)
    plain = {
        "assignment": "demo",
        "title": "Demo",
        "student": "mira",
        "status": "graded",
        "seed": 7,
    }
    plain |= {"score": score, "max_score": total, "listings": (Listing("demo.py", SOURCE),)}
    return Result(checks=tuple(checks), **plain | options)


BOARDS = Evidence(
    (grid("Given", "009"), grid("Expected", "019"), grid("Yours", "119", [(0, 0)])),
    reproduce="count([[0, 0, 9]])",
)
WRAP = Mistake(
    "wrap", "count", "The index wraps", "The left square says 1.", "`row[-1]` is the last square.",
    "What if col is 0?", line=5, checks=("edges", "corners"), evidence=BOARDS,
)  # fmt: skip
FAULTY = result(
    [
        check("content", "show"),
        check("edges", "count", "failed", message="An edge is wrong.", evidence=BOARDS),
        check("corners", "count", "failed", message="A corner is wrong.", evidence=BOARDS),
    ],
    mistakes=(WRAP,),
    flags=(Flag("odd", "For the instructor alone"),),
)
PERFECT = result([check("content", "show"), check("extra", "count", bonus=True)])
NO_BONUS = result(
    [check("content", "show"), check("extra", "count", "skipped", bonus=True, message="Not tried.")]
)
UNTOUCHED = result(
    [check("content", "show", "failed"), check("edges", "count", "failed")],
    mistakes=(
        Mistake("not-implemented", "show", "Still to write", "It is empty.", checks=("content",)),
        Mistake("not-implemented", "count", "Still to write", "It is empty.", checks=("edges",)),
    ),
)
MISSING = result(
    [check("content", "show", "skipped")],
    status="missing",
    message="Found essay.docx.",
    listings=(),
)
ERROR = result([], status="error", score=None, message="The worker did not start.", listings=())
REPLAY = Replay(
    steps=(
        ReplayStep(1, "demo.py", 4, "`count` starts.", "count", (0,)),
        ReplayStep(2, "demo.py", 5, "", "count", (0, 2), changed=(2,), output=5),
        ReplayStep(
            number=40,
            file="demo.py",
            line=5,
            said="`total` is now `1`.",
            variables=(1, 3),
            changed=(1, 3),
            read=((1, 0, 2),),
            written=((1, 0, 0),),
            output=7,
            moment="The wrong write",
        ),
        ReplayStep(41, "demo.py", 5, "`count` returns `None`.", "count", (1, 3), output=9),
    ),
    opens_at=2,
    variables=(
        Variable("board", grid=grid("board", "009")),
        Variable("board", grid=grid("board", "109", [(0, 0)])),
        Variable("total", "0"),
        Variable("total", "1"),
    ),
    conversation=(("printed", "🎉? "), ("typed", "3\n"), ("printed", "ok!\n")),
)


def with_mistake(**changes):
    return replace(FAULTY, mistakes=(replace(WRAP, **changes),))


def saying(text, with_replay=False):
    """A result with this text wherever a student, an instructor or a file name can put some."""
    grids = (Grid(text, ((text, "1"), ()), ((0, 0),)),)
    conversation = (("printed", text), ("typed", text))
    evidence = Evidence(grids, "1\n", text, text, hangs=True, conversation=conversation)
    checks = [
        replace(check(id, text, "failed", message=text, evidence=evidence), label=text)
        for id in "ab"
    ]
    mistake = Mistake("odd", text, text, text + "!", text, text, text, 1, 3, ("a",), evidence)
    if with_replay:
        step = ReplayStep(1, text, 1, text, text, (0, 1), output=len(text), moment=text)
        shown = (Variable(text, text), Variable(text, grid=grids[0]))
        mistake = replace(mistake, replay=Replay((step,), 0, shown, conversation, note=text))
    return result(
        checks,
        title=text,
        name=text,
        comment=text,
        notes=(text,),
        mistakes=(mistake, mistake),
        due=text,
        deductions=(Deduction(text, 1, text),),
        marks=(Mark(text, text, None, 1),),
        steps=(Step(text, 0),),
        listings=(Listing(text, text),),
    )
