# Name:
# CS 101, week 6

def count_neighbors(mines, neighbors):
    for c in range(len(mines)):
        for r in range(len(mines[0])):
            neighbors[c][r] = int(mines[c][r])
    for c in range(len(mines)):
        for r in range(len(mines[0])):
            total = 0
            for x in range(max(0, c - 1), min(len(mines), c + 2)):
                for y in range(max(0, r - 1), min(len(mines[0]), r + 2)):
                    if (x, y) != (c, r):
                        total += neighbors[x][y]
            neighbors[c][r] = total


def uncover(neighbors, marked, uncovered, col, row):
    uncovered[col][row] = True
