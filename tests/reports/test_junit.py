from dataclasses import replace
from xml.etree import ElementTree

import pytest
import records
from hypothesis import example, given
from hypothesis import strategies as st
from records import Deduction, render_junit


def parsed(result):
    return ElementTree.fromstring(render_junit(result).encode())


def test_each_check_is_a_case_whose_text_has_the_feedback():
    cases = list(parsed(records.FAULTY).iter("testcase"))
    assert [
        (case.get("classname"), case.get("name"), case.get("file"), len(case)) for case in cases
    ] == [
        ("demo.show", "content", "demo.py", 0),
        ("demo.count", "edges", "demo.py", 1),
        ("demo.count", "corners", "demo.py", 1),
    ]
    for part in (
        "An edge is wrong.",
        "0|[1] 1  9",
        "Cause: The index wraps (look at line 5)",
        "What if col is 0?",
    ):
        assert part in cases[1].find("failure").text


@pytest.mark.parametrize(
    ("result", "totals"),
    [
        (records.PERFECT, [2, 0, 0, 0]),
        (records.FAULTY, [3, 2, 0, 0]),
        (records.NO_BONUS, [2, 0, 0, 1]),
        (records.MISSING, [1, 1, 0, 0]),
        (records.ERROR, [1, 0, 1, 0]),
        (replace(records.PERFECT, deductions=(Deduction("name", 1),)), [3, 1, 0, 0]),
    ],
)
def test_it_fails_exactly_when_points_are_lost(result, totals):
    suite = parsed(result).find("testsuite")
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")] == totals
    assert any(totals[1:3]) == result.lost_points


@given(st.text(st.characters(exclude_categories=[])))
@example(records.NASTY)
def test_it_is_valid_whatever_was_printed(text):
    assert len(parsed(records.saying(text)).findall(".//failure")) == 3
