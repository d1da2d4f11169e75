"""Mistakes in placing mines: what is stored, and where it can land. `totals` has how many."""

import ast

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.checks.wording import brief
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Finding, Place
from grader.feedback.source import called_name
from grader.minesweeper import reach
from grader.minesweeper.boards import MINE, Shape
from grader.minesweeper.deals import Deal, Placed, fullest
from grader.minesweeper.mistakes import effects, landmarks
from grader.minesweeper.mistakes.claims import checks_of
from grader.minesweeper.mistakes.sizes import Sizes
from grader.minesweeper.mistakes.totals import CHANCE, Totals, true_division
from grader.minesweeper.mistakes.written_sizes import built_in_limit, one_size_only
from grader.minesweeper.placing import Placing

_SQUARES = [(3, 3), (4, 4), (5, 5), (7, 7), (10, 10)]
_BOARDS = 40  # of each shape: on 10 by 10, mines that may coincide then all but surely do
_ALSO_WITH_A_LIMIT = ("duplicate-mines", "count-wrong", "squares-never-mined")
_HARMLESS_ON_THIN_BOARDS = ("duplicate-mines", "wrong-mine-value")


def explain(experiments: Experiments[Placing]) -> list[Finding]:
    """Names the mistakes of a function that places mines."""
    placements = Placements(experiments)
    float_crash = _float_crash(experiments)
    if float_crash:
        return [float_crash]
    fault = placements.series(_SQUARES[-1])[-1].outcome.fault
    if fault and fault.kind == "cpu":
        return []  # it hangs even with room to spare, and every further shape would hang too
    sizes = Sizes(experiments, placements.trial)
    if any(failure.fault or failure.symptom == "reach" for failure in experiments.failures):
        made_for = one_size_only(sizes)
        if made_for:
            hardcoded, shape = made_for
            return [hardcoded, *placements.mistakes([shape])]
    found = placements.mistakes(_SQUARES)
    shaped = sizes.mistakes()
    if any(finding.id not in _HARMLESS_ON_THIN_BOARDS for finding in found):
        shaped = [finding for finding in shaped if finding.id != "thin-boards"]
    if shaped or any(finding.id not in _ALSO_WITH_A_LIMIT for finding in found):
        return found + shaped
    limit = built_in_limit(sizes)
    if limit:
        return limit + [finding for finding in found if finding.id == "duplicate-mines"]
    return found


def _float_crash(experiments: Experiments[Placing]) -> Finding | None:
    """A number of mines such as 2.5 is refused by `range`, and never reached by counting."""
    division = true_division(experiments.source)
    for failure in experiments.failures:
        fault = failure.fault
        if division and fault and (fault.kind == "cpu" or "float" in fault.text):
            return Finding("count-float-division", failure, place=division)
    return None


