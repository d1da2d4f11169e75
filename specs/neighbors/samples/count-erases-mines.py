# Name:
# Minesweeper

def count_neighbors(mines, neighbors):
    for col in range(len(mines)):
        for row in range(len(mines[0])):
            # a square is not its own neighbor
            mines[col][row] = False
            total = 0
            for column in mines[max(0, col - 1):col + 2]:
                total += column[max(0, row - 1):row + 2].count(True)
            neighbors[col][row] = total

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
