"""The exercise that uncovers a square and spreads from zeros: its digs, check and mistakes.

A mistake is found by asking which wrong rules for spreading predict every square that was opened.
"""

from __future__ import annotations

import ast
import random
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, combinations, compress
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.finding import Finding, Place
from grader.feedback.replay.look import BoardLook
from grader.minesweeper import boards, expected, mistakes, showing
from grader.minesweeper.boards import CACHED_BOARDS, LONGEST_SIDE, MINE, Board, Shape, Square
from grader.minesweeper.mistakes import Sizes, overruns
from grader.minesweeper.showing import along, square_words
from grader.minesweeper.task import Draw, GameTask
from grader.result import Evidence, Grid
from grader.sandbox.replies import Fault, Outcome

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments

# A dig can be written as one board, its picture. Besides 9 for a mine, that holds these.
_MARK = 1
_START = 2
_DUG_EARLIER = 3

_FIXED = """
    2 | 29 | 20 | 02 | 2 0 | 0 2 | 200 | 002 | 2 0 0 | 0 0 2 | 210 | 2 1 0
    | 2009 | 9002 | 9200 | 20900 | 00902 | 2 0 9 0 0 | 0 0 9 0 2
    | 20 00 | 21 10 | 12 01 | 01 12 | 10 21 | 200 000 009 | 000 020 000 | 900 020 000
    | 2010 0010 1110 0000 | 20009 00000 00000 00000 90000 | 20090 00090 00090 99990 00000
    | 0000 0100 0020 0000
    | 293 | 3 9 2 | 300902 | 2 0 9 0 3 | 02013 | 30900 00900 00902 | 000 030 999 000 200
"""
_DRAWN_SHAPES = [(4, 6), (6, 4), (5, 5), (7, 9), (9, 7), (10, 10)]
_DENSITY = 0.08  # leaves room for wide patches of zeros
_EARLIER_DIGS = 3  # are tried on each board; one that would open the square to dig is left out
_MAZE_SIDE = 13
# The handout promises at most 400 squares, so that plain recursion fits.
_LARGE_SHAPES = [(20, 20), (2, LONGEST_SIDE), (LONGEST_SIDE, 2)]
_READ_ONLY = ("neighbors", "marked")  # the first two arguments

_LARGEST_SIDE = 9  # of the digs that are examined: larger ones cost more and show no more
_ONE_STEP_SHAPE = (5, 5)  # the middle square's neighbors are all away from the border
_MIDDLE = (2, 2)
_MOST_RULES = 3  # at once; with more, some set of them would fit by luck


# The digs


class Dig(NamedTuple):
    """One call of the function: the mines, the player's marks, and the square that is dug."""

    board: Board
    marked: frozenset[Square]
    start: Square
    earlier: frozenset[Square] = frozenset()  # where the player dug before, with the same marks

    @property
    def shape(self) -> Shape:
        """The shape of the board."""
        return boards.shape_of(self.board)

    def picture(self) -> Board:
        """Writes the dig as one board."""
        values = dict.fromkeys(self.marked, _MARK)
        values.update(dict.fromkeys(self.earlier, _DUG_EARLIER))
        values[self.start] = _START
        values.update(dict.fromkeys(boards.mines_of(self.board), MINE))
        return boards.filled(self.shape, values)


def _from_picture(picture: Board) -> Dig | None:
    """Reads a dig from its picture; None if that shows no dig which a player could make."""
    starts = boards.holding(picture, _START)
    if not starts:
        return None
    board = boards.with_mines(boards.shape_of(picture), boards.mines_of(picture))
    marked = frozenset(boards.holding(picture, _MARK))
    dig = Dig(board, marked, starts[0], frozenset(boards.holding(picture, _DUG_EARLIER)))
    if dig.start in open_before(dig):
        return None
    return dig


def zeros(board: Board) -> set[Square]:
    """Gives the squares that no mine touches."""
    return set(boards.holding(expected.counts(board), 0))


