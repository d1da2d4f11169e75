# Name: Sample Student 07
# Minesweeper

def count_neighbors(mines, neighbors):
    cols = len(mines)
    rows = len(mines[0])
    for x in range(cols):
        for y in range(rows):
            for i in (x - 1, x, x + 1):
                for j in (y - 1, y, y + 1):
                    if i in range(cols) and j in range(rows) and (i, j) != (x, y):
                        if mines[i][j]:
                            neighbors[x][y] += 1


def uncover(neighbors, marked, uncovered, col, row):
    if col < 0 or row < 0 or col >= len(neighbors) or row >= len(neighbors[0]):
        return
    if uncovered[col][row] or marked[col][row]:
        return
    uncovered[col][row] = True
    if neighbors[col][row] == 0:
        for dc in [-1, 0, 1]:
            for dr in [-1, 0, 1]:
                uncover(neighbors, marked, uncovered, col + dc, row + dr)
