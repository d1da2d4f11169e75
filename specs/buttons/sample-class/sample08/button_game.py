# Name: Sample Student 08
# CS 101, week 6

from random import shuffle


SIZE = 10
MINE = 9


def form_load(board):
    squares = [(r, c) for r in range(SIZE) for c in range(SIZE)]
    shuffle(squares)
    bombs = squares[:10]
    for r, c in bombs:
        board[r][c] = MINE
    for r, c in squares[10:]:
        close = [b for b in bombs if abs(b[0] - r) <= 1 and abs(b[1] - c) <= 1]
        board[r][c] = len(close)

def grid_click(board, row, col, window):
    clue = board[row][col]
    if clue != 9:
        window.set_text(row, col, clue)
        window.show_message("Safe! Keep going.")
    else:
        window.show_message("You lost.")
