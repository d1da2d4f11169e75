# Name: Sample Student 09
# Minesweeper

def count_neighbors(mines, neighbors):
	for c in range(len(mines)):
		for r in range(len(mines[c])):
			total = 0
			for column in mines[max(0, c - 1):c + 2]:
				total += sum(column[max(0, r - 1):r + 2])
			if mines[c][r]:
				total -= 1
			neighbors[c][r] = total


def uncover(neighbors, marked, uncovered, col, row):
	waiting = [(col, row)]
	while waiting:
		c, r = waiting.pop(0)
		if c < 0 or r < 0 or c >= len(neighbors) or r >= len(neighbors[0]):
			continue
		if uncovered[c][r]:
			continue
		uncovered[c][r] = True
		if neighbors[c][r] == 0:
			for i in [-1, 0, 1]:
				for j in [-1, 0, 1]:
					waiting.append((c + i, r + j))
