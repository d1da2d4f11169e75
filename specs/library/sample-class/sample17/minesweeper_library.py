# Name: Sample Student 17
# CS 101, week 6

from random import shuffle


def show_mines(board):
    for row in board:
        print(*row, sep="")


def place_mines(board):
    # list every square then mix them up
    squares = []
    for i in range(len(board)):
        for j in range(len(board[0])):
            squares.append([i, j])
    shuffle(squares)
    for k in range(len(squares) // 10 + 1):
        board[squares[k][0]][squares[k][1]] = 9


def is_mine(board, r, c):
    if r >= 0 and r <= len(board) and c >= 0 and c <= len(board[0]):
        return board[r][c] == 9
    return False


def calculate_clues(board):
    for r in range(len(board)):
        for c in range(len(board[0])):
            if not is_mine(board, r, c):
                for dr in range(-1, 2):
                    for dc in range(-1, 2):
                        if is_mine(board, r + dr, c + dc):
                            board[r][c] += 1


def show_stats(board):
    counts = [0] * 10
    for row in board:
        for value in row:
            counts[value] += 1
    parts = []
    for i in range(10):
        parts.append(str(i) + " tiles = " + str(counts[i]))
    print(", ".join(parts))
