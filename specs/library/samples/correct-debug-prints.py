# Name:
# CS 101, week 6

import random


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[r])):
            print(board[r][c], end="")
        print()


def place_mines(board):
    amount = 1 + len(board) * len(board[0]) // 10
    print("placing", amount, "mines")
    while amount > 0:
        r = random.randint(0, len(board) - 1)
        c = random.randint(0, len(board[0]) - 1)
        print("trying", r, c)
        if board[r][c] == 0:
            board[r][c] = 9
            amount -= 1


def calculate_clues(board):
    print("before:", board)
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 9:
                print("mine at", r, c)
                for i in range(max(0, r - 1), min(len(board), r + 2)):
                    for j in range(max(0, c - 1), min(len(board[0]), c + 2)):
                        if board[i][j] < 9:
                            board[i][j] += 1
    print("done")


def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
