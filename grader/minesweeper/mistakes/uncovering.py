"""Mistakes in spreading from zeros, found by asking which wrong rules predict what was opened."""

import ast
from dataclasses import replace

from grader.checks.failure import Failure
from grader.checks.student import StudentFunction
from grader.feedback.experiments import Experiments, place_of
from grader.feedback.finding import Finding
from grader.minesweeper import boards, digs, expected
from grader.minesweeper.boards import Shape
from grader.minesweeper.digs import Dig
from grader.minesweeper.mistakes import effects, repairs, spreading_lines, spreads
from grader.minesweeper.mistakes.sizes import Sizes, Trial, only_length, overruns
from grader.minesweeper.mistakes.spreads import Opened
from grader.minesweeper.mistakes.survey import along
from grader.minesweeper.mistakes.wrapping import line_that_wraps
from grader.minesweeper.mistakes.written_sizes import built_in_limit, one_size_only
from grader.minesweeper.uncovering import Uncovering

_LARGEST_SIDE = 9  # of the digs that are examined: larger ones cost more and show no more
_ONE_STEP_SHAPE = (5, 5)  # the middle square's neighbors are all away from the border
_MIDDLE = (2, 2)


def explain(experiments: Experiments[Uncovering]) -> list[Finding]:
    """Names the mistakes of a function that uncovers squares."""
    first = experiments.failures[0]
    if _never_ends(first):
        return _revisits(experiments, first)
    if first.symptom.startswith("changed "):
        return [_changed_grid(experiments, first)]
    small = [dig for dig in experiments.task.cases(experiments.function.seed) if _is_small(dig)]
    opened = _opened(experiments, small)
    sizes = Sizes(experiments, _trial_of(experiments.task))
    made_for = one_size_only(sizes)
    if made_for:
        return [made_for[0]]
    return (
        _wrong_rules(experiments, opened)
        or _wraps(experiments, opened)
        or _leaves_too_soon(experiments)
        or _mixed_up(experiments, opened)
        or built_in_limit(sizes)
        or _fixed_sweeps(experiments)
    )


def _is_small(dig: Dig) -> bool:
    return max(dig.shape) <= _LARGEST_SIDE


def _opened(experiments: Experiments[Uncovering], cases: list[Dig]) -> Opened:
    task = experiments.task
    outcomes = task.outcomes(experiments.function, cases, stop=False)
    return dict(zip(cases, map(task.uncovered, cases, outcomes), strict=False))


def _trial_of(task: Uncovering) -> Trial:
    def trial(function: StudentFunction, shape: Shape) -> Failure | None:
        return task.first_failure(
            function, [Dig(boards.with_mines(shape, []), frozenset(), (0, 0))]
        )

    return trial


def _never_ends(failure: Failure) -> bool:
    fault = failure.fault
    return fault is not None and (fault.kind in ("cpu", "memory") or fault.type == "RecursionError")


def _revisits(experiments: Experiments[Uncovering], failure: Failure) -> list[Finding]:
    """It hands squares on, and goes on handing them on for ever."""
    spreading = spreading_lines.spreading_lines(experiments.source)
    run = list(map(place_of, experiments.events(failure.case, "line")))
    still_running = [line for line in run[len(run) // 2 :] if line in spreading]
    if not still_running:
        return []
    return [Finding("flood-no-visited-check", failure, guess=min(still_running))]


def _changed_grid(experiments: Experiments[Uncovering], failure: Failure) -> Finding:
    finding = effects.changed_input(experiments, failure, 2)
    if failure.symptom != "changed marked":
        return finding
    dig = failure.case
    if dig.marked.isdisjoint(_opened(experiments, [dig])[dig] or ()):
        return finding
    seen = "A marked square must stay covered, and stay marked."
    return replace(finding, id="flood-ignores-marks", seen=seen)


def _wrong_rules(experiments: Experiments[Uncovering], opened: Opened) -> list[Finding]:
    wrong = spreads.wrong_digs(opened)
    if not wrong or None in opened.values():
        return []
    measured = spreads.Rule("neighbor-missed", steps=_steps_taken(experiments))
    rules = spreads.fitting_rules(opened, [*spreads.RULES, measured])
    return [_finding_for(experiments, rule, wrong) for rule in rules]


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
    experiments: Experiments[Uncovering], rule: spreads.Rule, wrong: list[Dig]
) -> Finding:
    """Shows the rule on the smallest dig that it alone would spoil."""
    for dig in wrong:
        spoiled = spreads.predicted(dig, [rule]) ^ digs.open_after(dig)
        if spoiled:
            failure = experiments.failure_on([dig])
            guess = spreading_lines.line_for(experiments, rule, dig, min(spoiled))
            return Finding(rule.mistake, failure, _pattern(rule), guess=guess)
    return Finding(rule.mistake, seen=_pattern(rule))


def _pattern(rule: spreads.Rule) -> str:
    if rule.missed_edges:
        return f"The spread does not reach squares {along(rule.missed_edges)}."
    if rule.mistake != "neighbor-missed":
        return ""
    return f"The spread takes only {len(rule.steps)} of the 8 directions."


def _wraps(experiments: Experiments[Uncovering], opened: Opened) -> list[Finding]:
    for dig, squares in opened.items():
        if (squares or frozenset()) - digs.open_after(dig) - dig.marked:
            failure = experiments.failure_on([dig]) or experiments.failures[0]
            place = line_that_wraps(experiments, failure)
            if place:
                return [Finding("negative-index-wrap", failure, place=place)]
            break
    return []


def _leaves_too_soon(experiments: Experiments[Uncovering]) -> list[Finding]:
    failure = experiments.failures[0]
    place = repairs.line_that_leaves_too_soon(experiments, repairs.mends_all(experiments, failure))
    if not place:
        return []
    return [Finding("stops-early", failure, "It does not get through all the neighbors.", place)]


def _mixed_up(experiments: Experiments[Uncovering], opened: Opened) -> list[Finding]:
    """Oblong boards crash and square ones do not, or oblong ones alone are wrong."""
    wrong = spreads.wrong_digs(opened)
    crashed = [dig for dig in wrong if opened[dig] is None]
    overrun = [dig for dig in crashed if overruns(experiments.failure_on([dig]))]
    telling = overrun or wrong
    failure = experiments.failure_on(telling[:1])
    if not failure or any(dig.shape[0] == dig.shape[1] for dig in telling):
        return []
    place = repairs.line_with_the_wrong_size(experiments, repairs.mends_all(experiments, failure))
    if not place and all(min(dig.shape) == 1 for dig in overrun):
        return []
    return [Finding("rows-cols-mixed", failure, place=place, guess=only_length(experiments))]


def _fixed_sweeps(experiments: Experiments[Uncovering]) -> list[Finding]:
    """Nothing in the code can repeat until the spread is done, yet it spreads beyond one ring."""
    source, failure = experiments.source, experiments.failures[0]
    if failure.symptom != "missed" or spreading_lines.spreading_lines(source):
        return []
    if source.first(ast.While) or experiments.failure_on([digs.parse("200")]):
        return []
    return [Finding("flood-fixed-sweeps", failure)]
