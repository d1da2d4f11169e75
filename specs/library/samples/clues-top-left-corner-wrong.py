# Name:
# Lab section B

from random import shuffle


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
    # list every square then mix them up
    squares = []
    for i in range(len(board)):
        for j in range(len(board[0])):
            squares.append([i, j])
    shuffle(squares)
    for k in range(len(squares) // 10 + 1):
        board[squares[k][0]][squares[k][1]] = 9


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if r == 0 and c == 0:
                check = [(0, 1), (1, 0)]
            elif r == 0:
                check = [(0, c-1), (0, c+1), (1, c-1), (1, c), (1, c+1)]
            elif c == 0:
                check = [(r-1, 0), (r+1, 0), (r-1, 1), (r, 1), (r+1, 1)]
            else:
                check = [(r-1, c-1), (r-1, c), (r-1, c+1), (r, c-1),
                         (r, c+1), (r+1, c-1), (r+1, c), (r+1, c+1)]
            if board[r][c] != 9:
                for y, x in check:
                    if y < len(board) and x < len(board[0]) and board[y][x] == 9:
                        board[r][c] += 1


def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
