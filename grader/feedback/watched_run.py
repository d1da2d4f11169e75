"""One watched run of a failing case."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.checks.failure import Failure
from grader.feedback.edits.edit import Rank
from grader.feedback.edits.indexes import guards, is_computed
from grader.feedback.edits.texts import rewordings
from grader.feedback.experiments import Experiments, lines_of, place_of
from grader.feedback.finding import Place
from grader.feedback.repairs import Scope
from grader.feedback.source import Node, spans


class WatchedRun:
    """What the function did on a failing case, line by line."""

    def __init__(self, experiments: Experiments[Any], failure: Failure) -> None:
        self.experiments = experiments
        self.failure = failure
        self.source = experiments.source
        outcomes = experiments.watch_every_call(failure.case)
        self.outcome = outcomes[-1]  # of the call that matters
        self.lines = lines_of(outcomes)  # of every call

    def places(self, kind: str) -> list[Place]:
        """The lines of the events of one kind, in the call that matters."""
        return [place_of(event) for event in self.outcome.events if event.kind == kind]

    @property
    def returned_none(self) -> bool:
        """Whether None came back where the check wanted a value."""
        mismatch = self.failure.mismatch
        return mismatch is not None and mismatch.aspect == "returned" and mismatch.actual is None

    @property
    def tripped_on_none(self) -> bool:
        """Whether the call crashed because a value was None."""
        return self.failure.fault is not None and "NoneType" in self.failure.fault.text

    @property
    def final_return(self) -> ast.Return | None:
        """The `return` that ended the call, if one did."""
        for place in self.places("returned"):
            for where, statement in self.source.find(ast.Return):
                if where.file == place.file and spans(statement, place.line):
                    return statement
        return None

    def nodes_run(self, kind: type[Node]) -> Iterator[Node]:
        """The nodes of this kind on the lines that ran, the latest line first."""
        for place in dict.fromkeys(reversed(self.lines)):
            yield from self.source.at(place, kind)

    def last_assignment(self, name: str) -> ast.Assign | None:
        """The assignment to this variable that ran last."""
        for assignment in self.nodes_run(ast.Assign):
            if getattr(assignment.targets[0], "id", "") == name:
                return assignment
        return None

    def scope(self, deepest: Rank) -> Scope:
        """The edits that could matter to this run."""
        extra = list(guards(self.source, self._lines_with_negative_indexes()))
        extra += rewordings(self.failure.mismatch, self.source)
        return Scope(deepest, lines_run=self.lines, extra=extra)

    def _lines_with_negative_indexes(self) -> set[Place]:
        """All lines that may have one, if this run used any. The others may wrap on other cases."""
        if not self.source.first(ast.AST, _goes_down):
            return set()
        used = set(map(place_of, self.experiments.negative_indexes(self.failure.case)))
        if not used:
            return set()
        for place, node in self.source.find(ast.Subscript):
            if is_computed(node.slice) and _goes_down(node.slice):
                used.add(place)
        return used


def _goes_down(node: ast.AST) -> bool:
    return isinstance(getattr(node, "op", None), ast.Sub | ast.USub)
