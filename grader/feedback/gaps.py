"""Names work that the code leaves out. No edit can add that, but the solution shows the need."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from typing import Any

from grader.checks.calls import Call
from grader.feedback.edits.edit import Edit, Rank, replacing, with_edit
from grader.feedback.experiments import WatchedRun
from grader.feedback.finding import UNRECOGNIZED, Finding, call_of
from grader.feedback.luck import Answers, typed_values
from grader.feedback.parsed import Source, called_name
from grader.sandbox.scopes import names_in
from grader.texts import listed

_MOST_OMISSIONS = 150
_MOST_TRIED = 4  # on all the variations
_LEAST_CALLS = 10  # on fewer, one of so many omissions may fit by chance
# What an omitted call is about. The solution's own code and values are never shown.
_SUBJECTS = {
    "capitals": ("lower", "upper", "casefold", "title", "capitalize"),
    "unwanted characters": ("replace", "strip", "lstrip", "rstrip"),
    "taking a text apart": ("split", "splitlines"),
    "the order": ("sorted", "reversed"),
    "repeats": ("set", "fromkeys"),
    "the kind of value": ("int", "float", "str"),
}
_IN_A_TEXT = {
    "a capital letter": "[A-Z]",
    "a space": " ",
    "a sign or a punctuation mark": r"[^\w\s]",
    "a character that is not a letter": r"[\W\d]",
}
_MOST_CHANCE = 0.01  # that all the wrong inputs are of one kind by accident
_LEAST_WRONG = 0.2  # of a kind's inputs; with fewer, the fault lies in something else


def with_kind_of_input(finding: Finding, run: WatchedRun) -> Finding:
    """Adds what all the wrong inputs have in common, if that sets them apart."""
    experiments, inputs = run.experiments, run.experiments.search.more_inputs
    if finding.id == "empty-input" or not experiments.has_all_failures or not _shown_answer(run):
        return finding
    failed = filter(None, map(call_of, experiments.survey.failures))  # some are not varied
    kinds = [_kinds_of(x, run.source) for x in [*failed, *(x.call for x in inputs.wrong_answers)]]
    shared = [kind for kind in kinds[0] if all(kind in others for others in kinds)]
    counts = Counter(kind for each in inputs.answers for kind in _kinds_of(each.call, run.source))
    rarest = min(shared, key=lambda kind: counts[kind], default="")
    tried, alike, wrong = len(inputs.answers), counts[rarest], len(inputs.wrong_answers)
    is_no_accident = tried - alike >= _LEAST_CALLS and (alike / tried) ** wrong < _MOST_CHANCE
    if not rarest or not is_no_accident or wrong / alike < _LEAST_WRONG:
        return finding
    sentence = f"Of the inputs that were tried, it goes wrong only where {rarest}."
    name = "kind-of-input" if finding.id == UNRECOGNIZED else finding.id
    return replace(finding, id=name, inputs=sentence)


def _kinds_of(call: Call, source: Source) -> list[str]:
    """What can be said of an input, such as "`word` has a space". The plainest comes first."""
    given = list(zip((f"`{name}`" for name in source.parameters), call.args, strict=False))
    typed = typed_values(call)
    numbers = [value for value in (*call.args, *typed) if type(value) in (int, float)]
    values = given + [("the input", x) for x in (numbers, *typed) if type(x) is not float]
    kinds = [f"{name} {kind}" for name, value in values for kind in _kinds_of_value(value, "is")]
    # Other values, such as hours and a wage, compare as they do only by chance.
    lengths = [(f"the length of {name}", len(x)) for name, x in given if type(x) is list]
    for (one, a), (other, b) in product([*given, *lengths], lengths):
        if type(a) is int and one != other:
            holds = {"more than": a > b, "equal to": a == b, "at least": a >= b}
            kinds += [f"{one} is {words} {other}" for words in holds if holds[words]]
    return list(dict.fromkeys(kinds))


def _kinds_of_value(value: Any, verb: str) -> Iterator[str]:
    """The verb is "is" for a whole value, and "has" for an item within it."""
    if type(value) in (int, float) and value <= 0:
        yield f"{verb} the number 0" if value == 0 else f"{verb} a negative number"
    if verb == "is" and type(value) in (str, list) and len(set(map(repr, value))) < len(value):
        yield f"has the same {'character' if type(value) is str else 'value'} twice"
    if type(value) is str:
        yield from (f"has {what}" for what, sign in _IN_A_TEXT.items() if re.search(sign, value))
    for item in value if type(value) in (list, tuple) else ():
        yield from _kinds_of_value(item, "has")


def _shown_answer(run: WatchedRun) -> list[Answers]:
    """The failing call, if it is among those on which the code differs from the solution."""
    if run.experiments.solution is None or run.experiments.trusts_task:
        return []
    wrong = run.experiments.search.more_inputs.wrong_answers
    return [each for each in wrong if each.call == call_of(run.failure)][:1]


def omission(run: WatchedRun) -> Finding | None:
    """The smallest part without which the solution answers just as the student's code does.

    The two may be built quite otherwise, since only their answers are compared.
    """
    experiments, shown = run.experiments, _shown_answer(run)
    inputs, (failures, passed) = experiments.search.more_inputs, experiments.survey
    if not shown or not experiments.solution or len(answers := inputs.answers) < _LEAST_CALLS:
        return None
    if all(inputs.are_alike(each.own, answers[0].own) for each in answers):
        return None  # nearly any omission can make all answers the same
    edits = sorted(_omissions(experiments.solution), key=lambda edit: edit.rank)[:_MOST_OMISSIONS]
    if len(inputs.wrong_answers) > len(answers) / 2 and len(failures) > len(passed):
        # Without one of its main tests, a solution fails as many a wrong idea does.
        edits = [edit for edit in edits if edit.mistake != "missing-case"]
    if run.failure.fault or run.returned_none:  # almost any other omission can cause those too
        edits = [edit for edit in edits if edit.mistake == "missing-case"]
    for edit in _fitting(run, _fitting(run, edits, shown), answers[:_LEAST_CALLS])[:_MOST_TRIED]:
        if _fitting(run, [edit], answers):
            return Finding(edit.mistake, run.failure, _subject_of(edit))
    return None


def _fitting(run: WatchedRun, edits: list[Edit], answers: list[Answers]) -> list[Edit]:
    """Those after which the solution gives the student's answers."""
    solution, are_alike = run.experiments.solution, run.experiments.search.more_inputs.are_alike
    assert solution
    copies = [with_edit(solution.program, solution, edit) or solution.program for edit in edits]
    outcomes = run.experiments.copies.answers([x.call for x in answers], copies) if copies else []
    trials = zip(product(edits, answers), outcomes, strict=True)
    misfits = {edit for (edit, each), other in trials if not are_alike(each.own, other)}
    return [edit for edit in edits if edit not in misfits]


