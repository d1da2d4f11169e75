# Name: Sample Student 03

import random


def form_load(board):
    for i in range(10):
        board[random.randint(0, 9)][random.randint(0, 9)] = 9
    for r in range(10):
        for c in range(10):
            if board[r][c] == 0:
                for line in board[max(0, r - 1):r + 2]:
                    board[r][c] += line[max(0, c - 1):c + 2].count(9)

def grid_click(board, row, col, window):
    if board[row][col] == 9:
        window.show_message("You lose!")
    else:
        window.set_text(row, col, board[row][col])
