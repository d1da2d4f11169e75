# Name:
# CS 101, week 6

from random import shuffle


def show_mines(board):
    print()
    text = ""
    for row in board:
        for n in row:
            text += str(n)
        text += "\n"
    print(text)

def place_mines(board):
    # list every square then mix them up
    squares = []
    for i in range(len(board)):
        for j in range(len(board[0])):
            squares.append([i, j])
    shuffle(squares)
    for k in range(len(squares) // 10 + 1):
        board[squares[k][0]][squares[k][1]] = 9

def calculate_clues(board):
    for i in range(len(board)):
        for j in range(len(board[0])):
            if board[i][j] == 0:
                for a in (i - 1, i, i + 1):
                    for b in (j - 1, j, j + 1):
                        try:
                            if a >= 0 and b >= 0 and board[a][b] == 9:
                                board[i][j] += 1
                        except IndexError:
                            pass

def show_stats(board):
    print()
    for n in range(10):
        total = sum([row.count(n) for row in board])
        if n == 9:
            print(n, "tiles =", total, " ")
        elif n == 5:
            print(n, "tiles =", total, end=", \n")
        else:
            print(n, "tiles =", total, end=", ")
    print()

test = [[0, 0, 0], [0, 9, 0]]
calculate_clues(test)
show_mines(test)
exit()
