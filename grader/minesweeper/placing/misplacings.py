"""Names a placer's mistakes: in what it stores, how many mines it leaves, and where they land."""

import ast
import math
from collections import Counter
from dataclasses import replace
from functools import partial

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments
from grader.feedback.finding import Finding, Place, place_of
from grader.feedback.parsed import Source, is_number
from grader.minesweeper import boards, mistakes
from grader.minesweeper.boards import MINE, Shape
from grader.minesweeper.mistakes import EARLY_EXITS, Sizes, claiming, mended_by
from grader.minesweeper.placing import Deal, Placed, Placing, fullest, hits_by_position
from grader.minesweeper.showing import shape_words

_SQUARES = [(3, 3), (4, 4), (5, 5), (7, 7), (10, 10)]
_BOARDS = 40  # of each shape: on 10 by 10, mines that may coincide then all but surely do
_AMPLE_BOARDS = 200  # an even placer misses a square of 100 on so many once in 10 million
_HARMLESS_ON_THIN_BOARDS = ("duplicate-mines", "wrong-mine-value", "thin-boards")
_CHANCE = ("randint", "randrange", "random", "choice", "uniform", "randbelow")
# Mines that coincide lose a known number on average. A loss beyond twice that, and this margin for
# the noise in a few dozen boards, has another cause.
_NOISE = 0.4

Dealt = dict[Shape, list[Placed]]  # the last shape is the largest


