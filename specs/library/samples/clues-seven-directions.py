# Name:

import random


def show_mines(board):
  for row in board:
    line = ""
    for square in row:
      line = line + str(square)
    print(line)


def place_mines(board):
  cols = len(board[0])
  area = len(board) * cols
  for i in range(1 + area // 10):
    n = random.randint(0, area - 1)
    while board[n // cols][n % cols] == 9:
      n = (n + 1) % area
    board[n // cols][n % cols] = 9


def calculate_clues(board):
  moves = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, 0), (1, 1)]
  for row in range(len(board)):
    for col in range(len(board[0])):
      if board[row][col] == 0:
        for move in moves:
          r = row + move[0]
          c = col + move[1]
          if r in range(len(board)) and c in range(len(board[0])) and board[r][c] == 9:
            board[row][col] += 1


def show_stats(board):
  t = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  for i in range(len(board)):
    for j in range(len(board[i])):
      t[board[i][j]] += 1
  print(f"0 tiles = {t[0]}, 1 tiles = {t[1]}, 2 tiles = {t[2]}, 3 tiles = {t[3]}, 4 tiles = {t[4]}, 5 tiles = {t[5]},")
  print(f"6 tiles = {t[6]}, 7 tiles = {t[7]}, 8 tiles = {t[8]}, 9 tiles = {t[9]}")
