"""The replay's player, as a student uses it."""

import shutil
import subprocess
from dataclasses import replace

import pytest
import records
from browsing import CONTRAST
from records import NASTY, REPLAY, Grid, Listing, Variable, render_report, with_mistake

REPLAYED = with_mistake(replay=REPLAY)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, and fails the test if its script does."""
    contexts, errors = [], []

    def open_report(result, **options):
        path = tmp_path / "report.html"
        path.write_text(render_report(result), encoding="utf-8")
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert errors == []


def position(page):
    return page.get_by_role("slider", name="Step").get_attribute("aria-valuetext")


def test_it_opens_at_the_step_that_matters(opened):
    page = opened(REPLAYED)
    player = page.locator(".player")
    assert position(page) == "Step 40 of 41"
    assert player.locator("[aria-current=step]").get_attribute("data-line") == "5"
    assert "Steps 3 to 39 are left out." in player.get_by_role("status").inner_text()
    assert player.get_by_role("cell", name="9 mine , read").count() == 1
    assert player.get_by_role("cell", name="1 , wrong , written").count() == 1
    assert player.locator(".changed").all_text_contents()[-1] == "total1"
    assert not page.locator(".last-steps").is_visible()


def test_the_keyboard_alone_goes_through_it(opened):
    page = opened(REPLAYED)
    page.get_by_role("link", name="demo.py, line 5").focus()
    page.keyboard.press("Tab")  # the excerpt
    page.keyboard.press("Tab")
    seen = []
    for key in [
        "Enter",
        "Space",
        "Enter",
        "Tab",
        "Enter",
        "ArrowRight",
        "End",
        "Tab",
        "ArrowLeft",
        "Home",
    ]:
        page.keyboard.press(key)
        seen.append(int(position(page).split()[1]))
    assert seen == [2, 1, 1, 1, 2, 40, 41, 41, 40, 1]
    page.get_by_role("button", name="The wrong write").press("Enter")
    assert position(page) == "Step 40 of 41"


def test_output_grows_with_the_typing_in_place(opened):
    page = opened(REPLAYED)
    page.get_by_role("button", name="The start").click()
    screens = []
    for _ in REPLAY.steps:
        screens.append(page.locator(".output pre").text_content())
        page.get_by_role("button", name="Next step").press("Enter")
    assert screens == ["(nothing yet)", "🎉? 3\n", "🎉? 3\nok", "🎉? 3\nok!\n"]
    assert page.locator(".output kbd").text_content() == "3"


def test_the_current_line_is_kept_in_view(opened):
    steps = tuple(replace(REPLAY.steps[0], number=line, line=line) for line in range(1, 61))
    result = with_mistake(replay=replace(REPLAY, steps=steps, opens_at=50, finished=False))
    page = opened(replace(result, listings=(Listing("demo.py", "x = 1\n" * 60),)))
    for key in ("ArrowLeft", "Home", "End"):
        box = page.locator(".ran pre").bounding_box()
        line = page.locator("[aria-current=step]").bounding_box()
        assert box["y"] <= line["y"] <= box["y"] + box["height"] - line["height"]
        page.get_by_role("slider").press(key)
    assert position(page) == "Step 60"
    assert "still running" in page.get_by_role("status").inner_text()


def test_a_deeply_indented_line_can_be_read_on_a_phone(opened):
    listing = Listing("demo.py", "\n" * 4 + " " * 32 + "return 12345\n")
    page = opened(replace(REPLAYED, listings=(listing,)), viewport={"width": 320, "height": 600})
    box = page.locator(".ran pre").bounding_box()
    number = page.locator(".ran").get_by_text("12345", exact=True).bounding_box()
    assert number["x"] + number["width"] <= box["x"] + box["width"] + 1


def test_without_scripts_it_is_a_table(opened):
    page = opened(REPLAYED, java_script_enabled=False)
    assert not page.locator(".player").is_visible()
    text = " ".join(page.locator(".last-steps").inner_text().split())
    assert "(37 steps left out) 40 5 return board[-1] # <b> total is now 1." in text


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="reading print needs pdftotext on PATH")
def test_in_print_it_is_a_table(opened, tmp_path):
    opened(REPLAYED).pdf(path=tmp_path / "report.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], encoding="utf-8")
    assert "What happened" in text and "Next" not in text


@pytest.mark.parametrize("scripts", [True, False])
def test_it_fits_a_phone(opened, scripts):
    wide = (
        Variable("a" * 60, grid=Grid("a" * 60, (("1000",) * 40,)), is_flat=True),
        Variable("b", grid=Grid("b", (("True",) * 20,) * 20)),
        Variable("text", "W" * 160),
        Variable("words", "W" * 160),
    )
    result = with_mistake(replay=replace(REPLAY, variables=wide))
    page = opened(result, viewport={"width": 320, "height": 600}, java_script_enabled=scripts)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    if scripts:
        assert page.get_by_role("button", name="Next step").bounding_box()["height"] >= 44


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_legible(opened, scheme):
    assert opened(REPLAYED, color_scheme=scheme).evaluate(CONTRAST) >= 4.5


def test_recorded_markup_stays_text(opened):
    text = f"</script></template><!--`{NASTY}`"
    page = opened(records.saying(text, with_replay=True))
    assert page.locator("img, [onerror]").count() == 0
    for part in (".told", ".values", ".output", ".calls"):
        assert "<img src=x" in page.locator(f".player {part}").first.inner_text()