def _subject_of(omitted: Edit) -> str:
    """A sentence on what the calls that were left out are for, if that is known."""
    ((step, kept),) = omitted.changes.items()
    dropped = set(ast.walk(step)) - set(ast.walk(kept)) if isinstance(kept, ast.AST) else ()
    calls = set(map(called_name, dropped)) - {""}
    subjects = [subject for subject, names in _SUBJECTS.items() if calls.intersection(names)]
    is_all_known = calls and calls.issubset(chain(*_SUBJECTS.values()))
    return f"What is missing has to do with {listed(subjects)}." if is_all_known else ""


def _omissions(solution: Source) -> Iterator[Edit]:
    """A step of an expression, a call by itself, or a test. The first that fits says most."""
    for _, node in reversed(solution.nodes):  # on each line, the inner steps come first
        if _is_a_test(node, solution):
            for truth in ("True", "False"):
                yield replacing(node, truth, Rank.POSSIBLE, "missing-case")
        elif isinstance(node, ast.Expr):
            mistake = "missing-output" if called_name(node.value) == "print" else "missing-step"
            yield replacing(node, "pass", Rank.TELLING, mistake)
        elif not isinstance(solution.parent(node), ast.Expr):
            is_tested = any(_is_a_test(holder, solution) for holder in solution.lineage(node))
            is_a_limit = called_name(node) in ("min", "max") and getattr(node, "args", [])[1:]
            mistake = "missing-case" if is_a_limit else "missing-step"
            for raw in _worked_on(node):
                if names_in(raw) & solution.variables:
                    yield replacing(node, raw, Rank.REMOTE if is_tested else Rank.TELLING, mistake)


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
