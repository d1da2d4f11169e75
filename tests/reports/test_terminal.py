import io
import re
import sys
from dataclasses import replace

import pytest
import records
from hypothesis import example, given
from hypothesis import strategies as st
from records import (
    FAULTY,
    NASTY,
    Console,
    Deduction,
    Evidence,
    Grid,
    Listing,
    grid,
    render_screen,
    with_mistake,
)

PLAIN, COLOURED, ASCII = Console(), Console(colour=True), Console(encoding="ascii", symbols=False)
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def test_it_tells_the_score_each_check_and_the_first_mistake():
    screen = render_screen(FAULTY, PLAIN, "feedback/report.html")
    for part in (
        "2 / 6",
        "✓ 2/2 Label of content",
        "✗ 0/2 Label of edges",
        "Fix this first: The index wraps",
    ):
        assert part in screen
    for part in (
        "The left square says 1.",
        "Hint: What if col is 0?",
        "line 5 | return board[-1]",
        "report.html",
    ):
        assert part in screen
    assert "0| 0  0  9    0| 0  1  9    0|[1] 1  9" in screen
    assert "instructor alone" not in screen
    assert len(screen.splitlines()) <= 24


def test_colour_changes_nothing_else():
    coloured = render_screen(FAULTY, COLOURED)
    assert "\x1b[31m" in coloured
    assert COLOUR.sub("", coloured) == render_screen(FAULTY, PLAIN)


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (records.UNTOUCHED, "start with show."),
        (records.PERFECT, "Full marks, and the bonus too."),
        (records.NO_BONUS, "Full marks. There is still a bonus of 2 points"),
        (records.MISSING, "Found essay.docx."),
        (records.ERROR, "This is not your mistake."),
    ],
)
def test_screens_without_a_fault_have_no_red(result, words):
    screen = render_screen(result, COLOURED)
    assert words in screen
    assert not re.search(r"31m|✗", screen)


def test_a_score_of_zero_for_lateness_is_not_an_untouched_starter():
    late = replace(
        records.UNTOUCHED, checks=(records.check("done", "other"), *records.UNTOUCHED.checks)
    )
    assert "Nothing is written" not in render_screen(late, PLAIN)


def test_deductions_and_notes_are_told():
    result = replace(
        records.PERFECT, deductions=(Deduction("name", 1, "Rename it."),), notes=("It prints.",)
    )
    screen = render_screen(result, PLAIN)
    assert "1 point off: Rename it." in screen and "Note: It prints." in screen
    assert "Full marks" not in screen


@pytest.mark.parametrize("console", [PLAIN, ASCII])
@pytest.mark.parametrize(
    "before", ["\t\tx = ", "x\t= 'é\x1b' ", "x = " + "1 + " * 500, "x = '##[' "]
)
def test_the_caret_stands_under_its_column(console, before):
    result = replace(
        with_mistake(line=1, column=len(before) + 1), listings=(Listing("a.py", before + "$ + 1"),)
    )
    lines = render_screen(result, console).splitlines()
    at = next(index for index, line in enumerate(lines) if "line 1 |" in line)
    assert lines[at + 1].index("^") == lines[at].index("$") < console.width


def test_a_line_in_a_helper_names_its_file_and_a_line_past_the_end_is_left_out():
    result = replace(
        with_mistake(file="aid.py", line=2),
        listings=(*FAULTY.listings, Listing("aid.py", "\f\nx = 1")),
    )
    assert "aid.py, line 2 | x = 1" in render_screen(result, PLAIN)
    assert "line 99" not in render_screen(with_mistake(line=99), PLAIN)


def test_a_text_difference_shows_what_is_invisible():
    screen = render_screen(with_mistake(evidence=Evidence((), "91\n", "9 1\n")), PLAIN)
    assert "    91↵         9·1↵\n                 ^\n" in screen


@given(
    st.lists(
        st.sampled_from([NASTY, "::", ":", "##[", "#", "\n", "\r", " ", "x" * 70, "\x85"])
        | st.text()
    )
)
@example([" " * 90, "x" * 90])
def test_no_text_acts_on_a_terminal_or_a_ci_log(parts):
    for console in (PLAIN, ASCII, Console(40, encoding="cp1252", symbols=False)):
        screen = render_screen(records.saying("".join(parts)), console, "".join(parts))
        screen.encode(console.encoding)
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", screen)
        assert "##[" not in screen
        assert not any(line.lstrip().startswith("::") for line in screen.splitlines())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows colours only a real console")
@pytest.mark.parametrize(
    ("is_screen", "no_color", "colour"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_colour_is_for_screens_whose_user_wants_it(monkeypatch, is_screen, no_color, colour):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setenv("TERM", "xterm")
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    stream.isatty = lambda: is_screen
    console = Console.of(stream)
    assert (console.colour, console.symbols) == (colour, False)


def boards_side_by_side(grids):
    screen = render_screen(with_mistake(evidence=Evidence(tuple(grids))), Console(84))
    drawn = screen.partition("says 1.\n\n")[2].partition("\n    [ ] marks")[0]
    return [line.removeprefix("    ") for line in drawn.splitlines()]


def test_a_ragged_board_keeps_its_columns():
    lines = boards_side_by_side([Grid("Yours", (("1", "10"), ("9",), ()), ((0, 1),))])
    assert lines == ["Yours", "   0   1", "0| 1 [10]", "1| 9", "2|"]


def test_large_boards_are_all_cut_to_the_wrong_square():
    text = " ".join(["0" * 45] * 30)
    lines = boards_side_by_side([grid("Given", text), grid("Yours", text, [(29, 44)])])
    assert lines.count("(rows 20 to 29 of 30, columns 20 to 44 of 45)") == 2
    assert lines[-2].endswith("[0]")
    assert max(map(len, lines)) <= 80
