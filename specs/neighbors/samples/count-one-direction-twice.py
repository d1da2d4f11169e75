# Name:

def count_neighbors(mines, neighbors):
    ways = [(-1, -1), (-1, 0), (-1, 1),
            (0, -1), (0, 1),
            (1, 1), (1, 0), (1, 1)]
    for col in range(len(mines)):
        for row in range(len(mines[0])):
            neighbors[col][row] = 0
            for a, b in ways:
                if 0 <= col + a < len(mines) and 0 <= row + b < len(mines[0]):
                    if mines[col + a][row + b]:
                        neighbors[col][row] += 1


def uncover(neighbors, marked, uncovered, col, row):
    uncovered[col][row] = True
