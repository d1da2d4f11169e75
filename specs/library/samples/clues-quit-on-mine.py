# Name:
# Minesweeper

from random import shuffle
import sys


def show_mines(board):
    for row in board:
        line = ""
        for square in row:
            line = line + str(square)
        print(line)


def place_mines(board):
    # list every square then mix them up
    squares = []
    for i in range(len(board)):
        for j in range(len(board[0])):
            squares.append([i, j])
    shuffle(squares)
    for k in range(len(squares) // 10 + 1):
        board[squares[k][0]][squares[k][1]] = 9


def calculate_clues(board):
    for y in range(len(board)):
        for x in range(len(board[0])):
            if board[y][x] == 9:
                print("You hit a mine!")
                sys.exit()
            near = 0
            for row in board[max(0, y - 1):y + 2]:
                near += row[max(0, x - 1):x + 2].count(9)
            board[y][x] = near


def show_stats(board):
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
