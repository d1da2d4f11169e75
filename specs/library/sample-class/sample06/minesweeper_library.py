# Name: Sample Student 06

import random


def show_mines(board):
    for row in board:
        for number in row:
            print(number, end=" ")
        print()


def mines_on(board):
    found = 0
    for row in board:
        found += row.count(9)
    return found


def place_mines(board):
    goal = 1 + len(board) * len(board[0]) // 10
    while mines_on(board) < goal:
        row = random.choice(board)
        row[random.randrange(len(row))] = 9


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
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
