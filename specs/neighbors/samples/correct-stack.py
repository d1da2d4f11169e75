# Name:
# Minesweeper

def count_neighbors(mines, neighbors):
    for c in range(len(mines)):
        for r in range(len(mines[c])):
            total = 0
            for column in mines[max(0, c - 1):c + 2]:
                total += sum(column[max(0, r - 1):r + 2])
            if mines[c][r]:
                total -= 1
            neighbors[c][r] = total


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
