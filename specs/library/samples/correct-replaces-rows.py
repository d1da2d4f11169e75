# Name:

import random


def show_mines(board):
    for row in board:
        print(*row, sep="")


def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    n = 1 + rows * cols // 10
    bag = [9] * n + [0] * (rows * cols - n)
    random.shuffle(bag)
    for r in range(rows):
        board[r] = bag[r * cols:(r + 1) * cols]


def clue_for(board, row, col):
    if board[row][col] == 9:
        return 9
    total = 0
    for r in range(max(row - 1, 0), min(row + 2, len(board))):
        for c in range(max(col - 1, 0), min(col + 2, len(board[0]))):
            if board[r][c] == 9:
                total += 1
    return total


def calculate_clues(board):
    for row in range(len(board)):
        board[row] = [clue_for(board, row, col) for col in range(len(board[0]))]


def show_stats(board):
    tally = {}
    for row in board:
        for n in row:
            tally[n] = tally.get(n, 0) + 1
    for n in range(9):
        print(n, "tiles =", tally.get(n, 0), end=", ")
    print("9 tiles =", tally.get(9, 0))
