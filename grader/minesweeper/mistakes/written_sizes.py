"""Mistakes in which a number in the code stands where the board's own size should."""

import ast
from collections import defaultdict
from itertools import product

from grader.checks.student import StudentFunction
from grader.feedback.finding import Finding, Place
from grader.feedback.source import Source, is_number
from grader.minesweeper.boards import MINE, Shape
from grader.minesweeper.mistakes import landmarks, repairs
from grader.minesweeper.mistakes.sizes import SQUARE, Sizes, overruns, shape_of_case
from grader.minesweeper.words import shape_words

Numbers = list[tuple[Place, ast.Constant]]

_SIZES = range(3, 31)  # from the smallest board with an inside, to the largest usual one
_MOST_SIZES = 6  # are tried in every pair
_LARGER_BY = 3  # so that a size in the code and the last index of that size are both too small
_LEAST_LIMIT = 5  # smaller numbers are steps to neighbors
_NO_LIMIT = 1001  # more than the squares of any board in the checks


def one_size_only(sizes: Sizes) -> tuple[Finding, Shape] | None:
    """Finds a size in the code at which it works, or does not crash, unlike at other sizes."""
    failures = sizes.failures_at(SQUARE)
    if not failures:
        return None
    written = _written_sizes(sizes.experiments.source)
    lengths = list(written)[:_MOST_SIZES]
    for shape in sorted(sorted(product(lengths, lengths)), key=sum):
        if _is_made_for(sizes, shape):
            seen = ""
            if not sizes.failure_at(shape):
                seen = _works_for(sizes, shape)
            place = _line_of_the_size(sizes, shape, written[shape[0]])
            return Finding("hardcoded-size", failures[0], seen, place), shape
    return None


def built_in_limit(sizes: Sizes) -> list[Finding]:
    """Finds a number in the code which, made larger, mends a check that failed on a large board."""
    experiments = sizes.experiments
    large = {}
    for id, failure in experiments.failed.items():
        if max(shape_of_case(failure.case)) > max(SQUARE[-1]):
            large[id] = failure
    if not large or sizes.failures_at(SQUARE[:1]):
        return []
    for (place, value), numbers in _possible_limits(experiments.source).items():
        edited = repairs.edited(experiments, repairs.renumbered(numbers, _NO_LIMIT))
        if not edited or sizes.trial(edited, SQUARE[0]):
            continue
        still_failed = experiments.checks_failed_by(edited)
        mended = tuple(id for id in large if id not in still_failed)
        if mended and still_failed.keys() <= experiments.failed.keys():
            seen = f"The number {value} in your code acts as a limit here."
            return [Finding("hardcoded-size", large[mended[0]], seen, place, checks=mended)]
    return []


def _is_made_for(sizes: Sizes, shape: Shape) -> bool:
    rows, cols = shape
    here = sizes.failure_at(shape)
    if not here:
        return bool(sizes.failure_at((rows + _LARGER_BY, cols + _LARGER_BY)))
    smaller = [(rows - 1, cols - 1), (2, 2)]
    return not here.fault and all(overruns(sizes.failure_at(other)) for other in smaller)


def _works_for(sizes: Sizes, shape: Shape) -> str:
    rows, cols = shape
    others = [(rows - 1, cols - 1), (rows + 1, cols + 1), *SQUARE]
    if all(sizes.failure_at(other) for other in others if other != shape):
        return f"It works for one size of board only, of those tried: {shape_words(shape)}."
    return f"It is right on a board of {shape_words(shape)}."


def _line_of_the_size(sizes: Sizes, shape: Shape, numbers: Numbers) -> Place | None:
    """Of several lines with that number, the first on which a larger one needs a larger board."""
    places = list(dict.fromkeys(place for place, _ in numbers))

    def overruns_now(function: StudentFunction) -> bool:
        return overruns(sizes.trial(function, shape))

    if len(places) > 1:
        for place, number in numbers:
            assert isinstance(number.value, int)
            changes = repairs.renumbered([(place, number)], number.value + 1)
            if repairs.passes(sizes.experiments, changes, overruns_now):
                return place
    return landmarks.only(places)


def _written_sizes(source: Source) -> dict[int, Numbers]:
    """The sizes that numbers in the code may stand for: themselves, or one more."""
    exact: dict[int, Numbers] = defaultdict(list)
    last_indexes: dict[int, Numbers] = defaultdict(list)
    compared = _compared_numbers(source)
    for place, number, value in _whole_numbers(source):
        if value in _SIZES:
            exact[value].append((place, number))
        if value in _SIZES or (value == _SIZES[0] - 1 and number in compared):
            last_indexes[value + 1].append((place, number))
    for size, numbers in last_indexes.items():
        exact[size] = sorted(exact[size] + numbers, key=_place_of)
    return exact


def _possible_limits(source: Source) -> dict[tuple[Place, int], Numbers]:
    limits: dict[tuple[Place, int], Numbers] = defaultdict(list)
    for place, number, value in _whole_numbers(source):
        if _LEAST_LIMIT <= value < _NO_LIMIT:
            limits[place, value].append((place, number))
    return limits


def _whole_numbers(source: Source) -> list[tuple[Place, ast.Constant, int]]:
    """The ints in the code, without those that are indexes or stand for a mine."""
    others = {node.slice for _, node in source.find(ast.Subscript)}
    for _, assignment in source.find(ast.Assign):
        if is_number(assignment.value, MINE):
            others.add(assignment.value)
    for _, test in source.find(ast.Compare):
        if isinstance(test.ops[0], ast.Eq | ast.NotEq):
            others.update(side for side in test.comparators if is_number(side, MINE))
    numbers = []
    for place, node in source.find(ast.Constant):
        if type(node.value) is int and node not in others:
            numbers.append((place, node, node.value))
    return numbers


def _compared_numbers(source: Source) -> set[ast.expr]:
    """A 2 is usually the end of a step's range. In a comparison it may be a last index."""
    compared = set()
    for _, test in source.find(ast.Compare):
        compared.update([test.left, *test.comparators])
    return compared


def _place_of(number: tuple[Place, ast.Constant]) -> Place:
    return number[0]
