# Name:
# Minesweeper

import random


def show_mines(board):
	for row in board:
		print(*row, sep="")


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
	for y in range(len(board)):
		for x in range(len(board[y])):
			if board[y][x] == 9:
				continue
			n = 0
			for row in board[max(0, y - 1):y + 2]:
				n += row[max(0, x - 1):x + 2].count(9)
			board[y][x] = n


def show_stats(board):
	results = []
	for value in range(0, 9):
		n = 0
		for row in board:
			n += row.count(value)
		results.append(str(value) + " tiles = " + str(n))
	print(", ".join(results))
