"""For a wrong answer that no edit mends: what the code and its runs show without any repair."""

import ast
import copy
import re
from dataclasses import replace

from grader.feedback.edits.edit import Rank, replacing, text
from grader.feedback.experiments import WatchedRun, lines_of
from grader.feedback.finding import UNRECOGNIZED, Finding, Place, call_of
from grader.feedback.output import fault_of_form, lacking_word, wrong_part
from grader.feedback.parsed import (
    Definition,
    Loop,
    Source,
    branches_of,
    called_name,
    is_read,
    sets_a_fixed_value,
)
from grader.sandbox.scopes import COMPREHENSIONS, bound_names, names_in
from grader.texts import counted, listed

_ENOUGH_CASES = 4  # a test ends at its first wrong answer, which is often that of an empty input
_MISSES_PER_HIT = 4  # by a wrong formula, which gets some answers right by chance
# A line with none of these nodes, and no other calls than these, only passes values on.
_WORK = ast.BinOp | ast.BoolOp | ast.Compare | ast.Subscript | ast.IfExp | ast.AugAssign | ast.List
_SHOWING_CALLS = ("print", "round", "format", "str", "int", "float")
_PLAIN_CALLS = ("", "input", "readline", "split", "strip", "map", "list", *_SHOWING_CALLS)
_CHANGED_IN_PLACE = r"^\w+(?=[.\[])"  # as by `items.sort()` or `items[0] = 1`
_DROPS_A_FRACTION = r"\bint\((?!input|\w+\.)|round\(\w+\)|\.0f"
# Any other call may do the work of a loop, as `sum` and `sorted` do.
_ONE_STEP = (*_SHOWING_CALLS, "", "input", "len", "range", "append", "remove", "pop")
_Setting = ast.Assign | ast.AugAssign
_JUMPS = ast.For | ast.While | ast.Try | ast.Match


def missing_work(run: WatchedRun) -> Finding | None:
    """The solution does what this code cannot. That says more than a crash on the way there."""
    experiments = run.experiments
    if experiments.trusts_task or experiments.is_costly or not experiments.solution:
        return None
    found = _lacking(run, experiments.solution)
    if found is None or experiments.mending(run.failure):
        return None
    return replace(found, keeps_name=True, is_settled=True)


def _lacking(run: WatchedRun, solution: Source) -> Finding | None:
    source, fault = run.source, run.failure.fault
    work = [node for _, node in source.nodes if _may_do_a_loops_work(node, source)]
    if not work and _repeats_by_its_input(solution):
        seen = "This code has no loop, and no function that calls itself."
        return Finding("no-repetition", run.failure, seen)
    if len(work) != 1 or not isinstance(loop := work[0], Loop) or not source.function:
        return None
    if fault and (fault.type == "NameError" or fault.kind != "exception"):
        return None  # a misspelled name may be the use that seems missing, and a hang comes first
    if _only_moves_on(loop) and any(len(solution.loops_around(x)) > 1 for x, _ in solution.nodes):
        return Finding("one-pass", run.failure, f"The only loop is on line {loop.lineno}.")
    for name, theirs in zip(source.parameters, solution.parameters, strict=False):
        if _is_only_measured(name, source) and not _is_only_measured(theirs, solution):
            return Finding("items-unused", run.failure, f"Only the length of `{name}` is used.")
    return _forgotten_rounds(loop, run) if _handed_on(solution) else None


def _repeats_by_its_input(source: Source) -> bool:
    """A loop over a fixed table does not count, since a row of `if`s does as well."""
    for node in ast.walk(source.function) if source.function else ():
        limit = node.iter if isinstance(node, ast.For | ast.comprehension) else ast.Pass()
        has_steps = isinstance(node, ast.While) or (isinstance(node, ast.Slice) and node.step)
        if has_steps or names_in(limit).intersection(source.parameters):
            return True
    return source.is_recursive


def _is_only_measured(parameter: str, source: Source) -> bool:
    uses = [use for _, use in source.find(ast.Name) if use.id == parameter]
    return {called_name(source.parent(use)) for use in uses} == {"len"}


def _steering(loop: ast.For | ast.While) -> set[str]:
    return names_in(loop.target if isinstance(loop, ast.For) else loop.test)


