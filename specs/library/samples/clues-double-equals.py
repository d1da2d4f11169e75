# Name:

import random


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[r])):
            print(board[r][c], end="")
        print()


def place_mines(board):
    width = len(board[0])
    size = len(board) * width
    for spot in random.sample(range(size), 1 + size // 10):
        board[spot // width][spot % width] = 9


def calculate_clues(board):
    h = len(board)
    w = len(board[0])
    for y in range(h):
        for x in range(w):
            touching = 0
            for a in range(y - 1, y + 2):
                for b in range(x - 1, x + 2):
                    if 0 <= a < h and 0 <= b < w and board[a][b] == 9:
                        touching += 1
            if board[y][x] == 0:
                board[y][x] == touching


def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
