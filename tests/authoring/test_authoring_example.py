"""A plain spec from end to end, and the edits to a bundled one that the manual describes."""

import csv
import json
import re
import shutil
from dataclasses import fields

import pytest
from kit import ROOT, grade_sources, minekit, settings_of, write
from spec_kit import ANSWER, EXAMPLE, PAGE, build_example

from grader.spec.assignment import Limits

CLASS = {
    "right": ANSWER,
    "starter": EXAMPLE["starter/scores.py"],
    "strict": ANSWER.replace(">=", ">"),
    "ties": EXAMPLE["samples/drops-every-tie.py"],
    "crash": ANSWER.replace("scores.remove(min(scores))", "scores.pop(min(scores))"),
}


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    return build_example(tmp_path_factory.mktemp("example") / "scores")


@pytest.fixture(scope="module")
def graded(spec):
    for student, source in CLASS.items():
        write(spec.parent / "class" / student / "scores.py", source)
    done = minekit(
        "grade", "class", "--assignment", "scores", "--out", "out", "--jobs", 1, cwd=spec.parent
    )
    assert done.returncode == 0, done.stderr
    return spec.parent / "out"


def result_of(graded, student):
    return json.loads((graded / "students" / student / "result.json").read_text(encoding="utf-8"))


def test_the_example_is_proved(spec):
    done = minekit("verify", "--assignment", spec)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "The solution scores 10/10.",
        "The starter scores 0/10.",
        "Samples as expected: 1 of 1.",
        "scores is proved.",
    ]


def test_the_example_grades_a_class(graded):
    with open(graded / "grades.csv", encoding="utf-8-sig", newline="") as file:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"right": 10, "starter": 0, "strict": 6, "ties": 9, "crash": 6}


def test_students_are_told_the_call_and_the_line(graded):
    message = result_of(graded, "strict")["checks"][0]["message"]
    assert message == "letter(90) returned 'B', but 'A' was expected."
    assert [mistake["line"] for mistake in result_of(graded, "crash")["mistakes"]] == [5]


@pytest.mark.parametrize("student", ["ties", "crash"])
def test_a_hidden_check_is_reported_without_its_inputs(graded, student):
    hidden = result_of(graded, student)["checks"][2]
    assert (hidden["id"], hidden["status"]) == ("drop-ties", "failed")
    for path in (graded / "students" / student).iterdir():
        assert "Removes only one of two equal scores" in path.read_text(encoding="utf-8")
        assert "63, 88" not in path.read_text(encoding="utf-8")


def test_the_example_is_handed_out_without_its_hidden_check(spec, tmp_path):
    done = minekit("handout", "--assignment", spec, "--out", tmp_path / "for-students")
    assert done.returncode == 0, done.stderr
    everything = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Removes the lowest score from the list" in everything
    assert b"63, 88" not in everything


def test_a_copied_spec_follows_its_edits_and_is_still_proved(tmp_path):
    copy = shutil.copytree(ROOT / "specs" / "neighbors", tmp_path / "CS 1 [spring]" / "lab (6)")
    expected = (copy / "samples" / "expected.toml").read_text(encoding="utf-8")
    write(
        copy / "samples" / "expected.toml",
        re.search(r"\[count-wraps-around\].*?\n\n", expected, re.DOTALL)[0],
    )
    for path in (copy / "samples").glob("*.py"):
        if path.stem != "count-wraps-around":
            path.unlink()
    edits = next(
        text
        for text in re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
        if "count-interior" in text
    )
    settings = (copy / "assignment.toml").read_text(encoding="utf-8").partition("[limits]")[0]
    for line in edits.splitlines()[1:3]:
        settings = re.sub(rf"{line.split()[0]} = .*", line, settings)
    write(copy / "assignment.toml", settings + edits[edits.index("[limits]") :])

    done = minekit("verify", "--assignment", copy)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The solution scores 7.5/6.5." in done.stdout
    assert settings_of(copy)["limits"]["cpu_seconds"] == 5

    times = "student,submitted\ns0,2027-03-06T00:14-06:00\ns1,2027-03-06T00:15-06:00\n"
    table = write(tmp_path / "times.csv", times)
    solution = (ROOT / "solution/neighbors/neighbors.py").read_text("utf-8")
    results = grade_sources({"s0": solution, "s1": solution}, copy, "--adjustments", table)
    assert [result.score for result in results.values()] == [7.5, 6.75]


def test_the_reference_gives_every_limit_with_its_default():
    for limit in fields(Limits):
        assert f"| `{limit.name}` | {limit.default} |" in (ROOT / "docs" / "security.md").read_text(
            "utf-8"
        )