def _only_moves_on(loop: ast.For | ast.While) -> bool:
    """A loop whose position takes two kinds of step may go back, and so do the work of two."""
    settings = [node for node in ast.walk(loop) if isinstance(node, _Setting)]
    return len({ast.unparse(x) for x in settings if bound_names(x) & _steering(loop)}) < 2


def _handed_on(source: Source) -> set[str]:
    """The variables that a loop both changes and reads, such as a total or the best item so far."""
    names = set()
    for loop in (node for _, node in source.nodes if isinstance(node, Loop)):
        changed = source.changed_in(loop, source.variables - _steering(loop))
        names |= {name for name in changed if is_read(name, loop)}
    return names


def _forgotten_rounds(loop: ast.For | ast.While, run: WatchedRun) -> Finding | None:
    """The loop sets the answer afresh from an item, and no round knows of an earlier one."""
    source = run.source
    can_stop = any(isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop))
    for name, value in () if can_stop or _handed_on(source) else source.assignments():
        is_afresh = loop in source.lineage(name) and names_in(value) and not is_read(name.id, loop)
        if is_afresh and any(is_read(name.id, line) for _, line in source.find(ast.Return)):
            seen = f"The loop on line {loop.lineno} sets `{name.id}`, and never reads it."
            return Finding("earlier-rounds-forgotten", run.failure, seen)
    return None


def _may_do_a_loops_work(node: ast.AST, source: Source) -> bool:
    match node:
        case ast.FunctionDef(name):
            return name in names_in(node)
        case ast.Compare(ast.Name(name), [ast.In()]):
            return name in source.variables  # or else the `if` was meant to be a `for`
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return True
        case ast.BinOp(op=ast.Mult() | ast.Div() | ast.FloorDiv() | ast.Pow()):
            return True  # many a sum has a formula
    is_one_step = called_name(node) in {*_ONE_STEP, *source.defined_functions, *source.parameters}
    return not is_one_step or isinstance(node, (Loop, ast.Slice, *COMPREHENSIONS))


def with_facts(cause: Finding, run: WatchedRun) -> Finding:
    """A gap names a cause that has no name, or adds its sentence. A plain fact only names one."""
    if not (run.experiments.trusts_task or run.source.is_a_class):
        for gap in filter(None, (gap(run) for gap in _GAPS)):
            return gap if cause.id == UNRECOGNIZED else cause.also_seen(gap.seen)
    return (plain_fact(run) or cause) if cause.id == UNRECOGNIZED else cause


def _loop_never_runs(run: WatchedRun) -> Finding | None:
    """No loop goes round in any example. One that only asks again may be waiting for a slip."""
    cases = run.experiments.survey.cases
    working = [loop for loop in run.skipped_loops if any(map(_works, loop.body))]
    bodies = {run.source.place_of(x.body[0]) for _, x in run.source.nodes if isinstance(x, Loop)}
    if not working or len(cases) < _ENOUGH_CASES:
        return None
    if any(bodies.intersection(run.experiments.lines_run(case)) for case in cases):
        return None
    return run.blaming("loop-never-runs", working[0])


def _unused_parameter(run: WatchedRun) -> Finding | None:
    """One that is another's length is needless. So may any be, if the solution leaves one out."""
    source, solution, call = run.source, run.experiments.solution, call_of(run.failure)
    if call is None or (solution and solution.unused_parameters):
        return None
    lengths = [len(given) for given in call.args if isinstance(given, list | tuple | str)]
    for name, given in zip(source.parameters, call.args, strict=False):
        if name in source.unused_parameters and given not in lengths:
            return Finding("unused-parameter", run.failure, f"Nothing depends on `{name}`.")
    return None


def _unused_value(run: WatchedRun) -> Finding | None:
    """A value is typed or worked out, and at most the lines that set its variable read that."""
    source = run.source
    if source.calls("split") or source.first(ast.Global) or source.program.variables:
        return None  # a count before a line of items may be needless, and others read a global
    for step in reversed(list(run.nodes_run(ast.stmt))):
        is_worked_out = isinstance(step, _Setting) and not sets_a_fixed_value(step)
        for name in sorted(bound_names(step) - {"_"}) if is_worked_out else ():
            lines = [source.enclosing(x, ast.stmt) for x in source.uses(name, step)]
            if all(isinstance(x, _Setting) and bound_names(x) == {name} for x in lines):
                seen = f"Line {step.lineno} gives `{name}` a value, and nothing else uses `{name}`."
                return Finding("unused-value", run.failure, seen)
    return None


