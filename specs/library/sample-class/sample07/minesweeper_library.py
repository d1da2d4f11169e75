# Name: Sample Student 07
# CS 101, week 6

import sys
from random import randint


def show_mines(board):
  lines = []
  for row in board:
    lines.append("".join(map(str, row)))
  sys.stdout.write("\n".join(lines))


def place_mines(board):
  height = len(board)
  width = len(board[0])
  spots = set()
  while len(spots) < 1 + height * width // 10:
    spots.add((randint(0, height - 1), randint(0, width - 1)))
  for y, x in spots:
    board[y][x] = 9


def calculate_clues(board):
  bombs = set()
  for y, row in enumerate(board):
    for x, value in enumerate(row):
      if value == 9:
        bombs.add((y, x))
  for y, row in enumerate(board):
    for x in range(len(row)):
      if (y, x) not in bombs:
        near = {(y + a, x + b) for a in (-1, 0, 1) for b in (-1, 0, 1)}
        row[x] = len(near & bombs)


def show_stats(board):
  tiles = []
  for row in board:
    tiles = tiles + row
  print(", ".join(f"{n} tiles = {tiles.count(n)}" for n in range(10)))
