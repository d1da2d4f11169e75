"""Checks of a function that counts the mines around each square, however it stores them."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.minesweeper import boards
from grader.minesweeper.boards import MINE, REGIONS, Board, Rows, Shape, Square
from grader.minesweeper.counting_boards import GROUPS, board_set, drawn_boards
from grader.minesweeper.task import GameTask, applying
from grader.minesweeper.words import cell_text, plural, shape_words, square_words
from grader.result import Evidence, Grid
from grader.sandbox.replies import Outcome


class Answer(NamedTuple):
    """What a function made of one board."""

    board: Board
    got: Rows | None  # None if the call failed, or left no grid of the board's shape
    outcome: Outcome
    is_perfect: bool = False  # which spares most of the judging


class Counting(GameTask[Board]):
    """The rules that every way of storing counts shares. A case is a board of 0s and 9s."""

    def __init__(self) -> None:
        self._answers: WeakKeyDictionary[StudentFunction, dict[str, list[Answer]]]
        self._answers = WeakKeyDictionary()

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
        return list(chain.from_iterable(board_set(group, seed) for group in GROUPS))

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
        drawn = drawn_boards("square", function.seed)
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

    def _answers_to(self, function: StudentFunction, group: str) -> list[Answer]:
        """Each group is run once, for all the checks. Its list ends at a call that failed."""
        answers = self._answers.setdefault(function, {})
        if group not in answers:
            others = [other for other in GROUPS if other != group and other not in answers]
            answers.update(self._run_together(function, [group, *others]))
        return answers[group]

    def _run_together(
        self, function: StudentFunction, groups: list[str]
    ) -> dict[str, list[Answer]]:
        """One batch is quicker than several. The groups after a failed call are left out."""
        cases = [(group, board) for group in groups for board in board_set(group, function.seed)]
        outcomes = self.outcomes(function, [board for _, board in cases], salt=groups[0])
        answers: dict[str, list[Answer]] = {}
        for (group, board), outcome in zip(cases, outcomes, strict=False):
            answers.setdefault(group, []).append(self.read(board, outcome))
        return answers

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