def plain_fact(run: WatchedRun) -> Finding | None:
    """The first fact that holds. Those that say more come first."""
    if run.failure.fault or run.experiments.trusts_task:
        return None
    alone = copy.copy(run)
    alone.lines = lines_of([run.outcome])  # a check's earlier calls say nothing about this answer
    facts = [_never_raises] if run.source.is_a_class else _FACTS  # an earlier call may be at fault
    return next(filter(None, (fact(alone) for fact in facts)), None)


def _never_raises(run: WatchedRun) -> Finding | None:
    """Its line is a `print` that stands where the `raise` should."""
    if run.failure.symptom != "unraised" or run.places("raised"):
        return None
    for call in run.nodes_run(ast.Call):
        if called_name(call) == "print" and isinstance(run.source.lineage(call)[:3][-1], ast.If):
            place = run.source.place_of(call)
            return Finding("never-raises", run.failure, f"Line {place.line} only prints.", place)
    return Finding("never-raises", run.failure)


def _reads_too_little(run: WatchedRun) -> Finding | None:
    """It ended without asking for lines that the solution does ask for."""
    call = call_of(run.failure)
    for right in run.experiments.copies.answers([call]) if call and call.typed else ():
        own = sum(who == "typed" for who, _ in run.outcome.conversation)
        wanted = sum(who == "typed" for who, _ in right.conversation)
        if own < wanted:
            seen = f"It ended after reading {counted(own, 'typed line')}, and should read {wanted}."
            return Finding("reads-too-little", run.failure, seen)
    return None


def _wrong_decision(run: WatchedRun) -> Finding | None:
    """The last test, and no other, has the right answer in its other branch."""
    source, tests = run.source, list(run.nodes_run(ast.If))
    if not (run.failure.mismatch and tests and _is_straight(run)) or _misleading(run) != tests[:1]:
        return None
    for largest in run.experiments.survey.failures[-1:]:  # a small one may be right by chance
        if not _misleading(WatchedRun(run.experiments, largest), in_any_form=True):
            return None
    last, holder = tests[0], source.parent(tests[0])
    is_inner = isinstance(holder, ast.If) and last not in branches_of(holder)
    # Among several tests, a simple or an inner one is more likely to be in the wrong place.
    if len(source.places(ast.If)) > 1 and (is_inner or not isinstance(last.test, ast.BoolOp)):
        return None
    seen = f"The other branch of the test on line {last.lineno} has the right answer."
    working = [f"line {x.lineno}" for x in _steps_behind(last, last.test, run) if _works(x)]
    if working:
        seen += f" What it tests comes from {listed(working)}."
        return Finding("wrong-value-tested", run.failure, seen)
    return Finding("wrong-decision", run.failure, seen, source.place_of(last))


def _wrong_calculation(run: WatchedRun) -> Finding | None:
    """The lines behind a wrong number, or behind the answer of a case that is always wrong."""
    place, is_number = wrong_part(run)
    givers = run.source.at(place, ast.stmt)
    if len(givers) != 1 or not _is_straight(run):
        return None
    steps = [*_steps_behind(givers[0], givers[0], run), givers[0]]
    used = set().union(*map(names_in, steps))
    is_fixed = used <= {*run.source.variables, *_SHOWING_CALLS} - {*run.source.parameters}
    if (is_fixed and _unused_value(run)) or not _are_to_blame(steps, run, is_fixed, is_number):
        return None  # of an answer that ignores the input, the unused value says more
    fixed = [x for step in steps for x in ast.walk(step) if isinstance(x, ast.Constant)]
    worded = sorted({run.source.place_of(x) for x in fixed if type(x.value) is str})
    if is_fixed and worded and (not is_number or all(type(x.value) is str for x in fixed)):
        return None if worded[1:] else Finding("wrong-text", run.failure, place=worded[0])
    working = list(filter(_works, steps))
    mistake = "wrong-calculation" if is_number else "wrong-for-one-case"
    if len(working) > 1:
        seen = f"The wrong number comes from lines {listed([str(x.lineno) for x in working])}."
        return Finding(mistake, run.failure, seen) if is_number else None
    marked = working or [step for step in steps if is_fixed or run.source.enclosing(step, ast.If)]
    return Finding(mistake, run.failure, place=run.source.place_of(marked[-1])) if marked else None


