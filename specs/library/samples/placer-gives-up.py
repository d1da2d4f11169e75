# Name:
# CS 101, week 6

from random import randrange


def show_mines(board):
	i = 0
	while i < len(board):
		j = 0
		while j < len(board[i]):
			print(board[i][j], end='')
			j += 1
		print('')
		i += 1

def place_mines(board):
	w = len(board[0])
	area = len(board) * w
	left = area // 10 + 1
	for mine in range(left):
		for attempt in range(3):
			spot = randrange(area)
			if board[spot // w][spot % w] == 0:
				board[spot // w][spot % w] = 9
				break

def calculate_clues(board):
	w = len(board[0])
	# copy with a ring of zeros around it
	big = [[0] * (w + 2)]
	for row in board:
		big.append([0] + row + [0])
	big.append([0] * (w + 2))
	for i in range(len(board)):
		for j in range(w):
			if board[i][j] == 0:
				around = big[i][j:j + 3] + big[i + 1][j:j + 3] + big[i + 2][j:j + 3]
				board[i][j] = around.count(9)

def show_stats(board):
	answer = ""
	for digit in range(0, 10):
		times = 0
		for row in board:
			times += row.count(digit)
		answer += "{} tiles = {}, ".format(digit, times)
	print(answer[:-2])
