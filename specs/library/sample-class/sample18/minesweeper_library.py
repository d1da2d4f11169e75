# Name: Sample Student 18

import random


def show_mines(board):
    for row in board:
        print(*row, sep="")

def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    count = 0
    while count < 1 + rows * cols // 10:
        row = random.randint(0, rows)
        col = random.randint(0, cols)
        if board[row][col] != 9:
            board[row][col] = 9
            count = count + 1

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
