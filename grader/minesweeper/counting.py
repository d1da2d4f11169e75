"""The exercises that count the mines around each square, in two ways of storing them.

`miscounts` names the mistakes in the sums themselves.
"""

from __future__ import annotations

import random
from abc import abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, cycle, product
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.finding import UNRECOGNIZED, Finding
from grader.feedback.replay.look import BoardLook
from grader.minesweeper import boards, expected, mistakes, showing
from grader.minesweeper.boards import (
    CACHED_BOARDS,
    LONGEST_SIDE,
    MINE,
    REGIONS,
    Board,
    Rows,
    Shape,
    Square,
)
from grader.minesweeper.miscounts import Miscounts, Reading, Survey
from grader.minesweeper.mistakes import Sizes, claiming
from grader.minesweeper.showing import cell_text, plural, shape_words, square_words
from grader.minesweeper.task import Draw, GameTask, Shared, applying
from grader.result import Evidence, Grid
from grader.sandbox.replies import Outcome

if TYPE_CHECKING:
    from grader.feedback.experiments import Experiments

_GROUPS = ("tiny", "square", "oblong", "thin")

# These try every direction from every kind of square, and every pattern around a corner.
_FIXED = {
    "tiny": """
        90 00 | 09 00 | 00 90 | 00 09 | 99 00 | 00 99 | 90 90 | 09 09 | 90 09 | 09 90
        | 09 99 | 90 99 | 99 09 | 99 90
    """,
    "square": """
        000 000 000 | 999 999 999 | 999 909 999 | 090 999 090 | 909 090 909
        | 900 000 000 | 090 000 000 | 009 000 000 | 000 900 000 | 000 090 000
        | 000 009 000 | 000 000 900 | 000 000 090 | 000 000 009
    """,
    "oblong": """
        900 000 | 000 009 | 90 00 00 | 00 00 09 | 00009000 99000000 00000000 00000900 09000000
    """,
    "thin": """
        0 | 9 | 90 | 09 | 9 0 | 0 9 | 909 | 9 0 9 | 090 | 0 9 0 | 900 | 009 | 9 0 0 | 0 0 9
    """,
}
_DRAWN_SHAPES: dict[str, list[Shape]] = {
    "tiny": [],
    "square": [(4, 4)] * 4 + [(5, 5)] * 3 + [(7, 7), (12, 12)],
    "oblong": [(2, 3), (3, 2)] * 2 + [(3, 5), (5, 3), (7, 4)],
    "thin": [(1, 4), (4, 1), (1, 15), (15, 1)],
}
_DENSITIES = (0.3, 0.55, 0.15)  # taken in turn, so that middling, high and low counts all occur
_LEAST_JUNK = 20  # no count, right or wrong, comes near this
_JUNK_VALUES = 60  # enough that neighboring squares differ, and few enough to keep to two digits

# A size that is written into the code causes these too, so they are not told beside it.
_ALSO_FROM_A_WRONG_SIZE = (UNRECOGNIZED, "stops-early", "border-case-wrong")
_USUAL_SHAPE = (5, 5)  # the smallest with an inner square whose neighbors are all inner too
_CORNER_REACH = 3  # a corner, an edge and an inner square, which on 5 by 5 is every square
_DENSITY = 0.3
_MOST_DIGITS = 4  # of text that is read as a count


# The boards


@cache
def board_set(group: str, draw: Draw) -> list[Board]:
    """Gives all the boards of one group, the smallest first."""
    found = draw.listed(_FIXED[group]) + _drawn_boards(group, draw)
    return sorted(dict.fromkeys(found), key=boards.size_of)


@cache
def _drawn_boards(group: str, draw: Draw) -> list[Board]:
    chance = draw.chance(group)
    drawn = []
    for shape, density in zip(_DRAWN_SHAPES[group], cycle(_DENSITIES)):
        drawn.append(boards.scattered(shape, density, chance))
    if group == "oblong":
        tall = boards.frozen(boards.transposed(_long_board(chance)))
        drawn += [_long_board(chance), tall, _every_block(chance)]
    return drawn


def _every_run(length: int, tap: int, chance: random.Random) -> list[int]:
    """A ring of 0s and 9s in which every run of that length, but all zeros, occurs once.

    It is what a linear-feedback shift register gives, from a random start.
    """
    ring = [*chance.choices((0, MINE), k=length - 1), MINE]
    while len(ring) < 2**length - 1:
        ring.append(ring[-length] ^ ring[tap - length])
    return ring


