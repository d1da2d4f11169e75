# Name:

# A board is a list of rows, and each row is a list of ints: board[row][col].
# A mine is 9. This board has 2 rows, 3 columns and one mine:
#
#     [[0, 0, 9],
#      [0, 0, 0]]
#
# Replace each `pass` with your own code. You may add helper functions.

import random


def show_mines(board):
    """Print the board: one line per row, with nothing between the digits.

    The board above is printed as

        009
        000
    """
    pass


def place_mines(board):
    """Put mines on random squares of a board that is all zeros.

    The number of mines is 1 + rows * cols // 10. Any square can get one.
    Change the board that you are given; there is no need to return it.

    Bonus: make sure that no two mines land on the same square.
    """
    pass


def calculate_clues(board):
    """Write into each safe square how many mines touch it, diagonals included.

    The board holds only 0s and 9s when you get it, and the mines must stay.
    The board above becomes

        [[0, 1, 9],
         [0, 1, 1]]
    """
    pass


def show_stats(board):
    """Print how often each value from 0 to 9 occurs, in this form:

        0 tiles = 2, 1 tiles = 3, 2 tiles = 0, 3 tiles = 0, 4 tiles = 0,
        5 tiles = 0, 6 tiles = 0, 7 tiles = 0, 8 tiles = 0, 9 tiles = 1

    It may be one line, or you may start a new line after any comma.
    """
    pass
