# Name:
# Lab section B

import random


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))


def place_mines(board):
    width = len(board[0])
    size = len(board) * width
    for spot in random.sample(range(size), 1 + size // 10):
        board[spot // width][spot % width] = 9


def calculate_clues(board):
    rows = len(board)
    cols = len(board[0])
    nearby = 0
    for r in range(rows):
        for c in range(cols):
            if board[r][c] != 9:
                for i in range(max(r - 1, 0), min(r + 2, rows)):
                    for j in range(max(c - 1, 0), min(c + 2, cols)):
                        if board[i][j] == 9:
                            nearby += 1
                board[r][c] = nearby


def show_stats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
