# Name:

# The board is a list of 10 rows, and each row is a list of 10 ints: board[row][col].
# A mine is 9.
#
# Replace each `pass` with your own code. You may add helper functions.
# Run button_window.py to play, but do not change that file.

import random


def form_load(board):
    """Set up a new game on a board that is all zeros.

    Put exactly 10 mines on different random squares. Then write into each safe
    square how many mines touch it, diagonals included.
    Change the board that you are given; there is no need to return it.
    """
    pass


def grid_click(board, row, col, window):
    """Answer a click on the button at this row and column.

    On a safe square, show its clue:    window.set_text(row, col, clue)
    On a mine, tell the player:         window.show_message("any words you like")
    """
    pass
