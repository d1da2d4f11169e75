# Name:
# Lab section B

import sys
import random


def show_mines(board):
    for row in board:
        for num in row:
            sys.stdout.write(str(num))
        sys.stdout.write("\n")


def mines_on(board):
    found = 0
    for row in board:
        found += row.count(9)
    return found


def place_mines(board):
    goal = 1 + len(board) * len(board[0]) // 10
    while mines_on(board) < goal:
        row = random.choice(board)
        row[random.randrange(len(row))] = 9


ROWS = 10
COLS = 10


def calculate_clues(board):
    for r in range(ROWS):
        for c in range(COLS):
            if board[r][c] == 9:
                for y in range(max(r - 1, 0), min(r + 2, ROWS)):
                    for x in range(max(c - 1, 0), min(c + 2, COLS)):
                        if board[y][x] != 9:
                            board[y][x] += 1


def show_stats(board):
    tally = {}
    for row in board:
        for n in row:
            tally[n] = tally.get(n, 0) + 1
    for n in range(9):
        print(n, "tiles =", tally.get(n, 0), end=", ")
    print("9 tiles =", tally.get(9, 0))
