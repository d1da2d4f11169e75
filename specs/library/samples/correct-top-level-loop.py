# Name:
# CS 101, week 6

import random


def show_mines(board):
    for row in board:
        print(*row, sep="")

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
    for y in range(len(board)):
        for x in range(len(board[y])):
            if board[y][x] == 9:
                continue
            n = 0
            for row in board[max(0, y - 1):y + 2]:
                n += row[max(0, x - 1):x + 2].count(9)
            board[y][x] = n

def show_stats(board):
    answer = ""
    for digit in range(0, 10):
        times = 0
        for row in board:
            times += row.count(digit)
        answer += "{} tiles = {}, ".format(digit, times)
    print(answer[:-2])

demo = [[0] * 4 for i in range(4)]
place_mines(demo)
playing = True
while playing:
    calculate_clues(demo)
