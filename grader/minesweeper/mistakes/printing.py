"""What explaining the two printers has in common."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice, product

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments, place_of
from grader.feedback.finding import Finding, Place
from grader.minesweeper import boards
from grader.minesweeper.boards import Board, Shape
from grader.minesweeper.mistakes import effects, landmarks
from grader.minesweeper.mistakes.claims import claiming
from grader.minesweeper.mistakes.sizes import Sizes
from grader.minesweeper.mistakes.written_sizes import built_in_limit, one_size_only
from grader.minesweeper.printed_text import digits_of
from grader.minesweeper.printing import Printing

# These have no pattern, and no 7, so that one value never occurs.
_DIGITS = "31409592605358919023846264338021950288419016939931510582091494459230"
_STARTS = (0, 11, 29)  # three different boards, as one may come out right by luck
USUAL_SHAPE = (5, 5)
_SHOWS_EVERY_FORM = (2, 2)
_MOST_CHARACTERS = 20_000  # a hundred times what the board needs; more is in no known form
_OF_FORM = {"show-separators", "show-list-repr", "show-line-breaks", "extra-output", "stats-format"}
_OF_CONTENT = {"changes-input", "stats-omits-nine", "stats-omits-zero-counts", "stats-wrong-tally"}
_EXPLAIN_ALL_SHAPES = {"hardcoded-size", "show-transposed", "changes-input"}


class Printout:
    """What a printer prints for one board, and which of its lines print what."""

    def __init__(self, experiments: Experiments[Printing], board: Board, text: str) -> None:
        self.experiments = experiments
        self.source = experiments.source
        self.board = board
        self.text = text

    def pieces(self) -> Iterator[tuple[Place, str]]:
        """Gives each piece of the text, with the line that printed it."""
        for event in self.experiments.events(self.board, "printed"):
            if type(event.detail) is str:
                yield place_of(event), event.detail

    def line_that_prints(self, part: str) -> Place | None:
        """Finds the first line whose output holds this text."""
        for place, piece in self.pieces():
            if part in piece:
                return place
        return None

    def line_that_prints_digits(self) -> Place | None:
        """Finds the first line whose output holds a digit."""
        for place, piece in self.pieces():
            if digits_of(piece):
                return place
        return None

    def extra_output(self, extra: list[str]) -> Finding:
        """Explains these printed lines, which were not asked for."""
        failure = self.experiments.failure_by("form")
        for place, piece in self.pieces():
            if any(_is_part_of(piece, line) for line in extra):
                return Finding("extra-output", failure, place=place)
        return Finding("extra-output", failure)

    def stops_early(self, seen: str) -> Finding:
        """Explains output that is right for a part of the board."""
        guess = next(iter(landmarks.loops_that_end_short(self.source)), None)
        return Finding("stops-early", seen=seen, guess=guess)

    def unfinished_boards(self) -> list[Board]:
        """Lists what is left of the board when its later rows or columns are dropped."""
        rows, cols = boards.shape_of(self.board)
        shapes = list(product((rows, rows - 1, 1), (cols, cols - 1, 1)))
        return [boards.cut(self.board, (0, 0), shape) for shape in shapes[1:]]


def explain_printer(
    experiments: Experiments[Printing], read: Callable[[Printout], list[Finding]]
) -> list[Finding]:
    """Names the mistakes that either printer can make, and those that `read` finds in its text."""

    def trial(function: StudentFunction, shape: Shape) -> Failure | None:
        cases = [varied_board(shape, start) for start in _STARTS]
        return experiments.task.first_failure(function, cases)

    sizes = Sizes(experiments, trial)
    found, shape = [], USUAL_SHAPE
    made_for = one_size_only(sizes)
    if made_for:
        hardcoded, shape = made_for
        found.append(hardcoded)
    board = varied_board(shape)
    outcome = experiments.task.attempt(experiments.function, board)
    if outcome.fault:
        return found
    failure = experiments.task.judge(experiments.name, board, outcome)
    if failure:
        is_changed = not boards.is_unchanged(outcome.args[0], board)
        if is_changed:
            changed = experiments.failure_by("input") or failure
            found.append(effects.changed_input(experiments, changed, 1))
        if outcome.returned and not outcome.printed.strip():
            place = place_of(experiments.events(board, "returned")[-1])
            found.append(Finding("returns-instead-of-prints", place=place))
        elif len(outcome.printed) > _MOST_CHARACTERS:
            return found
        elif not (is_changed and failure.symptom == "content"):
            printout = Printout(experiments, board, outcome.printed)
            found += _with_examples(experiments, read(printout))
    found = [_with_claims(experiments, finding) for finding in found]
    if any(finding.id in _EXPLAIN_ALL_SHAPES for finding in found):
        return found
    return found + (sizes.mistakes() or built_in_limit(sizes))


def _with_examples(experiments: Experiments[Printing], found: list[Finding]) -> list[Finding]:
    """The smallest board may show just one of several mistakes of form, so they share a larger."""
    if sum(finding.id in _OF_FORM for finding in found) < 2:
        return found
    failure = experiments.failure_on([varied_board(_SHOWS_EVERY_FORM)])
    return [replace(finding, failure=failure, is_smallest=True) for finding in found]


def _with_claims(experiments: Experiments[Printing], finding: Finding) -> Finding:
    if finding.id in _OF_FORM:
        return claiming(experiments, finding, "form")
    if finding.id in _OF_CONTENT:
        return claiming(experiments, finding, "content")
    return claiming(experiments, finding, "content", "form")


def varied_board(shape: Shape, start: int = 0) -> Board:
    """Makes a board in which any mix-up of squares shows."""
    digits = islice(cycle(map(int, _DIGITS)), start, None)
    return boards.filled(shape, dict(zip(boards.squares(shape), digits, strict=False)))


def _is_part_of(piece: str, line: str) -> bool:
    """Whether one call's output holds the line, or the words of it."""
    words = piece.strip()
    return line in piece or (words != "" and not digits_of(words) and words in line)
