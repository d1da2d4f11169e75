"""Each autograder, run as Gradescope runs it, on Python 3.10."""

import json
import os
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest
from fresh_machine import ANSWER, SCORES, Machine, bundle, hidden_spec, refusal
from kit import (
    BUNDLED,
    FILE,
    HANDOUTS_SEED,
    ROOT,
    contents,
    minekit_here,
    read_result,
    replacing,
    write,
    write_all,
)

DUE = "2026-03-06T23:59:00.000000-08:00"
MAXIMA = {"library": 20, "neighbors": 5, "buttons": 10}


def handed_in(when, **facts):
    """The text of submission_metadata.json."""
    return json.dumps({"created_at": when, "assignment": {"due_date": DUE}, "users": [{}]} | facts)


@pytest.fixture(scope="module")
def roots(oldest_machine, own_spec, tmp_path_factory):
    built = {}
    for name in (*BUNDLED, "own"):
        root = built[name] = tmp_path_factory.mktemp("auto grader")
        if name == "own":
            upload = bundle("gradescope", own_spec, root / "upload.zip", "--seed", "7")
        else:
            upload = bundle("gradescope", name, root / "upload.zip")
        with zipfile.ZipFile(upload) as archive:
            archive.extractall(root / "source")
            script = write(root / "run_autograder", archive.read("run_autograder"))
            script.chmod(archive.getinfo("run_autograder").external_attr >> 16)
        done = oldest_machine.run("/", "bash", root / "source/setup.sh", AUTOGRADER_ROOT=str(root))
        assert done.returncode == 0 and "is ready" in done.stdout, done.stdout
    return built


@pytest.fixture
def submit(oldest_machine, roots):
    def run(name, files, metadata=None):
        root = roots[name]
        for folder in ("submission", "results"):
            shutil.rmtree(root / folder, ignore_errors=True)
        (root / "submission").mkdir()
        write_all(root / "submission", files)
        write(root / "submission_metadata.json", handed_in(DUE) if metadata is None else metadata)
        done = oldest_machine.run(root, "./run_autograder", AUTOGRADER_ROOT=str(root))
        assert done.returncode == 0, done.stdout
        return json.loads((root / "results/results.json").read_text())

    return run


@pytest.mark.parametrize("name", BUNDLED)
def test_the_starter_fails_and_the_solution_passes_on_the_official_boards(submit, name, tmp_path):
    starter = submit(name, contents(ROOT / "starter" / name))
    assert starter["score"] == 0 and {test["status"] for test in starter["tests"]} == {"failed"}
    solution = submit(name, contents(ROOT / "solution" / name))
    assert solution["score"] == sum(test["score"] for test in solution["tests"]) == SCORES[name]
    assert sum(test["max_score"] for test in solution["tests"]) == MAXIMA[name]
    assert solution["extra_data"]["python"].startswith("3.10.")
    write(tmp_path / "class/a/essay.docx", "")
    minekit_here("grade", tmp_path / "class", "--assignment", name, "--out", tmp_path / "out")
    official = read_result(tmp_path / "out/students/a/result.json").seed
    assert solution["extra_data"]["seed"] == official != HANDOUTS_SEED


def test_the_zip_holds_no_solution_or_sample(roots):
    with zipfile.ZipFile(roots["own"] / "upload.zip") as archive:
        for name in archive.namelist():
            assert not {"solution", "samples"} & set(name.split("/"))
            assert ANSWER.encode() not in archive.read(name)
    assert (roots["library"] / "upload.zip").stat().st_size < 5_000_000


def test_a_spec_that_its_solution_fails_is_refused(tmp_path, capsys):
    spec = hidden_spec(tmp_path / "spec")
    write(spec / "solution/twice.py", "def double(number):\n    return min(2 * number, 4)\n")
    assert "loses the check zebra" in refusal(capsys, "gradescope", spec, tmp_path / "a.zip")
    assert not (tmp_path / "a.zip").exists()


def test_a_failed_check_has_its_feedback_and_boards(submit):
    source = replacing("calculate_clues", "board[0][0] = 7")
    results = submit("library", {FILE: source.encode("utf-16")})
    failed = [test for test in results["tests"] if test["status"] == "failed"]
    assert results["score"] == 14 and all(test["output"] for test in failed)
    assert "[ ] marks a wrong square" in failed[0]["output"]


