# Name:
# CS 101, week 6

import random


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[r])):
            print(board[r][c], end="")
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
    for row in range(len(board)):
        for col in range(len(board[0])):
            mines = 0
            for y in range(row - 1, row + 2):
                for x in range(col - 1, col + 2):
                    if y < len(board) and x < len(board[0]):
                        if board[y][x] == 9 and y != -1 and x != -1:
                            mines += 1
            if board[row][col] != 9:
                board[row][col] = mines


def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
