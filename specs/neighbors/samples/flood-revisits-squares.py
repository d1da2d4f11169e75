# Name:

def count_neighbors(mines, neighbors):
    for x in range(len(mines)):
        for y in range(len(mines[0])):
            neighbors[x][y] = 0
    for x in range(len(mines)):
        for y in range(len(mines[0])):
            if mines[x][y] == True:
                for i in range(max(x - 1, 0), min(x + 2, len(mines))):
                    for j in range(max(y - 1, 0), min(y + 2, len(mines[0]))):
                        if i != x or j != y:
                            neighbors[i][j] += 1

def uncover(neighbors, marked, uncovered, col, row):
    uncovered[col][row] = True
    if neighbors[col][row] == 0:
        for c in range(col - 1, col + 2):
            for r in range(row - 1, row + 2):
                if 0 <= c < len(marked) and 0 <= r < len(marked[0]):
                    if (c, r) != (col, row) and not marked[c][r]:
                        uncover(neighbors, marked, uncovered, c, r)
