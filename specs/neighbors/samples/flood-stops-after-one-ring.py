# Name:
# Lab section B

def mine_at(mines, c, r):
    if c < 0 or r < 0:
        return 0
    try:
        return int(mines[c][r])
    except IndexError:
        return 0


def count_neighbors(mines, neighbors):
    for c in range(len(mines)):
        for r in range(len(mines[0])):
            left = mine_at(mines, c-1, r-1) + mine_at(mines, c-1, r) + mine_at(mines, c-1, r+1)
            middle = mine_at(mines, c, r-1) + mine_at(mines, c, r+1)
            right = mine_at(mines, c+1, r-1) + mine_at(mines, c+1, r) + mine_at(mines, c+1, r+1)
            neighbors[c][r] = left + middle + right


def uncover(neighbors, marked, uncovered, col, row):
    uncovered[col][row] = True
    if neighbors[col][row] == 0:
        for c in range(max(0, col - 1), min(len(neighbors), col + 2)):
            for r in range(max(0, row - 1), min(len(neighbors[0]), row + 2)):
                if not marked[c][r]:
                    uncovered[c][r] = True
