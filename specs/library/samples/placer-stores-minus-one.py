# Name:

import sys
import random


def show_mines(board):
    for row in board:
        for num in row:
            sys.stdout.write(str(num))
        sys.stdout.write("\n")

def place_mines(board):
    todo = 1 + len(board) * len(board[0]) // 10
    while todo:
        y = random.randrange(0, len(board))
        x = random.randrange(0, len(board[0]))
        if board[y][x] == 0:
            board[y][x] = -1
            todo -= 1

def calculate_clues(board):
    for i in range(len(board)):
        for j in range(len(board[0])):
            if board[i][j] == 0:
                for a in (i - 1, i, i + 1):
                    for b in (j - 1, j, j + 1):
                        try:
                            if a >= 0 and b >= 0 and board[a][b] == 9:
                                board[i][j] += 1
                        except IndexError:
                            pass

def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
