"""The rules of the game. The window and the terminal both play by these."""

import copy
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from safety_net import Problem, run

YOUR_FILE = "neighbors.py"
MOST_ROWS = 30
MOST_COLUMNS = 50
FIRST_ENTRIES = {"Rows": "9", "Columns": "9", "Mines": "10", "Game ID": "1"}
COVERED, MARKED, MINE = "#", "X", "*"
JUNK = 77


def load_your_code():
    """Import your file afresh, so that each new game runs what you last saved."""
    sys.modules.pop("neighbors", None)
    import neighbors

    return neighbors


def run_with_room(action):
    """Run your code with room to recurse several times for every square of the largest board."""
    usual_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(usual_limit + 5 * MOST_ROWS * MOST_COLUMNS)
    # That takes more stack than Windows gives a program, and only a new thread can ask for more.
    threading.stack_size(64 * 1024 * 1024)
    with ThreadPoolExecutor() as threads:
        outcome = threads.submit(run, YOUR_FILE, action)
    sys.setrecursionlimit(usual_limit)
    outcome.result()  # raises the Problem, if there was one


def whole_number(text, name, lowest, highest):
    """Turn what the player typed into an int, or raise a Problem."""
    try:
        number = int(text)
    except ValueError:
        number = None
    if number is None or not lowest <= number <= highest:
        raise Problem(f"{name} must be a whole number from {lowest} to {highest}.")
    return number


class Game:
    """One game. Its grids are indexed [col][row], like yours."""

    def __init__(self, entries):
        self.rows = whole_number(entries["Rows"], "Rows", 1, MOST_ROWS)
        self.cols = whole_number(entries["Columns"], "Columns", 1, MOST_COLUMNS)
        self.mine_count = whole_number(entries["Mines"], "Mines", 0, self.rows * self.cols - 1)
        game_id = whole_number(entries["Game ID"], "Game ID", 0, 999_999_999_999)
        self.squares = [(col, row) for col in range(self.cols) for row in range(self.rows)]
        self.mines = self.new_grid(False)
        self.neighbors = self.new_grid(JUNK)
        self.marked = self.new_grid(False)
        self.uncovered = self.new_grid(False)
        self.exploded = None
        self.over = False
        self.message = ""
        # The game ID seeds the generator, so the same four numbers always give the same board.
        for col, row in random.Random(game_id).sample(self.squares, self.mine_count):
            self.mines[col][row] = True

    def new_grid(self, value):
        return [[value] * self.rows for col in range(self.cols)]

    def start(self, testing):
        """Have your code count the neighbors. Test Code then shows the whole board."""
        if testing:
            self.finish("These are your counts, with zeros left blank. Are they right?")
        else:
            self.count_what_is_left()
        try:
            self.your_code = run(YOUR_FILE, load_your_code)
            self.count_neighbors()
        except Problem as problem:
            self.over = True
            self.message = str(problem)

    def count_neighbors(self):
        mines, counts = copy.deepcopy(self.mines), self.new_grid(JUNK)
        run_with_room(lambda: self.your_code.count_neighbors(mines, counts))
        self.neighbors = self.with_right_shape(counts, "neighbors")
        if self.neighbors == self.new_grid(JUNK):
            raise Problem(f"Still to write: count_neighbors, in {YOUR_FILE}.\nIt has not changed neighbors yet.")
        if mines != self.mines:
            raise Problem("count_neighbors changed mines, which it should only read.")
        for col, row in self.squares:
            count = counts[col][row]
            if isinstance(count, bool | float) or count not in range(9):
                raise Problem(f"count_neighbors left {count!r} in neighbors[{col}][{row}]. A count is an int, 0 to 8.")

    def with_right_shape(self, grid, name):
        if len(grid) != self.cols or any(not hasattr(line, "__len__") or len(line) != self.rows for line in grid):
            raise Problem(f"Your code changed the shape of {name}. It must stay {self.cols} lists of {self.rows}.")
        return [list(line) for line in grid]

    def mark(self, col, row):
        """Put an X on a covered square, or take it off."""
        if not self.over and not self.uncovered[col][row]:
            self.marked[col][row] = not self.marked[col][row]
            self.count_what_is_left()

    def dig(self, col, row):
        if self.over or self.uncovered[col][row]:
            return
        if self.marked[col][row]:
            self.message = "That square is marked. Unmark it before you dig."
        elif self.mines[col][row]:
            self.exploded = (col, row)
            self.finish("Boom! That was a mine. You lose.")
        else:
            try:
                self.uncover(col, row)
            except Problem as problem:
                self.over = True
                self.message = str(problem)

    def uncover(self, col, row):
        counts, marked, uncovered = copy.deepcopy([self.neighbors, self.marked, self.uncovered])
        run_with_room(lambda: self.your_code.uncover(counts, marked, uncovered, col, row))
        self.uncovered = self.with_right_shape(uncovered, "uncovered")
        if not uncovered[col][row]:
            raise Problem(f"uncover did not set uncovered[{col}][{row}] to True.")
        for c, r in self.squares:
            if uncovered[c][r] and (self.mines[c][r] or self.marked[c][r]):
                kind = "a mine" if self.mines[c][r] else "a marked square"
                raise Problem(f"uncover opened {kind}, at column {c}, row {r}.")
        self.count_what_is_left()

    def count_what_is_left(self):
        left = sum(1 for col, row in self.squares if not self.mines[col][row] and not self.uncovered[col][row])
        marks = sum(column.count(True) for column in self.marked)
        self.message = f"Safe squares left: {left}    Mines: {self.mine_count}    Marks: {marks}"
        if left == 0:
            self.finish("You cleared every safe square. You win!")

    def finish(self, message):
        self.over = True
        self.uncovered = self.new_grid(True)
        self.message = message

    def symbol(self, col, row):
        """What the player sees on a square."""
        if not self.uncovered[col][row]:
            return MARKED if self.marked[col][row] else COVERED
        if self.mines[col][row]:
            return MINE
        count = str(self.neighbors[col][row])
        if count == "0":
            return ""
        return count if count in list("12345678") else "?"
