# Name:

from random import *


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
    lastRow = len(board) - 1
    lastCol = len(board[0]) - 1
    for r in range(lastRow + 1):
        for c in range(lastCol + 1):
            if board[r][c] != 9:
                n = 0
                if r > 0 and c > 0 and board[r-1][c-1] == 9:
                    n = n + 1
                if r > 0 and board[r-1][c] == 9:
                    n = n + 1
                if r > 0 and c < lastCol and board[r-1][c+1] == 9:
                    n = n + 1
                if c > 0 and board[r][c-1] == 9:
                    n = n + 1
                if c < lastCol and board[r][c+1] == 9:
                    n = n + 1
                if r < lastRow and c > 0 and board[r+1][c-1] == 9:
                    n = n + 1
                if r < lastRow and board[r+1][c] == 9:
                    n = n + 1
                if r < lastRow and c < lastCol and board[r+1][c+1] == 9:
                    n = n + 1
                board[r][c] = n

def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
