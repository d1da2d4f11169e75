# Name:

import random


def show_mines(board):
	rows = ["".join(str(n) for n in row) for row in board]
	picture = "\n".join(rows)
	print(picture)
	return picture


def place_mines(board):
	everywhere = [(r, c) for r in range(len(board)) for c in range(len(board[0]))]
	chosen = random.sample(everywhere, 1 + len(everywhere) // 10)
	for r, c in chosen:
		board[r][c] = 9
	return len(chosen)


def calculate_clues(board):
	old = [row[:] for row in board]
	for r in range(len(old)):
		for c in range(len(old[0])):
			if old[r][c] == 0:
				for i in range(r - 1, r + 2):
					for j in range(c - 1, c + 2):
						if i in range(len(old)) and j in range(len(old[0])):
							board[r][c] += old[i][j] // 9
	return board


def show_stats(board):
	counts = [sum(row.count(n) for row in board) for n in range(10)]
	print(", ".join(f"{n} tiles = {counts[n]}" for n in range(10)))
	return counts
