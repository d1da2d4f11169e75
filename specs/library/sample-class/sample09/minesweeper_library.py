# Name: Sample Student 09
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
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 0
                for row in board[max(r - 1, 0):r + 2]:
                    board[r][c] += row[max(c - 1, 0):c + 2].count(9)


def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
