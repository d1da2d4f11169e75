# Name: Sample Student 08

import random


def show_mines(board):
    for line in board:
        print(",".join(map(str, line)))


def place_mines(board):
    free = [(y, x) for y in range(len(board)) for x in range(len(board[0]))]
    howMany = 1 + len(free) // 10
    for n in range(howMany):
        pick = random.choice(free)
        free.remove(pick)
        board[pick[0]][pick[1]] = 9


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 9:
                for y in range(r - 1, min(r + 2, len(board))):
                    for x in range(c - 1, min(c + 2, len(board[0]))):
                        if board[y][x] != 9:
                            board[y][x] += 1


def show_stats(board):
    answer = ""
    for digit in range(0, 10):
        times = 0
        for row in board:
            times += row.count(digit)
        answer += "{} tiles = {}, ".format(digit, times)
    print(answer[:-2])
