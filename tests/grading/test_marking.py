"""The marking rules, each as a program and the checks that it must lose."""

import pytest
from grading_kit import graded, graded_alone
from kit import FILE, FULL, GOOD, ROOT, lost_checks, replacing

PLACE = "rows, cols = len(board), len(board[0])\ncount = 1 + rows * cols // 10\n"
SAMPLE = """
for spot in random.sample(range(rows * cols), count):
    board[spot // cols][spot % cols] = 9
"""
TRIES = """
tries, below = {}, {}
for _ in range(count):
    for _ in range(tries):
        r, c = below(rows), below(cols)
        if board[r][c] != 9:
            board[r][c] = 9
            break
"""
POOLED = """
for _ in range({}):
    r, c = random.randrange(rows), random.randrange(cols)
    if board[r][c] != 9:
        board[r][c] = 9
        count -= 1
    if not count:
        break
"""
COUNTS = "counts = [sum(row.count(n) for row in board) for n in range(10)]\n"
STATS = COUNTS + "parts = [f'{n} tiles = {counts[n]}' for n in range(10)]\n"
CLUES = """
for r in range(len(board)):
    for c in range(len(board[0])):
        if board[r][c] != 9:
            board[r][c] = {}
"""
COUNT_AND_BONUS = {"mines-count", "mines-unique"}
ALL_CLUES = {
    "clues-interior",
    "clues-edges",
    "clues-corners",
    "clues-mines-stay",
    "clues-non-square",
    "clues-thin",
}


def show(body):
    return replacing("show_mines", body)


def stats(body):
    return replacing("show_stats", STATS + body)


def place(body):
    return replacing("place_mines", PLACE + body)


def clues(value):
    return replacing("calculate_clues", CLUES.format(value))


