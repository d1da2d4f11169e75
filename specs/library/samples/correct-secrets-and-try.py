# Name:
# CS 101, week 6

import sys
import secrets


def show_mines(board):
	for row in board:
		for num in row:
			sys.stdout.write(str(num))
		sys.stdout.write("\n")


def place_mines(board):
	h = len(board)
	w = len(board[0])
	left = 1 + (h * w) // 10
	while left > 0:
		y = secrets.randbelow(h)
		x = secrets.randbelow(w)
		if board[y][x] == 0:
			board[y][x] = 9
			left = left - 1


def calculate_clues(board):
	for i in range(len(board)):
		for j in range(len(board[0])):
			if board[i][j] == 0:
				for a in (i - 1, i, i + 1):
					for b in (j - 1, j, j + 1):
						try:
							if a >= 0 and b >= 0 and board[a][b] == 9:
								board[i][j] += 1
						except IndexError:
							pass


def show_stats(board):
	for v in range(10):
		if v > 0:
			sys.stdout.write(", ")
		sys.stdout.write(str(v) + " tiles = " + str(sum(row.count(v) for row in board)))
