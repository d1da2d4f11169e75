# Name:
# Minesweeper

import random


def show_mines(board):
  for row in board:
    line = ""
    for square in row:
      line = line + str(square)
    print(line)

def place_mines(board):
  w = len(board[0])
  n = len(board) * w
  for k in random.sample(range(n), n // 10 + 1):
    board[k // w][k % w] == 9

def calculate_clues(board):
  for i in range(len(board)):
    for j in range(len(board[0])):
      if board[i][j] == 0:
        for a in (i - 1, i, i + 1):
          for b in (j - 1, j, j + 1):
            try:
              if a >= 0 and b >= 0 and board[a][b] == 9:
                board[i][j] += 1
            except IndexError:
              pass

def show_stats(board):
  for k in range(10):
    amount = sum(row.count(k) for row in board)
    print(k, "tiles =", amount, end=", ")
  print()
