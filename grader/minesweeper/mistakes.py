"""The mistakes that several exercises share: in what is stored, and in the board's size.

A mistake is named for what the function does. It has a `place` only where something was seen to
happen on that line, or where an edit there was seen to work. `mistakes.toml` has the wording.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.edits.edit import Edit, Rank
from grader.feedback.finding import Finding, Place
from grader.feedback.source import Source, is_number
from grader.minesweeper import boards
from grader.minesweeper.boards import MINE, Shape, is_unchanged
from grader.minesweeper.showing import shape_words
from grader.sandbox.replies import Event
from grader.sandbox.scopes import names_in

if TYPE_CHECKING:  # correct code does not wait for this
    from grader.feedback.experiments import Experiments

Trial = Callable[[StudentFunction, Shape], Failure | None]

# These break their own rules and no others. Any other mistake may also account for checks that
# none claims: wrong counts on square boards, say, are wrong on thin boards too.
_CONTAINED = {
    "duplicate-mines",
    "not-random",
    "thin-boards",
    "show-separators",
    "show-list-repr",
    "show-line-breaks",
    "stats-format",
    "no-loss-message",
    "message-on-safe-square",
    "clue-not-shown",
    "mine-given-away",
}
_OF_SHAPES = ("rows-cols-mixed", "hardcoded-size")

_SQUARE = [(3, 3), (4, 4), (7, 7)]
_WIDE = [(3, 4), (3, 7)]
_TALL = [(4, 3), (7, 3)]
_THIN = [(1, 1), (1, 4), (4, 1)]
_NEARLY_THIN = [(2, 2), (2, 4), (4, 2)]
_SIZES = range(3, 31)  # from the smallest board with an inside, to the largest usual one
_MOST_SIZES = 6  # are tried in every pair
_LARGER_BY = 3  # so that a size in the code and the last index of that size are both too small


# Which checks a mistake accounts for. Each check notes on its failure the rule that it applied.


def claiming(experiments: Experiments[Any], finding: Finding, *rules: str) -> Finding:
    """Gives the finding as one that accounts for the failed checks of these rules."""
    failed = experiments.failed
    return replace(finding, checks=tuple(id for id in failed if failed[id].rule in rules))


def shared_out(experiments: Experiments[Any], findings: list[Finding]) -> list[Finding]:
    """Gives each unclaimed check to its likeliest cause, if it has one.

    A mistake that is left with no visible check is not told, so hidden checks stay hidden.
    """
    if any(finding.checks is None for finding in findings):
        return findings
    claims = [list(finding.checks or ()) for finding in findings]
    for id, failure in experiments.failed.items():
        position = _likeliest_cause(findings, failure)
        if position is not None and not any(id in claim for claim in claims):
            claims[position].append(id)
    shared = []
    for finding, claim in zip(findings, claims, strict=True):
        if claim:
            shared.append(replace(finding, checks=tuple(claim)))
    return shared


def _likeliest_cause(findings: list[Finding], failure: Failure) -> int | None:
    """A crash goes with a mistake that crashes. Mistakes of shape are the last to be blamed."""
    for position, finding in enumerate(findings):
        if failure.fault and finding.failure and finding.failure.fault and finding.checks:
            return position
    for position, finding in enumerate(findings):
        if finding.id not in _CONTAINED and finding.id not in _OF_SHAPES:
            return position
    for position, finding in enumerate(findings):
        if finding.id in _OF_SHAPES and finding.checks:
            return position
    return None


# What a function does to the lists that it is given


def place_of(event: Event) -> Place:
    """Gives the line of a watched event."""
    return Place(event.file, event.line)


def cells(grid: Any) -> list[Any]:
    """Lists what a grid holds, whatever student code has made of it."""
    if type(grid) not in (list, tuple):
        return []
    found: list[Any] = []
    for row in grid:
        if type(row) in (list, tuple):
            found += row
        else:
            found.append(row)
    return found


def changed_input(experiments: Experiments[Any], failure: Failure, read_only: int) -> Finding:
    """Finds the line that changes one of the first `read_only` arguments."""
    given = experiments.task.arguments(failure.case)[:read_only]

    def is_changed(arguments: list[Any]) -> bool:
        return not all(map(is_unchanged, arguments, given))

    place = experiments.line_that_changes(failure.case, is_changed)
    return Finding("changes-input", failure, place=place)


def wrong_type(experiments: Experiments[Any], failure: Failure, position: int) -> Finding:
    """Finds the line that stores something other than an int in the argument at `position`."""

    def holds_other_types(arguments: list[Any]) -> bool:
        return any(type(cell) is not int for cell in cells(arguments[position]))

    place = experiments.line_that_changes(failure.case, holds_other_types)
    return Finding("wrong-cell-type", failure, place=place)


def first_store(experiments: Experiments[Any], case: Any) -> Place | None:
    """Finds the line that first writes into an empty board."""

    def is_written(arguments: list[Any]) -> bool:
        return any(cell != 0 for cell in cells(arguments[0]))

    return experiments.line_that_changes(case, is_written)


def line_that_loses_a_mine(experiments: Experiments[Any], case: Any) -> Place | None:
    """Finds the line that writes over a mine, whether that was given or placed."""
    so_far = _mine_positions(experiments.task.arguments(case)[0])

    def has_lost_one(arguments: list[Any]) -> bool:
        now = _mine_positions(arguments[0])
        so_far.update(now)
        return now != so_far

    return experiments.line_that_changes(case, has_lost_one)


def _mine_positions(grid: Any) -> set[int]:
    return {position for position, cell in enumerate(cells(grid)) if cell == MINE}


def work_in_a_copy(
    experiments: Experiments[Any], failure: Failure, position: int
) -> Finding | None:
    """For a function that left its argument alone: finds another grid with the result in it."""
    given = experiments.task.arguments(failure.case)
    outcome = experiments.watch(failure.case)
    ends = [event for event in outcome.events if event.kind == "returned"]
    if not ends or outcome.fault or outcome.args[position] != given[position]:
        return None
    variables = ends[-1].detail
    results = [name for name in variables if _is_result(variables[name], given, position)]
    parameter = experiments.source.parameters[position : position + 1]
    place = _assignment_to(experiments, parameter)
    if _is_result(outcome.returned, given, position):
        place = place or place_of(ends[-1])
    elif results:
        place = place or _assignment_to(experiments, results)
    else:
        place = _assignment_to(experiments, _loop_variables_with_lists(experiments, variables))
        if not place:
            return None
    return Finding("returns-new-board", failure, place=place, is_settled=place is not None)


def _is_result(value: Any, given: list[Any], position: int) -> bool:
    """A grid that is at least as large as the argument, and has something new in it."""
    target = given[position]
    if type(value) is not list or len(value) < len(target):
        return False
    if type(value[0]) is not list or len(value[0]) < len(target[0]):
        return False
    return value not in given and any(cell != 0 for cell in cells(value))


def _loop_variables_with_lists(
    experiments: Experiments[Any], variables: dict[str, Any]
) -> list[str]:
    names: set[str] = set()
    for _, loop in experiments.source.find(ast.For):
        names |= names_in(loop.target)
    return [name for name in names if type(variables.get(name)) is list]


def _assignment_to(experiments: Experiments[Any], names: Collection[str]) -> Place | None:
    for place, assignment in experiments.source.find(ast.Assign):
        target = assignment.targets[0]
        if isinstance(target, ast.Name) and target.id in names:
            return place
    return None


def wrap(experiments: Experiments[Any], failure: Failure) -> Finding | None:
    """Explains a failure in which an index was seen to be negative."""
    events = experiments.negative_indexes(failure.case)
    if not events:
        return None
    source, place = experiments.source, place_of(events[0])
    for index in source.at(place, ast.Subscript):
        helper = source.enclosing(index, ast.FunctionDef)
        callers = helper and trusted_callers(helper.name, source)
        if callers:
            return Finding("negative-index-wrap", failure, suspects=callers)
    return Finding("negative-index-wrap", failure, place=place)


def trusted_callers(name: str, source: Source) -> tuple[Place, ...]:
    """Gives the lines that call a helper, if there are several and it leaves the bounds to them."""
    helper, callers = source.defined_functions.get(name), source.calls(name)
    if helper is None or len(callers) < 2:
        return ()
    if any(isinstance(node, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for node in ast.walk(helper)):
        return ()
    return tuple(callers)


def exit_that_cuts_short(
    experiments: Experiments[Any], is_mended: Callable[[StudentFunction], bool]
) -> Place | None:
    """Finds a `break` or `return` in a loop, without which the function passes the test."""
    for place, statement in experiments.source.find(ast.stmt):
        if isinstance(statement, ast.Break | ast.Return) and experiments.source.loops_around(place):
            value = getattr(statement, "value", None) or ast.Constant(None)
            going_on: dict[ast.AST, list[str]] = {statement: [ast.unparse(value), "continue"]}
            function = experiments.with_edit(Edit(Rank.HABIT, "stops-early", statement, going_on))
            if function and is_mended(function):
                return place
    return None


# Which shapes of board a function can handle


class Sizes:
    """Tries a function on boards of many shapes, each with a `trial` that suits its kind."""

    def __init__(self, experiments: Experiments[Any], trial: Trial) -> None:
        self._experiments = experiments
        self._trial = trial
        self._failures: dict[Shape, Failure | None] = {}

    def one_size_only(self) -> tuple[Finding, Shape] | None:
        """Finds a size in the code at which it works, or does not crash, unlike at other sizes."""
        failures = self._failures_at(_SQUARE)
        if not failures:
            return None
        written = _written_sizes(self._experiments.source)
        lengths = list(written)[:_MOST_SIZES]
        for shape in sorted(sorted(product(lengths, lengths)), key=sum):
            if self._is_made_for(shape):
                numbers = written[shape[0]] + written[shape[1]]
                place = self._line_of_the_size(shape, numbers)
                return Finding("hardcoded-size", failures[0], self._works_for(shape), place), shape
        return None

    def mistakes(self) -> list[Finding]:
        """Names a mistake that shows on oblong or thin boards.

        If square boards are wrong as well, only a new crash tells of the shape.
        """
        square = self._failures_at(_SQUARE)
        square += filter(_is_squarely_wrong, self._experiments.failures)
        if any(failure.fault for failure in square):
            return []

        def telling(shapes: list[Shape]) -> list[Failure]:
            return [each for each in self._failures_at(shapes) if overruns(each) or not square]

        wide, tall = telling(_WIDE), telling(_TALL)
        if wide or tall:
            return [self._mixed(wide, tall, are_squares_right=not square)]
        thin = telling(_THIN)
        if thin and not telling(_NEARLY_THIN):
            return [self._thin(thin[0])]
        return []

    def built_in_limit(self) -> list[Finding]:
        """Finds a number in the code which, made far larger, mends a failure on a large board."""
        large = {}
        for id, failure in self._experiments.failed.items():
            if max(shape_of_case(failure.case)) > max(_SQUARE[-1]):
                large[id] = failure
        if not large or self._failure_at(_SQUARE[0]):
            return []
        first = next(iter(large.values()))
        for repair in self._experiments.mending(first):
            if repair.edit.mistake == "hardcoded-size":
                number = ast.unparse(repair.edit.subject)
                seen = f"The number {number} in your code acts as a limit here."
                return [Finding("hardcoded-size", first, seen, repair.place, checks=tuple(large))]
        return []

    def _failure_at(self, shape: Shape) -> Failure | None:
        if shape not in self._failures:
            self._failures[shape] = self._trial(self._experiments.function, shape)
        return self._failures[shape]

    def _failures_at(self, shapes: list[Shape]) -> list[Failure]:
        return list(filter(None, map(self._failure_at, shapes)))

    def _is_made_for(self, shape: Shape) -> bool:
        rows, cols = shape
        here = self._failure_at(shape)
        if not here:
            return bool(self._failure_at((rows + _LARGER_BY, cols + _LARGER_BY)))
        smaller = [(rows - 1, cols - 1), (2, 2)]
        return not here.fault and all(overruns(self._failure_at(other)) for other in smaller)

    def _works_for(self, shape: Shape) -> str:
        if self._failure_at(shape):
            return ""
        rows, cols = shape
        others = [(rows - 1, cols - 1), (rows + 1, cols + 1), *_SQUARE]
        if all(self._failure_at(other) for other in others if other != shape):
            return f"It works for one size of board only, of those tried: {shape_words(shape)}."
        return f"It is right on a board of {shape_words(shape)}."

    def _line_of_the_size(self, shape: Shape, numbers: list[ast.Constant]) -> Place | None:
        """Adds 1 to the numbers, on one line or on all, and sees if the size moves with them."""
        source = self._experiments.source
        lines: dict[Place, list[ast.Constant]] = defaultdict(list)
        for number in numbers:
            lines[source.place_of(number)].append(number)
        for group in (*lines.values(), numbers):
            larger: dict[ast.AST, str] = {each: f"{each.value!r} + 1" for each in group}
            edit = Edit(Rank.HABIT, "hardcoded-size", group[0], larger)
            function = self._experiments.with_edit(edit)
            if function and self._suits_a_larger_board(function, shape):
                return source.place_of(group[0])
        return None

    def _suits_a_larger_board(self, function: StudentFunction, shape: Shape) -> bool:
        rows, cols = shape
        if self._failure_at(shape):  # it has another mistake too, so only its crashes tell
            return overruns(self._trial(function, shape))
        for larger in ((rows + 1, cols + 1), (rows + 1, cols), (rows, cols + 1)):
            if self._failure_at(larger) and not self._trial(function, larger):
                return True
        return False

    def _mixed(self, wide: list[Failure], tall: list[Failure], are_squares_right: bool) -> Finding:
        crashes = [failure for failure in wide + tall if failure.fault]
        failure = (crashes + wide + tall)[0]

        def is_mended(function: StudentFunction) -> bool:
            for shape in (shape_of_case(failure.case), *_WIDE, *_TALL):
                remaining = self._trial(function, shape)
                if remaining and (are_squares_right or remaining.fault):
                    return False
            return True

        checks = []
        for id, failed in self._experiments.failed.items():
            rows, cols = shape_of_case(failed.case)
            if rows != cols or failed.rule == "thin":
                checks.append(id)
        seen = "It crashes like this on none of the square boards that were tried."
        if are_squares_right:
            seen = self._which_oblongs(bool(wide), bool(tall))
        return Finding("rows-cols-mixed", failure, seen, checks=tuple(checks), is_mended=is_mended)

    def _which_oblongs(self, fails_wide: bool, fails_tall: bool) -> str:
        """The checks tried other boards than the trials did, and their failures count too."""
        for failure in self._experiments.failures:
            rows, cols = shape_of_case(failure.case)
            if rows == cols:
                return ""
            fails_wide = fails_wide or cols > rows
            fails_tall = fails_tall or rows > cols
        which = "not square"
        if not fails_tall:
            which = "wider than it is tall"
        if not fails_wide:
            which = "taller than it is wide"
        return f"On the boards that were tried, it goes wrong only when the board is {which}."

    def _thin(self, failure: Failure) -> Finding:
        checks = []
        for id, failed in self._experiments.failed.items():
            if min(shape_of_case(failed.case)) == 1:
                checks.append(id)
        seen = "On the boards that were tried, this happens only with one row or one column."
        fault, place = failure.fault, None
        if fault and fault.file and fault.line:
            place = Place(fault.file, fault.line)
        return Finding("thin-boards", failure, seen, self._own(place), checks=tuple(checks))

    def _own(self, place: Place | None) -> Place | None:
        """Keeps a line only if it is in the graded function. A helper may be right, but misused."""
        source = self._experiments.source
        for node in source.at(place, ast.AST):
            if source.function in source.lineage(node):
                return place
        return None


def shape_of_case(case: Any) -> Shape:
    """Gives the shape of a board, a deal or a dig."""
    shape: Shape = getattr(case, "shape", None) or boards.shape_of(case)
    return shape


def overruns(failure: Failure | None) -> bool:
    """Says whether a failure is an index out of range."""
    return bool(failure and failure.fault and failure.fault.type == "IndexError")


def _is_squarely_wrong(failure: Failure) -> bool:
    """A placer's failures come by chance, so they say nothing about the shape."""
    rows, cols = shape_of_case(failure.case)
    return rows == cols > 2 and failure.rule not in ("count", "exact", "variety", "reach")


def _written_sizes(source: Source) -> dict[int, list[ast.Constant]]:
    """The sizes that numbers in the code may stand for: themselves, or one more."""
    exact: dict[int, list[ast.Constant]] = defaultdict(list)
    last_indexes: dict[int, list[ast.Constant]] = defaultdict(list)
    for _, number in source.find(ast.Constant):
        value = number.value
        if type(value) is not int or not could_be_a_size(number, source):
            continue
        if value in _SIZES:
            exact[value].append(number)
        # A 2 is usually the end of a step's range. In a comparison it may be a last index.
        is_compared = isinstance(source.parent(number), ast.Compare)
        if value in _SIZES or (value == 2 and is_compared):
            last_indexes[value + 1].append(number)
    for size, numbers in last_indexes.items():
        exact[size] += numbers
    return exact


def could_be_a_size(number: ast.Constant, source: Source) -> bool:
    """Says whether a number in the code is neither an index nor the 9 of a mine."""
    match source.parent(number):
        case ast.Subscript():
            return False
        case ast.Assign() | ast.Compare(ops=[ast.Eq() | ast.NotEq(), *_]):
            return not is_number(number, MINE)
    return True
