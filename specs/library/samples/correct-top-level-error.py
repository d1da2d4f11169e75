# Name:

from random import *
from collections import Counter


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))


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
    seen = Counter()
    for row in board:
        seen.update(row)
    bits = ["%d tiles = %d" % (n, seen[n]) for n in range(10)]
    print(", ".join(bits[:5]))
    print(", ".join(bits[5:]))


practice = [[0] * 8 for i in range(5)]
place_mines(practice)
show_mines(practise)