def _long_board(chance: random.Random) -> Board:
    """Two rows, with every pattern of mines around a square of the top or the bottom edge.

    A built-in limit shows too, whether it hides a square or a mine: the last square is safe, and
    has a mine on each side.
    """
    columns = boards.from_values((LONGEST_SIDE, 2), cycle(_every_run(6, 1, chance)))
    top, bottom = boards.transposed(columns)
    top[-1], bottom[-2], bottom[-1] = MINE, MINE, 0
    return boards.frozen([top, bottom])


def _every_block(chance: random.Random) -> Board:
    """Every 3 by 3 block that has a mine, in as few squares as can hold them.

    A ring of 511 is folded onto 7 by 73 squares, and two more rows and columns close the seams.
    """
    ring, shape = _every_run(9, 4, chance), (7 + 2, 73 + 2)
    values = [ring[(73 * row + 7 * col) % len(ring)] for row, col in boards.squares(shape)]
    return boards.from_values(shape, values)


# The checks


class Answer(NamedTuple):
    """What a function made of one board."""

    board: Board
    got: Rows | None  # None if the call failed, or left no grid of the board's shape
    outcome: Outcome
    is_perfect: bool = False  # which spares most of the judging


class Counting(GameTask[Board]):
    """The rules that every way of storing counts shares. A case is a board of 0s and 9s."""

    def __init__(self) -> None:
        self._answers: Shared[dict[str, list[Answer]]] = Shared(dict)

    @abstractmethod
    def wanted(self, board: Board) -> Board:
        """Gives what the function should leave."""

    @abstractmethod
    def counts_left(self, shape: Shape, outcome: Outcome) -> Rows | None:
        """Gives the grid that the function writes, as rows; None if it has lost its shape."""

    @abstractmethod
    def is_perfect(self, board: Board, outcome: Outcome) -> bool:
        """Says whether every count is right."""

    @abstractmethod
    def harm_to_mines(self, name: str, answer: Answer) -> Failure | None:
        """Fails an answer that did not leave the mines as they were."""

    @abstractmethod
    def draw_given(self, board: Board) -> Grid:
        """Draws the mines that the function was given."""

    @abstractmethod
    def draw_counts(self, title: str, rows: Rows, wrong: Collection[Square] = ()) -> Grid:
        """Draws what the function left, or should have."""

    def cases(self, seed: int) -> list[Board]:
        """Gives the boards of every group."""
        return list(chain.from_iterable(board_set(group, Draw(seed)) for group in _GROUPS))

    def simpler(self, case: Board) -> Iterator[Board]:
        """Gives the boards with a row, a column or a mine less."""
        return boards.smaller_boards(case)

    def judge(self, name: str, case: Board, outcome: Outcome) -> Failure | None:
        """Holds one call to the mines and to every count."""
        answer = self.read(case, outcome)
        return self.harm_to_mines(name, answer) or self.wrong_count(name, answer, REGIONS)

    def check_region(self, function: StudentFunction, region: str) -> None:
        """Checks the counts in one region of square boards."""
        answers = self._answers_to(function, "square")
        if region == "corner":
            answers = answers + self._answers_to(function, "tiny")
        with applying(region):
            self._demand(function, answers, [region])

    def check_shapes(self, function: StudentFunction, *groups: str) -> None:
        """Checks the counts on oblong or thin boards.

        A region that is wrong on square boards has cost its own check, and is not counted again.
        """
        sound = self._sound_regions(function)
        for group in groups:
            regions: Collection[str] = REGIONS
            if group == "oblong" and sound:
                regions = sound
            with applying(group):
                self._demand(function, self._answers_to(function, group), regions)

    def check_mines_kept(self, function: StudentFunction) -> None:
        """Checks that the mines stay as they are. Doing nothing does not earn this."""
        square = self._answers_to(function, "square")
        with applying("mines"):
            for answer in square:
                if answer.got is None:
                    raise self._no_grid(function.name, answer)
                self._demand_mines(function, answer)
            for group in ("thin", "oblong", "tiny"):
                for answer in self._answers_to(function, group):
                    self._demand_mines(function, answer)
        # The work must show on a board that a table of known answers cannot hold.
        drawn = _drawn_boards("square", Draw.of(function))
        unknown = [answer for answer in square if answer.board in drawn]
        if not any(map(self._did_some_counting, unknown)):
            with applying("some counting"):
                self._demand(function, unknown, REGIONS)

    def read(self, board: Board, outcome: Outcome) -> Answer:
        """Takes the answer out of a call's outcome."""
        if outcome.fault:
            return Answer(board, None, outcome)
        if self.is_perfect(board, outcome):
            return Answer(board, self.wanted(board), outcome, is_perfect=True)
        return Answer(board, self.counts_left(boards.shape_of(board), outcome), outcome)

    def wrong_count(self, name: str, answer: Answer, regions: Collection[str]) -> Failure | None:
        """Fails an answer that has a wrong count in one of these regions, or that has no counts."""
        if answer.is_perfect:
            return None
        if answer.got is None:
            return self._no_grid(name, answer)
        shape = boards.shape_of(answer.board)
        for square in self.wrong_squares(answer):
            if boards.region(square, shape) in regions:
                return self.wrong_square(name, answer, square)
        return None

    def wrong_squares(self, answer: Answer) -> list[Square]:
        """Lists the squares of an answer that should hold a count, and hold something else."""
        wanted = self.wanted(answer.board)
        wrong = []
        for (row, col), value in boards.values_of(answer.got or wanted).items():
            want = wanted[row][col]
            if want != MINE and (type(value) is not int or value != want):
                wrong.append((row, col))
        return wrong

    def wrong_square(self, name: str, answer: Answer, square: Square) -> Failure:
        """Fails an answer for its count on this square."""
        board, got = answer.board, answer.got or ()
        row, col = square
        symptom, why = self.objection(got[row][col], self.wanted(board)[row][col])
        where = square_words(square, boards.shape_of(board))
        message = f"On this board {where} says {cell_text(got[row][col])}, but {why}."
        # Reports centre on the first square that is marked.
        wrong = list(dict.fromkeys([square, *self.wrong_squares(answer)]))
        evidence = self.evidence(name, board, got, wrong)
        return Failure(message, evidence, symptom=symptom, task=self, case=board)

    def objection(self, value: Any, want: int) -> tuple[str, str]:
        """Gives the symptom of a wrong count, and words for why it is wrong."""
        if type(value) is not int:
            return "type", f"that is not an int (the right count is {want})"
        truth = "no mine touches it"
        if want:
            truth = f"it touches {plural(want, 'mine')}"
        if value < want:
            return "low", truth
        if want:
            return "high", truth
        if value == 1:
            return "one from nowhere", truth
        return "several from nowhere", truth

    def evidence(self, name: str, board: Board, got: Rows, wrong: list[Square]) -> Evidence:
        """Draws the given board, the right answer and the student's."""
        grids = (
            self.draw_given(board),
            self.draw_counts("Expected", self.wanted(board)),
            self.draw_counts("Yours", got, wrong),
        )
        return Evidence(grids, reproduce=self.snippet(name, [board]))

    def mistakes(self, experiments: Experiments[Any]) -> list[Finding]:
        """Examines which shapes of board work, and then the counts on boards of one shape."""

        def trial(function: StudentFunction, shape: Shape) -> Failure | None:
            return self.first_failure(function, _crowded_boards(shape))

        sizes = Sizes(experiments, trial)
        made_for = sizes.one_size_only()
        if made_for:
            hardcoded, shape = made_for
            others = self._mistakes_on(experiments, shape)
            return [hardcoded, *(each for each in others if each.id not in _ALSO_FROM_A_WRONG_SIZE)]
        about_counts = self._mistakes_on(experiments, _USUAL_SHAPE)
        about_sizes = sizes.mistakes() or sizes.built_in_limit()
        mixes_sizes = about_sizes and about_sizes[0].id == "rows-cols-mixed"
        if about_counts and mixes_sizes and _is_mirrored(experiments):  # one swap explains both
            seen = "On square boards it does not crash, but its counts can be wrong there too."
            return [replace(about_sizes[0], seen=seen, checks=None)]
        return about_counts + about_sizes

    def _mistakes_on(self, experiments: Experiments[Any], shape: Shape) -> list[Finding]:
        cases = _sparse_boards(shape) + _crowded_boards(shape)
        answers = list(map(self.read, cases, self.outcomes(experiments.function, cases)))
        if any(answer.got is None for answer in answers):
            return []
        return Written(experiments, self, answers).mistakes()

    def _answers_to(self, function: StudentFunction, group: str) -> list[Answer]:
        """Each group is run once, for all the checks. Its list ends at a call that failed.

        One batch is quicker than several, so the groups that are still to come follow in it.
        """
        answers, draw = self._answers.of(function), Draw.of(function)
        if group not in answers:
            cases = []
            for each in dict.fromkeys((group, *_GROUPS)):
                if each not in answers:
                    cases += [(each, board) for board in board_set(each, draw)]
            outcomes = self.outcomes(function, [board for _, board in cases], salt=group)
            for (each, board), outcome in zip(cases, outcomes, strict=False):
                answers.setdefault(each, []).append(self.read(board, outcome))
        return answers[group]

    def _sound_regions(self, function: StudentFunction) -> set[str]:
        sound = set(REGIONS)
        for answer in self._answers_to(function, "square"):
            if answer.got is None:
                return set()
            if not answer.is_perfect:
                for square in self.wrong_squares(answer):
                    sound.discard(boards.region(square, boards.shape_of(answer.board)))
        return sound

    def _demand(
        self, function: StudentFunction, answers: list[Answer], regions: Collection[str]
    ) -> None:
        for answer in answers:
            failure = self.wrong_count(function.name, answer, regions)
            if failure:
                raise failure

    def _demand_mines(self, function: StudentFunction, answer: Answer) -> None:
        failure = self.harm_to_mines(function.name, answer)
        if failure:
            raise failure

    def _did_some_counting(self, answer: Answer) -> bool:
        """Whether what it wrote differs from square to square."""
        untouched = Outcome(self.arguments(answer.board))
        before = self.counts_left(boards.shape_of(answer.board), untouched) or ()
        after = answer.got or ()
        written = set()
        for given, old, new in zip(
            chain(*answer.board), chain(*before), chain(*after), strict=True
        ):
            if given != MINE and (new != old or new == 0):
                written.add(cell_text(new))
        return len(written) > 1

    def _no_grid(self, name: str, answer: Answer) -> Failure:
        board, fault = answer.board, answer.outcome.fault
        what = "left something that is not a grid of that size"
        if fault:
            what = fault.summary
        message = f"On this board of {shape_words(boards.shape_of(board))}, {name} {what}."
        evidence = Evidence((self.draw_given(board),), reproduce=self.snippet(name, [board]))
        return Failure(message, evidence, symptom="shape", task=self, case=board, fault=fault)


