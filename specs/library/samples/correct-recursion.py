# Name:
# CS 101, week 6

import random


def show_mines(board):
    for row in board:
        line = ""
        for square in row:
            line = line + str(square)
        print(line)


def drop_one(board):
    r = random.randrange(len(board))
    c = random.randrange(len(board[0]))
    if board[r][c] == 9:
        drop_one(board)
    else:
        board[r][c] = 9


def place_mines(board):
    for i in range(1 + len(board) * len(board[0]) // 10):
        drop_one(board)


STEPS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def look(board, r, c, steps):
    if steps == []:
        return 0
    y = r + steps[0][0]
    x = c + steps[0][1]
    if 0 <= y < len(board) and 0 <= x < len(board[0]) and board[y][x] == 9:
        return 1 + look(board, r, c, steps[1:])
    return look(board, r, c, steps[1:])


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] != 9:
                board[r][c] = look(board, r, c, STEPS)


def show_stats(board):
    answer = ""
    for digit in range(0, 10):
        times = 0
        for row in board:
            times += row.count(digit)
        answer += "{} tiles = {}, ".format(digit, times)
    print(answer[:-2])
