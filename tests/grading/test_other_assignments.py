"""Marking rules of `neighbors` and `buttons` that their samples do not show."""

from grading_kit import correct
from kit import grade_sources, lost_checks, replacing

NEIGHBORS, BUTTONS = correct("neighbors"), correct("buttons")

SWEEPS = """
uncovered[col][row] = True
squares = [(c, r) for c in range(len(marked)) for r in range(len(marked[0]))]
for _ in range({}):
    before = str(uncovered)
    for c, r in squares:
        if uncovered[c][r] and neighbors[c][r] == 0:
            for x in range(max(c - 1, 0), min(c + 2, len(marked))):
                for y in range(max(r - 1, 0), min(r + 2, len(marked[0]))):
                    uncovered[x][y] = not marked[x][y]
    if str(uncovered) == before:
        break
"""
BLAST = """
if board[row][col] != 9:
    window.set_text(row, col, board[row][col])
    return
{}
"""


def uncover(body):
    return replacing("uncover", body, "neighbors, marked, uncovered, col, row", NEIGHBORS)


def click(body):
    return replacing("grid_click", body, "board, row, col, window", BUTTONS)


def test_the_spread_must_go_all_the_way_and_need_not_be_tried():
    sources = {
        "until done": uncover(SWEEPS.format(999)),
        "fixed sweeps": uncover(SWEEPS.format("len(marked) + len(marked[0])")),
        "as provided": uncover("uncovered[col][row] = True"),
    }
    results = grade_sources(sources, "neighbors")
    assert [(result.score, result.checks[-1].status) for result in results.values()] == [
        (6, "passed"),
        (5, "failed"),
        (5, "skipped"),
    ]
    assert results["as provided"].mistakes == () and not results["as provided"].lost_points


def test_buttons():
    sources = {
        "off the board first": click(
            BLAST.format("window.set_text(row, col + 1, '*')\nwindow.show_message('Boom')")
        ),
        "all mines": replacing("form_load", "for row in board: row[:] = [9] * 10", base=BUTTONS),
        "a hanging form_load": replacing("form_load", "while True:\n    pass", base=BUTTONS),
    }
    lost = [lost_checks(result) for result in grade_sources(sources, "buttons").values()]
    all_of_form_load = {
        "load-ten-mines",
        "load-random",
        "load-interior",
        "load-edges",
        "load-corners",
    }
    assert lost == [{"click-mine"}, all_of_form_load, all_of_form_load]


def test_a_safe_click_never_shows_a_mine_whatever_else_it_shows():
    every = """
for r in range(10):
    for c in range(10):
        window.set_text(r, c, {} if board[r][c] == 9 else board[r][c])
window.show_message('Over')
"""
    sources = {text: click(every.format(text)) for text in ("9", "'*'", "''")}
    lost = [lost_checks(result) for result in grade_sources(sources, "buttons").values()]
    assert lost == [{"click-safe"}, {"click-safe"}, set()]


def test_code_may_ignore_clicks_once_the_game_is_lost():
    ignores = "if LOST:\n    return\n" + BLAST.format("LOST.append(window.show_message('Boom'))")
    (result,) = grade_sources({"ignores": click(ignores) + "LOST = []\n"}, "buttons").values()
    assert result.score == 10


def test_a_blank_message_is_no_message():
    clears = "window.show_message('Boom' * (board[row][col] == 9))\n" + BLAST.format("")
    sources = {
        "blank on a mine": click(BLAST.format("window.show_message(' ')")),
        "blank and then words": click(
            BLAST.format("window.show_message('')\nwindow.show_message(9)")
        ),
        "blank on a safe square": click(clears),
    }
    lost = [lost_checks(result) for result in grade_sources(sources, "buttons").values()]
    assert lost == [{"click-mine"}, set(), set()]
