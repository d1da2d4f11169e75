"""Names work that the code leaves out. No edit can add that, but the solution shows the need."""

import ast
import re
from collections.abc import Iterator

from grader.checks.calls import Call
from grader.feedback.edits.edit import Edit, Rank, Replacement, replacing, text, with_edit
from grader.feedback.experiments import WatchedRun
from grader.feedback.finding import Finding, call_of
from grader.feedback.luck import Answers
from grader.feedback.parsed import Loop, Source, called_name, is_a_step, sets_a_fixed_value
from grader.feedback.plain_facts import SHOWING_CALLS
from grader.sandbox.replies import Outcome
from grader.sandbox.scopes import COMPREHENSIONS, names_in

# Any other call may do the work of a loop, as `sum` and `sorted` do.
_ONE_STEP = (*SHOWING_CALLS, "", "input", "len", "range", "append", "remove", "pop")
_FEW_ITEMS = r"^[(\[].*,.*[)\]]$|\[(-\d:|\d?:\d)\]$"  # as in `(a, b)` and `items[-2:]`
_MOST_OMISSIONS = 150
_MOST_TRIED = 4  # on all the variations
_LEAST_CALLS = 10  # on fewer, one of so many omissions may fit by chance
_TAKERS = ("input", "pop", "popleft", "next", "readline")  # a second call gives another value
# Steps whose values alone would be a riddle, unless they only update a variable.
_STEPS = {
    r"^(min|max)\((\d+, .+|.+, \d+)\)$": "missing-case",
    r"^(min|max)\([a-z]\w*, [a-z]\w*\)$": "order-assumed",
    r"^\w+ [+-] 1$": "one-step-out",
}
_SENTENCE = "On the way, a right program turns `{}` into `{}`."
_SHORT_VALUE = "([^`<]{1,60})"  # a longer one, or an object's address, teaches nothing


def no_repetition(run: WatchedRun) -> Finding | None:
    """The solution repeats a step, and this code cannot. That says more than a crash on the way."""
    experiments, source, solution = run.experiments, run.source, run.experiments.solution
    if experiments.trusts_task or experiments.is_costly or not (solution and solution.function):
        return None
    if source.first(ast.AST, lambda node: _may_do_a_loops_work(node, source)):
        return None
    formula = source.first(ast.BinOp, lambda node: not isinstance(node.op, ast.Add | ast.Sub))
    limits = set().union(*map(_limits_of, ast.walk(solution.function)))
    has_steps = solution.first(ast.Slice, lambda node: node.step)
    repeats = limits.intersection(solution.parameters) or has_steps or solution.recursive_calls
    may_need_no_loop = formula and not source.first(ast.Subscript)
    if not repeats or may_need_no_loop or experiments.mending(run.failure):
        return None
    seen = "This code has no loop, and no function that calls itself."
    return Finding("no-repetition", run.failure, seen, keeps_name=True, is_settled=True)


def _limits_of(node: ast.AST) -> set[str]:
    """The names that decide how often a loop goes round. Other code has none."""
    limit = node.test if isinstance(node, ast.While) else getattr(node, "iter", ast.Pass())
    return set() if re.search(_FEW_ITEMS, ast.unparse(limit)) else names_in(limit)


def _may_do_a_loops_work(node: ast.AST, source: Source) -> bool:
    match node:
        case ast.FunctionDef(name):
            return name in names_in(node)
        case ast.Compare(ast.Name(name), [ast.In()]):
            return name in source.variables  # or else the `if` was meant to be a `for`
        case ast.Compare(ops=[ast.In() | ast.NotIn()]) | ast.Call(ast.Name("len"), [ast.Call()]):
            return True  # `len(str(number))` counts digits
    is_one_step = called_name(node) in {*_ONE_STEP, *source.defined_functions, *source.parameters}
    return not is_one_step or isinstance(node, (Loop, ast.Slice, ast.Dict, *COMPREHENSIONS))


def omission(run: WatchedRun) -> Finding | None:
    """The smallest part without which the solution answers just as the student's code does.

    The two may be built quite otherwise, since only their answers are compared.
    """
    experiments, call = run.experiments, call_of(run.failure)
    if experiments.solution is None or experiments.trusts_task:
        return None
    inputs = experiments.search.more_inputs
    answers, (failures, passed) = inputs.answers, experiments.survey
    wrong = [each for each in answers if not inputs.are_alike(each.own, each.right)]
    same = [each for each in wrong if each.call == call][:1]
    varies = any(not inputs.are_alike(each.own, answers[0].own) for each in answers)
    if not same or not varies or len(answers) < _LEAST_CALLS:
        return None
    edits = sorted(_omissions(experiments.solution), key=lambda edit: edit.rank)[:_MOST_OMISSIONS]
    if len(wrong) > len(answers) / 2 and len(failures) > len(passed):
        # Without one of its main lines or tests, a solution fails as many a wrong idea does.
        edits = [x for x in edits if x.rank != Rank.LIKELY and x.mistake != "missing-case"]
    if run.failure.fault or run.returned_none:  # almost any other omission can cause those too
        edits = [edit for edit in edits if edit.mistake == "missing-case"]
    for edit in _fitting(run, _fitting(run, edits, same), answers[:_LEAST_CALLS])[:_MOST_TRIED]:
        if _fitting(run, [edit], answers):
            shows_values = edit.mistake == "missing-step" and run.failure.mismatch
            seen = _values_at(edit, same[0].call, run) if shows_values else ""
            return Finding(edit.mistake, run.failure, seen)
    return None


