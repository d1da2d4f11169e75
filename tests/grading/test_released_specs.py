"""Instructors copy spec folders, so those of the last release must go on working."""

import runpy
import shutil
from pathlib import Path

import pytest
from grading_kit import ASSIGNMENTS, FILES, correct
from kit import ROOT, minekit, write

RELEASED = Path(__file__).parent / "released_specs"  # kept as text, so that no tool tidies them


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_copy_of_a_released_spec_is_still_proved(name, tmp_path):
    spec = shutil.copytree(RELEASED / name, tmp_path / name)
    (spec / "checks.txt").rename(spec / "checks.py")
    shutil.copytree(ROOT / "starter" / name, spec / "starter")
    write(spec / "solution" / FILES[name], correct(name))
    run = minekit("verify", "--assignment", spec)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, f"{name} is proved.")


def test_a_copy_of_a_released_key_still_answers():
    board = [[9, 0, 0]]
    runpy.run_path(str(RELEASED / "key.txt"))["answer"]("calculate_clues", board)
    assert board == [[9, 1, 0]]