@pytest.mark.parametrize("files", [{}, {"essay.docx": b"PK\3\4"}, {FILE: "def show_mines(:"}])
def test_whatever_is_handed_in_has_a_result(submit, files):
    results = submit("library", files)
    assert results["score"] == 0 and re.search(f"{FILE}|cannot read", results["output"])


def test_late_work_is_capped(submit):
    solution = contents(ROOT / "solution/neighbors")
    results = submit("neighbors", solution, handed_in("2026-03-08T09:00:00.120000-07:00"))
    assert results["score"] == 3 and "late: capped at 3" in results["output"]


def due(day):
    return {"due_date": day and f"2026-03-{day:02}T23:59:00.000000-08:00"}


@pytest.mark.parametrize(
    "general, own, score",
    [
        (due(6), [], 4),
        (due(8), [None], 5),
        (due(6), [due(7)], 4.5),
        (due(8), [due(7)], 4.5),
        (due(6), [due(None), due(9)], 5),
        (due(None), [], 3.5),
    ],
    ids=["late", "on time", "extension", "earlier section", "group", "deadline of assignment.toml"],
)
def test_lateness_comes_from_the_metadata(submit, general, own, score):
    users = [{"assignment": each} for each in own]
    metadata = handed_in("2026-03-08T20:00:00.12Z", assignment=general, users=users)
    assert submit("own", {"twice.py": ANSWER}, metadata)["score"] == score


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"created_at": 5}', '{"created_at": "2026-03-08T20:00"}']
)
def test_unreadable_metadata_costs_nothing_and_is_told(submit, text):
    results = submit("own", {"twice.py": ANSWER}, text)
    assert results["score"] == 5 and "no account of lateness" in " ".join(results["output"].split())


def test_a_hidden_check_counts_and_shows_nothing_until_published(submit):
    results = submit("own", {"twice.py": "def double(number):\n    return min(2 * number, 4)\n"})
    assert (results["score"], results["extra_data"]["seed"]) == (2, 7)
    assert "2 / 5" not in results["output"] and "987654321" not in json.dumps(results)
    assert [test["visibility"] for test in results["tests"]] == ["visible", "after_published"]
    assert submit("own", {"twice.py": ANSWER})["score"] == 5


LOOKS_AROUND = """
import os

def can_open(name, mode=os.R_OK):
    return os.access(os.path.join(ROOT, name), mode)  # the system's answer, not the guard's

def double(number):
    assert os.getuid() != 0
    assert can_open("notice.txt"), "nothing can be opened, so the rest proves nothing"
    assert not can_open("source/kit/assignment/checks.py")
    assert not can_open("submission_metadata.json")
    assert not can_open("results/results.json", os.W_OK)
    return 2 * number
"""


@pytest.fixture
def open_folder():
    """Unlike `tmp_path`, any user can enter it."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def test_without_landlock_student_code_cannot_reach_the_checks(roots, open_folder, tmp_path):
    python = shutil.which("python3", path=os.defpath)  # which any user can run
    if os.geteuid() != 0 or not python:
        pytest.skip("Gradescope runs the autograder as root, on the system's Python")
    with zipfile.ZipFile(roots["own"] / "upload.zip") as archive:
        archive.extractall(open_folder / "source")
    shutil.rmtree(open_folder / "source/kit/site-packages/landlockpy")
    files = {
        "submission/twice.py": f"ROOT = {str(open_folder)!r}\n{LOOKS_AROUND}",
        "submission_metadata.json": handed_in(DUE),
        "notice.txt": "",
    }
    write_all(open_folder, files)
    image = Machine(tmp_path, python)
    done = image.run(open_folder, "bash", "source/run_autograder", AUTOGRADER_ROOT=str(open_folder))
    results = (open_folder / "results/results.json").read_text()
    assert json.loads(results)["score"] == 5, results + done.stdout


@pytest.mark.parametrize("part", ["assignment/checks.py", "start.py"])
def test_our_own_fault_is_a_valid_file_that_says_so(submit, roots, part):
    lost = roots["own"] / "source/kit" / part
    away = lost.rename(roots["own"] / "away")
    try:
        results = submit("own", {"twice.py": ANSWER})
    finally:
        away.rename(lost)
    assert "score" not in results and "not your mistake" in results["output"]
    assert [test["max_score"] for test in results["tests"]] == [0]
