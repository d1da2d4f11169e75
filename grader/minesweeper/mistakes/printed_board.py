"""Mistakes in printing a board."""

import ast
import re

from grader.feedback.experiments import Experiments
from grader.feedback.finding import Finding
from grader.minesweeper import boards
from grader.minesweeper.boards import Board
from grader.minesweeper.mistakes import landmarks
from grader.minesweeper.mistakes.printing import Printout, explain_printer
from grader.minesweeper.printed_text import digits_of, has_letters, lines_of
from grader.minesweeper.printing import Printing

_START_OF_A_LIST = re.compile(r"[\[(]'?[0-9]'?,")
_BETWEEN_DIGITS = re.compile(r"[0-9]([^0-9\n]+)[0-9]")


def explain(experiments: Experiments[Printing]) -> list[Finding]:
    """Names the mistakes of a function that prints a board."""
    return explain_printer(experiments, _read)


def _read(printout: Printout) -> list[Finding]:
    """Finds which board the text does show, and then judges the form by that."""
    task, source = printout.experiments.task, printout.source
    if task.has_content(printout.board, printout.text):
        return _form_mistakes(printout, printout.board)
    turned = boards.frozen(boards.transposed(printout.board))
    if task.has_content(turned, printout.text):
        guess = source.first(ast.Subscript, landmarks.is_square) or source.first_call("zip")
        return [Finding("show-transposed", guess=guess), *_form_mistakes(printout, turned)]
    for part in printout.unfinished_boards():
        if task.has_content(part, printout.text):
            unfinished = printout.stops_early("The last rows or columns are missing.")
            return [unfinished, *_form_mistakes(printout, part)]
    return []


def _form_mistakes(printout: Printout, shown: Board) -> list[Finding]:
    digits = digits_of(printout.experiments.task.wanted(shown))
    rows, extra = [], []
    for line in lines_of(printout.text):
        if digits_of(line) and not has_letters(line):
            rows.append(line)
        else:
            extra.append(line)
    if len(rows) == len(shown) + 1 and digits_of("".join(rows[1:])) == digits:
        extra.append(rows.pop(0))  # column numbers
    found = []
    if extra or digits_of("".join(rows)) != digits:
        found.append(printout.extra_output(extra))
    failure = printout.experiments.failure_by("form")
    if any(map(_START_OF_A_LIST.search, rows)):
        return [*found, Finding("show-list-repr", failure, place=printout.line_that_prints(","))]
    gap = _BETWEEN_DIGITS.search("\n".join(rows))
    if gap:
        found.append(_separators(printout, gap[1]))
    if rows and len(rows) != len(shown):
        guess = printout.line_that_prints_digits()
        found.append(Finding("show-line-breaks", failure, guess=guess))
    return found


def _separators(printout: Printout, gap: str) -> Finding:
    failure = printout.experiments.failure_by("form")
    for place, constant in printout.source.find(ast.Constant):
        if constant.value == gap:
            return Finding("show-separators", failure, place=place)
    return Finding("show-separators", failure, place=printout.line_that_prints(gap))
