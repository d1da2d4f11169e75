# Name:

import random


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[r])):
            print(board[r][c], end="")
        print()

def place_mines(board):
    width = len(board[0])
    size = len(board) * width
    for spot in random.sample(range(size), 1 + size // 10):
        board[spot // width][spot % width] = 9

def nearby(i, length):
    if i == 0:
        return [0, 1]
    elif i == length - 1:
        return [i - 1, i]
    else:
        return [i - 1, i, i + 1]


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 0:
                for y in nearby(r, len(board)):
                    for x in nearby(c, len(board[0])):
                        if board[y][x] == 9:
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