class CluesInPlace(Counting):
    """`f(board)`: rows of 0s and 9s, in which each safe square gets its clue."""

    def arguments(self, case: Board) -> list[Any]:
        """Gives the board as lists."""
        return [boards.as_lists(case)]

    def wanted(self, board: Board) -> Board:
        """Gives the board with its clues."""
        return expected.clued(board)

    def counts_left(self, shape: Shape, outcome: Outcome) -> Rows | None:
        """Gives the board afterwards."""
        after: Rows = outcome.args[0]
        if not boards.has_shape(after, shape):
            return None
        return after

    def is_perfect(self, board: Board, outcome: Outcome) -> bool:
        """Says whether the clues and the mines are all right."""
        return bool(outcome.packed_args[0] == boards.packed(self.wanted(board)))

    def harm_to_mines(self, name: str, answer: Answer) -> Failure | None:
        """Fails an answer in which a mine is no longer the int 9."""
        if answer.is_perfect or answer.got is None:
            return None
        board, after = answer.board, boards.values_of(answer.got)
        lost = []
        for mine in boards.mines_of(board):
            if type(after[mine]) is not int or after[mine] != MINE:
                lost.append(mine)
        if not lost:
            return None
        where, value = square_words(lost[0], boards.shape_of(board)), cell_text(after[lost[0]])
        message = f"On this board {where} was a mine, and afterwards it says {value}."
        evidence = self.evidence(name, board, answer.got, lost)
        return Failure(message, evidence, symptom="mine", task=self, case=board)

    def draw_given(self, board: Board) -> Grid:
        """Draws the 0s and 9s."""
        return showing.draw("Given", board)

    def draw_counts(self, title: str, rows: Rows, wrong: Collection[Square] = ()) -> Grid:
        """Draws the clues among the mines."""
        return showing.draw(title, rows, wrong)

    def lines_to_try(self, name: str, case: Board) -> list[str]:
        """Writes the lines that give the function this board, and print it afterwards."""
        return [*showing.grid("board", case), f"{name}(board)", *showing.print_rows("board")]


