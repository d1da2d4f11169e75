"""The class page's roster as staff use it: search, sort, Back, a phone and a printer."""

import shutil
import subprocess

import pytest
from class_kit import column, graded_as, opened
from course_kit import absentee, result
from kit import write
from records import Flag, Mistake

NAMES = {
    "Łukasz Żółć": ["lukasz zolc", "ŁUKASZ"],
    "Søren Ærø": ["soren", "soeren aeroe", "Søren"],
    "Nguyễn Đức": ["duc nguyen", "Đức"],
    "Işıl Yıldız": ["yildiz", "YILDIZ isil"],
    "İpek Groß": ["gross", "ipek", "Groß"],
    "Seán O’Brien": ["o'brien", "obrien", "O´Brien"],
    "Nia D'Souza": ["d’souza", "souza"],
    "Wei Wang": ["Wang, Wei", "wang,wei", "  wei   wang "],
    "Müller, Jean-Luc": ["mueller", "muller", "jean luc", "jeanluc", "Jean–Luc"],
    "Þóra Guðrún": ["thora gudrun"],
    "Νίκος Παππάς": ["ΠΑΠΠΑΣ", "νικοσ"],
    "王芳": ["芳"],
}
CLASS_SIZE = 150


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    not_due = (Flag("not-yet-due", "Not due."),)
    results = [result(f"n{number}", "", name=name) for number, name in enumerate(NAMES)]
    results += [
        result("a #1?", score=9.5, flags=(Flag("late", "1 day"),)),
        result("calc", mistakes=(Mistake("x", None, "It does not calculate", ""),)),
        result("error", name="<img src=x>", status="error", score=None, comment="<i>"),
        result("extended", "", own_deadline=True, comment="Ill"),
        absentee("oral", flags=(Flag("missing", "Nothing"),)),
        result("twin1", name="Sam Lee", section="<u>"),
        result("twin2", name="Sam Lee", section="B and Z"),
        absentee("away", score=None, flags=(Flag("excused", "Excused."),)),
        absentee("soon", score=None, flags=not_due),
    ]
    nothing = (Flag("no-submission", "Nothing came."),)
    results += [absentee(f"gone{number}", flags=nothing) for number in range(9)]
    for number in range(CLASS_SIZE - len(results)):
        results.append(result(f"s{number}", "", score=number % 23, section="AB"[number % 2]))
    table = "student,score,due,<s>\noral,18,,\nsoon,,2099-03-09T23:59Z,\n<u>,1,,\n"
    out = graded_as(folder, results, tables=[table]).out
    for number in range(20):
        write(out / f"students/s{number}/report.html", f"Report {number}")
    return out / "index.html"


@pytest.fixture
def page(browser, index):
    page = opened(browser, index)
    yield page
    assert page.errors == []
    page.close()


def found(page, words, cells="id"):
    page.fill("#roster input", words)
    return column(page, cells)


def test_names_are_found_however_they_are_typed(page):
    for name, spellings in NAMES.items():
        for spelling in spellings:
            assert found(page, spelling, "name") == [name], spelling
    assert len(found(page, "")) == CLASS_SIZE


def test_statuses_are_found_and_settled_ones_are_gone(page):
    assert found(page, "late") == ["a #1?"]
    assert len(found(page, "handed in nothing")) == 9
    assert found(page, "missing") == found(page, "handed in nothing")
    assert found(page, "xq1z@uni.example") == ["n1"]
    assert found(page, "excused", "total") == ["none"]
    assert found(page, "not yet due", "status") == ["Not yet due Extension to 2099-03-09 23:59"]
    assert found(page, "extended", "status") == ["Graded Extension Ill"]
    assert found(page, "oral", "status") == ["Set by hand"]
    assert found(page, "sam lee", "name") == ["Sam Lee (twin1)", "Sam Lee (twin2)"]


def test_what_users_wrote_stays_text(page):
    assert page.locator("img, i, u, s").count() == 0
    assert page.locator("#roster a[href='students/a%20%231_/report.html']").count() == 1


def test_sorting(page):
    page.click("#roster thead .total")
    scores = column(page, "total")
    assert scores[:3] == ["none"] * 3
    assert scores[3:] == sorted(scores[3:], key=float)
    page.click("#roster thead .total")
    assert column(page, "total")[0] == "22"
    page.click("#roster thead .id")
    ids = column(page, "id")
    assert ids.index("s9") + 1 == ids.index("s10")


@pytest.mark.parametrize("jumps_within_the_page", [False, True])
def test_back_finds_the_roster_as_it_was_left(page, jumps_within_the_page):
    page.fill("#roster input", "s1")
    page.select_option("#roster select", "B")
    page.click("#roster thead .total")
    page.click("#roster thead .total")
    if jumps_within_the_page:
        page.click("nav a[href='#roster']")
    before = column(page, "id")
    assert 1 < len(before) < 20

    page.click("#roster a[href='students/s11/report.html']")
    page.wait_for_url("**/report.html")
    page.go_back()
    assert column(page, "id") == before
    assert page.input_value("#roster input") == "s1"
    assert page.input_value("#roster select") == "B"
    assert page.get_attribute("#roster thead .total", "aria-sort") == "descending"


def test_someone_in_two_sections_is_under_both(page):
    for section in "BZ":
        page.select_option("#roster select", section)
        assert "twin2" in column(page, "id")
    assert column(page, "id") == ["twin2"]


def test_a_marker_steps_through_the_code_of_those_who_are_shown(page):
    def report():
        return page.frame_locator("#reader iframe").locator("body").inner_text()

    page.select_option("#roster select", "A")
    page.click("#roster a[href='students/s0/report.html#code']")
    assert report() == "Report 0"
    assert page.is_hidden("#reader [rel=prev]")
    page.click("#reader [rel=next]")
    page.keyboard.press("Enter")
    assert report() == "Report 4"
    assert page.inner_text("#reader .muted") == "s4 · A · 3 of 60"
    page.reload()
    page.click("#reader [rel=prev]")
    assert (report(), page.inner_text("#reader strong")) == ("Report 2", "s2")
    page.go_back()
    page.wait_for_selector("#reader", state="hidden")
    assert len(column(page, "id")) == 60

    page.click("#roster a[href='students/s0/report.html#code']")
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.search.includes('read=')")


def test_the_name_stays_in_view_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    name = page.locator("#roster tbody .name").first
    left = name.bounding_box()["x"]
    scrolled = page.eval_on_selector("#roster .scroll", "e => (e.scrollBy(999, 0), e.scrollLeft)")
    assert scrolled > 0
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="reading a PDF needs poppler")
def test_printing_unfolds_lists_repeats_headings_and_names_the_filter(page, tmp_path):
    page.select_option("#roster select", "A")
    page.pdf(path=tmp_path / "class.pdf")
    command = ["pdftotext", "-layout", tmp_path / "class.pdf", "-"]
    text = subprocess.check_output(command, encoding="utf-8", timeout=60)
    assert text.count("Nothing came.") == 9
    assert f"Showing 60 of {CLASS_SIZE}, filtered by section A" in " ".join(text.split())
    roster_sheets = [sheet for sheet in text.split("\f") if "Graded" in sheet]
    assert len(roster_sheets) > 1
    assert all("Score / 20" in sheet for sheet in roster_sheets)
    assert page.locator("details[open]").count() == 0