def _are_to_blame(steps: list[ast.stmt], run: WatchedRun, is_fixed: bool, is_number: bool) -> bool:
    """As against a test that sends the wrong inputs through these steps."""
    experiments = run.experiments
    if not any(run.nodes_run(ast.If)):
        return len(experiments.survey.failures) > 1 if is_fixed else is_number
    right = [experiments.lines_run(case) for case in experiments.survey.passed]
    wrong: list[list[Place]] = []
    for failure in experiments.survey.failures:  # the form of an answer is no fault of a formula
        (right if fault_of_form(failure) else wrong).append(experiments.lines_run(failure.case))
    for trial in experiments.search.more_inputs.trials:
        (right if trial.is_right else wrong).append(lines_of([trial.outcome]))
    places = set(map(run.source.place_of, steps)).intersection(run.lines)
    hits, misses = (sum(map(places.issubset, runs)) for runs in (right, wrong))
    others_pass = len(right) - hits > 1
    if is_fixed and (hits or others_pass):
        return not hits
    mostly_fail = misses > _MISSES_PER_HIT * hits
    return mostly_fail and (is_number or others_pass) and not _misleading(run, in_any_form=True)


def _is_straight(run: WatchedRun) -> bool:
    """Whether the run went from top to bottom, so that each value can be followed back."""
    for node in run.nodes_run(ast.AST):
        is_own_call = called_name(node) in run.source.defined_functions
        starts_a_script = run.source.is_script and isinstance(run.source.parent(node), ast.Expr)
        if isinstance(node, _JUMPS) or (is_own_call and not starts_a_script):
            return False
    return all(given.arg in run.source.parameters for _, given in run.source.find(ast.arg))


def _misleading(run: WatchedRun, in_any_form: bool = False) -> list[ast.If]:
    """The tests whose other branch has the right answer, the latest first."""
    found = []
    for choice in run.nodes_run(ast.If):
        opposite = replacing(choice.test, f"not {text(choice.test)}", Rank.REMOTE, "")
        turned = run.experiments.search.edited(opposite)
        failure = turned and run.experiments.task.first_failure(turned, [run.failure.case])
        if turned and (not failure or (in_any_form and fault_of_form(failure))):
            found.append(choice)
    return found


def _steps_behind(end: ast.stmt, value: ast.AST, run: WatchedRun) -> list[ast.stmt]:
    """The earlier statements of this run that lead to a value on the line `end`, in order."""
    ran, needed = list(run.nodes_run(ast.stmt)), names_in(value)
    ran += [constant for _, constant in reversed(run.source.globals_read()) if constant not in ran]
    steps: list[ast.stmt] = []
    for step in ran[ran.index(end) + 1 :] if end in ran else ():
        changed = bound_names(step) or set(re.findall(_CHANGED_IN_PLACE, ast.unparse(step)))
        if changed & needed & run.source.variables and not isinstance(step, ast.If | Definition):
            steps.insert(0, step)
            replaced = {name for name in bound_names(step) if not is_read(name, step)}
            needed = (needed | names_in(step)) - replaced
    return steps


def _works(step: ast.stmt) -> bool:
    """Whether a line calculates, drops a fraction, or sets a fixed value."""
    if sets_a_fixed_value(step) or re.search(_DROPS_A_FRACTION, ast.unparse(step)):
        return True
    return any(isinstance(x, _WORK) or called_name(x) not in _PLAIN_CALLS for x in ast.walk(step))


_GAPS = (_loop_never_runs, _unused_parameter)
_FACTS = (
    _never_raises,
    _reads_too_little,
    lacking_word,
    _wrong_decision,
    _wrong_calculation,
    _unused_value,
)
