# Name: Sample Student 06
# Minesweeper

from collections import deque


AROUND = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)]


def count_neighbors(mines, neighbors):
  spots = {(c, r) for c in range(len(mines)) for r in range(len(mines[0])) if mines[c][r]}
  for c in range(len(mines)):
    column = []
    for r in range(len(mines[0])):
      column.append(len([1 for a, b in AROUND if (c + a, r + b) in spots]))
    neighbors[c] = column
  return neighbors


def uncover(neighbors, marked, uncovered, col, row):
  uncovered[col][row] = True
  queue = deque([(col, row)])
  while queue:
    c, r = queue.popleft()
    if neighbors[c][r] != 0:
      continue
    for nc in (c - 1, c, c + 1):
      for nr in (r - 1, r, r + 1):
        if 0 <= nc < len(neighbors) and 0 <= nr < len(neighbors[0]):
          if not uncovered[nc][nr] and not marked[nc][nr]:
            uncovered[nc][nr] = True
            queue.append((nc, nr))
