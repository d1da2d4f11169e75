# Name: Sample Student 05
# CS 101, week 6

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


def mine(board, y, x):
    try:
        if board[y][x] == 9:
            return 1
    except IndexError:
        pass
    return 0


def calculate_clues(board):
    for y in range(len(board)):
        for x in range(len(board[0])):
            if board[y][x] != 9:
                for dy in (-1, 0, 1):
                    for dx in (-1, 0, 1):
                        board[y][x] += mine(board, y + dy, x + dx)


def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
