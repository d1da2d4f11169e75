"""Applies every rule to every node of a function."""

import ast
import contextlib
from collections.abc import Iterator, Sequence

from grader.feedback.edits import habits, operands, operators, placement, sharing, texts, variables
from grader.feedback.edits.edit import Edit, Rank
from grader.feedback.source import Source

# About 300 lines of beginners' code. Some rules take time in the square of the nodes.
MOST_NODES = 3000

_HABIT_RULES = (*habits.RULES, *sharing.RULES, *placement.RULES, *texts.RULES)
_SMALL_RULES = (*operators.RULES, *operands.RULES)


def edits_of(source: Source, constants: Sequence[int], deepest: Rank) -> list[Edit]:
    """The edits of every rank up to `deepest`, in the order of the code.

    `constants` are numbers that mean something in the assignment.
    """
    edits = []
    if len(source.nodes) <= MOST_NODES:
        with contextlib.suppress(RecursionError):  # an expression too deep to write out again
            for edit in _every_edit(source, constants, deepest):
                if edit.rank <= deepest:
                    edits.append(edit)
    return edits


def _every_edit(source: Source, constants: Sequence[int], deepest: Rank) -> Iterator[Edit]:
    """Within one rank, a change inside a line comes before one that moves a line."""
    if deepest > Rank.HABIT:
        for _, node in source.nodes:
            for rule in _SMALL_RULES:
                yield from rule(node, source)
            yield from operands.meaningful_numbers(node, constants)
    for _, node in source.nodes:
        for rule in _HABIT_RULES:
            yield from rule(node, source)
    if deepest <= Rank.HABIT:
        return
    scopes = _variables_by_part(source)
    for _, node in source.nodes:
        scope = scopes[source.part_of(node).tree]
        for variable_rule in variables.RULES:
            if deepest == Rank.ADDITION or variable_rule not in variables.ADDING_RULES:
                yield from variable_rule(node, source, scope)


def _variables_by_part(source: Source) -> dict[ast.stmt, variables.Variables]:
    """Each definition has its own variables, and all other top-level statements share theirs."""
    scopes = {}
    loose = []
    for part in source.parts:
        if isinstance(part.tree, ast.FunctionDef | ast.ClassDef):
            scopes[part.tree] = variables.Variables([part.tree])
        else:
            loose.append(part.tree)
    return scopes | dict.fromkeys(loose, variables.Variables(loose))
