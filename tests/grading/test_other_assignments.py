"""Marking rules of `neighbors` and `buttons` that their samples do not show."""

from grading_kit import correct, graded
from kit import lost_checks, replacing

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
    results = graded(sources, "neighbors")
    assert [(result.score, result.checks[-1].status) for result in results.values()] == [
        (6, "passed"),
        (5, "failed"),
        (5, "skipped"),
    ]
    assert results["as provided"].mistakes == ()


def test_buttons():
    sources = {
        "off the board first": click(
            BLAST.format("window.set_text(row, col + 1, '*')\nwindow.show_message('Boom')")
        ),
        "all mines": replacing("form_load", "for row in board: row[:] = [9] * 10", base=BUTTONS),
        "an eleventh mine that is stored as 10": BUTTONS.replace(
            "MINE_COUNT = 10", "MINE_COUNT = 11"
        ).replace(
            "SIZE, number % SIZE)",
            "SIZE, number % SIZE)\n    board[number // 10][number % 10] = 10",
        ),
        "a hanging form_load": replacing("form_load", "while True:\n    pass", base=BUTTONS),
    }
    lost = [lost_checks(result) for result in graded(sources, "buttons").values()]
    all_of_form_load = {
        "load-ten-mines",
        "load-random",
        "load-interior",
        "load-edges",
        "load-corners",
    }
    clues = {"load-interior", "load-edges", "load-corners"}
    assert lost == [{"click-mine"}, all_of_form_load, clues, all_of_form_load]


def test_a_safe_click_never_shows_a_mine_whatever_else_it_shows():
    every = """
for r in range(10):
    for c in range(10):
        window.set_text(r, c, {} if board[r][c] == 9 else board[r][c])
window.show_message('Over')
"""
    sources = {text: click(every.format(text)) for text in ("9", "'*'", "''")}
    lost = [lost_checks(result) for result in graded(sources, "buttons").values()]
    assert lost == [{"click-safe"}, {"click-safe"}, set()]


def test_code_may_ignore_clicks_once_the_game_is_lost():
    ignores = "if LOST:\n    return\n" + BLAST.format("LOST.append(window.show_message('Boom'))")
    (result,) = graded({"ignores": click(ignores) + "LOST = []\n"}, "buttons").values()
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
    lost = [lost_checks(result) for result in graded(sources, "buttons").values()]
    assert lost == [{"click-mine"}, set(), set()]


FLOOD = """
if not (0 <= col < len(marked) and 0 <= row < len(marked[0])):
    return
if uncovered[col][row] or marked[col][row]:
    return
uncovered[col][row] = True
if neighbors[col][row] == 0:
    for a, b in [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]:
        uncover(neighbors, marked, uncovered, col + a, row + b)
"""


def test_each_wrong_rule_of_a_spread_is_named_and_no_other():
    four = FLOOD.replace(", (1, 1), (-1, -1), (1, -1), (-1, 1)", "")
    floods = {
        "neighbor-missed": FLOOD.replace(", (1, -1)", ""),
        "negative-index-wrap": FLOOD.replace("0 <= ", ""),
        "flood-rim-covered flood-four-directions": four.replace(
            " or ", " or neighbors[col][row] or "
        ),
        "hardcoded-size": FLOOD.replace("len(marked[0])", "min(50, len(marked[0]))"),
    }
    results = graded({ids: uncover(body) for ids, body in floods.items()}, "neighbors")
    named = [" ".join(mistake.id for mistake in result.mistakes) for result in results.values()]
    assert named == list(floods)


def test_one_slip_in_the_button_game_gets_one_card():
    turned = """
if board[col][row] == 9:
    window.show_message('Boom')
else:
    window.set_text(col, row, board[col][row])
"""
    gives_up = """
for mine in range(10):
    for attempt in range(3):
        row, col = random.randrange(10), random.randrange(10)
        if board[row][col] != 9:
            add_mine(board, row, col)
            break
"""
    sources = {
        "rows-cols-mixed": click(turned),
        "duplicate-mines": replacing("form_load", gives_up, base=BUTTONS),
        "unrecognized": BUTTONS.replace("board[row][col] = MINE", "board[row][col] = 10"),
    }
    for id, result in graded(sources, "buttons").items():
        assert [(mistake.id, bool(mistake.line)) for mistake in result.mistakes] == [(id, True)]
