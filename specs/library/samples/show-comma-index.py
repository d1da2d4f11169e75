# Name:

import random


def show_mines(board):
    for row in range(len(board)):
        text = ''
        for col in range(len(board[0])):
            text += str(board[row, col])
        print(text)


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
    rows = len(board)
    cols = len(board[0])
    for r in range(rows):
        for c in range(cols):
            if board[r][c] != 9:
                count = 0
                for dr in [-1, 0, 1]:
                    for dc in [-1, 0, 1]:
                        if 0 <= r + dr < rows and 0 <= c + dc < cols:
                            if board[r + dr][c + dc] == 9:
                                count += 1
                board[r][c] = count


def show_stats(board):
    answer = ""
    for digit in range(0, 10):
        times = 0
        for row in board:
            times += row.count(digit)
        answer += "{} tiles = {}, ".format(digit, times)
    print(answer[:-2])
