# Name: Sample Student 01
# CS 101, week 6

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
    if col < 0 or row < 0 or col >= len(neighbors) or row >= len(neighbors[0]):
        return
    if uncovered[col][row] or marked[col][row]:
        return
    uncovered[col][row] = True
    if neighbors[col][row] == 0:
        for dc in [-1, 0, 1]:
            for dr in [-1, 0, 1]:
                uncover(neighbors, marked, uncovered, col + dc, row + dr)
