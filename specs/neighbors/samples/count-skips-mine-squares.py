# Name:

def count_neighbors(mines, neighbors):
    for col in range(len(mines)):
        for row in range(len(mines[0])):
            if mines[col][row]:
                continue
            near = 0
            for c in range(max(col - 1, 0), min(col + 2, len(mines))):
                for r in range(max(row - 1, 0), min(row + 2, len(mines[0]))):
                    if mines[c][r] and (c, r) != (col, row):
                        near += 1
            neighbors[col][row] = near


def uncover(neighbors, marked, uncovered, col, row):
    uncovered[col][row] = True
