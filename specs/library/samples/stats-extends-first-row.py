# Name:
# Minesweeper

from random import *


def show_mines(board):
	for r in range(len(board)):
		for c in range(len(board[r])):
			print(board[r][c], end="")
		print()


def place_mines(board):
	numRows=len(board)
	numCols=len(board[0])
	for i in range(1+int(numRows*numCols/10)):
		a=randrange(numRows)
		b=randrange(numCols)
		while board[a][b]==9:
			a=randrange(numRows)
			b=randrange(numCols)
		board[a][b]=9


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
	all_tiles = board[0]
	for i in range(1, len(board)):
		all_tiles += board[i]
	pieces = []
	for n in range(10):
		pieces.append(f"{n} tiles = {all_tiles.count(n)}")
	print(", ".join(pieces))
