# Name:

import random


def show_mines(board):
    """Prints the board."""
    for row in board:
        print("".join([str(n) for n in row]))

def place_mines(board):
    needed = 1 + len(board) * len(board[0]) // 10
    done = 0
    while done < needed:
        r = random.randrange(len(board))
        c = random.randrange(len(board[0]))
        if board[r][c] == 0:
            board[r][c] = 9
            done + 1

def calculate_clues(board):
    rows = len(board)
    cols = len(board[0])
    for r in range(rows):
        for c in range(cols):
            if board[r][c] != 9:
                count = 0
                for dr in [-1, 0, 1]:
                    for dc in [-1, 0, 1]:
                        if 0 <= r + dr < rows and 0 <= c + dc < cols:
                            if board[r + dr][c + dc] == 9:
                                count += 1
                board[r][c] = count

def show_stats(board):
    for number in range(10):
        amount = 0
        for row in board:
            for tile in row:
                if tile == number:
                    amount += 1
        print(number, "tiles =", amount)
