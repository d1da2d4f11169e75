# Name: Sample Student 13
# Lab section B

import random


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[r])):
            print(board[r][c], end="")
        print()

def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    total = 1 + rows * cols // 10
    placed = 0
    while placed < total:
        r = random.randint(0, rows - 1)
        c = random.randint(0, cols - 1)
        if board[r][c] != 9:
            board[r][c] = 9
            placed += 1

def calculate_clues(board):
    for i in range(1, len(board) - 1):
        for j in range(1, len(board[0]) - 1):
            if board[i][j] != 9:
                ring = [board[i-1][j-1], board[i-1][j], board[i-1][j+1],
                        board[i][j-1], board[i][j+1],
                        board[i+1][j-1], board[i+1][j], board[i+1][j+1]]
                board[i][j] = ring.count(9)

def show_stats(board):
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
