"""The page that prints the whole class."""

import re
import shutil
import subprocess

import pytest
from class_kit import graded_as, opened
from course_kit import absentee, result
from records import Flag, Mistake


def paper_of(tmp_path, *results):
    return (graded_as(tmp_path, results).out / "paper.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="reading a PDF needs poppler")
def test_each_student_starts_on_a_new_sheet(browser, tmp_path):
    mistake = Mistake("wrap", "calculate_clues", "It wraps round", "", hint="Try -1.", line=2)
    results = [
        result("first", "one = 1\ntwo = '<b>'\n", score=17.5, mistakes=(mistake,)),
        result("second", "x = 1\n" * 100 + "last_line = 1\n", flags=(Flag("late", "Secret"),)),
        absentee("third", message="Nothing came."),
    ]
    paper = graded_as(tmp_path, results).out / "paper.html"
    opened(browser, paper).pdf(path=tmp_path / "paper.pdf")
    command = ["pdftotext", "-layout", tmp_path / "paper.pdf", "-"]
    printed = subprocess.check_output(command, encoding="utf-8", timeout=60)

    first, second, continued, third = printed.split("\f")[:-1]
    assert [sheet.split()[0] for sheet in (first, second, third)] == ["first", "second", "third"]
    for part in ("17.5", "It wraps round", "line 2", "Try -1.", "two = '<b>'"):
        assert part in first
    assert "last_line" in continued and "second" in continued
    assert "Nothing came." in third
    assert "Secret" not in paper.read_text("utf-8")


@pytest.mark.parametrize(
    "code", ["x = 1\n" * 100_000, "x" * 1_000_000 + "\ny"], ids=["tall", "wide"]
)
def test_a_huge_file_does_not_empty_the_printer(tmp_path, code):
    paper = paper_of(tmp_path, result("a", code))
    assert len(paper) < 45_000 and "Not printed" in paper


def test_one_mistake_in_several_functions_has_its_hint_once(tmp_path):
    mistakes = [Mistake("absent", name, "Absent", "", hint="Check the name.") for name in "fg"]
    assert paper_of(tmp_path, result("a", mistakes=tuple(mistakes))).count("Check the name.") == 1


def test_sheets_are_in_the_order_of_section_and_name(tmp_path):
    people = [("Lab 9", "adam"), ("Lab 9", "Émile"), ("Lab 9", "Zoe"), ("Lab 10", "Al"), ("", "Ab")]
    results = [result(f"s{-n}", name=name, section=lab) for n, (lab, name) in enumerate(people, -9)]
    assert re.findall("<h1>(.*)</h1>", paper_of(tmp_path, *results)) == [name for _, name in people]


def test_a_comment_on_a_line_is_printed_under_it(tmp_path):
    paper = paper_of(tmp_path, result("a", "one = 1\ntwo = 2\nthree\n", comment="Line 2: <b>Why?"))
    assert 'two = 2<p class="comment">&lt;b&gt;Why?</p><li>three' in paper
