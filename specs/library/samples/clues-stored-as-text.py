# Name:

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
    for row in range(len(board)):
        for col in range(len(board[row])):
            if board[row][col] == 9:
                continue
            found = 0
            for r in range(max(0, row - 1), min(len(board), row + 2)):
                for c in range(max(0, col - 1), min(len(board[0]), col + 2)):
                    if board[r][c] == 9:
                        found += 1
            board[row][col] = str(found)


def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
