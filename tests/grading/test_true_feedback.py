"""Holds all that feedback claims against the checks, and runs every snippet.

It goes over each wrong sample of the three assignments, and a seeded sample of mutants.
"""

import random
import re
import subprocess
import sys
from ast import literal_eval

import pytest
from grading_kit import ASSIGNMENTS, correct, graded, mutants, samples
from kit import lost_checks

MUTANTS = 5  # for each assignment
START = "-- the snippet starts here --"
BOUNDED = f"""
try:
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
except (ImportError, ValueError):
    pass
print({START!r})
"""
ON_SQUARE_BOARDS = re.compile(r"-(interior|edges|corners)$")
OF_FORM = {"show-separators", "show-list-repr", "show-line-breaks", "stats-format"}


def wrong_programs(name):
    sources = {key: text for key, text in samples(name).items() if not key.startswith("correct-")}
    drawn = random.Random(name).sample(mutants(correct(name)), MUTANTS)
    return sources | {f"mutant {number}": source for number, source in enumerate(drawn)}


def false_claims(result):
    failed = {check.id: check for check in result.checks if check.status == "failed"}
    if any(flag.id == "diagnosis-failed" for flag in result.flags):
        yield f"diagnosis failed: {result.flags}"
    if failed.keys() - {check for mistake in result.mistakes for check in mistake.checks}:
        yield "a failed check has no mistake"
    for mistake in result.mistakes:
        own = {id for id, check in failed.items() if check.function == mistake.function}
        said = f"{mistake.message} {mistake.explanation}"
        if not mistake.checks or not lost_checks(result) >= set(mistake.checks):
            yield f"{mistake.id} claims checks that did not fail"
        if "only when the board is" in said and any(map(ON_SQUARE_BOARDS.search, own)):
            yield f"{mistake.id} says that square boards are right"
        if "only with one row" in said and any(map(ON_SQUARE_BOARDS.search, mistake.checks)):
            yield f"{mistake.id} says that only thin boards are wrong"
        is_at_the_border = re.search("shows only (along|on the border|in )", said)
        if is_at_the_border and any(id.endswith("-interior") for id in mistake.checks):
            yield f"{mistake.id} says that the inside is right"
        if mistake.id in OF_FORM and any(not id.endswith("-format") for id in mistake.checks):
            yield f"{mistake.id} claims more than the format"
        if mistake.id == "duplicate-mines" and "mines-count" in mistake.checks:
            yield "mines that coincide are forgiven"


def run_snippet(source, snippet):
    program = source + "\n" + BOUNDED + snippet
    command = [sys.executable, "-I", "-S", "-c", program]
    run = subprocess.run(command, input="", capture_output=True, text=True, timeout=60)
    return run.stdout.rpartition(START + "\n")[2], run.stderr


def last_board(printed, rows):
    lines = [line for line in printed.splitlines() if line.startswith("[")]
    return [literal_eval(line) for line in lines[-rows:]]


def is_reproduced(mistake, source):
    evidence = mistake.evidence
    grids = {grid.title: grid for grid in evidence.grids}
    printed, errors = run_snippet(source, evidence.reproduce)
    error = re.search(r"stopped with an error \((\w+)", mistake.message)
    if error:
        return error[1] in errors
    if "waited for typing" in mistake.message:
        return "EOFError" in errors
    if errors:
        return False
    if evidence.actual_text is not None:
        return printed.endswith(evidence.actual_text)
    if "Your buttons" in grids:
        return shows_the_buttons(printed, grids["Your buttons"])
    if "First call" in grids:
        first, second, _ = printed.split("\n\n")
        return first == second
    if evidence.grids[0].tally and "never" in mistake.message:
        chart = evidence.grids[0]
        row, col = chart.wrong[0]
        return last_board(printed, len(chart.rows))[row][col] == 0
    if "Yours" in grids and "for attempt" not in evidence.reproduce:
        return shows_the_board(printed, grids["Yours"], mistake.function)
    return True  # it only has to run


def shows_the_board(printed, drawn, function):
    board = last_board(printed, len(drawn.rows))
    if function == "uncover":
        return board == [[text not in "#X" for text in row] for row in drawn.rows]
    return tuple(tuple(map(repr, row)) for row in board) == drawn.rows


def shows_the_buttons(printed, drawn):
    for row, col, text in re.findall(r"set_text (\d) (\d) (.*)", printed)[-1:]:
        return str(literal_eval(text)).startswith(drawn.rows[int(row)][int(col)])
    return all(text == "#" for row in drawn.rows for text in row)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_claim_holds_and_each_snippet_reproduces(name):
    sources = wrong_programs(name)
    problems, snippets = [], 0
    for program, result in graded(sources, name).items():
        problems += [f"{program}: {claim}" for claim in false_claims(result)]
        for mistake in result.mistakes:
            if mistake.evidence.reproduce and not mistake.evidence.hangs:
                snippets += 1
                if not is_reproduced(mistake, sources[program]):
                    problems.append(f"{program}: the snippet does not show {mistake.message}")
    assert problems == []
    assert snippets > MUTANTS
