# Name: Sample Student 02

import random


def form_load(board):
    for n in random.sample(range(100), 10):
        board[n // 10][n % 10] = 9
    for row in range(10):
        for col in range(10):
            if board[row][col] != 9:
                for r in [row - 1, row, row + 1]:
                    for c in [col - 1, col, col + 1]:
                        if r < 10 and c < 10 and board[r][c] == 9:
                            board[row][col] += 1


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
