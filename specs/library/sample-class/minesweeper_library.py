# Name:

import random


def show_mines(board):
    for row in board:
        line = ""
        for square in row:
            line = line + str(square)
        print(line)


def place_mines(board):
    free = [(y, x) for y in range(len(board)) for x in range(len(board[0]))]
    howMany = 1 + len(free) // 10
    for n in range(howMany):
        pick = random.choice(free)
        free.remove(pick)
        board[pick[0]][pick[1]] = 9


def bump(board, r, c):
    if r < 0 or c < 0 or r >= len(board) or c >= len(board[0]):
        return
    if board[r][c] != 9:
        board[r][c] += 1


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 9:
                for i in range(r - 1, r + 2):
                    for j in range(c - 1, c + 2):
                        bump(board, i, j)


def show_stats(board):
    tally = {}
    for row in board:
        for n in row:
            tally[n] = tally.get(n, 0) + 1
    for n in range(9):
        print(n, "tiles =", tally.get(n, 0), end=", ")
    print("9 tiles =", tally.get(9, 0))
