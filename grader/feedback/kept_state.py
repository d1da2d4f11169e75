"""Finds out whether a function is wrong only because of what an earlier call left behind."""

import ast
from dataclasses import replace
from itertools import permutations
from typing import Any

from grader.checks.failure import Failure
from grader.checks.task import CallTask
from grader.feedback.edits.sharing import is_mutable
from grader.feedback.experiments import Case, Experiments
from grader.feedback.finding import Finding, Place
from grader.feedback.source import Source
from grader.sandbox.scopes import bound_names, names_in

_SAMPLED_CASES = 8  # each costs a fresh load of the module
_PAIRED_CASES = 4  # these are tried after one another in every order


def kept_state(experiments: Experiments[Any]) -> Finding | None:
    """Names it if cases that fail one after another all pass in a freshly loaded module."""
    keepers = _keepers(experiments.source)
    cases = experiments.task.cases(experiments.function.seed)
    if not keepers or not cases:
        return None
    sample = list(cases[:: max(1, len(cases) // _SAMPLED_CASES)])
    trials = [experiments.failures[0].case, *sample]
    repeats = [cases[-1]] * _SAMPLED_CASES  # so that a random function cannot pass by luck
    for salt, case in enumerate(trials + repeats):
        if _last_failure(experiments, [case], salt):
            return None
    pairs = [(case, case) for case in [*sample, trials[0]]]
    pairs += permutations(sample[:_PAIRED_CASES], 2)
    for pair in pairs:
        failure = _last_failure(experiments, list(pair))
        if failure:
            snippet = experiments.task.snippet(experiments.name, pair)
            failure = failure.replaced(evidence=replace(failure.evidence, reproduce=snippet))
            seen = "That was its second call. As a first call, the same input is handled correctly."
            place = None
            if len(keepers) == 1:
                place = keepers[0]
            return Finding("state-kept-between-calls", failure, seen, place, is_smallest=True)
    return None


def _last_failure(
    experiments: Experiments[Any], cases: list[Case], salt: int = 0
) -> Failure | None:
    """The verdict on the last of these cases, when they are run in a freshly loaded module."""
    task, function = experiments.task, experiments.function
    function.reload()
    if not isinstance(task, CallTask):
        task.first_failure(function, cases[:-1])
        return experiments.failure_on(cases[-1:])
    for number, case in enumerate(cases):
        outcome = task.attempt(function, case, salt=salt + number)
    return task.judge(experiments.name, cases[-1], outcome)


def _keepers(source: Source) -> list[Place]:
    """The lines that make something which outlives a call, and which the code may change."""
    if source.is_script:
        return []  # each run starts afresh
    places = []
    for place, statement in source.globals_read():
        if _is_changed(bound_names(statement), source):
            places.append(place)
    for place, function in source.find(ast.FunctionDef):
        if any(map(is_mutable, function.args.defaults)):
            places.append(place)
    for place, assignment in source.find(ast.Assign):
        if isinstance(source.parent(assignment), ast.ClassDef):
            places.append(place)
    return places


def _is_changed(names: set[str], source: Source) -> bool:
    for _, node in source.nodes:
        match node:
            case ast.Global() if names.intersection(node.names):
                return True
            case ast.Attribute(value=owner) | ast.Subscript(value=owner, ctx=ast.Store()):
                if names & names_in(owner):
                    return True
    return False