class CountsByColumn(Counting):
    """`f(mines, neighbors)`: column first, booleans in, and every count written over junk."""

    board_look = BoardLook(mine="", column_first=True)

    def arguments(self, case: Board) -> list[Any]:
        """Gives the mines and the junk, each as a list of columns."""
        return [_mine_columns(case), boards.transposed(junk(boards.shape_of(case)))]

    def wanted(self, board: Board) -> Board:
        """Gives the count of every square."""
        return expected.counts(board)

    def counts_left(self, shape: Shape, outcome: Outcome) -> Rows | None:
        """Gives `neighbors` afterwards, turned into rows."""
        rows, cols = shape
        if not boards.has_shape(outcome.args[1], (cols, rows)):
            return None
        return boards.transposed(outcome.args[1])

    def is_perfect(self, board: Board, outcome: Outcome) -> bool:
        """Says whether the counts are all right."""
        columns = boards.frozen(boards.transposed(self.wanted(board)))
        return bool(outcome.packed_args[1] == boards.packed(columns))

    def harm_to_mines(self, name: str, answer: Answer) -> Failure | None:
        """Fails an answer in which `mines` has changed."""
        board, outcome = answer.board, answer.outcome
        if outcome.fault or boards.is_unchanged(outcome.args[0], _mine_columns(board)):
            return None
        evidence = Evidence((self.draw_given(board),), reproduce=self.snippet(name, [board]))
        message = f"On this board {name} changed `mines`, which it should only read."
        return Failure(message, evidence, symptom="input", task=self, case=board)

    def objection(self, value: Any, want: int) -> tuple[str, str]:
        """Also says where a number that large came from."""
        symptom, why = super().objection(value, want)
        if type(value) is int and value >= _LEAST_JUNK:
            return "junk", f"{why} (`neighbors` arrived full of such junk)"
        return symptom, why

    def draw_given(self, board: Board) -> Grid:
        """Draws the mines on an empty field."""
        shape = boards.shape_of(board)
        symbols = dict.fromkeys(boards.squares(shape), showing.EMPTY)
        symbols.update(dict.fromkeys(boards.mines_of(board), showing.MINE_SYMBOL))
        return showing.draw_symbols("Mines", shape, symbols)

    def draw_counts(self, title: str, rows: Rows, wrong: Collection[Square] = ()) -> Grid:
        """Draws the counts alone."""
        return showing.draw_counts(title, rows, wrong)

    def lines_to_try(self, name: str, case: Board) -> list[str]:
        """Writes the lines that give the function these mines, and print both grids afterwards."""
        mines, neighbors = self.arguments(case)
        return [
            "# Each inner list is a column.",
            *showing.grid("mines", mines),
            *showing.grid("neighbors", neighbors),
            f"{name}(mines, neighbors)",
            *showing.print_columns("mines"),
            *showing.print_columns("neighbors"),
        ]


