"""Files as users stored them in format 1. They must always open whole, so never edit them."""

import json

from kit import ROOT, grade_source

from grader.course.adjustments import read_adjustments
from grader.result import Result

STORED = ROOT / "tests" / "data" / "format-1"


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_a_result_opens_whole():
    text = (STORED / "result.json").read_text("utf-8")
    assert is_within(json.loads(text), json.loads(Result.from_json(text).to_json()))


def test_a_copied_spec_folder_still_grades():
    result = grade_source((ROOT / "solution/neighbors/neighbors.py").read_text("utf-8"), STORED)
    assert (result.score, result.max_score) == (6, 5)


def test_adjustments_open_whole():
    (line,), unused = read_adjustments(STORED / "adjustments.csv")
    assert (line.student, line.values["score"], line.values["comment"], unused) == (
        "sample",
        17.5,
        "Agreed.",
        [],
    )
    assert (line.values["submitted"] - line.values["due"]).total_seconds() == 9.5 * 3600 + 60
