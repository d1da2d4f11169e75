# Name: Sample Student 19

import random


def show_mines(board):
    i = 0
    while i < len(board):
        j = 0
        while j < len(board[i]):
            print(board[i][j], end='')
            j += 1
        print('')
        i += 1


def place_mines(board):
    width = len(board[0])
    size = len(board) * width
    for spot in random.sample(range(size), 1 + size // 10):
        board[spot // width][spot % width] = 9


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
    counts = {}
    for row in board:
        for tile in row:
            if tile in counts:
                counts[tile] += 1
            else:
                counts[tile] = 1
    out = []
    for tile in sorted(counts):
        out.append(f"{tile} tiles = {counts[tile]}")
    print(", ".join(out))
