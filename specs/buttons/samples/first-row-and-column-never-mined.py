# Name:
# CS 101, week 6

import random


def form_load(board):
    mines = []
    while len(mines) < 10:
        spot = (random.randint(1, 9), random.randint(1, 9))
        if spot not in mines:
            mines.append(spot)
    for r in range(10):
        for c in range(10):
            if (r, c) in mines:
                board[r][c] = 9
            else:
                for m in mines:
                    if abs(m[0] - r) < 2 and abs(m[1] - c) < 2:
                        board[r][c] += 1


def grid_click(board, row, col, window):
    value = board[row][col]
    if value == 9:
        for r in range(10):
            for c in range(10):
                if board[r][c] == 9:
                    window.set_text(r, c, "*")
        window.show_message("BOOM")
    elif value == 0:
        window.set_text(row, col, "")
    else:
        window.set_text(row, col, str(value))
