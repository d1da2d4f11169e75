# Name:

import random


def show_mines(board):
	print("Here is the board:")
	for row in board:
		print("".join(str(x) for x in row))


def place_mines(board):
	rows = len(board)
	cols = len(board[0])
	total = 1 + rows * cols // 10
	placed = 0
	while placed < total:
		r = random.randint(0, rows - 1)
		c = random.randint(0, cols - 1)
		if board[r][c] != 9:
			board[r][c] = 9
			placed += 1


def calculate_clues(board):
	w = len(board[0])
	# copy with a ring of zeros around it
	big = [[0] * (w + 2)]
	for row in board:
		big.append([0] + row + [0])
	big.append([0] * (w + 2))
	for i in range(len(board)):
		for j in range(w):
			if board[i][j] == 0:
				around = big[i][j:j + 3] + big[i + 1][j:j + 3] + big[i + 2][j:j + 3]
				board[i][j] = around.count(9)


def show_stats(board):
	answer = ""
	for digit in range(0, 10):
		times = 0
		for row in board:
			times += row.count(digit)
		answer += "{} tiles = {}, ".format(digit, times)
	print(answer[:-2])
