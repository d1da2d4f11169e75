# Name:
# Lab section B

from random import *


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            print(board[r][c], end="")
    print()

def place_mines(board):
    numRows=len(board)
    numCols=len(board[0])
    for i in range(1+int(numRows*numCols/10)):
        a=randrange(numRows)
        b=randrange(numCols)
        while board[a][b]==9:
            a=randrange(numRows)
            b=randrange(numCols)
        board[a][b]=9

def calculate_clues(board):
    w = len(board[0])
    # copy with a ring of zeros around it
    big = [[0] * (w + 2)]
    for row in board:
        big.append([0] + row + [0])
    big.append([0] * (w + 2))
    for i in range(len(board)):
        for j in range(w):
            if board[i][j] == 0:
                around = big[i][j:j + 3] + big[i + 1][j:j + 3] + big[i + 2][j:j + 3]
                board[i][j] = around.count(9)

def show_stats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
