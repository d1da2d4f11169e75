# Name:

import random
from collections import Counter


def show_mines(board):
    for row in board:
        print("".join(map(str, row)), end="\r\n")


def place_mines(board):
    cols = len(board[0])
    area = len(board) * cols
    for i in range(1 + area // 10):
        n = random.randint(0, area - 1)
        while board[n // cols][n % cols] == 9:
            n = (n + 1) % area
        board[n // cols][n % cols] = 9


def calculate_clues(board):
    rows = len(board)
    cols = len(board[0])
    for r in range(rows):
        for c in range(cols):
            if board[r][c] != 9:
                count = 0
                for dr in [-1, 0, 1]:
                    for dc in [-1, 0, 1]:
                        if 0 <= r + dr < rows and 0 <= c + dc < cols:
                            if board[r + dr][c + dc] == 9:
                                count += 1
                board[r][c] = count


def show_stats(board):
    seen = Counter()
    for row in board:
        seen.update(row)
    bits = ["%d tiles = %d" % (n, seen[n]) for n in range(10)]
    print(", ".join(bits[:5]))
    print(", ".join(bits[5:]))
