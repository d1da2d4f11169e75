"""Mistakes in printing a board's statistics."""

import ast
import re
from collections.abc import Iterator

from grader.feedback.crash_values import bad_index
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Finding, Place
from grader.feedback.source import Source, called_name, is_number
from grader.minesweeper import expected
from grader.minesweeper.boards import MINE
from grader.minesweeper.mistakes.printing import (
    USUAL_SHAPE,
    Printout,
    explain_printer,
    varied_board,
)
from grader.minesweeper.printed_stats import mentions, stats_form
from grader.minesweeper.printed_text import has_letters, lines_of, numbers_of
from grader.minesweeper.printing import Printing

_VALUES = MINE + 1
_FEWEST_NUMBERS = 2 * (_VALUES - 1)  # a value and a count for all but one: less is no tally
_LABEL = re.compile(r"([0-9]) tiles =")


def explain(experiments: Experiments[Printing]) -> list[Finding]:
    """Names the mistakes of a function that prints how often each value occurs."""
    return explain_printer(experiments, _read) or _no_room_for_nines(experiments)


def _no_room_for_nines(experiments: Experiments[Printing]) -> list[Finding]:
    """A list or a dict of nine counts crashes at the first mine."""
    failure = experiments.failure_on([varied_board(USUAL_SHAPE)])
    if not failure or not failure.fault:
        return []
    fault = failure.fault
    is_short = fault.type == "KeyError" and fault.text == str(MINE)
    overrun = fault.type == "IndexError" and bad_index(fault, experiments.source)
    if overrun:
        _, index, items = overrun
        is_short = index == len(items) == MINE
    if not is_short:
        return []
    return [Finding("stats-omits-nine", failure, guess=_nine_items(experiments.source))]


def _read(printout: Printout) -> list[Finding]:
    task, board, text = printout.experiments.task, printout.board, printout.text
    if task.has_content(board, text):
        if task.has_form(board, text):
            return []
        return [_form_mistake(printout, list(range(_VALUES)))]
    found = _omissions(printout)
    if not found:
        if len(numbers_of(text)) < _FEWEST_NUMBERS:
            return []
        found = _wrong_counts(printout)
    values = list(map(int, _LABEL.findall(text)))
    if len(values) > _VALUES:
        return found  # the list is printed more than once, which its wording cannot explain
    if not values or not stats_form(values).fullmatch("\n".join(lines_of(text))):
        found.append(_form_mistake(printout, values))
    return found


def _omissions(printout: Printout) -> list[Finding]:
    """Whether the text is right for all but the values that do not occur, the mines, or both."""
    tallies = dict(enumerate(expected.tallies(printout.board)))
    occurring = {value: count for value, count in tallies.items() if count}
    no_zeros = Finding("stats-omits-zero-counts", guess=_filter(printout.source))
    no_nines = Finding("stats-omits-nine", guess=_nine_items(printout.source))
    if mentions(occurring, printout.text):
        return [no_zeros]
    if _mentions_all_but_the_mines(tallies, printout.text):
        return [no_nines]
    if _mentions_all_but_the_mines(occurring, printout.text):
        return [no_nines, no_zeros]
    return []


def _mentions_all_but_the_mines(tallies: dict[int, int], text: str) -> bool:
    safe = {value: count for value, count in tallies.items() if value != MINE}
    return mentions(safe, text) or mentions(safe | {MINE: 0}, text)


def _wrong_counts(printout: Printout) -> list[Finding]:
    task = printout.experiments.task
    if any(task.has_content(part, printout.text) for part in printout.unfinished_boards()):
        return [printout.stops_early("The last rows or columns are not counted.")]
    if printout.text.count("tiles") in (0, _VALUES - 1, _VALUES):  # it prints the list just once
        return [Finding("stats-wrong-tally")]
    return []


def _form_mistake(printout: Printout, values: list[int]) -> Finding:
    text, failure = printout.text, printout.experiments.failure_by("form")
    labelled = "\n".join(filter(_LABEL.search, lines_of(text)))
    if values and re.search(rf"(^|\n){stats_form(values).pattern}$", labelled):
        return printout.extra_output([line for line in lines_of(text) if not _LABEL.search(line)])
    well_worded = re.findall(r"(?<![0-9])[0-9] tiles = [0-9]", text)
    if values and len(well_worded) == len(values):  # only the commas are wrong
        guess = _commas(printout.source) or printout.line_that_prints_digits()
        return Finding("stats-format", failure, guess=guess)
    place = _printed_words(printout) or printout.line_that_prints_digits()
    return Finding("stats-format", failure, place=place)


def _strings(source: Source) -> Iterator[tuple[Place, str]]:
    """The strings that are written in the code, without its docstrings."""
    docstrings = {statement.value for _, statement in source.find(ast.Expr)}
    for place, constant in source.find(ast.Constant):
        if isinstance(constant.value, str) and constant not in docstrings:
            yield place, constant.value


def _commas(source: Source) -> Place | None:
    for place, text in _strings(source):
        if "," in text or ";" in text:
            return place
    return None


def _printed_words(printout: Printout) -> Place | None:
    for place, text in _strings(printout.source):
        is_wording = has_letters(text) or ":" in text or "=" in text
        if is_wording and text.strip("{}%d\n ") in printout.text:
            return place
    return None


def _filter(source: Source) -> Place | None:
    """The test for a count of zero, or else the last loop, over the values that were seen."""
    tests = source.places(ast.If, _tests_a_count)
    if len(tests) > 1:
        return None
    return max(tests or source.places(ast.AST, _loops_over_values), default=None)


def _tests_a_count(branch: ast.If) -> bool:
    match branch.test:
        case ast.Compare(ops=[operator, *_], comparators=[other, *_]):
            return is_number(other, 0, 1) and not isinstance(operator, ast.In | ast.NotIn)
    return True


def _loops_over_values(node: ast.AST) -> bool:
    if isinstance(node, ast.For):
        return "range" not in ast.unparse(node.iter)
    return isinstance(node, ast.ListComp | ast.GeneratorExp)


def _nine_items(source: Source) -> Place | None:
    return source.first(ast.AST, _has_nine_items)


def _has_nine_items(node: ast.AST) -> bool:
    match node:
        case ast.Call(args=[*_, end]):
            return called_name(node) == "range" and is_number(end, MINE)
        case ast.BinOp(op=ast.Mult(), right=times):
            return is_number(times, MINE)
        case ast.List(elts=items):
            return len(items) == MINE
    return False
