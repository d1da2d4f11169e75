"""Each general mistake gets its name and its line, in an assignment of plain `assert`s."""

import pytest
from diagnosis_kit import grade_all, line_shown
from function_samples import CHECKS, RIGHT, SAMPLES

from grader.feedback.finding import catalogue


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    programs = {name: program for name, (program, _) in SAMPLES.items()}
    return grade_all(tmp_path_factory.mktemp("spec"), RIGHT, CHECKS, programs | {"right": RIGHT})


def test_the_right_program_has_no_mistake(results):
    assert not results["right"].mistakes and not results["right"].lost_points


@pytest.mark.parametrize("name", SAMPLES)
def test_it_is_named_and_located(results, name):
    (mistake,) = results[name].mistakes
    assert mistake.title == catalogue()[name].title, (mistake.id, mistake.message)
    line = SAMPLES[name][1]
    if line:
        assert line in (line_shown(results[name], mistake) or ""), mistake.message


@pytest.mark.parametrize("name", SAMPLES)
def test_the_right_line_is_never_shown(results, name):
    (mistake,) = results[name].mistakes
    told = " ".join([mistake.title, mistake.message, mistake.explanation, mistake.hint])
    written = SAMPLES[name][0]
    for line in map(str.strip, RIGHT.splitlines()):
        assert line in written or f"`{line.removesuffix(':')}`" not in told
