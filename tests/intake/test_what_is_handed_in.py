"""Environments, data files, and the deductions for names."""

import json
from dataclasses import replace

import pytest
from kit import FILE, GOOD, minekit, write, zipped

from grader.grading import load_assignment
from grader.intake.files import Upload
from grader.intake.submission import read_submission

LIBRARY = load_assignment("library")
STRICT = replace(LIBRARY, deductions=LIBRARY.deductions | {"no-name": 1, "wrong-file-name": 2})


def read(folder, files, assignment=LIBRARY):
    for name, content in files.items():
        write(folder / name, content)
    return read_submission([Upload("work", folder)], assignment)


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("marker", ["pyvenv.cfg", "conda-meta/history"])
@pytest.mark.parametrize("place", ["env/", "my stuff/", ""])
def test_an_environment_is_known_by_what_it_holds(tmp_path, place, marker, is_zipped):
    files = {f"{place}lib/python3.12/m{n}.py": "x = 1\n" * 40_000 for n in range(10)}
    files |= {place + marker: "", FILE: GOOD}
    submission = read(tmp_path, {"work.zip": zipped(files)} if is_zipped else files)
    assert (list(submission.sources.values()), submission.flags) == ([(FILE, GOOD)], ())


def test_a_folder_that_is_only_called_venv_is_read(tmp_path):
    assert read(tmp_path, {f"venv/{FILE}": GOOD}).sources


def test_data_is_kept_only_if_the_code_may_read_it(tmp_path):
    files = {FILE: GOOD + "open('data/steps.json')", "data/steps.json": "[]", "notes.txt": "Hello"}
    assert read(tmp_path, files).data_files == {"data/steps.json": b"[]"}
    alone = read_submission([Upload(FILE, tmp_path / FILE)], LIBRARY, siblings=True)
    assert alone.data_files == {"data/steps.json": b"[]"}
    assert read_submission([Upload(FILE, tmp_path / FILE)], LIBRARY).data_files == {}


def test_data_beside_a_lone_file_is_found_as_windows_would_find_it(tmp_path):
    write(tmp_path / "data/steps.json", "[]")
    work = write(tmp_path / FILE, GOOD + r"open('Data\\Steps.JSON')")
    alone = read_submission([Upload(FILE, work)], LIBRARY, siblings=True)
    assert list(alone.data_files.values()) == [b"[]"]


def test_a_file_that_the_assignment_deals_with_is_never_the_students_copy(tmp_path):
    words = load_assignment("specs/examples/word-count")
    files = {"words.py": "open('a.txt')", "Rhyme.txt": "mine", "COUNTS.txt": "left over"}
    assert read(tmp_path, files, words).data_files == {
        "rhyme.txt": (words.starter / "rhyme.txt").read_bytes()
    }


@pytest.mark.parametrize(
    "name, first_line, deductions",
    [
        (FILE, "# Name: Student One", {}),
        (FILE, "# Name:", {"no-name": 1}),
        ("minesweeper_library (1).py", "#name: A", {}),
        ("minesweeper_library-2.py", "#name: A", {}),
        ("lab.py", "", {"wrong-file-name": 2, "no-name": 1}),
    ],
)
def test_names_cost_what_the_assignment_says(tmp_path, name, first_line, deductions):
    files = {name: f"{first_line}\ndef show_mines(board): pass"}
    strict = read(tmp_path, files, STRICT)
    assert {each.id: each.points for each in strict.deductions} == deductions
    assert not any("costs nothing" in note for note in strict.notes if deductions)
    assert read(tmp_path, files).deductions == ()


@pytest.mark.parametrize("first_line, count", [("# Name:", 1), ("# Name: A", 0), ("", 0)])
def test_a_blank_name_line_gets_a_note(tmp_path, first_line, count):
    notes = read(tmp_path, {FILE: f"{first_line}\ndef show_mines(board): pass"}).notes
    assert sum("`# Name:` line" in note for note in notes) == count


def test_a_result_alone_replays_its_grade(tmp_path):
    code = "# Name: A\nimport json, tools\n" + GOOD + "MINE = tools.load('mine.json')\n"
    helper = "import json\ndef load(name): return json.load(open(name))"
    for name, text in {FILE: code, "tools.py": helper, "mine.json": "8"}.items():
        write(tmp_path / "work" / name, text)
    minekit("check", "work", "--seed", 7, "--out", "first", cwd=tmp_path)
    done = minekit("check", "first/result.json", "--out", "again", cwd=tmp_path)
    first, again = (
        (tmp_path / out / "result.json").read_text("utf-8") for out in ("first", "again")
    )
    assert json.loads(first)["mistakes"] and first == again
    assert "Every check came out as recorded" in done.stdout


def test_an_odd_name_is_read_at_once(tmp_path):
    """A pattern that backtracks would not finish on the first."""
    files = {"work.py" + " (1)" * 55 + ".png": GOOD, "work.py (1) (2).txt": "x = 1"}
    assert list(read(tmp_path, files).sources.values()) == [("work.py (1) (2).txt", "x = 1")]
