# Name:
# Minesweeper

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


def grid_click(board, row, col, window):
  value = board[row][col]
  if value == 9:
    for r in range(10):
      for c in range(10):
        if board[r][c] == 9:
          window.set_text(r, c, "*")
    window.show_message("BOOM")
  elif value == 0:
    window.set_text(row, col, "")
  else:
    window.set_text(row, col, str(value))
