# Name:

import random


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))


def place_mines(board):
    width = len(board[0])
    size = len(board) * width
    for spot in random.sample(range(size), 1 + size // 10):
        board[spot // width][spot % width] = 9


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
    everything = []
    i = 0
    while i < len(board):
        everything.extend(board[i])
    words = []
    for n in range(10):
        words.append(f"{n} tiles = {everything.count(n)}")
    print(", ".join(words))