class Misplacings:
    """Examines the boards that one function deals."""

    def __init__(self, experiments: Experiments[Placing]) -> None:
        self._experiments = experiments
        self._task = experiments.task
        self._function = experiments.function
        self._source = experiments.source

    def mistakes(self) -> list[Finding]:
        """Examines many boards of a few square shapes, and then which other shapes work."""
        failures, division = self._experiments.failures, _true_division(self._source)
        for failure in failures:
            # A number of mines such as 2.5 is refused by `range`, and never reached by counting.
            fault = failure.fault
            if division and fault and (fault.kind == "cpu" or "float" in fault.text):
                return [Finding("count-float-division", failure, suspects=(division,))]
        fault = self._series(self._function, _SQUARES[-1])[-1].outcome.fault
        if fault and fault.kind == "cpu":
            return []  # it hangs even with room to spare, and every further shape would hang too
        sizes = Sizes(self._experiments, self._trial)
        if any(failure.fault or failure.symptom == "reach" for failure in failures):
            found = sizes.mistakes(lambda size: self.mistakes_on([size] if size else _SQUARES))
        else:  # a fixed number of mines suits one size too, but is a mistake in the formula
            found = self.mistakes_on(_SQUARES) + sizes.of_other_shapes()
        if any(finding.id not in _HARMLESS_ON_THIN_BOARDS for finding in found):
            return [finding for finding in found if finding.id != "thin-boards"]
        return found

    def mistakes_on(self, shapes: list[Shape]) -> list[Finding]:
        """Judges by the last of `shapes`, and by those others that the function gets through."""
        dealt = {shape: self._series(self._function, shape) for shape in shapes}
        dealt = {shape: series for shape, series in dealt.items() if series[-1].mask}
        home = shapes[-1]
        if home not in dealt or len(dealt) < len(shapes) - 1:
            return []
        first = dealt[home][0]
        if first.strays:
            return self._stray_values(self._failure(home, first), first)
        if not fullest(dealt[home]).total:
            return mistakes.work_in_a_copy(self._experiments, self._failure(home, first), 0)
        if len({placed.mask for placed in dealt[home]}) == 1:
            same, seeds = self._experiments.failure_by("same"), tuple(self._source.calls("seed"))
            fixed = Finding("not-random", same, is_smallest=True, suspects=seeds)
            fixed = claiming(self._experiments, fixed, "variety", "reach")
            return [*self._in_the_totals(dealt), fixed]
        return self._in_the_totals(dealt) + self._unreached(dealt)

    def _series(self, function: StudentFunction, shape: Shape) -> list[Placed]:
        return self._task.series(function, shape, _BOARDS)

    def _totals(self, function: StudentFunction, shape: Shape) -> set[int]:
        """A call that fails counts as a board with no mines."""
        return {placed.total for placed in self._series(function, shape)}

    def _failure(self, shape: Shape, placed: Placed) -> Failure:
        return self._task.failure(self._experiments.name, Deal(shape), placed)

    def _trial(self, function: StudentFunction, shape: Shape) -> Failure | None:
        """Judges a function on one shape. Mines that coincide are forgiven."""
        series = self._series(function, shape)
        telling = fullest(series) if series[-1].mask else series[-1]
        failure = self._task.wrong_total(self._experiments.name, Deal(shape), telling.outcome)
        if failure or shape[0] == shape[1] or min(shape) == 1:
            return failure
        if self._task.unreached(self._function, _SQUARES[0]):
            return None  # squares that are missed on a square board are no sign of mixed-up sizes
        return self._task.unreached(function, shape)

    # What is stored

    def _first_store(self, deal: Deal) -> Place | None:
        def is_written(arguments: list[object]) -> bool:
            return any(cell != 0 for cell in mistakes.cells(arguments[0]))

        return self._experiments.line_that_changes(deal, is_written)

    def _stray_values(self, failure: Failure, placed: Placed) -> list[Finding]:
        cells = mistakes.cells(placed.outcome.args[0])
        strays = [cells[position] for position in placed.strays]
        if any(type(value) in (str, float) and value in ("9", 9.0, "0", 0.0) for value in strays):
            return [mistakes.wrong_type(self._experiments, failure, 0)]
        if not placed.total:
            return [Finding("wrong-mine-value", failure, place=self._first_store(failure.case))]
        if 2 * MINE in strays:
            return [Finding("duplicate-mines", failure, place=self._first_store(failure.case))]
        return []

    # Where mines land

    def _unreached(self, dealt: Dealt) -> list[Finding]:
        home, *_ = reversed(dealt)
        failure = self._experiments.failure_by("reach")
        if not failure or len(set(failure.case.shape)) > 1:
            # A crash on a tiny board ends the check before it can see which squares are missed.
            has_crashed = any(each.fault for each in self._experiments.failures)
            mined = [shape for shape, series in dealt.items() if fullest(series).total]
            failure = self._task.unreached(self._function, mined[0]) if has_crashed else None
        if not failure or failure.symptom != "reach":
            return []

        def reached(function: StudentFunction) -> set[int]:
            hits = hits_by_position(self._task.series(function, home, _AMPLE_BOARDS))
            return {position for position, count in enumerate(hits) if count}

        def reaches_more(function: StudentFunction) -> bool:
            totals = self._totals(function, home)
            is_no_worse = 0 not in totals and max(totals) == fullest(dealt[home]).total
            return is_no_worse and reached(function) > reached(self._function)

        draws = tuple(self._source.calls(*_CHANCE))
        finding = Finding(
            "squares-never-mined", failure, is_smallest=True, suspects=draws, is_mended=reaches_more
        )
        return [claiming(self._experiments, finding, "reach")]

    # How many mines there are

    def _in_the_totals(self, dealt: Dealt) -> list[Finding]:
        """Names a wrong aim, mines that coincide, or both."""
        experiments = self._experiments
        home, *_ = reversed(dealt)
        totals = [placed.total for placed in dealt[home]]
        varies = min(totals) < max(totals)
        if varies and all(total % home[0] == 0 for total in totals):
            return []  # it fills whole columns, as when all the rows are one list
        misaimed = [each for each in dealt if fullest(dealt[each]).total != self._task.count(each)]
        failure = experiments.failure_by("few", "many")
        if misaimed:  # the checks may have met only a crash or a hang
            failure = self._failure(misaimed[0], fullest(dealt[misaimed[0]]))
        spread = (
            f"On boards of {shape_words(home)} it left from {min(totals)} to {max(totals)} mines."
        )
        if varies and _varies_more_than_by_coinciding(dealt, home):
            by_chance = Finding("count-varies", failure, spread, self._line_that_draws_often(home))
            return [claiming(experiments, by_chance, "count", "exact")]
        found = []
        if failure and misaimed:
            found.append(claiming(experiments, self._wrong_aim(dealt, failure), "count", "exact"))
        gives_up = None if misaimed else experiments.failure_on([self._task.unlucky_deal])
        if varies and home not in misaimed:
            failure = self._failure(home, dealt[home][totals.index(min(totals))])
        if varies or (gives_up and gives_up.symptom == "few"):
            seen = spread if home in misaimed else "Other calls leave the right number."
            finding = self._coinciding(Finding("duplicate-mines", failure, seen), home, max(totals))
            found.append(claiming(experiments, finding, "exact"))
        return found

    def _lines_run(self, deal: Deal) -> Counter[Place]:
        return Counter(map(place_of, self._experiments.events(deal, "line")))

    def _line_that_draws_often(self, shape: Shape) -> Place | None:
        """One that was seen to draw a random number for each square."""
        runs = self._lines_run(Deal(shape))
        draws = self._source.calls(*_CHANCE)
        return next((place for place in draws if runs[place] >= boards.area(shape)), None)

    def _coinciding(self, finding: Finding, home: Shape, aim: int) -> Finding:
        """Blames the line that stores a mine, if that ran for each on a deal that ends short."""
        unlucky = self._task.unlucky_deal._replace(shape=home)

        def never_gives_up(function: StudentFunction) -> bool:
            if self._task.read(home, self._task.attempt(function, unlucky)).total != aim:
                return False
            return self._totals(function, home) == {aim}

        store = self._first_store(unlucky)
        if store and self._lines_run(unlucky)[store] >= aim:
            finding = replace(finding, place=store)
        return replace(finding, is_mended=never_gives_up)

    def _wrong_aim(self, dealt: Dealt, failure: Failure) -> Finding:
        finding = Finding("count-wrong", failure, is_mended=partial(self._aims_right, list(dealt)))
        aims = [fullest(series).total for series in dealt.values()]
        tenths = [boards.area(shape) / 10 for shape in dealt]
        if set(aims) == {1} and mended_by(self._experiments, failure, EARLY_EXITS):
            return replace(finding, id="stops-early", seen="It placed 1 mine on every board tried.")
        if len(aims) == 1:
            return finding
        is_one_short = aims in (list(map(int, tenths)), [max(1, int(tenth)) for tenth in tenths])
        if is_one_short and not self._source.first(ast.BinOp, _adds_one):
            return replace(finding, id="count-missing-plus-one")
        if _true_division(self._source) and aims == [math.ceil(1 + tenth) for tenth in tenths]:
            return replace(finding, id="count-float-division")
        if len(set(aims)) == 1:
            return finding.also_seen(f"It placed at most {aims[0]} on boards of every size tried.")
        return finding

    def _aims_right(self, shapes: list[Shape], function: StudentFunction) -> bool:
        return all(max(self._totals(function, each)) == self._task.count(each) for each in shapes)


def _varies_more_than_by_coinciding(dealt: Dealt, home: Shape) -> bool:
    for series in dealt.values():
        if fullest(series).total and not all(placed.total for placed in series):
            return True  # the first mine has nothing to coincide with
    totals = [placed.total for placed in dealt[home]]
    lost_by_coinciding = math.comb(max(totals), 2) / boards.area(home)
    return max(totals) - sum(totals) / len(totals) > 2 * lost_by_coinciding + _NOISE


def _true_division(source: Source) -> Place | None:
    """Finds a `/ 10` whose result is not rounded on the same line."""
    rounded = source.calls("int", "floor", "round", "ceil")
    for place, node in source.find(ast.BinOp):
        if isinstance(node.op, ast.Div) and is_number(node.right, 10) and place not in rounded:
            return place
    return None


def _adds_one(node: ast.BinOp) -> bool:
    """As in `1 + rows * cols // 10`."""
    has_a_one = is_number(node.left, 1) or is_number(node.right, 1)
    return isinstance(node.op, ast.Add) and has_a_one and "/" in ast.unparse(node)