@lru_cache(maxsize=CACHED_BOARDS)
def open_before(dig: Dig) -> frozenset[Square]:
    """Gives the squares that the earlier digs have uncovered."""
    return frozenset().union(*(_opened_from(square, dig) for square in dig.earlier))


@lru_cache(maxsize=CACHED_BOARDS)
def open_after(dig: Dig) -> frozenset[Square]:
    """Gives the squares that should be uncovered after the dig."""
    return open_before(dig) | _opened_from(dig.start, dig)


def _opened_from(start: Square, dig: Dig) -> set[Square]:
    return expected.spread(start, dig.shape, sources=zeros(dig.board), blocked=dig.marked)


@cache
def dig_set(draw: Draw) -> list[Dig]:
    """Gives all the digs of the check, the smallest first."""
    chance = draw.chance("digs")
    digs = list(filter(None, map(_from_picture, draw.listed(_FIXED))))
    for shape in _DRAWN_SHAPES:
        digs += _drawn_digs(shape, chance)
    digs += _mazes(chance)
    digs += [_across(shape, chance) for shape in _LARGE_SHAPES]
    return sorted(digs, key=lambda dig: boards.size_of(dig.picture()))


def _drawn_digs(shape: Shape, chance: random.Random) -> list[Dig]:
    """One dig on a zero of a random board: at the start of a game, and in the middle of one."""
    board = boards.scattered(shape, _DENSITY, chance)
    safe = set(boards.holding(board, 0))
    start = chance.choice(sorted(zeros(board) & safe or safe))
    marked = frozenset(chance.sample(boards.squares(shape), shape[0])) - {start}
    later = Dig(board, marked, start)
    others = sorted(safe - marked - {start})
    for square in chance.sample(others, _EARLIER_DIGS):
        if start not in _opened_from(square, later):
            later = later._replace(earlier=later.earlier | {square})
    return [Dig(board, frozenset(), start), later]


def _mazes(chance: random.Random) -> list[Dig]:
    """Long winding spreads, which no fixed number of sweeps over the board completes."""
    last = _MAZE_SIDE - 1
    walls: set[Square] = set()
    end = last
    for row in range(1, _MAZE_SIDE, 2):
        gap = abs(end - chance.randrange(2))  # at that end of the wall, or next to it
        walls.update((row, col) for col in range(_MAZE_SIDE) if col != gap)
        end = last - end
    turned = {(col, row) for row, col in walls}
    empty = boards.with_mines((_MAZE_SIDE, _MAZE_SIDE), [])
    mazes = []
    for marked in (walls, turned):
        for start in ((0, 0), (last, last)):
            mazes.append(Dig(empty, frozenset(marked), start))
    return mazes


def _across(shape: Shape, chance: random.Random) -> Dig:
    """A spread from the last square, past a mark, all the way to a mine on the first."""
    first, *between, last = boards.squares(shape)
    return Dig(boards.with_mines(shape, [first]), frozenset([chance.choice(between)]), last)


# The check


