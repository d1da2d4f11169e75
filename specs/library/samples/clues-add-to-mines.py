# Name:

import sys
import random


def show_mines(board):
	for row in board:
		for num in row:
			sys.stdout.write(str(num))
		sys.stdout.write("\n")


def mines_on(board):
	found = 0
	for row in board:
		found += row.count(9)
	return found


def place_mines(board):
	goal = 1 + len(board) * len(board[0]) // 10
	while mines_on(board) < goal:
		row = random.choice(board)
		row[random.randrange(len(row))] = 9


def calculate_clues(board):
	mines = []
	for r in range(len(board)):
		for c in range(len(board[0])):
			if board[r][c] == 9:
				mines.append((r, c))
	for r, c in mines:
		for y in range(max(0, r - 1), min(len(board), r + 2)):
			for x in range(max(0, c - 1), min(len(board[0]), c + 2)):
				if (y, x) != (r, c):
					board[y][x] += 1


def show_stats(board):
	for number in range(10):
		amount = 0
		for row in board:
			for tile in row:
				if tile == number:
					amount += 1
		print(number, "tiles =", amount)
