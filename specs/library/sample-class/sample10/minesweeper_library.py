# Name: Sample Student 10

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
    rows = len(board)
    cols = len(board[0])
    total = 1 + rows * cols // 10
    placed = 0
    while placed < total:
        r = random.randint(0, rows - 1)
        c = random.randint(0, cols - 1)
        if board[r][c] != 9:
            board[r][c] = 9
            placed += 1


def calculate_clues(board):
    size = len(board)
    for r in range(size):
        for c in range(size):
            if board[r][c] != 9:
                total = 0
                for i in range(r - 1, r + 2):
                    for j in range(c - 1, c + 2):
                        if i >= 0 and i < size and j >= 0 and j < size:
                            if board[i][j] == 9:
                                total += 1
                board[r][c] = total


def show_stats(board):
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