class Placements:
    """Examines many boards that a function has dealt."""

    def __init__(self, experiments: Experiments[Placing]) -> None:
        self._experiments = experiments
        self._task = experiments.task
        self._source = experiments.source
        self._draws = experiments.source.calls(*CHANCE)

    def series(self, shape: Shape) -> list[Placed]:
        """Deals enough boards of one shape to judge by."""
        return self._task.series(self._experiments.function, shape, _BOARDS)

    def trial(self, function: StudentFunction, shape: Shape) -> Failure | None:
        """Judges a function on one shape. Mines that coincide are forgiven."""
        series = self._task.series(function, shape, _BOARDS)
        telling = series[-1]
        if telling.is_board:
            telling = fullest(series)
        failure = self._task.judge(self._experiments.name, Deal(shape), telling.outcome)
        if failure or shape[0] == shape[1] or min(shape) == 1 or self._misses_squares():
            return failure
        return self._unreached_on(function, shape)

    def _misses_squares(self) -> bool:
        """Squares that are missed on a square board are no sign of mixed-up sizes."""
        return self._unreached_on(self._experiments.function, _SQUARES[0]) is not None

    def mistakes(self, shapes: list[Shape]) -> list[Finding]:
        """Judges by the last of `shapes`, and by those others that the function gets through."""
        usable = {shape: self.series(shape) for shape in shapes if self.series(shape)[-1].is_board}
        home = shapes[-1]
        if home not in usable or len(usable) < len(shapes) - 1:
            return []
        first = usable[home][0]
        failure = self._task.failure(self._experiments.name, Deal(home), first)
        if first.strays:
            return self._stray_values(failure, first)
        if not fullest(usable[home]).total:
            copy = effects.work_in_a_copy(self._experiments, failure, 0)
            return list(filter(None, [copy]))
        found = Totals(self._experiments, usable, home).mistakes()
        if len({placed.mask for placed in usable[home]}) == 1:
            return [*found, self._not_random(home)]
        return found + self._unreached(usable)

    def _stray_values(self, failure: Failure, placed: Placed) -> list[Finding]:
        cells = effects.cells(placed.outcome.args[0])
        strays = [cells[position] for position in placed.strays]
        if any(type(value) in (str, float) and value in ("9", 9.0, "0", 0.0) for value in strays):
            return [effects.wrong_type(self._experiments, failure, 0)]
        store = effects.first_store(self._experiments, failure.case)
        if not placed.total:
            guess = self._assignment_of(strays[0]) or store
            return [Finding("wrong-mine-value", failure, guess=guess)]
        if 2 * MINE in strays:
            return [Finding("duplicate-mines", failure, place=store)]
        return []

    def _assignment_of(self, value: object) -> Place | None:
        written = brief(value)
        for place, assignment in self._source.find(ast.Assign):
            if ast.unparse(assignment.value) == written:
                return place
        return None

    def _not_random(self, home: Shape) -> Finding:
        place = self._source.first(ast.Call, _fixes_the_seed)
        place = place or self._source.first(ast.Expr, _is_never_called)
        if not self._draws:
            place = place or effects.first_store(self._experiments, Deal(home))
        failure = self._experiments.failure_by("same")
        checks = checks_of(self._experiments, ("variety", "reach"))
        guess = landmarks.only(self._draws)
        return Finding("not-random", failure, "", place, guess, is_smallest=True, checks=checks)

    def _unreached(self, usable: dict[Shape, list[Placed]]) -> list[Finding]:
        failure = self._experiments.failure_by("reach")
        if not failure or failure.case.shape[0] != failure.case.shape[1]:
            failure = self._unreached_behind_a_crash(usable)
        if not failure:
            return []
        finding = Finding(
            "squares-never-mined",
            failure,
            guess=self._draw_to_blame(failure),
            is_smallest=True,
            checks=checks_of(self._experiments, ["reach"]),
        )
        return [finding]

    def _draw_to_blame(self, failure: Failure) -> Place | None:
        """With a draw for the row and one for the column, the first is wrong if both axes are."""
        [chart] = failure.evidence.grids
        rows, cols = failure.case.shape
        missed = set(chart.wrong)
        loses_a_row = any({(row, col) for col in range(cols)} <= missed for row in range(rows))
        loses_a_col = any({(row, col) for row in range(rows)} <= missed for col in range(cols))
        if self._draws and loses_a_row and loses_a_col:
            return self._draws[0]
        return landmarks.only(self._draws)

    def _unreached_behind_a_crash(self, usable: dict[Shape, list[Placed]]) -> Failure | None:
        """A crash on a tiny board ends the check before it can see which squares are missed."""
        if not any(failure.fault for failure in self._experiments.failures):
            return None
        mined = [shape for shape, series in usable.items() if fullest(series).total]
        return self._unreached_on(self._experiments.function, mined[0])

    def _unreached_on(self, function: StudentFunction, shape: Shape) -> Failure | None:
        try:
            reach.check_squares(self._task, function, shape)
        except Failure as failure:
            if failure.symptom == "reach":
                return failure
        return None


def _fixes_the_seed(call: ast.Call) -> bool:
    return called_name(call) in ("seed", "Random") and bool(call.args)


def _is_never_called(statement: ast.Expr) -> bool:
    """As in `random.shuffle` on a line by itself."""
    return isinstance(statement.value, ast.Attribute | ast.Name)