class Uncovering(GameTask[Dig]):
    """`f(neighbors, marked, uncovered, col, row)`, with every grid column first."""

    board_look = BoardLook(mine="", column_first=True, symbols_for=2)  # `uncovered`

    def arguments(self, case: Dig) -> list[Any]:
        """Gives the three grids and the square that is dug."""
        row, col = case.start
        return [*map(boards.as_lists, _grids_before(case)), col, row]

    def cases(self, seed: int) -> list[Dig]:
        """Gives every dig."""
        return dig_set(Draw(seed))

    def simpler(self, case: Dig) -> Iterator[Dig]:
        """Gives the digs with a row, a column, a mine or a mark less."""
        return filter(None, map(_from_picture, boards.smaller_boards(case.picture())))

    def check(self, function: StudentFunction) -> None:
        """Checks that each dig opens just the squares that it should."""
        failure = self.first_failure(function, dig_set(Draw.of(function)))
        if failure:
            raise failure

    def uncovered(self, case: Dig, outcome: Outcome) -> frozenset[Square] | None:
        """Gives the squares that the call left open; None unless it left a grid of booleans."""
        rows, cols = case.shape
        if outcome.fault or not boards.has_shape(outcome.args[2], (cols, rows)):
            return None
        flags = list(chain(*boards.transposed(outcome.args[2])))
        if not set(map(type, flags)) <= {bool, int} or not set(flags) <= {False, True}:
            return None
        return frozenset(compress(boards.squares(case.shape), flags))

    def judge(self, name: str, case: Dig, outcome: Outcome) -> Failure | None:
        """Holds one call to the squares that it should open, and the grids that it only reads."""
        if outcome.fault:
            return self._failure(name, case, outcome.fault.summary, fault=outcome.fault)
        got = self.uncovered(case, outcome)
        if got is None:
            what = "left `uncovered` holding more than True and False"
            return self._failure(name, case, what, "shape")
        for grid, after, before in zip(_READ_ONLY, outcome.args, _grids_before(case), strict=False):
            if not boards.is_unchanged(after, before):
                what = f"changed `{grid}`, which it should only read"
                return self._failure(name, case, what, f"changed {grid}")
        want = open_after(case)
        if got == want:
            return None
        wrong = sorted(got ^ want)
        symptom, what = _objection(case, wrong[0], is_open=wrong[0] in got)
        answers = (_draw("Expected", case, want), _draw("Yours", case, got, wrong))
        return self._failure(name, case, what, symptom, answers)

    def lines_to_try(self, name: str, case: Dig) -> list[str]:
        """Writes the lines that make this dig, and print what is uncovered afterwards."""
        neighbors, marked, uncovered, col, row = self.arguments(case)
        return [
            "# Each inner list is a column.",
            *showing.grid("neighbors", neighbors),
            *showing.grid("marked", marked),
            *showing.grid("uncovered", uncovered),
            f"{name}(neighbors, marked, uncovered, {col}, {row})",
            *showing.print_columns("uncovered"),
        ]

    def mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Names a spread that never ends, follows the wrong rules, or fails on some shapes."""
        first = experiments.failures[0]
        if _never_ends(first):
            return _revisits(experiments, first)
        if first.symptom.startswith("changed "):
            return [_changed_grid(experiments, first)]

        def trial(function: StudentFunction, shape: Shape) -> Failure | None:
            empty = boards.with_mines(shape, [])
            return self.first_failure(function, [Dig(empty, frozenset(), (0, 0))])

        sizes = Sizes(experiments, trial)
        made_for = sizes.one_size_only()
        if made_for:
            return [made_for[0]]
        cases = self.cases(experiments.function.seed)
        opened = _opened(experiments, [dig for dig in cases if max(dig.shape) <= _LARGEST_SIDE])
        return (
            _leaves_too_soon(experiments)
            or _wrong_rules(experiments, opened)
            or _wraps(experiments, opened)
            or _mixed_up(experiments, opened)
            or sizes.built_in_limit()
            or _fixed_sweeps(experiments)
        )

    def _failure(
        self,
        name: str,
        case: Dig,
        what: str,
        symptom: str = "",
        answers: tuple[Grid, ...] = (),
        fault: Fault | None = None,
    ) -> Failure:
        grids = [_draw("Under the covers", case, set(boards.squares(case.shape)) - case.marked)]
        if case.earlier:
            grids.append(_draw("Before the call", case, open_before(case)))
        lines = self.lines_to_try(name, case)
        if symptom.startswith("changed "):
            lines += showing.print_columns(symptom.removeprefix("changed "))
        evidence = Evidence((*grids, *answers), reproduce=showing.pasteable(lines))
        message = f"Called on {square_words(case.start, case.shape)} of this board, {name} {what}."
        return Failure(message, evidence, symptom=symptom, task=self, case=case, fault=fault)


@lru_cache(maxsize=CACHED_BOARDS)
def _grids_before(dig: Dig) -> list[list[list[Any]]]:
    """`neighbors`, `marked` and `uncovered`. They are shared, so they must not be changed."""
    neighbors = boards.transposed(expected.counts(dig.board))
    return [neighbors, _flags(dig.shape, dig.marked), _flags(dig.shape, open_before(dig))]


def _flags(shape: Shape, raised: Collection[Square]) -> list[list[bool]]:
    columns = [[False] * shape[0] for _ in range(shape[1])]
    for row, col in raised:
        columns[col][row] = True
    return columns


def _objection(dig: Dig, square: Square, is_open: bool) -> tuple[str, str]:
    """The symptom of a wrong square, and words for what was done to it."""
    where = square_words(square, dig.shape)
    if square in open_before(dig):
        return "covered again", f"covered {where} again, which an earlier dig had uncovered"
    if not is_open:
        return "missed", f"left {where} covered, but it should be open"
    if square in dig.marked:
        return "marked", f"uncovered {where}, but it is marked"
    return "extra", f"uncovered {where}, but the spread from the zeros does not reach it"


def _draw(title: str, dig: Dig, shown: Collection[Square], wrong: Collection[Square] = ()) -> Grid:
    clues = boards.values_of(expected.clued(dig.board))
    symbols = dict.fromkeys(dig.marked, showing.MARKED)
    for square in shown:
        symbols[square] = str(clues[square]).replace(str(MINE), showing.MINE_SYMBOL)
    return showing.draw_symbols(title, dig.shape, symbols, wrong)


# The mistakes


Opened = dict[Dig, frozenset[Square] | None]  # None where the call failed


class Rule(NamedTuple):
    """One way to depart from the handout's rules, and the mistake that it stands for."""

    mistake: str
    steps: frozenset[complex] = expected.RING  # the directions that it takes
    missed_edges: tuple[str, ...] = ()
    opens_numbers: bool = True
    opens_marks: bool = False
    passes_marks: bool = False
    passes_numbers: bool = False
    needs_a_zero: bool = False  # at the start, before it passes numbers
    opens_mines: bool = False
    goes_on: bool = True  # after the first ring
    keeps_earlier: bool = True
    tests_the_start: bool = False  # as it tests any other square, so that may stay covered too


