# Name:
# Lab section B

import random


def show_mines(board):
	for row in board:
		print(*row, sep="")


def place_mines(board):
	free = [(y, x) for y in range(len(board)) for x in range(len(board[0]))]
	howMany = 1 + len(free) // 10
	for n in range(howMany):
		pick = random.choice(free)
		free.remove(pick)
		board[pick[0]][pick[1]] = 9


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
	for row in board:
		totals = [0] * 10
		for n in row:
			totals[n] = totals[n] + 1
	for n in range(9):
		print(n, "tiles =", totals[n], end=", ")
	print(9, "tiles =", totals[9])
