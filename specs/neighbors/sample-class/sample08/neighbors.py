# Name: Sample Student 08
# Lab section B

def count_neighbors(mines, neighbors):
    for c in range(1, len(mines) - 1):
        for r in range(1, len(mines[0]) - 1):
            around = [mines[c-1][r-1], mines[c][r-1], mines[c+1][r-1], mines[c-1][r],
                      mines[c+1][r], mines[c-1][r+1], mines[c][r+1], mines[c+1][r+1]]
            neighbors[c][r] = around.count(True)


def uncover(neighbors, marked, uncovered, col, row):
    uncovered[col][row] = True
