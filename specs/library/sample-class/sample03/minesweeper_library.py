# Name: Sample Student 03
# CS 101, week 6

import random


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))


def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    for i in range(1 + rows * cols // 10):
        r = random.randint(0, rows - 1)
        c = random.randint(0, cols - 1)
        board[r][c] = 9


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
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