@lru_cache(maxsize=CACHED_BOARDS)
def junk(shape: Shape) -> Board:
    """Gives what `neighbors` holds on arrival, which is never a possible count."""
    values = {}
    for row, col in boards.squares(shape):
        values[row, col] = _LEAST_JUNK + (7 * row + 13 * col) % _JUNK_VALUES
    return boards.filled(shape, values)


def _mine_columns(board: Board) -> list[list[bool]]:
    return [list(map(bool, column)) for column in zip(*board, strict=True)]


# The mistakes


def _sparse_boards(shape: Shape) -> list[Board]:
    """An empty board, lone mines, and then patterns of mines that keep off the border."""
    squares = boards.squares(shape)
    layouts: list[list[Square]] = [[]]
    for row, col in squares:
        from_corner = max(min(row, shape[0] - 1 - row), min(col, shape[1] - 1 - col))
        if from_corner < _CORNER_REACH:
            layouts.append([(row, col)])
    inside = [square for square in squares if not boards.sides(square, shape)]
    layouts += [inside[::2], inside[1::2], inside[::3]]
    return [boards.with_mines(shape, mines) for mines in layouts]


def _crowded_boards(shape: Shape) -> list[Board]:
    """A random board, and four lattices in which each square is once safe amid mines."""
    crowded = [boards.scattered(shape, _DENSITY, random.Random(0))]
    for safe in product((0, 1), repeat=2):
        mines = [(row, col) for row, col in boards.squares(shape) if (row % 2, col % 2) != safe]
        crowded.append(boards.with_mines(shape, mines))
    return crowded


