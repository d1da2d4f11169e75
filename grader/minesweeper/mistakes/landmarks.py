"""Finds the lines of a student's code that play a known part, such as the list of directions."""

import ast

from grader.feedback.finding import Place
from grader.feedback.source import Source, called_name, is_number
from grader.sandbox.scopes import names_in

LOOPS_OVER_SQUARES = 2  # one for the rows and one for the columns; deeper ones visit neighbors

_SQUARES_IN_ONE_LOOK = 2  # the neighbor, and the square whose count goes up
_FEWEST_DIRECTIONS = 4
_BOUNDS_COMPARISONS = 3  # a test for being on the board makes four, or three if one is forgotten


def only(places: list[Place]) -> Place | None:
    """Gives the one line of a list. Of several, none is singled out."""
    if len(places) == 1:
        return places[0]
    return None


def outside_helpers(source: Source, place: Place | None) -> Place | None:
    """Keeps a line only if it is in the graded function. A helper may be right, but misused."""
    function, heading = source.function, source.heading
    if not (place and function and heading) or place.file != heading.file:
        return None
    if function.lineno <= place.line <= (function.end_lineno or 0):
        return place
    return None


def starts_of_counts(source: Source) -> dict[Place, bool]:
    """Finds the lines that set a count to 0, and says of each whether it runs for every square."""
    starts = {}
    for place, assignment in source.find(ast.Assign):
        if is_number(assignment.value, 0) and not _steers_a_loop(source, assignment.targets[0]):
            function = source.enclosing(assignment, ast.FunctionDef)
            takes_a_square = function is not None and len(function.args.args) > 2
            starts[place] = takes_a_square or len(source.loops_around(place)) >= LOOPS_OVER_SQUARES
    return starts


def what_is_counted(source: Source) -> Place | None:
    """Finds the line that decides what a neighbor adds: the test just above the sum, or the sum."""
    increment = only_increment(source)
    for place, branch in source.find(ast.If):
        first = branch.body[0]
        adds_one = isinstance(first, ast.AugAssign) and is_number(first.value, 1)
        if adds_one and Place(place.file, first.lineno) == increment:
            return place
    return increment


def only_increment(source: Source) -> Place | None:
    """Finds the line that adds to a count, if just one does."""

    def adds_to_a_count(addition: ast.AugAssign) -> bool:
        return not _steers_a_loop(source, addition.target)

    return only(source.places(ast.AugAssign, adds_to_a_count))


def store_of_one(source: Source) -> Place | None:
    """Finds a line that sets a square to 1."""
    for place, assignment in source.find(ast.Assign):
        if is_square(assignment.targets[0]) and ast.unparse(assignment.value) in ("1", "+1"):
            return place
    return None


def exclusive_tests(source: Source) -> Place | None:
    """Finds tests of squares of which only one can count: an `elif`, or an `or` between them."""
    branches = [node.orelse for _, node in source.find(ast.If)]
    for place, node in source.find(ast.If):
        is_either = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.Or)
        if (is_either or [node] in branches) and _tests_a_neighbor(node):
            return place
    return None


def list_of_directions(source: Source) -> Place | None:
    """Finds the list of steps to the neighbors, or the test that picks among them by distance."""
    lists = source.places(ast.expr, _could_hold_the_directions)
    return only(lists) or only(source.calls("abs"))


def wide_try(source: Source) -> Place | None:
    """Finds a `try` that holds more than the look at one neighbor."""
    for place, attempt in source.find(ast.Try):
        inside = [node for statement in attempt.body for node in ast.walk(statement)]
        has_loop = any(isinstance(node, ast.For | ast.While | ast.comprehension) for node in inside)
        if has_loop or len(attempt.body) > 1 or sum(map(is_square, inside)) > _SQUARES_IN_ONE_LOOK:
            return place
    return None


def trusting_helper(source: Source, place: Place) -> ast.FunctionDef | None:
    """Finds the helper that holds a line, if it leaves the bounds to its several callers."""
    for start, helper in source.find(ast.FunctionDef):
        holds_it = start.file == place.file and start.line <= place.line <= (helper.end_lineno or 0)
        if holds_it and len(source.calls(helper.name)) > 1 and _comparisons_of_size(helper) == 0:
            return helper
    return None


def only_bounds_test(source: Source) -> Place | None:
    """Finds the test for being on the board, if there is just one."""

    def tests_bounds(branch: ast.If) -> bool:
        return _comparisons_of_size(branch.test) >= _BOUNDS_COMPARISONS

    return only(source.places(ast.If, tests_bounds))


def range_from_one(source: Source) -> Place | None:
    """Finds a `range` that leaves out 0."""
    for place, call in source.find(ast.Call):
        if called_name(call) == "range" and len(call.args) > 1 and is_number(call.args[0], 1):
            return place
    return None


def loops_that_end_short(source: Source) -> list[Place]:
    """Finds the loops that run up to something minus 1."""
    return source.places(ast.stmt, _ends_short)


def _is_minus_one(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and is_number(node.right, 1)


def exits_from_loops(source: Source) -> list[Place]:
    """Finds each `break` and `return` that stands inside a loop."""
    exits = []
    for place, statement in source.find(ast.stmt):
        if isinstance(statement, ast.Break | ast.Return) and source.loops_around(place):
            exits.append(place)
    return exits


def _comparisons_of_size(tree: ast.AST) -> int:
    return sum(isinstance(node, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for node in ast.walk(tree))


def _tests_a_neighbor(branch: ast.If) -> bool:
    """Its test looks at a square, itself or through a call, and its body counts."""
    looks = any(isinstance(node, ast.Subscript | ast.Call) for node in ast.walk(branch.test))
    return looks and isinstance(branch.body[0], ast.AugAssign | ast.Assign | ast.If)


def _could_hold_the_directions(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.Tuple | ast.Set) and len(node.elts) >= _FEWEST_DIRECTIONS


def is_square(node: ast.AST) -> bool:
    """Says whether an expression has two indexes, as a square of a grid has."""
    return isinstance(node, ast.Subscript) and isinstance(node.value, ast.Subscript)


def _ends_short(loop: ast.stmt) -> bool:
    match loop:
        case ast.For(iter=ast.Call(args=[*_, end])):
            return _is_minus_one(end)
        case ast.While(test=ast.Compare(comparators=[*_, end])):
            return _is_minus_one(end)
    return False


def _steers_a_loop(source: Source, target: ast.expr) -> bool:
    if not isinstance(target, ast.Name):
        return False
    return any(target.id in names_in(loop.test) for _, loop in source.find(ast.While))
