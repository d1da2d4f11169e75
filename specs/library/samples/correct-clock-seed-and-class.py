# Name:
# CS 101, week 6

import random
import time


def show_mines(board):
	"""Prints the board."""
	for row in board:
		print("".join([str(n) for n in row]))

def place_mines(board):
	random.seed(time.time())
	rows, cols = len(board), len(board[0])
	mines = 1 + rows * cols // 10
	while mines != 0:
		row = int(random.random() * rows)
		col = int(random.random() * cols)
		if board[row][col] == 9:
			continue
		board[row][col] = 9
		mines -= 1

class Field:
	def __init__(self, grid):
		self.grid = grid
		self.height = len(grid)
		self.width = len(grid[0])

	def has_mine(self, r, c):
		return r in range(self.height) and c in range(self.width) and self.grid[r][c] == 9

	def touching(self, r, c):
		return sum(self.has_mine(r + i, c + j) for i in (-1, 0, 1) for j in (-1, 0, 1))


def calculate_clues(board):
	field = Field(board)
	for r in range(field.height):
		for c in range(field.width):
			if not field.has_mine(r, c):
				board[r][c] = field.touching(r, c)

def show_stats(board):
	counts = [0] * 10
	for row in board:
		for value in row:
			counts[value] += 1
	parts = []
	for i in range(10):
		parts.append(str(i) + " tiles = " + str(counts[i]))
	print(", ".join(parts))