CASES = {
    "trailing spaces, blank lines and CRLF": (
        show("for r in board: print(*r, sep='', end=' \\r\\n\\n')"),
        set(),
    ),
    "no final newline": (
        show("print('\\n'.join(''.join(map(str, r)) for r in board), end='')"),
        set(),
    ),
    "spaces between digits": (show("for r in board: print(*r)"), {"show-format"}),
    "an indent": (show("for r in board: print('', ''.join(map(str, r)))"), {"show-format"}),
    "a heading with numbers": (
        show("print(f'Board {len(board)}x{len(board[0])}')\nfor r in board: print(*r, sep='')"),
        {"show-format"},
    ),
    "row and column numbers": (
        show("print(' ', *range(len(board[0])))\nfor n, r in enumerate(board): print(n, '|', *r)"),
        {"show-format"},
    ),
    "rows reversed": (show("for r in board[::-1]: print(*r, sep='')"), {"show-content"}),
    "rows that pile up": (
        show("line = ''\nfor r in board:\n    line += ''.join(map(str, r))\n    print(line)"),
        {"show-content", "show-format"},
    ),
    "only zeros": (show("for r in board: print('0' * len(r))"), {"show-content", "show-format"}),
    "a printer that empties the board": (
        show("while board: print(*board.pop(0), sep='')"),
        {"show-content"},
    ),
    "one count a line": (stats("print(*parts, sep='\\n')"), set()),
    "a break after each comma": (stats("print(*parts, sep=',\\n')"), set()),
    "a last comma": (stats("print(*parts, sep=', ', end=',')"), {"stats-format"}),
    "no spaces after commas": (stats("print(*parts, sep=',')"), {"stats-format"}),
    "a bare list of counts": (stats("print(counts)"), {"stats-format"}),
    "counts first": (
        stats("for n in range(10): print(counts[n], 'of value', n)"),
        {"stats-format"},
    ),
    "dashes": (stats("for n in range(10): print(f'{n}-{counts[n]}')"), {"stats-format"}),
    "mines by name": (stats("print(*parts[:9], 'mines:', counts[9])"), {"stats-format"}),
    "wrong counts in the right form": (
        stats("print(', '.join(f'{n} tiles = {counts[n] + 1}' for n in range(10)))"),
        {"stats-counts"},
    ),
    "fixed statistics": (
        stats("print(', '.join(f'{n} tiles = 0' for n in range(10)))"),
        {"stats-counts", "stats-format"},
    ),
    "mines that coincide": (
        place("for _ in range(count): board[random.randrange(rows)][random.randrange(cols)] = 9"),
        {"mines-unique"},
    ),
    "one second try": (
        place(
            "for _ in range(count):\n    spot = random.randrange(rows * cols)\n"
            "    if board[spot // cols][spot % cols]: spot = random.randrange(rows * cols)\n"
            "    board[spot // cols][spot % cols] = 9"
        ),
        {"mines-unique"},
    ),
    "three tries": (place(TRIES.format(3, "random.randrange")), {"mines-unique"}),
    "ten tries": (place(TRIES.format(10, "random.randrange")), {"mines-unique"}),
    "five tries with floats": (
        place("from random import random\n" + TRIES.format(5, "lambda n: int(random() * n)")),
        {"mines-unique"},
    ),
    "five tries with secrets": (
        place("import secrets\n" + TRIES.format(5, "secrets.randbelow")),
        {"mines-unique"},
    ),
    "five tries after seeding": (
        place("random.seed()\n" + TRIES.format(5, "random.randrange")),
        {"mines-unique"},
    ),
    "five tries with a generator of its own": (
        place(TRIES.format(5, "OWN.randrange")) + "OWN = random.Random()\n",
        {"mines-unique"},
    ),
    "three tries for each mine, pooled": (place(POOLED.format("3 * count")), {"mines-unique"}),
    "a safety limit of ten tries for each square": (
        place(POOLED.format("10 * rows * cols")),
        set(),
    ),
    "three tries, and then the first free square": (
        place(
            TRIES.format(3, "random.randrange") + "    else:\n"
            "        row = next(row for row in board if 0 in row)\n        row[row.index(0)] = 9"
        ),
        set(),
    ),
    "a run of mines from a random square": (
        place(
            "start = random.randrange(rows * cols)\n"
            "for spot in range(start, start + count): board[spot // cols % rows][spot % cols] = 9"
        ),
        set(),
    ),
    "a safety limit of fifty tries": (place(TRIES.format(50, "random.randrange")), set()),
    "seeded before every draw": (
        place(TRIES.format(10**9, "lambda n: random.seed() or random.randrange(n)")),
        set(),
    ),
    "the squares with the lowest random keys": (
        place(
            "spots = {random.random(): spot for spot in range(rows * cols)}\n"
            "keys = sorted(spots)\nassert len(keys) == rows * cols\n"
            "for key in keys[:count]: board[spots[key] // cols][spots[key] % cols] = 9"
        ),
        set(),
    ),
    "rounding": (place("count = 1 + round(rows * cols / 10)\n" + SAMPLE), COUNT_AND_BONUS),
    "a ceiling of 99": (place("count = min(count, 99)\n" + SAMPLE), COUNT_AND_BONUS),
    "a ceiling on the count": (place("count = min(count, 20)\n" + SAMPLE), COUNT_AND_BONUS),
    "chance up to a cap": (
        place(
            "board[random.randrange(rows)][random.randrange(cols)] = 9\ncount -= 1\n"
            "for row in random.sample(board, rows):\n    for c in range(cols):\n"
            "        if count and not row[c] and random.random() < 0.1:\n"
            "            row[c] = 9\n            count -= 1"
        ),
        COUNT_AND_BONUS,
    ),
    "uneven but within the rule": (
        place(
            "while count:\n    r = round(random.uniform(0, rows - 1))\n"
            "    c = round(random.uniform(0, cols - 1))\n"
            "    if not board[r][c]:\n        board[r][c] = 9\n        count -= 1"
        ),
        set(),
    ),
    "a square with a fiftieth of its chance": (
        place(
            "first = 0 if rows * cols == 1 or random.random() < 0.02 else 1\n"
            + SAMPLE.replace("range(rows", "range(first, rows")
        ),
        {"mines-reach"},
    ),
    "only the first twenty rows": (
        place(SAMPLE.replace("range(rows", "range(min(rows, 20)")),
        {"mines-reach"},
    ),
    "only the first 256 squares": (
        place(SAMPLE.replace("rows * cols)", "min(rows * cols, 256))")),
        {"mines-reach"},
    ),
    "seeded from the formatted time": (
        place("import time\nrandom.seed(time.strftime('%H%M%S'))\n" + SAMPLE),
        set(),
    ),
    "percentages": (
        stats("for n in range(10): print(parts[n], f'({counts[n] / sum(counts):.1%})')"),
        {"stats-format"},
    ),
    "mines first": (stats("print('Mines:', counts[9], *parts[:9], sep='\\n')"), {"stats-format"}),
    "counts run together": (stats("print(*parts, sep='')"), {"stats-format"}),
    "padded row numbers": (
        show("for n, r in enumerate(board): print(f'{n:02}', *r)"),
        {"show-format"},
    ),
    "a demo that rebinds names": (
        stats("print(*parts, sep=', ')") + "sum = 0\ncalculate_clues = calculate_clues([[0]])\n",
        set(),
    ),
    "a global named like a builtin": (GOOD.replace("MINE", "max"), set()),
    "tkinter imported and unused": (
        GOOD.replace("import random", "import tkinter.ttk, random").replace(
            "(board):", "(board: tkinter.Grid):"
        ),
        set(),
    ),
    "a mine lost on thin boards only": (
        replacing(
            "calculate_clues",
            CLUES.format("mines_around(board, r, c)") + "if board == [[9]]: board[0][0] = 0",
        ),
        {"clues-mines-stay"},
    ),
    "seeded from whole seconds": (
        place("import time\nrandom.seed(int(time.time()))\n" + SAMPLE),
        set(),
    ),
    "seeded from the system": (place("random.seed()\n" + SAMPLE), set()),
    "seeded once at the top": (GOOD + "\nrandom.seed(4)\n", set()),
    "a slip inside": (
        clues("mines_around(board, r, c) + (0 < r < len(board) - 1 and 0 < c < len(board[0]) - 1)"),
        {"clues-interior"},
    ),
    "a slip in one corner": (
        clues("mines_around(board, r, c) - (r == c == 0 and is_mine(board, 1, 1))"),
        {"clues-corners"},
    ),
    "never more than seven": (clues("min(7, mines_around(board, r, c))"), {"clues-interior"}),
    "floats": (clues("float(mines_around(board, r, c))"), ALL_CLUES - {"clues-mines-stay"}),
    "the same clue everywhere": (clues("1"), ALL_CLUES),
    "no plus one": (place("count -= 1\n" + SAMPLE), COUNT_AND_BONUS),
    "one mine on any board": (place("count = 1\n" + SAMPLE), COUNT_AND_BONUS),
    "no count of the nines": (stats("print(*parts[:9], sep=', ')"), {"stats-counts"}),
    "booleans for 0 and 1": (
        clues("{0: False, 1: True}.get(n := mines_around(board, r, c), n)"),
        ALL_CLUES - {"clues-mines-stay"},
    ),
    "a crash on oblong boards only": (
        clues("mines_around(board, r, c) // ((len(board), len(board[0])) != (3, 5))"),
        {"clues-non-square"},
    ),
    "a crash on thin boards only": (
        clues("mines_around(board, r, c) // (len(board) > 1)"),
        {"clues-thin"},
    ),
    "a crash on one square board only": (
        clues("mines_around(board, r, c) // ((len(board), len(board[0])) != (5, 5))"),
        ALL_CLUES - {"clues-non-square", "clues-thin"},
    ),
    "nothing but a return": (replacing("calculate_clues", "return board"), ALL_CLUES),
    "imports under the main guard": (
        GOOD.replace("import random", "if __name__ == '__main__':\n  import random"),
        set(),
    ),
}


