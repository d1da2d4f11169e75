# Name:

import sys
from random import randint


def show_mines(board):
  for row in board:
    for num in row:
      sys.stdout.write(str(num))
    sys.stdout.write("\n")


def place_mines(board):
  height = len(board)
  width = len(board[0])
  spots = set()
  while len(spots) < 1 + height * width // 10:
    spots.add((randint(0, height - 1), randint(0, width - 1)))
  for y, x in spots:
    board[y][x] = 9


OFFSETS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def calculate_clues(board):
  for r in range(len(board)):
    for c in range(len(board[0])):
      if board[r][c] == 0:
        for dr, dc in OFFSETS:
          if not (0 <= r + dr < len(board) and 0 <= c + dc < len(board[0])):
            break
          if board[r + dr][c + dc] == 9:
            board[r][c] += 1


def show_stats(board):
  answer = ""
  for digit in range(0, 10):
    times = 0
    for row in board:
      times += row.count(digit)
    answer += "{} tiles = {}, ".format(digit, times)
  print(answer[:-2])
