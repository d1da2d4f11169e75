"""Mistakes in answering a click."""

import ast

from grader.diagnosis.finding import Finding, Place
from grader.diagnosis.lab import Lab
from grader.minesweeper.boards import MINE, mines_of
from grader.minesweeper.clicking import Game
from grader.sandbox.failure import Failure


def explain(lab: Lab[Game]) -> list[Finding]:
    board = lab.failures[0].case.board
    # Squares whose mirror image across the diagonal differs, so that swapped indexes show.
    clues = [(r, c) for r, line in enumerate(board) for c, v in enumerate(line) if 0 < v < MINE and board[c][r] != v]
    safe, mine = Game(board, (clues[0],)), Game(board, (mines_of(board)[0],))
    if any(failure.fault for failure in lab.failures):
        return []
    if _is_swapped(lab, board, [(r, c) for r, c in clues if 0 < board[c][r] < MINE][:4]):
        swapped = lab.source.first(ast.Subscript, lambda node: ast.unparse(node).endswith(_backwards(lab)))
        return [Finding("rows-cols-mixed", place=swapped or _call(lab, safe, "set_text"))]
    found = []
    for failure in lab.failures:
        game = failure.case
        if failure.way == "no-message":
            found.append(
                Finding("no-loss-message", failure, guess=_unmet_test(lab, mine) or _only_for(lab, mine, safe))
            )
        elif failure.way == "message":
            found.append(Finding("message-on-safe-square", failure, guess=_call(lab, game, "show_message")))
        elif failure.way == "clue":
            guess = _call(lab, game, "set_text") or _only_for(lab, game, mine)
            found.append(Finding("clue-not-shown", failure, guess=guess))
            found += _also_a_message(lab, safe, failure)
    return found


def _calls(lab: Lab[Game], game: Game) -> list[list[object]]:
    outcome = lab.task.attempt(lab.function, game)
    calls = [] if outcome.fault or type(outcome.args[3]) is not list else outcome.args[3]
    return [call for call in calls if type(call) is list and call]


def _is_swapped(lab: Lab[Game], board: tuple[tuple[int, ...], ...], clicks: list[tuple[int, int]]) -> bool:
    def mirrors(row: int, col: int) -> bool:
        calls = [tuple(map(str, call[1:])) for call in _calls(lab, Game(board, ((row, col),)))]
        mirrored = [(col, row, board[row][col]), (row, col, board[col][row]), (col, row, board[col][row])]
        return any(tuple(map(str, call)) in calls for call in mirrored)

    return bool(clicks) and all(mirrors(*click) for click in clicks)


def _backwards(lab: Lab[Game]) -> str:
    return "[{1}][{0}]".format(*lab.source.parameters[1:3]) if len(lab.source.parameters) > 2 else "?"


def _also_a_message(lab: Lab[Game], safe: Game, failure: Failure) -> list[Finding]:
    if not any(call[0] == "show_message" for call in _calls(lab, safe)):
        return []
    seen = "It shows a message for a safe square too."
    return [Finding("message-on-safe-square", failure, seen, _call(lab, safe, "show_message"))]


def _call(lab: Lab[Game], game: Game, method: str) -> Place | None:
    run = lab.lines_run(game)
    return next((place for place in lab.source.calls(method) if place in run), None)


def _unmet_test(lab: Lab[Game], game: Game) -> Place | None:
    """An `if` that ran, and kept the message from being shown."""
    guards = lab.source.places(ast.If, lambda node: any("show_message" in ast.unparse(line) for line in node.body))
    return next((place for place in lab.lines_run(game) if place in guards), None)


def _only_for(lab: Lab[Game], game: Game, other: Game) -> Place | None:
    shared = lab.lines_run(other)
    own = [place for place in lab.lines_run(game) if place not in shared]
    printing = [place for place in own if place in lab.source.calls("print")]
    return (printing or own)[-1] if own else None