@pytest.fixture(scope="module")
def results():
    return graded({name: source for name, (source, _) in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_a_program_loses_exactly_its_checks(results, name):
    assert (results[name].status, lost_checks(results[name])) == ("graded", CASES[name][1])


def test_a_placer_that_runs_out_of_time_after_the_count_keeps_the_count():
    # The count takes 100 boards, and the first batch for reach about 50 more.
    tiring = "CALLS.append(1)\nwhile len(CALLS) > 110: pass\n"
    result = graded_alone(place(tiring + SAMPLE) + "CALLS = []\n")
    assert lost_checks(result) == {"mines-reach"}


def test_the_starter_scores_nothing_and_the_solution_everything():
    results = graded({"starter": (ROOT / "starter/library" / FILE).read_text(), "solution": GOOD})
    assert [(result.score, result.max_score) for result in results.values()] == [
        (0, 20),
        (FULL, 20),
    ]


def test_near_names_are_graded_and_cost_one_point_once():
    renamed = {
        "case": GOOD.replace("show_mines", "showMines").replace("show_stats", "SHOW_STATS"),
        "typo": GOOD.replace("calculate_clues", "calculate_clue"),
        "cut short": GOOD.replace("calculate_clues", "calc_clues"),
        "beside the stub": GOOD.replace("place_mines", "placeMines")
        + "\ndef place_mines(board):\n    pass\n",
    }
    for result in graded(renamed).values():
        assert (result.score, [deduction.id for deduction in result.deductions]) == (
            FULL - 1,
            ["wrong-name"],
        )


def test_a_helper_is_not_taken_for_a_misnamed_function():
    result = graded_alone(
        GOOD.replace("mines_around", "calculate_clue").replace("def calculate_clues", "def other")
    )
    assert (result.deductions, [mistake.id for mistake in result.mistakes]) == (
        (),
        ["missing-function"],
    )


def test_a_deduction_never_goes_below_zero():
    assert graded_alone("def showMines(board):\n    return 1\n").score == 0


def test_an_unseedable_source_still_gives_the_same_result_every_time():
    source = place(
        "import secrets\nfor _ in range(count):\n"
        "    board[secrets.randbelow(rows)][secrets.randbelow(cols)] = 9"
    )
    alone, second = graded_alone(source), graded({"before": GOOD, "student": source})["student"]
    assert (alone.checks, alone.mistakes) == (second.checks, second.mistakes)


@pytest.mark.parametrize("seed", [0, 2, -7, 10**30])
def test_verdicts_do_not_depend_on_the_seed(seed):
    names = ["mines that coincide", "uneven but within the rule", "a slip in one corner"]
    names += ["three tries", "a safety limit of fifty tries"]
    results = graded({name: CASES[name][0] for name in names}, hidden=".*", seed=seed)
    assert [lost_checks(results[name]) for name in names] == [CASES[name][1] for name in names]
