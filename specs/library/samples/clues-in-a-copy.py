# Name:
# Minesweeper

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
    result = [row[:] for row in board]
    for r in range(len(board)):
        for c in range(len(board[0])):
            if board[r][c] == 0:
                for row in board[max(0, r - 1):r + 2]:
                    result[r][c] += row[max(0, c - 1):c + 2].count(9)
    return result


def show_stats(board):
    t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(len(board)):
        for j in range(len(board[i])):
            t[board[i][j]] += 1
    print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
    print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
