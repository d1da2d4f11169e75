"""What each of a student's outputs must tell, whatever it is drawn in."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
import records
from hypothesis import given
from hypothesis import strategies as st
from kit import ROOT
from records import (
    FAULTY,
    PERFECT,
    REPLAY,
    WRAP,
    Console,
    Evidence,
    Grid,
    Listing,
    Mark,
    Result,
    Variable,
    annotations,
    check,
    page,
    render_junit,
    render_report,
    render_screen,
    summary,
    with_mistake,
)


def screen(result):
    return " ".join(render_screen(result, Console()).split())


def github(result):
    return " ".join(summary(result).split())


def notices(result):
    return " ".join(annotations(result, Path("demo.py")))


def cell_classes(grid):
    report = render_report(with_mistake(evidence=Evidence((grid,))))
    return re.findall(r'<td class="(\w+)', report)[: len(grid.rows[0])]


def test_a_grid_knows_no_game_unless_asked():
    rows = (("9", "#", "X", "1", "."),)
    assert cell_classes(Grid("Plain", rows)) == ["value"] * 5
    assert cell_classes(Grid("Game", rows, mine="9")) == [
        "mine",
        "covered",
        "marked",
        "n1",
        "blank",
    ]


def test_a_stored_result_of_the_first_release_still_has_its_mines():
    stored = (ROOT / "tests/data/format-1/result.json").read_text(encoding="utf-8")
    grids = [grid for each in Result.from_json(stored).checks for grid in each.evidence.grids]
    assert "mine" in cell_classes(grids[0])


def test_a_result_is_read_back_exactly():
    result = records.saying(records.NASTY, with_replay=True)
    assert Result.from_json(result.to_json()) == result


def test_long_values_that_differ_never_look_the_same():
    expected, yours = "a" * 30 + "1" + "z" * 30, "a" * 30 + "2" + "z" * 30
    grids = (Grid("Expected", ((expected,),)), Grid("Yours", ((yours,),), ((0, 0),)))
    for output in (page, screen):
        text = output(with_mistake(evidence=Evidence(grids)))
        assert expected in text and yours in text


@pytest.mark.parametrize("output", [page, screen, github, notices, render_junit])
def test_where_it_stopped_is_told_apart_from_where_to_look(output):
    text = output(with_mistake(line=2, stopped_line=5)).lower()
    assert re.search(r"it stopped (here: demo.py,|on) line 5", text)
    assert not re.search(r"stopped (here: demo.py,|on) line 2", text)


@pytest.mark.parametrize("output", [page, screen, github])
def test_a_crash_with_no_known_cause_is_not_a_line_to_look_at(output):
    text = output(with_mistake(line=None, stopped_line=5)).lower()
    assert "it stopped" in text and "look" not in text


def test_the_listing_marks_both_lines():
    report = render_report(with_mistake(line=2, stopped_line=5))
    assert 'class="blamed" id="file-1-line-2"' in report
    assert 'class="stopped" id="file-1-line-5"' in report


def test_lines_that_hang_come_after_a_warning():
    text = page(with_mistake(evidence=Evidence(reproduce="spin()", hangs=True)))
    assert text.index("never finishes") < text.index("spin()")
    assert "never finishes" not in page(FAULTY)


def test_a_whole_program_gets_instructions_and_nothing_to_paste():
    text = page(with_mistake(evidence=Evidence(reproduce="# Run your program.\n# Type: 0")))
    assert "Run your program. Type: 0" in text and "Paste" not in text


def test_a_conversation_has_its_typing_in_place():
    said = (("printed", "Age? "), ("typed", "7"), ("typed", ""), ("printed", "Hi\n"))
    result = with_mistake(evidence=Evidence(conversation=said))
    assert "Age? <kbd>7</kbd></span>" in render_report(result)
    assert "The run\nAge? <7>\n<>\nHi\n" in summary(result)
    assert "Age? <7> <> Hi" in screen(result)


@pytest.mark.parametrize("output", [page, screen, github])
@given(count=st.integers(1, 120), wrong=st.integers(0, 119))
def test_lines_shown_and_lines_counted_add_up(output, count, wrong):
    lines = ["Q\n"] * count
    expected = "".join(lines[:wrong]) + "other"
    for evidence in (
        Evidence(conversation=(("printed", "".join(lines)),)),
        Evidence(expected_text=expected.replace("Q\n", "Q \n"), actual_text="".join(lines)),
    ):
        text = output(with_mistake(evidence=evidence))
        counted = sum(map(int, re.findall(r"\((\d+) (?:more )?lines?\b", text)))
        both_sides = count
        if evidence.expected_text:
            both_sides += len(expected.splitlines())
        assert counted + text.count("Q") + text.count("other") == both_sides


def test_partial_credit_shows_its_points_and_costs_only_the_rest():
    partly = replace(check("edges", "count", "failed"), points=1.5)
    result = records.result([partly], mistakes=(WRAP,))
    assert "worth 0.5 points" in page(result) and "partly passed" in page(result)
    assert "~ 1.5/2" in screen(result)
    assert "partly passed | 1.5 / 2" in github(result)
    assert "Partly right: 1.5 of 2." in render_junit(result)


def test_points_that_two_mistakes_claim_are_not_promised_to_either():
    other = replace(WRAP, id="other", checks=("corners",))
    text = page(replace(FAULTY, mistakes=(WRAP, other)))
    assert "worth 2 points, and 2 points together with another mistake" in text
    assert "worth 4" not in text


def test_dozens_of_passed_checks_do_not_bury_the_failed_ones():
    checks = [check(f"t{number}", "demo.py") for number in range(40)]
    checks += [check(f"f{number}", "demo.py", "failed") for number in range(12)]
    result = records.result(checks)
    assert "Label of f9 The report has 2 more that did not pass." in screen(result)
    assert "Label of t" not in screen(result)
    assert "Label of f11 0 / 2 points 40 checks passed" in page(result)


def test_a_check_of_the_whole_program_says_so():
    result = records.result([check("runs", "demo.py"), check("content", "show")])
    assert "The whole program, demo.py" in page(result)
    assert 'classname="demo.demo"' in render_junit(result)


@pytest.mark.parametrize("output", [page, screen, github, notices])
@pytest.mark.parametrize(
    ("pending", "told"),
    [
        ({"hidden_points": 3}, "Hidden checks, worth 3 more points"),
        ({"staff_points": 3}, "Staff give up to 3 more points"),
        ({"marks": (Mark("style", "Style", None, 3),), "max_score": 5}, "3 points to mark"),
    ],
)
def test_points_still_to_come_are_told_and_forbid_full_marks(output, pending, told):
    text = output(replace(PERFECT, **pending))
    assert told in text
    assert "Full marks" not in text and "taken off" not in text


@pytest.mark.parametrize("output", [page, screen])
def test_a_blank_mark_is_not_a_zero(output):
    marks = (Mark("style", "Style", 0, 3), Mark("tests", "Tests", None, 1))
    text = output(replace(PERFECT, marks=marks, max_score=6)).replace(":", "")
    assert "Style 0 / 3 Tests not marked yet (up to 1)" in text


@pytest.mark.parametrize("output", [page, screen, github])
def test_a_report_that_reveals_hidden_checks_says_so(output):
    assert "reveals hidden checks" in output(replace(FAULTY, revealed=True))
    assert "hidden" not in output(FAULTY)


def test_a_hidden_check_is_replayed_only_when_revealed():
    hidden = [check("edges", "count", "failed", hidden=True)]
    result = records.result(hidden, mistakes=(replace(WRAP, replay=REPLAY),))
    assert "step by step" not in page(result)
    assert "step by step" in page(replace(result, revealed=True))


def test_an_extension_is_called_the_students_own():
    result = replace(PERFECT, due="2026-03-06T17:00:00+00:00")
    assert "own deadline" not in page(result)
    assert "17:00 UTC (your own deadline)" in page(replace(result, own_deadline=True))


@pytest.mark.parametrize("output", [render_report, screen, github, notices, render_junit])
def test_no_output_gives_the_seed_away(output):
    assert "987654321" not in output(replace(FAULTY, seed=987654321))


def test_a_page_with_the_largest_replays_stays_small():
    boards = (Variable("board", grid=Grid("board", (("<",) * 20,) * 20, mine="<")),) * 24
    mistake = replace(WRAP, replay=replace(REPLAY, variables=boards))
    listings = (Listing("demo.py", "x = 1\n" * 40_000),)
    report = render_report(replace(FAULTY, mistakes=(mistake,) * 14, listings=listings))
    assert len(report.encode()) < 1_000_000
    assert "What happened" in report and "And 2 more mistakes" in report


def test_a_page_without_a_replay_has_no_script():
    assert "script" not in render_report(FAULTY)