def _is_mirrored(experiments: Experiments[Any]) -> bool:
    """Swapped indexes are right on just those boards that are their own mirror image."""
    cases = _sparse_boards(_USUAL_SHAPE) + _crowded_boards(_USUAL_SHAPE)
    symmetric = [case for case in cases if boards.as_lists(case) == boards.transposed(case)]
    return not experiments.failure_on(symmetric)


class Written:
    """Examines what a function left on boards of one shape, none of which made it crash.

    Each mistake in how it writes its squares is taken out of the readings, so that a second can
    show. `Miscounts` examines what is left.
    """

    def __init__(
        self, experiments: Experiments[Any], task: Counting, answers: list[Answer]
    ) -> None:
        self._experiments = experiments
        self._task = task
        self._answers = {answer.board: answer for answer in answers}
        self._shape = boards.shape_of(answers[0].board)
        self._has_own_grid = isinstance(task, CountsByColumn)
        self._position = int(self._has_own_grid)  # of the argument that is written
        self._adds_to_junk = False

    def mistakes(self) -> list[Finding]:
        """Names what the answers show, if any is wrong."""
        answers = list(self._answers.values())
        failing = list(filter(self._is_wrong, answers))
        if not failing:
            return []
        if all(map(self._is_untouched, answers)):
            return [self._nothing_written(failing)]
        found = [
            claiming(self._experiments, each, "mines") for each in self._harm_to_mines(answers)
        ]
        if found:
            answers = [answer for answer in answers if len(boards.mines_of(answer.board)) == 1]
            if self._has_own_grid or not answers or any(map(_has_no_mine_left, answers)):
                return found  # the counts were made from other mines than those given
        found += self._wrong_types(answers)
        readings = self._readings(answers)
        if self._has_own_grid and readings:
            readings = self._without_mine_squares(readings, found)
            readings = self._without_junk(readings, found)
        survey = Survey(self._shape, readings)
        found += Miscounts(self._experiments, survey, self._showing, self._recount).mistakes()
        named = [finding for finding in found if finding.id != UNRECOGNIZED]
        told = named or found[:1]
        return [self._completed(finding, told) for finding in told]

    def _completed(self, finding: Finding, told: list[Finding]) -> Finding:
        """Adds its checks. Where two mistakes look alike, a smaller board might show the other."""
        symptoms = [each.failure.symptom for each in told if each.failure]
        if finding.failure and symptoms.count(finding.failure.symptom) > 1:
            finding = replace(finding, is_smallest=True)
        if finding.checks is not None:
            return finding
        return claiming(self._experiments, finding, *REGIONS)

    def _showing(self, reading: Reading) -> Failure:
        """The failure that is about this very square, unless mistakes cancel out on it."""
        answer = self._answers[reading.board]
        if reading.square not in self._task.wrong_squares(answer):
            return self._failure_on(reading.board)
        return self._task.wrong_square(self._experiments.name, answer, reading.square)

    def _failure_on(self, board: Board) -> Failure:
        answer, name = self._answers[board], self._experiments.name
        failure = self._task.wrong_count(name, answer, REGIONS)
        return failure or self._task.harm_to_mines(name, answer) or self._experiments.failures[0]

    def _is_wrong(self, answer: Answer) -> bool:
        return bool(self._task.judge(self._experiments.name, answer.board, answer.outcome))

    def _is_untouched(self, answer: Answer) -> bool:
        before = self._task.arguments(answer.board)[self._position]
        return bool(answer.outcome.args[self._position] == before)

    def _nothing_written(self, failing: list[Answer]) -> Finding:
        crowded = self._failure_on(failing[-1].board)
        copy = mistakes.work_in_a_copy(self._experiments, crowded, self._position)
        simplest = self._failure_on(failing[0].board)
        return copy or Finding(UNRECOGNIZED, simplest, "It left every square as it was.")

    def _harm_to_mines(self, answers: list[Answer]) -> list[Finding]:
        for answer in answers:
            failure = self._task.harm_to_mines(self._experiments.name, answer)
            if not failure:
                continue
            if self._has_own_grid:
                return [mistakes.changed_input(self._experiments, failure, 1)]
            after = boards.values_of(answer.got or ())
            if all(_as_count(after[mine]) == MINE for mine in boards.mines_of(answer.board)):
                return []  # each is still a 9 of some type
            place = mistakes.line_that_loses_a_mine(self._experiments, answer.board)
            return [Finding("mine-overwritten", failure, place=place)]
        return []

    def _counts_in(self, answer: Answer) -> dict[boards.Square, Any]:
        """What stands on each square that should have a count."""
        values = boards.values_of(answer.got or ())
        if not self._has_own_grid:
            for mine in boards.mines_of(answer.board):
                del values[mine]
        return values

    def _wrong_types(self, answers: list[Answer]) -> list[Finding]:
        for answer in answers:
            if any(type(value) not in (int, bool) for value in self._counts_in(answer).values()):
                failure = self._failure_on(answer.board)
                return [mistakes.wrong_type(self._experiments, failure, self._position)]
        return []

    def _readings(self, answers: list[Answer]) -> list[Reading]:
        """The squares as plain counts; none if some square holds nothing like a count."""
        readings = []
        for answer in answers:
            mines = frozenset(boards.mines_of(answer.board))
            for square, value in self._counts_in(answer).items():
                count = _as_count(value)
                if count is None:
                    return []
                readings.append(Reading(answer.board, mines, square, count))
        return readings

    def _recount(self, function: StudentFunction, cases: list[Board]) -> list[Reading]:
        """What an edited function counts on some of the boards. One that deals gets no boards."""
        if self._task is not self._experiments.task:
            return []
        answers = list(map(self._task.read, cases, self._task.outcomes(function, cases)))
        if any(answer.got is None for answer in answers):
            return []
        return [self._cleared(reading) for reading in self._readings(answers)]

    def _without_mine_squares(self, readings: list[Reading], found: list[Finding]) -> list[Reading]:
        """Leaves out the mine squares, and adds that to `found`, if they get no count."""
        on_mines = [reading for reading in readings if reading.square in reading.mines]
        safe = [reading for reading in readings if reading.square not in reading.mines]
        is_skipped = not _varies(on_mines) or not any(map(self._beyond_junk, on_mines))
        if not is_skipped or not _varies(safe):
            return readings
        failure = self._showing(on_mines[0])
        found.append(Finding("mine-squares-skipped", failure))
        return safe

    def _without_junk(self, readings: list[Reading], found: list[Finding]) -> list[Reading]:
        """Takes the junk off the counts, and adds that to `found`, if it shows through."""
        self._adds_to_junk = all(0 <= self._beyond_junk(reading) <= MINE for reading in readings)
        untouched = [reading for reading in readings if self._beyond_junk(reading) == 0]
        is_left_for_zero = untouched and not any(map(_touches_a_mine, untouched))
        if self._adds_to_junk or is_left_for_zero:
            place = self._experiments.line_that_changes(readings[-1].board, bool)
            failure = self._failure_on(readings[0].board)
            found.append(Finding("junk-not-cleared", failure, place=place))
        return list(map(self._cleared, readings))

    def _cleared(self, reading: Reading) -> Reading:
        if self._adds_to_junk or (self._has_own_grid and self._beyond_junk(reading) == 0):
            return reading._replace(value=self._beyond_junk(reading))
        return reading

    def _beyond_junk(self, reading: Reading) -> int:
        row, col = reading.square
        return reading.value - junk(self._shape)[row][col]


def _as_count(value: Any) -> int | None:
    """Reads 2, "2" and 2.0 alike, and blank text as 0."""
    if isinstance(value, int):
        return int(value)
    if type(value) not in (str, float):
        return None
    text = str(value).strip().removesuffix(".0") or "0"
    if text.isdecimal() and len(text) <= _MOST_DIGITS:
        return int(text)
    return None


def _has_no_mine_left(answer: Answer) -> bool:
    return not any(type(cell) is int and cell >= MINE for cell in mistakes.cells(answer.got))


def _varies(readings: list[Reading]) -> bool:
    return len({reading.value for reading in readings}) > 1


def _touches_a_mine(reading: Reading) -> bool:
    return any(mine != reading.square for mine in reading.near_mines())
