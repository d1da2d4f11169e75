"""A table of the answers to a handout's boards earns nothing with another seed, or when hidden."""

import pytest
from grading_kit import correct, graded_alone
from kit import HANDOUTS_SEED, lost_checks

from grader.minesweeper import checks

TASKS = {
    "library": {
        "show_mines": checks.ShowBoard(),
        "place_mines": checks.Placing(),
        "calculate_clues": checks.CluesInPlace(),
        "show_stats": checks.ShowStats(),
    },
    "neighbors": {"count_neighbors": checks.CountsByColumn(), "uncover": checks.Uncovering()},
    "buttons": {"grid_click": checks.Clicking(setup="form_load")},
}
# These ask for chance, which no table can stand in for.
EARNED_BY_CHANCE = {"mines-variety", "mines-reach"}
ONLY_WHEN = """
right_{function} = {function}
def {function}(grid, *others):
    if {test}:
        right_{function}(grid, *others)
"""


def known_boards(function, task):
    known = {str(task.arguments(case)[0]) for case in task.cases(HANDOUTS_SEED)}
    if function == "place_mines":
        for rows, cols in (*task.reach_shapes, *task.large_shapes):
            known.add(str([[0] * cols] * rows))
    return known


@pytest.mark.parametrize("name", TASKS)
def test_every_check_has_boards_that_depend_on_the_seed_and_on_being_hidden(name):
    source = correct(name)
    for function, task in TASKS[name].items():
        test = f"str(grid) in {known_boards(function, task)}"
        source += ONLY_WHEN.format(function=function, test=test)
    visible = graded_alone(source, name, seed=HANDOUTS_SEED)
    tabled = {check.id for check in visible.checks if check.function in TASKS[name]}
    tabled -= EARNED_BY_CHANCE
    # The table lacks the boards on which each square in turn is a mine.
    assert lost_checks(visible) <= {"click-mine"}
    assert lost_checks(graded_alone(source, name, seed=7)) == tabled
    assert lost_checks(graded_alone(source, name, hidden=".*", seed=HANDOUTS_SEED)) == tabled
    if name == "library":
        revealed = graded_alone(source, name, "--reveal", hidden=".*", seed=HANDOUTS_SEED)
        assert lost_checks(revealed) == tabled


@pytest.mark.parametrize("name", TASKS)
def test_a_hidden_check_uses_no_board_of_a_handouts_but_the_tiniest(name):
    source = correct(name)
    for function, task in TASKS[name].items():
        if function not in ("place_mines", "uncover"):  # there, the first argument says little
            known = known_boards(function, task)
            test = f"len(grid) * len(grid[0]) <= 9 or str(grid) not in {known}"
            source += ONLY_WHEN.format(function=function, test=test)
    assert lost_checks(graded_alone(source, name, hidden=".*", seed=HANDOUTS_SEED)) == set()
