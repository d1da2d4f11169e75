# Name:

from random import shuffle


def show_mines(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            print(board[0][c], end="")
        print()


def place_mines(board):
    # list every square then mix them up
    squares = []
    for i in range(len(board)):
        for j in range(len(board[0])):
            squares.append([i, j])
    shuffle(squares)
    for k in range(len(squares) // 10 + 1):
        board[squares[k][0]][squares[k][1]] = 9


def clue_for(board, row, col):
    if board[row][col] == 9:
        return 9
    total = 0
    for r in range(max(row - 1, 0), min(row + 2, len(board))):
        for c in range(max(col - 1, 0), min(col + 2, len(board[0]))):
            if board[r][c] == 9:
                total += 1
    return total


def calculate_clues(board):
    for row in range(len(board)):
        board[row] = [clue_for(board, row, col) for col in range(len(board[0]))]


def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
