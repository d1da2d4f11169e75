# Name:

import random


def form_load(board):
  placed = 0
  while placed < 10:
    r = random.randint(0, 9)
    c = random.randint(0, 9)
    if board[r][c] != 9:
      board[r][c] = 9
      placed += 1
  for r in range(10):
    for c in range(10):
      if board[r][c] != 9:
        for i in range(r - 1, r + 2):
          for j in range(c - 1, c + 2):
            if 0 <= i <= 9 and 0 <= j <= 9 and board[i][j] == 9:
              board[r][c] += 1


def grid_click(board, row, col, window):
  for r in range(10):
    for c in range(10):
      window.set_text(r, c, board[r][c])
  window.show_message("Boom")
