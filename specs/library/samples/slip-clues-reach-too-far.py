# Name:
# Minesweeper

import sys
import random


def show_mines(board):
    for row in board:
        for num in row:
            sys.stdout.write(str(num))
        sys.stdout.write("\n")


def place_mines(board):
    cols = len(board[0])
    area = len(board) * cols
    for i in range(1 + area // 10):
        n = random.randint(0, area - 1)
        while board[n // cols][n % cols] == 9:
            n = (n + 1) % area
        board[n // cols][n % cols] = 9


def calculate_clues(board):
    height = len(board)
    width = len(board[0])
    for y in range(height):
        for x in range(width):
            if board[y][x] == 0:
                for dy in range(-1, 2):
                    for dx in range(-2, 2):
                        if 0 <= y + dy < height and 0 <= x + dx < width:
                            if board[y + dy][x + dx] == 9:
                                board[y][x] += 1


def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
