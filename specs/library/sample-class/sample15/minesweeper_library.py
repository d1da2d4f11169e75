# Name: Sample Student 15
# Minesweeper

from random import *


def showMines(board):
    for r in range(len(board)):
        for c in range(len(board[r])):
            print(board[r][c], end="")
        print()

def placeMines(board):
    numRows=len(board)
    numCols=len(board[0])
    for i in range(1+int(numRows*numCols/10)):
        a=randrange(numRows)
        b=randrange(numCols)
        while board[a][b]==9:
            a=randrange(numRows)
            b=randrange(numCols)
        board[a][b]=9

def calculateClues(board):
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

def showStats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
