"""The page that prints the whole class."""

import itertools
import shutil
import subprocess

import pytest
from class_kit import LIBRARY, absentee, opened, result, summaries_of
from kit import write

from grader.course.pages.paper import paper_order, render_paper, render_sheet
from grader.result import Flag, Mark, Mistake


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="reading a PDF needs poppler")
def test_each_student_starts_on_a_new_sheet(browser, tmp_path):
    mistake = Mistake("wrap", "calculate_clues", "It wraps round", "", hint="Try -1.", line=2)
    results = [
        result("first", "one = 1\ntwo = '<b>'\n", score=17.5, mistakes=(mistake,)),
        result("second", "x = 1\n" * 100 + "last_line = 1\n", flags=(Flag("late", "Secret"),)),
        absentee("third", message="Nothing came."),
    ]
    text = "".join(render_paper(LIBRARY, map(render_sheet, results)))
    opened(browser, write(tmp_path / "paper.html", text)).pdf(path=tmp_path / "paper.pdf")
    command = ["pdftotext", "-layout", tmp_path / "paper.pdf", "-"]
    printed = subprocess.check_output(command, encoding="utf-8", timeout=60)

    first, second, continued, third = printed.split("\f")[:-1]
    assert [sheet.split()[0] for sheet in (first, second, third)] == ["first", "second", "third"]
    for part in ("17.5", "It wraps round", "line 2", "Try -1.", "two = '<b>'"):
        assert part in first
    assert "last_line" in continued and "second" in continued
    assert "Nothing came." in third
    assert "Secret" not in text


def test_the_page_is_written_before_all_sheets_are_read():
    endless = itertools.repeat("<article></article>")
    assert "<article>" in "".join(itertools.islice(render_paper(LIBRARY, endless), 50))


@pytest.mark.parametrize(
    "code", ["x = 1\n" * 100_000, "x" * 1_000_000 + "\ny"], ids=["tall", "wide"]
)
def test_a_huge_file_does_not_empty_the_printer(code):
    sheet = render_sheet(result("a", code))
    assert len(sheet) < 40_000 and "Not printed" in sheet


def test_a_blank_mark_leaves_room_to_write():
    sheet = render_sheet(result("a", marks=(Mark("style", "Style", None, 3),)))
    assert "____ / 3" in sheet and "not final" in sheet


def test_one_mistake_in_several_functions_has_its_hint_once():
    mistakes = [Mistake("absent", name, "Absent", "", hint="Check the name.") for name in "fg"]
    assert render_sheet(result("a", mistakes=tuple(mistakes))).count("Check the name.") == 1


def test_sheets_are_in_the_order_of_section_and_name():
    people = [("Lab 9", "adam"), ("Lab 9", "Émile"), ("Lab 9", "Zoe"), ("Lab 10", "Al"), ("", "Al")]
    results = [result(name, name=name, section=section) for section, name in reversed(people)]
    assert [(each.section, each.name) for each in paper_order(summaries_of(results))] == people


def test_a_comment_on_a_line_is_printed_under_it():
    sheet = render_sheet(result("a", "one = 1\ntwo = 2\nthree = 3\n", comment="Line 2: <b>Why?"))
    assert 'two = 2<p class="comment">&lt;b&gt;Why?</p><li>three' in sheet


def test_an_excused_student_is_not_shown_a_0():
    marks = (Mark("style", "Style", None, 3),)
    sheet = render_sheet(absentee("a", score=None, message="Excused.", marks=marks))
    assert sheet.count("Excused.") == 1 and "No score" in sheet
    assert "/ 20" not in sheet and "nothing" not in sheet.lower()
