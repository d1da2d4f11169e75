# Name:
# CS 101, week 6

import random


def show_mines(board):
    for row in board:
        line = ""
        for square in row:
            line = line + str(square)
        print(line)

def place_mines(board):
    rows = len(board)
    cols = len(board[0])
    total = 1 + rows * cols // 10
    placed = 0
    while placed < total:
        r = random.randint(0, rows - 1)
        c = random.randint(0, cols - 1)
        if board[r][c] != 9:
            board[r][c] = 9
            placed += 1

def calculate_clues(board):
    for i in range(len(board)):
        for j in range(len(board[0])):
            if board[i][j] != 9:
                total = 0
                for row in board[i-1:i+2]:
                    total += row[j-1:j+2].count(9)
                board[i][j] = total

def show_stats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
