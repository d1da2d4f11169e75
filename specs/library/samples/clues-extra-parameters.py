# Name:
# CS 101, week 6

import random


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))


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


def calculate_clues(board, rows, cols):
    for r in range(rows):
        for c in range(cols):
            if board[r][c] == 0:
                for i in range(max(0, r - 1), min(rows, r + 2)):
                    for j in range(max(0, c - 1), min(cols, c + 2)):
                        if board[i][j] == 9:
                            board[r][c] += 1


def show_stats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
