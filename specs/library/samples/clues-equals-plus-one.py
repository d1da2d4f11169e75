# Name:

from random import randint


def show_mines(board):
	for r in range(len(board)):
		for c in range(len(board[r])):
			print(board[r][c], end="")
		print()


def place_mines(board):
	height = len(board)
	width = len(board[0])
	spots = set()
	while len(spots) < 1 + height * width // 10:
		spots.add((randint(0, height - 1), randint(0, width - 1)))
	for y, x in spots:
		board[y][x] = 9


def calculate_clues(board):
	for y in range(len(board)):
		for x in range(len(board[0])):
			if board[y][x] == 9:
				for i in range(max(0, y - 1), min(len(board), y + 2)):
					for j in range(max(0, x - 1), min(len(board[0]), x + 2)):
						if board[i][j] != 9:
							board[i][j] =+ 1


def show_stats(board):
	answer = ""
	for digit in range(0, 10):
		times = 0
		for row in board:
			times += row.count(digit)
		answer += "{} tiles = {}, ".format(digit, times)
	print(answer[:-2])
