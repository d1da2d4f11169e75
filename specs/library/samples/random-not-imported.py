# Name:

def show_mines(board):
  i = 0
  while i < len(board):
    j = 0
    while j < len(board[i]):
      print(board[i][j], end='')
      j += 1
    print('')
    i += 1


def place_mines(board):
  cols = len(board[0])
  squares = len(board) * cols
  picks = random.sample(range(squares), 1 + squares // 10)
  for p in picks:
    board[p // cols][p % cols] = 9


def clue_for(board, row, col):
  if board[row][col] == 9:
    return 9
  total = 0
  for r in range(max(row - 1, 0), min(row + 2, len(board))):
    for c in range(max(col - 1, 0), min(col + 2, len(board[0]))):
      if board[r][c] == 9:
        total += 1
  return total


def calculate_clues(board):
  for row in range(len(board)):
    board[row] = [clue_for(board, row, col) for col in range(len(board[0]))]


def show_stats(board):
  answer = ""
  for digit in range(0, 10):
    times = 0
    for row in board:
      times += row.count(digit)
    answer += "{} tiles = {}, ".format(digit, times)
  print(answer[:-2])
