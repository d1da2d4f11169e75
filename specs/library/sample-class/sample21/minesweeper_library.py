# Name: Sample Student 21

import random


def show_mines(board):
    for row in board:
        print(*row, sep="")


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
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 9:
                continue
            for y, x in [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]:
                if 0 <= y < len(board) and 0 <= x < len(board[0]):
                    if board[y][x] == 9:
                        board[r][c] += 1


def show_stats(board):
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
