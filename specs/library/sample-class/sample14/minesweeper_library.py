# Name: Sample Student 14

import sys
from random import randint


def show_mines(board):
    for row in board:
        for num in row:
            sys.stdout.write(str(num))
        sys.stdout.write("\n")

def place_mines(board):
    height = len(board)
    width = len(board[0])
    bombs = 1 + width * height // 10
    while bombs > 0:
        x = randint(0, width - 1)
        y = randint(0, height - 1)
        if board[x][y] == 0:
            board[x][y] = 9
            bombs -= 1

def calculate_clues(board):
    bombs = set()
    for y, row in enumerate(board):
        for x, value in enumerate(row):
            if value == 9:
                bombs.add((y, x))
    for y, row in enumerate(board):
        for x in range(len(row)):
            if (y, x) not in bombs:
                near = {(y + a, x + b) for a in (-1, 0, 1) for b in (-1, 0, 1)}
                row[x] = len(near & bombs)

def show_stats(board):
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
