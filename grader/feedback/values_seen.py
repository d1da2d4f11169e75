"""Tells the values of a recorded run. These sentences claim no cause, so they cannot mislead."""

import ast

from grader.feedback.finding import Finding, Place, place_of, place_of_fault
from grader.feedback.parsed import Source, parameters_of
from grader.feedback.replay.moments import endless_part
from grader.feedback.replay.record import Recorded
from grader.feedback.replay.steps import LONGEST_TOLD, RecordedStep, Run
from grader.texts import listed

_MOST_VALUES = 3  # in one sentence
_MOST_CALLS = 5  # of an endless recursion
_MOST_DECISIONS = 2  # on the way to a wrong answer
_REPEATING = ast.For | ast.comprehension | ast.Lambda  # these pass their line more than once
_MISSED_ENDS = ("Past the end", "Away from the end")  # the replay's names for those moments
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def values_behind(finding: Finding, recorded: Recorded, source: Source) -> str:
    """The values on the finding's line or, where it has none, on the way to the wrong answer."""
    run, fault = recorded.run, recorded.failure.fault
    if fault and recorded.opening.name in _MISSED_ENDS:
        return recorded.opening.remark
    if fault and fault.type == "RecursionError":
        return _chain_of_calls(run, source)
    if finding.place is None:
        has_crashed = fault and fault.kind != "input"
        is_told = finding.seen and finding.id != "prints-nothing"
        return "" if has_crashed or is_told else _way_to_the_answer(recorded, source)
    if finding.is_settled or finding.place == place_of_fault(fault):
        return ""  # the values at a crash are told with it
    steps = [step for step in run.steps if _runs_line(step, finding.place, source)]
    deciding = [step for step in steps if step.decisions]
    if not steps or (finding.seen and not deciding):
        return ""
    for loop in source.at(finding.place, ast.For):
        return _rounds_of(loop, steps, run)
    turn = len(deciding or steps) if fault and fault.is_stuck else finding.turn
    return _one_turn(deciding or steps, turn, run, source)


def _chain_of_calls(run: Run, source: Source) -> str:
    """The first of the calls that never returned, up to one that is the same as an earlier one."""
    calls: list[str] = []
    for position in endless_part(run)[:_MOST_CALLS]:
        step = run.steps[position]
        names = parameters_of(source.defined_functions.get(step.names[-1]))
        values = [run.variables(step).get(name, "`") for name in names]
        call = f"`{step.names[-1]}({', '.join(values)})`"
        if step.kind != "call" or call.count("`") > 2 or "..." in call or len(call) > LONGEST_TOLD:
            return ""
        if call in calls:
            return f"{call} leads to {call} again, with the very same arguments."
        calls.append(call)
    return f"The calls that never return begin with {listed(calls)}." if calls else ""


def _one_turn(steps: list[RecordedStep], turn: int, run: Run, source: Source) -> str:
    """One of the runs of a line: the given one, or else the last."""
    is_counted = run.is_whole and not run.is_cut
    if not 0 < turn <= len(steps):
        turn = len(steps) if is_counted else 1
    facts, place = _facts(steps[turn - 1], run, source), place_of(steps[0])
    if len(steps) == 1:
        return facts and f"On line {place.line}, {facts}"
    if not is_counted or not _runs_once_a_turn(place, source):
        return facts and f"At one point on line {place.line}, {facts}"
    when = f"The {_ORDINALS[turn - 1]} time" if turn <= len(_ORDINALS) else "One of those times"
    if turn == len(steps):
        when = "The last time"
    return f"Line {place.line} ran {len(steps)} times. {facts and f'{when}, {facts}'}".strip()


def _rounds_of(loop: ast.For, headings: list[RecordedStep], run: Run) -> str:
    """The values that a loop's variable took, the first time that the loop was reached."""
    if not run.is_whole or not isinstance(loop.target, ast.Name):
        return ""
    may_pause = any(isinstance(node, ast.Break | ast.Yield) for node in ast.walk(loop))
    if may_pause or loop.body[0].lineno != loop.lineno + 1:
        return ""  # then its steps do not show where one run of the loop ends
    values = []
    for heading in headings:
        following = run.steps[heading.number :][:1]
        if following and following[0].kind == "call":
            return ""
        if not following or following[0].line != loop.lineno + 1:
            break
        values.append(f"`{run.variables(heading).get(loop.target.id, '?')[:LONGEST_TOLD]}`")
    if not values:
        return f"The loop on line {loop.lineno} did not go round at all."
    if len(values) > _MOST_VALUES:
        values = [f"{values[0]}, {values[1]}, ... {values[-1]}"]
    return f"The loop on line {loop.lineno} ran with `{loop.target.id}` as {listed(values)}."


