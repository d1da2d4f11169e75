# Name:
# Lab section B

def count_neighbors(mines, neighbors):
    for col in range(len(mines)):
        for row in range(len(mines[0])):
            first_col = max(col - 1, 0)
            last_col = min(col + 1, len(mines) - 1)
            last_row = min(row + 1, len(mines[0]) - 1)
            if row == 0:
                first_row = 1
            else:
                first_row = row - 1
            count = 0
            for c in range(first_col, last_col + 1):
                for r in range(first_row, last_row + 1):
                    if mines[c][r] and not (c == col and r == row):
                        count += 1
            neighbors[col][row] = count

def uncover(neighbors, marked, uncovered, col, row):
    todo = [[col, row]]
    while len(todo) > 0:
        x, y = todo.pop()
        if marked[x][y] == False and uncovered[x][y] == False:
            uncovered[x][y] = True
            if neighbors[x][y] == 0:
                for i in range(max(x - 1, 0), min(x + 2, len(neighbors))):
                    for j in range(max(y - 1, 0), min(y + 2, len(neighbors[0]))):
                        todo.append([i, j])