def _fitting(run: WatchedRun, edits: list[Edit], answers: list[Answers]) -> list[Edit]:
    """Those after which the solution gives the student's answers."""
    outcomes = _outcomes(run, edits, [each.call for each in answers])
    own = [each.own for each in answers] * len(edits)
    alike = list(map(run.experiments.search.more_inputs.are_alike, own, outcomes))
    return [x for at, x in enumerate(edits) if all(alike[at * len(answers) :][: len(answers)])]


def _omissions(solution: Source) -> Iterator[Edit]:
    """A step of an expression, a line or a test. Of several that fit, the first says the most."""
    for _, node in reversed(solution.nodes):  # on each line, the inner steps come first
        if any(called_name(part) in _TAKERS for part in ast.walk(node)):
            continue
        if _is_a_test(node, solution):
            for truth in ("True", "False"):
                yield replacing(node, truth, Rank.POSSIBLE, "missing-case")
        elif isinstance(node, ast.Expr) and called_name(node.value) == "print":
            yield replacing(node, "pass", Rank.TELLING, "missing-output")
        elif isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.Delete):
            if names_in(node) and not sets_a_fixed_value(node):
                yield replacing(node, "pass", Rank.LIKELY, "missing-step")
        elif not isinstance(solution.parent(node), ast.Expr):
            is_tested = any(_is_a_test(holder, solution) for holder in solution.lineage(node))
            code = "" if is_a_step(solution.parent(node) or node) else ast.unparse(node)
            names = (name for step, name in _STEPS.items() if re.search(step, code))
            mistake, rank = next(names, "missing-step"), Rank.REMOTE if is_tested else Rank.TELLING
            for raw in _worked_on(node):
                if names_in(raw) & solution.variables:
                    yield replacing(node, raw, rank, mistake)


def _is_a_test(node: ast.AST, source: Source) -> bool:
    holder = source.parent(node)
    if isinstance(holder, ast.If | ast.IfExp):
        return node is holder.test
    return isinstance(holder, ast.BoolOp) or node in getattr(holder, "ifs", ())


def _worked_on(step: ast.AST) -> Iterator[ast.expr]:
    """The values that a step starts from, and those that they come from in turn."""
    match step:
        case ast.Call(ast.Attribute(owner)) | ast.Subscript(owner, ast.Slice()):
            values = [owner]
        case ast.BinOp(left, _, right):
            values = [left, right]
        case _:
            values = step.args if isinstance(step, ast.Call) else []
    for value in values:
        yield value
        yield from _worked_on(value)


def _outcomes(run: WatchedRun, edits: list[Edit], calls: list[Call]) -> list[Outcome]:
    """What the solution makes of each call, after each of the edits."""
    solution = run.experiments.solution
    assert solution
    copies = [with_edit(solution.program, solution, edit) or solution.program for edit in edits]
    return run.experiments.copies.answers(calls, copies) if copies else []


def _values_at(omitted: Edit, call: Call, run: WatchedRun) -> str:
    """Has the solution print a sentence wherever the step makes a difference. Gives the first."""
    ((step, kept),) = omitted.changes.items()
    noting: Replacement
    if isinstance(step, ast.stmt):
        changed = re.split(r"\W", ast.unparse(step).removeprefix("del "))[0]
        noting = [f"_old = repr({changed})", step, _printing("_old", f"repr({changed})")]
    else:
        assert isinstance(kept, ast.expr)
        noting = f"({_printing(f'repr({text(kept)})', f'repr({text(step)})')}, {text(step)})[1]"
    (outcome,) = _outcomes(run, [replacing(step, noting, omitted.rank, "")], [call])
    sentence = re.search(_SENTENCE.format(_SHORT_VALUE, _SHORT_VALUE), outcome.printed)
    # A text or a list that is not made of the input may be the solution's own secret.
    given = repr((call.args, call.typed)).casefold()
    parts = re.findall(r"\w+", re.sub(r"^[-\d.]+$", "", sentence[1])) if sentence else []
    return sentence[0] if sentence and all(part.casefold() in given for part in parts) else ""


def _printing(old: str, new: str) -> str:
    return f"{old} == {new} or print({_SENTENCE!r}.format({old}, {new}))"
