"""Counts the class's mistakes: by their name, or without one, by their identical wrong answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.course.pages.examples import best_example, for_the_class
from grader.course.pages.rendering import highlighted_files
from grader.course.pages.summary import MistakeSummary, Notice, ResultOf, Summary
from grader.reports.listings import Code
from grader.reports.view import lines_of
from grader.result import Evidence, Mistake, Result
from grader.spec.assignment import Assignment
from grader.spec.taught_mistakes import group_id, is_for_a_group, wrong_programs

_MOST_ILLUSTRATED = 6  # of the named, and again of the unnamed: about one lecture's worth


class Case(NamedTuple):
    """One student making one mistake."""

    summary: Summary
    mistake: MistakeSummary


class Illustration(NamedTuple):
    """The case that the page shows in full."""

    summary: Summary
    explanation: str
    message: str
    evidence: Evidence
    files: list[Code]  # only for a mistake with no name, where the code is all there is to go on
    line: int  # where to start reading it


@dataclass
class SharedMistake:
    """One mistake, and everyone who made it."""

    cases: list[Case] = field(default_factory=list)
    illustration: Illustration | None = None

    @property
    def first(self) -> MistakeSummary:
        """One student's record of it. The title and the answers are the same in all."""
        return self.cases[0].mistake

    @property
    def students(self) -> list[Summary]:
        """Each student once, even one who made it in several functions."""
        return list({case.summary.student: case.summary for case in self.cases}.values())

    @property
    def functions(self) -> list[str]:
        """The functions in which it was made."""
        return sorted({case.mistake.function for case in self.cases if case.mistake.function})

    @property
    def suggested_id(self) -> str:
        """A name for its file in `mistakes/`, which no other group is offered."""
        return group_id(self.first.function or "", self.first.answers)


class Reteach(NamedTuple):
    """The class's mistakes. Each list has the commonest first."""

    named: list[SharedMistake]
    unnamed: list[SharedMistake]  # each is a group whose wrong answers are identical
    ungrouped: list[Summary]  # the other students with an unnamed fault


def what_to_reteach(summaries: Sequence[Summary], result_of: ResultOf) -> Reteach:
    """Counts the mistakes, and reads a few whole results to illustrate the commonest."""
    named = []
    unnamed: list[SharedMistake] = []
    ungrouped = {}
    for shared in _commonest_first(summaries):
        students = shared.students
        is_worth_a_card = len(students) > 1 or len(unnamed) < _MOST_ILLUSTRATED
        if shared.first.is_named:
            named.append(shared)
        elif shared.first.answers and is_worth_a_card:
            unnamed.append(shared)
        else:
            ungrouped.update({summary.student: summary for summary in students})

    for shared in named[:_MOST_ILLUSTRATED]:
        case = min(shared.cases, key=_clearest_first)
        shared.illustration = _illustration(case, result_of(case.summary.folder))
    for shared in unnamed[:_MOST_ILLUSTRATED]:
        case = min(shared.cases, key=_easiest_to_save_first)
        shared.illustration = _illustration(case, result_of(case.summary.folder))
    return Reteach(named, unnamed, list(ungrouped.values()))


def idle_hints(assignment: Assignment, summaries: Sequence[Summary]) -> list[Notice]:
    """Names the hints that were saved for a group, if they reach nobody."""
    given = {mistake.id for summary in summaries for mistake in summary.mistakes}
    idle = []
    for program in wrong_programs(assignment):
        if is_for_a_group(program.id) and program.id not in given:
            idle.append(f"mistakes/{program.path.name}")
    text = (
        "Nobody gives the answers of these, so nobody got their hint. "
        "A program that imports a helper file must be a folder, with that file in it"
    )
    return [Notice(text, tuple(idle))] if idle else []


def _commonest_first(summaries: Sequence[Summary]) -> list[SharedMistake]:
    by_kind: dict[str, SharedMistake] = {}
    for summary in summaries:
        for mistake in summary.mistakes:
            by_kind.setdefault(mistake.kind, SharedMistake()).cases.append(Case(summary, mistake))
    return sorted(by_kind.values(), key=_commonest_then_clearest)


def _commonest_then_clearest(shared: SharedMistake) -> tuple[int, tuple[int, ...]]:
    return -len(shared.students), min(map(_clearest_first, shared.cases))


def _clearest_first(case: Case) -> tuple[int, ...]:
    return case.mistake.example_rank


def _easiest_to_save_first(case: Case) -> tuple[int, ...]:
    """One file is easier to put in `mistakes/` than several, and one fault is easier to read."""
    return case.summary.has_helpers, len(case.summary.mistakes), *case.mistake.example_rank


def _illustration(case: Case, result: Result) -> Illustration:
    mistake = result.mistakes[case.summary.mistakes.index(case.mistake)]
    example = best_example(result, mistake)
    files = []
    if not case.mistake.is_named:
        files = highlighted_files(result)
    evidence = for_the_class(example.evidence)
    line = _first_line(result, mistake)
    return Illustration(case.summary, mistake.explanation, example.message, evidence, files, line)


def _first_line(result: Result, mistake: Mistake) -> int:
    """Returns the line of the main file on which the faulty function begins, or else 1."""
    for listing in result.listings[:1]:
        for number, line in enumerate(lines_of(listing), 1):
            if line.startswith((f"def {mistake.function}(", f"class {mistake.function}")):
                return number
    return 1