_SIDEWAYS = frozenset(step for step in expected.RING if abs(step) == 1)
_EDGES = [("top",), ("left",), ("bottom",), ("right",), ("top", "left"), ("bottom", "right")]

RULES = [
    Rule("flood-never-starts", steps=frozenset()),
    Rule("flood-four-directions", steps=_SIDEWAYS),
    Rule("flood-one-ring", goes_on=False),
    Rule("flood-rim-covered", opens_numbers=False),
    Rule("flood-rim-covered", opens_numbers=False, tests_the_start=True),
    Rule("flood-ignores-marks", opens_marks=True, passes_marks=True),
    Rule("flood-ignores-marks", opens_marks=True),
    Rule("flood-through-numbers", passes_numbers=True),
    Rule("flood-through-numbers", passes_numbers=True, needs_a_zero=True),
    Rule("flood-through-numbers", passes_numbers=True, opens_mines=True),
    Rule("flood-through-numbers", passes_numbers=True, needs_a_zero=True, opens_mines=True),
    Rule("flood-covers-earlier-digs", keeps_earlier=False),
    *(Rule("border-case-wrong", missed_edges=edges) for edges in _EDGES),
    *(Rule("border-case-wrong", missed_edges=edges, tests_the_start=True) for edges in _EDGES),
]


def predicted(dig: Dig, rules: Collection[Rule]) -> frozenset[Square]:
    """Gives the squares that would be open after this dig, under these rules."""
    if not all(rule.keeps_earlier for rule in rules):
        dig = dig._replace(earlier=frozenset())
    before = open_before(dig)
    if dig.start in _blocked(dig, [rule for rule in rules if rule.tests_the_start]):
        return before
    steps = expected.RING.intersection(*(rule.steps for rule in rules))
    blocked = _blocked(dig, rules) | before
    opened = expected.spread(
        dig.start, dig.shape, sources=_sources(dig, rules), blocked=blocked, steps=steps
    )
    return before | opened


