"""Over one-line mutants of the correct samples, the line that feedback gives is the slip's.

`MINEKIT_MUTANTS=30 pytest -s tests/grading/test_lines.py` gives the figures in docs/grading.md.
"""

import os
import random
from collections import Counter

import pytest
from grading_kit import ASSIGNMENTS, graded, line_mutants_of_samples

MUTANTS = int(os.environ.get("MINEKIT_MUTANTS", "10"))  # for each assignment
PROOF = "is enough to pass the checks"


@pytest.mark.timeout(30 * MUTANTS)
def test_nine_lines_in_ten_are_the_mutated_one_or_one_that_mends_it():
    counts = Counter()
    for name in ASSIGNMENTS:
        drawn = random.Random(name).sample(line_mutants_of_samples(name), MUTANTS)
        sources = {number: mutant.source for number, mutant in enumerate(drawn)}
        results = graded(sources, name).values()
        for mutant, result in zip(drawn, results, strict=True):
            located = [mistake for mistake in result.mistakes if mistake.line]
            counts["wrong programs"] += bool(result.mistakes)
            counts["with one card"] += len(result.mistakes) == 1
            counts["with a line"] += bool(located)
            for mistake in located:
                counts["lines"] += 1
                if mistake.line == mutant.line:
                    counts["the mutated line"] += 1
                elif PROOF in mistake.message:
                    counts["another that mends it"] += 1
    print(dict(counts))
    assert counts["the mutated line"] + counts["another that mends it"] >= 0.9 * counts["lines"]
    assert counts["the mutated line"] >= 0.8 * counts["wrong programs"]
    assert counts["with one card"] >= 0.9 * counts["wrong programs"] > MUTANTS
