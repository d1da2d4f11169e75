# Name: Sample Student 02

def count_neighbors(mines, neighbors):
	for col in range(len(mines)):
		for row in range(len(mines[0])):
			n = 0
			for dc in [-1, 0, 1]:
				for dr in [-1, 0, 1]:
					if dc == 0 and dr == 0:
						continue
					if col + dc < len(mines) and row + dr < len(mines[0]):
						if mines[col + dc][row + dr]:
							n += 1
			neighbors[col][row] = n


def uncover(neighbors, marked, uncovered, col, row):
	uncovered[col][row] = True
