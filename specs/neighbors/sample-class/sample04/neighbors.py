# Name: Sample Student 04

def count_neighbors(mines, neighbors):
    for i in range(len(mines)):
        for j in range(len(mines[i])):
            howMany = 0
            for a in range(i - 1, i + 2):
                for b in range(j - 1, j + 2):
                    if a >= 0 and b >= 0 and a < len(mines) and b < len(mines[i]):
                        if mines[a][b] == True:
                            howMany += 1
            neighbors[i][j] = howMany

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
