# Name: Sample Student 12
# Minesweeper

import random


def show_mines(board):
    for row in board:
        print(*row, sep="")

def place_mines(board):
    width = len(board[0])
    size = len(board) * width
    for spot in random.sample(range(size), 1 + size // 10):
        board[spot // width][spot % width] = 9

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
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
