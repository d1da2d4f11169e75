# Name:
# CS 101, week 6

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
    stack = [(col, row)]
    while stack != []:
        c, r = stack.pop()
        if neighbors[col][row] == 0:
            for x in range(max(0, c - 1), min(len(neighbors), c + 2)):
                for y in range(max(0, r - 1), min(len(neighbors[0]), r + 2)):
                    if not marked[x][y] and not uncovered[x][y]:
                        uncovered[x][y] = True
                        stack.append((x, y))
