"""What the class page, grades.csv and the terminal say about a class."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from class_kit import (
    LIBRARY,
    PASSED,
    absentee,
    reader_of,
    result,
    summaries_of,
    write_class_page,
)
from grader.course.pages.page import PassRate, Scores, scores_of
from grader.course.pages.printed_summary import render_class_text

from grader.course.pages.grades_csv import render_grades
from grader.course.pages.reteach import what_to_reteach
from grader.reports.console import Console
from grader.result import BY_HAND, Evidence, Flag, Grid, Mark, Mistake, Step

BLANK = (Mark("style", "Style", None, 3),)
MARKED = (Mark("style", "Style", 2.5, 3),)


def terminal(results):
    files = {"Class page": Path("index.html")}
    return render_class_text(LIBRARY, summaries_of(results), [], files, Console())


def page_text(folder, results, **links):
    return write_class_page(folder, results, **links).read_text(encoding="utf-8")


def grades(results):
    text = render_grades(summaries_of(results), LIBRARY.checks).decode("utf-8-sig")
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}


def reteach(results):
    return what_to_reteach(summaries_of(results), reader_of(results))


def unnamed(answers, function="show_stats"):
    return Mistake("unrecognized", function, "Wrong", "It differs.", answers=answers)


def board(rows, columns):
    return Evidence((Grid("Yours", (("0",) * columns,) * rows),))


@pytest.mark.parametrize(
    ("values", "maximum"), [([0, 17.5, 22], 20), ([0, 99.9, 100, 1000], 100), ([0], 0), ([-1], 5)]
)
def test_the_histogram_counts_everyone_in_few_bars(values, maximum):
    bars = Scores(values, maximum, are_final=True).bars()
    assert sum(bar.students for bar in bars) == len(values)
    assert len(bars) <= 25


@pytest.mark.parametrize(
    ("passed", "of", "percent"),
    [(2, 3, 67), (1, 8, 13), (299, 300, 99), (1, 300, 1), (0, 7, 0), (7, 7, 100)],
)
def test_percentages_are_rounded_but_never_to_all_or_none(passed, of, percent):
    assert PassRate(PASSED[0], passed, of).percent == percent


def test_absentees_are_counted_and_distort_nothing(tmp_path):
    nothing = (Flag("no-submission", "Nothing came."),)
    results = [result("a", score=16), result("b", score=20)]
    results += [absentee(f"gone{number}", flags=nothing) for number in range(5)]
    assert "7 students, median 18 / 20" in terminal(results)
    assert "Handed in nothing: gone0; gone1" in terminal(results)
    assert set(re.findall(r"<td>(\d+)%", page_text(tmp_path, results))) == {"100"}
    assert grades(results)["gone0"]["flags"] == "no-submission"


@pytest.mark.parametrize("reason", ["excused", "not-yet-due"])
def test_work_that_is_not_owed_is_no_0_and_nothing_to_look_at(tmp_path, reason):
    results = [result("a"), absentee("away", score=None, flags=(Flag(reason, ""),))]
    row = grades(results)["away"]
    assert (row["status"], row["score"]) == (reason, "")
    assert "away" not in terminal(results)
    assert "<dt>to look at<dd>0" in page_text(tmp_path, results)


def test_tampering_is_told_before_the_figures(tmp_path):
    results = [result("a", flags=(Flag("tampering", "It passes a test and its decoy."),))]
    assert "Tampering: a" in terminal(results)
    text = page_text(tmp_path, results)
    assert text.index("tampers with the tests") < text.index('id="scores"') < text.index("decoy")


def test_an_installed_assignment_is_copied_before_it_gets_a_hint(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.locations.PACKAGE", LIBRARY.folder.parent)
    text = page_text(tmp_path, [result("a", mistakes=(unnamed("abcdef"),))], code="code")
    assert "minekit new my-library --like library" in text
    assert str(Path("my-library/mistakes/wrong-show-stats-abcdef.py")) in text
    assert str(LIBRARY.folder) not in text


def test_a_blank_mark_is_not_a_0(tmp_path):
    results = [
        result("marked", marks=MARKED, max_score=23, score=24.5, section="Tue"),
        result("waiting", marks=BLANK, max_score=23, score=22),
        result("oral", marks=BLANK, max_score=23, steps=(Step(BY_HAND, 18),), listings=()),
        absentee("gone", marks=BLANK, max_score=23),
    ]
    assert "Unmarked: waiting\n" in terminal(results)
    assert "median 22 / 20 from the checks alone" in terminal(results)
    assert "It leaves out 1 unmarked student" in page_text(tmp_path, results, gradebook="g.csv")
    rows = grades(results)
    assert (rows["marked"]["style"], rows["marked"]["section"]) == ("2.5", "Tue")
    assert (rows["waiting"]["style"], rows["waiting"]["flags"]) == ("", "unmarked")
    assert scores_of(LIBRARY, summaries_of(results[:1])) == Scores([24.5], 23, are_final=True)


def test_grades_csv_has_partial_credit():
    partly = replace(PASSED[0], status="failed", points=0.75)
    assert grades([result("a", checks=(partly, *PASSED[1:]))])["a"][partly.id] == "0.75"


def test_someone_late_even_for_their_extension_is_still_late():
    late = (Flag("late", "1 day"),)
    student = result("a", own_deadline=True, submitted="2026-03-20T10:00:00+00:00", flags=late)
    assert "Late: a" in terminal([student])


@pytest.mark.parametrize("is_revealed", [False, True])
def test_revealed_reports_are_announced(tmp_path, is_revealed):
    results = [result("a", revealed=is_revealed)]
    assert ("inputs of hidden checks" in terminal(results)) == is_revealed
    assert ("inputs of hidden checks" in page_text(tmp_path, results)) == is_revealed


def test_the_files_to_upload_are_linked(tmp_path):
    text = page_text(
        tmp_path,
        [result("a")],
        gradebook="gradebook.csv",
        gradebook_system="Canvas",
        feedback="feedback-canvas.zip",
        feedback_system="Canvas",
    )
    assert 'href="gradebook.csv"' in text and "Import it into Canvas" in text
    assert 'href="feedback-canvas.zip"' in text and "still zipped, to Canvas" in text
    assert "marking.csv" not in text


def test_unnamed_faults_are_grouped_by_their_answers(tmp_path):
    named = Mistake("own-idea", "show_mines", "The instructor's title", "")
    results = [
        result("lone", mistakes=(unnamed("aaa"),)),
        result("two-faults", mistakes=(named, unnamed("bbb"))),
        result("one-fault", code="chosen_code = 1\n", mistakes=(unnamed("bbb"),)),
        result("elsewhere", mistakes=(unnamed("bbb", "show_mines"),)),
        result("unknown", mistakes=(unnamed(""),)),
    ]
    found = reteach(results)
    groups = [[summary.student for summary in group.students] for group in found.unnamed]
    assert groups == [["two-faults", "one-fault"], ["lone"], ["elsewhere"]]
    assert [summary.student for summary in found.ungrouped] == ["unknown"]
    assert [shared.first.id for shared in found.named] == ["own-idea"]

    text = page_text(tmp_path, results, code="code")
    assert "chosen_code" in text
    assert f'href="code/one-fault/{LIBRARY.file}"' in text
    assert str(LIBRARY.folder / "mistakes" / "wrong-show-stats-bbb.py") in text


@pytest.mark.parametrize(
    ("own", "of_the_check", "shown"),
    [((1, 1), (3, 3), 9), ((2, 3), (3, 3), 6), ((1, 2), (10, 10), 2), ((1, 1), (1, 1), 0)],
)
def test_the_board_is_worth_teaching_from(own, of_the_check, shown):
    check = replace(PASSED[0], status="failed", evidence=board(*of_the_check))
    mistake = Mistake("wrap", "show_mines", "Wraps", "", checks=(check.id,), evidence=board(*own))
    (shared,) = reteach([result("a", checks=(check,), mistakes=(mistake,))]).named
    grids = shared.illustration.evidence.grids
    assert sum(len(row) for grid in grids for row in grid.rows) == shown
    assert all(grid.title == "The student's" for grid in grids)


@pytest.mark.parametrize("expected", [None, "1"])
def test_printed_text_is_not_captioned_yours(tmp_path, expected):
    evidence = Evidence(expected_text=expected, actual_text="what it printed")
    mistake = Mistake("wrong", "show_mines", "Wrong", "", evidence=evidence)
    text = page_text(tmp_path, [result("a", mistakes=(mistake,))])
    assert "<figcaption>" in text and "<figcaption>Your" not in text


def test_a_title_is_true_of_everyone_under_it():
    results = []
    for student, title in [("a", "It uses sort"), ("b", "It uses max"), ("c", "It uses max")]:
        results.append(result(student, mistakes=(Mistake("forbidden", "f", title, ""),)))
    counts = [(shared.first.title, len(shared.students)) for shared in reteach(results).named]
    assert counts == [("It uses max", 2), ("It uses sort", 1)]