def _way_to_the_answer(recorded: Recorded, source: Source) -> str:
    """Up to where the answer goes wrong: the last decisions, and the last step that feeds it."""
    run, end = recorded.run, recorded.opening.position
    guards = source.places(ast.Name, lambda name: name.id == "__name__")
    starts = [
        at for at, step in enumerate(run.steps[: end + 1]) if step.depth == run.steps[0].depth
    ]
    start = max(at for at in starts if not at or run.steps[at].kind == "call")
    steps = [x for x in run.steps[start : end + 1] if run.is_whole and place_of(x) not in guards]
    steps = [step for step in steps if _runs_line(step, place_of(step), source)]
    reached = set(map(place_of, run.steps))
    for place, loop in source.find(ast.For):
        if place in map(place_of, steps) and source.place_of(loop.body[0]) not in reached:
            return f"The loop on line {loop.lineno} did not go round at all."
    deciding = {place_of(step): step for step in steps if step.decisions}
    told = sorted(deciding.values(), key=lambda step: step.number)[-_MOST_DECISIONS:]
    answer = source.variables.intersection(variables_on(place_of(run.steps[end]), source)[1])
    for step in reversed(steps):
        kinds = set(map(type, source.at(place_of(step), ast.AST)))
        works = kinds & {ast.BinOp, ast.Assign, ast.AugAssign} and ast.For not in kinds
        read, stored = variables_on(place_of(step), source)
        if works and source.variables & set(read) and answer & set(stored) and not step.decisions:
            told = sorted([*told, step], key=lambda step: step.number)
            break
    facts = [(step.line, _facts(step, run, source)) for step in told or steps[-1:]]
    sentences = [f"line {line}, {fact}" for line, fact in facts if fact]
    return "On " + " Then, on ".join(sentences) if sentences else ""


def _facts(step: RecordedStep, run: Run, source: Source) -> str:
    """One step as the rest of a sentence: how its test came out, or what it read and set."""
    if step.decisions:
        told = step.decisions[-1].told("was")
        return told[0].lower() + told[1:]
    place = place_of(step)
    position = run.steps.index(step)
    read, stored = variables_on(place, source)
    earlier = run.steps[max(0, position - 1)]
    is_same_call = position and (earlier.depth, earlier.names) == (step.depth, step.names)
    before = run.variables(earlier) if is_same_call else {}
    facts = with_values(read, before, "was")
    following = run.steps[position + 1 : position + 2]
    is_over = not any(each.kind in ("call", "raise") for each in following)
    if is_over and step.kind == "line" and _runs_once_a_turn(place, source):
        after = run.variables(step)
        known = [name for name in stored if is_same_call or name not in read]
        changed = [name for name in known if before.get(name) != after.get(name)]
        facts = ", and then ".join(filter(None, [facts, with_values(changed, after, "became")]))
    return facts and f"{facts}."


def variables_on(place: Place | None, source: Source) -> tuple[list[str], list[str]]:
    """Those that a line reads, and those that it may change, from left to right."""
    read, stored = [], []
    nodes: list[ast.Name | ast.Attribute]
    nodes = [*source.at(place, ast.Name), *source.at(place, ast.Attribute)]
    for node in sorted(nodes, key=lambda node: node.col_offset):
        name, holder = ast.unparse(node), source.parent(node)
        owner = source.owner_of(node)  # that of a comprehension may hide another of the same name
        if isinstance(owner, ast.FunctionDef | None) and name != "self":
            stored.append(name)
            if isinstance(node.ctx, ast.Load) or isinstance(holder, ast.AugAssign):
                read.append(name)
    return read, stored


def with_values(names: list[str], variables: dict[str, str], verb: str) -> str:
    """Such as "`a` was `1` and `b` was `2`", for those whose values are known and short."""
    facts = []
    for name in dict.fromkeys(names):
        value = variables.get(name, "")
        if 0 < len(value) <= LONGEST_TOLD and "`" not in value and not value.startswith("<"):
            facts.append(f"`{name}` {verb} `{value}`")
    return listed(facts[:_MOST_VALUES])


def _runs_line(step: RecordedStep, place: Place, source: Source) -> bool:
    """A call's start is no run of its line, and neither is an end without a `return`."""
    is_return = step.kind == "return" and bool(source.at(place, ast.Return))
    return place_of(step) == place and (step.kind == "line" or is_return)


def _runs_once_a_turn(place: Place, source: Source) -> bool:
    """Whether one step on this line is one run of all that stands on it."""
    statements = source.at(place, ast.stmt)
    if len(statements) != 1:
        return False
    code = getattr(statements[0], "test", statements[0])
    repeats = any(isinstance(node, _REPEATING) for node in ast.walk(code))
    return code.end_lineno == place.line and not repeats
