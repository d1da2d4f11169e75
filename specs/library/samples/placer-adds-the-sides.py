# Name:

import random


def show_mines(board):
    for row in board:
        line = ""
        for square in row:
            line = line + str(square)
        print(line)


def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    mines = 1 + (rows + cols) // 10
    order = list(range(rows * cols))
    random.shuffle(order)
    for n in order[:mines]:
        board[n // cols][n % cols] = 9


def calculate_clues(board):
    for y in range(len(board)):
        for x in range(len(board[y])):
            if board[y][x] == 9:
                continue
            n = 0
            for row in board[max(0, y - 1):y + 2]:
                n += row[max(0, x - 1):x + 2].count(9)
            board[y][x] = n


def show_stats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
