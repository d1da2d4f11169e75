"""Counts the class's mistakes: by their name, or without one, by their identical wrong answers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.course.output import Output
from grader.course.pages.summary import MistakeSummary, Summary, best_example, highlighted_files
from grader.reports.view import lines_of
from grader.spec.taught_mistakes import group_id

_MOST_ILLUSTRATED = 6  # of the named, and again of the unnamed: about one lecture's worth


class Illustration:
    """The case that the page shows in full."""

    def __init__(self, summary: Summary, made: MistakeSummary, output: Output) -> None:
        result = output.result(summary.folder)
        mistake = result.mistakes[summary.mistakes.index(made)]
        example = best_example(result, mistake)
        self.summary = summary
        self.explanation = mistake.explanation
        self.message = example.message

        grids = []
        for grid in example.evidence.grids:  # no single squares, and no caption that says "your"
            if sum(map(len, grid.rows)) > 1:
                title = re.sub(r"\bYours?\b", "The student's", grid.title)
                grids.append(replace(grid, title=title.replace(" your ", " the student's ")))
        self.evidence = replace(example.evidence, grids=tuple(grids))

        # For a mistake with no name, the code is all there is to go on. `line` is where to start.
        self.files = [] if made.is_named else highlighted_files(result)
        headings = (f"def {mistake.function}(", f"class {mistake.function}")
        lines = enumerate(lines_of(result.listings[0]) if self.files else [], 1)
        self.line = max((number for number, text in lines if text.startswith(headings)), default=1)


@dataclass
class SharedMistake:
    """One mistake, and everyone who made it."""

    cases: list[tuple[Summary, MistakeSummary]] = field(default_factory=list)
    illustration: Illustration | None = None

    @property
    def first(self) -> MistakeSummary:
        """One student's record of it. The title and the answers are the same in all."""
        return self.cases[0][1]

    @property
    def students(self) -> list[Summary]:
        """Each student once, even one who made it in several functions."""
        return list({summary.student: summary for summary, _ in self.cases}.values())

    @property
    def functions(self) -> list[str]:
        """The functions in which it was made."""
        return sorted({mistake.function for _, mistake in self.cases if mistake.function})

    @property
    def suggested_id(self) -> str:
        """A name for its file in `mistakes/`, which no other group is offered."""
        return group_id(self.first.function or "", self.first.answers)


class Reteach:
    """The class's mistakes, commonest first. A few whole results are read to illustrate them."""

    def __init__(self, summaries: Sequence[Summary], output: Output) -> None:
        by_kind: dict[str, SharedMistake] = defaultdict(SharedMistake)
        for summary in summaries:
            for mistake in summary.mistakes:
                by_kind[mistake.kind].cases.append((summary, mistake))
        self.named: list[SharedMistake] = []
        self.unnamed: list[SharedMistake] = []  # each is a group whose wrong answers are identical
        ungrouped: dict[str, Summary] = {}
        for shared in sorted(by_kind.values(), key=_commonest_then_clearest):
            is_worth_a_card = len(shared.students) > 1 or len(self.unnamed) < _MOST_ILLUSTRATED
            if shared.first.is_named:
                self.named.append(shared)
            elif shared.first.answers and is_worth_a_card:
                self.unnamed.append(shared)
            else:
                ungrouped |= {summary.student: summary for summary in shared.students}
        self.ungrouped = list(ungrouped.values())  # the other students with an unnamed fault
        for shared in self.named[:_MOST_ILLUSTRATED] + self.unnamed[:_MOST_ILLUSTRATED]:
            shared.illustration = Illustration(*min(shared.cases, key=_best_to_show), output)


def _commonest_then_clearest(shared: SharedMistake) -> tuple[int, tuple[int, int]]:
    return -len(shared.students), min(mistake.example_rank for _, mistake in shared.cases)


def _best_to_show(case: tuple[Summary, MistakeSummary]) -> tuple[int, ...]:
    """Unnamed, it is for saving in `mistakes/`, where one file with one fault is the easiest."""
    summary, mistake = case
    if mistake.is_named:
        return mistake.example_rank
    return summary.has_helpers, len(summary.mistakes), *mistake.example_rank
