# Name: Sample Student 20

from random import randint


rows = int(input("How many rows? "))
cols = int(input("How many columns? "))

def show_mines(board):
    for row in board:
        line = ""
        for square in row:
            line = line + str(square)
        print(line)

def place_mines(board):
    height = len(board)
    width = len(board[0])
    spots = set()
    while len(spots) < 1 + height * width // 10:
        spots.add((randint(0, height - 1), randint(0, width - 1)))
    for y, x in spots:
        board[y][x] = 9

def bump(board, r, c):
    if r < 0 or c < 0 or r >= len(board) or c >= len(board[0]):
        return
    if board[r][c] != 9:
        board[r][c] += 1


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 9:
                for i in range(r - 1, r + 2):
                    for j in range(c - 1, c + 2):
                        bump(board, i, j)

def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)

game = [[0] * cols for i in range(rows)]
place_mines(game)
calculate_clues(game)
show_mines(game)
show_stats(game)
