"""Files as users stored them in format 1. They must always open whole, so never edit them."""

import json

from course_kit import run, work
from kit import FILE, ROOT, grade_source, read_result

STORED = ROOT / "tests" / "data" / "format-1"


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_a_result_opens_whole():
    path = STORED / "result.json"
    assert is_within(json.loads(path.read_bytes()), json.loads(read_result(path).to_json()))


def test_a_copied_spec_folder_still_grades():
    result = grade_source((ROOT / "solution/neighbors/neighbors.py").read_text("utf-8"), STORED)
    assert (result.score, result.max_score) == (6, 5)


def test_adjustments_open_whole(tmp_path):
    table = (STORED / "adjustments.csv").read_bytes()
    graded = run(tmp_path, {f"sample/{FILE}": work(20)}, tables=[table])
    told = [graded.students["sample"][field] for field in ("score", "comment", "due", "submitted")]
    assert told == [17.5, "Agreed.", "2026-03-06T23:59:00-05:00", "2026-03-07T09:30:00-05:00"]
    assert "column" not in graded.told
