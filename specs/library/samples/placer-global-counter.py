# Name:

import random


def show_mines(board):
    i = 0
    while i < len(board):
        j = 0
        while j < len(board[i]):
            print(board[i][j], end='')
            j += 1
        print('')
        i += 1


mines_placed = 0


def place_mines(board):
    global mines_placed
    target = 1 + len(board) * len(board[0]) // 10
    while mines_placed < target:
        r = random.randrange(len(board))
        c = random.randrange(len(board[0]))
        if board[r][c] == 0:
            board[r][c] = 9
            mines_placed += 1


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
