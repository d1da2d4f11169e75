# Name:
# Lab section B

from random import randint


def show_mines(board):
    for row in board:
        print(row)


def place_mines(board):
    height = len(board)
    width = len(board[0])
    spots = set()
    while len(spots) < 1 + height * width // 10:
        spots.add((randint(0, height - 1), randint(0, width - 1)))
    for y, x in spots:
        board[y][x] = 9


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
    tiles = []
    for row in board:
        tiles = tiles + row
    print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
