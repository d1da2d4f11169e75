import minesweeper_library as lib

SIZES = [(r, c) for r in (1, 3, 5, 10) for c in (1, 3, 8, 10, 17)]
MINES = "00009000 99000000 00000000 00000900 09000000"
CLUES = "22119100 99111100 22101110 11101910 19101110"
INTERIOR = "00000 01110 01910 01110 00000"
EDGE = "001910 111110 910000 110000"
CORNER = "9100 1100 0000 0000", "0000 0000 0011 0019"


def grid(text):
    return [[int(ch) for ch in row] for row in text.split()]


def unsolved(text):
    return [[9 if v == 9 else 0 for v in row] for row in grid(text)]


def blank(r, c):
    return [[0] * c for _ in range(r)]


def mines(board):
    return sum(row.count(9) for row in board)


def stats(*n):
    return ", ".join(f"{v} tiles = {k}" for v, k in enumerate(n)) + "\n"


def placed(r, c):
    board = blank(r, c)
    lib.place_mines(board)
    return board


def check_clues(text):
    board = unsolved(text)
    lib.calculate_clues(board)
    assert board == grid(text)


def test_show_blank(capsys):
    lib.show_mines(blank(5, 8))
    assert capsys.readouterr().out == "00000000\n" * 5


def test_show_digits(capsys):
    lib.show_mines(grid(CLUES))
    assert capsys.readouterr().out == CLUES.replace(" ", "\n") + "\n"


def test_mine_count():
    for r, c in SIZES:
        assert mines(placed(r, c)) == 1 + r * c // 10, f"mines on a {r}x{c} board"


def test_only_0_and_9():
    assert {v for row in placed(5, 8) for v in row} == {0, 9}


def test_unique():
    for _ in range(200):
        assert mines(placed(5, 8)) == 5, "two mines on one square?"


def test_random():
    assert len({str(placed(5, 8)) for _ in range(20)}) > 1


def test_clues_interior():
    check_clues(INTERIOR)


def test_clues_edge():
    check_clues(EDGE)


def test_clues_corner():
    for text in CORNER:
        check_clues(text)


def test_clues_sample():
    check_clues(CLUES)


def test_stats_sample(capsys):
    lib.show_stats(grid(CLUES))
    assert capsys.readouterr().out == stats(10, 21, 4, 0, 0, 0, 0, 0, 0, 5)


def test_stats_blank(capsys):
    lib.show_stats(blank(2, 3))
    assert capsys.readouterr().out == stats(6, 0, 0, 0, 0, 0, 0, 0, 0, 0)
