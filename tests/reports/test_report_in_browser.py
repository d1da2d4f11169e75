import shutil
import subprocess
from dataclasses import replace

import pytest
import records
from browsing import CONTRAST
from records import FAULTY, NASTY, Evidence, Grid, Listing, grid, render_report, with_mistake

LARGE = Evidence(
    (
        grid("Square", " ".join(["012345678" * 3 + "999"] * 30), [(29, 29)]),
        grid("Wide", " ".join(["9" * 45] * 3)),
        Grid("Ragged", (("'0'", "None"), ("#", "X", "."), ())),
    ),
    "1" * 300,
    "1" * 200 + "2",
    "board = " + "[0]" * 100,
)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, and fails the test if the page asks for any other file."""
    page, requests, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("request", lambda request: requests.append(request.url.partition("#")[0]))

    def open_report(result):
        path.write_text(render_report(result), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert set(requests) == {path.as_uri()}


def test_boards_stand_side_by_side_and_a_wrong_square_needs_no_colour(opened):
    page = opened(FAULTY)
    for width in (1000, 375):
        page.set_viewport_size({"width": width, "height": 700})
        assert (
            len({board.bounding_box()["y"] for board in page.locator(".mistake .board").all()}) == 1
        )
    wrong = page.get_by_role("table", name="Yours").get_by_role("cell", name="wrong")
    assert wrong.evaluate("cell => getComputedStyle(cell, '::after').borderTopStyle") == "solid"
    assert page.get_by_role("cell", name="9 mine").count() == 3


def test_the_link_leads_to_the_blamed_line(opened):
    page = opened(FAULTY)
    page.get_by_role("link", name="demo.py, line 5").click()
    assert page.locator(".listing .blamed:target").text_content() == "\treturn board[-1]  # <b>\n"
    assert page.locator(".listing pre").text_content() == records.SOURCE


def test_a_phone_never_scrolls_sideways(opened):
    for result in (FAULTY, with_mistake(evidence=LARGE), records.saying("W" * 300), records.ERROR):
        page = opened(result)
        page.set_viewport_size({"width": 320, "height": 600})
        page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_text_is_legible_in_light_and_in_dark(opened):
    page = opened(with_mistake(evidence=LARGE, column=2))
    backgrounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(
            page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        )
        assert page.evaluate(CONTRAST) >= 4.5
    assert backgrounds[0] > 200 > 50 > backgrounds[1]


def test_markup_stays_text(opened):
    page = opened(records.saying(f"</title></style></pre><script>`{NASTY}`"))
    assert page.locator("img, script, [onerror]").count() == 0
    assert "<img src=x onerror=alert(1)>" in page.locator("h1").inner_text()
    assert r"\x1b[2J\x00" in page.locator(".listing pre").inner_text()


@pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="reading the printed page needs pdftotext on PATH"
)
def test_the_printed_page_has_the_whole_listing(opened, tmp_path):
    source = "x = 1\n" * 120 + "total = " + "1 + " * 60 + "last_word\n"
    opened(replace(FAULTY, listings=(Listing("demo.py", source),))).pdf(
        path=tmp_path / "report.pdf"
    )
    text = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "report.pdf", "-"], encoding="utf-8"
    )
    assert "The index wraps" in text and "last_word" in text
    assert "120 x = 1" in " ".join(text.split())