def _sources(dig: Dig, rules: Collection[Rule]) -> set[Square]:
    """The squares from which the spread goes on."""
    empty = zeros(dig.board)
    sources = set(empty)
    for rule in rules:
        if rule.passes_numbers and (dig.start in empty or not rule.needs_a_zero):
            sources = set(boards.squares(dig.shape))
    if not all(rule.goes_on for rule in rules):
        sources &= {dig.start}
    if not any(rule.passes_marks for rule in rules):
        sources -= dig.marked
    return sources


def _blocked(dig: Dig, rules: Collection[Rule]) -> set[Square]:
    """The squares that the spread never opens."""
    squares = set(boards.squares(dig.shape))
    blocked: set[Square] = set()
    if not any(rule.opens_marks for rule in rules):
        blocked |= dig.marked
    if not any(rule.opens_mines for rule in rules):
        blocked.update(boards.mines_of(dig.board))
    for rule in rules:
        if not rule.opens_numbers:
            blocked |= squares - zeros(dig.board)
        for edge in rule.missed_edges:
            blocked.update(square for square in squares if edge in boards.sides(square, dig.shape))
    return blocked


def wrong_digs(opened: Opened) -> list[Dig]:
    """Lists the digs that did not open just the right squares."""
    return [dig for dig, squares in opened.items() if squares != open_after(dig)]


def _opened(experiments: Experiments[Uncovering], cases: list[Dig]) -> Opened:
    task = experiments.task
    outcomes = task.outcomes(experiments.function, cases, stop=False)
    return dict(zip(cases, map(task.uncovered, cases, outcomes), strict=False))


def _wrong_rules(experiments: Experiments[Uncovering], opened: Opened) -> list[Finding]:
    """The fewest rules that together predict every square of every dig."""
    wrong = wrong_digs(opened)
    if not wrong or None in opened.values():
        return []
    rules = [*RULES, Rule("neighbor-missed", steps=_steps_taken(experiments))]
    for count in range(1, _MOST_RULES + 1):
        for together in combinations(rules, count):
            if len({rule.mistake for rule in together}) < count:
                continue
            # A dig that went wrong turns down most guesses, so those come first.
            if all(predicted(dig, together) == opened[dig] for dig in (*wrong, *opened)):
                return [_finding_for(experiments, rule, together, opened) for rule in together]
    return []


def _steps_taken(experiments: Experiments[Uncovering]) -> frozenset[complex]:
    """Measures each direction on a board where all the other squares are marked."""
    empty = boards.with_mines(_ONE_STEP_SHAPE, [])
    targets = {}
    for step in expected.RING:
        target = (_MIDDLE[0] + int(step.real), _MIDDLE[1] + int(step.imag))
        marked = frozenset(boards.squares(_ONE_STEP_SHAPE)) - {_MIDDLE, target}
        targets[Dig(empty, marked, _MIDDLE)] = step, target
    taken = set()
    for dig, squares in _opened(experiments, list(targets)).items():
        step, target = targets[dig]
        if target in (squares or ()):
            taken.add(step)
    return frozenset(taken)


def _finding_for(
    experiments: Experiments[Uncovering], rule: Rule, fitting: Collection[Rule], opened: Opened
) -> Finding:
    """Shows the rule on the smallest dig that it alone would spoil."""
    task, others = experiments.task, [each for each in fitting if each != rule]

    def is_mended(function: StudentFunction) -> bool:
        for digs in (wrong_digs(opened)[:1], list(opened)):
            outcomes = task.outcomes(function, digs)
            if list(map(task.uncovered, digs, outcomes)) != [predicted(d, others) for d in digs]:
                return False
        return True

    finding = Finding(rule.mistake, seen=_pattern(rule), is_mended=is_mended)
    for dig in wrong_digs(opened):
        spoiled = predicted(dig, [rule]) ^ open_after(dig)
        if spoiled:
            place = None
            if not rule.keeps_earlier:
                place = _line_that_covers(experiments, dig, min(spoiled))
            return replace(finding, failure=experiments.failure_on([dig]), place=place)
    return finding


