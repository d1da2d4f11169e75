"""Tells the values of a recorded run. These sentences claim no cause, so they cannot mislead."""

import ast

from grader.feedback.finding import Finding, Place, place_of_fault
from grader.feedback.replay.run import LONGEST_TOLD, RecordedStep, Run
from grader.feedback.source import Source

_MOST_VALUES = 3  # in one sentence
_MOST_DECISIONS = 2  # on the way to a wrong answer
_REPEATING = ast.For | ast.comprehension | ast.Lambda  # these pass their line more than once
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def values_behind(finding: Finding, run: Run, source: Source) -> str:
    """The values on the finding's line or, where it has none, on the way to the wrong answer."""
    fault = finding.failure.fault if finding.failure else None
    if finding.place is None:
        return "" if fault else _way_to_the_answer(run, source)
    if finding.is_settled or finding.place == place_of_fault(fault):
        return ""  # the values at a crash are told with it
    steps = [step for step in run.steps if _runs_line(step, finding.place, source)]
    deciding = [step for step in steps if step.decisions]
    if not steps or (finding.seen and not deciding):
        return ""
    steps = deciding or steps
    turn = finding.turn if 0 < finding.turn <= len(steps) else len(steps)
    facts = _facts(steps[turn - 1], run, source)
    line = finding.place.line
    if len(steps) == 1:
        return facts and f"On line {line}, {facts}"
    if not run.is_whole or run.is_cut or not _runs_once_a_turn(finding.place, source):
        return facts and f"At one point on line {line}, {facts}"
    when = f"In round {turn} of those"
    if turn == len(steps):
        when = "The last time"
    elif turn <= len(_ORDINALS):
        when = f"The {_ORDINALS[turn - 1]} time"
    return f"Line {line} ran {len(steps)} times. {facts and f'{when}, {facts}'}".strip()


def _way_to_the_answer(run: Run, source: Source) -> str:
    """The last decisions, and then the last line that worked something out."""
    if not run.is_whole:
        return ""
    told: dict[Place, str] = {}
    has_value = False
    for step in reversed(run.steps):
        is_wanted = bool(step.decisions) or not (has_value or told)
        is_new = _place(step) not in told and not source.at(_place(step), ast.For)
        if is_wanted and is_new and _runs_line(step, _place(step), source):
            facts = _facts(step, run, source)
            if facts:
                told[_place(step)] = f"line {step.line}, {facts}"
                has_value = has_value or not step.decisions
        if len(told) == _MOST_DECISIONS + has_value:
            break
    if not told:
        return ""
    first, *later = reversed(told.values())
    return " ".join([f"On {first}", *(f"Later, on {sentence}" for sentence in later)])


def _facts(step: RecordedStep, run: Run, source: Source) -> str:
    """One step as the rest of a sentence: how its test came out, or what it read and set."""
    if step.decisions:
        told = step.decisions[-1].told("was")
        return told[0].lower() + told[1:]
    place = _place(step)
    position = run.steps.index(step)
    read, stored = _variables_on(place, source)
    before = _variables_before(position, run)
    facts = " and ".join(_with_values(read, before, "was")[:_MOST_VALUES])
    following = run.steps[position + 1 : position + 2]
    is_over = not any(each.kind in ("call", "raise") for each in following)
    if is_over and step.kind == "line" and _runs_once_a_turn(place, source):
        after = run.variables(step)
        changed = [name for name in stored if before.get(name) != after.get(name)]
        results = _with_values(changed, after, "became")[:_MOST_VALUES]
        facts = ", and ".join(filter(None, [facts, " and ".join(results)]))
    return facts and f"{facts}."


def _variables_on(place: Place, source: Source) -> tuple[list[str], list[str]]:
    """Those that a line reads, and those that it may change, from left to right."""
    read, stored = [], []
    nodes: list[ast.Name | ast.Attribute]
    nodes = [*source.at(place, ast.Name), *source.at(place, ast.Attribute)]
    own = set()  # of a comprehension or a lambda, which may hide others of the same name
    for part in source.at(place, ast.expr):
        if isinstance(part, ast.Lambda):
            own |= {parameter.arg for parameter in part.args.args}
        for loop in getattr(part, "generators", []):
            own |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
    for node in sorted(nodes, key=lambda node: node.col_offset):
        name, holder = ast.unparse(node), source.parent(node)
        if name not in own and name != "self":
            stored.append(name)
            if isinstance(node.ctx, ast.Load) or isinstance(holder, ast.AugAssign):
                read.append(name)
    return read, stored


def _variables_before(position: int, run: Run) -> dict[str, str]:
    """They are known only if the step before belongs to the same call."""
    step, earlier = run.steps[position], run.steps[:position][-1:]
    if earlier and (earlier[0].depth, earlier[0].names) == (step.depth, step.names):
        return run.variables(earlier[0])
    return {}


def _with_values(names: list[str], variables: dict[str, str], verb: str) -> list[str]:
    facts = []
    for name in dict.fromkeys(names):
        value = variables.get(name, "")
        if 0 < len(value) <= LONGEST_TOLD and "`" not in value and not value.startswith("<"):
            facts.append(f"`{name}` {verb} `{value}`")
    return facts


def _runs_line(step: RecordedStep, place: Place, source: Source) -> bool:
    """A call's start is no run of its line, and neither is an end without a `return`."""
    is_return = step.kind == "return" and bool(source.at(place, ast.Return))
    return _place(step) == place and (step.kind == "line" or is_return)


def _runs_once_a_turn(place: Place, source: Source) -> bool:
    """Whether one step on this line is one run of all that stands on it."""
    statements = source.at(place, ast.stmt)
    if len(statements) != 1:
        return False
    code = getattr(statements[0], "test", statements[0])
    repeats = any(isinstance(node, _REPEATING) for node in ast.walk(code))
    return code.end_lineno == place.line and not repeats


def _place(step: RecordedStep) -> Place:
    return Place(step.file, step.line)
