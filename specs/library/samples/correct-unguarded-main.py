# Name:

import random


def show_mines(board):
    i = 0
    while i < len(board):
        j = 0
        while j < len(board[i]):
            print(board[i][j], end='')
            j += 1
        print('')
        i += 1


def place_mines(board):
    free = [(y, x) for y in range(len(board)) for x in range(len(board[0]))]
    howMany = 1 + len(free) // 10
    for n in range(howMany):
        pick = random.choice(free)
        free.remove(pick)
        board[pick[0]][pick[1]] = 9


def calculate_clues(board):
    lastRow = len(board) - 1
    lastCol = len(board[0]) - 1
    for r in range(lastRow + 1):
        for c in range(lastCol + 1):
            if board[r][c] != 9:
                n = 0
                if r > 0 and c > 0 and board[r-1][c-1] == 9:
                    n = n + 1
                if r > 0 and board[r-1][c] == 9:
                    n = n + 1
                if r > 0 and c < lastCol and board[r-1][c+1] == 9:
                    n = n + 1
                if c > 0 and board[r][c-1] == 9:
                    n = n + 1
                if c < lastCol and board[r][c+1] == 9:
                    n = n + 1
                if r < lastRow and c > 0 and board[r+1][c-1] == 9:
                    n = n + 1
                if r < lastRow and board[r+1][c] == 9:
                    n = n + 1
                if r < lastRow and c < lastCol and board[r+1][c+1] == 9:
                    n = n + 1
                board[r][c] = n


def show_stats(board):
    tally = {}
    for row in board:
        for n in row:
            tally[n] = tally.get(n, 0) + 1
    for n in range(9):
        print(n, "tiles =", tally.get(n, 0), end=", ")
    print("9 tiles =", tally.get(9, 0))


def main():
    size = int(input("Board size: "))
    grid = [[0 for x in range(size)] for y in range(size)]
    place_mines(grid)
    calculate_clues(grid)
    show_mines(grid)


main()