def _pattern(rule: Rule) -> str:
    if rule.missed_edges:
        return f"The spread does not reach squares {along(rule.missed_edges)}."
    if rule.mistake != "neighbor-missed":
        return ""
    return f"The spread takes only {len(rule.steps)} of the 8 directions."


def _line_that_covers(experiments: Experiments[Any], dig: Dig, square: Square) -> Place | None:
    row, col = square
    position = col * dig.shape[0] + row

    def is_covered(arguments: list[Any]) -> bool:
        return mistakes.cells(arguments[2])[position : position + 1] == [False]

    return experiments.line_that_changes(dig, is_covered)


def _never_ends(failure: Failure) -> bool:
    fault = failure.fault
    return fault is not None and (fault.kind in ("cpu", "memory") or fault.type == "RecursionError")


def _revisits(experiments: Experiments[Uncovering], failure: Failure) -> list[Finding]:
    """It ends on a numbered square, and not on a board of one or two zeros."""
    alone, pair = (Dig(board, frozenset(), (0, 0)) for board in (((0,),), ((0, 0),)))
    beside_a_mine = Dig(((0, MINE),), frozenset(), (0, 0))
    if experiments.failure_on([beside_a_mine]):
        return []
    circling = experiments.failure_on([alone]) or experiments.failure_on([pair])
    if not circling or not _never_ends(circling):
        return []
    return [Finding("flood-no-visited-check", failure)]


def _changed_grid(experiments: Experiments[Uncovering], failure: Failure) -> Finding:
    finding = mistakes.changed_input(experiments, failure, 2)
    if failure.symptom != "changed marked":
        return finding
    dig = failure.case
    if dig.marked.isdisjoint(_opened(experiments, [dig])[dig] or ()):
        return finding
    seen = "A marked square must stay covered, and stay marked."
    return replace(finding, id="flood-ignores-marks", seen=seen)


def _wraps(experiments: Experiments[Uncovering], opened: Opened) -> list[Finding]:
    for dig, squares in opened.items():
        if (squares or frozenset()) - open_after(dig) - dig.marked:
            failure = experiments.failure_on([dig]) or experiments.failures[0]
            return list(filter(None, [mistakes.wrap(experiments, failure)]))
    return []


def _leaves_too_soon(experiments: Experiments[Uncovering]) -> list[Finding]:
    failure = experiments.failures[0]

    def is_right(function: StudentFunction) -> bool:
        return experiments.task.is_right(function, failure)

    place = mistakes.exit_that_cuts_short(experiments, is_right)
    if not place:
        return []
    return [Finding("stops-early", failure, "It does not get through all the neighbors.", place)]


def _mixed_up(experiments: Experiments[Uncovering], opened: Opened) -> list[Finding]:
    """Oblong boards crash and square ones do not, or oblong ones alone are wrong."""
    wrong = wrong_digs(opened)
    crashed = [dig for dig in wrong if opened[dig] is None]
    overrun = [dig for dig in crashed if overruns(experiments.failure_on([dig]))]
    telling = overrun or wrong
    failure = experiments.failure_on(telling[:1])
    if not failure or any(dig.shape[0] == dig.shape[1] for dig in telling):
        return []
    if all(min(dig.shape) == 1 for dig in telling):
        return []
    return [Finding("rows-cols-mixed", failure)]


def _fixed_sweeps(experiments: Experiments[Uncovering]) -> list[Finding]:
    """Nothing in the code can repeat until the spread is done, yet it spreads beyond one ring."""
    source, failure = experiments.source, experiments.failures[0]
    may_repeat = source.first(ast.While) or source.calls("append", *source.defined_functions)
    two_rings = Dig(((0, 0, 0),), frozenset(), (0, 0))
    if failure.symptom != "missed" or may_repeat or experiments.failure_on([two_rings]):
        return []
    return [Finding("flood-fixed-sweeps", failure)]
