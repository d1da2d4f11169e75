"""What GitHub and Gradescope are told about a result."""

import json
from dataclasses import replace

import pytest
from kit import write
from markdown_it import MarkdownIt
from records import (
    CheckResult,
    Deduction,
    Evidence,
    Grid,
    Listing,
    Mistake,
    Result,
    annotations,
    render_results,
    summary,
)

ODD = "100%\n::error::x ``` <img src=x> | [a](b) \x1b[31m"
BOARD = Evidence(grids=(Grid("Yours", (("9", "7"),), ((0, 1),)),))
RESULT = Result(
    assignment="lab",
    title="Lab",
    student="okafor",
    status="graded",
    score=10,
    max_score=12,
    seed=1,
    checks=(
        CheckResult("one", "f", ODD, "failed", 0, 1, message="first"),
        CheckResult("two", "f", "Two", "failed", 0, 1, message="second", evidence=BOARD),
        CheckResult("extra", "g", "Extra", "failed", 0, 2, bonus=True),
    ),
    mistakes=(
        Mistake(
            "a",
            "f",
            "Edges: off, by 1%",
            ODD,
            file="help,er.py",
            line=2,
            checks=("one", "two"),
            evidence=BOARD,
        ),
        Mistake("b", "g", "Bonus", "not yet", checks=("extra",)),
    ),
    deductions=(Deduction("wrong-name", 1, ODD),),
    notes=(ODD,),
    listings=(Listing("lab.py", ""), Listing("help,er.py", "\nx = '<b>'\n")),
)


def test_annotations_are_escaped_and_name_files_from_the_top_of_the_repository(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    for name in ("week 1/.minekit/lab.py", "week 1/src/lab.py", "week 1/src/help,er.py"):
        write(tmp_path / name, "")
    for submission in ("week 1", "week 1/src/lab.py"):
        _, error, bonus, deduction = annotations(RESULT, tmp_path / submission)
        assert error == (
            "::error file=week 1/src/help%2Cer.py,line=2,title=Edges%3A off%2C by 1%25"
            r"::100%25%0A::error::x ``` <img src=x> | [a](b) \x1b[31m"
        )
        assert bonus == "::notice file=week 1/src/lab.py,title=Bonus::not yet"
        assert deduction.startswith("::warning title=1 point off::100%25%0A")
    assert "file=" not in "".join(annotations(RESULT, tmp_path / "week 1/src/work.zip"))


def test_the_summary_keeps_the_students_text_as_text():
    page = MarkdownIt("commonmark").enable("table").render(summary(RESULT))
    assert "<h2>Lab: 10 / 12</h2>" in page and "[7]" in page and "help,er.py, line 2 |" in page
    assert page.count("<td") == 12 and page.count("&lt;img src=x&gt; | [a](b)") == 4
    assert not any(tag in page for tag in ("<img", "<a ", "<b>", "\x1b"))


def test_our_own_fault_has_no_score_anywhere(tmp_path):
    fault = replace(RESULT, status="error", score=None, message="The disk is full.")
    for text in (summary(fault), *annotations(fault, tmp_path), render_results(fault)):
        assert "not your mistake" in text and "The disk is full." in text and "/ 12" not in text
    results = json.loads(render_results(fault))
    assert "score" not in results
    assert [(test["score"], test["max_score"]) for test in results["tests"]] == [(0, 0)]


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_broken_check_leaves_the_others_their_points_on_gradescope(is_hidden):
    checks = (
        CheckResult("one", "f", "One", "passed", 10, 10),
        CheckResult("two", "f", "Two", "skipped", 0, 2, hidden=is_hidden),
    )
    partly = replace(RESULT, status="error", message="secret", checks=checks, mistakes=())
    results = json.loads(render_results(partly))
    assert results["score"] == 10 and "not final" in results["output"]
    assert ("10 / 12" in results["output"]) != is_hidden
    assert results["tests"][1]["name"] == "f: Two (not graded)"
    assert "secret" not in render_results(partly)


def test_gradescope_shows_partial_credit_and_what_staff_will_give():
    share = CheckResult("share", "lab.py", "Converts", "failed", 1.5, 2, message="Not for -40.")
    results = json.loads(render_results(replace(RESULT, checks=(share,), staff_points=3)))
    (test,) = results["tests"]
    assert (test["name"], test["score"], test["max_score"]) == ("lab.py: Converts", 1.5, 2)
    assert test["output"].startswith("Partly right: 1.5 of 2.")
    assert results["output"].count("3 more points") == 1


def test_gradescope_gets_plain_text_with_each_cause_told_once():
    results = json.loads(render_results(RESULT))
    one, two, extra = results["tests"]
    assert {results[f"{part}_format"] for part in ("output", "test_output", "test_name")} == {
        "text"
    }
    assert "line 2 | x = '<b>'" in one["output"] and "line 2" not in two["output"]
    assert "[7]" in two["output"] and "explained above" in two["output"]
    assert (results["score"], extra["max_score"], extra["status"]) == (10, 0, "failed")
    assert "1 point off" in results["output"]
