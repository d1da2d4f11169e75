# Name:

from random import *


def show_mines(board):
    output = ""
    for row in board:
        for tile in row:
            output += str(tile)
        output += "\n"
    return output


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
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
