# Name:
# Lab section B

from random import shuffle


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))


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
