# Name:
# Lab section B

import sys
from random import *


def show_mines(board):
    for row in board:
        for num in row:
            sys.stdout.write(str(num))
        sys.stdout.write("\n")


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
    for i in range(len(board)):
        for j in range(len(board[i])):
            if board[i][j] != 9:
                clue = 0
                for line in board[max(i - 1, 0):i + 2]:
                    clue += line[max(j - 1, 0):j + 2].count(9)
                board[i][j] = clue
        return board


def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
