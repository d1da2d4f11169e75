# Name:

# Every grid here is a list of COLUMNS, so the column comes first: mines[col][row].
# This board has 3 columns, 2 rows and one mine, at column 2 and row 0:
#
#     . . *        mines = [[False, False], [False, False], [True, False]]
#     . . .
#
# Run play.py to try your code in the game. You may add helper functions.


def count_neighbors(mines, neighbors):
    """Write into neighbors[col][row] how many mines touch that square, diagonals included.

    mines[col][row] is True where there is a mine. Do not change it.
    neighbors has the same shape, and arrives full of junk numbers. Give every
    square its count, even one that holds a mine. A square does not touch itself.

    For the board above, neighbors becomes [[0, 0], [1, 1], [0, 1]].
    """
    pass


def uncover(neighbors, marked, uncovered, col, row):
    """Uncover one safe, unmarked, covered square. This already works.

    Extra credit: when a square whose count is 0 is uncovered, uncover the squares
    that touch it too, and so on. A marked square stays covered, and the spread
    does not pass through it. Change only uncovered.
    """
    uncovered[col][row] = True
