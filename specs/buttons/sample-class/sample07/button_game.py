# Name: Sample Student 07

import random


def form_load(board):
    spots = random.sample(range(100), 10)
    for s in spots:
        board[s // 10][s % 10] = 9
    for s in spots:
        for y in range(max(0, s // 10 - 1), min(10, s // 10 + 2)):
            for x in range(max(0, s % 10 - 1), min(10, s % 10 + 2)):
                if board[y][x] != 9:
                    board[y][x] = board[y][x] + 1


clicked = set()
last_game = None


def grid_click(board, row, col, window):
    global last_game
    # start counting again when it is a new game
    if last_game != (window, str(board)):
        last_game = (window, str(board))
        clicked.clear()
    if board[row][col] == 9:
        window.show_message("You hit a mine")
        return
    window.set_text(row, col, board[row][col])
    clicked.add((row, col))
    if len(clicked) == 100 - sum(line.count(9) for line in board):
        window.show_message("You win!")
