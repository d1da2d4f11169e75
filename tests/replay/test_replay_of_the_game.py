"""Replays of the three Minesweeper assignments."""

import pytest
from kit import CORRECT, grade_source, grade_sources, replacing
from replay_kit import code_of, first_replay, opening, variables

WRAPPING_CLUES = """
for r in range(len(board)):
    for c in range(len(board[0])):
        if board[r][c] != 9:
            count = 0
            for nr in (r - 1, r, r + 1):
                for nc in (c - 1, c, c + 1):
                    if nr < len(board) and nc < len(board[0]) and board[nr][nc] == 9:
                        count += 1
            board[r][c] = count
"""
COINCIDING_MINES = """
import random
rows, cols = len(board), len(board[0])
for _ in range(1 + rows * cols // 10):
    board[random.randrange(rows)][random.randrange(cols)] = 9
"""
NEVER_THE_LAST_ROW = """
import random
squares = [(r, c) for r in range(max(1, len(board) - 1)) for c in range(len(board[0]))]
for r, c in random.sample(squares, 1 + len(board) * len(board[0]) // 10):
    board[r][c] = 9
"""
WRAPPING_NEIGHBORS = """
for col in range(len(mines)):
    for row in range(len(mines[0])):
        count = 0
        for c in (col - 1, col, col + 1):
            for r in (row - 1, row, row + 1):
                if c < len(mines) and 0 <= r < len(mines[0]) and (c, r) != (col, row):
                    count += mines[c][r]
        neighbors[col][row] = count
"""
CLUES_IN_A_COPY = """
copy = []
for row in board:
    copy.append(row[:])
"""
UNCOVERS_EVERYTHING = """
for column in uncovered:
    for r in range(len(column)):
        column[r] = True
"""
ELEVEN_MINES = """
import random
placed = 0
while placed <= 10:
    r, c = random.randrange(10), random.randrange(10)
    if board[r][c] != 9:
        board[r][c] = 9
        placed += 1
for r in range(10):
    for c in range(10):
        if board[r][c] != 9:
            for nr in range(max(r - 1, 0), min(r + 2, 10)):
                for nc in range(max(c - 1, 0), min(c + 2, 10)):
                    if board[nr][nc] == 9:
                        board[r][c] += 1
"""
WRONG_CLICK = """
if board[row][col] == 9:
    window.show_message("Boom")
else:
    window.set_text(row, col, board[row][col] + 1)
"""


@pytest.fixture(scope="module")
def library():
    return grade_sources(
        {
            "wraps": replacing("calculate_clues", WRAPPING_CLUES),
            "copies": replacing("calculate_clues", CLUES_IN_A_COPY),
            "coincides": replacing("place_mines", COINCIDING_MINES),
            "misses": replacing("place_mines", NEVER_THE_LAST_ROW),
        }
    )


def marked_grid(mistake):
    (grid,) = [grid for grid in mistake.evidence.grids if grid.wrong]
    return grid


def test_it_opens_at_the_last_write_to_the_wrong_square(library):
    result = library["wraps"]
    replay = first_replay(result)
    step = opening(replay)
    assert code_of(result, step) == "board[r][c] = count"
    ((variable, row, column),) = step.written
    yours = marked_grid(result.mistakes[0])
    assert (row, column) == yours.wrong[0] == replay.variables[variable].grid.wrong[0]
    assert replay.variables[variable].grid.mine == "9"
    assert variables(replay, replay.steps[-1])["board"] == yours.rows


def test_a_copy_that_looks_like_the_board_is_not_taken_for_it(library):
    replay = first_replay(library["copies"])
    assert opening(replay).said.endswith("No step changed the wrong square.")
    marked = {each.name for each in replay.variables if each.grid and each.grid.wrong}
    assert marked == {"board"}


def test_a_negative_index_is_marked_on_the_far_side(library):
    replay = first_replay(library["wraps"])
    wraps = [step for step in replay.steps if "far end" in step.said]
    assert wraps
    for step in wraps:
        shown = variables(replay, step)
        rows, columns = len(shown["board"]), len(shown["board"][0])
        reached = (int(shown["nr"]) % rows, int(shown["nc"]) % columns)
        assert reached in [square[1:] for square in step.read]


def test_code_that_uses_chance_is_replayed_on_a_run_that_fails(library):
    mistake = library["coincides"].mistakes[0]
    board = variables(mistake.replay, mistake.replay.steps[-1])["board"]
    squares = [text for row in board for text in row]
    assert squares.count("9") < 1 + len(squares) // 10
    is_the_drawn_run = board in [grid.rows for grid in mistake.evidence.grids]
    assert is_the_drawn_run or "another run" in mistake.replay.note


def test_a_fault_that_no_single_run_shows_has_no_replay(library):
    (mistake,) = library["misses"].mistakes
    assert mistake.replay is None


def test_column_first_grids_are_drawn_as_the_report_draws_them():
    base = (CORRECT / "neighbors.py").read_text(encoding="utf-8")
    source = replacing("count_neighbors", WRAPPING_NEIGHBORS, "mines, neighbors", base)
    result = grade_source(source, "neighbors")
    replay = first_replay(result)
    yours = marked_grid(result.mistakes[0])
    assert len(yours.rows) != len(yours.rows[0])
    assert variables(replay, replay.steps[-1])["neighbors"] == yours.rows
    shown = variables(replay, opening(replay))
    assert (int(shown["row"]), int(shown["col"])) == yours.wrong[0]


def test_a_board_that_is_drawn_as_symbols_is_told_from_one_that_looks_like_it():
    base = (CORRECT / "neighbors.py").read_text(encoding="utf-8")
    parameters = "neighbors, marked, uncovered, col, row"
    source = replacing("uncover", UNCOVERS_EVERYTHING, parameters, base)
    result = grade_source(source, "neighbors")
    replay = first_replay(result)
    assert code_of(result, opening(replay)) == "column[r] = True"
    marked = {each.name for each in replay.variables if each.grid and each.grid.wrong}
    assert marked == {"uncovered"}


def test_a_replay_that_is_cut_keeps_the_eleventh_mine_and_the_end_of_its_loop():
    base = (CORRECT / "button_game.py").read_text(encoding="utf-8")
    result = grade_source(replacing("form_load", ELEVEN_MINES, base=base), "buttons")
    replay = first_replay(result)
    assert replay.steps[-1].number > 10 * len(replay.steps)
    mines = [step for step in replay.steps if code_of(result, step) == "board[r][c] = 9"]
    assert variables(replay, mines[-1])["placed"] == "10"
    said = [step.said for step in replay.steps]
    assert "`placed` is `10`, so `placed <= 10` is True." in said
    (end,) = [step for step in replay.steps if step.moment == "The end of the loop"]
    assert end.said == "`placed` is `11`, so `placed <= 10` is False."


def test_the_window_shows_what_it_was_told():
    base = (CORRECT / "button_game.py").read_text(encoding="utf-8")
    source = replacing("grid_click", WRONG_CLICK, "board, row, col, window", base)
    result = grade_source(source, "buttons")
    replay = first_replay(result)
    shown = variables(replay, replay.steps[-1])
    row, column = int(shown["row"]), int(shown["col"])
    told = f"set_text({row}, {column}, {int(shown['board'][row][column]) + 1})"
    assert shown["window"] == f"<after {told}>"
    assert "Recorder" not in result.to_json()
