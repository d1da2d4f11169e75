# Name:

import random


def show_mines(board):
    for row in board:
        print(*row, sep="")

def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    laid = 0
    while laid < 1 + rows * cols // 10:
        r = int(random.random() * (rows - 1))
        c = int(random.random() * (cols - 1))
        if board[r][c] == 0:
            board[r][c] = 9
            laid += 1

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
    tally = {}
    for row in board:
        for n in row:
            tally[n] = tally.get(n, 0) + 1
    for n in range(9):
        print(n, "tiles =", tally.get(n, 0), end=", ")
    print("9 tiles =", tally.get(9, 0))
